"""The smooth surface through the posts. Its twin is shaders/terrain/surface.glsl.

Each cell is a bicubic Hermite patch with Catmull-Rom tangents, limited so that it does not ring
(Fritsch and Carlson 1980, "Monotone Piecewise Cubic Interpolation").
"""

from typing import NamedTuple

import numpy as np


class Tangents(NamedTuple):
    """Derivatives at posts, in metres of height for each cell along columns (u) and rows (v)."""

    du: np.ndarray
    dv: np.ndarray
    duv: np.ndarray


def _limited_tangent(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The tangent between two differences. A NaN one gives way to the other."""
    mean = before + after
    if np.isnan(mean).any():
        before = np.where(np.isnan(before), after, before)
        before[np.isnan(before)] = 0
        after = np.where(np.isnan(after), before, after)
        mean = before + after
    mean *= 0.5
    # Within three times the smaller difference, and zero at a crest, the curve is monotone.
    most = 3 * np.maximum(np.minimum(before, after), 0)
    least = 3 * np.minimum(np.maximum(before, after), 0)
    return np.minimum(np.maximum(mean, least, out=mean), most, out=mean)


def tangents(heights: np.ndarray) -> Tangents:
    """Tangents at all but the outermost posts of `heights`, whose first two axes are row and column."""
    across = np.diff(heights, axis=1)
    du = _limited_tangent(across[:, :-1], across[:, 1:])
    down = np.diff(heights[:, 1:-1], axis=0)
    du_down = np.diff(du, axis=0)
    du_down[np.isnan(down)] = np.nan
    return Tangents(
        du[1:-1], _limited_tangent(down[:-1], down[1:]), _limited_tangent(du_down[:-1], du_down[1:])
    )


def _hermite_weights(t: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Weights of the two ends' values, and of their tangents."""
    rise = t * t * (3 - 2 * t)
    return np.stack([1 - rise, rise]), np.stack([t * (1 - t) ** 2, t * t * (t - 1)])


def interpolate(windows: np.ndarray, u: np.ndarray, v: np.ndarray) -> np.ndarray:
    """Heights at (u, v), from 0 to 1, in the middle cell of each of the (4, 4, N) `windows` of posts."""
    du, dv, duv = tangents(windows)
    value_u, tangent_u = _hermite_weights(u)
    value_v, tangent_v = _hermite_weights(v)
    along_rows = (windows[1:3, 1:3] * value_u + du * tangent_u).sum(axis=1)
    dv_along_rows = (dv * value_u + duv * tangent_u).sum(axis=1)
    return (along_rows * value_v + dv_along_rows * tangent_v).sum(axis=0)


def cell_bounds(heights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Bounds, in metres, for the cells between all but the outermost posts. They are 0 in holes.

    Returns:
        How far the surface deviates from the bilinear one; |S_uu| + |S_vv|; and |S_uv|.
    """
    du, dv, duv = tangents(heights)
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
    return np.fmax(deviation, 0), np.fmax(bend, 0), np.fmax(warp, 0)
