"""The real window on a virtual display, with a real pointer and keyboard."""

import os
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from displays import virtual_display
from PIL import Image, ImageGrab

import hexterra as ht
from hexterra.cameras.views import compose
from hexterra.viewer.origin import Origin
from hexterra.viewer.session import Session

glfw = pytest.importorskip("glfw")
imgui = pytest.importorskip("slimgui.imgui")
SIZE = (800, 720)
COMMAND = [sys.executable, "-m", "hexterra", "view"]


@pytest.fixture(scope="module")
def display():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    with virtual_display(*SIZE) as name, pytest.MonkeyPatch.context() as patch:
        patch.setenv("DISPLAY", name)
        patch.setenv("XDG_SESSION_TYPE", "x11")
        yield name
        glfw.terminate()


def xdotool(words):
    subprocess.run(["xdotool", *words.split()], check=True, timeout=120)


def wait_until(condition, step=lambda: time.sleep(0.05)):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        step()


class User:
    def __init__(self, window, session):
        self.window, self.session = window, session

    def do(self, *actions):
        for action in actions:
            xdotool(action)
            for _ in range(4):
                glfw.post_empty_event()
                self.window.step()

    def click(self, x, y):
        self.do(f"mousemove {x} {y}", "click 1")

    def drag(self, start, end, button=1):
        self.do("mousemove {} {}".format(*start), f"mousedown {button}")
        self.do("mousemove {} {}".format(*end), f"mouseup {button}")

    def wait(self, condition):
        wait_until(condition, self.window.step)

    def rest(self):
        def is_best():
            shown = self.window.shown
            return shown and (shown.request, shown.size) == (self.session.request, SIZE)

        self.wait(is_best)
        self.do("sleep 0")


@pytest.fixture
def user(display, valley):
    from hexterra.viewer.frontends.window import GlfwWindow

    origin = Origin([valley], {})
    session = Session(*compose(origin.scene, size=SIZE), origin=origin, supersample=1)
    with GlfwWindow(session) as window:
        user = User(window, session)
        user.do("mousemove 500 400")
        user.rest()
        yield user


def screen():
    return np.asarray(ImageGrab.grab(xdisplay=os.environ["DISPLAY"]).convert("RGB"))


