"""What the mouse and the keys do, in the window and the notebook alike."""

from collections.abc import Callable

import numpy as np

from hexterra.rendering.settings import SHOW_MODES
from hexterra.viewer.controller import MODES
from hexterra.viewer.picture import Point
from hexterra.viewer.session import Session

_ORBIT_DEG = 160  # For a drag as long as the picture is high.
_ZOOM_PER_NOTCH = 1.25
_SPLIT_GRIP = 0.012


class Controls:
    """Turns events into changes of a session. Keys have the browser's names, in lower case."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.pointer: Point | None = None
        self._drag: Callable[[Point, Point], None] | None = None

    @property
    def is_over_split(self) -> bool:
        """Whether a press would take hold of the line between plain tiling and hex-tiling."""
        split, pointer = self._session.split, self.pointer
        return split is not None and pointer is not None and abs(pointer[0] - split) < _SPLIT_GRIP

    def press(self, point: Point, *, pans: bool = False) -> None:
        """Start a drag, which turns the view unless it `pans`."""
        session, self.pointer = self._session, point
        session.controller.is_dragging = True
        if self.is_over_split:
            self._drag = lambda _, end: setattr(session, "split", min(max(end[0], 0.0), 1.0))
        elif pans:
            depth_m = self._depth_at(point)
            self._drag = lambda start, end: session.controller.shift(
                session.request.point_at(start, depth_m) - session.request.point_at(end, depth_m)
            )
        else:
            if session.controller.mode == "orbit":
                self._focus()
            self._drag = self._turn

    def move(self, point: Point) -> None:
        """The pointer is now here."""
        if self._drag and self.pointer and point != self.pointer:
            self._drag(self.pointer, point)
        self.pointer = point

    def release(self) -> None:
        """End the drag."""
        self._drag, self._session.controller.is_dragging = None, False

    def scroll(self, point: Point, notches: float) -> None:
        """Zoom toward what lies at a point; away from it, if `notches` is negative."""
        goal = self._session.request.point_at(point, self._depth_at(point))
        self._session.controller.zoom(goal, _ZOOM_PER_NOTCH ** min(max(notches, -10), 10))

    def key_down(self, key: str) -> None:
        """Start to travel, or do the key's action. A failure becomes the session's error."""
        session = self._session
        session.controller.advance()
        session.controller.held.add(key)
        if key in ("1", "2", "3"):
            self._focus()
            session.controller.mode = MODES[int(key) - 1]
        elif key == "r":
            session.go_home()
        elif key == "f":
            session.frozen = None if session.frozen else session.camera
        elif key == "x":
            session.split = 0.5 if session.split is None else None
        elif key == "m":
            session.show = SHOW_MODES[(SHOW_MODES.index(session.show) + 1) % len(SHOW_MODES)]
        elif key == "p":
            session.attempt(session.save_picture)
        elif key == "o":
            session.attempt(session.save_scene)
        elif key == "k":
            session.attempt(session.save_keyframe)

    def key_up(self, key: str | None = None) -> None:
        """Let go of a key, or of all."""
        controller = self._session.controller
        controller.advance()
        controller.held = controller.held - {key} if key else set()

    def tap(self, key: str) -> None:
        """Press a key and let go of it."""
        self.key_down(key)
        self.key_up(key)

    def _focus(self) -> None:
        """Put the target on what the view axis meets."""
        right, down = self._session.camera.shift
        self._session.controller.focus(self._depth_at((0.5 + right, 0.5 + down)))

    def _turn(self, start: Point, end: Point) -> None:
        session = self._session
        right, down = np.subtract(end, start) * session.size / session.size[1]
        degrees = _ORBIT_DEG if session.controller.mode == "orbit" else 1.5 * session.camera.fov
        session.controller.turn(right * degrees, -down * degrees)

    def _depth_at(self, point: Point) -> float:
        """The present depth of what the last picture shows at a point; for the sky, the target's."""
        picture, camera = self._session.picture, self._session.camera
        target_m = float(np.subtract(camera.target, camera.eye) @ camera.axes[2])
        if picture is None or np.isinf(depth_m := picture.depth_at(point)):
            return target_m
        depth_m = float((picture.request.point_at(point, depth_m) - camera.eye) @ camera.axes[2])
        return depth_m if depth_m > 0 else target_m
