"""A flight once round what a camera looks at."""

from dataclasses import replace

import numpy as np

from hexterra.cameras.framing import nearest_eye
from hexterra.cameras.overview import outline
from hexterra.cameras.paths.clearance import loop_lifts_m
from hexterra.cameras.paths.shots import Shot
from hexterra.scene.camera import Camera
from hexterra.scene.scene import Scene

_FILL = 0.97


def orbit_shots(scene: Scene, camera: Camera, count: int) -> list[Shot]:
    """From the camera, anticlockwise about its target. The shot after the last would be the first."""
    target, turns = np.array(camera.target), np.arange(count) / count
    eyes = target + _rotated(camera.eye - target, turns)
    eyes[:, 2] += loop_lifts_m(scene, lambda at: target + _rotated(camera.eye - target, at), turns)
    rolls = np.full(count, camera.roll)
    if (
        camera.eye[:2] == camera.target[:2]
    ):  # Straight above its target it has north up, and turns by rolling.
        rolls -= 360 * turns
    return [Shot(replace(camera, eye=e, roll=roll), scene.sun) for e, roll in zip(eyes, rolls, strict=True)]


def turntable_camera(scene: Scene, overview: Camera, aspect: float) -> Camera:
    """The overview, aimed at the terrain's axis and far enough back to hold it all from every side."""
    points = _rotated(outline(scene), np.arange(48)[:, None] / 48).reshape(-1, 3)
    (right, down, depth), axes = overview.axes @ points.T, overview.axes
    slope = _FILL * np.tan(np.radians(overview.fov) / 2)
    eye_down, eye_depth = nearest_eye(down, depth, slope)
    eye_depth = min(eye_depth, (depth - np.abs(right) / (slope * aspect)).min())
    eye = np.array([0, eye_down, eye_depth]) @ axes
    return replace(overview, eye=eye, target=eye + axes[2] * np.hypot(*eye[:2]) / np.hypot(*axes[2, :2]))


def _rotated(points: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """(..., 3) points, rotated anticlockwise about z by fractions of a turn."""
    level = (points[..., 0] + 1j * points[..., 1]) * np.exp(2j * np.pi * turns)
    return np.stack(np.broadcast_arrays(level.real, level.imag, points[..., 2]), axis=-1)
