"""Operations on grids of posts. A coarser grid keeps every other post, and always the last."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from hexterra.files.file_grid import AnyGrid

Span = tuple[int, int]


def spans(count: int, step: int) -> Iterator[tuple[int, int]]:
    """Cut `count` items into (start, stop) pieces of at most `step`."""
    for start in range(0, count, step):
        yield start, min(start + step, count)


def blocks(shape: tuple[int, ...], most: tuple[int, int]) -> Iterator[tuple[Span, Span]]:
    """Cut a grid into the rows and columns of pieces no larger than `most`, row by row."""
    return product(spans(shape[0], most[0]), spans(shape[1], most[1]))


def coarser_count(posts: int) -> int:
    """How many of `posts` the next level keeps."""
    return posts // 2 + 1


def window(grid: AnyGrid, rows: Span, columns: Span, outside: Any = None) -> np.ndarray:
    """A piece of `grid`. Past its edges lies `outside`, or else the nearest value."""
    (top, bottom), (left, right), (height, width) = rows, columns, grid.shape[:2]
    piece = np.asarray(grid[max(top, 0) : bottom, max(left, 0) : right])
    margins = (max(-top, 0), max(bottom - height, 0)), (max(-left, 0), max(right - width, 0))
    if margins == ((0, 0), (0, 0)):
        return piece
    widths = margins + ((0, 0),) * (piece.ndim - 2)
    return (
        np.pad(piece, widths, "edge") if outside is None else np.pad(piece, widths, constant_values=outside)
    )


def put(grid: AnyGrid, rows: Span, columns: Span, values: np.ndarray) -> None:
    """Write a piece of `grid`, leaving out what lies past its last row and column."""
    grid[slice(*rows), slice(*columns)] = values[: grid.shape[0] - rows[0], : grid.shape[1] - columns[0]]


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
