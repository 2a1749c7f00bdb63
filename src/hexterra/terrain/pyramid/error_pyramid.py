"""The error pyramid: height bounds and a geometric error for every node of the level-of-detail quadtree.

A node of level n spans 2 × 2 cells of the height pyramid's level n, and is drawn as a fan of triangles
around its middle post. Below level 0 it lies within one cell of the data. Its error bounds the world
distance between its triangles and the true surface, and is built up in three steps.

1. The *deviation* of a cell bounds the height of the true surface over the cell's two triangles. At level 0
   it comes from samples of the cubic. A coarser cell is compared with the posts two levels finer, and
   their cells' deviation is added. Finer triangles lie within coarser ones, so their difference peaks at a
   post, and this is the triangle inequality. It overestimates a parabola by 7%; across one level, by 33%.
2. A height h over a slope is a distance of h · cos(slope), taken at the cell's gentlest slope. Whatever rises
   beyond the heights of the cell's corners has no slope beside it, and counts in full.
3. A node that stays coarse also holds back the midpoints of its outer edges in finer neighbours. There the
   deviation is the midpoint's offset plus that of the neighbour's cells, and the node's error covers it too.

Last, the errors are *saturated*: that of a node's surroundings is `MORPH_RANGE` times that of any finer node
that touches it. So a node has finished morphing before a child or a child's neighbour starts, which keeps
neighbours within one level.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any, NamedTuple

import numpy as np

from hexterra.files.file_grid import AnyGrid
from hexterra.files.grid_store import GridStore
from hexterra.files.memory import worker_threads
from hexterra.files.progress import progress
from hexterra.terrain.grids import Span, blocks, pool, put, refine, window
from hexterra.terrain.pyramid.cell_bounds import CellBounds, cell_bounds
from hexterra.terrain.pyramid.heights import Pyramid

MORPH_RANGE = 1.15
"""A split morphs in while a node's error on screen grows from the tolerance to this many times it."""

FINEST_LEVEL = -11
"""No node below this level splits."""

ERROR, AROUND_ERROR, MIDDLE_Z, AROUND_MIDDLE_Z, HALF_Z, AROUND_HALF_Z = range(6)
"""The values of a node, and of its surroundings, which reach one node further on each side."""

ERRORS, MIDDLES, HALVES = np.s_[0:2], np.s_[2:4], np.s_[4:6]
"""The same values in pairs: the node's own, then that of its surroundings."""

# Cells worked on at once. With fewer, threads queue for the interpreter; more leave the processor's cache.
_BLOCK = (256, 512)
_TABLE_BLOCK = (128, 512)
_MOST_THREADS = 4
# A fan within a cell covers the edges that it holds back by taking this share of its error from the worst fan
# near it. It is fitted, and a property test holds it.
_NEAR_FAN_SHARE = 0.45
_CORNER_ROWS, _CORNER_COLUMNS = np.array([[-1, -1, 1, 1], [-1, 1, -1, 1]])[..., None]
_NINE_ROWS, _NINE_COLUMNS = np.mgrid[-1:2, -1:2].reshape(2, 9, 1)
_INNER = np.s_[1:-1, 1:-1]


