"""Operations on grids of posts. A coarser grid keeps every other post, and always the last."""

from collections.abc import Iterator
from typing import Any

import numpy as np


def spans(count: int, step: int) -> Iterator[tuple[int, int]]:
    """Cut `count` items into (start, stop) pieces of at most `step`."""
    for start in range(0, count, step):
        yield start, min(start + step, count)


def coarser_count(posts: int) -> int:
    """How many of `posts` the next level keeps."""
    return posts // 2 + 1


def window(
    grid: np.ndarray, rows: tuple[int, int], columns: tuple[int, int], outside: Any = None
) -> np.ndarray:
    """A piece of `grid`. Past its edges lies `outside`, or else the nearest value."""
    (top, bottom), (left, right), (height, width) = rows, columns, grid.shape
    piece = np.asarray(grid[max(top, 0) : bottom, max(left, 0) : right])
    margins = (max(-top, 0), max(bottom - height, 0)), (max(-left, 0), max(right - width, 0))
    if margins == ((0, 0), (0, 0)):
        return piece
    return (
        np.pad(piece, margins, "edge") if outside is None else np.pad(piece, margins, constant_values=outside)
    )


def pool(values: np.ndarray, size: int, step: int, combine: np.ufunc = np.maximum) -> np.ndarray:
    """Combine each `size` × `size` window that starts a multiple of `step` into `values`."""
    for _ in range(2):
        stop = len(values) - size + 1
        pooled = values[:stop:step].copy(order="K")
        for shift in range(1, size):
            combine(pooled, values[shift : stop + shift : step], out=pooled)
        values = pooled.T
    return values


def refine(coarse: np.ndarray, row_weights: Any = 0.5, column_weights: Any = 0.5) -> np.ndarray:
    """Put a post between each two of `coarse`, the given share of the way to the second."""
    wide = np.empty((coarse.shape[0], 2 * coarse.shape[1] - 1), coarse.dtype)
    wide[:, ::2] = coarse
    wide[:, 1::2] = coarse[:, :-1] + np.diff(coarse, axis=1) * column_weights
    fine = np.empty((2 * wide.shape[0] - 1, wide.shape[1]), coarse.dtype)
    fine[::2] = wide
    fine[1::2] = wide[:-1] + np.diff(wide, axis=0) * np.reshape(row_weights, (-1, 1)).astype(coarse.dtype)
    return fine
