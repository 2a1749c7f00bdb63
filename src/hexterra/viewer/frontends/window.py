"""The viewer in a window. A second thread draws, so the panel stays responsive during a slow picture."""

import warnings
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any

import glfw
import numpy as np
from OpenGL import GL
from slimgui import imgui
from slimgui.integrations.glfw import GlfwRenderer

from hexterra.errors import DeviceError
from hexterra.viewer.controls import Controls
from hexterra.viewer.frontends.panel import Panel
from hexterra.viewer.picture import Picture, Point
from hexterra.viewer.session import WATCH_S, Session

# Movement keys are known by their position, which suits any keyboard layout; other keys by their letter.
_KEYS = {getattr(glfw, f"KEY_{name.upper()}"): name for name in "wasdqe123"}
_KEYS |= {glfw.KEY_UP: "w", glfw.KEY_LEFT: "a", glfw.KEY_DOWN: "s", glfw.KEY_RIGHT: "d"}
_KEYS |= {glfw.KEY_LEFT_SHIFT: "shift", glfw.KEY_RIGHT_SHIFT: "shift"}
_SETTLING_PAINTS = 3  # Dear ImGui takes one event of a kind in each frame, and lays out in the next.


def start_glfw() -> None:
    """Connect to the display."""
    with warnings.catch_warnings(action="ignore", category=glfw.GLFWError):
        started = glfw.init()
    if not started:
        raise DeviceError(
            "There is no display to open a window on. Connect with `ssh -X`, use `hexterra render`, "
            'or call ht.view() in a notebook, after: pip install ".[notebook]"'
        )


def show_window(session: Session) -> Session:
    """Show a session until its window is closed. Call this on the main thread."""
    with GlfwWindow(session) as window:
        while window.is_open:
            window.step()
    return session


