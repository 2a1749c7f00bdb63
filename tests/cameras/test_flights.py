from dataclasses import replace

import numpy as np
import pytest
from drawn import in_picture
from routes import hills, write_dem

import hexterra as ht
from hexterra.cameras.overview import outline
from hexterra.cameras.paths.flight import choose_flight, flight_seconds, flight_shots
from hexterra.cameras.paths.orbit import orbit_shots
from hexterra.cameras.paths.shots import moving_sun
from hexterra.scene.placement import Placement

SIZE = (160, 90)


def _flight(scene, follow, count, *camera):
    shots = flight_shots(scene, follow, count, SIZE, *camera)[1]
    eyes = np.array([shot.camera.eye for shot in shots])
    return shots, eyes, eyes[:, 2] - scene.terrain.height_at(*eyes.T[:2])


def _jerkiness(scene, follow, *camera):
    """Four times the frames cut a smooth path's second differences by 16, and a kinked one's by 4."""
    coarse, fine = (
        np.array(
            [
                [*np.divide(s.camera.eye, 300), *s.camera.axes.ravel()]
                for s in _flight(scene, follow, n, *camera)[0]
            ]
        )
        for n in (200, 800)
    )
    return abs(np.diff(fine, 2, axis=0)).max() / abs(np.diff(coarse, 2, axis=0)).max()


def _low_camera(scene, random, target=None):
    x, y = random.uniform(-280, 280, 2)
    eye = (x, y, scene.terrain.height_at(x, y) + random.uniform(2, 30))
    return ht.Camera(eye, random.uniform(-100, 200, 3) if target is None else target, random.uniform(30, 70))


@pytest.mark.parametrize("seed", range(4))
def test_a_flight_meets_its_keyframes_and_clears_the_ground_smoothly(seed):
    scene, random = hills(seed), np.random.default_rng(seed)
    cameras = [_low_camera(scene, random, (0, 0, 220) if seed % 2 else None) for _ in range(4)]
    scene = replace(
        scene, keyframes=[ht.Keyframe(c, seconds=s) for c, s in zip(cameras, (0, 3, 5, 10), strict=True)]
    )
    shots, _, above_m = _flight(scene, "keyframes", 501)
    for camera, index in zip(cameras, (0, 150, 250, 500), strict=True):
        found = shots[index].camera
        assert [*found.eye, *found.target, found.fov] == pytest.approx(
            [*camera.eye, *camera.target, camera.fov]
        )
    assert np.nanmin(above_m) > 0.9
    assert _jerkiness(scene, "keyframes") < 0.15


def test_a_flight_that_is_clear_goes_straight_and_a_repeated_keyframe_holds():
    first, second = ht.Camera((0, 0, 400), (0, 50, 380)), ht.Camera((90, 90, 490), (140, 90, 480))
    _, eyes, _ = _flight(
        hills(keyframes=[ht.Keyframe(c, seconds=s) for s, c in enumerate([first, second, second])]),
        "keyframes",
        41,
    )
    np.testing.assert_allclose(eyes - eyes[:, :1], [[0, 0, 400]] * 41, atol=1e-9)
    np.testing.assert_allclose(eyes[20:], [second.eye] * 21)


def test_a_turn_and_the_sun_go_the_shorter_way():
    keys = [
        ht.Keyframe(ht.Camera((0, 0, 400), (x, -100, 400)), ht.Sun(azimuth, elevation))
        for x, azimuth, elevation in ((10, 350, 10), (-10, 30, 30))
    ]
    middle = _flight(hills(keyframes=keys), "keyframes", 3)[0][1]
    assert middle.camera.axes[2] == pytest.approx((0, -1, 0), abs=1e-9)
    assert (middle.sun.azimuth % 360, middle.sun.elevation) == pytest.approx((10, 20))


def test_a_clock_takes_the_sun_through_noon(tmp_path):
    terrain = ht.Terrain.open(write_dem(tmp_path / "dem.tif"))
    dawn, noon, dusk = moving_sun(terrain, ("2025-03-20T06:00Z", "2025-03-20T17:00Z"), 3)
    assert max(dawn.elevation, dusk.elevation) < 10 < 85 < noon.elevation


def test_the_scene_file_holds_keyframes(tmp_path):
    write_dem(tmp_path / "dem.tif")
    text = """format = 1
        terrain.source = "dem.tif"
        [[keyframes]]
        stand = [9.995, 0, 50]
        sun = { time = 2025-03-20T08:00:00Z }
        [[keyframes]]
        eye = [0, -900, 700]
        fov = 30
        seconds = 4
    """
    (path := tmp_path / "s.toml").write_text(text)
    scene = ht.Scene.open(path)
    first, second = scene.keyframes
    assert (first.sun, second.sun, second.camera.fov) == (
        ht.Sun.over(scene.terrain, "2025-03-20T08:00Z"),
        None,
        30,
    )
    assert flight_seconds(scene, choose_flight(scene, None, is_framed=False)) == 4
    path.write_text(text.replace("seconds = 4", "seconds = 0"))
    with pytest.raises(ht.HexterraError, match=r"keyframes\[1\] is at 0 seconds"):
        ht.Scene.open(path)


