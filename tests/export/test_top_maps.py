import numpy as np
import pytest

import hexterra as ht
from hexterra.export.texture.top_maps import bare_ground, top_maps

COLORS = [(200, 40, 40), (40, 200, 40), (40, 40, 200), (200, 200, 40), (40, 200, 200), (128, 128, 128)]


def layer(color, **limits):
    return ht.Layer(
        ht.Material(np.full((4, 4, 3), color, np.uint8), tile_size=1e-6, relief=0), noise=0, **limits
    )


def test_bands_of_height_fall_where_they_should_on_oblong_cells():
    ramp = np.tile(np.linspace(600, 0, 61)[:, None], (1, 41))  # Highest in the north.
    layers = [layer(color, height=(100 * number, None)) for number, color in enumerate(COLORS)]
    maps = top_maps(ht.Scene(ht.Terrain(ramp, (15, 20), exaggeration=2), layers, detail=0), 120)
    assert maps.weights.shape == (120, 60, 6)
    assert (maps.weights.sum(axis=2) == 255).all()
    np.testing.assert_array_equal(maps.weights.argmax(axis=2), np.tile(5 - np.arange(120)[:, None] // 20, 60))
    np.testing.assert_allclose(maps.albedo[10::20, 30], COLORS[::-1], atol=2)
    expected = np.broadcast_to([0, -(0.5**0.5), 0.5**0.5], maps.normal.shape)
    np.testing.assert_allclose(maps.normal / 127.5 - 1, expected, atol=0.01)


def test_a_wall_shades_the_ground_west_of_it():
    heights = np.zeros((101, 101))
    heights[:, 70:80] = 100
    maps = top_maps(ht.Scene(ht.Terrain(heights, 10), [layer(COLORS[0])], ht.Sun(90, 30), detail=0), 200)
    (dark,) = np.nonzero(maps.sun_visibility[100, :140] < 128)
    assert 700 - 5 * dark.min() == pytest.approx(173, abs=12)
    assert maps.sun_visibility[100, 170:].min() == 255
    assert maps.ambient_occlusion[100, 136] < maps.ambient_occlusion[100, 10] - 20


def test_the_ground_keeps_the_layers_that_its_water_gave_it():
    terrain = ht.Terrain(np.tile(np.linspace(0, 3000, 9), (9, 1)), 1000)
    flooded = ht.Scene(terrain, water=2000)
    assert bare_ground(flooded).layers == flooded.layers != ht.Scene(terrain).layers
    assert bare_ground(flooded).cover is flooded.cover and flooded.layers.water == 2000


def test_holes_take_the_colour_around_them():
    heights = np.zeros((40, 40))
    heights[:15, :30] = heights[30, 30] = np.nan
    maps = top_maps(ht.Scene(ht.Terrain(heights, 10), [layer(COLORS[0])], detail=0), 64)
    assert np.abs(maps.albedo.astype(int) - COLORS[0]).max() <= 2
    assert (maps.weights == 255).all()


@pytest.mark.parametrize("shape", [(2, 3000), (3000, 2), (2, 2)])
def test_a_strip_is_covered_from_end_to_end(shape):
    heights = np.indices(shape)[np.argmax(shape)] * 100 / (max(shape) - 1)
    layers = [layer(COLORS[0]), layer(COLORS[1], height=(25, None))]
    weights = top_maps(ht.Scene(ht.Terrain(heights, 10), layers, detail=0), 16).weights
    assert weights.argmax(axis=2).mean() == 0.75
