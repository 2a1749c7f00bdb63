"""The regular lattice that some coordinates lie on, if there is one."""

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from affine import Affine

_TOLERANCE_CELLS = 0.1

Fit = tuple["Affine", np.ndarray, np.ndarray]
"""A transform, and each point's row and column."""


def fit_transform(columns: np.ndarray, rows: np.ndarray, x: np.ndarray, y: np.ndarray) -> "Affine | None":
    """The transform that puts these pixels' centres at x and y, within a tenth of a cell or rounding."""
    from affine import Affine

    pixels, points = np.column_stack([columns, rows]) + 0.5, np.column_stack([x, y]).astype(np.float64)
    if not np.isfinite(points).all():
        return None
    pixel_mean, point_mean = pixels.mean(axis=0), points.mean(axis=0)
    steps = np.linalg.lstsq(pixels - pixel_mean, points - point_mean)[0]
    cell = np.linalg.norm(steps, axis=0)
    steps[np.abs(steps) < 1e-9 * cell] = 0
    allowed = _TOLERANCE_CELLS * cell + [np.spacing(np.abs(values).max()) for values in (x, y)]
    if (
        np.linalg.matrix_rank(steps) < 2
        or (np.abs((pixels - pixel_mean) @ steps + point_mean - points) > allowed).any()
    ):
        return None
    return Affine(*np.column_stack([*steps, point_mean - pixel_mean @ steps]).ravel().tolist())


def fit_axes(
    x: np.ndarray, y: np.ndarray, columns: np.ndarray | None = None, rows: np.ndarray | None = None
) -> "Affine | None":
    """`fit_transform` for the x of each column and the y of each row."""
    from affine import Affine

    fitted = []
    for values, indices in ((x, columns), (y, rows)):
        centres = (np.arange(len(values)) if indices is None else indices) + 0.5
        if len(values) < 2 or not np.isfinite(values).all():
            return None
        offsets = values.astype(np.float64) - float(values[0])
        step = offsets[-1] / (centres[-1] - centres[0])
        stray = np.abs(offsets - step * (centres - centres[0])).max()
        if not step or stray > _TOLERANCE_CELLS * abs(step) + np.spacing(np.abs(values).max()):
            return None
        fitted.append((float(step), float(values[0]) - float(step * centres[0])))
    (dx, west), (dy, top) = fitted
    return Affine(dx, 0, west, 0, dy, top)


def upright_lattice(x: np.ndarray, y: np.ndarray) -> Fit | None:
    """The lattice of points in any order, if its rows run east. Row 0 is north."""
    (xs, columns, x_of_point), (ys, rows, y_of_point) = _lines(x), _lines(-y)
    transform = fit_axes(xs, -ys, columns, rows)
    return transform and _if_dense((transform, rows[y_of_point], columns[x_of_point]))


def rotated_lattice(x: np.ndarray, y: np.ndarray) -> Fit | None:
    """The lattice at any angle. Its steps come from one point's neighbours, and are refined outwards."""
    points = np.column_stack([x, y])
    offsets = points - points[np.hypot(*(points - np.median(points, axis=0)).T).argmin()]
    order = np.argsort(np.hypot(*offsets.T))
    near = offsets[order[:200]]
    near = near[near.any(axis=1)]
    if len(near) < 8:
        return None
    sines = (near @ (near[0, 1], -near[0, 0])) / np.hypot(*near.T) / np.hypot(*near[0])
    steps = np.array([near[0], near[np.argmax(np.abs(sines) > 0.5)]])
    for count in 4 ** np.arange(2, np.log2(len(x)) / 2 + 2).astype(int):
        some = offsets[order[:count]]
        steps = np.linalg.lstsq(np.rint(some @ np.linalg.pinv(steps)), some)[0]
    indices = np.rint(offsets @ np.linalg.pinv(steps)).astype(np.int64)
    columns, rows = (indices - indices.min(axis=0)).T
    transform = fit_transform(columns, rows, x, y)
    return transform and _if_dense((transform, rows, columns))


def _lines(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct coordinates, the lattice line of each, and which of them each point has."""
    distinct, which = np.unique(values, return_inverse=True)
    gaps = np.diff(distinct)
    if not gaps.size:
        return distinct, np.zeros(1, np.int64), which
    # One line's coordinate may be rounded in several ways, which leaves gaps far smaller than the step.
    # Together those make up little of the whole extent, which is how they are told.
    ordered = np.sort(gaps)
    typical = ordered[np.searchsorted(np.cumsum(ordered), ordered.sum() / 10)]
    step = np.median(gaps[gaps > typical * 1e-3]) if len(gaps) > 2 else gaps.min()
    return distinct, np.append(0, np.cumsum(np.rint(gaps / step))).astype(np.int64), which


def _if_dense(fit: Fit) -> Fit | None:
    """Scattered points with rounded coordinates lie on a fine lattice too, but few have neighbours on it."""
    _, rows, columns = fit
    width = int(columns.max()) + 2
    if width * int(rows.max()) > 2**62:
        return None
    cells = np.unique(rows * width + columns)
    shares = [np.isin(cells + step, cells, assume_unique=True).mean() for step in (1, width)]
    return fit if min(shares) > 0.25 else None
