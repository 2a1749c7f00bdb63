from dataclasses import replace

import numpy as np
import pytest
from rasters import GRID, write_raster

import hexterra as ht

GREY = [ht.Layer(ht.Material(np.full((4, 4, 3), 110, np.uint8)))]
PLAIN = ht.Terrain(np.zeros((9, 9)), 3000)
LOOKING_NORTH = ht.Camera((0, -11_000, 300), (0, 0, 300))


def picture(scene, camera=LOOKING_NORTH, size=(160, 120), supersample=1, **options):
    return ht.render(scene, camera, size=size, supersample=supersample, **options).color.astype(float)


def test_the_sky_is_blue_at_noon_and_red_toward_a_setting_sun():
    noon, dusk = (picture(ht.Scene(PLAIN, GREY, ht.Sun(45, elevation))) for elevation in (60, 1))
    assert noon[5, 80, 2] > noon[5, 80, 0] + 40
    assert dusk[55, 130, 0] > dusk[55, 130, 2] + 20
    assert dusk[55, 130].sum() > dusk[55, 5].sum()


def test_twilight_fades_and_never_burns_out():
    skies = [picture(ht.Scene(PLAIN, GREY, ht.Sun(30, elevation)))[:55] for elevation in (0, -2, -4, -7, -30)]
    assert (np.diff([sky.mean() for sky in skies]) < 0).all()
    assert max(sky.min(axis=2).max() for sky in skies) < 235


@pytest.mark.parametrize("supersample", [1, 2])
def test_the_sky_has_no_bands(supersample):
    camera = ht.Camera((0, 0, 300), (0, 1000, 900), fov=3)
    rows = picture(ht.Scene(PLAIN, GREY), camera, (64, 400), supersample)[..., 2].mean(axis=1)
    assert abs(rows[0] - rows[-1]) > 2
    # Undithered, each row would be one value and the next band a whole level away.
    assert np.abs(np.diff(rows)).max() < 0.4


def test_haze_grows_with_distance_and_thins_with_height():
    def veil(heights, camera, row):
        clear, hazy = (picture(ht.Scene(ht.Terrain(heights, 3000), GREY, haze=h), camera) for h in (0, 1))
        return (hazy - clear)[row, :, 2].mean()

    plateau = np.full((9, 9), 3000.0)
    plateau[0, 0] = 0
    far, near = (veil(np.zeros((9, 9)), LOOKING_NORTH, row) for row in (63, 119))
    assert far > 3 * near > 0
    assert 0 < veil(plateau, ht.Camera((0, -11_000, 3300), (0, 0, 3300)), 63) < 0.6 * far


def test_a_hollow_gets_less_of_the_sky_and_a_plane_all_of_it():
    x, y = np.meshgrid(*[np.linspace(-1, 1, 129)] * 2)

    def darkening(heights):
        scenes = (ht.Scene(ht.Terrain(heights, 5), GREY, ht.Sun(0, -1), occlusion=on) for on in (False, True))
        return np.subtract(*(picture(scene, None, (65, 65), view="top") for scene in scenes))[..., 2]

    pit = darkening(-100 * np.exp(-40 * (x * x + y * y)))
    assert pit[32, 32] > 5 > 2 > abs(pit[3, 3])
    assert np.abs(darkening(150 * x + 40 * y)).max() <= 1


@pytest.mark.parametrize("roll", [4, 20, 45, 83])
def test_a_silhouette_is_near_its_supersampled_self_and_the_rest_is_untouched(roll):
    scene, camera = (
        ht.Scene(PLAIN, GREY, haze=0),
        ht.Camera(LOOKING_NORTH.eye, LOOKING_NORTH.target, roll=roll),
    )
    frame = ht.render(scene, camera, size=(160, 120), supersample=1, transparent=True)
    truth = ht.render(scene, camera, size=(160, 120), supersample=4, transparent=True).alpha.astype(float)
    jagged = 255 * np.isfinite(frame.depth)
    assert np.square(frame.alpha - truth).mean() < 0.5 * np.square(jagged - truth).mean()
    assert (frame.alpha != jagged).mean() < 0.03


@pytest.mark.parametrize("roll", [4, 20, 45, 83])
def test_smoothing_only_the_listed_blocks_gives_the_same_silhouette(roll, monkeypatch):
    monkeypatch.setenv("HEXTERRA_PROFILE", "llvmpipe")
    scene, camera = ht.Scene(PLAIN, GREY), ht.Camera(LOOKING_NORTH.eye, LOOKING_NORTH.target, roll=roll)
    one_pass = picture(scene, camera)
    monkeypatch.setattr("hexterra.rendering.post.antialiasing._FEW_ENOUGH_PX", 0)
    assert np.array_equal(picture(scene, camera), one_pass)


