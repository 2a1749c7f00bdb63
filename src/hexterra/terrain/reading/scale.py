"""The scale of heightmaps that carry none: the user's, or one that looks like mountains."""

import math
from dataclasses import dataclass

import numpy as np

from hexterra.terrain.reading.grid import Grid, extremes
from hexterra.terrain.reading.job import ReadJob
from hexterra.terrain.reading.terraces import without_terraces

_WIDTH_M = 10_000.0
# Real high mountains: 30 km around Everest, the mean slope is 0.6 and the relief 0.16 of the width.
_MEAN_SLOPE = 0.5
_MOST_RELIEF_PER_WIDTH = 0.18


@dataclass(frozen=True, slots=True)
class SampleStatistics:
    """What samples of a grid show: the extremes, and the mean rise across one cell."""

    low: float
    high: float
    rise: float

    @classmethod
    def of(cls, samples: list[np.ndarray], side: int) -> "SampleStatistics":
        """Measure windows of a grid that has `side` posts along its longer side."""
        stride = min(max(side // 256, 1), 32)  # So that noise and terraces do not count as slope.
        coarse = [sample[::stride, ::stride] for sample in samples]
        rises = np.concatenate([np.hypot(np.diff(c)[1:], np.diff(c, axis=0)[:, 1:]).ravel() for c in coarse])
        rises = rises[rises > 0]  # Nor should holes, or the sea around an island.
        low, high = extremes(np.array([extremes(sample) for sample in samples]))
        return cls(low, high, float(rises.mean()) / stride if rises.size else 0.0)

    def natural_cell(self, side: int) -> float | None:
        """The cell size, in the values' unit, at which the ground looks natural. None if it is flat."""
        if not self.high > self.low:
            return None
        return max(self.rise / _MEAN_SLOPE, (self.high - self.low) / (_MOST_RELIEF_PER_WIDTH * (side - 1)))


def scale_heightmap(grid: Grid, job: ReadJob, *, from_file: bool) -> tuple[Grid, tuple[float, float]]:
    """Metres and a cell size for a grid that is not on a map."""
    options, side = job.options, max(grid.shape)
    samples = grid.samples()
    statistics = SampleStatistics.of(samples, side)
    is_levels = from_file and not options.z_unit and _white(grid, statistics) is not None
    natural = statistics.natural_cell(side)
    cell_m = (
        math.sqrt(math.prod(options.cell_size))
        if options.cell_size
        else _three_figures(_WIDTH_M / (side - 1))
    )
    gain = 1.0
    if options.height_range:
        grid, gain = _stretched(grid, samples, statistics, options.height_range)
    elif is_levels:
        white = _white(grid, statistics) or 1.0
        top_m = _three_figures(
            white * cell_m / natural if natural else _MOST_RELIEF_PER_WIDTH * cell_m * (side - 1)
        )
        grid, gain = _stretched(grid, samples, statistics, (0.0, top_m))
        job.note(
            f"It has no scale of height; black was taken as 0 m and white as {top_m:g} m (--height-range)."
        )
    if options.cell_size:
        return grid, options.cell_size
    if natural and (options.height_range or not is_levels):
        cell_m = _three_figures(natural * gain)
    job.note(f"It has no cell size; posts were taken to be {cell_m:g} m apart (--cell-size).")
    return grid, (cell_m, cell_m)


def stretch_to_range(grid: Grid, height_range: tuple[float, float]) -> Grid:
    """A grid on a map, stretched to the heights that the user gives."""
    samples = grid.samples()
    return _stretched(grid, samples, SampleStatistics.of(samples, max(grid.shape)), height_range)[0]


def _white(grid: Grid, statistics: SampleStatistics) -> float | None:
    """White's value if the grid is a picture. Terrain generators save floats from 0 to 1."""
    return grid.white or (1.0 if statistics.low >= -0.01 and statistics.high <= 1.01 else None)


def _stretched(
    grid: Grid, samples: list[np.ndarray], statistics: SampleStatistics, height_range: tuple[float, float]
) -> tuple[Grid, float]:
    """Black to white, or else lowest to highest, as `height_range`; and the metres in one level."""
    black, white = 0.0, _white(grid, statistics)
    if white is None:
        black, white = extremes(np.array([extremes(strip) for strip in grid.strips()]))
    if step := _coarse_step(grid, samples):
        # JPEG's own errors, at the usual qualities, are a level or two.
        grid = without_terraces(grid, step * (2 if grid.lossy else 1))
    gain = (height_range[1] - height_range[0]) / (white - black) if white > black else 1.0
    return grid.rescaled(gain, height_range[0] - black * gain), gain


def _coarse_step(grid: Grid, samples: list[np.ndarray]) -> int | None:
    """The step between levels, if there are only 256: in 8 bits, or in 8 bits saved as 16."""
    if grid.white == 255:
        return 1
    if grid.white != 65535:
        return None
    levels = np.concatenate([sample[np.isfinite(sample)] for sample in samples]).astype(np.int32)
    used = np.flatnonzero(np.bincount(levels))
    step = int(np.gcd.reduce(used))
    return step if step in (256, 257) and len(used) >= 16 else None


def _three_figures(value: float) -> float:
    """Rounded, so that a note can state the value exactly."""
    return float(f"{value:.3g}")
