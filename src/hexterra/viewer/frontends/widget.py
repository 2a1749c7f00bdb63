"""The viewer in a notebook. The kernel draws, and the browser gets pictures."""

import asyncio
from contextlib import suppress
from typing import Any

import numpy as np
from jupyter_rfb import RemoteFrameBuffer

from hexterra.cameras.views import Size
from hexterra.scene.camera import Camera
from hexterra.scene.scene import Scene
from hexterra.viewer.controls import Controls
from hexterra.viewer.session import WATCH_S, Session

_PIXELS_PER_NOTCH = 100
_TICK_S = WATCH_S / 3


class Widget(RemoteFrameBuffer):  # type: ignore[misc]
    """Shows a `session`. Whatever a cell changes in that appears by itself."""

    def __init__(self, session: Session) -> None:
        width, height = session.size
        super().__init__(css_width=f"{width}px", css_height=f"{height}px", has_titlebar=True)
        self.session, self.controls = session, Controls(session)
        self._css_size: Size = session.size
        self._shown: object = None
        self._ticking: asyncio.Task[None] | None = None
        self.observe(lambda change: self._set_visible(change["new"]), "_has_visible_views")

    @property
    def camera(self) -> Camera:
        """The present view, which `render` accepts."""
        return self.session.camera

    @camera.setter
    def camera(self, camera: Camera) -> None:
        self.session.camera = camera

    @property
    def scene(self) -> Scene:
        """What is shown."""
        return self.session.scene

    @scene.setter
    def scene(self, scene: Scene) -> None:
        self.session.scene = scene

    @property
    def show(self) -> str:
        """The shaded picture, or one of its inputs."""
        return self.session.show

    @show.setter
    def show(self, show: str) -> None:
        self.session.show = show

    def handle_event(self, event: dict[str, Any]) -> None:
        """Pass one of the browser's events to the session."""
        kind, controls = event["type"], self.controls
        point = event.get("x", 0) / self._css_size[0], event.get("y", 0) / self._css_size[1]
        modifiers = set(event.get("modifiers", ()))
        if kind == "close":
            self._set_visible(False)
            return
        if kind == "show":  # After a reload, the browser has no picture.
            self._shown = None
        elif kind == "resize" and min(event["pwidth"], event["pheight"]) > 0:
            self._css_size = event["width"], event["height"]
            self.session.size = round(event["pwidth"]), round(event["pheight"])
        elif kind == "pointer_down":
            controls.press(point, pans=event["button"] != 1 or "Shift" in modifiers)
        elif kind == "pointer_move":
            controls.move(point)
        elif kind == "pointer_up":
            controls.release()
        elif kind == "pointer_leave":  # The focus may follow, and then no release would arrive.
            controls.pointer = None
            controls.key_up()
        elif kind == "wheel":
            controls.scroll(point, -event["dy"] / _PIXELS_PER_NOTCH)
        elif kind == "key_down" and modifiers <= {"Shift"}:
            controls.key_down(event["key"].lower())
        elif kind == "key_up":
            controls.key_up(event["key"].lower())
        self._refresh()

    def get_frame(self) -> np.ndarray | None:
        """The next picture, or None if the browser has it already."""
        session = self.session
        if draw := session.plan():
            draw()
        shown, self._shown = self._shown, (session.picture, session.split)
        self._refresh()
        return (
            session.picture.split_at(session.split).color
            if session.picture and shown != self._shown
            else None
        )

    def _set_visible(self, is_visible: bool) -> None:
        """Out of sight it holds no task and no GPU memory, since running a cell again does not close it."""
        if self._ticking:
            self._ticking.cancel()
        if is_visible:
            with suppress(RuntimeError):  # Outside a kernel nothing runs by itself.
                self._ticking = asyncio.get_running_loop().create_task(self._tick())
        else:
            self.session.close()

    def _refresh(self) -> None:
        session, pointer = self.session, self.controls.pointer
        self._request_if_due()
        self.cursor = "ew-resize" if self.controls.is_over_split else "default"
        moving = session.controller.is_dragging or session.controller.is_travelling
        place = session.picture.describe(pointer) if session.picture and pointer and not moving else ""
        parts = session.controller.mode, place or session.picture, session.message
        self.title = session.error or "  ·  ".join(map(str, filter(None, parts)))

    def _request_if_due(self) -> None:
        if self.session.due_in() == 0 or self._shown != (self.session.picture, self.session.split):
            self.request_draw()

    async def _tick(self) -> None:
        while True:
            for _ in range(round(WATCH_S / _TICK_S)):
                await asyncio.sleep(_TICK_S)
                self._request_if_due()
            if self.session.watch():
                self._refresh()
