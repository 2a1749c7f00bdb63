"""Filled polygons as a grid of cells that list their edges, for shaders/materials/fills.glsl.

The shader tests a point against the true edges, so a border is sharp however close the eye comes. The method
is that of Nehab and Hoppe 2008, "Random-Access Rendering of General Vector Graphics".

| Words              | Hold                                                                                  |
|--------------------|---------------------------------------------------------------------------------------|
| Two for each cell  | The offset of its edges. The colour of the top polygon that covers all of it, or 0.   |
| One, and a spare   | The offset at which the last cell's edges end.                                        |
| Three for an edge  | Its two ends, as 16-bit x and y in the cell. Its polygon's colour, with `FillFlag`s.  |

A cell's edges come polygon by polygon, from the lowest up.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from hexterra.files.memory import return_freed_memory
from hexterra.files.spooled_list import SpooledList
from hexterra.gpu.blocks import glsl_enum
from hexterra.terrain.grids import spans
from hexterra.terrain.overlay.lines import numbered_repeats

CELL_UNITS = 8192  # Ends are whole numbers of these. They lie within a cell of the cell that lists them.
_MOST_CELLS = 2048  # Along a side.
_MOST_PIECES = 3_000_000  # That cutting long edges may add.
_WORDS_AT_ONCE = 1_000_000


Batches = Callable[[], Iterable[tuple[np.ndarray, np.ndarray]]]
"""Gives batches of shapely's polygons in world x and y, each with their (N, 3) sRGB bytes."""


@glsl_enum
class FillFlag(IntEnum):
    """The bits above a colour's three bytes."""

    IS_COLOR = 1 << 24
    LAST_EDGE = 1 << 25  # Of its polygon, in this cell.
    ODD_TO_THE_WEST = 1 << 26  # The cell's middle line crosses an odd number of edges west of those listed.


@dataclass(frozen=True, slots=True, eq=False)
class FillGrid:
    """Square cells, whose rows run north from `corner_m`. `counts` are the columns and the rows."""

    words: SpooledList[np.ndarray]
    word_count: int
    corner_m: np.ndarray
    cell_m: float
    counts: np.ndarray


def fill_grid(batches: Batches) -> FillGrid | None:
    """Later polygons cover earlier ones. None if there are none."""
    import shapely

    measures = [
        (shapely.bounds(polygons), shapely.get_num_coordinates(polygons), shapely.length(polygons), colors)
        for polygons, colors in batches()
    ]
    if not measures:
        return None
    bounds, vertices, lengths_m, colors = map(np.concatenate, zip(*measures, strict=True))
    low_m = bounds[:, :2].min(axis=0)
    size_m = bounds[:, 2:].max(axis=0) - low_m
    cells_across = np.clip(4 * np.sqrt(vertices.sum()), 64, _MOST_CELLS)
    cell_m = max(size_m.max() / cells_across, lengths_m.sum() / _MOST_PIECES, 1e-6)
    counts = (size_m / cell_m + 1.5).astype(int) + 1
    corner_m = low_m - cell_m / 2

    color_words = (colors @ np.array([1, 1 << 8, 1 << 16]) | FillFlag.IS_COLOR).astype(np.uint32)
    top, first = np.full(counts.prod(), -1, np.int32), 0
    listed = SpooledList[tuple[np.ndarray, ...]]()
    for polygons, _ in batches():
        starts, ends, owners = _pieces(polygons, corner_m, cell_m)
        listed.append(_listed_edges(starts, ends, owners + np.int32(first), color_words, counts[0], top))
        first += len(polygons)
    words = _words(listed, color_words, top)
    spooled = SpooledList(words[start:stop] for start, stop in spans(len(words), _WORDS_AT_ONCE))
    return FillGrid(spooled, len(words), corner_m, cell_m, counts)


def _listed_edges(
    starts: np.ndarray,
    ends: np.ndarray,
    owners: np.ndarray,
    color_words: np.ndarray,
    columns: int,
    top: np.ndarray,
) -> tuple[np.ndarray, ...]:
    """Each edge's cell, its polygon and its three words, in order of the cell. See `_interiors` for `top`."""
    piece, cell = _cells_touched(starts, ends, owners, columns)
    polygon = owners[piece]
    is_last = np.append((cell[1:] != cell[:-1]) | (polygon[1:] != polygon[:-1]), True)
    keys = cell[is_last].astype(np.int64) * len(color_words) + polygon[is_last]
    is_odd = _interiors(starts, ends, owners, keys, columns, len(color_words), top)

    edges = np.empty((len(piece), 3), np.uint32)
    edges[:, 2] = color_words[polygon]
    edges[is_last, 2] |= np.uint32(FillFlag.LAST_EDGE) + np.uint32(FillFlag.ODD_TO_THE_WEST) * is_odd
    halves = edges.view("<u2")
    for axis, index in enumerate(np.divmod(cell, np.int32(columns))[::-1]):
        halves[:, axis] = starts[:, axis][piece] - (index - 1) * CELL_UNITS
        halves[:, 2 + axis] = ends[:, axis][piece] - (index - 1) * CELL_UNITS
    return cell, polygon, edges


