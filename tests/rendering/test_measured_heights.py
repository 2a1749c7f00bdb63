"""Whatever depends on height follows the posts, and not the triangles that were drawn."""

import json

import numpy as np
import pytest
from drawn import bare, draw, points_at, seen_points
from grounds import rough

import hexterra as ht
from hexterra.scene.colormaps import Colormap

COARSE = [ht.ErrorLod(), ht.ErrorLod(50), ht.DistanceLod(1, 2, 2, 2, grid=2)]


def gentle(cell_size=(500, 500), shape=(90, 120)):
    """Hills so low that a few triangles are within two pixels of them."""
    return ht.Terrain(rough(shape, np.random.default_rng(4), 40, falloff=1.3), cell_size)


def surface_under(frame, terrain, step=1):
    x, y, _ = points_at(frame.camera, frame.depth.shape[::-1], 0).transpose(2, 0, 1)
    return terrain.height_at(x[::step, ::step], y[::step, ::step])


def colour_errors(frame, heights, low, high, step=1):
    """As shares of the legend's range. The colour map is grey, so a colour names one height."""
    greens = Colormap.of("gray").between(0, 1)[:, 1]
    shares = np.interp(frame.color[::step, ::step, 1], greens, (np.arange(256) + 0.5) / 256)
    errors = abs(shares - (heights - low) / (high - low))
    return errors[np.isfinite(errors) & np.isfinite(frame.depth[::step, ::step])]


def grey_map(terrain, **options):
    options |= {"colormap": "gray", "show": "albedo", "legend": False, "supersample": 1}
    return ht.render(terrain, view="top", **options)


@pytest.mark.parametrize("lod", COARSE)
@pytest.mark.parametrize("cell_size", [(500, 500), (150, 500)])
def test_a_colour_map_and_a_maps_depth_are_those_of_the_surface(lod, cell_size):
    terrain = gentle(cell_size)
    frame = grey_map(terrain, size=(300, 300), lod=lod)
    heights = surface_under(frame, terrain)
    assert colour_errors(frame, heights, 0, 40).max() < 0.005
    assert np.nanmax(abs(frame.camera.eye[2] - frame.depth - heights)) < 0.01


def test_a_colour_map_is_right_in_perspective():
    camera = ht.Camera((0, -30_000, 25_000), (0, 0, 0))
    frame = draw(bare(terrain := gentle(), colormap="gray"), camera, (320, 240))
    x, y, _ = points_at(camera, (320, 240), np.nan_to_num(frame.depth, posinf=0)).transpose(2, 0, 1)
    assert np.percentile(colour_errors(frame, terrain.height_at(x, y), 0, 40), 99) < 0.005


def test_every_published_file_keeps_within_a_hundredth_of_its_legend(data):
    names = [path for folder in ("dems", "formats") for path in sorted((data / folder).iterdir())]
    worst = {}
    for path in names:
        if "RGB" not in path.name:  # A satellite picture.
            encoding = {"encoding": "terrarium"} if "terrarium" in path.name else {}
            terrain = ht.Terrain.open(path, **encoding)
            frame = grey_map(terrain)
            errors = colour_errors(frame, surface_under(frame, terrain, 5), *terrain.height_range, 5)
            worst[path.name] = round(np.percentile(errors, 99), 4)
    assert len(worst) > 20
    assert max(worst.values()) < 0.01, json.dumps(worst)


@pytest.mark.parametrize("lod", COARSE)
def test_labels_and_baked_weights_follow_a_limit_by_height(lod):
    dark, pale = (ht.Material(np.full((4, 4, 3), grey, np.uint8)) for grey in (50, 200))
    scene = ht.Scene(terrain := gentle(), [ht.Layer(dark), ht.Layer(pale, height=(20, None), noise=0)])
    frame = ht.render(scene, view="top", size=(360, 270), lod=lod, outputs="layer", supersample=1)
    heights = surface_under(frame, terrain)
    is_clear = abs(heights - 20) > 0.01
    np.testing.assert_array_equal(frame.layer[is_clear], heights[is_clear] > 20)


def test_a_beach_keeps_to_the_shore_of_a_tall_terrain():
    heights = np.tile(np.append(np.linspace(1190, 1400, 200), 4000), (200, 1))
    sand, grass = (ht.Material(np.full((4, 4, 3), grey, np.uint8)) for grey in (200, 50))
    terrain = ht.Terrain(heights, 10)
    scene = ht.Scene(terrain, [ht.Layer(grass), ht.Layer(sand, height=(None, 1208))], water=1205)
    frame = ht.render(scene, view="top", size=(600, 600), outputs="layer", supersample=1)
    elevations_m = surface_under(frame, terrain)
    assert 1208 < elevations_m[frame.layer == 1].max() < 1210
    assert 1206 < elevations_m[frame.layer == 0].min() < 1208


@pytest.mark.parametrize("view", ["overview", "scenic", "top"])
def test_a_sample_five_millimetres_wide_is_drawn_like_a_hill(view):
    heights = rough((64, 64), np.random.default_rng(1), 10)
    small, large = (
        ht.render(bare(ht.Terrain(heights * cell_m, cell_m)), view=view, size=(160, 120), show="normals")
        for cell_m in (5e-3 / 63, 30)
    )
    assert np.isfinite(small.depth).mean() > 0.2
    assert (np.isfinite(small.depth) == np.isfinite(large.depth)).mean() > 0.98


@pytest.mark.parametrize("height_m", [0.01, 0.001])
def test_an_eye_just_above_the_ground_sees_it(height_m):
    terrain = ht.Terrain(np.zeros((33, 33)), 30)
    frame = draw(bare(terrain), ht.Camera((1, 2, height_m), (1, 3, -1)))
    assert np.isfinite(frame.depth).all()
    np.testing.assert_allclose(seen_points(frame)[0][:, 2], 0, atol=0.05 * height_m)


@pytest.mark.parametrize("shape", [(8, 70_000), (20_000, 16)])
def test_a_long_thin_grid_is_drawn(shape):
    heights = 50 + 40 * np.sin(np.indices(shape).sum(axis=0) / 900)
    terrain = ht.Terrain(heights, 10)
    z = terrain.height_at(0, 0)
    frame = ht.render(ht.Scene(terrain, water=10.1), ht.Camera((0, 0, z + 50), (0, 0, 0), 5), size=(32, 32))
    assert frame.depth[16, 16] == pytest.approx(50, abs=0.5)
