"""Take the steps out of an 8-bit heightmap, moving no post further than rounding did."""

from dataclasses import replace

import numpy as np

from hexterra.terrain.reading.grid import Grid, length, shifted, slices

# Broad terraces first, then the traces that each pass leaves of the one before.
_REACHES = (16, 8, 4, 2, 2, 1, 1)
_BLOCK_COLUMNS = 512


def without_terraces(grid: Grid, tolerance: float) -> Grid:
    """The grid smoothed as far as it can be while each post stays within `tolerance` of its value."""

    def read(rows: slice, columns: slice) -> np.ndarray:
        margin = sum(_REACHES)
        levels, missing = grid.around(rows, columns, margin)
        # Turned about the edge, a slope goes on straight.
        levels = np.pad(levels, missing, mode="reflect", reflect_type="odd")
        smooth = np.empty((length(rows), length(columns)), np.float32)
        for block in slices(length(columns), _BLOCK_COLUMNS):  # Blocks that fit the processor's cache.
            wider = slice(block.start, shifted(block, 2 * margin).stop)
            smooth[:, block] = _smooth(levels[:, wider], np.float32(tolerance))
        return np.clip(smooth, 0, grid.white, out=smooth)

    return replace(grid, read=read)


def _smooth(levels: np.ndarray, tolerance: np.float32) -> np.ndarray:
    """Blur and clamp in turn (projection onto the set of surfaces that round to `levels`)."""
    heights, low, high = levels, levels - tolerance, levels + tolerance
    has_holes = np.isnan(levels).any()
    for reach in _REACHES:
        inner = slice(reach, -reach)
        across = heights[:, : -2 * reach] + heights[:, 2 * reach :] + 2 * heights[:, inner]
        blurred = (across[: -2 * reach] + across[2 * reach :] + 2 * across[inner]) * np.float32(1 / 16)
        if has_holes:
            np.copyto(blurred, heights[inner, inner], where=np.isnan(blurred))
        low, high = low[inner, inner], high[inner, inner]
        heights = np.minimum(np.maximum(blurred, low, out=blurred), high, out=blurred)
    return heights
