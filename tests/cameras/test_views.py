import numpy as np
import pytest
import rasterio
from elevation_files import north_up, write

import hexterra as ht
from hexterra.cameras.views import compose
from hexterra.scene.placement import Placement
from hexterra.terrain.analysis.lookups import summit

GREY = [ht.Layer(ht.Material(np.full((4, 4, 3), 128, np.uint8)))]


def hills(shape=(129, 129), seed=0, peak=(0.45, 0.55)):
    """Rolling ground with one 900 m peak, at a share of the rows and columns."""
    rows, columns = np.meshgrid(*(np.linspace(0, 1, count) for count in shape), indexing="ij")
    waves = np.random.default_rng(seed).uniform(-20, 20, (6, 3))
    ground = sum(25 * np.sin(a * rows + b * columns + c) for a, b, c in waves)
    return 500 + ground + 900 * np.exp(-np.hypot(rows - peak[0], columns - peak[1]) / 0.1)


def scene_of(heights, cell_size=50, **more):
    return ht.Scene(ht.Terrain(heights, cell_size), GREY, **more)


def seen(scene, **arguments):
    return np.isfinite(ht.render(scene, supersample=1, **arguments).depth)


def margins(mask):
    """Left, right, top and bottom, as shares of the picture."""
    lines = (mask.any(axis=0), mask.any(axis=1))
    return np.array([line[::step].argmax() / len(line) for line in lines for step in (1, -1)])


@pytest.mark.parametrize("size", [(160, 90), (90, 160), (300, 60)])
@pytest.mark.parametrize("shape", [(129, 129), (20, 400), (400, 20), (2, 2)])
def test_the_overview_fills_the_picture_and_cuts_nothing_off(shape, size):
    left, right, top, bottom = margins(seen(scene_of(hills(shape)), size=size))
    assert min(left, right, top, bottom) > 0.01
    assert min(left + right, top + bottom) < 0.13
    assert abs(left - right) < 0.05
    assert abs(top - bottom) < 0.05


def test_the_overview_frames_the_data():
    heights = hills()
    heights[30:], heights[:, 30:] = np.nan, np.nan
    assert compose(scene_of(heights))[0].block
    left, right, top, bottom = margins(seen(scene_of(heights), size=(160, 90)))
    assert 0.02 < min(left + right, top + bottom) < 0.15


@pytest.mark.parametrize("view", ["overview", "top"])
def test_a_view_holds_a_model_that_floats_above_the_ground(view):
    scene = scene_of(np.zeros((9, 9)), models=[ht.Model("icosahedron", (0, 0, 300), scale=40)])
    model = ht.render(scene, view=view, size=(160, 90), supersample=1, outputs=("layer",)).layer == 253
    assert model.any()
    assert margins(model).min() > 0


def test_a_renderer_with_no_camera_frames_the_terrain():
    with ht.Renderer((160, 90)) as renderer:
        mask = np.isfinite(renderer.render(scene_of(np.zeros((9, 9)))).depth)
    assert margins(mask).min() > 0.01
    assert mask.mean() > 0.3


@pytest.mark.parametrize("seed", range(5))
def test_the_scenic_view_shows_the_peak_against_the_sky_lit_from_the_side(seed):
    scene = scene_of(hills(seed=seed), sun=ht.Sun(azimuth=77 * seed, elevation=25))
    frame = ht.render(scene, view="scenic", size=(161, 91), supersample=1)
    camera, ground = frame.camera, np.isfinite(frame.depth)
    assert camera.eye[2] > scene.terrain.height_at(*camera.eye[:2]) + 10
    assert ground[-20:].all()
    assert (ground[1:] >= ground[:-1]).all()  # No sky under ground.
    skyline = ground.argmax(axis=0)
    assert 10 < skyline[80] <= skyline.min() + 1
    peak_depth = (summit(scene.terrain) - camera.eye) @ camera.axes[2]
    assert frame.depth[skyline[80], 80] == pytest.approx(peak_depth, rel=0.05)
    heading = np.degrees(np.arctan2(*camera.axes[2, :2]))
    assert 50 < abs((scene.sun.azimuth - heading + 180) % 360 - 180) < 150


@pytest.mark.parametrize("view", ["overview", "scenic", "top"])
def test_every_view_copes_with_odd_terrains(view):
    speck = np.full((300, 300), np.nan)
    speck[101:104, 101:104] = 7
    for heights in (np.zeros((2, 2)), np.full((3, 900), -430.0), hills(peak=(0, 0)), speck):
        scene, camera, _ = compose(scene_of(heights), view=view)
        assert not camera.eye[2] <= scene.terrain.height_at(*camera.eye[:2])


@pytest.mark.parametrize("view", ["overview", "scenic", "top"])
@pytest.mark.parametrize("water", [1100, 2000])
def test_every_view_is_from_above_the_water(view, water):
    assert compose(scene_of(hills(), water=water), view=view)[1].eye[2] > water


