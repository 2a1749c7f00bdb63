"""Height bounds and errors for every patch of the quadtree, from the full-resolution posts.

A patch of level n spans 4 × 4 cells of the pyramid's level n. Below level 0 it lies within a few
cells of the data, and its error follows from how the surface bends there. An error is the world
distance between the drawn surface and the true one, at right angles to the slope.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from hexterra.files.file_grid import AnyGrid
from hexterra.files.grid_store import GridStore
from hexterra.files.progress import progress
from hexterra.terrain.grids import Span, blocks, pool, put, refine, window
from hexterra.terrain.pyramid import PATCH_CELLS, Pyramid
from hexterra.terrain.surface import cell_bounds

EASING = 1.15
"""A split eases in while a patch's error on screen grows from the tolerance to this many times it."""

# The driver picks each cell's diagonal, which moves its centre by a quarter of its twist. That part
# of a split cannot be eased, so it is held below 1 / 2.2 of the tolerance.
_TWIST_WEIGHT = 2.2
# Cells worked on at once. With fewer, threads queue for the interpreter; more leave the processor's cache.
_BLOCK = (256, 512)
_TABLE_BLOCK = (128, 512)
_MOST_THREADS = 4
_CORNER_ROWS, _CORNER_COLUMNS = np.array([[-1, -1, 1, 1], [-1, 1, -1, 1]])[..., None]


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

    levels: tuple[AnyGrid, ...]
    below: AnyGrid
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