def test_the_mouse_moves_the_camera_and_the_screen_shows_the_still(user, monkeypatch):
    session = user.session
    user.drag((350, 400), (350 + 720 * 90 // 160, 400))
    assert session.camera.eye == pytest.approx((-700, 0, 500), abs=1e-6)
    user.drag((400, 400), (450, 400), button=3)
    assert session.camera.eye[1] > 20
    user.do("mousemove 450 400 click 4")
    assert session.camera.eye[0] > -620
    user.do("key h")
    user.rest()
    still = ht.render(session.scene, session.camera, size=SIZE, supersample=1)
    np.testing.assert_array_equal(screen()[:680], still.color[:680])  # Below that lies the text.

    shown, swaps = user.window.shown, []
    monkeypatch.setattr(glfw, "swap_buffers", swaps.append)
    user.window.step()
    user.window.step()
    assert (swaps, session.picture) == ([], shown)


def test_the_keys_walk_split_and_save(user, valley):
    session = user.session
    session.scene, session.show = replace(session.scene, detail=1), "normals"
    user.do("key 3")
    start_y = session.camera.eye[1]
    user.do("keydown w")
    user.wait(lambda: session.camera.eye[1] > start_y + 0.5)
    user.do("keyup w")
    x, y, z = session.camera.eye
    assert z == pytest.approx(session.scene.height_at(x, y) + 2)
    user.do("key k", "key r", "key x")
    assert ht.Scene.open(valley.with_name("valley-2.toml")).keyframes[0].camera.eye == pytest.approx(
        (x, y, z)
    )
    user.drag((400, 300), (600, 300))
    user.rest()
    assert (screen()[100:300, 600] == 255).all()
    assert session.camera == session.scene.cameras["south"]


@pytest.fixture
def place_of(monkeypatch):
    """Finds a point on the panel's control with that label, as a share of the way along its box."""
    boxes = {}

    def recording(control):
        def record(label, *arguments, **options):
            width = imgui.calc_item_width() if "slider" in control.__name__ else 20
            result = control(label, *arguments, **options)
            boxes[label.rpartition("#")[2]] = *imgui.get_item_rect_min(), width
            return result

        return record

    def place_of(label, share=0.5):
        left, top, width = boxes[label]
        return round(left + share * width), round(top + 6)

    for name in [
        "checkbox",
        "slider_float",
        "slider_float3",
        "radio_button",
        "combo",
        "tree_node",
        "collapsing_header",
    ]:
        monkeypatch.setattr(imgui, name, recording(getattr(imgui, name)))
    return place_of


def test_the_panel_edits_the_scene_and_leaves_the_camera(place_of, user, monkeypatch):
    session, camera = user.session, user.session.camera
    monkeypatch.setattr(session, "plan", lambda: None)  # Most of these edits would compile new shaders.
    user.drag(place_of("azimuth"), place_of("azimuth", 0.25))
    assert session.scene.sun.azimuth == pytest.approx(90, abs=15)
    user.click(*place_of("freeze"))
    assert session.frozen == camera
    user.click(*place_of("water", 0.4))
    assert 100 < session.scene.water < 200
    user.click(*place_of("water is given"))
    assert session.scene.water is None
    user.click(*place_of("Sun, air and water"))  # Closing it makes room for a layer.
    user.click(*place_of("layer1"))
    shares = {
        "height from": 0.45,
        "noise": 0.7,
        "tint": 0.9,
        "tile size": 0.7,
        "relief": 0.2,
        "hex-tiling": 0.5,
    }
    for label, share in shares.items():
        user.click(*place_of(label, share))
    layer = session.scene.layers[1]
    assert 130 < layer.height[0] < 175
    assert layer.noise > 2 and layer.tint[:2] == (1, 1) and layer.tint[2] > 1.2
    assert layer.material.tile_size > 30 and layer.material.relief < 0.4
    assert [layer.material.tiling for layer in session.scene.layers] == [ht.Tiling(), None]
    user.click(*place_of("by distance"))
    assert isinstance(session.lod, ht.DistanceLod)
    x, y = place_of("show")
    user.click(x, y)
    user.click(x + 20, y + 42)  # The list's second entry.
    assert session.show == "albedo"
    assert session.camera == camera


def test_on_a_dense_screen_the_panel_is_larger_and_still_takes_clicks(place_of, user, monkeypatch):
    monkeypatch.setattr(user.session, "plan", lambda: None)
    before = screen()
    monkeypatch.setattr(glfw, "get_window_content_scale", lambda _: (2.0, 2.0))
    user.do("mousemove 700 400")
    assert screen()[20, 580].max() < 0.7 * before[20, 580].max()  # The title bar, in place of the sky.
    user.click(*(2 * each for each in place_of("fly")))
    assert user.session.controller.mode == "fly"


def test_a_broken_file_shows_its_error_over_the_last_good_picture(user, valley):
    before = screen()
    valley.write_text("format = 1\nhaze = [")
    user.wait(lambda: user.session.error)
    user.do("sleep 0")
    red, green, _ = screen()[10, 770].tolist()
    assert red > 2 * green
    np.testing.assert_array_equal(screen()[150:], before[150:])


@pytest.mark.parametrize("interrupted", [False, True])
def test_the_command_opens_a_window_and_saves_a_picture(display, valley, interrupted):
    options = ["--size", "320x180", "--supersample", "1", "--sun", "90,40"]
    with subprocess.Popen([*COMMAND, valley, *options], stderr=subprocess.PIPE, text=True) as process:
        try:
            xdotool("mousemove 310 90")
            wait_until(lambda: screen()[90, 310].any() or process.poll() is not None)
            xdotool("key p")
            wait_until(lambda: Path("valley.png").exists() or process.poll() is not None)
            process.send_signal(signal.SIGINT) if interrupted else xdotool("key Escape")
            errors = process.communicate(timeout=120)[1]
        finally:
            process.kill()
    assert (process.returncode, "Traceback" in errors) == (130 * interrupted, False)
    assert Image.open("valley.png").size == (320, 180)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can be without a display")
def test_no_display_is_one_line(tmp_path):
    blind = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    blind["XDG_RUNTIME_DIR"] = str(tmp_path)
    result = subprocess.run([*COMMAND, "absent.tif"], env=blind, capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr.startswith("hexterra: There is no display")
    assert result.stderr.count("\n") == 1