@dataclass(frozen=True, slots=True)
class ErrorPyramid:
    """Errors and bounds in world metres.

    Attributes:
        levels: (rows, columns, 6) values for the nodes of each level from 1.
        finest: (rows, columns, 5) float16 for the nodes of level 0: their error; that of their children; one
            that shrinks fourfold at each level below those; the most that the surface leaves the bilinear
            one; and the greatest rise over run. The first four are in cell diagonals.
        diagonal_m: A cell's diagonal. Between posts, the surface is never further than that from the mesh.
    """

    levels: tuple[AnyGrid, ...]
    finest: AnyGrid
    diagonal_m: float

    def lookup(self, level: int, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """(6, N) values for the given nodes, which must lie on the terrain."""
        if level >= 1:
            return gather(self.levels[level - 1], rows, columns).T
        # The surroundings span at most two nodes of level 1 each way, and one of those holds the node.
        values = gather(self.levels[0], rows >> 1 - level, columns >> 1 - level).T
        around_rows, around_columns = rows + _CORNER_ROWS, columns + _CORNER_COLUMNS
        around = gather(self.levels[0], around_rows >> 1 - level, around_columns >> 1 - level)
        middles, halves = around[..., MIDDLE_Z], around[..., HALF_Z]
        low, high = (middles - halves).min(axis=0), (middles + halves).max(axis=0)
        values[AROUND_MIDDLE_Z], values[AROUND_HALF_Z] = (high + low) / 2, (high - low) / 2

        own = gather(self.finest, rows >> -level, columns >> -level).astype(np.float32)
        if level == 0:  # Its surroundings span three nodes of its own level each way.
            around_rows, around_columns = rows + _NINE_ROWS, columns + _NINE_COLUMNS
        finest = gather(self.finest, around_rows >> -level, around_columns >> -level)
        values[ERROR] = self.fine_error(own, level)
        values[AROUND_ERROR] = self.fine_around_error(finest.astype(np.float32).max(axis=0), level)
        return values

    def shape_around(
        self, level: int, rows: np.ndarray, columns: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Around nodes of level 0 or below: the greatest rise over run, and the greatest bow in metres."""
        down, right = (_CORNER_ROWS, _CORNER_COLUMNS) if level else (_NINE_ROWS, _NINE_COLUMNS)
        finest = gather(self.finest, (rows + down) >> -level, (columns + right) >> -level)
        bow, rise = finest[..., 3:].astype(np.float32).max(axis=0).T
        return rise, bow * self.diagonal_m

    def fine_error(self, finest: np.ndarray, level: int) -> np.ndarray:
        """The error at level 0 or below, from entries of `finest`."""
        share = finest[..., -level] if level >= -1 else finest[..., 2] * 4.0**level
        return np.minimum(share, 2.0**level) * self.diagonal_m

    def fine_around_error(self, finest: np.ndarray, level: int) -> np.ndarray:
        """The error of a node's surroundings, from the greatest entries of `finest` in them."""
        finer = self.fine_error(finest, level - 1)
        return MORPH_RANGE * (finer if level else np.maximum(finer, self.fine_around_error(finest, -1)))


def gather(table: AnyGrid, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """A table's entries, or the nearest ones to those past its edges."""
    height, width, *depth = table.shape
    if isinstance(table, np.ndarray):
        flat = np.ravel_multi_index((rows, columns), (height, width), mode="clip")
        return table.reshape(-1, *depth).take(flat, axis=0)
    return table[np.clip(rows, 0, height - 1), np.clip(columns, 0, width - 1)]


def node_count(posts: Any, level: int) -> Any:
    """How many nodes of `level` cover a line of `posts` posts."""
    return (posts - 2 >> level + 1) + 1 if level >= -1 else posts - 1 << -1 - level


def build_error_pyramid(
    pyramid: Pyramid, cell_size: tuple[float, float], exaggeration: float, store: GridStore | None = None
) -> ErrorPyramid:
    """Measure every level into grids from `store`, in time that grows with the number of posts."""
    store, (rows, columns) = store or GridStore(), pyramid.heights[0].shape
    counts = [
        (node_count(rows, level), node_count(columns, level)) for level in range(len(pyramid.heights) + 1)
    ]
    errors = ErrorPyramid(
        tuple(store.zeros((*count, 6)) for count in counts[1:-1]),
        store.zeros((*counts[0], 5), np.float16),
        float(np.hypot(*cell_size)),
    )
    cells = _Cells(*[np.zeros((1, 1), np.float32)] * 5)
    total = sum(rows * columns for rows, columns in counts[:-1])
    with progress("Measuring the terrain", total) as advance, worker_threads(_MOST_THREADS) as threads:
        for number, (count, coarser_count) in enumerate(pairwise(counts)):
            scratch = store.scratch()
            # The deviations of the next level's cells were found a level ago.
            deviation = scratch.zeros(count) if number == 0 else cells.coarser_deviation
            low, high, held = (scratch.zeros(count) for _ in range(3))
            coarser = _Cells(deviation, low, high, held, scratch.zeros(coarser_count))
            level = _Level(number, pyramid, errors, cell_size, np.float32(exaggeration), cells, coarser)
            for nodes in _in_threads(
                threads, level.measure, blocks((4 * coarser_count[0], 4 * coarser_count[1]), _BLOCK)
            ):
                advance(nodes)
            for block in blocks(count, _TABLE_BLOCK) if number else ():
                _saturate(errors, number, *block)
            cells = coarser
    return errors


def _in_threads(
    threads: ThreadPoolExecutor, work: Callable[[Span, Span], int], pieces: Iterable[tuple[Span, Span]]
) -> Iterator[int]:
    """The result of `work` for each piece. Few are queued at once, so that an interrupt is prompt."""
    waiting = iter(pieces)
    while batch := list(islice(waiting, 64)):
        yield from threads.map(lambda piece: work(*piece), batch)


class _Cells(NamedTuple):
    """What finer levels have found out about each cell of one level.

    Attributes:
        held: The deviation of a finer neighbour's triangles while one of this cell's edges is held straight.
        coarser_deviation: For the cells of the next level.
    """

    deviation: AnyGrid
    low: AnyGrid
    high: AnyGrid
    held: AnyGrid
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
        level, errors, nodes = self.number, self.errors, (_divided(rows, 2), _divided(columns, 2))
        counts = [stop - start for start, stop in nodes]
        # Arrays of cells have one more all round, for the neighbours that a node holds back.
        wider = (
            window(self.pyramid.heights[level], _grown(rows, 2, 3), _grown(columns, 2, 3)) * self.exaggeration
        )
        posts = wider[_INNER]
        slopes = _Slopes(posts, (self.cell_size[0] * 2**level, self.cell_size[1] * 2**level))
        if level == 0:
            known = self.pyramid.known(0, _grown(rows, 2, 3), _grown(columns, 2, 3)) * self.exaggeration
            is_bent = np.fmin.reduce(known, None) < np.fmax.reduce(known, None)  # Not all void, or all sea.
            cubic = cell_bounds(known) if is_bent else CellBounds.flat(slopes.low.shape)
            deviation = np.fmin(cubic.off_triangles, cubic.bow + slopes.twist)
            low, high = slopes.low - cubic.bow, slopes.high + cubic.bow
            finest = np.stack(
                [
                    *slopes.cubic_errors(cubic, deviation, wider),
                    pool(cubic.bow[_INNER], 2, 2),
                    slopes.steepest() * errors.diagonal_m,
                ],
                axis=-1,
            )
            rounded_up = np.minimum(finest * np.float32(1.001 / errors.diagonal_m), 6e4).astype(np.float16)
            put(errors.finest, *nodes, rounded_up)
        else:
            deviation, low, high, held = (
                window(grid, _grown(rows, 1, 1), _grown(columns, 1, 1)) for grid in self.cells[:4]
            )
            table = np.zeros((*counts, 6), np.float32)
            table[..., ERROR] = slopes.errors(deviation, held, low, high, errors.diagonal_m * 2**level)
            table[..., MIDDLE_Z], table[..., HALF_Z] = _middle_and_half(low[_INNER], high[_INNER], 2, 2)
            put(errors.levels[level - 1], *nodes, table)
        put(self.coarser.low, *nodes, pool(low[_INNER], 2, 2, np.minimum))
        put(self.coarser.high, *nodes, pool(high[_INNER], 2, 2))
        self._pass_up(rows, columns, posts[_INNER], deviation)
        return counts[0] * counts[1]

    def _pass_up(self, rows: Span, columns: Span, posts: np.ndarray, deviation: np.ndarray) -> None:
        """Fill in the deviations of the coarser cells over this block."""
        level, shape = self.number, self.pyramid.heights[0].shape
        half, quarter = (_divided(rows, 2), _divided(columns, 2)), (_divided(rows, 4), _divided(columns, 4))
        own = _midpoints(rows, shape[0], level), _midpoints(columns, shape[1], level)
        next_level = _midpoints(half[0], shape[0], level + 1), _midpoints(half[1], shape[1], level + 1)
        parent, parent_slack = _on_triangles(posts[::2, ::2], *own)
        middle, middle_slack = _on_triangles(
            posts[::4, ::4], *next_level, first=quarter[0][0] + quarter[1][0]
        )
        grandparent, grandparent_slack = _on_triangles(middle, *own)
        off_parent, off_grandparent = np.abs(posts - parent), np.abs(posts - grandparent)
        if level == 0:
            put(
                self.coarser.deviation,
                *half,
                pool(pool(off_parent, 2, 1) + deviation[_INNER], 2, 2) + parent_slack,
            )
        summed = pool(pool(off_grandparent, 2, 1) + deviation[_INNER], 2, 2) + grandparent_slack
        put(self.coarser.coarser_deviation, *quarter, pool(summed, 2, 2) + middle_slack)
        put(self.coarser.held, *half, _held(off_parent[::2, 1::2], off_parent[1::2, ::2], deviation))


def _held(off_rows: np.ndarray, off_columns: np.ndarray, finer: np.ndarray) -> np.ndarray:
    """For each cell: the deviation beyond its two edges that are its node's, while those are held straight.

    Args:
        off_rows, off_columns: How far the midpoint of each edge is from its chord.
        finer: The next finer triangles' deviation, for each cell or each quarter, and one more all round.
    """

    def across_rows(offsets: np.ndarray, finer: np.ndarray) -> np.ndarray:
        held = np.empty_like(offsets[1:])
        step = (len(finer) - 2) // len(held)
        for first, beyond in enumerate((finer[: -2 : 2 * step], finer[2 * step + 1 :: 2 * step])):
            beside = np.maximum(beyond[:, 1:-1:step], beyond[:, step:-1:step])
            held[first::2] = offsets[2 * first :: 2][: len(beside)] + beside
        return held

    # A finer node that is itself still morphing can add a quarter of (1 - 1 / MORPH_RANGE).
    return np.maximum(across_rows(off_rows, finer), across_rows(off_columns.T, finer.T).T) * np.float32(1.04)


def _on_triangles(
    coarse: np.ndarray, down: np.ndarray, across: np.ndarray, first: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """The finer level's posts on the triangles of `coarse`, which they lie these shares of the way across.

    A cell's diagonal runs from north-west to south-east if its row plus its column is even; `first` is that
    sum for the first cell. In a short last cell the middle post misses the diagonal, and the finer triangles
    cut across the crease. The second result bounds how far, for each cell.
    """
    fine, twist = refine(coarse, down, across), np.diff(np.diff(coarse, axis=0), axis=1)
    v, u = down[:, None], across[None]
    is_even = np.equal.outer((np.arange(len(down)) + first) % 2, np.arange(len(across)) % 2)
    fine[1::2, 1::2] += twist * (np.where(is_even, np.minimum(u, v), np.maximum(u + v - 1, 0)) - u * v)
    return fine, np.abs(twist) * (np.abs(u - 0.5) + np.abs(v - 0.5))


class _Slopes:
    """The cells between some posts of one level, and how their heights turn into distances.

    Attributes:
        cosine: Of the gentlest slope in each cell.
        twist: How far either pair of triangles lies from the bilinear surface, at a cell's centre.
    """

    def __init__(self, posts: np.ndarray, spacing_m: tuple[float, float]) -> None:
        across, down = np.diff(posts, axis=1), np.diff(posts, axis=0)
        self.twist = np.abs(np.diff(across, axis=0)) / 4
        self.low, self.high = pool(posts, 2, 1, np.minimum), pool(posts, 2, 1)
        across, down = across / np.float32(spacing_m[0]), down / np.float32(spacing_m[1])
        self._across, self._down, self._spacing_m = across, down, spacing_m
        gentlest = _nearest_zero(across[:-1], across[1:]) ** 2 + _nearest_zero(down[:, :-1], down[:, 1:]) ** 2
        self.cosine = 1 / np.sqrt(1 + gentlest)

    def steepest(self) -> np.ndarray:
        """For each node, a bound on the rise over run of its bilinear surface, and of its Sobel slopes."""
        across, down = np.abs(self._across), np.abs(self._down)
        across, down = np.maximum(across[:-1], across[1:]), np.maximum(down[:, :-1], down[:, 1:])
        return np.sqrt(pool(across, 4, 2) ** 2 + pool(down, 4, 2) ** 2)

    def cosine_within(self, wider: np.ndarray) -> np.ndarray:
        """The same for the cubic, which levels out at a crest and at the foot of a cliff.

        `wider` has one more post all round.
        """
        across = np.diff(wider[1:-1], axis=1) / np.float32(self._spacing_m[0])
        down = np.diff(wider[:, 1:-1], axis=0) / np.float32(self._spacing_m[1])
        at_posts = _nearest_zero(across[:, :-1], across[:, 1:]) ** 2 + _nearest_zero(down[:-1], down[1:]) ** 2
        return np.maximum(self.cosine, 1 / np.sqrt(1 + pool(at_posts, 2, 1, np.minimum)))

    def cubic_errors(self, cubic: CellBounds, deviation: np.ndarray, wider: np.ndarray) -> list[np.ndarray]:
        """The first three values of `ErrorPyramid.finest`, in metres."""
        held = _held(cubic.off_rows[_INNER], cubic.off_columns[_INNER], cubic.off_fan)
        own = np.maximum((deviation * self.cosine)[_INNER], held * pool(self.cosine, 3, 1))
        cosine = self.cosine_within(wider)
        fan, bend, warp = cubic.off_fan * cosine, cubic.bend * cosine, cubic.warp * cosine
        return [
            pool(own, 2, 2),
            (1 - _NEAR_FAN_SHARE) * pool(fan[_INNER], 2, 2) + _NEAR_FAN_SHARE * pool(fan, 4, 2),
            # A chord of length s deviates from a curve by at most s² / 8 of its second derivative.
            np.maximum(pool((bend / 8 + warp / 4)[_INNER], 2, 2), pool(bend, 4, 2) / 8),
        ]

    def errors(
        self, deviation: np.ndarray, held: np.ndarray, low: np.ndarray, high: np.ndarray, diagonal_m: float
    ) -> np.ndarray:
        """Each node's error, where the true surface runs from `low` to `high` in each cell."""

        def distance(height: np.ndarray, cosine: np.ndarray, beyond: np.ndarray) -> np.ndarray:
            # At any height within its corners' range, a cell holds both a true and a drawn point.
            aside = np.minimum(height * cosine, np.float32(diagonal_m))
            return np.minimum(np.sqrt(aside * aside + beyond * beyond), height)

        beyond = np.maximum(np.maximum(high - self.high, self.low - low), 0)
        own = distance(deviation[_INNER], self.cosine[_INNER], beyond[_INNER])
        beside = distance(held[_INNER], pool(self.cosine, 3, 1), pool(beyond, 3, 1))
        return pool(np.maximum(own, beside), 2, 2)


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


def _saturate(errors: ErrorPyramid, level: int, rows: Span, columns: Span) -> None:
    """Fill in the surroundings of a block of nodes, once their own values and all finer levels are known."""
    table = window(errors.levels[level - 1], _grown(rows, 1, 1), _grown(columns, 1, 1))
    finer_rows, finer_columns = ((2 * start - 1, 2 * stop + 1) for start, stop in (rows, columns))
    if level == 1:
        finest = window(errors.finest, _grown(finer_rows, 1, 1), _grown(finer_columns, 1, 1))
        finest = finest.astype(np.float32)
        own, around = errors.fine_error(finest[_INNER], 0), pool(errors.fine_around_error(finest, 0), 3, 1)
    else:
        finer = window(errors.levels[level - 2], finer_rows, finer_columns)
        own, around = finer[..., ERROR], finer[..., AROUND_ERROR]
    result, middles, halves = table[_INNER].copy(), table[..., MIDDLE_Z], table[..., HALF_Z]
    result[..., AROUND_ERROR] = MORPH_RANGE * pool(np.maximum(own, around), 4, 2)
    result[..., AROUND_MIDDLE_Z], result[..., AROUND_HALF_Z] = _middle_and_half(
        middles - halves, middles + halves, 3, 1
    )
    put(errors.levels[level - 1], rows, columns, result)
