"""Cameras as a robot carries them: aimed by angles, with a calibrated lens, alone or as a stereo pair."""

from dataclasses import dataclass, replace

import numpy as np

from hexterra.scene.camera import Camera
from hexterra.scene.directions import direction
from hexterra.scene.placement import TARGET_M

Range = tuple[float, float]
"""The least and the greatest of some values, which may be equal."""


def aimed_camera(eye: np.ndarray, heading: float, pitch: float, fov: float) -> Camera:
    """A level camera, from degrees clockwise from north and above the horizon."""
    if abs(pitch) == 90:  # A vertical axis has no heading, so the camera turns by rolling.
        up = np.sign(pitch)
        return Camera(tuple(eye), tuple(eye + np.array([0, 0, up * TARGET_M])), fov, roll=-up * heading)
    return Camera(tuple(eye), tuple(eye + TARGET_M * direction(*np.radians([heading, pitch]))), fov)


@dataclass(frozen=True, slots=True)
class Rig:
    """What takes the pictures at each pose.

    Attributes:
        lens: A camera whose lens replaces each pose's own.
        baseline_m: How far to the right a second camera stands, if there is one.
    """

    lens: Camera | None = None
    baseline_m: float | None = None

    def cameras(self, pose: Camera) -> list[Camera]:
        """The one at the pose, then any to its right. A pair is rectified: both have the same axes."""
        left = replace(self.lens, eye=pose.eye, target=pose.target, roll=pose.roll) if self.lens else pose
        if self.baseline_m is None:
            return [left]
        step = self.baseline_m * left.axes[0]
        return [left, replace(left, eye=tuple(left.eye + step), target=tuple(left.target + step))]
