"""Scattered objects stand where they are told to, and are the same from every camera."""

import subprocess
import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import trimesh
from drawn import GREY, bare, draw, points_at
from grounds import rough

import hexterra as ht
from hexterra.gpu.device import device
from hexterra.materials.color import linear_from_srgb

CONIFER, BROADLEAF, BOULDER, WATER, MESH = 240, 241, 243, 254, 253
FLAT = ht.Terrain(np.zeros((41, 41)), 10)
GRASS = ht.Layer(ht.Material.builtin("grass"))


@cache
def post():
    """2 m wide and 3 m tall, standing on its origin."""
    return trimesh.creation.box(bounds=[(-1, -1, 0), (1, 1, 3)])


def posts(density=150, **settings):
    return ht.Scatter(post(), density, scale=(1, 1), **settings)


def from_above(scene, span_m=400, side=400):
    camera = ht.Camera((0, 0, 1000), (0, 0, 0), ortho_height=span_m)
    return draw(scene, camera, (side, side), outputs=("instance", "layer"))


def places(frame):
    """The mean world point of each object's pixels, by its number."""
    points = points_at(frame.camera, frame.depth.shape[::-1], np.nan_to_num(frame.depth, posinf=0))
    numbers, owners, counts = np.unique(frame.instance, return_inverse=True, return_counts=True)
    means = np.array([np.bincount(owners.ravel(), axis.ravel()) / counts for axis in points.reshape(-1, 3).T])
    return dict(zip(numbers[1:].tolist(), means.T[1:], strict=True))


@pytest.mark.parametrize("density", [40, 150])
def test_counts_match_the_density_and_objects_clump(density):
    found = np.array(list(places(from_above(bare(FLAT, scatter=[posts(density)]))).values()))
    assert len(found) == pytest.approx(16 * density, rel=0.12)
    counts = np.histogram2d(*found.T[:2], bins=8)[0]
    assert counts.var() > 1.3 * counts.mean(), "They are no more clumped than chance would leave them."


def test_none_stands_outside_its_mask_layer_or_limits_or_in_water():
    rows, columns = np.indices((41, 41))
    terrain = ht.Terrain(columns * 1.0 + np.maximum(rows - 32, 0) * 9.0, 10)
    northern = ht.Layer(GREY, mask=np.arange(40)[:, None].repeat(40, 1) < 8, noise=0)
    outside_disc = np.hypot(*np.indices((200, 200)) - 99.5) > 25
    scatter = posts(layer=0, mask=outside_disc, height=(None, 30), slope=(0, 25))
    x, y, _ = np.array(
        list(
            places(
                from_above(ht.Scene(terrain, [ht.Layer(GREY), northern], scatter=[scatter], water=8))
            ).values()
        )
    ).T
    # Each limit is reached, and not passed by more than an object's own half width.
    for measured, limit in ((np.hypot(x, y), 50), (x, -120), (-x, -100), (y, -125), (-y, -122)):
        assert limit - 2.5 < measured.min() < limit + 25


def test_objects_keep_their_numbers_between_cameras_and_processes(profile):
    scene = bare(FLAT, scatter=[posts(60, seed=4)])
    above = places(from_above(scene, 200))
    near = draw(scene, ht.Camera((-60, -50, 12), (0, 0, 0)), (240, 160), outputs=("instance", "layer"))
    shared = {number: place for number, place in places(near).items() if abs(place[:2]).max() < 90}
    assert len(shared) > 30
    assert max(np.linalg.norm(place[:2] - above[number][:2]) for number, place in shared.items()) < 2
    np.testing.assert_array_equal(near.instance > 0, near.layer == MESH)
    assert not above.keys() <= places(from_above(bare(FLAT, scatter=[posts(60, seed=5)]), 200)).keys()


def test_another_process_draws_the_same_objects():
    program = """
import hexterra as ht, numpy as np, zlib
scene = ht.Scene(ht.Terrain(np.zeros((9, 9)), 50), colormap="gray", scatter=[ht.Scatter("boulder", 500)])
with ht.Renderer((64, 48)) as renderer:
    frame = renderer.render(scene, ht.Camera((0, 0, 9), (9, 9, 0)), outputs="instance", show="layers")
result = zlib.crc32(frame.instance.tobytes() + frame.depth.tobytes()), len(np.unique(frame.instance))
"""
    here = {}
    exec(program, here)
    there = subprocess.run([sys.executable, "-c", program + "print(result)"], capture_output=True, text=True)
    assert there.stdout.strip() == str(here["result"])
    assert here["result"][1] > 10


