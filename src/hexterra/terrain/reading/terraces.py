"""Remove the terracing that quantisation leaves in an 8-bit heightmap.

A terrace is as wide as the ground takes to climb one step. So each place is blurred by about that
width: plains widely, mountainsides hardly at all. Each blur works on the last, at twice its radius (à trous).
"""

from dataclasses import replace

import numpy as np

from hexterra.terrain.reading.grid import Grid, length, shifted, slices

# Each blur's radius in posts, and the slope, in levels a post, at which its weight falls to 0. At half that
# slope its weight is 1. Fitted to quantised real terrain; the first is high, as a slope near 1 aliases.
_BLURS = ((2, 1.6), (4, 0.43), (8, 0.21), (16, 0.11))
_MARGIN = 2 + sum(radius for radius, _ in _BLURS)
_BLOCK_COLUMNS = 512  # So that a block stays in the processor's cache.


def without_terraces(grid: Grid, step: float) -> Grid:
    """The grid smoothed, with no post moved by more than the `step` between its levels."""

    def read(rows: slice, columns: slice) -> np.ndarray:
        levels, missing = grid.around(rows, columns, _MARGIN)
        # Odd reflection continues a slope past the edge.
        levels = np.pad(levels, missing, mode="reflect", reflect_type="odd")
        smooth = np.empty((length(rows), length(columns)), np.float32)
        for block in slices(length(columns), _BLOCK_COLUMNS):
            wider = slice(block.start, shifted(block, 2 * _MARGIN).stop)
            smooth[:, block] = step * _smooth(levels[:, wider] / step)
        return np.clip(smooth, 0, grid.white, out=smooth)

    return replace(grid, read=read)


def _smooth(steps: np.ndarray) -> np.ndarray:
    """All but the margin of `steps`, smoothed."""
    across, down = steps[1:-1, 2:] - steps[1:-1, :-2], steps[2:, 1:-1] - steps[:-2, 1:-1]
    slope = _blur(np.fmax(0.5 * np.sqrt(across * across + down * down), 1e-6), 1)
    blurred = _blur(_inner(steps, 1), 1)
    heights = _clamped(blurred, _inner(steps, 2), 0.5)
    for radius, steepest in _BLURS:
        slope, blurred, heights = _blur(slope, radius), _blur(blurred, radius), _inner(heights, radius)
        heights = heights + np.clip(steepest / slope - 1, 0, 1) * (blurred - heights)
    return _clamped(heights, _inner(steps, _MARGIN), 1.0)


def _blur(values: np.ndarray, radius: int) -> np.ndarray:
    """Weights of 1, 2, 1 at `radius` posts apart, both ways. A post that would draw on a hole is kept."""
    across = values[:, : -2 * radius] + values[:, 2 * radius :] + 2 * values[:, radius:-radius]
    blurred = (across[: -2 * radius] + across[2 * radius :] + 2 * across[radius:-radius]) * (1 / 16)
    np.copyto(blurred, _inner(values, radius), where=np.isnan(blurred))
    return blurred


def _inner(values: np.ndarray, margin: int) -> np.ndarray:
    return values[margin:-margin, margin:-margin]


def _clamped(values: np.ndarray, anchors: np.ndarray, most: float) -> np.ndarray:
    return anchors + np.clip(values - anchors, -most, most)
