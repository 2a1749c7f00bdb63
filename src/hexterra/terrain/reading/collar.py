"""Tell a border of zeros, which a program filled in for no data, from a sea at 0 m.

Land comes down to a sea. A collar ends in a wall that is as high as the land.
"""

from dataclasses import replace

import numpy as np

from hexterra.terrain.reading.grid import Grid, slices
from hexterra.terrain.reading.job import ReadJob

_SMALL_POSTS = 2**20
_STRIP_POSTS = 2**22
_MOST_RIM_POSTS = 4000
_WALL_M = 150.0  # Hardly any coast rises so far in one cell, along much of its length.
_FRAME_WALL_M = 20.0  # For zeros that frame the grid on every side.
_WALL_STEPS = 5  # A wall is also higher than this many of the steps between posts inland.
_LEAST_WALL_SHARE = 0.3
_ZONES = 64


def without_zero_collar(grid: Grid, job: ReadJob) -> Grid:
    """The grid with holes in place of a collar. Zeros that are nearer to a coast than to a wall stay."""
    if min(grid.shape) < 5:
        return grid
    on_border, in_all_corners = _zeros_on_border(grid)
    if not on_border:
        return grid
    rim, zero_share, is_flat = _rim(grid)
    if not len(rim):
        return grid
    heights, step = rim[:, 2], np.median(rim[:, 3])
    # A frame leaves most of the grid to the ground, in one piece; buildings on level ground do not.
    is_frame = in_all_corners and zero_share < 0.55 and len(rim) < 3 * sum(grid.shape)
    wall_m = max(_FRAME_WALL_M if is_frame else _WALL_M, _WALL_STEPS * step)
    if np.mean(heights > wall_m) < _LEAST_WALL_SHARE or (is_flat and not is_frame):
        return grid

    rim = rim[:: len(rim) // _MOST_RIM_POSTS + 1]
    is_coast = rim[:, 2] <= np.clip(2 * np.maximum(rim[:, 3], step), _FRAME_WALL_M / 2, wall_m)
    is_hole = np.ones((_ZONES, _ZONES), bool)
    if is_coast.mean() > 0.05:
        zone_rows, zone_columns = ((np.arange(_ZONES) + 0.5) * count / _ZONES for count in grid.shape)
        for zones, row in zip(is_hole, zone_rows, strict=True):
            zones[:] = ~is_coast[np.hypot(rim[:, 0] - row, rim[:, 1] - zone_columns[:, None]).argmin(axis=1)]
    job.note("A border of zeros was taken as no data, since the ground ends high above it (--nodata nan).")

    def read(rows: slice, columns: slice) -> np.ndarray:
        values = grid.read(rows, columns)
        zones = (
            np.arange(span.start, span.stop) * _ZONES // count
            for span, count in zip((rows, columns), grid.shape, strict=True)
        )
        values[(values == 0) & is_hole[np.ix_(*zones)]] = np.nan
        return values

    return replace(grid, read=read)


def _zeros_on_border(grid: Grid) -> tuple[bool, bool]:
    """Whether there are any, and whether all four corners are. Of a large grid, only the corners are read."""
    rows, columns = grid.shape
    if rows * columns <= _SMALL_POSTS:
        zero = grid.read(slice(0, rows), slice(0, columns)) == 0
        return bool(zero[[0, -1]].any() or zero[:, [0, -1]].any()), bool(
            zero[:: rows - 1, :: columns - 1].all()
        )
    corners = [
        grid.read(slice(row, row + 1), slice(column, column + 1)) == 0
        for row in (0, rows - 1)
        for column in (0, columns - 1)
    ]
    return bool(np.any(corners)), bool(np.all(corners))


def _rim(grid: Grid) -> tuple[np.ndarray, float, bool]:
    """The posts beside a zero, the share of posts that are zero, and whether all others have one height.

    Each of the first is its row, its column, its distance from 0 m, and the step between two posts inland.
    """
    found, zeros, low, high = [], 0, np.inf, -np.inf
    for rows in slices(grid.shape[0], max(_STRIP_POSTS // grid.shape[1], 16)):
        top = max(rows.start - 3, 0)
        strip = grid.read(slice(top, rows.stop), slice(0, grid.shape[1]))
        zero = strip == 0
        land = ~zero & ~np.isnan(strip)
        zeros += int(np.count_nonzero(zero[rows.start - top :]))
        low, high = strip.min(where=land, initial=low), strip.max(where=land, initial=high)
        for inward in np.array([[0, 1], [0, -1], [1, 0], [-1, 0]]) if zero.any() else ():
            posts = np.argwhere(land & np.roll(zero, inward, (0, 1)))
            ends = np.hstack([posts - inward, posts + 2 * inward])
            posts = posts[((ends >= 0) & (ends < strip.shape * 2)).all(axis=1)]
            edge, near, far = (strip[tuple((posts + count * inward).T)] for count in range(3))
            found.append(np.column_stack([posts + (top, 0), np.abs(edge), np.nan_to_num(np.abs(far - near))]))  # noqa: RUF005
        so_far = np.concatenate([np.empty((0, 4)), *found])
        if len(so_far) > _MOST_RIM_POSTS and np.mean(so_far[:, 2] > _FRAME_WALL_M) < 0.1:
            return so_far[:0], 0.0, False  # It is plainly a coast, so the rest need not be read.
        found = [so_far[:: len(so_far) // 10**6 + 1]]
    return found[0], zeros / (grid.shape[0] * grid.shape[1]), bool(low == high)