@pytest.mark.parametrize("span_m", [6, 60], ids=["mesh", "impostor"])
def test_an_object_sits_on_the_drawn_ground_and_is_in_depth_and_normals(span_m):
    terrain = ht.Terrain(rough((41, 41), np.random.default_rng(1), 150), 10)
    scene = ht.Scene(terrain, [ht.Layer(ht.Material.builtin("rock"))], scatter=[posts(40)])
    x, y, _ = min(places(from_above(scene, 100, 300)).values(), key=lambda place: np.hypot(*place[:2]))
    camera = ht.Camera((x, y, 400), (x, y, 0), ortho_height=span_m)
    frame = draw(scene, camera, (201, 201), outputs=("normal", "instance"))
    x, y, z = places(frame)[frame.instance[100, 100]]
    assert z == pytest.approx(scene.height_at(x, y) + 3, abs=0.3)
    assert frame.normal[100, 100, 2] > 0.98


def test_trees_cast_shadows_of_the_right_length_and_receive_them():
    scene = bare(FLAT, sun=ht.Sun(270, 20), scatter=[posts(25)])
    for camera in (ht.Camera((0, 0, 1000), (0, 0, 0), ortho_height=120), ht.Camera((0, -1, 130), (0, 0, 0))):
        frame = draw(scene, camera, (400, 400), show="shadow", outputs="instance")
        shaded_m2 = (frame.color[frame.instance == 0, 0] < 128).sum() * (120 / 400) ** 2
        # A square's mean width is 4 / pi of its side.
        expected_m2 = 2 * 4 / np.pi * 3 / np.tan(np.radians(20))
        assert shaded_m2 / len(places(frame)) == pytest.approx(expected_m2, rel=0.3)
    forest, camera = bare(FLAT, scatter=[ht.Scatter("conifer")]), ht.Camera((0, -60, 40), (0, 0, 10))
    lit, shaded = (
        draw(replace(forest, shadows=on), camera, show="shaded", outputs="layer") for on in (False, True)
    )
    assert shaded.color[lit.layer == CONIFER].mean() < 0.92 * lit.color[lit.layer == CONIFER].mean()


@pytest.mark.parametrize("lens", [{"ortho_height": 24}, {"fov": 23}], ids=["map", "perspective"])
@pytest.mark.parametrize("others", [[], [ht.Scatter("boulder")]], ids=["alone", "with boulders"])
def test_trees_outside_the_picture_cast_their_shadows_into_it(lens, others):
    west = np.indices((400, 400))[1] < 175
    scene = bare(FLAT, sun=ht.Sun(270, 15), scatter=[ht.Scatter("conifer", 300, mask=west), *others])
    frame = draw(
        scene, ht.Camera((0, -1, 60), (0, 0, 0), **lens), (200, 200), show="shadow", outputs="instance"
    )
    assert 1 not in frame.instance >> 26
    assert (frame.color[..., 0] < 128).mean() > 0.3


def test_a_low_sun_casts_shadows_from_far_behind_the_nearest_cascade():
    far_west = np.indices((400, 400))[1] < 40
    scene = bare(FLAT, sun=ht.Sun(270, 3), scatter=[ht.Scatter("conifer", 300, mask=far_west)])
    frame = draw(scene, ht.Camera((0, 0, 2), (0, 0.5, 0)), (320, 240), show="shadow")
    assert (frame.color[..., 0] < 128).mean() > 0.9


@pytest.mark.parametrize("elevation", [20, 3])
def test_a_large_map_keeps_its_shadows(elevation, monkeypatch):
    monkeypatch.setattr("hexterra.rendering.scatter.shadows._MOST_CASTERS", 100)
    scene = bare(FLAT, sun=ht.Sun(270, elevation), scatter=[ht.Scatter("conifer", 400)])
    frame = draw(scene, ht.Camera((0, 0, 1000), (0, 0, 0), ortho_height=400), (400, 400), show="shadow")
    assert (frame.color[..., 0] < 128).mean() > 0.3


def test_only_leaves_let_the_sun_through():
    camera = ht.Camera((0, 0, 1000), (0, 0, 0), ortho_height=60)
    solid, leafy = (
        draw(bare(FLAT, scatter=[each]), camera, show="shadow", outputs="instance")
        for each in (posts(), ht.Scatter("conifer"))
    )
    assert solid.color[solid.instance == 0].min() == 0 < leafy.color[leafy.instance == 0].min()


