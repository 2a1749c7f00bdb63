"""The geometry of looking: which way, and from how far."""

import numpy as np
from numpy.typing import ArrayLike


def direction(heading: ArrayLike, pitch: ArrayLike) -> np.ndarray:
    """(..., 3) world unit vectors, from radians clockwise from north and above the horizon."""
    level = np.cos(pitch)
    return np.stack([np.sin(heading) * level, np.cos(heading) * level, np.sin(pitch)], axis=-1)


def nearest_eye(across: np.ndarray, depth: np.ndarray, slope: float) -> tuple[float, float]:
    """Across and depth of the nearest eye that sees these points, `slope` being the tangent of half its view.

    The view's two sides, moved in until they touch the points, meet there.
    """
    upper, lower = (across - slope * depth).max(), (across + slope * depth).min()
    return (upper + lower) / 2, (lower - upper) / (2 * slope)
