"""What a terrain is like as a whole, which its default look is scaled to."""

from dataclasses import dataclass

import numpy as np

from hexterra.terrain.pyramid.heights import Pyramid


@dataclass(frozen=True, slots=True)
class Statistics:
    """Measured on a coarse level, without exaggeration.

    Attributes:
        elevations_m: Twenty quantiles, from the 2.5th percentile to the 97.5th.
        slope: The root mean square of the rise over the run.
    """

    elevations_m: np.ndarray
    slope: float


def measure_statistics(pyramid: Pyramid, cell_size: tuple[float, float]) -> Statistics:
    """It reads at most 160² posts."""
    level = pyramid.level_within(160 * 160)
    heights = np.asarray(pyramid.heights[level], np.float64)
    rises = (np.diff(heights, axis=1) / cell_size[0], np.diff(heights, axis=0) / cell_size[1])
    slope = np.sqrt(sum(np.mean(rise**2) for rise in rises)) / 2**level
    ranked = np.sort(heights, axis=None)
    return Statistics(ranked[(np.linspace(0.025, 0.975, 20) * len(ranked)).astype(int)], float(slope))
