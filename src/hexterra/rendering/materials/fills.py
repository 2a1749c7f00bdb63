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

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from hexterra.gpu.blocks import glsl_enum
from hexterra.terrain.overlay.lines import numbered_repeats

CELL_UNITS = 8192  # Ends are whole numbers of these. They lie within a cell of the cell that lists them.
_MOST_CELLS = 2048  # Along a side.
_MOST_PIECES = 3_000_000  # That cutting long edges may add.
_CELLS_AT_ONCE = 200_000


@glsl_enum
class FillFlag(IntEnum):
    """The bits above a colour's three bytes."""

    IS_COLOR = 1 << 24
    LAST_EDGE = 1 << 25  # Of its polygon, in this cell.
    ODD_TO_THE_WEST = 1 << 26  # The cell's middle line crosses an odd number of edges west of those listed.


@dataclass(frozen=True, slots=True, eq=False)
class FillGrid:
    """Square cells, whose rows run north from `corner_m`. `counts` are the columns and the rows."""

    words: list[np.ndarray]
    corner_m: np.ndarray
    cell_m: float
    counts: np.ndarray


def fill_grid(polygons: np.ndarray, colors: np.ndarray) -> FillGrid:
    """For shapely's polygons in world x and y, and (N, 3) sRGB bytes. Later ones cover earlier ones."""
    import shapely

    bounds, vertices = shapely.total_bounds(polygons), shapely.get_num_coordinates(polygons).sum()
    size_m = bounds[2:] - bounds[:2]
    cells_across = np.clip(4 * np.sqrt(vertices), 64, _MOST_CELLS)
    cell_m = max(size_m.max() / cells_across, shapely.length(polygons).sum() / _MOST_PIECES, 1e-6)
    counts = (size_m / cell_m + 1.5).astype(int) + 1
    corner_m = bounds[:2] - cell_m / 2

    starts, ends, owners = _pieces(polygons, corner_m, cell_m)
    piece, cell = _cells_touched(starts, ends, owners, counts[0])
    polygon = owners[piece]
    is_last = np.append((cell[1:] != cell[:-1]) | (polygon[1:] != polygon[:-1]), True)
    keys = cell[is_last].astype(np.int64) * len(polygons) + polygon[is_last]
    top, is_odd = _interiors(starts, ends, owners, keys, counts, len(polygons))

    color_words = (colors @ np.array([1, 1 << 8, 1 << 16]) | FillFlag.IS_COLOR).astype(np.uint32)
    flagged = color_words[polygon]
    flagged[is_last] |= np.uint32(FillFlag.LAST_EDGE) + np.uint32(FillFlag.ODD_TO_THE_WEST) * is_odd
    is_shown = polygon > top[cell]
    piece, cell = piece[is_shown], cell[is_shown]
    edges = np.empty((len(piece), 3), np.uint32)
    edges[:, 2] = flagged[is_shown]
    halves = edges.view("<u2")
    for axis, index in enumerate(np.divmod(cell, np.int32(counts[0]))[::-1]):
        halves[:, axis] = starts[piece, axis] - (index - 1) * CELL_UNITS
        halves[:, 2 + axis] = ends[piece, axis] - (index - 1) * CELL_UNITS

    headers = np.zeros((counts.prod() + 1, 2), np.uint32)
    np.add.at(headers[1:, 0], cell, np.uint32(3))
    headers[:, 0] = headers.size + headers[:, 0].cumsum(dtype=np.uint32)
    headers[:-1, 1] = np.append(color_words, np.uint32(0))[top]
    return FillGrid([headers.ravel(), edges.ravel()], corner_m, cell_m, counts)


def _pieces(polygons: np.ndarray, corner_m: np.ndarray, cell_m: float) -> tuple[np.ndarray, ...]:
    """The edges, cut to less than a cell: (N, 2) starts and ends in `CELL_UNITS`, and each one's polygon."""
    import shapely

    parts = []
    for first in range(0, len(polygons), 10_000):
        rings, owners = shapely.get_rings(polygons[first : first + 10_000], return_index=True)
        points, ring = shapely.get_coordinates(rings, return_index=True)
        points = (points - corner_m) / cell_m
        steps = np.diff(points, axis=0, append=points[-1:])
        is_last = np.diff(ring, append=-1) != 0
        cuts = np.where(is_last, 1, np.abs(steps).max(axis=1) / 0.99 + 1).astype(int)
        edge, number = numbered_repeats(cuts)
        along = (number / cuts[edge])[:, None]
        cut = np.rint(CELL_UNITS * (points[edge] + steps[edge] * along)).astype(np.int32)
        at = np.flatnonzero(~is_last[edge])
        parts.append((cut[at], cut[at + 1], (first + owners[ring[edge[at]]]).astype(np.int32)))
    return tuple(map(np.concatenate, zip(*parts, strict=True)))


def _cells_touched(
    starts: np.ndarray, ends: np.ndarray, owners: np.ndarray, columns: int
) -> tuple[np.ndarray, np.ndarray]:
    """A piece's number and a cell's, for each of the up to four cells that its bounds reach into.

    They are in order of the cell, and then of the polygon.
    """
    low, high = np.minimum(starts, ends) // CELL_UNITS, np.maximum(starts, ends) // CELL_UNITS
    pieces, cells = [], []
    for step in np.ndindex(2, 2):
        pieces.append(np.flatnonzero((high - low >= step).all(axis=1)).astype(np.int32))
        cells.append((low[pieces[-1], 1] + step[1]) * int(columns) + low[pieces[-1], 0] + step[0])
    piece, cell = np.concatenate(pieces), np.concatenate(cells)
    order = np.lexsort((owners[piece], cell))
    return piece[order], cell[order]


def _interiors(
    starts: np.ndarray, ends: np.ndarray, owners: np.ndarray, keys: np.ndarray, counts: np.ndarray, total: int
) -> tuple[np.ndarray, np.ndarray]:
    """Scan-convert the polygons along the middle of each row of cells.

    Args:
        keys: In order, cell × `total` + polygon, wherever a cell lists a polygon's edges.

    Returns:
        For each cell, the top polygon that covers all of it, or -1. For each key, `ODD_TO_THE_WEST`.
    """
    first, second = ((points[:, 1] + CELL_UNITS // 2 - 1) // CELL_UNITS for points in (starts, ends))
    crosses = first != second
    # A crossing counts from the first cell that does not list its piece.
    cells = np.minimum(first, second)[crosses] * counts[0]
    cells += np.maximum(starts[crosses, 0], ends[crosses, 0]) // CELL_UNITS + 1
    order = np.lexsort((cells, owners[crosses]))
    west, east, polygons = cells[order][::2], cells[order][1::2], owners[crosses][order][::2]

    top, is_odd = np.full(counts.prod(), -1, np.int32), np.zeros(len(keys), bool)
    batches = np.flatnonzero(np.diff(np.cumsum(east - west) // _CELLS_AT_ONCE)) + 1
    for spans in np.split(np.arange(len(west)), batches):
        span, number = numbered_repeats((east - west)[spans])
        cell, polygon = west[spans][span] + number, polygons[spans][span]
        found = np.searchsorted(keys, cell * total + polygon).clip(None, len(keys) - 1)
        has_edges = keys[found] == cell * total + polygon
        is_odd[found[has_edges]] = True
        np.maximum.at(top, cell[~has_edges], polygon[~has_edges])
    return top, is_odd
