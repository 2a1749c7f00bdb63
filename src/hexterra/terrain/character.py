"""What a terrain is like as a whole, which its default look is scaled to."""

from dataclasses import dataclass

import numpy as np

from hexterra.terrain.pyramid import Pyramid


@dataclass(frozen=True, slots=True)
class Character:
    """Measured on a coarse level, without exaggeration.

    Attributes:
        elevations_m: The middles of twenty equal shares of the ground, from the lowest.
        slope: The root mean square of the rise over the run.
    """

    elevations_m: np.ndarray
    slope: float


def measure_character(pyramid: Pyramid, cell_size: tuple[float, float]) -> Character:
    """It reads at most 160² posts."""
    level = pyramid.level_within(160 * 160)
    heights = np.asarray(pyramid.heights[level], np.float64)
    rises = (np.diff(heights, axis=1) / cell_size[0], np.diff(heights, axis=0) / cell_size[1])
    slope = np.sqrt(sum(np.mean(rise**2) for rise in rises)) / 2**level
    ranked = np.sort(heights, axis=None)
    return Character(ranked[(np.linspace(0.025, 0.975, 20) * len(ranked)).astype(int)], float(slope))
