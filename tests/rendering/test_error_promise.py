"""`ErrorLod`: nothing drawn is further than its pixels from the true surface, nor the other way round."""

from itertools import pairwise

import numpy as np
import pytest
from drawn import Mesh, bare, draw, error_px, seen_points
from grounds import GROUNDS, any_camera, hostile, rough

import hexterra as ht
from hexterra.rendering.view import View

SIZE = (96, 72)


def _from_above(terrain, pixel_m, lod):
    side, top_m = int(max(terrain.size) / pixel_m) + 2, terrain.height_range[1] + 1
    camera = ht.Camera((0, 0, top_m), (0, 0, top_m - 1), ortho_height=side * pixel_m)
    return Mesh(bare(terrain), camera, (side, side), lod, per_cell=2)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", GROUNDS)
def test_what_any_camera_sees_is_within_the_tolerance(name, seed):
    terrain, random = hostile(name, seed), np.random.default_rng(seed)
    errors = [
        error_px(
            terrain, *seen_points(draw(bare(terrain), any_camera(terrain, random), SIZE, lod)), None, least
        )
        / lod.pixels
        for lod, least in ((ht.ErrorLod(pixels), 0.95 * pixels) for pixels in (0.7, 2, 6))
    ]
    assert max(errors) <= 1


@pytest.mark.parametrize("name", GROUNDS)
def test_the_whole_mesh_is_within_the_tolerance_at_every_scale(name):
    for seed, cells in enumerate(np.geomspace(0.26, 4, 9)):
        terrain = hostile(name, seed)
        assert max(_from_above(terrain, cells * max(terrain.cell_size), ht.ErrorLod(2)).errors_px(1.9)) <= 2


@pytest.mark.parametrize("cliff_m", [0, 200])
@pytest.mark.parametrize("pixel_m", [2, 5, 20, 80])
def test_a_mast_of_one_post_is_drawn(cliff_m, pixel_m):
    heights = np.zeros((65, 65))
    heights[:, 21], heights[:, 22:], heights[33, 21] = cliff_m / 2, cliff_m, cliff_m + 200
    mesh = _from_above(ht.Terrain(heights, 2), pixel_m, ht.ErrorLod(2))
    assert mesh.points[:, 2].max() >= cliff_m + 200 - 2 * pixel_m


def test_a_narrow_saddle_is_not_taken_for_a_steep_slope():
    terrain = ht.Terrain(np.indices((17, 17)).sum(axis=0) % 2 * 20.0, (6, 25))
    for pixel_m in np.geomspace(6.3, 12, 8):
        assert max(_from_above(terrain, pixel_m, ht.ErrorLod(2)).errors_px(1.9)) <= 2


def test_depth_agrees_with_an_analytic_surface():
    def waves_m(x, y):
        return 80 * np.sin(x / 170) * np.cos(y / 230) + 0.1 * x

    def slope(x, y):
        return np.hypot(waves_m(x + 0.5, y) - waves_m(x - 0.5, y), waves_m(x, y + 0.5) - waves_m(x, y - 0.5))

    terrain = ht.Terrain(
        waves_m(*np.meshgrid(np.arange(-150, 151) * 8, np.arange(110, -111, -1) * 12)), (8, 12)
    )
    camera, triangles = ht.Camera((-300, -1100, 350), (0, 0, 0)), []
    for pixels in (0.25, 1, 4):
        frame = draw(bare(terrain), camera, (240, 180), ht.ErrorLod(pixels))
        points, step_m = seen_points(frame)
        x, y, z = points.T
        worst = (abs(z - waves_m(x, y)) / np.hypot(1, slope(x, y)) / step_m).max()
        assert 0.2 * pixels < worst <= pixels, "Far inside the tolerance, triangles are wasted."
        triangles.append(frame.triangles)
    assert all(finer > 2 * coarser for finer, coarser in pairwise(triangles))


@pytest.mark.parametrize("rise", [(0, 0), (3, -2)])
def test_a_plane_takes_almost_no_triangles(rise):
    terrain = ht.Terrain(np.tensordot(rise, np.indices((513, 513)), 1).astype(float), 10)
    camera = ht.Camera((0, -4000, 3000), (0, 0, 0))
    assert draw(bare(terrain), camera, (640, 360)).triangles <= 32


def test_triangles_go_where_the_ground_bends():
    heights = rough((129, 129), np.random.default_rng(0))
    heights[:, :80] = 0
    scene = bare(ht.Terrain(heights, 10))
    flat, hilly = (
        draw(scene, ht.Camera((x, 0, 500), (x, 0, 0), ortho_height=300), (200, 200)).triangles
        for x in (-420, 420)
    )
    assert hilly > 20 * flat > 0


def test_the_ground_does_not_pop_as_the_camera_creeps_toward_a_ridge():
    heights = (
        rough((41, 41), np.random.default_rng(5), 120)
        + 150 * np.exp(-((np.arange(41.0) - 17) ** 2) / 20)[:, None]
    )
    scene, target = bare(ht.Terrain(heights, 10)), np.array([0, 0, 150])
    eyes = target + np.array([100, -1300, 500]) * 0.998 ** np.arange(250)[:, None]
    meshes = [Mesh(scene, ht.Camera(eye, target), SIZE, ht.ErrorLod(2), per_cell=2) for eye in eyes]
    assert len({mesh.frame.triangles for mesh in meshes}) > 5
    assert max(after.error_px(after.points, before, 0.9) for before, after in pairwise(meshes)) < 1


def test_the_fixed_grid_does_not_pop_either():
    scene, target = bare(ht.Terrain(rough((41, 41), np.random.default_rng(5), 120), 10)), np.array([0, 0, 60])
    lod = ht.DistanceLod(1000, 1500, 2, 12, grid=4)
    eyes = target + np.array([100, -1300, 500]) * 0.998 ** np.arange(100)[:, None]
    meshes = [Mesh(scene, ht.Camera(eye, target), SIZE, lod, per_cell=2) for eye in eyes]
    assert len({mesh.frame.triangles for mesh in meshes}) > 5
    assert max(after.error_px(after.points, before, 0.9) for before, after in pairwise(meshes)) < 1


def test_an_error_of_two_metres_at_a_kilometre_is_under_two_pixels():
    view = View.of(ht.Camera((0, 0, 0), (0, 1, 0), fov=60), (1920, 1080))
    assert view.pixels_per_m == pytest.approx(935.307, abs=1e-3)
    assert 2 / view.pixel_m(1000.0) == pytest.approx(1.87061, abs=1e-5)


@pytest.mark.parametrize("height_m", [1, 4, 15])
def test_the_foot_of_a_cliff_is_within_the_tolerance_from_close_up(height_m):
    heights = np.zeros((9, 9))
    heights[:4] = 200
    terrain = ht.Terrain(heights, 20)
    frame = draw(bare(terrain), ht.Camera((3, -height_m, height_m), (3, 1, 0)), (200, 200))
    assert error_px(terrain, *seen_points(frame), least_px=1.9) <= 2
