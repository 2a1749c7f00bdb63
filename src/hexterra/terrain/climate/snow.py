"""Whether a terrain with no coordinates could carry snow, going by its form alone."""

import math

import numpy as np

_LEAST_RELIEF_M = 600
_MOST_SAMPLES = 128  # Along a side.


def sample_step(shape: tuple[int, int], most: int = _MOST_SAMPLES) -> int:
    """The posts from one sample to the next. It is a power of two, so a level of the pyramid holds them."""
    return 2 ** max(math.ceil(math.log2(max(shape) / most)), 0)


def could_carry_snow(samples_m: np.ndarray, land_m: tuple[float, float]) -> bool:
    """Whether the land stands high over its valleys, and rises to peaks rather than to a tableland.

    `samples_m` are every `sample_step`-th post, and `land_m` is the lowest and highest dry elevation.
    """
    low, high = land_m
    if not high - low >= _LEAST_RELIEF_M:
        return False
    z = samples_m[1:, 1:]
    rises, is_high = np.hypot(z - samples_m[:-1, 1:], z - samples_m[1:, :-1]), z > low + 0.7 * (high - low)
    on_top, on_flanks = (rises[where & ~np.isnan(rises)] for where in (is_high, ~is_high & (z > low)))
    if min(len(on_top), len(on_flanks)) <= 0.1 * z.size:
        return True
    return bool(np.median(on_top) > 0.4 * np.median(on_flanks))
