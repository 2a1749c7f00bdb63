"""The error pyramid: height bounds and a geometric error for every node of the level-of-detail quadtree.

A node of level n spans 4 × 4 cells of the height pyramid's level n. Below level 0 it lies within a few
cells of the data. Its error bounds the world distance between its triangles and the true surface.

The bound is built up in three steps.

1. The *deviation* of a cell bounds the height of the true surface over the cell's bilinear one. At level 0
   it comes from the cubic's coefficients. A coarser cell is compared with the posts two levels finer, and
   their cells' deviation is added: the difference of two bilinear surfaces peaks at a post, so this is the
   triangle inequality. Comparing across two levels overestimates a parabola by 7%; across one, by 33%.
2. A cell is drawn as two triangles, whose diagonal the driver chooses. Either choice leaves the bilinear
   surface by at most the *twist*, |z00 - z01 - z10 + z11| / 4, at the cell's centre. That is added.
3. A height h over a slope is a distance of h · cos(slope), taken at the cell's gentlest slope. Whatever rises
   beyond the heights of the cell's corners has no slope beside it, and counts in full.

A node that stays coarse also holds back the midpoints of its edges in finer neighbours, so its error covers
those triangles too. Last, the errors are *saturated*: that of a node's surroundings is `MORPH_RANGE` times
that of any finer node that touches it. So a node has finished morphing before a child or a child's neighbour
starts, which keeps neighbours within one level.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from hexterra.files.file_grid import AnyGrid
from hexterra.files.grid_store import GridStore
from hexterra.files.progress import progress
from hexterra.terrain.grids import Span, blocks, pool, put, refine, window
from hexterra.terrain.pyramid.heights import NODE_CELLS, Pyramid
from hexterra.terrain.pyramid.surface import cell_bounds

MORPH_RANGE = 1.15
"""A split morphs in while a node's error on screen grows from the tolerance to this many times it."""

ERROR, AROUND_ERROR, DIVIDE_ERROR, MIDDLE_Z, HALF_Z, AROUND_MIDDLE_Z, AROUND_HALF_Z = range(7)
"""The values of a node. Its surroundings reach one node further on each side.

`DIVIDE_ERROR` is the error at which its four children can no longer be drawn as one patch: one of them
splits, or their diagonals, which may flip when they are drawn apart, would move too far.
"""

# A change of diagonal cannot be morphed, so it is held below 1 / 2.2 of the tolerance.
_TWIST_WEIGHT = 2.2
# Cells worked on at once. With fewer, threads queue for the interpreter; more leave the processor's cache.
_BLOCK = (256, 512)
_TABLE_BLOCK = (128, 512)
_MOST_THREADS = 4
_CORNER_ROWS, _CORNER_COLUMNS = np.array([[-1, -1, 1, 1], [-1, 1, -1, 1]])[..., None]


