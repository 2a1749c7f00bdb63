"""A grid's heights on another lattice, in the same coordinate system or another.

rasterio.warp, with a second warp to clamp its overshoot, takes 1.6 times as long between two coordinate
systems, and misplaces posts twenty times as far.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from affine import Affine

from hexterra.interpolation import catmull_rom_weights
from hexterra.terrain.crs import is_geographic, near_longitude, reproject_points
from hexterra.terrain.reading.grid import Grid, extremes, length, shifted, slices
from hexterra.terrain.reading.job import ReadJob

_BLOCK_ROWS, _BLOCK_COLUMNS = 256, 1024
_CHUNK_POSTS = 2**14  # Sixteen taps of this many stay in the processor's cache.
_TOLERANCE_CELLS = 0.01


class Lattice(NamedTuple):
    """Where a `Grid`'s posts lie."""

    shape: tuple[int, int]
    transform: Affine
    crs: str | None

    def places_in(self, other: "Lattice", rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """(2, ...) rows and columns of the other lattice, for some of this one. Whole numbers are posts."""
        x, y = reproject_points(self.crs, other.crs, *self.transform @ (columns + 0.5, rows + 0.5))
        if is_geographic(other.crs):
            middle, _ = other.transform @ (other.shape[1] / 2, other.shape[0] / 2)
            x = near_longitude(x, middle)
        return np.array((~other.transform @ (x, y))[::-1]) - 0.5

    def window_in(self, other: "Lattice", rows: slice, columns: slice) -> np.ndarray:
        """The same for every post of a window, within a hundredth of a cell."""
        # Projecting is slow, so do it on the coarsest lattice on which the mapping is nearly linear.
        for step in (32, 8, 1):
            lines = (np.arange(span.start, span.stop + 2 * step, step) for span in (rows, columns))
            nodes = self.places_in(other, *np.meshgrid(*lines, indexing="ij"))
            bend = max(np.abs(np.diff(nodes, 2, axis)).max() for axis in (1, 2))
            if bend / 8 < _TOLERANCE_CELLS:
                break
        return _between(nodes, step)[:, : length(rows), : length(columns)]


def resampled(source: Grid, job: ReadJob, shape: tuple[int, int], transform: Affine, crs: str | None) -> Grid:
    """The source's surface at new posts. A new post has data where the nearest old one has."""
    source = source.with_random_access(job)
    old, new = Lattice(source.shape, source.affine, source.crs), Lattice(shape, transform, crs)

    def read(rows: slice, columns: slice) -> np.ndarray:
        heights = np.empty((length(rows), length(columns)), np.float32)
        for r, c in blocks((length(rows), length(columns))):
            at = new.window_in(old, shifted(r, rows.start), shifted(c, columns.start))
            heights[r, c] = sample(source, *at)
        return heights

    return Grid(shape=shape, read=read, transform=transform, crs=crs, sequential=True)


def blocks(shape: tuple[int, int]) -> Iterator[tuple[slice, slice]]:
    """A grid's rows and columns, in windows of a size that resamples quickly."""
    return product(slices(shape[0], _BLOCK_ROWS), slices(shape[1], _BLOCK_COLUMNS))


def _between(nodes: np.ndarray, step: int) -> np.ndarray:
    """Pairs of values at every post, interpolated from those at every `step`th."""
    if step == 1:
        return nodes
    shares = np.arange(step) / step
    across = (nodes[..., :-1, None] + np.diff(nodes)[..., None] * shares).reshape(2, nodes.shape[1], -1)
    down = across[:, :-1, None] + np.diff(across, axis=1)[:, :, None] * shares[:, None]
    return down.reshape(2, -1, across.shape[2])


def sample(source: Grid, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Heights at fractional rows and columns. NaN where the nearest post has no data."""
    heights = np.full(rows.shape, np.nan, np.float32)
    inside = (
        (rows >= -0.5)
        & (rows < source.shape[0] - 0.5)
        & (columns >= -0.5)
        & (columns < source.shape[1] - 0.5)
    )
    if not inside.any():
        return heights
    rows, columns = rows[inside], columns[inside]
    window = [slice(int(at.min() + 0.5), int(at.max() + 0.5) + 1) for at in (rows, columns)]
    margin = 3
    posts, missing = source.around(window[0], window[1], margin)
    posts = np.pad(posts, missing, constant_values=np.nan)
    rows -= window[0].start - margin
    columns -= window[1].start - margin
    voids = np.isnan(posts)
    extended = _extended(posts) if voids.any() else posts
    values = np.concatenate(
        [_cubic(extended, rows[at], columns[at]) for at in slices(len(rows), _CHUNK_POSTS)]
    )
    if voids.any():
        values = np.clip(values, *extremes(posts))
        values[voids[(rows + 0.5).astype(int), (columns + 0.5).astype(int)]] = np.nan
    heights[inside] = values
    return heights


def _extended(posts: np.ndarray) -> np.ndarray:
    """The ground extrapolated linearly for two posts into each void, so that edges keep their slope."""
    posts = posts.copy()
    for view in (posts, posts[::-1], posts.T, posts.T[::-1]):
        for _ in range(2):
            voids = np.isnan(view)
            rows, columns = np.nonzero(voids[:-2] & ~voids[1:-1])
            near, far = view[rows + 1, columns], view[rows + 2, columns]
            view[rows, columns] = np.where(np.isnan(far), near, 2 * near - far)
    return posts


def _cubic(posts: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Catmull-Rom, kept between the four nearest posts so that it does not ring at a cliff."""
    row, column = rows.astype(np.intp), columns.astype(np.intp)
    corner, flat, width = (row - 1) * posts.shape[1] + column - 1, posts.ravel(), posts.shape[1]
    taps = [[flat[i * width + j :].take(corner) for j in range(4)] for i in range(4)]
    across, down = (catmull_rom_weights(t.astype(np.float32)) for t in (columns - column, rows - row))
    heights = sum(
        w * sum(v * tap for v, tap in zip(across, line, strict=True))
        for w, line in zip(down, taps, strict=True)
    )
    nearest = np.array(taps[1][1:3] + taps[2][1:3])
    return np.clip(heights, nearest.min(axis=0), nearest.max(axis=0))
