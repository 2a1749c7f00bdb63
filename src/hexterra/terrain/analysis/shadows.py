"""Cast shadows, from one sweep across the heights along the sun."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hexterra.terrain.grids import spans

SUN_RADIUS_DEG = 0.7
"""Wider than the real disc, for the glow around it."""

OPEN_STEPS = 4
"""The clearance where nothing lies toward the sun, in steps of a ray. It only has to be clearly positive."""

_ROWS_AT_ONCE = 32


@dataclass(frozen=True, slots=True)
class Sweep:
    """The way that sunlight crosses a grid, turned so that it runs down the rows and to the right.

    Attributes:
        axes: Takes a step in (column, row) to the same step in the turned grid.
        drift: Columns that a ray moves for each row, from 0 to 1.
        step_m: Ground metres that it covers for each row.
        slopes: Its fall for each metre, from the sun's top edge (real) and bottom edge (imaginary).
    """

    axes: np.ndarray
    drift: float
    step_m: float
    slopes: complex

    @classmethod
    def along(cls, azimuth: float, elevation: float, cell_size: tuple[float, float]) -> "Sweep":
        """The sweep for a sun, in degrees, over cells of (dx, dy) metres."""
        away = np.array([-np.sin(np.radians(azimuth)), np.cos(np.radians(azimuth))]) / cell_size
        axes = np.diag(np.where(away < 0, -1, 1))[:: -1 if abs(away[0]) > abs(away[1]) else 1]
        across, down = axes @ away
        # Lit ground takes over the top edge's ray, so half shade falls within a cell of where the bottom
        # edge's shadow ends. That edge is therefore put at the sun's centre, which gives the true length.
        edges = np.tan(np.radians(np.clip(elevation + np.array([2, 0]) * SUN_RADIUS_DEG, -89, 89)))
        return cls(axes, across / down, 1 / down, complex(*edges))

    def turned(self, grid: np.ndarray) -> np.ndarray:
        """A view of `grid` in the sweep's direction."""
        across, down = self.axes.sum(axis=1)
        return (grid if self.axes[0, 0] else grid.T)[::down, ::across]

    def unturned(self, grid: np.ndarray) -> np.ndarray:
        """A north-up view of a turned grid."""
        across, down = self.axes.sum(axis=1)
        return grid[::down, ::across] if self.axes[0, 0] else grid[::down, ::across].T

    def clearance(self, heights: np.ndarray, spacing: int, exaggeration: float) -> np.ndarray:
        """World metres by which each post of a turned grid stands above the shadows cast onto it.

        `heights` are true elevations, `spacing` cells apart, with NaN in holes. The result is
        complex64, like `slopes`: ground is in full sun if both parts are positive, and in full shade if
        neither is. Complex `heights` give each edge of the sun a surface of its own.
        """
        result = np.empty(heights.shape, np.complex64)
        for start, strip in self.clearance_strips(heights, spacing, exaggeration):
            result[start : start + len(strip)] = strip
        return result

    def clearance_strips(
        self, heights: np.ndarray, spacing: int, exaggeration: float
    ) -> Iterator[tuple[int, np.ndarray]]:
        """The same a few rows at a time, each strip with the number of its first row."""
        rows, columns = heights.shape
        step_m = self.step_m * spacing
        fall = np.complex64(self.slopes * step_m)
        open_m = np.full(2 * columns, OPEN_STEPS * step_m, np.float32)  # NumPy is quicker with a row.
        shifts, fractions = np.divmod(np.arange(rows) * self.drift, 1)
        starts = (2 * (shifts[-1] - shifts)).astype(int).tolist()
        tops = np.full(2 * (columns + 1) + starts[0], np.nan, np.float32)
        gain = np.complex64(exaggeration if np.iscomplexobj(heights) else exaggeration * (1 + 1j))
        for start, stop in spans(rows, _ROWS_AT_ONCE):
            # The rays pass between posts. Compare there, and only then go back to the posts, so that
            # the same interpolation is on both sides and a valley does not shade itself.
            fraction = fractions[start:stop, None].astype(np.float32)
            posts = np.full((stop - start, columns + 2), np.nan, heights.dtype)
            # Copying in the grid's own order first keeps a transposed one within the processor's cache.
            posts[:, 1:-1] = heights[start:stop].copy(order="K")
            between = np.diff(posts)
            between *= fraction
            between += posts[:, :-1]
            on_rays = between * gain
            on_rays += np.arange(start, stop, dtype=np.float32)[:, None] * fall
            lifted = on_rays.view(np.float32)
            clear = np.empty_like(lifted)
            for line, out, first in zip(lifted, clear, starts[start:stop], strict=True):
                top = tops[first : first + len(line)]
                np.subtract(line, top, out=out)
                np.fmax(top, line, out=top)
            left, right = clear[:, :-2], clear[:, 2:]
            blended = left - right
            blended *= fraction
            blended += right
            # Beside a hole or the edge, one ray is enough.
            np.fmin(left, right, out=blended, where=np.isnan(blended))
            yield start, np.fmin(blended, open_m, out=blended).view(np.complex64)
