"""Moves a camera over a terrain, and never lets it under the ground."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from hexterra.errors import check_choice
from hexterra.scene.camera import Camera
from hexterra.scene.directions import direction
from hexterra.scene.placement import EYE_LEVEL_M, top_z
from hexterra.scene.scene import Scene
from hexterra.terrain.analysis.lookups import nearest_posts, summit

MODES = ("orbit", "fly", "walk")
CLEARANCE_M = 0.25

_AROUND_M = CLEARANCE_M * np.array([[0, 1, -1, 0, 0], [0, 0, 0, 1, -1]])  # Keeps the eye off a cliff too.
_STEEPEST = 89.5
_WALK_M_PER_S = 4.0
_TRAVEL_FOV = 50
_LOW_M = 200
_FARTHEST_WIDTHS = 20
_UP = np.array([0, 0, 1.0])
_KEY_DIRECTIONS = {
    "d": (1, 0, 0), "a": (-1, 0, 0), "w": (0, 1, 0), "s": (0, -1, 0), "e": (0, 0, 1), "q": (0, 0, -1),
}  # fmt: skip
_SHIFT_SPEEDUP = 5
_LONGEST_STEP_S = 0.2  # Limits the jump after a slow frame.


class Controller:
    """A camera that orbits its target, flies freely, or walks at eye level.

    Attributes:
        held: The keys that are down.
        is_dragging: Whether a mouse button is down.
    """

    def __init__(self, scene: Scene, camera: Camera, clock: Callable[[], float] = time.monotonic) -> None:
        self.scene, self._mode = scene, "orbit"
        self.camera = camera
        self.held: set[str] = set()
        self.is_dragging = False
        self._clock, self._advanced_at = clock, 0.0

    @property
    def is_travelling(self) -> bool:
        """Whether a key that moves the camera is held."""
        return not self.held.isdisjoint(_KEY_DIRECTIONS)

    @property
    def camera(self) -> Camera:
        """The present camera. One that is set under the ground is lifted out."""
        return self._camera

    @camera.setter
    def camera(self, camera: Camera) -> None:
        eye, target = np.array(camera.eye), np.array(camera.target)
        if self._mode == "walk" and np.isfinite(ground_z := self._ground_z(eye[0], eye[1])):
            eye[2] = ground_z + EYE_LEVEL_M
        eye[2] = max(eye[2], self._floor_z(eye) + CLEARANCE_M)
        self._camera = replace(camera, eye=_point(eye), target=_point(target + (eye - camera.eye)))

    @property
    def mode(self) -> str:
        """One of `MODES`. Walking starts on the ground below the eye, or from high up, at the target."""
        return self._mode

    @mode.setter
    def mode(self, mode: str) -> None:
        was, self._mode = self._mode, check_choice("mode", mode, MODES)
        if mode in (was, "orbit"):
            return
        camera = self._in_perspective()
        fov = max(camera.fov, _TRAVEL_FOV)
        if mode == "fly":  # Widen a narrow field of view, and move closer to keep the framing.
            nearer = np.tan(np.radians(camera.fov) / 2) / np.tan(np.radians(fov) / 2)
            self.camera = replace(camera, eye=_point(camera.target - nearer * _ahead_m(camera)), fov=fov)
            return
        places = [camera.target, camera.eye, _point(summit(self.scene.terrain))]
        if camera.eye[2] - self._ground_z(*camera.eye[:2]) < _LOW_M:
            places.insert(0, camera.eye)
        eye = next((place for place in places if np.isfinite(self._ground_z(*place[:2]))), camera.eye)
        self.camera = Camera(eye, _point(eye + 100 * _direction(_angles(camera)[0], 0)), fov)

    def turn(self, right_deg: float, up_deg: float) -> None:
        """Turn the view: around the target when orbiting, and otherwise around the eye."""
        camera = self._in_perspective()
        heading, pitch = _angles(camera)
        ahead = _target_distance_m(camera) * _direction(
            heading + right_deg, np.clip(pitch + up_deg, -_STEEPEST, _STEEPEST)
        )
        if self._mode == "orbit":
            eye = camera.target - ahead
            eye[2] = max(eye[2], self._floor_z(eye) + CLEARANCE_M)
            self.camera = replace(camera, eye=_point(eye))
        else:
            self.camera = replace(camera, target=_point(camera.eye + ahead))

    def focus(self, depth_m: float) -> None:
        """Slide the target along the view axis to this depth, unless it is about there already."""
        camera = self._camera
        if np.isfinite(depth_m) and not 0.7 < depth_m / _target_distance_m(camera) < 1.4:
            self.camera = replace(camera, target=_point(camera.eye + max(depth_m, 0.01) * camera.axes[2]))

    def shift(self, step_m: np.ndarray) -> None:
        """Move without turning. A walker stops at the terrain's edge and at holes."""
        camera = self._camera
        eye = camera.eye + step_m
        if self._mode == "walk" and np.isnan(self._ground_z(eye[0], eye[1])):
            return
        if self._within_range(eye):
            self.camera = replace(camera, eye=_point(eye), target=_point(camera.target + step_m))

    def zoom(self, point: np.ndarray, factor: float) -> None:
        """Divide the distance to a world point by `factor`. The point keeps its place in the picture."""
        camera = self._camera
        if self._mode == "walk":
            self.travel(np.array([0, 1, 0]), 3 * np.log(factor))
            return
        eye, target = (point + (np.array(end) - point) / factor for end in (camera.eye, camera.target))
        if camera.ortho_height is not None:
            aside = eye - camera.eye
            self.shift(aside - camera.axes[2] * (aside @ camera.axes[2]))
            span_m = np.clip(camera.ortho_height / factor, 1, _FARTHEST_WIDTHS * max(self.scene.terrain.size))
            self.camera = replace(self._camera, ortho_height=span_m)
        elif self._within_range(eye) and (factor < 1 or np.linalg.norm(eye - point) > 2 * CLEARANCE_M):
            if np.linalg.norm(target - eye) < CLEARANCE_M:
                target = eye + CLEARANCE_M * camera.axes[2]
            self.camera = replace(camera, eye=_point(eye), target=_point(target))

    def advance(self) -> None:
        """Move by the keys that have been held since the last call."""
        now = self._clock()
        seconds, self._advanced_at = min(now - self._advanced_at, _LONGEST_STEP_S), now
        way = np.sum([(0, 0, 0), *(_KEY_DIRECTIONS[key] for key in self.held & _KEY_DIRECTIONS.keys())], 0)
        if way.any():
            self.travel(way / np.linalg.norm(way), seconds * (_SHIFT_SPEEDUP if "shift" in self.held else 1))

    def travel(self, way: np.ndarray, seconds: float) -> None:
        """Go (right, ahead, up). In flight, the speed is the height above the ground each second."""
        self.camera = camera = self._in_perspective()
        heading, pitch = _angles(camera)
        if self._mode == "walk":
            ahead, up, speed = _direction(heading, 0), np.zeros(3), _WALK_M_PER_S
        else:
            height_m = camera.eye[2] - self._floor_z(np.array(camera.eye))
            ahead, up = _direction(heading, pitch), _UP
            speed = max(height_m, 0.01 * _target_distance_m(camera), _WALK_M_PER_S)
        self.shift(way @ np.array([_direction(heading + 90, 0), ahead, up]) * speed * seconds)

    def _ground_z(self, x: Any, y: Any) -> Any:
        """World z of the ground, or of the water above it. NaN in dry holes and outside."""
        return top_z(
            self.scene.height_at if self._mode == "walk" else self.scene.height_without_stones,
            self.scene.water_surface,
            x,
            y,
        )

    def _floor_z(self, eye: np.ndarray) -> float:
        """The highest ground near the eye. Holes count as filled; outside, it is the lowest post."""
        x, y = eye[:2, None] + _AROUND_M
        z = self._ground_z(x, y)
        if np.isfinite(z).any():
            return float(np.nanmax(z))
        if (2 * np.abs(eye[:2]) < self.scene.terrain.size).all():
            return float(nearest_posts(self.scene.terrain, x, y, 0)[0].max())
        return self.scene.terrain.height_range[0]

    def _within_range(self, eye: np.ndarray) -> bool:
        """Whether that eye is near enough to the terrain, or at least no farther than the present one."""
        middle = _UP * np.mean(self.scene.terrain.height_range)
        most_m = _FARTHEST_WIDTHS * max(*self.scene.terrain.size, np.ptp(self.scene.terrain.height_range))
        return bool(np.linalg.norm(eye - middle) <= max(most_m, np.linalg.norm(self._camera.eye - middle)))

    def _in_perspective(self) -> Camera:
        """The camera; or for an orthographic one, a fisheye or a panorama, a pinhole in its place."""
        camera = self._camera
        if camera.lens != "pinhole":
            return Camera(camera.eye, camera.target, _TRAVEL_FOV)
        if camera.ortho_height is None:
            return camera
        distance_m = camera.ortho_height / 2 / np.tan(np.radians(camera.fov) / 2)
        return Camera(_point(camera.target - distance_m * camera.axes[2]), camera.target, camera.fov)


def _point(xyz: np.ndarray) -> tuple[float, float, float]:
    return xyz[0], xyz[1], xyz[2]


def _ahead_m(camera: Camera) -> np.ndarray:
    return np.subtract(camera.target, camera.eye)


def _target_distance_m(camera: Camera) -> float:
    return float(np.linalg.norm(_ahead_m(camera)))


def _angles(camera: Camera) -> tuple[float, float]:
    """Degrees clockwise from north, and above the horizon."""
    right, _, ahead = replace(camera, roll=0).axes
    return np.degrees(np.arctan2(-right[1], right[0])), np.degrees(np.arcsin(np.clip(ahead[2], -1, 1)))


def _direction(heading_deg: float, pitch_deg: float) -> np.ndarray:
    return direction(*np.radians([heading_deg, pitch_deg]))
