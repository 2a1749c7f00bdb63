"""Height bounds and errors for every patch of the quadtree, from the full-resolution posts.

A patch of level n spans 4 × 4 cells of the pyramid's level n. Below level 0 it lies within a few
cells of the data, and its error follows from how the surface bends there. An error is the world
distance between the drawn surface and the true one, at right angles to the slope.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hexterra.terrain.grids import pool, refine, spans, window
from hexterra.terrain.pyramid import PATCH_CELLS, Pyramid
from hexterra.terrain.surface import cell_bounds

EASING = 1.15
"""A split eases in while a patch's error on screen grows from the tolerance to this many times it."""

# The driver picks each cell's diagonal, which moves its centre by a quarter of its twist. That part
# of a split cannot be eased, so it is held below 1 / 2.2 of the tolerance.
_TWIST_WEIGHT = 2.2
_BLOCK = (96, 384)  # Cells worked on at once: the temporaries stay in the processor's cache.
_CORNER_ROWS, _CORNER_COLUMNS = np.array([[-1, -1, 1, 1], [-1, 1, -1, 1]])[..., None]

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Survey:
    """Tables of (error, lowest z, highest z) in world metres.

    Attributes:
        levels: For each level, (rows, columns, 6): the patch's own three values, then those of its
            surroundings, which reach one patch further on each side. The surroundings' error is
            `EASING` times that of any finer patch that touches it, so a patch has finished splitting
            before a child or a child's neighbour starts.
        below: (rows, columns) for each level-0 patch, an error that shrinks fourfold at each level below.
        diagonal_m: A cell's diagonal. Between posts, the surface is never further than that from the mesh.
    """

    levels: list[np.ndarray]
    below: np.ndarray
    diagonal_m: float

    def lookup(self, level: int, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """(N, 6) values for the given patches, which must lie on the terrain."""
        if level >= 0:
            return self.levels[level][rows, columns]
        # The surroundings span at most two level-0 patches each way, and one of those is its own.
        around = (
            np.minimum(np.maximum(rows + _CORNER_ROWS >> -level, 0), self.below.shape[0] - 1),
            np.minimum(np.maximum(columns + _CORNER_COLUMNS >> -level, 0), self.below.shape[1] - 1),
        )
        own = rows >> -level, columns >> -level
        values, bounds = self.levels[0][own], self.levels[0][around]
        values[:, 0] = _error_below(self.below[own], self.diagonal_m, level)
        values[:, 3] = EASING * _error_below(self.below[around].max(axis=0), self.diagonal_m, level - 1)
        values[:, 4], values[:, 5] = bounds[..., 1].min(axis=0), bounds[..., 2].max(axis=0)
        return values


def _error_below(below: np.ndarray, diagonal_m: float, level: int) -> np.ndarray:
    return np.minimum(below * 4.0**level, diagonal_m * 2.0**level)


def patch_count(posts: int, level: Any) -> Any:
    """How many patches of `level`, an integer or an array of them, cover a line of `posts` posts."""
    return -((1 - posts << 16) // (PATCH_CELLS << level + 16))


def build_survey(pyramid: Pyramid, cell_size: tuple[float, float], exaggeration: float) -> Survey:
    """Survey every level. Time and memory grow with the number of posts."""
    shape, gain = pyramid.heights[0].shape, np.float32(exaggeration)
    survey = Survey([], np.empty([patch_count(n, 0) for n in shape], np.float32), float(np.hypot(*cell_size)))
    cells = np.empty(
        (3, 0, 0), np.float32
    )  # Each cell's stray from its bilinear surface, lowest and highest.
    for level, grid in enumerate(pyramid.heights):
        table = np.empty((patch_count(shape[0], level), patch_count(shape[1], level), 6), np.float32)
        coarser = np.empty((3, grid.shape[0] // 2, grid.shape[1] // 2), np.float32)
        spacing_m = cell_size[0] * 2**level, cell_size[1] * 2**level
        for rows in spans(table.shape[0] * PATCH_CELLS, _BLOCK[0]):
            for columns in spans(table.shape[1] * PATCH_CELLS, _BLOCK[1]):
                patches = _part(rows, PATCH_CELLS), _part(columns, PATCH_CELLS)
                # One more cell all round: a patch that stays coarse also holds its neighbour's edge back.
                block = _Block(window(grid, _grown(rows, 1, 2), _grown(columns, 1, 2)) * gain, spacing_m)
                if level == 0:
                    stray, bend, warp = cell_bounds(
                        pyramid.known(0, _grown(rows, 2, 3), _grown(columns, 2, 3)) * gain
                    )
                    low, high = block.low, block.high
                    table[patches][..., 1] = pool(
                        (low - stray)[1:-1, 1:-1], PATCH_CELLS, PATCH_CELLS, np.minimum
                    )
                    table[patches][..., 2] = pool((high + stray)[1:-1, 1:-1], PATCH_CELLS, PATCH_CELLS)
                    # A chord of length s strays from a curve by at most s² / 8 of its second derivative.
                    survey.below[patches] = block.patch_errors(bend / 8, warp / 4, np.inf)
                    cap = survey.diagonal_m
                else:
                    stray, low, high = (
                        window(part, _grown(rows, 1, 1), _grown(columns, 1, 1)) for part in cells
                    )
                    # At any height within its corners' range, a cell holds both a true and a drawn point.
                    beyond = np.maximum(np.maximum(high - block.high, block.low - low), 0)
                    cap = np.sqrt(beyond * beyond + np.float32(survey.diagonal_m * 2**level) ** 2)
                table[patches][..., 0] = block.patch_errors(stray, block.twist, cap)

                detail = block.detail(_midpoints(rows, shape[0], level), _midpoints(columns, shape[1], level))
                halved = (
                    # Adding the two parts' sizes makes the stray hold midway through a split too.
                    pool(pool(detail, 2, 1) + stray[1:-1, 1:-1], 2, 2),
                    pool(low[1:-1, 1:-1], 2, 2, np.minimum),
                    pool(high[1:-1, 1:-1], 2, 2),
                )
                for target, values in zip(coarser[:, _part(rows, 2), _part(columns, 2)], halved, strict=True):
                    target[:] = values[: target.shape[0], : target.shape[1]]
        _surround(table, survey)
        survey.levels.append(table)
        cells = coarser
    return survey


class _Block:
    """The cells between some posts of one level."""

    def __init__(self, posts: np.ndarray, spacing_m: tuple[float, float]) -> None:
        self._posts = posts
        across, down = np.diff(posts, axis=1), np.diff(posts, axis=0)
        self.twist = np.abs(np.diff(across, axis=0)) / 4
        self.low, self.high = pool(posts, 2, 1, np.minimum), pool(posts, 2, 1)
        across, down = np.abs(across) / np.float32(spacing_m[0]), np.abs(down) / np.float32(spacing_m[1])
        gentlest = np.minimum(across[:-1], across[1:]) ** 2 + np.minimum(down[:, :-1], down[:, 1:]) ** 2
        self._cosine = 1 / np.sqrt(1 + gentlest)

    def patch_errors(self, stray: np.ndarray, twist: np.ndarray, cap: Any) -> np.ndarray:
        """Each patch's error, from its cells' heights off the bilinear surface and off the triangles."""
        own = np.minimum((twist + np.maximum(stray, (_TWIST_WEIGHT - 1) * twist)) * self._cosine, cap)
        beside = np.minimum(stray * self._cosine, cap)
        return np.maximum(
            pool(own[1:-1, 1:-1], PATCH_CELLS, PATCH_CELLS), pool(beside, PATCH_CELLS + 2, PATCH_CELLS)
        )

    def detail(self, row_weights: np.ndarray, column_weights: np.ndarray) -> np.ndarray:
        """How far each post, but for the outermost, lies from the next level's bilinear surface."""
        posts = self._posts[1:-1, 1:-1]
        return np.abs(posts - refine(posts[::2, ::2], row_weights, column_weights))


def _grown(span: Span, before: int, after: int) -> Span:
    return span[0] - before, span[1] + after


def _part(span: Span, cells: int) -> slice:
    return slice(span[0] // cells, span[1] // cells)


def _midpoints(span: Span, posts: int, level: int) -> np.ndarray:
    """How far each odd post lies between its neighbours: halfway, except in a short last cell."""
    places = np.minimum(np.arange(span[0], span[1] + 1) << level, posts - 1)
    return ((places[1::2] - places[:-1:2]) / np.maximum(np.diff(places[::2]), 1)).astype(np.float32)


def _surround(table: np.ndarray, survey: Survey) -> None:
    """Fill in the surroundings of the next level, whose own values are known."""
    height, width = table.shape[:2]

    def gather(values: np.ndarray, step: int, margin: int, combine: np.ufunc = np.maximum) -> np.ndarray:
        padded = window(values, (-margin, step * height + margin), (-margin, step * width + margin))
        return pool(padded, step + 2 * margin, step, combine)

    if survey.levels:
        finer = survey.levels[-1]
        table[..., 1] = gather(finer[..., 1], 2, 0, np.minimum)
        table[..., 2] = gather(finer[..., 2], 2, 0)
        table[..., 3] = EASING * gather(np.maximum(finer[..., 0], finer[..., 3]), 2, 1)
    else:
        table[..., 3] = EASING * _error_below(gather(survey.below, 1, 1), survey.diagonal_m, -1)
    table[..., 4] = gather(table[..., 1], 1, 1, np.minimum)
    table[..., 5] = gather(table[..., 2], 1, 1)
