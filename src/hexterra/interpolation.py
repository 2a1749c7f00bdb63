"""Curves between values, for every package that works on arrays."""

import numpy as np


def smoothstep(low: float, high: float, value: np.ndarray | float) -> np.ndarray:
    """0 at `low`, 1 at `high`, and level at both. `low` may be the greater."""
    t = np.clip((value - low) / (high - low), 0, 1)
    return t * t * (3 - 2 * t)


def catmull_rom_weights(t: np.ndarray) -> tuple[np.ndarray, ...]:
    """The weights of four evenly spaced values, a share `t` of the way from the second to the third."""
    return (
        t * (t * (2 - t) - 1) / 2,
        (t * t * (3 * t - 5) + 2) / 2,
        t * (t * (4 - 3 * t) + 1) / 2,
        t * t * (t - 1) / 2,
    )