def test_the_summit_of_a_large_raster_is_found_between_coarse_posts():
    heights = hills((1301, 1301)).astype(np.float32)
    heights[585, 717] = 3000
    terrain = ht.Terrain(heights, 10, exaggeration=2)
    assert summit(terrain).tolist() == [670, 650, 6000]


@pytest.mark.parametrize("name", ["everest.tif", "greenriver.tif"])
def test_the_scenic_view_of_real_ground_has_no_gap_under_the_skyline(data, name):
    ground = seen(ht.Scene(ht.Terrain.open(data / "dems" / name), GREY), view="scenic", size=(160, 90))
    assert ground[55:].all()
    assert (ground[1:] >= ground[:-1]).all()
    assert not ground[:15].any()


@pytest.mark.parametrize("size", [None, (333, 401)])
@pytest.mark.parametrize(
    ("crs", "grid"),
    [
        ("EPSG:32633", north_up(500_000, 5_000_000, 30)),
        ("EPSG:4326", north_up(10, 60, 0.001)),
        ("EPSG:2263", north_up(1_000_000, 200_000, 10)),
    ],
)
def test_a_map_lines_up_with_its_source(tmp_path, crs, grid, size):
    rows, columns = np.mgrid[:41, :61]
    bump = 40 * np.exp(-((rows - 12) ** 2 + (columns - 44) ** 2) / 18)
    source = write(tmp_path / "dem.tif", bump.astype(np.float32), grid, crs)
    terrain = ht.Terrain.open(source)
    frame = ht.render(ht.Scene(terrain, GREY), view="top", size=size, supersample=1, lod=ht.ErrorLod(0.1))
    frame.save(tmp_path / "map.tif")
    frame.save_depth(tmp_path / "depth.tif")

    with rasterio.open(tmp_path / "map.tif") as picture, rasterio.open(tmp_path / "depth.tif") as depth:
        assert picture.crs == depth.crs == rasterio.CRS.from_user_input(crs)
        assert picture.transform == depth.transform
        assert (picture.read().transpose(1, 2, 0) == frame.color).all()
        weights = np.maximum(frame.camera.eye[2] - depth.read(1) - terrain.height_range[1] / 10, 0)
        row, column = (np.average(index, weights=weights) + 0.5 for index in np.indices(weights.shape))
        assert (column, row) == pytest.approx(~depth.transform @ (grid @ (44.5, 12.5)), abs=0.05)
        if size is None:
            assert np.isfinite(frame.depth).all()
            assert picture.bounds == pytest.approx((*grid @ (0.5, 40.5), *grid @ (60.5, 0.5)), rel=1e-12)
            assert picture.width / picture.height == pytest.approx(np.divide(*terrain.size), rel=2e-3)


def test_a_camera_stands_above_the_ground_at_a_longitude_and_latitude(tmp_path):
    ramp = np.float32(np.tile(10 * np.arange(21), (21, 1)))
    terrain = ht.Terrain.open(write(tmp_path / "a.tif", ramp, north_up(9.9895, 0.0105, 0.001), "EPSG:4326"))
    camera = ht.Camera.standing(terrain, (10.005, 0), look_at=(10, 0.002, 30), fov=20)
    assert camera.eye == pytest.approx((556.6, 0, 152), abs=0.1)
    assert camera.target == pytest.approx((0, 221.1, 130), abs=0.1)
    assert camera.fov == 20
    with pytest.raises(ht.HexterraError, match="longitude first"):
        ht.Camera.standing(terrain, (0, 10))
    with pytest.raises(ht.HexterraError, match=r"under the ground, which is at 100\.0"):
        Placement(eye=(0, 0, 2)).pose(terrain, None)


@pytest.mark.parametrize("eye", [(0, -2500, 440), (3000, 2600, 440)])
def test_a_view_from_beyond_and_below_the_edge_has_walls(eye):
    scene = ht.Scene(ht.Terrain(hills(), 30), GREY, detail=0)
    frame = ht.render(scene, ht.Camera(eye, (0, 0, 900)), size=(64, 48), outputs=("layer",))
    is_solid = np.isfinite(frame.depth[:, 24:40])
    assert (frame.layer == 252).any()
    assert (np.diff(is_solid.astype(int), axis=0)[:28] >= 0).all()  # No sky shows under the ground.


def test_other_own_cameras_get_no_walls_and_walls_keep_the_curve(tmp_path):
    write(tmp_path / "hills.tif", hills(), north_up(500_000, 5_000_000, 30), "EPSG:32632")
    scene = ht.Scene(ht.Terrain.open(tmp_path / "hills.tif"))
    for eye in ((0, -2500, 900), (0, -1800, 700)):
        assert compose(scene, ht.Camera(eye, (0, 0, 900)))[0] is scene
    assert compose(scene, away := ht.Camera((0, -2500, 440), (0, -9000, 400)))[0] is scene
    assert compose(scene, away, view="panorama")[0].block
    walled, *_ = compose(scene, ht.Camera((0, -90_000, 300), (0, 0, 900)))
    assert walled.block
    assert walled.bend == scene.bend > 0
