from functools import partial

import numpy as np
import pytest
from drawn import bare, draw, map_camera, points_at, seen_points
from grounds import rough

import hexterra as ht
from hexterra.gpu.device import run
from hexterra.gpu.textures import read, target
from hexterra.rendering.lighting import shadows as shadow_maps

pytestmark = pytest.mark.usefixtures("profile")


def _sunlit(scene, camera, size):
    return draw(scene, camera, size, show="shadow").color[..., 0] / 255


@pytest.mark.parametrize("cell_size", [(5, 5), (4, 9), (9, 4)])
@pytest.mark.parametrize(("azimuth", "exaggeration"), [(90, 1), (90, 2), (0, 1), (180, 1), (270, 1)])
def test_a_towers_shadow_starts_at_its_foot_and_has_its_length(cell_size, azimuth, exaggeration):
    heights = np.zeros((201, 201))
    heights[96:105, 96:105] = 100
    terrain = ht.Terrain(heights, cell_size, exaggeration=exaggeration)
    camera, size = map_camera(terrain)
    sunlit = _sunlit(bare(terrain, sun=ht.Sun(azimuth, 30)), camera, size)
    away = np.rot90(sunlit, azimuth // 90 + 1)[100, 100:]  # From the tower's middle, away from the sun.
    cell_m = cell_size[azimuth % 180 == 0]
    shade = np.flatnonzero(away < 0.5)
    assert shade[0] in (4, 5)
    assert (np.diff(shade) == 1).all()
    assert (shade[-1] + 0.5 - 4) * cell_m == pytest.approx(173.2 * exaggeration, abs=cell_m)
    assert (sunlit < 0.5).sum() <= 11 * (len(shade) + 1), "There is shade elsewhere."


@pytest.mark.parametrize("azimuth", [20, 75, 130, 200, 250, 305, 350])
def test_shadows_agree_with_rays_marched_toward_the_sun(azimuth):
    terrain = ht.Terrain(rough((70, 90), np.random.default_rng(2), 250, 2.6), (10, 16))
    sun = ht.Sun(azimuth, 20)
    camera, size = map_camera(terrain)
    sunlit = _sunlit(bare(terrain, sun=sun), camera, size)[1:-1:2, 1:-1:2]
    x, y, _ = points_at(camera, size, 0)[1:-1:2, 1:-1:2].transpose(2, 0, 1)
    steps_m = np.geomspace(8, 800, 50)[:, None, None]
    east, north = np.sin(np.radians(azimuth)), np.cos(np.radians(azimuth))
    rises = (terrain.height_at(x + east * steps_m, y + north * steps_m) - terrain.height_at(x, y)) / steps_m
    horizon = np.degrees(np.arctan(np.nan_to_num(rises, nan=-9).max(axis=0)))
    assert (sunlit[horizon > 23] < 0.5).mean() > 0.97
    assert (sunlit[horizon < 17] > 0.5).mean() > 0.97


@pytest.mark.parametrize("elevation", [2, 45, 90, -5])
@pytest.mark.parametrize("tilt", [0, 0.01])
def test_a_bare_plane_does_not_shade_itself(elevation, tilt):
    terrain = ht.Terrain(4000 + tilt * 10 * np.indices((90, 120))[1], 10)
    camera, sun = ht.Camera((0, -500, 4300), (0, 0, 4000)), ht.Sun(117, elevation)
    on, off = (draw(bare(terrain, sun=sun, shadows=s), camera, show="shaded").color for s in (True, False))
    assert abs(on.astype(int) - off).max() <= 1


def test_below_the_horizon_only_the_skys_light_remains():
    terrain = ht.Terrain(rough((40, 40), np.random.default_rng(0)), 10)
    scene, camera = bare(terrain, sun=ht.Sun(117, -5)), ht.Camera((0, 0, 500), (0, 0, 0), ortho_height=200)
    assert _sunlit(scene, camera, (40, 40)).max() == 0
    assert draw(scene, camera, (40, 40), show="shaded").color.max(axis=2).min() > 0


def test_a_peak_behind_the_camera_shades_the_same_ground_as_it_moves():
    heights = np.zeros((201, 101))
    heights[190:] = 400  # Its shadow ends 400 m / tan 20° north of its brink, at y = -900 m.
    scene, end_y = bare(ht.Terrain(heights, 10), sun=ht.Sun(180, 20)), -900 + 1099
    for eye in [(0, -100, 150), (60, 0, 120), (-200, -500, 300)]:
        frame = draw(scene, ht.Camera(eye, (0, end_y, 0)), show="shadow")
        y, sunlit = seen_points(frame)[0][:, 1], frame.color[np.isfinite(frame.depth), 0]
        assert sunlit[y < end_y - 80].max() == 0
        assert sunlit[y > end_y + 60].min() == 255


def _shrink_the_maps(monkeypatch):
    for name, value in {
        "_WHOLE_POSTS": 90 * 90,
        "_WINDOW_POSTS": 97,
        "_WINDOW_STEP": 16,
        "_SURE_REACH": 32,
    }.items():
        monkeypatch.setattr(shadow_maps, name, value)


@pytest.mark.parametrize("azimuth", [20, 110, 160, 250, 305])
@pytest.mark.parametrize("place", [(0, 0), (-1430, 1230), (1440, -1240), (610, 333)])
def test_windows_around_the_camera_agree_with_the_whole_map(azimuth, place, monkeypatch):
    terrain = ht.Terrain(rough((260, 299), np.random.default_rng(3), 300, 2.6), 10, exaggeration=1.5)
    scene, z = bare(terrain, sun=ht.Sun(azimuth, 14)), terrain.height_at(*place)
    camera = ht.Camera((*place, z + 90), (*place, 0), fov=100)
    whole = _sunlit(scene, camera, (64, 64))
    _shrink_the_maps(monkeypatch)
    assert abs(_sunlit(scene, camera, (64, 64)) - whole).mean() < 0.02


@pytest.mark.parametrize("azimuth", [0, 90, 180, 270])
def test_a_window_holds_both_fine_shadows_and_those_from_far_outside_it(azimuth, monkeypatch):
    heights = np.zeros((321, 321))
    heights[:17], heights[153, 150:171] = (
        1440 * np.tan(np.radians(20)) * 0.9,
        45,
    )  # No coarse level has the fence.
    heights[153, 160:] = 0
    terrain = ht.Terrain(np.rot90(heights, -azimuth // 90), 10)
    scene, camera = bare(terrain, sun=ht.Sun(azimuth, 20)), ht.Camera((0, 0, 110), (0, 0, 0), fov=90)
    scenes = [scene, bare(terrain, sun=ht.Sun(azimuth, 14))]
    wholes = [_sunlit(scene, camera, (64, 64)) for scene in scenes]
    assert 0.1 < wholes[0].mean() < 0.9
    assert wholes[1].max() == 0
    _shrink_the_maps(monkeypatch)
    for scene, whole in zip(scenes, wholes, strict=True):
        assert abs(_sunlit(scene, camera, (64, 64)) - whole).mean() < 0.01


def test_windows_do_not_depend_on_where_the_camera_has_been(monkeypatch):
    _shrink_the_maps(monkeypatch)
    terrain = ht.Terrain(rough((260, 299), np.random.default_rng(3), 200), 10)
    scenes = [bare(terrain, sun=ht.Sun(azimuth, 12)) for azimuth in (70, 70, 70, 70, 190, 190)]
    with ht.Renderer((48, 48)) as renderer:
        for scene, (x, lift) in zip(
            scenes, [(0, 50), (170, 50), (900, 700), (900, 30), (900, 30), (-1400, 9)], strict=True
        ):
            camera = ht.Camera((x, 0, terrain.height_at(x, 0) + lift), (x + 300, 200, 0), fov=90)
            fresh = draw(scene, camera, (48, 48), show="shadow")
            np.testing.assert_array_equal(renderer.render(scene, camera, show="shadow").color, fresh.color)


def test_a_moving_sun_casts_the_shadows_of_a_still_one():
    terrain = ht.Terrain(rough((70, 90), np.random.default_rng(2), 250), (10, 16))
    camera, size = map_camera(terrain)
    with ht.Renderer(size) as renderer:
        for azimuth in range(0, 720, 25):
            scene = bare(terrain, sun=ht.Sun(azimuth % 360, 20))
            moving = renderer.render(scene, camera, show="shadow")
            np.testing.assert_array_equal(moving.color, draw(scene, camera, size, show="shadow").color)


def test_a_hole_casts_no_shadow_and_lets_others_cross_it():
    heights = np.zeros((41, 121))
    heights[:, 110:], heights[:, 80:100], heights[10:20, 20:30] = 300, np.nan, np.nan
    terrain = ht.Terrain(heights, 10)
    sunlit = _sunlit(bare(terrain, sun=ht.Sun(90, 30)), *map_camera(terrain))[1:-1]
    assert sunlit[:, 62:78].max() == 0
    assert min(sunlit[:, 1:18].min(), sunlit[:, 32:54].min()) == 1


def _swept_maps(terrain, bend, on_cpu, sun, eye):
    block = shadow_maps.ShadowMaps(terrain, bend, on_cpu).update(sun, eye, 0)
    return read(target(block.shadow_map), 2, "float32"), block


@pytest.mark.parametrize("seed", range(12))
def test_the_parallel_scan_gives_numpys_clearances(seed, monkeypatch):
    _shrink_the_maps(monkeypatch)
    random = np.random.default_rng(seed)
    heights = rough(tuple(random.integers(2, (70, 300)[seed % 2], 2)), random, 300)
    heights[random.random(heights.shape) < 0.01 * (seed % 3)] = np.nan
    terrain = ht.Terrain(heights, tuple(random.uniform(5, 20, 2)), exaggeration=random.uniform(0.5, 3))
    sun, bend = ht.Sun(30 * seed + 7, random.uniform(1, 40)), 1e-5 * (seed % 4)
    eye = np.append(random.uniform(-0.5, 0.5, 2) * terrain.size, 0)
    (numpys, block), (scanned, _) = (
        run(partial(_swept_maps, terrain, bend, on_cpu, sun, eye)) for on_cpu in (True, False)
    )
    # Only the texels that are ever read: those of posts, in each map.
    for level in range(int(block.shadow_finest_level), block.shadow_whole_level + 1):
        x, y, scale = block.shadow_placements[level]
        last = np.array(heights.shape[::-1]) - 1
        near = np.clip(terrain.post_at(*eye[:2]), 0, last)[:, None] * scale + np.mgrid[
            -30:31, -30:31
        ].reshape(2, -1)
        posts = np.clip(near, 0, last[:, None] * scale).astype(int)
        columns, rows = (block.shadow_axes @ posts + [[x], [y]]).astype(int)
        np.testing.assert_allclose(scanned[rows, columns], numpys[rows, columns], atol=0.05)
    assert numpys.min() < -10