def _words(
    listed: SpooledList[tuple[np.ndarray, ...]], color_words: np.ndarray, top: np.ndarray
) -> np.ndarray:
    """Merge batches of `_listed_edges`, leaving out the edges under a polygon that covers their cell."""
    taken = np.zeros(len(top), np.uint32)
    for cell, polygon, _ in listed:
        np.add.at(taken, cell[polygon > top[cell]], np.uint32(3))
    return_freed_memory()
    words = np.zeros((header_words := 2 * (len(top) + 1)) + int(taken.sum()), np.uint32)
    offsets, covers = words[:header_words].reshape(-1, 2).T
    np.cumsum(taken, out=offsets[1:])
    offsets += header_words
    covers[:-1] = np.append(color_words, np.uint32(0))[top]

    taken[:], slots = 0, words[header_words:].reshape(-1, 3)
    for all_cells, polygon, edges in listed:
        is_shown = polygon > top[all_cells]
        cell = all_cells[is_shown]
        firsts = np.flatnonzero(np.diff(cell, prepend=-1))
        in_cell = np.diff(firsts, append=len(cell))
        run, number = numbered_repeats(in_cell)
        cell = cell[firsts]
        slots[((offsets[cell] + taken[cell] - header_words) // 3)[run] + number] = edges[is_shown]
        taken[cell] += 3 * in_cell.astype(np.uint32)
    return words


def _pieces(polygons: np.ndarray, corner_m: np.ndarray, cell_m: float) -> tuple[np.ndarray, ...]:
    """The edges, cut to less than a cell: (N, 2) starts and ends in `CELL_UNITS`, and each one's polygon."""
    import shapely

    rings, owners = shapely.get_rings(polygons, return_index=True)
    points, ring = shapely.get_coordinates(rings, return_index=True)
    points = (points - corner_m) / cell_m
    steps = np.diff(points, axis=0, append=points[-1:])
    is_last = np.diff(ring, append=-1) != 0
    cuts = np.where(is_last, 1, np.maximum(*np.abs(steps).T) / 0.99 + 1).astype(int)
    edge, number = numbered_repeats(cuts)
    along = (number / cuts[edge])[:, None]
    cut = np.rint(CELL_UNITS * (points.take(edge, axis=0) + steps.take(edge, axis=0) * along)).astype(
        np.int32
    )
    at = np.flatnonzero(~is_last[edge])
    return cut.take(at, axis=0), cut.take(at + 1, axis=0), owners[ring[edge[at]]].astype(np.int32)


def _cells_touched(
    starts: np.ndarray, ends: np.ndarray, owners: np.ndarray, columns: int
) -> tuple[np.ndarray, np.ndarray]:
    """A piece's number and a cell's, for each of the up to four cells that its bounds reach into.

    They are in order of the cell, and then of the polygon.
    """
    low, high = np.minimum(starts, ends) // CELL_UNITS, np.maximum(starts, ends) // CELL_UNITS
    pieces, cells, (across, up) = [], [], (high - low).T
    for step in np.ndindex(2, 2):
        pieces.append(np.flatnonzero((across >= step[0]) & (up >= step[1])).astype(np.int32))
        cells.append((low[pieces[-1], 1] + step[1]) * int(columns) + low[pieces[-1], 0] + step[0])
    piece, cell = np.concatenate(pieces), np.concatenate(cells)
    order = np.lexsort((owners[piece], cell))
    return piece[order], cell[order]


def _interiors(
    starts: np.ndarray,
    ends: np.ndarray,
    owners: np.ndarray,
    keys: np.ndarray,
    columns: int,
    total: int,
    top: np.ndarray,
) -> np.ndarray:
    """Scan-convert the polygons along the middle of each row of cells.

    Args:
        keys: In order, cell × `total` + polygon, wherever a cell lists a polygon's edges.
        top: For each cell, the top polygon that covers all of it, or -1. It is brought up to date.

    Returns:
        For each key, `ODD_TO_THE_WEST`.
    """
    first, second = ((points[:, 1] + CELL_UNITS // 2 - 1) // CELL_UNITS for points in (starts, ends))
    crosses = first != second
    # A crossing counts from the first cell that does not list its piece.
    cells = np.minimum(first, second)[crosses] * columns
    cells += np.maximum(starts[crosses, 0], ends[crosses, 0]) // CELL_UNITS + 1
    order = np.lexsort((cells, owners[crosses]))
    west, east, polygons = cells[order][::2], cells[order][1::2], owners[crosses][order][::2]

    # Counted by polygon and then by cell, the spans and the cells with edges lie along one line.
    west, east = (polygons.astype(np.int64) * len(top) + cell for cell in (west, east))
    with_edges = keys % total * len(top) + keys // total
    is_odd = np.searchsorted(west, with_edges, "right") > np.searchsorted(east, with_edges, "right")
    # A polygon covers what is left of its spans, between those cells.
    cuts = with_edges[is_odd]
    west, east = np.sort(np.append(west, cuts + 1)), np.sort(np.append(east, cuts))
    (polygons, firsts), lengths = np.divmod(west[west < east], len(top)), (east - west)[west < east]
    for polygon, first, length in zip(polygons.tolist(), firsts.tolist(), lengths.tolist(), strict=True):
        top[first : first + length] = polygon
    return is_odd
