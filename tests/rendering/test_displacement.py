"""Crags and stones are geometry, within stated limits, and `Scene.height_at` describes what is drawn."""

from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from drawn import draw, error_px, seen_points
from grounds import rough

import hexterra as ht
from hexterra.gpu.device import run
from hexterra.rendering.displacement import height_pages
from hexterra.rendering.displacement.amplitudes import Displacement
from hexterra.rendering.displacement.bounds import DisplacedBounds
from hexterra.rendering.displacement.points import GroundSampler
from hexterra.rendering.resources import Resources
from hexterra.rendering.terrain.tiles import TileAtlas
from hexterra.terrain.pyramid.error_pyramid import HALVES, MIDDLES

SIZE = (160, 120)


def covered(terrain, name, **settings):
    return ht.Scene(terrain, [ht.Layer(ht.Material.builtin(name))], **settings)


@cache
def mountain(cell_m=24):
    return ht.Terrain(rough((140, 135), np.random.default_rng(3), 45 * cell_m, falloff=2.2), cell_m)


@cache
def mixed():
    grass, scree, rock = map(ht.Material.builtin, ("grass", "scree", "rock"))
    layers = [ht.Layer(grass), ht.Layer(scree, height=(550, None)), ht.Layer(rock, slope=(35, None))]
    return ht.Scene(mountain(), layers)


def cameras(scene, count, seed, dips=(0.1, 1.2)):
    random = np.random.default_rng(seed)
    places = random.uniform(-0.3, 0.3, (count, 2)) * scene.terrain.size
    for place, z in zip(places, scene.height_at(*places.T), strict=True):
        eye = np.append(place, z + 1.5 * 150 ** random.random())
        bearing, dip = random.uniform(0, 2 * np.pi), random.uniform(*dips)
        yield ht.Camera(eye, eye + np.array([np.sin(bearing), np.cos(bearing), -np.tan(dip)]), fov=40)


def raised_m(scene, count=40_000):
    x, y = np.random.default_rng(0).uniform(-0.49, 0.49, (2, count)) * np.array(scene.terrain.size)[:, None]
    return x, y, scene.height_at(x, y) - scene.terrain.height_at(x, y)


def test_depth_agrees_with_the_scenes_heights(profile):
    scene, off_measured = mixed(), []
    with ht.Renderer(SIZE, cache=False) as renderer:
        for camera in cameras(scene, 6, seed=profile == "gpu"):
            points, step_m = seen_points(renderer.render(scene, camera, show="lod"))
            assert error_px(scene.terrain, points, step_m, scene, least_px=1.5) <= 2
            off_measured.append((abs(points[:, 2] - scene.terrain.height_at(*points.T[:2])) / step_m).max())
    assert max(off_measured) > 20


def test_the_error_holds_at_arm_s_length_from_a_cliff():
    scene, step_m = mixed(), 0.1
    x, y = np.random.default_rng(1).uniform(-0.3, 0.3, (2, 300)) * np.array(scene.terrain.size)[:, None]
    height_at = scene.terrain.height_at
    uphill = np.array([height_at(x + step_m, y), height_at(x, y + step_m)]) - height_at(x, y)
    with ht.Renderer(SIZE, cache=False) as renderer:
        for place in np.argsort(-np.hypot(*uphill))[:16]:
            eye = np.array([x[place], y[place], scene.height_at(x[place], y[place]) + 2.5])
            camera = ht.Camera(eye, eye + np.append(uphill[:, place], -0.5 * step_m), fov=40)
            points, pixel_m = seen_points(renderer.render(scene, camera, show="lod"))
            assert error_px(scene.terrain, points, pixel_m, scene, least_px=1.9) <= 2


@pytest.mark.parametrize("scene", [mixed, lambda: covered(mountain(1), "rock")], ids=["wide", "fine"])
def test_nodes_hold_the_drawn_ground_closely_and_lie_within_their_parents(scene):
    scene, resources = scene(), Resources()
    terrain, random = scene.terrain, np.random.default_rng(4)
    posts = random.uniform(0, 134, (2, 30)).repeat(1000, axis=1) + random.uniform(0, 1, (2, 30_000))
    posts = np.minimum(posts, 133.99)
    z = scene.height_at(*terrain.place_of(*posts[::-1]))

    def look_up():
        sampler = GroundSampler.of(scene, resources, TileAtlas(terrain))
        bounds = DisplacedBounds(Displacement.of(scene), sampler)
        return [bounds.lookup(level, *(posts / 2.0 ** (level + 1)).astype(int)) for level in range(-9, 2)]

    levels = run(look_up)
    for values, parent in pairwise(levels):
        assert (abs(z - values[MIDDLES]) <= values[HALVES]).all()
        assert (abs(values[MIDDLES] - parent[MIDDLES]) + values[HALVES] <= parent[HALVES] + 1e-3).all()
    assert np.median(levels[0][HALVES]) < 1 and np.median(levels[4][HALVES]) < 8


def test_no_sky_shows_through_in_a_hundred_views():
    scene = mixed()
    with ht.Renderer((96, 72), ht.ErrorLod(3), cache=False) as renderer:
        for camera in cameras(scene, 100, seed=2, dips=(1.25, 1.5)):
            assert np.isfinite(renderer.render(scene, camera, show="lod").depth).all()


