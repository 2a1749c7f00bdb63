"""What the mouse and the keys do, in the window and the notebook alike."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from hexterra.errors import HexterraError
from hexterra.rendering.settings import SHOW_MODES
from hexterra.viewer.controller import MODES
from hexterra.viewer.picture import Point

if TYPE_CHECKING:
    from hexterra.viewer.session import Session

_WAYS = {"d": (1, 0, 0), "a": (-1, 0, 0), "w": (0, 1, 0), "s": (0, -1, 0), "e": (0, 0, 1), "q": (0, 0, -1)}
_ORBIT_DEG = 160  # For a drag as long as the picture is high.
_ZOOM_PER_NOTCH = 1.25
_HURRY = 5
_LONGEST_STEP_S = 0.2  # A slow frame must not fling the camera.
_SPLIT_GRIP = 0.012


class Controls:
    """Turns events into changes of a session. Keys have the browser's names, in lower case."""

    def __init__(self, session: "Session") -> None:
        self._session = session
        self.pointer: Point | None = None
        self._drag: Callable[[Point, Point], None] | None = None
        self._held: set[str] = set()
        self._travelled_at = 0.0

    @property
    def is_dragging(self) -> bool:
        """Whether a button is held."""
        return self._drag is not None

    @property
    def is_travelling(self) -> bool:
        """Whether a key that moves the camera is held."""
        return not self._held.isdisjoint(_WAYS)

    @property
    def is_over_split(self) -> bool:
        """Whether a press would take hold of the line between plain tiling and hex-tiling."""
        split, pointer = self._session.split, self.pointer
        return split is not None and pointer is not None and abs(pointer[0] - split) < _SPLIT_GRIP

    def press(self, point: Point, *, pans: bool = False) -> None:
        """Start a drag, which turns the view unless it `pans`."""
        session, self.pointer = self._session, point
        if self.is_over_split:
            self._drag = lambda _, end: setattr(session, "split", min(max(end[0], 0.0), 1.0))
        elif pans:
            depth_m = self._depth_at(point)
            self._drag = lambda start, end: session.controller.shift(
                session.shot.point_at(start, depth_m) - session.shot.point_at(end, depth_m)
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
        self._drag = None

    def scroll(self, point: Point, notches: float) -> None:
        """Zoom toward what lies at a point; away from it, if `notches` is negative."""
        goal = self._session.shot.point_at(point, self._depth_at(point))
        self._session.controller.zoom(goal, _ZOOM_PER_NOTCH ** min(max(notches, -10), 10))

    def key_down(self, key: str) -> None:
        """Start to travel, or do the key's action. A failure becomes the session's error."""
        session = self._session
        self.travel()
        self._held.add(key)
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
            self.attempt(session.save_picture)
        elif key == "o":
            self.attempt(session.save_scene)
        elif key == "k":
            self.attempt(session.save_keyframe)

    def key_up(self, key: str | None = None) -> None:
        """Let go of a key, or of all."""
        self.travel()
        self._held -= {key} if key else set(self._held)

    def tap(self, key: str) -> None:
        """Press a key and let go of it."""
        self.key_down(key)
        self.key_up(key)

    def travel(self) -> None:
        """Move the camera by the keys that have been held since the last call."""
        now = self._session.clock()
        seconds, self._travelled_at = min(now - self._travelled_at, _LONGEST_STEP_S), now
        way = np.sum([(0, 0, 0), *(_WAYS[key] for key in self._held & _WAYS.keys())], axis=0)
        if way.any():
            hurry = _HURRY if "shift" in self._held else 1
            self._session.controller.travel(way / np.linalg.norm(way), seconds * hurry)

    def attempt(self, action: Callable[[], object]) -> None:
        """Do something that the user asked for, and show its error instead of raising it."""
        try:
            action()
        except HexterraError as error:
            self._session.report(error)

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
        depth_m = float((picture.shot.point_at(point, depth_m) - camera.eye) @ camera.axes[2])
        return depth_m if depth_m > 0 else target_m