class GlfwWindow(ExitStack):
    """A window with its own OpenGL context, which only shows the session's pictures and the panel."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.controls = session, Controls(session)
        self._panel = Panel(session, self.controls)
        self.callback(session.close)
        self._handle = _create_window(session)
        self.callback(glfw.destroy_window, self._handle)
        self.callback(imgui.destroy_context, imgui.create_context())
        imgui.get_io().ini_filename = None
        self._gui = GlfwRenderer(
            self._handle,
            prev_key_callback=self._on_key,
            prev_mouse_button_callback=self._on_button,
            prev_scroll_callback=self._on_scroll,
            prev_window_focus_callback=self._on_focus,
        )
        self.callback(self._gui.shutdown)
        glfw.set_cursor_pos_callback(self._handle, self._on_move)
        glfw.set_window_refresh_callback(self._handle, self._wake)
        glfw.set_window_content_scale_callback(self._handle, self._wake)
        self._texture = GL.glGenTextures(1)
        GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, GL.glGenFramebuffers(1))
        self._worker = self.enter_context(ThreadPoolExecutor(1, thread_name_prefix="hexterra-viewer"))
        self._drawing: Future[Picture] | None = None
        self.shown: Picture | None = None
        self._shown_split: float | None = None
        self._paints = _SETTLING_PAINTS
        self._watch_at = 0.0

    @property
    def is_open(self) -> bool:
        """False once the user has closed it."""
        return not glfw.window_should_close(self._handle)

    def step(self) -> None:
        """Sleep until there is something to do, and do it."""
        session = self._session
        due_s = None if self._drawing else session.due_in()
        # While pictures flow, the panel is painted with each, and not for every move of the mouse between.
        flowing = self._drawing is not None and (
            session.controller.is_dragging or session.controller.is_travelling
        )
        if due_s == 0 or (self._paints and not flowing):
            glfw.poll_events()
        else:
            glfw.wait_events_timeout(min(due_s or WATCH_S, WATCH_S))
        size = glfw.get_framebuffer_size(self._handle)
        if not min(size):  # Minimised.
            glfw.wait_events_timeout(WATCH_S)
            return
        session.size = size
        if session.clock() >= self._watch_at:
            self._watch_at = session.clock() + WATCH_S
            if session.watch():
                self._wake()

        picture = self.shown
        if self._drawing and self._drawing.done():
            picture, self._drawing = self._drawing.result(), None
        if not self._drawing and (draw := session.plan()):
            self._drawing = self._worker.submit(draw)
            self._drawing.add_done_callback(lambda _: glfw.post_empty_event())
        if picture and (picture, session.split) != (self.shown, self._shown_split):
            self._upload(picture.split_at(session.split).color)
            self.shown, self._shown_split = picture, session.split
            self._paint()
        elif self._paints and not flowing:
            self._paint()

    def _upload(self, color: np.ndarray) -> None:
        height, width = color.shape[:2]
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._texture)
        GL.glPixelStorei(GL.GL_UNPACK_ALIGNMENT, 1)
        # OpenGL promises that RGBA8 can be attached to a framebuffer, but not RGB8.
        GL.glTexImage2D(
            GL.GL_TEXTURE_2D, 0, GL.GL_RGBA8, width, height, 0, GL.GL_RGB, GL.GL_UNSIGNED_BYTE, color
        )
        GL.glFramebufferTexture(GL.GL_READ_FRAMEBUFFER, GL.GL_COLOR_ATTACHMENT0, self._texture, 0)

    def _paint(self) -> None:
        width, height = self._session.size
        if self.shown:  # Row 0 of a picture is the top, and of a window the bottom.
            GL.glBlitFramebuffer(
                0, 0, *self.shown.size, 0, height, width, 0, GL.GL_COLOR_BUFFER_BIT, GL.GL_LINEAR
            )
        else:
            GL.glClear(GL.GL_COLOR_BUFFER_BIT)
        self._gui.new_frame()
        # The panel is laid out in points, which are larger than pixels on a dense screen.
        scale, io = glfw.get_window_content_scale(self._handle)[0], imgui.get_io()
        io.display_size, io.display_framebuffer_scale = (width / scale, height / scale), (scale, scale)
        imgui.new_frame()
        self._panel.draw()
        imgui.render()
        self._gui.render(imgui.get_draw_data())
        glfw.swap_buffers(self._handle)
        self._paints = max(self._paints - 1, 0)

    def _wake(self, *_: Any) -> None:
        self._paints = _SETTLING_PAINTS

    def _point(self, x: float, y: float) -> Point:
        width, height = glfw.get_window_size(self._handle)
        return x / max(width, 1), y / max(height, 1)

    def _on_move(self, _: Any, x: float, y: float) -> None:
        self._wake()
        point, io = self._point(x, y), imgui.get_io()
        self.controls.move(point)
        io.add_mouse_pos_event(point[0] * io.display_size[0], point[1] * io.display_size[1])

    def _on_button(self, _: Any, button: int, action: int, modifiers: int) -> None:
        self._wake()
        if action == glfw.RELEASE:
            self.controls.release()
        elif point := self._pointer_on_picture():
            self.controls.press(
                point, pans=button != glfw.MOUSE_BUTTON_LEFT or bool(modifiers & glfw.MOD_SHIFT)
            )

    def _on_scroll(self, _: Any, __: float, notches: float) -> None:
        self._wake()
        if point := self._pointer_on_picture():
            self.controls.scroll(point, notches)

    def _pointer_on_picture(self) -> Point | None:
        point = self.controls.pointer or self._point(*glfw.get_cursor_pos(self._handle))
        return None if self._panel.covers(point) else point

    def _on_key(self, _: Any, key: int, scancode: int, action: int, modifiers: int) -> None:
        self._wake()
        name = _KEYS.get(key) or (glfw.get_key_name(key, scancode) if key != glfw.KEY_UNKNOWN else None)
        if action == glfw.RELEASE and name:
            self.controls.key_up(name)
        if action != glfw.PRESS or imgui.get_io().want_text_input:
            return
        if key == glfw.KEY_ESCAPE:
            glfw.set_window_should_close(self._handle, True)
        elif name == "h":
            self._panel.is_shown = not self._panel.is_shown
        elif name and not modifiers & (glfw.MOD_CONTROL | glfw.MOD_ALT | glfw.MOD_SUPER):
            self.controls.key_down(name)

    def _on_focus(self, _: Any, focused: int) -> None:
        self._wake()
        if not focused:
            self.controls.key_up()


def _create_window(session: Session) -> Any:
    start_glfw()
    hints = {
        glfw.CONTEXT_VERSION_MAJOR: 3,
        glfw.CONTEXT_VERSION_MINOR: 3,
        glfw.OPENGL_PROFILE: glfw.OPENGL_CORE_PROFILE,
        glfw.OPENGL_FORWARD_COMPAT: True,
        glfw.DEPTH_BITS: 0,
        glfw.STENCIL_BITS: 0,
    }
    for hint, value in hints.items():
        glfw.window_hint(hint, value)
    paths = session.origin.paths if session.origin else []
    title = f"{paths[0].name if paths else session.scene.terrain.name} - hexterra"
    with warnings.catch_warnings(action="ignore", category=glfw.GLFWError):
        handle = glfw.create_window(*session.size, title, None, None)
    if not handle:
        raise DeviceError(
            "The display cannot open a window with OpenGL 3.3. Update the graphics driver; on Debian or "
            "Ubuntu: sudo apt-get install libglx-mesa0 libgl1-mesa-dri"
        )
    glfw.make_context_current(handle)
    glfw.swap_interval(1)
    return handle