def test_a_slow_approach_does_not_pop():
    scene, start = covered(mountain(), "rock"), next(cameras(mixed(), 1, seed=5))
    above = ht.Camera((*start.target[:2], 2000), (*start.target[:2], 0), ortho_height=60)
    depths = []
    with ht.Renderer(SIZE, cache=False) as renderer:
        for step in range(60):
            chooser = replace(above, ortho_height=400 / 1.012**step)
            depths.append(renderer.render(scene, above, show="lod", lod_camera=chooser).depth)
    changes_m = abs(np.diff(depths, axis=0)).max(axis=(1, 2))
    assert 0 < changes_m.max() < 0.2 * abs(depths[-1] - depths[0]).max()


@pytest.mark.parametrize(("cell_m", "limit_m"), [(1, 0.5), (24, 6), (90, 10)])
def test_it_keeps_within_its_limits_and_has_no_mean(cell_m, limit_m):
    scene = covered(mountain(cell_m), "rock")
    x, y, raised = raised_m(scene)
    step_m, height_at = 0.01 * cell_m, scene.terrain.height_at
    rise = np.hypot(height_at(x + step_m, y) - height_at(x, y), height_at(x, y + step_m) - height_at(x, y))
    assert abs(raised[rise / step_m < np.tan(np.radians(25))]).max() <= 0.5
    assert 0.3 * limit_m < abs(raised).max() <= limit_m
    squares = np.unique(np.array([x, y]) // (10 * cell_m), axis=1, return_inverse=True)[1].ravel()
    means_m = np.bincount(squares, raised) / np.bincount(squares)
    assert np.median(abs(means_m)) < 0.1 * raised.std()


def test_rock_is_rough_and_snow_is_soft_and_detail_scales_both():
    rock, snow = (raised_m(covered(mountain(), name))[2] for name in ("rock", "snow"))
    assert rock.std() > 3 * snow.std()
    np.testing.assert_allclose(raised_m(covered(mountain(), "rock", detail=0.5))[2], rock / 2, atol=1e-3)
    for settings in ({"detail": 0}, {"colormap": "viridis"}, {"drape": np.zeros((4, 4, 3), np.uint8)}):
        assert not raised_m(covered(mountain(), "rock", **settings))[2].any()


@cache
def cobbles(**settings):
    """White stones that stand up from black ground."""
    x, y = np.indices((128, 128)) * 2 * np.pi / 32
    height = (255 * np.clip(np.sin(x) * np.sin(y), 0, 1) ** 0.7).astype(np.uint8)
    material = ht.Material(height, height=height, tile_size=2, tiling=ht.Tiling(contrast=0))
    return ht.Scene(ht.Terrain(np.zeros((9, 9)), 30), [ht.Layer(material)], **settings)


FROM_ABOVE = ht.Camera((3, 5, 10), (3, 5, 0), ortho_height=2.5)


def test_a_stone_rises_where_its_colour_lies_and_normals_follow():
    frame = draw(cobbles(), FROM_ABOVE, SIZE, ht.ErrorLod(0.3), outputs="normal")
    z = 10 - frame.depth
    assert np.ptp(z) > 0.03
    assert np.corrcoef(z.ravel(), frame.color[..., 0].ravel())[0, 1] > 0.8
    east = np.gradient(z, 2.5 / SIZE[1], axis=1)
    assert np.corrcoef(east.ravel(), (-frame.normal[..., 0] / frame.normal[..., 2]).ravel())[0, 1] > 0.85


@pytest.mark.parametrize("azimuth", range(0, 360, 45))
def test_stones_cast_shadows_away_from_the_sun(azimuth):
    frame = draw(cobbles(sun=ht.Sun(azimuth, 8), detail=1), FROM_ABOVE, SIZE, show="shadow")
    z, in_shade = 10 - frame.depth, frame.color[..., 0] < 128
    is_low = z < np.median(z)
    down, right = np.round(6 * np.array([np.cos(np.radians(azimuth)), -np.sin(np.radians(azimuth))]))
    behind_stone = np.roll(z, (int(down), int(right)), axis=(0, 1)) > np.percentile(z, 80)
    assert in_shade[is_low & behind_stone].mean() > 0.7
    assert in_shade[is_low & ~behind_stone].mean() < 0.35


def test_a_standing_camera_is_above_the_drawn_ground():
    scene = covered(mountain(), "rock")
    x, y, raised = (values[raised_m(scene)[2].argmax()] for values in raised_m(scene))
    eye = ht.Camera.standing(scene, (x, y, 1.5)).eye
    assert raised > 2
    assert eye[2] == pytest.approx(scene.terrain.height_at(x, y) + raised + 1.5, abs=1e-3)


def test_pages_past_the_budget_are_drawn_in_turns(monkeypatch):
    camera = next(cameras(mixed(), 1, seed=7, dips=(0.1, 0.2)))
    expected = draw(mixed(), camera, SIZE, show="lod")
    monkeypatch.setattr(height_pages, "_MOST_PAGES", 16)
    np.testing.assert_array_equal(draw(mixed(), camera, SIZE, show="lod").depth, expected.depth)
