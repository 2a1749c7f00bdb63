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
    return hermite_patch(windows[1:3, 1:3], tangents(windows), u, v)


def hermite_patch(corners: np.ndarray, slopes: Tangents, u: np.ndarray, v: np.ndarray) -> np.ndarray:
    """Heights at (u, v) in cells with these (2, 2, N) heights and derivatives at their corners."""
    du, dv, duv = slopes
    value_u, tangent_u = _hermite_weights(u)
    value_v, tangent_v = _hermite_weights(v)
    along_rows = (corners * value_u + du * tangent_u).sum(axis=1)
    dv_along_rows = (dv * value_u + duv * tangent_u).sum(axis=1)
    return (along_rows * value_v + dv_along_rows * tangent_v).sum(axis=0)