def test_two_like_scatters_stand_in_different_places():
    numbers = np.unique(from_above(bare(FLAT, scatter=[posts(), posts(tint=(1, 0, 0))])).instance)[1:]
    first, second = (set(numbers[numbers >> 26 == each] % 2**26) for each in (1, 2))
    assert min(len(first), len(second)) > 2000 and len(first & second) < 0.7 * len(first)


def test_a_low_mesh_lies_on_the_slope_and_a_tall_one_stands():
    slope = ht.Terrain(np.indices((41, 41))[1] * 3.0, 10)
    camera = ht.Camera((0, 0, 1000), (0, 0, 0), ortho_height=60)
    for height_m, rise in ((0.5, 0.3), (4, 0)):
        slab = trimesh.creation.box(bounds=[(-2, -2, 0), (2, 2, height_m)])
        frame = draw(
            bare(slope, scatter=[ht.Scatter(slab)]), camera, (800, 800), outputs=("instance", "normal")
        )
        east, _, up = np.median(frame.normal[frame.instance > 0], axis=0)
        assert -east / up == pytest.approx(rise, abs=0.03)


def test_a_solid_mesh_keeps_its_outline_as_an_impostor_and_labels_no_ground(monkeypatch):
    hut = trimesh.creation.box(bounds=[(-4, -1.5, 0), (4, 1.5, 3)])
    scene = bare(ht.Terrain(np.zeros((41, 41)), 100), scatter=[ht.Scatter(hut)])
    camera = ht.Camera((0, 0, 60), (0, 150, 0))
    frame = draw(scene, camera, (320, 240), outputs=("instance", "layer"))
    monkeypatch.setattr("hexterra.rendering.scatter.drawing._MESH_RANGE", (0, 1e-3))
    exact = draw(scene, camera, (320, 240), outputs="instance").instance
    assert (frame.instance == exact)[exact > 0].mean() > 0.9
    assert np.array_equal(frame.layer == MESH, frame.instance > 0)


def test_an_open_forest_keeps_its_brightness_toward_the_horizon():
    sand = [ht.Layer(ht.Material.builtin("sand"))]
    scene = ht.Scene(
        ht.Terrain(np.zeros((65, 65)), 200), sand, scatter=[ht.Scatter("conifer", 100)], haze=0, detail=0
    )
    frame = draw(scene, ht.Camera((0, -3000, 130), (0, -2500, 0)), (320, 240), show="shaded")
    among_trees, canopy = (
        frame.color[(frame.depth > near) & (frame.depth < 2 * near)].mean() for near in (300, 1200)
    )
    assert canopy == pytest.approx(among_trees, rel=0.2)


def test_a_vast_forest_keeps_its_brightness_from_mesh_to_canopy():
    scene = ht.Scene(
        ht.Terrain(np.zeros((65, 65)), 500),
        [GRASS],
        ht.Sun(245, 35),
        scatter=[ht.Scatter("conifer")],
        haze=0,
        detail=0,
    )
    toward, means = np.array([0.2, -0.8, 0.55]), []
    with ht.Renderer((240, 160), cache=False) as renderer:
        for distance_m in 35 * 1.5 ** np.arange(9):
            frame = renderer.render(
                scene, ht.Camera(toward * distance_m, (0, 0, 0)), outputs=("layer", "instance")
            )
            means.append(linear_from_srgb(frame.color[60:100] / 255).mean())
            assert (frame.layer[60:100] == CONIFER).mean() > 0.6
            assert frame.triangles < 60_000
    assert not frame.instance.any()
    assert max(means) < (1.6 if device().is_software else 1.7) * min(means)
    assert abs(np.diff(np.log(means))).max() < 0.3


@pytest.mark.parametrize(
    ("azimuth", "axis", "toward_sun"), [(90, 1, 1), (270, 1, -1), (0, 0, -1), (180, 0, 1)]
)
def test_far_stands_are_lit_on_the_side_toward_the_sun(azimuth, axis, toward_sun):
    forest = [ht.Scatter("broadleaf", stands=0.5)]
    scene = ht.Scene(
        ht.Terrain(np.zeros((65, 65)), 100), [GRASS], ht.Sun(azimuth, 25), scatter=forest, detail=0
    )
    camera = ht.Camera((0, 0, 1000), (0, 0, 0), ortho_height=3000)
    frame = draw(scene, camera, (300, 300), show="shaded", outputs="layer")
    is_forest = frame.layer == BROADLEAF
    lit, shaded = (
        frame.color[is_forest & ~np.roll(is_forest, step, axis)].mean() for step in (-toward_sun, toward_sun)
    )
    assert lit > 1.1 * shaded


