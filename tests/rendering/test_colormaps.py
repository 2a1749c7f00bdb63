import cmap
import numpy as np
import pytest
import rasterio
from PIL import Image
from rasters import from_above, hill

import hexterra as ht
from hexterra.rendering.annotation.legends import ticks

RAMP = np.tile(np.linspace(-500, 1500, 21), (21, 1))


@pytest.mark.parametrize(("name", "water"), [("viridis", None), ("magma_r", 500)])
def test_colour_follows_the_true_height_of_the_land(name, water):
    scene = ht.Scene(ht.Terrain(RAMP, 100, exaggeration=3), colormap=name, water=water)
    row = from_above(scene, legend=False).color[80, 0 if water is None else 80 :]
    expected = 255 * cmap.Colormap(name)((np.arange(len(row)) + 0.5) / len(row))[:, :3]
    np.testing.assert_allclose(row, expected, atol=4)


def test_it_is_still_shadowed():
    heights = np.zeros((41, 41))
    heights[15:26, 25:27] = 100
    scene = ht.Scene(ht.Terrain(heights, 10), sun=ht.Sun(90, 30), colormap="summer")
    green = from_above(scene, show="shaded", legend=False).color[80, :, 1]
    assert green[60] < 0.92 * green[8]


@pytest.mark.parametrize("name", ["oleron", "topo", "terrain"])
def test_a_map_of_sea_and_land_hinges_at_sea_level(name):
    row = from_above(ht.Scene(ht.Terrain(RAMP, 100), colormap=name), legend=False).color[80].astype(int)
    jumps = np.abs(np.diff(row, axis=0)).sum(axis=1)
    assert jumps.argmax() == 39 and jumps[39] > 100


def test_ticks_are_round_and_within_the_range():
    assert ticks(3897, 8728).tolist() == [4000, 5000, 6000, 7000, 8000]
    assert ticks(7, 7).tolist() == [7]
    random = np.random.default_rng(0)
    for low, span in zip(random.uniform(-9000, 9000, 200), 10 ** random.uniform(-2, 4, 200), strict=True):
        values = ticks(low, low + span)
        assert 2 <= len(values) <= 6 and low - 1e-6 <= values[0] and values[-1] <= low + span + 1e-6
        step = values[1] - values[0]
        assert f"{step:.3e}"[:5] in ("1.000", "2.000", "2.500", "5.000")
        np.testing.assert_allclose(values / step, np.round(values / step), atol=0.01)


def test_the_legend_is_on_stills_but_never_on_a_geotiff(tmp_path):
    scene = ht.Scene(hill(tmp_path), colormap="viridis")
    keyed, plain = from_above(scene, 400), from_above(scene, 400, legend=False)
    rows, columns = np.nonzero((keyed.color != plain.color).any(axis=2))
    assert rows.min() > 320 and columns.max() < 220
    assert (np.abs(keyed.color[320:] - np.array([253, 231, 37])).max(axis=2) < 6).any()
    np.testing.assert_array_equal(Image.open(keyed.save(tmp_path / "map.png")), keyed.color)
    with rasterio.open(keyed.save(tmp_path / "map.tif")) as file:
        np.testing.assert_array_equal(file.read().transpose(1, 2, 0), plain.color)


def test_flat_ground_and_a_clear_sky_take_a_legend():
    scene = ht.Scene(ht.Terrain(np.full((3, 3), 7.0), 10), colormap="viridis")
    frame = ht.render(scene, size=(400, 300), transparent=True, supersample=1)
    assert frame.alpha[-20, 15] > 200 and frame.without_legend.alpha[-20, 15] == 0


@pytest.mark.parametrize(
    ("name", "message"), [("virids", "Did you mean 'viridis'"), (3, "give a name"), ("", "no colormap")]
)
def test_an_unknown_name_is_refused(name, message):
    with pytest.raises(ht.HexterraError, match=message):
        ht.Scene(ht.Terrain(RAMP, 100), colormap=name)
