from dataclasses import replace

import numpy as np
import pytest

import hexterra as ht
from hexterra.cameras.views import top_camera
from hexterra.viewer.controller import CLEARANCE_M, MODES, Controller


def projected(session, point):
    """A pinhole camera from first principles: where a world point lies, in shares of the picture."""
    camera, (width, height) = session.camera, session.size
    right, down, depth = camera.axes @ (point - camera.eye)
    span_m = camera.ortho_height or 2 * depth * np.tan(np.radians(camera.fov) / 2)
    return 0.5 + right / span_m * height / width, 0.5 + down / span_m


def seen_at(session, point):
    picture = session.plan()()
    return picture.request.point_at(point, picture.depth_at(point))


def above_ground_m(session):
    x, y, z = session.camera.eye
    return z - session.scene.terrain.height_at(x, y)


def hold(session, key, seconds):
    session.controls.key_down(key)
    for _ in range(round(seconds / 0.1)):
        session.clock.now += 0.1
        session.controller.advance()
    session.controls.key_up(key)


@pytest.mark.parametrize("from_above", [False, True])
def test_zoom_keeps_the_ground_under_the_cursor(session, from_above):
    if from_above:
        session.camera = replace(top_camera(session.scene, session.size), pixel_aspect=1)
    ground, neighbour = seen_at(session, (0.6, 0.6)), np.array([0.01, 0, 0])
    gap = projected(session, ground + neighbour)[0] - 0.6
    session.controls.scroll((0.6, 0.6), 2)
    session.controls.scroll((0.6, 0.6), 1)  # Before a new picture has come.
    assert projected(session, ground) == pytest.approx((0.6, 0.6), abs=1e-3)
    grown = projected(session, ground + neighbour)[0] - projected(session, ground)[0]
    assert grown / gap == pytest.approx(1.25**3, rel=0.02)


def test_a_pan_carries_the_ground_with_the_cursor(session):
    ground = seen_at(session, (0.45, 0.6))
    session.controls.press((0.45, 0.6), pans=True)
    session.controls.move((0.5, 0.7))
    session.controls.move((0.7, 0.65))
    assert projected(session, ground) == pytest.approx((0.7, 0.65))


def test_an_orbit_keeps_its_distance_and_follows_the_hand(session):
    before = session.camera
    session.controls.press((0.5, 0.5))
    session.controls.move((0.5 + 90 / 160 * 90 / 160, 0.5))  # A quarter turn.
    assert session.camera.target == before.target
    assert session.camera.eye == pytest.approx((-700, 0, 500), abs=1e-6)
    session.controls.release()
    session.controls.move((0.1, 0.1))
    assert session.camera.eye == pytest.approx((-700, 0, 500), abs=1e-6)


def test_flying_goes_where_the_camera_looks(session):
    session.controls.tap("2")
    start = session.camera
    hold(session, "w", 0.5)
    step = np.subtract(session.camera.eye, start.eye)
    np.testing.assert_allclose(step / np.linalg.norm(step), start.axes[2], atol=1e-9)
    eye = session.camera.eye
    session.controls.press((0.5, 0.5))
    session.controls.move((0.6, 0.5))
    assert session.camera.eye == eye
    assert session.camera.axes[2, 0] > 0.1


def test_a_walker_stays_at_eye_level_and_stops_at_the_edge(session):
    session.controls.tap("3")
    hold(session, "w", 1)
    assert session.camera.eye[:2] == pytest.approx((0, 4))
    session.controller.shift(np.array([290, 0, 0]))
    session.controls.key_down("shift")
    hold(session, "d", 2)
    assert 317 < session.camera.eye[0] <= 320
    assert above_ground_m(session) == pytest.approx(2)
    session.controls.tap("r")
    assert (session.controller.mode, session.camera) == ("orbit", session.scene.cameras["south"])


@pytest.mark.parametrize("seed", range(3))
def test_no_moves_take_the_camera_under_the_ground_or_the_water(seed):
    random = np.random.default_rng(seed)
    heights = random.uniform(0, 300, (12, 12))
    heights[3, 3] = np.nan
    paint = ht.Layer(ht.Material(np.zeros((2, 2, 3), np.uint8)))
    scene = ht.Scene(ht.Terrain(heights, 30.0, exaggeration=2), [paint], water=100)
    controller, touches = Controller(scene, ht.Camera((90, -90, 0), (0, 0, 0))), 0
    moves = [
        lambda: controller.turn(*random.uniform(-120, 120, 2)),
        lambda: controller.shift(random.normal(-0.1 * np.array(controller.camera.eye), 30)),
        lambda: controller.zoom(random.uniform(-150, 150, 3), random.uniform(0.5, 9)),
        lambda: controller.travel(random.normal(size=3), 1),
        lambda: setattr(controller, "mode", str(random.choice(MODES))),
    ]
    for move in random.choice(moves, 250):
        move()
        x, y, z = controller.camera.eye
        gap_m = z - np.maximum(scene.terrain.height_at(x, y), 200)
        assert not gap_m < CLEARANCE_M - 1e-9
        touches += gap_m < 3
    assert touches > 20


def test_the_cursor_reads_the_true_height_and_the_place(data, open_session):
    session = open_session(data / "dems" / "everest.tif", exaggeration=2, detail=0)
    session.show = "normals"
    x, y = session.scene.terrain.locate(86.925, 27.988)
    session.camera = ht.Camera((x, y, 20000), (x, y, 0))
    words = session.plan()().describe((0.5, 0.5)).split()
    assert 8650 < float(words[words.index("height") + 1]) < 8849
    assert words[-4:] == ["lon", "86.92500", "lat", "27.98800"]


def test_the_cursor_reads_the_hill_and_not_the_sky(session):
    picture = session.plan()()
    place = np.array([100, -200, 100 + 120 * np.exp(-50000 / 150**2) + 5])
    numbers = [float(word) for word in picture.describe(projected(session, place)).split()[1:6:2]]
    assert numbers[:2] == pytest.approx(place[:2], abs=10)  # A pixel spans 7 m.
    assert numbers[2] == pytest.approx(session.scene.terrain.height_at(*numbers[:2]), abs=0.1)
    assert picture.describe((0.01, 0.01)) == ""
