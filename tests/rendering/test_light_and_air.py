import numpy as np
import pytest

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
