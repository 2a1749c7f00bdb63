"""Between sRGB, as in files and arrays, and linear light (IEC 61966-2-1)."""

import numpy as np
from numpy.typing import ArrayLike


def linear_from_srgb(srgb: ArrayLike) -> np.ndarray:
    """Decode values from 0 to 1. Anything outside is clipped."""
    value = np.clip(srgb, 0.0, 1.0)
    return np.where(value <= 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)


def srgb_from_linear(linear: ArrayLike) -> np.ndarray:
    """Encode values from 0 to 1. Anything outside is clipped."""
    value = np.clip(linear, 0.0, 1.0)
    return np.where(value <= 0.0031308, value * 12.92, 1.055 * value ** (1 / 2.4) - 0.055)
