"""A terrain's posts at every level of detail. Level n keeps every 2ⁿ-th post, and the last."""

import math
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np

from hexterra.errors import InputError
from hexterra.files.file_grid import AnyGrid
from hexterra.files.grid_store import GridStore
from hexterra.files.progress import Advance, progress
from hexterra.terrain.grids import blocks, coarser_count, put, spans, window
from hexterra.terrain.pyramid.voids import fill_plainly, fill_smoothly, spread
from hexterra.terrain.raster import HeightRaster

_STRIP_ROWS, _STRIP_POSTS = 256, 2**23
_BLOCK = (128, 1024)
_LONGEST_SIDE = 8200  # OpenGL 4.1 promises textures of 16384 a side.


@dataclass(frozen=True, slots=True)
class Pyramid:
    """Heights in metres, finest level first. A large level is a `FileGrid`: read it by window or by post.

    Attributes:
        heights: Finite everywhere: holes hold a smooth stand-in, so that a coarse mesh can span them.
        missing: True at posts with no data. Empty if there are none.
        height_range: The lowest and highest posts that have data.
        extent: The first and the last row that have data, then the first and the last column.
        checksum: Of the posts as they were read.
    """

    heights: tuple[AnyGrid, ...]
    missing: tuple[AnyGrid, ...]
    height_range: tuple[float, float]
    extent: tuple[int, int, int, int]
    checksum: int

    def known(self, level: int, rows: tuple[int, int], columns: tuple[int, int]) -> np.ndarray:
        """A window of heights, with NaN in holes and past the edges."""
        heights = window(self.heights[level], rows, columns, np.nan)
        if not self.missing:
            return heights
        return np.where(window(self.missing[level], rows, columns), np.float32("nan"), heights)

    def level_within(self, posts: int) -> int:
        """The finest level that has at most `posts` posts in all, and that fits in one texture."""
        return next(
            level
            for level, grid in enumerate(self.heights)
            if grid.size <= posts and max(grid.shape) <= _LONGEST_SIDE
        )


def build_pyramid(
    raster: HeightRaster, store: GridStore | None = None, *, fill_voids: bool = False
) -> Pyramid:
    """Read `raster` once, from north to south, into grids from `store`."""
    store, name, shapes = store or GridStore(), Path(raster.name).name, [raster.shape]
    while max(shapes[-1]) > 3 or len(shapes) < 2:  # The top level fits in one node of the quadtree.
        shapes.append((coarser_count(shapes[-1][0]), coarser_count(shapes[-1][1])))
    heights = tuple(store.zeros(shape) for shape in shapes)
    missing: tuple[AnyGrid, ...] = ()
    low, high, has_holes, checksum = np.inf, -np.inf, False, 0
    empty_rows, empty_columns = np.ones(raster.shape[0], bool), np.ones(raster.shape[1], bool)
    posts, columns = sum(map(math.prod, shapes)), (0, raster.shape[1])

    with progress(f"Reading {name}", posts) as advance:
        for rows in spans(raster.shape[0], min(_STRIP_ROWS, _STRIP_POSTS // columns[1])):
            strip = np.ascontiguousarray(raster.read_rows(*rows), np.float32)
            put(heights[0], rows, columns, strip)
            low, high = np.fmin(low, np.fmin.reduce(strip, None)), np.fmax(high, np.fmax.reduce(strip, None))
            checksum = zlib.crc32(strip.view(np.uint32).sum(axis=1, dtype=np.uint32).data, checksum)
            if (void := np.isnan(strip)).any():
                has_holes = True
                if not fill_voids:
                    missing = missing or tuple(store.zeros(shape, bool) for shape in shapes)
                    put(missing[0], rows, columns, void)
            empty_rows[slice(*rows)] = void.all(axis=1) & (not fill_voids)
            empty_columns &= void.all(axis=0) & (not fill_voids)
            advance(strip.size)
        if low > high:
            raise InputError(
                f"{raster.name} has no data at any post; check the no-data value, or crop elsewhere."
            )
        _thin_upward(heights, advance, partial(spread, only_islands=fill_voids) if has_holes else None)

    if has_holes:
        with progress(f"Spanning the voids of {name}", 2 * posts - heights[0].size) as advance:
            if fill_voids:
                fill_smoothly(heights, raster.cell_size, (low, high), advance)
            else:
                fill_plainly(heights, advance)
            _thin_upward(missing or heights, advance)
    (top, bottom), (left, right) = (
        np.flatnonzero(~empty)[[0, -1]].tolist() for empty in (empty_rows, empty_columns)
    )
    return Pyramid(heights, missing, (float(low), float(high)), (top, bottom, left, right), checksum)


def _thin_upward(levels: tuple[AnyGrid, ...], advance: Advance, thin: Callable | None = None) -> None:
    """Make each level from the last. `thin` replaces plain choosing, and gets a margin of two posts."""
    for fine, coarse in pairwise(levels):
        for rows, columns in blocks(coarse.shape, _BLOCK):
            around = window(fine, *((2 * start - 2, 2 * stop + 1) for start, stop in (rows, columns)))
            put(coarse, rows, columns, posts := thin(around) if thin else around[2:-2:2, 2:-2:2])
            advance(posts.size)
