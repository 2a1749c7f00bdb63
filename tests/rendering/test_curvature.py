"""The planet's curve, against the geometry of a sphere."""

import json
from dataclasses import replace

import numpy as np
import pytest
from affine import Affine
from drawn import bare, draw, error_px
from grounds import rough
from rasters import write_raster

import hexterra as ht
from hexterra.rendering.view import View

EARTH_M = 6_371_000 / (1 - 0.13)  # Refraction makes it seem larger.
SIZE = (64, 200)


def peak_at_100_km(height_m):
    """A plain with a cone 50 km north of its centre."""
    x, y = np.meshgrid(np.arange(-20, 21) * 500.0, np.arange(120, -121, -1) * 500.0)
    return height_m * np.maximum(1 - np.hypot(x, y - 50_000) / 4000, 0)


def level_camera(height_m, fov):
    return ht.Camera((0, -50_000, height_m), (0, 0, height_m), fov)


def skyline_px(frame):
    return np.isfinite(frame.depth).any(axis=1).argmax()


def row_on_sphere(camera, radius_m, arc_m, height_m):
    turn = arc_m / radius_m
    ahead_m, up_m = (radius_m + height_m) * np.array([np.sin(turn), np.cos(turn)])
    return (
        SIZE[1] / 2 * (1 - (up_m - radius_m - camera.eye[2]) / ahead_m / np.tan(np.radians(camera.fov) / 2))
    )


def on_map(folder, heights, crs="EPSG:32632"):
    grid = Affine(500, 0, 500_000 - 250 * heights.shape[1], 0, -500, 60_000)
    return ht.Terrain.open(write_raster(folder / "map.tif", heights.astype(np.float32), grid, crs))


@pytest.mark.parametrize(
    ("crs", "radius_m"), [("EPSG:32632", EARTH_M), ("+proj=eqc +R=1737400 +x_0=500000", 1_737_400)]
)
def test_a_far_peak_stands_at_its_angle_on_the_sphere(tmp_path, profile, crs, radius_m):
    scene, camera = bare(on_map(tmp_path, peak_at_100_km(4000), crs)), level_camera(1500, 4)
    curved, flat = (
        skyline_px(draw(replace(scene, curvature=curvature), camera, SIZE, ht.ErrorLod(0.5)))
        for curvature in (None, False)
    )
    assert curved == pytest.approx(row_on_sphere(camera, radius_m, 100_000, 4000), abs=1)
    assert flat == pytest.approx(row_on_sphere(camera, 1e12, 100_000, 4000), abs=1)


@pytest.mark.parametrize("water", [False, 10])
def test_the_horizon_dips_and_hides_a_low_peak(water):
    scene = bare(ht.Terrain(peak_at_100_km(200), 500), curvature=True, water=water or None)
    camera = level_camera(100 + water, 1)
    frame, horizon_m = draw(scene, camera, SIZE, ht.ErrorLod(0.5)), np.sqrt(2 * EARTH_M * 100)
    assert skyline_px(frame) == pytest.approx(row_on_sphere(camera, EARTH_M, horizon_m, water), abs=1)
    assert frame.depth[np.isfinite(frame.depth)].max() < horizon_m
    assert (abs(draw(replace(scene, curvature=False), camera, SIZE).depth - 100_000) < 1000).any()


@pytest.mark.parametrize("relief_m", [0, 1500])
def test_the_error_promise_holds_and_nothing_in_view_is_culled(relief_m):
    random = np.random.default_rng(1)
    terrain = ht.Terrain(rough((65, 65), random, 1) * relief_m, 6000)
    scene = bare(terrain, curvature=True)
    for height_m, fov in ((3000, 2), (9000, 1), (60_000, 1)):
        camera = ht.Camera((-80_000, -120_000, height_m), (0, 0, -2200), fov)
        frame, view = draw(scene, camera, (64, 64), ht.ErrorLod(1)), View.of(camera, (64, 64), scene)
        points = view.unproject(np.dstack(np.indices((64, 64))[::-1]) + 0.5, frame.depth)
        solid = np.isfinite(frame.depth)
        assert solid.mean() > 0.5 and (solid[1:] >= solid[:-1]).all()
        assert error_px(terrain, points[solid], view.pixel_m(frame.depth[solid]), None, 0.9) <= 1


@pytest.mark.parametrize("ortho_height", [None, 9000])
def test_unproject_undoes_project(ortho_height):
    scene = bare(ht.Terrain(np.zeros((3, 3)), 10), curvature=True)
    camera = ht.Camera((5, -9, 2000), (300, 900, 1500), roll=9, shift=(0.1, 0), ortho_height=ortho_height)
    view, points = (
        View.of(camera, SIZE, scene),
        np.random.default_rng(0).uniform(1e4, 2e5, (4, 5, 3)) * (1, 1, 0.01),
    )
    np.testing.assert_allclose(view.unproject(*view.project(points)), points, atol=1e-6)
    assert np.isnan(view.project((0, -5000, 2000))[0]).all()
    assert np.isnan(view.unproject((3, 4), np.inf)).all()