def test_far_crowns_stand_up_in_a_still_and_lie_on_the_ground_in_other_frames():
    scene = bare(ht.Terrain(np.zeros((65, 65)), 200), scatter=[ht.Scatter("conifer")])
    camera, size = ht.Camera((0, -400, 80), (0, 0, 0)), (160, 120)

    def tallness(frame):
        assert not frame.instance[52:68].any()
        down, across = (np.diff(frame.color[52:68, :, 1].astype(float), axis=axis).std() for axis in (0, 1))
        return across / down

    assert tallness(ht.render(scene, camera, size=size, show="albedo", outputs="instance")) > 1.2
    with ht.Renderer(size, supersample=2, cache=False) as renderer:
        assert tallness(renderer.render(scene, camera, show="albedo", outputs="instance")) < 1


def test_lone_plants_are_dots_when_they_are_too_small_to_draw(profile):
    frame = from_above(bare(FLAT, scatter=[ht.Scatter("shrub", 200)]), 360, 240)
    green = frame.color[..., 1]
    assert not frame.instance.any()
    assert 0.003 < (green < 0.85 * np.median(green)).mean() < 0.1


def test_a_frame_of_forest_does_not_depend_on_earlier_ones():
    scene = ht.Scene(
        ht.Terrain(rough((65, 65), np.random.default_rng(2), 60), 20), scatter=[ht.Scatter("boulder", 300)]
    )
    eyes = [
        np.array([x, -30, scene.height_at(x, -30) + height_m]) for x, height_m in ((0, 2), (3, 2), (90, 40))
    ]
    views = [(scene, ht.Camera(eye, eye + (5, 10, -3))) for eye in eyes]  # noqa: RUF005
    views += [(replace(scene, sun=ht.Sun(90, 40)), views[0][1]), (replace(scene, detail=0.5), views[0][1])]
    with ht.Renderer((96, 64)) as renderer:
        frames = [renderer.render(*view) for view in views]
    for frame, view in zip(frames[1:], views[1:], strict=True):
        np.testing.assert_array_equal(frame.color, draw(*view, (96, 64), show="shaded").color)


def test_natural_styles_bring_their_own_and_data_does_not():
    land = ht.generate(seed=3, posts=257)
    kinds = {scatter.kind: scatter for scatter in ht.Scene(land).drawn_scatter}
    assert {"conifer", "boulder", "grass"} <= kinds.keys()
    assert kinds["conifer"].height[1] == ht.Scene(land).cover.tree_line_m
    assert not ht.Scene(land, detail=0).drawn_scatter
    assert ht.Scene(land, colormap="viridis", scatter=[posts()]).drawn_scatter == (posts(),)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ht.Scatter("conifer", 50_000), "cover the ground 252 times over"),
        (lambda: ht.Scatter("conifer", -1), "density"),
        (lambda: ht.Scatter("conifer", float("nan")), "density"),
        (lambda: ht.Scatter("oak"), "give conifer, broadleaf"),
        (lambda: ht.Scatter("shrub", scale=(2, 1)), "least size first"),
        (lambda: ht.Scatter(trimesh.creation.box((2e3,) * 3)), "smaller scale"),
        (lambda: ht.Scatter(trimesh.creation.box(bounds=[(50, 0, 0), (51, 1, 1)])), "far from its origin"),
        (lambda: ht.Scatter(trimesh.Trimesh()), "triangle"),
        (lambda: bare(FLAT, scatter=[ht.Scatter("shrub", layer=2)]), "layers are 0 to 0"),
        (lambda: bare(FLAT, scatter=[ht.Scatter("shrub")] * 17), "at most 16"),
    ],
)
def test_nonsense_is_refused(make, message):
    with pytest.raises(ht.HexterraError, match=message):
        make()


def test_a_solid_mesh_does_not_shade_its_own_sunlit_side():
    post = trimesh.creation.cylinder(1, 8, sections=64).apply_translation((0, 0, 4))
    level, clay = ht.Terrain(np.zeros((129, 129)), 2), [ht.Layer(ht.Material.builtin("clay"))]
    scene = ht.Scene(level, clay, ht.Sun(180, 62), scatter=[ht.Scatter(post, density=15)])
    camera = ht.Camera((0, -100, 3), (0, 0, 3))
    frame = ht.render(
        scene, camera, size=(320, 180), supersample=1, show="shadow", outputs=("layer", "normal")
    )
    faces_sun = (frame.layer == 253) & (frame.normal[..., 1] < -0.6)
    assert faces_sun.sum() > 300 and (frame.color[faces_sun] < 200).mean() < 0.01