def build_survey(
    pyramid: Pyramid, cell_size: tuple[float, float], exaggeration: float, store: GridStore | None = None
) -> Survey:
    """Survey every level into grids from `store`, in time that grows with the number of posts."""
    store, shape = store or GridStore(), pyramid.heights[0].shape
    counts = [[patch_count(posts, level) for posts in shape] for level in range(len(pyramid.heights))]
    tables = tuple(store.zeros((*count, 6)) for count in counts)
    survey = Survey(tables, store.zeros(tuple(counts[0])), float(np.hypot(*cell_size)))
    cells: list[AnyGrid] = []
    with progress("Measuring the terrain", sum(rows * columns for rows, columns in counts)) as advance:
        for number, (grid, table) in enumerate(zip(pyramid.heights, tables, strict=True)):
            scratch = store.scratch()
            coarser = [scratch.zeros((grid.shape[0] // 2, grid.shape[1] // 2)) for _ in range(3)]
            level = _Level(number, pyramid, survey, cell_size, np.float32(exaggeration), cells, coarser)
            covered = tuple(count * PATCH_CELLS for count in table.shape[:2])
            for patches in _in_threads(level.measure, blocks(covered, _BLOCK)):
                advance(patches)
            for rows, columns in blocks(table.shape, _TABLE_BLOCK):
                _surround(survey, number, rows, columns)
            cells = coarser
    return survey


def _in_threads(work: Callable[[Span, Span], int], pieces: Iterable[tuple[Span, Span]]) -> Iterator[int]:
    """The result of `work` for each piece. Few are queued at once, so that an interrupt is prompt."""
    waiting = iter(pieces)
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as threads:
        while batch := list(islice(waiting, 64)):
            yield from threads.map(lambda piece: work(*piece), batch)


@dataclass(frozen=True, slots=True)
class _Level:
    """One level being surveyed.

    Attributes:
        cells: Three grids: each cell's stray from its bilinear surface, and its lowest and highest z.
        coarser: The same for the next level, to be filled in.
    """

    number: int
    pyramid: Pyramid
    survey: Survey
    cell_size: tuple[float, float]
    gain: np.float32
    cells: list[AnyGrid]
    coarser: list[AnyGrid]

    def measure(self, rows: Span, columns: Span) -> int:
        """Fill in the patches' own values for a block of cells. Returns how many patches it has."""
        level, pyramid, survey, shape = self.number, self.pyramid, self.survey, self.pyramid.heights[0].shape
        patches = _part(rows, PATCH_CELLS), _part(columns, PATCH_CELLS)
        table = np.zeros((*(stop - start for start, stop in patches), 6), np.float32)
        # One more cell all round: a patch that stays coarse also holds its neighbour's edge back.
        posts = window(pyramid.heights[level], _grown(rows, 1, 2), _grown(columns, 1, 2)) * self.gain
        block = _Block(posts, (self.cell_size[0] * 2**level, self.cell_size[1] * 2**level))
        if level == 0:
            known = pyramid.known(0, _grown(rows, 2, 3), _grown(columns, 2, 3)) * self.gain
            is_bent = np.fmin.reduce(known, None) < np.fmax.reduce(known, None)  # Not all void, or all sea.
            stray, bend, warp = cell_bounds(known) if is_bent else [np.zeros_like(block.low)] * 3
            low, high = block.low, block.high
            table[..., 1] = pool((low - stray)[1:-1, 1:-1], PATCH_CELLS, PATCH_CELLS, np.minimum)
            table[..., 2] = pool((high + stray)[1:-1, 1:-1], PATCH_CELLS, PATCH_CELLS)
            if is_bent:
                # A chord of length s strays from a curve by at most s² / 8 of its second derivative.
                put(survey.below, *patches, block.patch_errors(bend / 8, warp / 4, np.inf))
            cap, beyond = survey.diagonal_m, 0
        else:
            stray, low, high = (
                window(part, _grown(rows, 1, 1), _grown(columns, 1, 1)) for part in self.cells
            )
            # At any height within its corners' range, a cell holds both a true and a drawn point.
            beyond = np.maximum(np.maximum(high - block.high, block.low - low), 0)
            cap = np.sqrt(beyond * beyond + np.float32(survey.diagonal_m * 2**level) ** 2)
        table[..., 0] = block.patch_errors(stray, block.twist, cap, beyond)
        put(survey.levels[level], *patches, table)

        detail = block.detail(_midpoints(rows, shape[0], level), _midpoints(columns, shape[1], level))
        halved = (
            # Adding the two parts' sizes makes the stray hold midway through a split too.
            pool(pool(detail, 2, 1) + stray[1:-1, 1:-1], 2, 2),
            pool(low[1:-1, 1:-1], 2, 2, np.minimum),
            pool(high[1:-1, 1:-1], 2, 2),
        )
        for target, values in zip(self.coarser, halved, strict=True):
            put(target, _part(rows, 2), _part(columns, 2), values)
        return table.size // 6


class _Block:
    """The cells between some posts of one level."""

    def __init__(self, posts: np.ndarray, spacing_m: tuple[float, float]) -> None:
        self._posts = posts
        across, down = np.diff(posts, axis=1), np.diff(posts, axis=0)
        self.twist = np.abs(np.diff(across, axis=0)) / 4
        self.low, self.high = pool(posts, 2, 1, np.minimum), pool(posts, 2, 1)
        across, down = across / np.float32(spacing_m[0]), down / np.float32(spacing_m[1])
        gentlest = _nearest_zero(across[:-1], across[1:]) ** 2 + _nearest_zero(down[:, :-1], down[:, 1:]) ** 2
        self._cosine = 1 / np.sqrt(1 + gentlest)

    def patch_errors(self, stray: np.ndarray, twist: np.ndarray, cap: Any, beyond: Any = 0) -> np.ndarray:
        """Each patch's error, from its cells' heights off the bilinear surface and off the triangles.

        A slope ends with its cell, so it does not shorten what lies `beyond` the heights of the corners.
        """
        own, beside = (
            np.minimum(np.sqrt((height * self._cosine) ** 2 + beyond * beyond), np.minimum(height, cap))
            for height in (twist + np.maximum(stray, (_TWIST_WEIGHT - 1) * twist), stray)
        )
        return np.maximum(
            pool(own[1:-1, 1:-1], PATCH_CELLS, PATCH_CELLS), pool(beside, PATCH_CELLS + 2, PATCH_CELLS)
        )

    def detail(self, row_weights: np.ndarray, column_weights: np.ndarray) -> np.ndarray:
        """How far each post, but for the outermost, lies from the next level's bilinear surface."""
        posts = self._posts[1:-1, 1:-1]
        return np.abs(posts - refine(posts[::2, ::2], row_weights, column_weights))


def _nearest_zero(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The least size of any value between the two. In a saddle, the slope passes through zero."""
    return np.maximum(np.maximum(np.minimum(first, second), -np.maximum(first, second)), 0)


def _grown(span: Span, before: int, after: int) -> Span:
    return span[0] - before, span[1] + after


def _part(span: Span, cells: int) -> Span:
    return span[0] // cells, span[1] // cells


def _midpoints(span: Span, posts: int, level: int) -> np.ndarray:
    """How far each odd post lies between its neighbours: halfway, except in a short last cell."""
    places = np.minimum(np.arange(span[0], span[1] + 1) << level, posts - 1)
    return ((places[1::2] - places[:-1:2]) / np.maximum(np.diff(places[::2]), 1)).astype(np.float32)


def _surround(survey: Survey, level: int, rows: Span, columns: Span) -> None:
    """Fill in the rest for a block of patches, once the level's errors and all finer levels are known."""
    table, step = window(survey.levels[level], rows, columns), 2 if level else 1
    wider = [((start - 1) * step, (stop + 1) * step) for start, stop in (rows, columns)]
    finer = window(survey.levels[max(level - 1, 0)], wider[0], wider[1])
    low, high = pool(finer[..., 1], step, step, np.minimum), pool(finer[..., 2], step, step)
    if level:
        error = pool(np.maximum(finer[1:-1, 1:-1, 0], finer[1:-1, 1:-1, 3]), 4, 2)
    else:
        error = _error_below(pool(window(survey.below, wider[0], wider[1]), 3, 1), survey.diagonal_m, -1)
    table[..., 1], table[..., 2], table[..., 3] = low[1:-1, 1:-1], high[1:-1, 1:-1], EASING * error
    table[..., 4], table[..., 5] = pool(low, 3, 1, np.minimum), pool(high, 3, 1)
    put(survey.levels[level], rows, columns, table)