@dataclass(frozen=True, slots=True)
class ErrorPyramid:
    """Errors and bounds in world metres.

    Attributes:
        levels: (rows, columns, 7) values for the nodes of each level.
        below: (rows, columns) for each node of level 0, an error that shrinks fourfold at each level below.
        diagonal_m: A cell's diagonal. Between posts, the surface is never further than that from the mesh.
    """

    levels: tuple[AnyGrid, ...]
    below: AnyGrid
    diagonal_m: float

    def lookup(self, level: int, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """(N, 7) values for the given nodes, which must lie on the terrain."""
        if level >= 0:
            return self.levels[level][rows, columns]
        # The surroundings span at most two nodes of level 0 each way, and one of those holds the node.
        own = rows >> -level, columns >> -level
        around = (
            np.minimum(np.maximum((rows + _CORNER_ROWS) >> -level, 0), self.below.shape[0] - 1),
            np.minimum(np.maximum((columns + _CORNER_COLUMNS) >> -level, 0), self.below.shape[1] - 1),
        )
        values, bounds = self.levels[0][own], self.levels[0][around]
        middles, halves = bounds[..., MIDDLE_Z], bounds[..., HALF_Z]
        low, high = (middles - halves).min(axis=0), (middles + halves).max(axis=0)
        values[:, AROUND_MIDDLE_Z], values[:, AROUND_HALF_Z] = (high + low) / 2, (high - low) / 2
        values[:, ERROR] = self.error_below(self.below[own], level)
        values[:, AROUND_ERROR] = MORPH_RANGE * self.error_below(self.below[around].max(axis=0), level - 1)
        values[:, DIVIDE_ERROR] = np.maximum(0.501 * values[:, ERROR], values[:, AROUND_ERROR] / 1.99)
        return values

    def error_below(self, below: np.ndarray, level: int) -> np.ndarray:
        """The error at a level under 0, for a value of `below`."""
        return np.minimum(below * 4.0**level, self.diagonal_m * 2.0**level)


def node_count(posts: int, level: Any) -> Any:
    """How many nodes of `level`, an integer or an array of them, cover a line of `posts` posts."""
    return np.ceil((posts - 1) / (NODE_CELLS * 2.0**level)).astype(int)


def build_error_pyramid(
    pyramid: Pyramid, cell_size: tuple[float, float], exaggeration: float, store: GridStore | None = None
) -> ErrorPyramid:
    """Measure every level into grids from `store`, in time that grows with the number of posts."""
    store, shape = store or GridStore(), pyramid.heights[0].shape
    counts = [
        tuple(int(node_count(posts, level)) for posts in shape) for level in range(len(pyramid.heights))
    ]
    tables = tuple(store.zeros((*count, 7)) for count in counts)
    errors = ErrorPyramid(tables, store.zeros(counts[0]), float(np.hypot(*cell_size)))
    cells = _Cells(*[np.zeros((1, 1), np.float32)] * 6)
    with progress("Measuring the terrain", sum(rows * columns for rows, columns in counts)) as advance:
        for number, count in enumerate(counts):
            scratch, (rows, columns) = store.scratch(), pyramid.heights[number].shape
            halved = rows // 2, columns // 2
            # The deviations of the next level's cells were found a level ago.
            deviation = scratch.zeros(halved) if number == 0 else cells.coarser_deviation
            low, high, held, flip = (scratch.zeros(halved) for _ in range(4))
            coarser = _Cells(
                deviation, low, high, held, flip, scratch.zeros(((rows + 2) // 4, (columns + 2) // 4))
            )
            level = _Level(number, pyramid, errors, cell_size, np.float32(exaggeration), cells, coarser)
            covered = tuple(NODE_CELLS * nodes for nodes in count)
            for nodes in _in_threads(level.measure, blocks(covered, _BLOCK)):
                advance(nodes)
            for block in blocks(count, _TABLE_BLOCK):
                _saturate(errors, number, *block, flips=cells.flip)
            cells = coarser
    return errors


def _in_threads(work: Callable[[Span, Span], int], pieces: Iterable[tuple[Span, Span]]) -> Iterator[int]:
    """The result of `work` for each piece. Few are queued at once, so that an interrupt is prompt."""
    waiting = iter(pieces)
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as threads:
        while batch := list(islice(waiting, 64)):
            yield from threads.map(lambda piece: work(*piece), batch)


class _Cells(NamedTuple):
    """What finer levels have found out about each cell of one level.

    Attributes:
        held: The deviation of a finer neighbour's triangles while one of this cell's edges is held straight.
        flip: How far the cell's four children move if their diagonals flip, times `_TWIST_WEIGHT`.
        coarser_deviation: For the cells of the next level.
    """

    deviation: AnyGrid
    low: AnyGrid
    high: AnyGrid
    held: AnyGrid
    flip: AnyGrid
    coarser_deviation: AnyGrid


@dataclass(frozen=True, slots=True)
class _Level:
    """One level being measured, from its `cells`. It fills in those of the `coarser` level."""

    number: int
    pyramid: Pyramid
    errors: ErrorPyramid
    cell_size: tuple[float, float]
    exaggeration: np.float32
    cells: _Cells
    coarser: _Cells

    def measure(self, rows: Span, columns: Span) -> int:
        """Fill in the nodes' own values for a block of cells. Returns how many nodes it has."""
        level, errors = self.number, self.errors
        nodes = _divided(rows, NODE_CELLS), _divided(columns, NODE_CELLS)
        table = np.zeros((*(stop - start for start, stop in nodes), 7), np.float32)
        # Arrays of cells have one more all round, for the neighbours that a node holds back.
        posts = (
            window(self.pyramid.heights[level], _grown(rows, 1, 2), _grown(columns, 1, 2)) * self.exaggeration
        )
        slopes = _Slopes(posts, (self.cell_size[0] * 2**level, self.cell_size[1] * 2**level))
        if level == 0:
            known = self.pyramid.known(0, _grown(rows, 2, 3), _grown(columns, 2, 3)) * self.exaggeration
            is_bent = np.fmin.reduce(known, None) < np.fmax.reduce(known, None)  # Not all void, or all sea.
            deviation, bend, warp = cell_bounds(known) if is_bent else [np.zeros_like(slopes.low)] * 3
            low, high = slopes.low - deviation, slopes.high + deviation
            if is_bent:
                table[..., ERROR] = np.minimum(
                    slopes.cubic_errors(deviation, slopes.twist), errors.diagonal_m
                )
                # A chord of length s deviates from a curve by at most s² / 8 of its second derivative.
                put(errors.below, *nodes, slopes.cubic_errors(bend / 8, warp / 4))
        else:
            deviation, low, high, held = (
                window(grid, _grown(rows, 1, 1), _grown(columns, 1, 1)) for grid in self.cells[:4]
            )
            table[..., ERROR] = slopes.errors(deviation, held, low, high, errors.diagonal_m * 2**level)
        bounds = _middle_and_half(low[1:-1, 1:-1], high[1:-1, 1:-1], NODE_CELLS, NODE_CELLS)
        table[..., MIDDLE_Z], table[..., HALF_Z] = bounds
        put(errors.levels[level], *nodes, table)
        self._pass_up(rows, columns, posts[1:-1, 1:-1], slopes, deviation, low, high)
        return table.size // 7

    def _pass_up(
        self,
        rows: Span,
        columns: Span,
        posts: np.ndarray,
        slopes: "_Slopes",
        deviation: np.ndarray,
        low: np.ndarray,
        high: np.ndarray,
    ) -> None:
        """Fill in the coarser cells over this block."""
        level, shape, inner = self.number, self.pyramid.heights[0].shape, np.s_[1:-1, 1:-1]
        half, quarter = (_divided(rows, 2), _divided(columns, 2)), (_divided(rows, 4), _divided(columns, 4))
        own = _midpoints(rows, shape[0], level), _midpoints(columns, shape[1], level)
        next_level = _midpoints(half[0], shape[0], level + 1), _midpoints(half[1], shape[1], level + 1)
        off_parent = np.abs(posts - refine(posts[::2, ::2], *own))
        off_grandparent = np.abs(posts - refine(refine(posts[::4, ::4], *next_level), *own))
        if level == 0:
            put(self.coarser.deviation, *half, pool(pool(off_parent, 2, 1) + deviation[inner], 2, 2))
        put(
            self.coarser.coarser_deviation,
            *quarter,
            pool(pool(off_grandparent, 2, 1) + deviation[inner], 4, 4),
        )
        put(self.coarser.low, *half, pool(low[inner], 2, 2, np.minimum))
        put(self.coarser.high, *half, pool(high[inner], 2, 2))
        put(self.coarser.flip, *half, pool((slopes.twist * slopes.cosine)[inner], 2, 2) * (2 * _TWIST_WEIGHT))
        # At each post: its own offset, and the worst of the four cells that meet there.
        held = off_parent + pool(deviation + slopes.twist, 2, 1)
        along_rows, along_columns = held[::2, 1::2], held[1::2, ::2]
        edges = along_rows[:-1], along_rows[1:], along_columns[:, :-1], along_columns[:, 1:]
        put(self.coarser.held, *half, np.maximum.reduce(edges))


class _Slopes:
    """The cells between some posts of one level, and how their heights turn into distances."""

    def __init__(self, posts: np.ndarray, spacing_m: tuple[float, float]) -> None:
        across, down = np.diff(posts, axis=1), np.diff(posts, axis=0)
        self.twist = np.abs(np.diff(across, axis=0)) / 4
        self.low, self.high = pool(posts, 2, 1, np.minimum), pool(posts, 2, 1)
        across, down = across / np.float32(spacing_m[0]), down / np.float32(spacing_m[1])
        gentlest = _nearest_zero(across[:-1], across[1:]) ** 2 + _nearest_zero(down[:, :-1], down[:, 1:]) ** 2
        self.cosine = 1 / np.sqrt(1 + gentlest)

    def cubic_errors(self, deviation: np.ndarray, twist: np.ndarray) -> np.ndarray:
        """Each node's error, where the surface is one cubic for each cell."""
        own = _off_triangles(deviation, twist) * self.cosine
        return np.maximum(
            pool(own[1:-1, 1:-1], NODE_CELLS, NODE_CELLS),
            pool(deviation * self.cosine, NODE_CELLS + 2, NODE_CELLS),
        )

    def errors(
        self, deviation: np.ndarray, held: np.ndarray, low: np.ndarray, high: np.ndarray, diagonal_m: float
    ) -> np.ndarray:
        """Each node's error, where the true surface runs from `low` to `high` in each cell."""

        def distance(height: np.ndarray, cosine: np.ndarray, beyond: np.ndarray) -> np.ndarray:
            # At any height within its corners' range, a cell holds both a true and a drawn point.
            aside = np.minimum(height * cosine, np.float32(diagonal_m))
            return np.minimum(np.sqrt(aside * aside + beyond * beyond), height)

        inner = np.s_[1:-1, 1:-1]
        beyond = np.maximum(np.maximum(high - self.high, self.low - low), 0)
        own = distance(_off_triangles(deviation, self.twist)[inner], self.cosine[inner], beyond[inner])
        beside = distance(held[inner], pool(self.cosine, 3, 1), pool(beyond, 3, 1))
        return pool(np.maximum(own, beside), NODE_CELLS, NODE_CELLS)


def _off_triangles(deviation: np.ndarray, twist: np.ndarray) -> np.ndarray:
    return np.maximum(deviation + twist, _TWIST_WEIGHT * twist)


def _nearest_zero(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The least size of any value between the two. In a saddle, the slope passes through zero."""
    return np.maximum(np.maximum(np.minimum(first, second), -np.maximum(first, second)), 0)


def _middle_and_half(
    low: np.ndarray, high: np.ndarray, size: int, step: int
) -> tuple[np.ndarray, np.ndarray]:
    low, high = pool(low, size, step, np.minimum), pool(high, size, step)
    return (high + low) / 2, (high - low) / 2


def _grown(span: Span, before: int, after: int) -> Span:
    return span[0] - before, span[1] + after


def _divided(span: Span, cells: int) -> Span:
    return span[0] // cells, span[1] // cells


def _midpoints(span: Span, posts: int, level: int) -> np.ndarray:
    """How far each odd post lies between its neighbours: halfway, except in a short last cell."""
    places = np.minimum(np.arange(span[0], span[1] + 1) << level, posts - 1)
    return ((places[1::2] - places[:-1:2]) / np.maximum(np.diff(places[::2]), 1)).astype(np.float32)


def _saturate(errors: ErrorPyramid, level: int, rows: Span, columns: Span, flips: AnyGrid) -> None:
    """Finish a block of nodes, once their own values and all finer levels are known."""
    table = window(errors.levels[level], _grown(rows, 1, 1), _grown(columns, 1, 1))
    if level == 0:
        below = window(errors.below, _grown(rows, 1, 1), _grown(columns, 1, 1))
        touching = errors.error_below(pool(below, 3, 1), -1)
        # Twice their own error covers their flips.
        children = np.maximum(2 * errors.error_below(below[1:-1, 1:-1], -1), MORPH_RANGE / 1.99 * touching)
    else:
        finer = window(
            errors.levels[level - 1], *((2 * start - 1, 2 * stop + 1) for start, stop in (rows, columns))
        )
        cells = window(flips, *((NODE_CELLS * start, NODE_CELLS * stop) for start, stop in (rows, columns)))
        saturated = np.maximum(finer[..., ERROR], finer[..., AROUND_ERROR])
        touching = pool(saturated, 4, 2)
        children = np.maximum(1.001 * pool(saturated[1:-1, 1:-1], 2, 2), pool(cells, NODE_CELLS, NODE_CELLS))
    result = table[1:-1, 1:-1].copy()
    result[..., AROUND_ERROR], result[..., DIVIDE_ERROR] = MORPH_RANGE * touching, children
    middles, halves = table[..., MIDDLE_Z], table[..., HALF_Z]
    result[..., AROUND_MIDDLE_Z], result[..., AROUND_HALF_Z] = _middle_and_half(
        middles - halves, middles + halves, 3, 1
    )
    put(errors.levels[level], rows, columns, result)
