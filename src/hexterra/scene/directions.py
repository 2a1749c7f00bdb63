"""Directions in the world, from compass angles."""

import numpy as np
from numpy.typing import ArrayLike


def direction(heading: ArrayLike, pitch: ArrayLike) -> np.ndarray:
    """(..., 3) world unit vectors, from radians clockwise from north and above the horizon."""
    level = np.cos(pitch)
    return np.stack([np.sin(heading) * level, np.cos(heading) * level, np.sin(pitch)], axis=-1)