@pytest.mark.parametrize("seed", range(3))
def test_an_orbit_is_raised_only_if_it_would_hit_the_ground(seed):
    scene = hills(seed)
    camera = ht.Camera((200, 0, scene.terrain.height_at(200, 0) + 2), (0, 0, 150))
    _, eyes, above_m = _flight(scene, "orbit", 400, camera)
    assert (_flight(scene, "orbit", 9, replace(camera, eye=(200, 0, 400)))[1][:, 2] == 400).all()
    assert eyes[100, :2] == pytest.approx((0, 200), abs=1e-9)
    assert above_m.min() > 0.9
    assert _jerkiness(scene, "orbit", camera) < 0.15


@pytest.mark.parametrize("shape", [(40, 40), (8, 90)])
def test_the_overview_holds_the_whole_terrain_all_the_way_round(shape):
    scene = replace(hills(), terrain=ht.Terrain(np.random.default_rng(0).uniform(0, 60, shape), 10))
    scene, shots = flight_shots(scene, "orbit", 37, SIZE)
    assert all(in_picture(shot.camera, SIZE, outline(scene))[0].all() for shot in shots)


@pytest.mark.parametrize(
    "line",
    [[(-250, -200), (-50, 100), (240, 150)], [(0, -250), (0, 250), (0, -250)]],
    ids=["bend", "and back"],
)
def test_a_track_flight_keeps_its_marker_in_sight(line):
    scene = hills(track=ht.Track(line))
    shots, eyes, above_m = _flight(scene, "track", 200)
    markers = np.array([(*shot.marker, scene.terrain.height_at(*shot.marker)) for shot in shots])
    np.testing.assert_allclose(markers[[0, -1], :2], [line[0], line[-1]], atol=1e-6)
    assert all(
        in_picture(s.camera, SIZE, marker[None])[0].all() for s, marker in zip(shots, markers, strict=True)
    )
    sight = markers + np.linspace(0.15, 1, 30)[:, None, None] * (eyes - markers)
    assert np.nanmin(sight[..., 2] - scene.terrain.height_at(sight[..., 0], sight[..., 1])) > 0
    assert np.nanmin(above_m) > 10
    assert _jerkiness(scene, "track") < 0.15


@pytest.mark.parametrize("follow", ["track", "keyframes", "orbit"])
def test_a_flight_over_a_forest_stays_out_of_the_crowns(follow):
    x = np.linspace(-100, 100, 101)
    hill = ht.Terrain(15 * np.exp(-(x**2 + x[:, None] ** 2) / 3000), 2)
    first, last = (ht.Camera((east, 0, 33), (east + 30, 0, 0)) for east in (-90, 90))
    scene = ht.Scene(
        hill,
        detail=0,
        scatter=[ht.Scatter("conifer")],
        track=ht.Track([(-50, 0), (50, 0)]),
        keyframes=[ht.Keyframe(first), ht.Keyframe(last)],
    )
    above_m = _flight(scene, follow, 60, first if follow == "orbit" else None)[2]
    assert np.nanmin(above_m) >= 21 * 1.3


def test_a_rest_takes_none_of_the_flight():
    wander = np.random.default_rng(0).normal(0, 0.3, (5000, 2))
    shots = _flight(hills(track=ht.Track(np.vstack([(-250, 0), wander, (250, 0)]))), "track", 100)[0]
    assert sum(abs(shot.marker[0]) < 5 for shot in shots) < 5


def test_an_orbit_that_leaves_the_data_stays_above_the_nearest_ground():
    ramp = ht.Scene(ht.Terrain(np.indices((21, 21))[1] * 20.0, 50), detail=0)
    eyes = np.array(
        [shot.camera.eye for shot in orbit_shots(ramp, ht.Camera((-900, 0, 100), (0, 0, 200)), 36)]
    )
    assert (eyes[:, 2] > ramp.terrain.height_at(*eyes[:, :2].clip(-500, 500).T)).all()


def test_an_overview_with_a_heading_is_a_turntable_too():
    scene, angles = ht.Scene(ht.Terrain(np.eye(21, 61), 10), detail=0), Placement(heading=-24)
    implied, named = (
        flight_shots(scene, "orbit", 4, (64, 36), angles, view=view)[1] for view in (None, "overview")
    )
    assert [shot.camera for shot in implied] == [shot.camera for shot in named]
