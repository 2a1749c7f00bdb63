"""A terrain's posts at every level of detail. Level n keeps every 2ⁿ-th post, and the last."""

from dataclasses import dataclass

import numpy as np

from hexterra.errors import InputError
from hexterra.terrain.grids import coarser_count, pool, refine, spans, window
from hexterra.terrain.raster import Raster

PATCH_CELLS = 4
"""Cells along a patch's side. The top level fits in one patch."""

_STRIP_ROWS = 256


@dataclass(frozen=True, slots=True)
class Pyramid:
    """Heights in metres, finest level first.

    Attributes:
        heights: Finite everywhere: holes hold a smooth stand-in, so that a coarse mesh can span them.
        missing: True at posts with no data. Empty if there are none.
        height_range: The lowest and highest posts that have data.
    """

    heights: list[np.ndarray]
    missing: list[np.ndarray]
    height_range: tuple[float, float]

    def known(self, level: int, rows: tuple[int, int], columns: tuple[int, int]) -> np.ndarray:
        """A window of heights, with NaN in holes and past the edges."""
        heights = window(self.heights[level], rows, columns, np.nan)
        if not self.missing:
            return heights
        return np.where(window(self.missing[level], rows, columns), np.float32("nan"), heights)

    def level_within(self, posts: int) -> int:
        """The finest level that has at most `posts` posts in all."""
        return next(level for level, grid in enumerate(self.heights) if grid.size <= posts)


def build_pyramid(raster: Raster, *, fill_voids: bool = False) -> Pyramid:
    """Read `raster` once, from north to south."""
    finest = np.empty(raster.shape, np.float32)
    low, high, has_holes = np.inf, -np.inf, False
    for start, stop in spans(len(finest), _STRIP_ROWS):
        finest[start:stop] = strip = raster.read_rows(start, stop)
        low, high = np.fmin(low, np.fmin.reduce(strip, None)), np.fmax(high, np.fmax.reduce(strip, None))
        has_holes = has_holes or bool(np.isnan(strip).any())
    if low > high:
        raise InputError(
            f"{raster.name} has no data at any post; check the no-data value, or crop elsewhere."
        )

    heights = [finest]
    missing = [np.isnan(finest)] if has_holes and not fill_voids else []
    while max(heights[-1].shape) > PATCH_CELLS + 1:
        heights.append(_coarser(heights[-1], spread=has_holes))
        if missing:
            missing.append(_coarser(missing[-1], spread=False))
    if has_holes:
        _fill_downward(heights)
    return Pyramid(heights, missing, (float(low), float(high)))


def _coarser(fine: np.ndarray, *, spread: bool) -> np.ndarray:
    """The next level. With `spread`, a NaN post takes the mean of its neighbours that have data."""
    coarse = np.empty([coarser_count(posts) for posts in fine.shape], fine.dtype)
    for start, stop in spans(len(coarse), _STRIP_ROWS):
        around = window(fine, (2 * start - 1, 2 * stop), (-1, 2 * coarse.shape[1]))
        posts = around[1::2, 1::2]
        if spread:
            has_data = ~np.isnan(around)
            count = pool(has_data.astype(np.float32), 3, 2, np.add)
            with np.errstate(invalid="ignore"):
                posts = np.where(np.isnan(posts), pool(np.nan_to_num(around), 3, 2, np.add) / count, posts)
        coarse[start:stop] = posts
    return coarse


def _fill_downward(heights: list[np.ndarray]) -> None:
    """Give each NaN post the height of the level above (Gortler et al. 1996, "The Lumigraph")."""
    top = heights[-1]
    top[:] = np.where(np.isnan(top), np.nanmean(top), top)
    for coarse, fine in zip(heights[:0:-1], heights[-2::-1], strict=True):
        # Where the count is even, the last post is the coarse level's last, not a midpoint.
        rows, columns = (np.append(np.arange(n - 1), 2 * (n // 2)) for n in fine.shape)
        for start, stop in spans(len(fine), _STRIP_ROWS):
            strip = fine[start:stop]
            if np.isnan(strip).any():
                above = refine(np.asarray(coarse[start // 2 : stop // 2 + 1]))
                fine[start:stop] = np.where(
                    np.isnan(strip), above[rows[start:stop] - start][:, columns], strip
                )
