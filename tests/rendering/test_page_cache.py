"""A frame from the page cache is as good as a direct one, and owes nothing to the frames before it."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from grounds import rough

import hexterra as ht
from hexterra.gpu.device import device
from hexterra.rendering.lighting import shadows
from hexterra.rendering.page_cache import page_cache, pool

SIZE = (320, 180)
GREY = ht.Material(np.full((4, 4, 3), 128, np.uint8))


@cache
def land():
    return ht.generate(seed=3, posts=257)


def standing(x, y, height_m, ahead=(300, 1000, -200)):
    eye = np.array([x, y, land().height_at(x, y) + height_m])
    return ht.Camera(eye, eye + ahead)


VIEWS = {
    "air": lambda step=0: standing(-300, -4200 + 40 * step, 2500, (0, 1000, -450)),
    "drone": lambda step=0: standing(-2600, -2900 + 2 * step, 100),
    "walk": lambda step=0: standing(-2600, -2900 + 0.02 * step, 2),
}


def first(scene, camera, size=SIZE, **settings):
    with ht.Renderer(size, **settings) as renderer:
        return renderer.render(scene, camera).color


def difference(first, second):
    return np.sqrt(np.mean((first.astype(float) - second) ** 2))


@pytest.fixture(autouse=True)
def _with_pages(monkeypatch):
    monkeypatch.setenv("HEXTERRA_PROFILE", "llvmpipe")


@pytest.fixture
def fills(monkeypatch):
    """How many pages each call fills."""
    counts, fill = [], page_cache.PagedGround._fill
    monkeypatch.setattr(
        page_cache.PagedGround,
        "_fill",
        lambda own, pages, *rest: (counts.append(len(pages.levels)), fill(own, pages, *rest)),
    )
    return counts


@pytest.mark.parametrize("view", VIEWS)
def test_it_is_as_close_to_the_supersampled_picture_as_a_direct_frame(view):
    scene, camera = ht.Scene(land()), VIEWS[view]()
    truth = first(scene, camera, supersample=3, cache=False)
    cached, direct = (difference(first(scene, camera, cache=on), truth) for on in (True, False))
    assert cached != direct
    assert cached < 1.02 * direct


OVERLAYS = {
    "contours": lambda heights: {"overlays": [ht.Contours(50)]},
    "classes": lambda heights: {"overlays": [ht.Raster((heights // 150 % 4).astype(int), classes=True)]},
    "drape": lambda heights: {
        "drape": np.dstack([heights % 255, heights / 3 % 255, heights * 0]).astype("u1")
    },
}


@pytest.mark.parametrize("overlay", OVERLAYS)
def test_overlays_are_as_close_to_the_supersampled_picture(overlay):
    scene = ht.Scene(land(), detail=0, **OVERLAYS[overlay](np.array(land().heights)))
    camera = replace(VIEWS["air"](), fov=12)
    truth = first(scene, camera, supersample=3, cache=False)
    cached, direct = (difference(first(scene, camera, cache=on), truth) for on in (True, False))
    assert cached < 1.02 * direct


@pytest.mark.parametrize("spare", [1, 3, 4])
def test_the_last_rows_and_columns_are_sharp_at_any_size(spare):
    checks = (np.indices((512, 512)) // 4).sum(axis=0) % 2 * np.uint8(200)
    scene = ht.Scene(land(), detail=0, drape=np.dstack([checks] * 3).astype("u1"))
    camera, size = replace(VIEWS["air"](), fov=8), (160 + spare, 96 + spare)
    cached, direct = (first(scene, camera, size, cache=on) for on in (True, False))
    for edge in (np.s_[-spare:], np.s_[:, -spare:]):
        assert difference(cached[edge], direct[edge]) < 1.5 * difference(cached, direct)


@pytest.mark.parametrize("view", VIEWS)
def test_a_slow_approach_shimmers_no_more_and_fills_few_pages(view, fills):
    scene = ht.Scene(land(), detail=0)

    def frames(**settings):
        with ht.Renderer(SIZE, **settings) as renderer:
            return np.array([renderer.render(scene, VIEWS[view](0.2 * n)).color for n in range(4)], float)

    # Shimmer is change from one frame to the next that the supersampled pictures do not have.
    truth = frames(supersample=3, cache=False)
    cached, direct = (np.diff(frames(cache=on) - truth, axis=0).std() for on in (True, False))
    assert cached <= direct
    assert sum(fills[1:]) < 0.3 * fills[0]


def _changes(scene):
    grass, *rest = scene.layers
    retiled = replace(grass, material=replace(grass.material, tile_size=9))
    drape = np.random.default_rng(0).integers(0, 255, (16, 16, 3), np.uint8)
    yield from (replace(scene, layers=[layer, *rest]) for layer in (retiled, replace(grass, tint=(2, 1, 1))))
    for change in (
        {"sun": ht.Sun(100, 40)},
        {"shadows": False},
        {"occlusion": False},
        {"detail": 0.5},
        {"haze": 9},
        {"drape": drape},
        {"colormap": "viridis"},
        {"water": float(np.percentile(land().heights, 30))},
        {"models": [ht.Model("icosahedron", np.add(VIEWS["drone"]().eye, (30, 100, -50)), 15)]},
        {"terrain": ht.Terrain(land().heights - 5, land().cell_size)},
    ):
        yield replace(scene, **change)


def test_a_frame_does_not_depend_on_earlier_scenes():
    scene, camera = ht.Scene(land()), VIEWS["drone"]()
    plain = first(scene, camera, (160, 90))
    with ht.Renderer((160, 90)) as renderer:
        for changed in _changes(scene):
            np.testing.assert_array_equal(renderer.render(scene, camera).color, plain)
            np.testing.assert_array_equal(
                renderer.render(changed, camera).color, first(changed, camera, (160, 90))
            )


def test_a_change_of_curvature_relights_the_pages():
    wide = ht.Terrain(land().heights[::4, ::4], 1000)
    scene, camera = (
        ht.Scene(wide, [ht.Layer(ht.Material.builtin("grass"))], ht.Sun(250, 2), detail=0, curvature=True),
        ht.Camera((0, -30_000, 20_000), (0, 0, 0)),
    )
    flat = replace(scene, curvature=False)
    with ht.Renderer((160, 90)) as renderer:
        renderer.render(scene, camera)
        np.testing.assert_array_equal(renderer.render(flat, camera).color, first(flat, camera, (160, 90)))


@pytest.mark.parametrize("windows", [False, True])
def test_a_frame_does_not_depend_on_earlier_views(windows, fills, monkeypatch):
    monkeypatch.setattr(pool, "_LEAST_PAGES", 100)
    if windows:
        for name, value in {
            "_WHOLE_POSTS": 70**2,
            "_WINDOW_POSTS": 81,
            "_WINDOW_STEP": 8,
            "_CENTRE_STEP": 2,
            "_SURE_REACH": 34,
        }.items():
            monkeypatch.setattr(shadows, name, value)
    # Without displacement the pages are lit, which is where the windows of shadow count.
    scene = ht.Scene(land(), sun=ht.Sun(250, 8), detail=float(not windows))
    random = np.random.default_rng(1)
    cameras = [standing(*random.uniform(-3000, 3000, 2), 10 ** random.uniform(0, 3)) for _ in range(4)]
    cameras += [VIEWS["drone"](60 * step) for step in range(4)]
    with ht.Renderer(SIZE) as renderer:
        frames = [renderer.render(scene, camera).color for camera in cameras]
    assert sum(fills) > 400, "Pages must have given way."
    for frame, camera in zip(frames, cameras, strict=True):
        np.testing.assert_allclose(frame, first(scene, camera), rtol=0, atol=0 if device().is_software else 1)


def test_a_gpu_shades_directly(fills, monkeypatch):
    monkeypatch.setenv("HEXTERRA_PROFILE", "gpu")
    first(ht.Scene(land(), detail=0), VIEWS["air"]())
    assert not fills


def test_a_new_sun_fills_no_page_and_stills_use_none(fills):
    scene, camera = ht.Scene(land()), VIEWS["air"]()
    ht.render(scene, camera, size=SIZE, supersample=1)
    first(scene, camera, cache=False)
    assert not fills
    with ht.Renderer(SIZE) as renderer:
        for azimuth in (100, 200):
            renderer.render(replace(scene, sun=ht.Sun(azimuth)), camera)
    assert len(fills) == 1


def test_unlit_pages_give_nearly_the_picture_of_lit_ones():
    scene, camera = ht.Scene(land(), detail=0), VIEWS["air"]()
    assert 0 < difference(first(scene, camera, cache="unlit"), first(scene, camera)) < 5


def test_small_shadows_show_among_lit_pages(monkeypatch):
    monkeypatch.setattr(page_cache, "_SHADOW_SHARES", (1, 2))
    level = ht.Terrain(np.zeros((33, 33)), 4)
    scene = ht.Scene(level, [ht.Layer(ht.Material.builtin("scree"))], ht.Sun(90, 9), detail=1)
    camera = ht.Camera((0, -2, 2), (0, 0, 0))
    unlit, shadowless = (first(replace(scene, shadows=on), camera, cache="unlit") for on in (True, False))
    assert difference(first(scene, camera), unlit) < 0.3 * difference(shadowless, unlit)


@pytest.mark.parametrize("cell_size", [(30, 30), (6, 25), (40, 3)])
@pytest.mark.parametrize("lens", [{}, {"fov": 2}, {"fov": 0.05}, {"ortho_height": 900}])
def test_smooth_colour_shows_no_seam_between_pages_or_levels(cell_size, lens):
    terrain = ht.Terrain(rough((150, 131), np.random.default_rng(2), 100, falloff=3), cell_size)
    scene = ht.Scene(terrain, colormap="viridis", shadows=False)
    camera = ht.Camera((-100, -0.6 * terrain.size[1], 400), (0, 0, 50), **lens)
    errors = abs(first(scene, camera).astype(int) - first(scene, camera, cache=False)).max(axis=2)
    assert np.percentile(errors, 99) <= 4
    assert errors.mean() < 1.3


def test_a_cliff_is_not_smeared():
    heights = np.zeros((65, 65))
    heights[:32] = 200
    noise = ht.Material(np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8), tile_size=20)
    scene = ht.Scene(ht.Terrain(heights, 5), [ht.Layer(noise)], ht.Sun(180, 30))
    camera = ht.Camera((0, -60, 100), (0, 0, 100))
    cached, direct = (
        abs(np.diff(first(scene, camera, cache=on).astype(int), axis=0)).mean() for on in (True, False)
    )
    assert direct > 5
    assert cached > 0.9 * direct


def test_outputs_leave_the_colour_alone_and_match_a_direct_frame():
    scene, camera = ht.Scene(land(), block=True), VIEWS["air"]()
    frames = []
    for on in (True, False):
        with ht.Renderer(SIZE, cache=on) as renderer:
            frames.append(renderer.render(scene, camera, outputs=("normal", "layer")))
    np.testing.assert_array_equal(frames[0].color, first(scene, camera))
    np.testing.assert_array_equal(frames[0].depth, frames[1].depth)
    np.testing.assert_array_equal(frames[0].normal, frames[1].normal)
    assert (frames[0].layer == frames[1].layer).mean() > 0.999


def test_ground_far_from_the_origin_is_as_sharp_as_at_it():
    noise = ht.Material(np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8), tile_size=0.5)
    scene = ht.Scene(ht.Terrain(np.full((9, 2001), 4000.0), 100), [ht.Layer(noise)])
    sharpness = [
        abs(np.diff(first(scene, ht.Camera((x, 0, 4000.5), (x, 1, 3999))).astype(int), axis=1)).mean()
        for x in (0.3, 99_000.3)
    ]
    assert sharpness[1] == pytest.approx(sharpness[0], rel=0.1)
    assert sharpness[0] > 3
