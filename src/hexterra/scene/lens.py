"""How a lens maps directions to its image plane, and back.

Directions are in the camera's axes: x right, y down and z ahead. The image plane is in focal lengths from
where the view axis meets it. The pinhole and the fisheye follow OpenCV's `calib3d`.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from hexterra.errors import InputError

LensName = Literal["pinhole", "fisheye", "panorama"]

_WIDEST = np.radians(89.99)  # Off the axis. OpenCV's models end short of a right angle.
_COEFFICIENTS = {
    "pinhole": ((4, 5, 8), "k1, k2, p1, p2, then perhaps k3, then perhaps k4, k5, k6"),
    "fisheye": ((4,), "k1, k2, k3, k4"),
    "panorama": ((), "none"),
}
_CLOSE_ENOUGH = 1e-7  # Focal lengths.


@dataclass(frozen=True)
class Lens:
    """A projection and its distortion. A panorama is equirectangular, and its depth is the distance."""

    name: LensName
    distortion: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        counts, expected = _COEFFICIENTS[self.name]
        if self.distortion and len(self.distortion) not in counts:
            raise InputError(
                f"distortion has {len(self.distortion)} numbers; a {self.name} takes {expected}."
            )

    def depth(self, offsets: np.ndarray) -> np.ndarray:
        """What a depth map holds for (..., 3) offsets from the eye."""
        return np.linalg.norm(offsets, axis=-1) if self.name == "panorama" else offsets[..., 2]

    def to_image(self, offsets: np.ndarray) -> np.ndarray:
        """The (..., 2) places of (..., 3) offsets. NaN for those that the lens cannot see."""
        x, y, z = np.moveaxis(offsets, -1, 0)
        if self.name == "panorama":
            return np.stack([np.arctan2(x, z), np.arctan2(y, np.hypot(x, z))], axis=-1)
        angle, around = np.arctan2(np.hypot(x, y), z), np.exp(1j * np.arctan2(y, x))
        angle = np.where(angle <= self._radial_table[0][-1], angle, np.nan)
        place = self._radius(angle) * around + self._tangential(np.tan(angle) * around)
        return np.stack([place.real, place.imag], axis=-1)

    def to_directions(self, places: np.ndarray) -> np.ndarray:
        """The (..., 3) unit vectors of (..., 2) places. One outside the image circle gets the rim's."""
        x, y = np.moveaxis(places, -1, 0)
        if self.name == "panorama":
            return np.stack([np.sin(x) * np.cos(y), np.sin(y), np.cos(x) * np.cos(y)], axis=-1)
        # The radial part is inverted by its table, and the small tangential part by iteration.
        (angles, radii), place, shift = self._radial_table, x + 1j * y, np.zeros(1)
        for _ in range(100):
            radius = np.abs(radial := place - shift)
            angle, around = np.interp(radius, radii, angles), radial * (1 / np.maximum(radius, 1e-30))
            shift, last_shift = self._tangential(np.tan(angle) * around), shift
            if not (np.abs(shift - last_shift) > _CLOSE_ENOUGH).any():
                break
        return np.stack([np.sin(angle) * around.real, np.sin(angle) * around.imag, np.cos(angle)], axis=-1)

    def covers(self, places: np.ndarray) -> np.ndarray:
        """Whether each place is within the image circle, which only a fisheye has."""
        return np.linalg.norm(places, axis=-1) <= (
            self._radial_table[1][-1] if self.name == "fisheye" else np.inf
        )

    def check_picture(self, first: np.ndarray, last: np.ndarray) -> None:
        """Refuse a lens that folds over itself in the picture that has these two corners."""
        if not self.distortion:
            return
        places = np.stack(np.meshgrid(*np.linspace(first, last, 17).T), axis=-1)
        if self._radial_table[0][-1] == _WIDEST:
            places = places[self.covers(places)]
        found = self.to_image(self.to_directions(places))
        if not (np.abs(found - places) < 1e-4).all():
            raise InputError(
                f"The lens folds over itself: with distortion {self.distortion}, no direction or more than "
                f"one lands on the picture's edge. Check that it holds {_COEFFICIENTS[self.name][1]}, and "
                "that the picture has the size that was calibrated; or calibrate with fewer terms."
            )

    def _radius(self, angle: np.ndarray) -> np.ndarray:
        """How far from the centre a ray at this angle to the axis lands."""
        if self.name == "fisheye":
            return angle * np.polyval((*self.distortion[::-1], 1), angle**2)
        k1, k2, _, _, k3, *divisor = (*self.distortion, 0, 0, 0, 0, 0, 0, 0, 0)[:8]
        tangent = np.tan(angle)
        return tangent * np.polyval((k3, k2, k1, 1), tangent**2) / np.polyval((*divisor[::-1], 1), tangent**2)

    def _tangential(self, place: np.ndarray) -> np.ndarray:
        """The shift of an undistorted place, both as x + iy."""
        if self.name == "fisheye" or not any(self.distortion[2:4]):
            return np.zeros(1)
        p = complex(self.distortion[3], self.distortion[2])
        return place * (2 * p * place.conj() + p.conjugate() * place)

    @cached_property
    def _radial_table(self) -> tuple[np.ndarray, np.ndarray]:
        """Angles and their radii, for as long as those grow."""
        angles = np.linspace(0, _WIDEST, 8192)
        radii = self._radius(angles)
        count = 1 + np.append(np.diff(radii) > 0, False).argmin()
        return angles[:count], radii[:count]
