"""Clouds cover their share of the sky, shade what lies under them, and drift."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import hexterra as ht
from hexterra.rendering import renderer
from hexterra.rendering.page_cache import page_cache
from hexterra.scene.clouds import cloud_layer

GREY = [ht.Layer(ht.Material(np.full((4, 4, 3), 110, np.uint8), relief=0, tiling=None))]
SCENE = ht.Scene(ht.Terrain(np.zeros((9, 9)), 5000), GREY, ht.Sun(120, 50), haze=0, clouds=0.5)
LEVEL = ht.Camera((0, 0, 300), (0, 1000, 400))
SIZE = (96, 64)


def picture(scene, camera=LEVEL, size=SIZE, **options):
    return ht.render(scene, camera, size=size, supersample=1, **options).color.astype(int)


def cloudiness(color):
    """From 0 for blue sky to 1 for white or grey."""
    return color[..., 0] / color[..., 2] > 0.8


@pytest.mark.parametrize("clouds", [0.15, 0.5, 1])
def test_they_cover_their_share_of_the_sky(clouds):
    places = np.mgrid[-18_000:18_001:12_000, -18_000:18_001:12_000].reshape(2, -1).T
    with ht.Renderer((160, 160), cache=False) as drawer:
        cameras = [ht.Camera((x, y, 2), (x, y, 9), 140) for x, y in places]
        skies = [drawer.render(replace(SCENE, clouds=clouds), camera).color for camera in cameras]
    assert cloudiness(np.array(skies)).mean() == pytest.approx(clouds, abs=0.12)


def test_the_ground_is_in_shadow_where_a_cloud_hides_the_sun():
    under_the_clouds = ht.Camera((0, -0.1, 500), (0, 0, 0), ortho_height=40_000)
    ground = picture(SCENE, under_the_clouds, (200, 200))[..., 1]
    is_shaded = ground < (int(ground.min()) + ground.max()) / 2
    assert 0.15 < is_shaded.mean() < 0.6
    agree = []
    with ht.Renderer((16, 16), cache=False) as drawer:
        for row, column in np.random.default_rng(0).integers(0, 200, (24, 2)):
            eye = np.array([200 * (column - 99.5), 200 * (99.5 - row), 1])
            frame = drawer.render(SCENE, ht.Camera(eye, eye + SCENE.sun.direction, 0.3), outputs=["linear"])
            agree.append((frame.linear.mean() < 20) == is_shaded[row, column])
    assert np.mean(agree) > 0.85


def test_a_map_shows_them_from_above_wherever_its_eye_is():
    low, high = (picture(SCENE, ht.Camera((0, 0, z), (0, 0, 0), ortho_height=20_000)) for z in (500, 9000))
    assert (high > 170).mean() > 0.1 and abs(low - high).mean() < 1


def test_over_a_wide_terrain_they_are_still_below_an_airliner():
    overcast = replace(SCENE, terrain=ht.Terrain(np.zeros((9, 9)), 80_000), clouds=1)
    assert picture(overcast, ht.Camera((0, 0, 11_000), (0, 1000, 0))).mean() > 200


def test_a_scenic_view_stays_under_them():
    island = 2000 * np.maximum(1 - np.hypot(*np.mgrid[-20:21, -20:21]) / 8, 0)
    scene = replace(SCENE, terrain=ht.Terrain(island, 20_000))
    clear, cloudy = (ht.render(replace(scene, clouds=c), view="scenic", size=(8, 8)).camera for c in (0, 0.5))
    assert 2000 < cloudy.eye[2] < cloud_layer(scene).base_z < clear.eye[2]


def test_drifting_shadows_relight_no_pages_and_match_a_direct_frame(monkeypatch):
    camera, passes = ht.Camera((0, -3000, 1200), (0, 0, 0)), []
    with ht.Renderer(SIZE) as drawer:
        first = drawer.render(SCENE, camera).color.astype(int)
        monkeypatch.setattr(page_cache, "draw_squares", lambda *arguments: passes.append(arguments))
        later = drawer.render(replace(SCENE, cloud_time=60), camera).color.astype(int)
    assert not passes
    assert abs(later - first).mean() > 5
    assert abs(later - picture(replace(SCENE, cloud_time=60), camera))[16:].mean() < 1.5


def test_they_are_seeded_and_drift_in_a_film(tmp_path):
    assert abs(picture(SCENE) - picture(replace(SCENE, cloud_seed=1))).mean() > 5
    ht.fly(SCENE, tmp_path / "f.png", LEVEL, follow="still", frames=2, fps=1, size=SIZE, processes=1)
    first, second = (np.asarray(Image.open(file)) for file in sorted(tmp_path.glob("*.png")))
    with ht.Renderer(SIZE) as drawer:
        np.testing.assert_array_equal(second, drawer.render(replace(SCENE, cloud_time=1), LEVEL).color)
    assert (first != second).mean() > 0.1


@pytest.mark.parametrize(
    "camera",
    [ht.Camera((0, 0, 30), (0, 1000, 600)), ht.Camera((0, 0, 5500), (0, 1000, 4900))],
    ids=["below", "above"],
)
def test_no_texel_pops_as_they_drift(camera, profile):
    scene = replace(SCENE, shadows=False)
    with ht.Renderer((480, 270)) as drawer:
        frames = [drawer.render(replace(scene, cloud_time=frame / 30), camera).color for frame in range(8)]
    # They move by a small share of a pixel in each frame, so each pixel should change at a steady rate.
    jerks = abs(np.diff(np.array(frames, int), 2, axis=0))
    assert jerks.max() < 25 and (jerks > 6).mean() < 3e-4


def test_they_glow_after_sunset_and_hide_the_ground_from_above(profile):
    overcast = replace(SCENE, clouds=1)
    red, _, blue = picture(replace(SCENE, sun=ht.Sun(180, -1)))[:30].reshape(-1, 3).T
    assert (red > blue + 40).mean() > 0.2
    assert picture(overcast, ht.Camera((0, 0, 9000), (0, 0, 0))).mean() > 200 > picture(overcast)[50:].max()


def test_a_large_picture_s_sky_is_the_clear_one_between_the_clouds_and_keeps_the_sun_s_disc():
    scene = replace(SCENE, sun=ht.Sun(120, 20))
    camera = ht.Camera((0, 0, 300), np.add((0, 0, 300), scene.sun.direction), 60)
    with ht.Renderer((401, 161)) as drawer:
        clear, cloudy, overcast = (
            drawer.render(replace(scene, clouds=clouds), camera).color.astype(int) for clouds in (0, 0.02, 1)
        )
    assert np.median(np.abs(cloudy - clear)[:100]) <= 1
    assert cloudy[80, 200].min() >= 254 > cloudy[80, 202].min()
    assert np.abs(overcast[80, 200] - overcast[80, 202]).max() < 8


def test_water_mirrors_them():
    scene = replace(SCENE, water=50, shadows=False)
    cloudy, clear = (
        picture(replace(scene, clouds=c), ht.Camera((0, 0, 52), (0, 9, 52)), (192, 128)) for c in (0.5, 0)
    )
    change = (cloudy - clear)[..., 0].astype(float)
    change -= change.mean(axis=1, keepdims=True)
    assert np.corrcoef(change[20:56].ravel(), change[::-1][20:56].ravel())[0, 1] > 0.3


@pytest.mark.parametrize("small_px", [0, 10**6], ids=["tone-mapped texels", "linear texels"])
def test_parts_of_a_picture_join(small_px, monkeypatch):
    monkeypatch.setattr("hexterra.rendering.clouds.clouds._SMALL_PX", small_px)
    whole = picture(SCENE)
    monkeypatch.setattr(renderer, "_PART_SAMPLES", 70)
    assert abs(picture(SCENE) - whole).max() <= 6


def test_they_need_air():
    with pytest.raises(ht.HexterraError, match="Clouds need an atmosphere"):
        replace(SCENE, atmosphere="none")
