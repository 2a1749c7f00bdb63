"""Lookups on coarse levels of a terrain, whose cost is bounded whatever its size."""

import math
from dataclasses import dataclass

import numpy as np

from hexterra.terrain.terrain import Terrain

_SUMMIT_POSTS = 1100**2


@dataclass(frozen=True, slots=True)
class CoarseGrid:
    """A level of the pyramid in world metres: `x` of each column, `y` of each row, `z` with NaN in holes."""

    x: np.ndarray
    y: np.ndarray
    z: np.ndarray

    @classmethod
    def of(cls, terrain: Terrain, posts: int) -> "CoarseGrid":
        """The rectangle that has data, at the finest level that gives it at most `posts` posts."""
        top, bottom, left, right = terrain.pyramid.extent
        for level in range(len(terrain.pyramid.heights)):
            step = 2**level
            spans = [
                (first // step, math.ceil(last / step) + 1) for first, last in ((top, bottom), (left, right))
            ]
            if np.diff(spans).prod() <= posts:
                break
        rows, columns = (
            np.minimum(np.arange(*span) << level, finest - 1)
            for span, finest in zip(spans, terrain.shape, strict=True)
        )
        z = terrain.pyramid.known(level, *spans) * terrain.exaggeration
        return cls(*terrain.place_of(columns, rows), z)


def summit(terrain: Terrain, within: float = 1.0) -> np.ndarray:
    """World x, y and z of the highest post, in a middle part that spans `within` of each side.

    On a huge raster, only the surroundings of a coarse level's highest post are searched.
    """
    ground = CoarseGrid.of(terrain, _SUMMIT_POSTS)
    width_m, depth_m = np.multiply(terrain.size, within / 2 + 1e-9)
    z = np.where((np.abs(ground.x) <= width_m) & (np.abs(ground.y) <= depth_m)[:, None], ground.z, np.nan)
    row, column = _highest(z if np.isfinite(z).any() else ground.z)
    column, row = (round(float(place)) for place in terrain.post_at(ground.x[column], ground.y[row]))
    reach = 16 * (2 ** terrain.pyramid.level_within(_SUMMIT_POSTS) - 1)
    near = terrain.pyramid.known(0, (row - reach, row + reach + 1), (column - reach, column + reach + 1))
    down, right = _highest(near)
    elevation = np.nan_to_num(near[down, right], nan=terrain.pyramid.height_range[1])
    x, y = terrain.place_of(column - reach + right, row - reach + down)
    return np.array([x, y, float(elevation) * terrain.exaggeration])


def nearest_posts(
    terrain: Terrain, x: np.ndarray, y: np.ndarray, spacing_m: float
) -> tuple[np.ndarray, np.ndarray]:
    """World z of the nearest posts on a level no coarser than `spacing_m`, and whether they have data.

    Holes give the pyramid's smooth stand-in, and places outside give the border.
    """
    pyramid = terrain.pyramid
    level = min(int(np.log2(max(spacing_m / max(terrain.cell_size), 1))), len(pyramid.heights) - 1)
    heights = pyramid.heights[level]
    at = tuple(
        np.clip(np.rint(place / 2**level), 0, count - 1).astype(int)
        for place, count in zip(terrain.post_at(x, y)[::-1], heights.shape, strict=True)
    )
    known = ~pyramid.missing[level][at] if pyramid.missing else np.ones(at[0].shape, bool)
    return heights[at] * terrain.exaggeration, known


def _highest(z: np.ndarray) -> tuple[int, int]:
    """The row and column of the greatest value; of equals, the one nearest the middle."""
    rows, columns = np.divmod(np.flatnonzero(z == np.fmax.reduce(z, None)), z.shape[1])
    if not len(rows):
        return z.shape[0] // 2, z.shape[1] // 2
    best = np.hypot(rows - (z.shape[0] - 1) / 2, columns - (z.shape[1] - 1) / 2).argmin()
    return int(rows[best]), int(columns[best])
