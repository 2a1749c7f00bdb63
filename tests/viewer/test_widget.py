import asyncio
import io
import sys
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import hexterra as ht


@pytest.fixture
def widget(valley):
    pytest.importorskip("jupyter_rfb")
    widget = ht.view(valley, notebook=True, supersample=1)
    widget.handle_event({"type": "resize", "width": 80, "height": 45, "pwidth": 160, "pheight": 90})
    yield widget
    widget.close()


def send(widget, kind, x=0, y=0, **more):
    widget.handle_event({"type": kind, "x": x, "y": y, "button": 1, "modifiers": ()} | more)


def test_a_frame_shows_itself_as_a_png(valley):
    frame = ht.render(valley, size=(32, 18), transparent=True)
    shown = np.asarray(Image.open(io.BytesIO(frame._repr_png_())))
    np.testing.assert_array_equal(shown, np.dstack([frame.color, frame.alpha]))


def test_a_drag_orbits_and_only_a_change_sends_a_picture(widget):
    assert widget.get_frame().shape == (90, 160, 3)
    assert widget.get_frame() is None
    send(widget, "pointer_down", 40, 20)
    send(widget, "pointer_move", 40 + 45 * 90 / 160, 20)
    send(widget, "pointer_up")
    assert widget.camera.eye == pytest.approx((-700, 0, 500), abs=1e-6)
    with ht.Renderer((160, 90)) as renderer:
        np.testing.assert_array_equal(widget.get_frame(), renderer.render(widget.scene, widget.camera).color)
    send(widget, "pointer_move", 40, 25)
    assert widget.get_frame() is None
    assert "height" in widget.title


def test_the_wheel_the_right_button_and_the_keys(widget):
    widget.get_frame()
    send(widget, "wheel", 40, 22.5, dy=-200)
    assert -560 < widget.camera.eye[1] < -440
    send(widget, "pointer_down", 40, 25, button=2)
    send(widget, "pointer_move", 50, 25)
    send(widget, "pointer_up")
    assert widget.camera.eye[0] == pytest.approx(widget.camera.target[0]) and widget.camera.eye[0] < -30

    start = widget.camera
    send(widget, "key_down", key="s", modifiers=("Control",))  # That saves the notebook.
    assert not widget.session.controller.is_travelling
    send(widget, "key_down", key="E", modifiers=("Shift",))
    widget.get_frame()
    send(widget, "key_up", key="e")
    assert widget.camera.eye[2] > start.eye[2]
    assert not widget.session.controller.is_travelling


def test_a_change_made_in_a_cell_or_a_file_appears_by_itself(valley):
    pytest.importorskip("jupyter_rfb")

    async def in_a_kernel():
        widget, sent = (
            ht.view(valley, notebook=True, size=(64, 36), supersample=1, show="albedo"),
            asyncio.Queue(),
        )
        widget.request_draw = lambda: (pixels := widget.get_frame()) is not None and sent.put_nowait(pixels)
        widget._has_visible_views = True
        first = await sent.get()
        widget.scene = replace(widget.scene, layers=widget.scene.layers[:1])
        second = await sent.get()
        Image.new("RGB", (8, 8), "red").save(valley.parent / "paint" / "paint_color.png")
        third = await sent.get()
        widget.close()
        return first, second, third

    first, second, third = asyncio.run(asyncio.wait_for(in_a_kernel(), 120))
    assert first[16, 32].min() > 200 > second[16, 32].min()
    assert third[24, 32].tolist() == [255, 0, 0]


def test_a_widget_out_of_sight_runs_no_task_and_a_reloaded_page_gets_the_picture(widget):
    async def count_tasks():
        counts = []
        for is_visible in (True, False):
            widget._has_visible_views = is_visible  # As the browser sets it.
            await asyncio.sleep(0.01)
            counts.append(len(asyncio.all_tasks()) - 1)
        return counts

    picture = widget.get_frame()
    assert asyncio.run(count_tasks()) == [1, 0]
    send(widget, "show")
    np.testing.assert_array_equal(widget.get_frame(), picture)
    widget.show = "albedo"
    assert (widget.get_frame() != picture).any()


@pytest.mark.parametrize("name", ["scene", "camera", "show"])
def test_a_wrong_value_is_refused_in_its_own_cell(widget, name):
    before = widget.session.request
    with pytest.raises(ht.HexterraError, match="scenic"):
        setattr(widget, name, "scenic")
    assert widget.session.request == before


def test_a_scene_from_python_gathers_keyframes_and_writes_no_file(valley):
    pytest.importorskip("jupyter_rfb")
    widget = ht.view(ht.Scene.open(valley), notebook=True)
    send(widget, "key_down", key="k")
    assert [key.camera for key in widget.scene.keyframes] == [widget.camera]
    send(widget, "key_down", key="o")
    assert "made in Python" in widget.title


@pytest.mark.parametrize(("module", "extra"), [("jupyter_rfb", "notebook"), ("glfw", "viewer")])
def test_a_missing_extra_gives_its_install_command_before_the_source_is_read(monkeypatch, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ht.HexterraError, match=rf'pip install "\.\[{extra}\]"'):
        ht.view("absent.tif", notebook=extra == "notebook")