def test_look_at_centres_the_place_and_some_views_stay_flat(tmp_path):
    scene = bare(on_map(tmp_path, peak_at_100_km(4000)))
    camera = ht.Camera.standing(scene, scene.terrain.georeference.lon_lat(0, -50_000), fov=2)
    assert skyline_px(draw(scene, camera, SIZE, ht.ErrorLod(0.5))) == pytest.approx(SIZE[1] / 2, abs=1)

    flat = replace(scene, curvature=False)
    for view in ("overview", "top"):
        depths = [ht.render(each, view=view, size=(24, 24), show="albedo").depth for each in (scene, flat)]
        np.testing.assert_array_equal(*depths)
    ht.dataset(scene, tmp_path / "set", [camera], size=SIZE, show="albedo", processes=1)
    (depth,) = (np.load(file) for file in (tmp_path / "set").glob("depth*/*.npy"))
    camera = ht.Camera.standing(flat, scene.terrain.georeference.lon_lat(0, -50_000), fov=2)
    np.testing.assert_array_equal(depth > 0, np.isfinite(draw(flat, camera, SIZE, ht.ErrorLod(0.5)).depth))


@pytest.mark.parametrize(
    ("lens", "options"), [("ortho_height = 4000", {}), ("fov = 2", {"curvature": False})]
)
def test_a_scene_files_look_at_centres_the_place_in_a_flat_view(tmp_path, lens, options):
    lon, lat = map(float, on_map(tmp_path, peak_at_100_km(4000)).georeference.lon_lat(0, 40_000))
    camera = f"eye = [0, -50000, 9000]\nlook_at = [{lon}, {lat}]\n{lens}"
    (tmp_path / "a.toml").write_text(f'format = 1\nterrain.source = "map.tif"\n[cameras.a]\n{camera}')
    frame = ht.render(tmp_path / "a.toml", size=(33, 33), show="albedo", detail=0, **options)
    assert frame.project(lon, lat)[:2] == pytest.approx((16, 16), abs=0.1)


@pytest.mark.parametrize("poses", ["cameras", "keyframes", "listed"])
@pytest.mark.parametrize("is_opened", [False, True])
def test_a_datasets_look_at_cameras_centre_their_place_on_its_flat_ground(tmp_path, poses, is_opened):
    lon, lat = map(float, on_map(tmp_path, peak_at_100_km(4000)).georeference.lon_lat(0, 40_000))
    camera = f"look_at = [{lon}, {lat}]\nfov = 2\neye = [0, -50000, 9000]\n"
    keys = f"[[keyframes]]\n{camera}[[keyframes]]\n{camera.replace('9000', '9500')}"
    (file := tmp_path / "a.toml").write_text(
        f'format = 1\nterrain.source = "map.tif"\n[cameras.a]\n{camera}{keys}'
    )
    scene = ht.Scene.open(file)
    poses = [scene.cameras["a"]] if poses == "listed" else poses
    options = {"views": 1, "size": (8, 8), "show": "albedo", "detail": 0, "processes": 1}
    ht.dataset(scene if is_opened else file, tmp_path / "set", poses, **options)
    (frame,) = json.loads((tmp_path / "set/transforms.json").read_text())["frames"]
    right, up, ahead, _ = np.linalg.solve(frame["transform_matrix"], (0, 40_000, 0, 1))
    assert (right, up) == pytest.approx((0, 0), abs=1) and ahead < 0


@pytest.mark.parametrize("change", [{"curvature": False}, {"block": True}, {"atmosphere": "none"}])
def test_a_look_at_camera_follows_a_change_of_curvature(tmp_path, change):
    scene = bare(on_map(tmp_path, peak_at_100_km(4000)))
    eye, place = (scene.terrain.georeference.lon_lat(0, north) for north in (-50_000, 40_000))
    camera = ht.Camera.standing(scene, (*eye, 9000), place, fov=2)
    scene = replace(scene, cameras={"a": camera, "plain": ht.Camera(camera.eye, camera.target)})
    for given in ("a", camera):
        frame = ht.render(scene, given, size=(33, 33), show="albedo", **change)
        assert frame.project(*place)[:2] == pytest.approx((16, 16), abs=0.1)
    assert frame.scene.cameras["plain"].target == camera.target


def test_a_low_sun_casts_the_shadow_that_it_does_on_a_sphere():
    heights = np.zeros((9, 401))
    heights[:, 200] = 1500
    scene = bare(ht.Terrain(heights, 500), sun=ht.Sun(270, 2), curvature=True)
    lit = ht.render(scene, view="top", size=(400, 8), show="shadow").color[4, 205:, 0] > 127
    # The ray falls by tan(2°) for each metre, and the ground by d² / 2R.
    length_m = min(np.roots([1 / (2 * EARTH_M), -np.tan(np.radians(2)), 1500]))
    assert length_m > 1.09 * 1500 / np.tan(np.radians(2))
    assert 500 * (lit.argmax() + 5.5) == pytest.approx(length_m, abs=1000)
