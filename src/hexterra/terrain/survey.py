"""Height bounds and errors for every patch of the quadtree, from the full-resolution posts.

A patch of level n spans 8 × 8 cells of the pyramid's level n. Below level 0 it lies within a few
cells of the data, and its error follows from how the surface bends there.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hexterra.terrain.grids import pool, refine, spans, window
from hexterra.terrain.pyramid import PATCH_CELLS, Pyramid
from hexterra.terrain.surface import cell_bounds

EASING = 1.2
"""A split eases in while a patch's error on screen grows from the tolerance to this many times it."""

# The driver picks each cell's diagonal, which moves its centre by a quarter of its twist. That part
# of a split cannot be eased, so it is held below 1 / 2.2 of the tolerance.
_TWIST_WEIGHT = 2.2
_BLOCK = (96, 384)  # Cells worked on at once: the temporaries stay in the processor's cache.


@dataclass(frozen=True, slots=True)
class Survey:
    """Tables of (error, lowest, highest) in metres.

    Attributes:
        levels: For each level, (rows, columns, 6): the patch's own three values, then those of its
            surroundings, which reach one patch further on each side. The surroundings' error is
            `EASING` times that of any finer patch that touches it, so a patch has finished splitting
            before a child or a child's neighbour starts.
        below: (rows, columns, 3) for each level-0 patch. Its error shrinks fourfold at each level below.
    """

    levels: list[np.ndarray]
    below: np.ndarray

    def lookup(self, level: int, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """(N, 6) values for the given patches, which must lie on the terrain."""
        if level >= 0:
            return self.levels[level][rows, columns]
        last_row, last_column = self.below.shape[0] - 1, self.below.shape[1] - 1
        # The surroundings span at most two level-0 patches each way.
        around = self.below[
            np.clip(rows + _CORNER_ROWS >> -level, 0, last_row),
            np.clip(columns + _CORNER_COLUMNS >> -level, 0, last_column),
        ]
        values = np.hstack([self.below[rows >> -level, columns >> -level], around.max(axis=0)])
        values[:, 4] = around[..., 1].min(axis=0)
        values[:, 0] *= 4.0**level
        values[:, 3] *= EASING * 4.0 ** (level - 1)
        return values


_CORNER_ROWS, _CORNER_COLUMNS = np.array([[-1, -1, 1, 1], [-1, 1, -1, 1]])[..., None]


def patch_count(posts: int, level: Any) -> Any:
    """How many patches of `level`, an integer or an array of them, cover a line of `posts` posts."""
    return -((1 - posts << 16) // (PATCH_CELLS << level + 16))


def build_survey(pyramid: Pyramid) -> Survey:
    """Survey every level. Time and memory grow with the number of posts."""
    shape = pyramid.heights[0].shape
    below = np.empty((*(patch_count(posts, 0) for posts in shape), 3), np.float32)
    levels: list[np.ndarray] = []
    strays = np.empty((0, 0), np.float32)
    for level, grid in enumerate(pyramid.heights):
        table = np.empty((*(patch_count(posts, level) for posts in shape), 6), np.float32)
        coarser_strays = np.empty([posts // 2 for posts in grid.shape], np.float32)
        for rows in spans(table.shape[0] * PATCH_CELLS, _BLOCK[0]):
            for columns in spans(table.shape[1] * PATCH_CELLS, _BLOCK[1]):
                patches = tuple(slice(a // PATCH_CELLS, b // PATCH_CELLS) for a, b in (rows, columns))
                # One more cell all round: a patch that stays coarse also holds its neighbour's edge.
                posts = window(grid, _grown(rows, 1, 2), _grown(columns, 1, 2))
                twist = np.abs(np.diff(np.diff(posts, axis=0), axis=1)) / 4
                if level == 0:
                    stray, error, below[patches] = _finest_block(pyramid, rows, columns, posts, twist)
                else:
                    stray = window(strays, _grown(rows, 1, 1), _grown(columns, 1, 1), 0)
                    error = _triangle_error(stray, twist)
                table[(*patches, 0)] = pool(error, PATCH_CELLS + 2, PATCH_CELLS)
                target = coarser_strays[rows[0] // 2 : rows[1] // 2, columns[0] // 2 : columns[1] // 2]
                weights = [
                    _midpoint_weights(*axis, level) for axis in zip((rows, columns), shape, strict=True)
                ]
                coarser = _coarser_stray(posts[1:-1, 1:-1], stray[1:-1, 1:-1], *weights)
                target[:] = coarser[: target.shape[0], : target.shape[1]]
        _inherit(table, levels[-1] if levels else None, below)
        levels.append(table)
        strays = coarser_strays
    return Survey(levels, below)


def _grown(span: tuple[int, int], before: int, after: int) -> tuple[int, int]:
    return span[0] - before, span[1] + after


def _triangle_error(stray: np.ndarray, twist: np.ndarray) -> np.ndarray:
    return twist + np.maximum(stray, (_TWIST_WEIGHT - 1) * twist)


def _finest_block(
    pyramid: Pyramid, rows: tuple[int, int], columns: tuple[int, int], posts: np.ndarray, twist: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each cell's stray from the bilinear surface and its error, and the block's part of `Survey.below`."""
    stray, bend, warp = cell_bounds(pyramid.known(0, _grown(rows, 2, 3), _grown(columns, 2, 3)))
    # A chord of length s strays from a curve by at most s² / 8 of its second derivative.
    error_below = _triangle_error(bend / 8, warp / 4)
    overshoot = pool(stray[1:-1, 1:-1], PATCH_CELLS, PATCH_CELLS)
    below = [
        pool(error_below, PATCH_CELLS + 2, PATCH_CELLS),
        pool(posts[1:-1, 1:-1], PATCH_CELLS + 1, PATCH_CELLS, np.minimum) - overshoot,
        pool(posts[1:-1, 1:-1], PATCH_CELLS + 1, PATCH_CELLS) + overshoot,
    ]
    return stray, _triangle_error(stray, twist), np.dstack(below)


def _midpoint_weights(span: tuple[int, int], posts: int, level: int) -> np.ndarray:
    """How far each odd post lies between its neighbours: halfway, except in a short last cell."""
    places = np.minimum(np.arange(span[0], span[1] + 1) << level, posts - 1)
    return ((places[1::2] - places[:-1:2]) / np.maximum(np.diff(places[::2]), 1)).astype(np.float32)


def _coarser_stray(
    posts: np.ndarray, stray: np.ndarray, row_weights: np.ndarray, column_weights: np.ndarray
) -> np.ndarray:
    """The next level's stray. Adding the parts' sizes makes it hold midway through a split too."""
    detail = np.abs(posts - refine(posts[::2, ::2], row_weights, column_weights))
    return pool(pool(detail, 2, 1) + stray, 2, 2)


def _inherit(table: np.ndarray, finer: np.ndarray | None, below: np.ndarray) -> None:
    """Fill in the bounds and the surroundings of a level whose own errors are known."""
    height, width = table.shape[:2]

    def gather(values: np.ndarray, step: int, margin: int, combine: np.ufunc = np.maximum) -> np.ndarray:
        padded = window(values, (-margin, step * height + margin), (-margin, step * width + margin))
        return pool(padded, step + 2 * margin, step, combine)

    if finer is None:
        table[..., 1:3] = below[..., 1:]
        table[..., 3] = EASING / 4 * gather(below[..., 0], 1, 1)
    else:
        table[..., 1] = gather(finer[..., 1], 2, 0, np.minimum)
        table[..., 2] = gather(finer[..., 2], 2, 0)
        table[..., 3] = EASING * gather(np.maximum(finer[..., 0], finer[..., 3]), 2, 1)
    table[..., 4] = gather(table[..., 1], 1, 1, np.minimum)
    table[..., 5] = gather(table[..., 2], 1, 1)
