"""Shadows to and from models, against geometry."""

import numpy as np
import pytest
import trimesh
from model_scenes import LAYERS

import hexterra as ht
from hexterra.rendering.models.shadows import pack_squares

SIDE = 200
PLAIN = ht.Terrain(np.zeros((9, 9)), cell_size=500.0)
EAST = ht.Sun(90, 30)


def box(low, high):
    return ht.Model(trimesh.creation.box(bounds=[low, high]))


def from_above(x, y, span):
    return ht.Camera((x, y, 500), (x, y, 0), ortho_height=span)


def draw(models, camera, sun=EAST, terrain=PLAIN, show="shadow", **options):
    scene = ht.Scene(terrain, LAYERS, sun, models=models, detail=0, **options)
    with ht.Renderer((SIDE, SIDE)) as renderer:
        return renderer.render(scene, camera, show=show, outputs=("layer", "normal"))


def sunlight(*arguments, **options):
    return draw(*arguments, **options).color[..., 0] / 255


@pytest.mark.parametrize("height", [0.1, 100])
def test_a_towers_shadow_starts_at_its_foot_and_has_the_right_length(height):
    tower = box((0, -0.2 * height, 0), (0.2 * height, 0.2 * height, height))
    row = sunlight([tower], from_above(-0.8 * height, 0, 2.5 * height))[SIDE // 2]
    assert (1 - row).sum() * 2.5 / SIDE == pytest.approx(1 / np.tan(np.radians(30)), abs=0.025)
    assert row[40:164].max() == 0
    assert row[165:].min() > 0.9


def test_a_stretched_and_toppled_model_casts_its_own_shadow():
    rod = trimesh.creation.box(bounds=[(0, 0, 0), (500, 1, 1)])
    tower = ht.Model(rod, (0, -2), scale=(0.02, 4, 2), rotation=(0, -90, 0))
    same, camera = box((-2, -2, 0), (0, 2, 10)), from_above(-8, 0, 25)
    light = sunlight([tower], camera)
    assert (light == 0).mean() > 0.1
    assert np.abs(light - sunlight([same], camera)).mean() < 0.002


def test_a_shadow_blurs_with_distance():
    light = sunlight([box((0, -1, 0), (1, 1, 10))], from_above(-8, 0, 16))
    near, far = (((light[:, column] > 0) & (light[:, column] < 1)).sum() for column in (190, 10))
    assert far >= near + 4


@pytest.mark.parametrize("elevation", [3, 20, 45, 90])
def test_convex_models_have_no_acne(elevation):
    camera, sun = ht.Camera((3, -2, 53), (0, 0, 50)), ht.Sun(110, elevation)
    for mesh in (trimesh.creation.box((2, 2, 2)), ht.icosahedron(1), ht.icosahedron(3)):
        frame = draw([ht.Model(mesh, (0, 0, 50), rotation=17)], camera, sun)
        facing = (frame.layer == 253) & (
            frame.normal @ sun.direction > (0.15 if len(mesh.faces) > 12 else 0.05)
        )
        assert facing.sum() > 500
        assert frame.color[facing].min() >= 250


def test_models_shade_themselves_and_each_other():
    slab, post = (trimesh.creation.box(bounds=b) for b in ([(-5, -5, 0), (5, 5, 1)], [(2, -1, 1), (3, 1, 3)]))
    for models in ([ht.Model(slab), ht.Model(post)], [ht.Model(trimesh.Scene([slab, post]))]):
        row = sunlight(models, from_above(0, 0, 8))[SIDE // 2]
        assert (1 - row).sum() * 8 / SIDE == pytest.approx(2 / np.tan(np.radians(30)), abs=0.15)


def test_no_light_leaks_between_blocks_that_touch():
    wall = [box((0, y, 0), (1, y + 2, 6)) for y in (-4, -2, 0, 2)]
    assert sunlight(wall, from_above(-5, 0, 5)).mean() < 0.01


def test_a_model_behind_the_camera_shades_the_ground_in_front():
    camera = ht.Camera((-10, 0, 2), (-14, 0, 0), 20)
    frame = draw([box((0, -5, 0), (5, 5, 30))], camera)
    assert (frame.layer == 0).all()
    assert frame.color.max() == 0


def test_a_shadow_does_not_swim():
    rock = [ht.Model("icosahedron", (0, 0, 1))]
    before, after = (sunlight(rock, from_above(x, 0, 10)) for x in (-2, -2.5))
    assert np.abs(before[:, :-10] - after[:, 10:]).max() < 0.02


def test_a_pebble_is_as_sharp_beside_a_far_tower():
    pebble, camera = ht.Model("icosahedron", (0, 0, 0.05), 0.05), ht.Camera((0, -0.5, 0.3), (0, 0, 0), 80)
    alone, both = (
        sunlight(models, camera) for models in ([pebble], [pebble, box((900, 1500, 0), (999, 1600, 300))])
    )
    assert (alone[80:] == 0).sum() > 200
    np.testing.assert_allclose(both[80:], alone[80:], atol=0.02)


def test_the_terrains_shadow_reaches_part_way_up_a_model():
    heights = np.zeros((201, 201))
    heights[:, 150:] = 100  # A cliff 100 m east of the tower: its shadow is 42 m high there.
    camera = ht.Camera((20, 0, 50), (0, 0, 50), ortho_height=100)
    column = sunlight([box((-5, -5, 0), (0, 5, 100))], camera, terrain=ht.Terrain(heights, cell_size=2.0))[
        :, 100
    ]
    assert (1 - column).sum() * 100 / SIDE == pytest.approx(100 - 100 * np.tan(np.radians(30)), abs=2)


def test_a_model_over_high_ground_that_is_out_of_view_is_lit():
    terrain = ht.Terrain(np.random.default_rng(0).uniform(3000, 3400, (300, 300)), cell_size=30.0)
    frame = draw(
        [ht.Model("icosahedron", (0, 0, 4000))], ht.Camera((3, 0, 3999), (0, 0, 4000), 20), terrain=terrain
    )
    assert (frame.layer == 253).all()
    assert frame.color[:100].min() == 255


def test_a_shadow_carries_across_a_valley():
    heights = np.zeros((101, 101))
    heights[:, 75:] = 50
    tower = box((50, -5, 50), (55, 5, 70))
    row = sunlight([tower], from_above(-65, 0, 30), terrain=ht.Terrain(heights, cell_size=2.0))[SIDE // 2]
    assert -80 + row.sum() * 30 / SIDE == pytest.approx(50 - 70 / np.tan(np.radians(30)), abs=1)


def test_shadows_and_occlusion_can_each_be_switched_off():
    models, camera = [ht.Model("icosahedron", (0, 0, 1))], from_above(0, 0, 8)
    bare = draw([], camera, show="shaded").color.astype(int)
    off, sky_only = (draw(models, camera, show="shaded", shadows=False, occlusion=on) for on in (False, True))
    ground = off.layer == 0
    assert np.abs(off.color - bare)[ground].max() <= 2
    assert (bare - sky_only.color)[100, 128:132].mean() > 1


@pytest.mark.parametrize("seed", range(5))
def test_packed_squares_never_overlap(seed):
    sides = np.random.default_rng(seed).choice([0, 8, 16, 64, 128], 40)
    covered = np.zeros((1024, 1024), int)
    for (x, y), side in zip(pack_squares(sides), sides, strict=True):
        covered[y : y + side, x : x + side] += 1
    assert covered.max() == 1
    assert covered.sum() == (sides**2).sum()