def test_deep_night_has_no_afterglow():
    toward, away = (picture(ht.Scene(PLAIN, GREY, ht.Sun(azimuth, -30)))[:55] for azimuth in (0, 180))
    assert abs(toward - away).max() <= 1
    assert toward.max() < 45


def test_rough_ground_has_only_a_faint_sheen_against_a_low_sun():
    def brightness(roughness):
        mud = ht.Material(np.full((4, 4, 3), 90, np.uint8), roughness=np.full((4, 4), roughness, np.uint8))
        return picture(ht.Scene(PLAIN, [ht.Layer(mud)], ht.Sun(0, 8), haze=0))[70:90, 70:90].mean()

    matt = brightness(255)
    assert matt < brightness(235) < 1.2 * matt
    assert brightness(90) > 2 * matt


def linear(scene, camera=LOOKING_NORTH, **options):
    return ht.render(scene, camera, size=(40, 30), outputs=["linear"], **options).linear


def test_a_sunset_is_orange_toward_the_sun():
    for elevation in (3, 0.5, -2):
        red, green, blue = picture(ht.Scene(PLAIN, GREY, ht.Sun(10, elevation)))[57, 80]
        assert red > green + 20 > blue + 70


def test_mars_has_a_tan_sky_and_a_blue_sunset():
    noon, dusk = (picture(ht.Scene(PLAIN, GREY, ht.Sun(0, e), atmosphere="mars")) for e in (80, 3))
    assert noon[30, 80, 0] > noon[30, 80, 2] + 40
    assert dusk[50, 86, 2] > dusk[50, 86, 0] + 10


def test_the_moon_has_a_black_sky_and_black_shadows(tmp_path):
    heights = np.zeros((41, 41), np.float32)
    heights[20] = 100
    moon = ht.Terrain.open(
        write_raster(tmp_path / "moon.tif", heights, GRID, "+proj=eqc +R=1737400 +y_0=5100000")
    )
    camera = ht.Camera((0, -700, 200), (0, 0, 0))
    assert ht.Scene(moon).air == "none"
    frame = ht.render(ht.Scene(moon, GREY, ht.Sun(20, 30)), camera, size=(40, 60), outputs=["linear"])
    assert frame.linear[:15].max() == 0 == frame.linear[31, 15:25].max()
    assert frame.color[50].min() > 60


def test_exposure_counts_stops_and_can_be_held_fixed(profile):
    scene = ht.Scene(PLAIN, GREY)
    np.testing.assert_allclose(linear(replace(scene, exposure=1.5)), 2**1.5 * linear(scene), rtol=1e-5)
    assert picture(replace(scene, exposure=-1)).mean() < picture(scene).mean() - 25

    # With no air, level matt ground follows Lambert's law.
    fixed, down = replace(scene, atmosphere="none", auto_exposure=False), ht.Camera((0, 0, 900), (0, 0, 0), 5)
    high, low = (linear(replace(fixed, sun=ht.Sun(0, elevation)), down).mean() for elevation in (60, 10))
    assert low / high == pytest.approx(np.sin(np.radians(10)) / np.sin(np.radians(60)), rel=0.02)


def test_an_exr_holds_the_light_before_the_tone_curve(tmp_path):
    exr = pytest.importorskip("OpenEXR")
    scene = ht.Scene(PLAIN, GREY, ht.Sun(0, 12), exposure=1)
    frame = ht.render(scene, LOOKING_NORTH, size=(40, 30))
    light = exr.File(str(frame.save(tmp_path / "a.exr"))).channels()["RGB"].pixels
    np.testing.assert_allclose(light, linear(scene), rtol=2e-3)
    assert light.max() > 3
    order = np.argsort(light[:12, :, 1], axis=None)
    assert np.diff(frame.color[:12, :, 1].ravel()[order].astype(int)).min() >= -3

    clear = ht.render(scene, LOOKING_NORTH, size=(40, 30), transparent=True).save(tmp_path / "b.exr")
    pixels = exr.File(str(clear)).channels()["RGBA"].pixels
    assert pixels[0].max() == 0 and (pixels[-1, :, 3] == 1).all()
