"""How far the smooth surface in each cell lies from the triangles that stand for it."""

from functools import cache
from typing import NamedTuple

import numpy as np

from hexterra.terrain.grids import spans
from hexterra.terrain.pyramid.surface import Tangents, hermite_patch, tangents

_ROWS_AT_ONCE = 4  # Their samples then stay in the processor's cache.
# The most that an offset was found to peak above its samples, of which there are 6 × 6 and 5 × 5.
_TRIANGLES_MARGIN, _FAN_MARGIN = 1.22, 1.35


class CellBounds(NamedTuple):
    """Metres of height for each cell. Unless stated, they are 0 in holes.

    Attributes:
        bow: The most that the surface leaves the bilinear one.
        off_triangles: The most that it leaves the cell's two triangles. NaN in holes.
        off_fan: The same for the fan of eight triangles around the cell's centre.
        bend, warp: The most of |S_uu| + |S_vv|, and of |S_uv|.
        off_rows, off_columns: For each edge along a row or a column: how far its midpoint is from its chord.
    """

    bow: np.ndarray
    off_triangles: np.ndarray
    off_fan: np.ndarray
    bend: np.ndarray
    warp: np.ndarray
    off_rows: np.ndarray
    off_columns: np.ndarray

    @classmethod
    def flat(cls, shape: tuple[int, ...]) -> "CellBounds":
        """Those of level ground, for so many rows and columns of cells."""
        zeros = np.zeros(np.add(shape, 1), np.float32)
        cells = zeros[1:, 1:]
        return cls(cells, cells, cells, cells, cells, zeros[:, 1:], zeros[1:])


def cell_bounds(heights: np.ndarray) -> CellBounds:
    """For the cells between all but the outermost posts. The first one's diagonal runs to the south-east."""
    du, dv, duv = slopes = tangents(heights)
    posts = heights[1:-1, 1:-1]
    across, down = np.diff(posts, axis=1), np.diff(posts, axis=0)
    twist = np.diff(across, axis=0)

    # An edge leaves its chord by t(1 - t)(bow + wave (1 - 2t)); t(1 - t)(1 - 2t) peaks at 0.0963.
    bow_u, wave_u = 0.5 * (du[:, :-1] - du[:, 1:]), 0.5 * (du[:, :-1] + du[:, 1:]) - across
    bow_v, wave_v = 0.5 * (dv[:-1] - dv[1:]), 0.5 * (dv[:-1] + dv[1:]) - down
    # How much the two opposite edges differ, and what the corners' twists add inside the cell.
    shear = np.abs(np.diff(bow_u, axis=0)) + np.abs(np.diff(wave_u, axis=0))
    shear += np.abs(np.diff(bow_v, axis=1)) + np.abs(np.diff(wave_v, axis=1))
    duv_high, duv_low = np.maximum(duv[:-1], duv[1:]), np.minimum(duv[:-1], duv[1:])
    ripple = np.maximum(
        np.maximum(duv_high[:, :-1], duv_high[:, 1:]) - twist,
        twist - np.minimum(duv_low[:, :-1], duv_low[:, 1:]),
    )

    def worst_edges(bow: float, wave: float) -> np.ndarray:
        rows, columns = bow * size_bow_u + wave * size_wave_u, bow * size_bow_v + wave * size_wave_v
        return np.maximum(rows[:-1], rows[1:]) + np.maximum(columns[:, :-1], columns[:, 1:])

    size_bow_u, size_wave_u, size_bow_v, size_wave_v = map(np.abs, (bow_u, wave_u, bow_v, wave_v))
    deviation = worst_edges(0.25, 0.0963) + ripple / 16
    # The cross terms peak apart from each other and from the edges' own bend, so their weights are
    # fitted, and a property test holds bend / 8 + warp / 4 to the sampled surface.
    bend = worst_edges(2, 6) + 0.75 * shear + ripple
    warp = np.abs(twist) + np.maximum(1.1 * shear, ripple)
    off_triangles, off_fan = _sampled_offsets(slopes, across[:-1], down[:, :-1], twist)
    others = off_fan, bend, warp, size_bow_u / 4, size_bow_v / 4
    return CellBounds(np.fmax(deviation, 0), off_triangles, *(np.fmax(each, 0) for each in others))


def _sampled_offsets(slopes: Tangents, across: np.ndarray, down: np.ndarray, twist: np.ndarray) -> np.ndarray:
    """`off_triangles` and `off_fan`. Each sample's offset is linear in the numbers that shape its cell."""
    rows, columns = twist.shape
    is_even = np.equal.outer(np.arange(rows) % 2, np.arange(columns) % 2)
    corners = [each[r : r + rows, c : c + columns] for each in slopes for r, c in np.ndindex(2, 2)]
    # In float32 the rounding would depend on the column, and so on how the terrain is cut into blocks.
    numbers = np.stack([across, down, twist, *corners, twist * is_even], axis=1, dtype=np.float64)
    weights, count = _offset_weights()
    offsets = np.empty((2, rows, columns), twist.dtype)
    for start, stop in spans(rows, _ROWS_AT_ONCE):
        samples = weights @ numbers[start:stop]
        np.abs(samples, out=samples)
        samples[:, :count].max(axis=1, out=offsets[0, start:stop])
        samples[:, count:].max(axis=1, out=offsets[1, start:stop])
    return offsets


@cache
def _offset_weights() -> tuple[np.ndarray, int]:
    """(samples, 16) from a cell's numbers to offsets; and how many of those are from its triangles."""
    across, down, twist, *derivatives, even_twist = np.eye(16)[..., None]
    corners = np.array([[0 * across, across], [down, across + down + twist]])
    slopes = Tangents(*np.reshape(derivatives, (3, 2, 2, 16, 1)))

    def surface(u: np.ndarray, v: np.ndarray) -> np.ndarray:
        return hermite_patch(corners, slopes, u[None], v[None])

    v, u = np.indices((6, 6)).reshape(2, -1) / 5
    even, odd = np.minimum(u, v), np.maximum(u + v - 1, 0)
    off_triangles = surface(u, v) - (across * u + down * v + twist * odd + even_twist * (even - odd))
    v, u = np.indices((5, 5)).reshape(2, -1) / 4
    # Each of these lies at a vertex of the fan, or halfway along an edge that runs away from the centre.
    step_u, step_v = (t % 0.5 * np.sign(t - 0.5) for t in (u, v))
    off_fan = surface(u, v) - (surface(u - step_u, v - step_v) + surface(u + step_u, v + step_v)) / 2
    parts = [each.T[each.any(axis=0)] for each in (_TRIANGLES_MARGIN * off_triangles, _FAN_MARGIN * off_fan)]
    return np.concatenate(parts), len(parts[0])
