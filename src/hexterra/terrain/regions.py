"""Connected regions of a grid. Importing scipy.ndimage for this would slow every first picture."""

import numpy as np

from hexterra.terrain.grids import pool


def label(mask: np.ndarray, *, diagonals: bool = False) -> tuple[np.ndarray, int]:
    """A number from 1 for each region, with 0 outside the mask; and how many regions there are.

    Runs along the rows are joined as in Shiloach and Vishkin 1982, "An O(log n) Parallel Connectivity
    Algorithm".
    """
    width = mask.shape[1] + 2
    ends = np.flatnonzero(np.diff(np.pad(mask, ((0, 0), (1, 1))).ravel())) + 1
    starts, stops = ends[::2], ends[1::2]
    first_below = np.searchsorted(stops, starts + width - diagonals, "right")
    counts = np.searchsorted(starts, stops + width + diagonals) - first_below
    upper = np.repeat(np.arange(len(starts)), counts)
    lower = np.repeat(first_below - np.cumsum(counts) + counts, counts) + np.arange(len(upper))

    roots = np.arange(len(starts))
    while len(upper):
        roots[np.maximum(upper, lower)] = np.minimum(upper, lower)
        while not np.array_equal(higher := roots[roots], roots):
            roots = higher
        is_apart = roots[upper] != roots[lower]
        upper, lower = roots[upper[is_apart]], roots[lower[is_apart]]
    numbers = np.cumsum(roots == np.arange(len(roots)), dtype=np.int32)
    labels = np.zeros(mask.shape, np.int32)
    labels[mask] = np.repeat(numbers[roots], stops - starts)
    return labels, int(numbers.max(initial=0))


def regions_touching(mask: np.ndarray, seeds: np.ndarray | tuple[int, int]) -> np.ndarray:
    """The regions that hold some seeds: a mask, or one row and column."""
    labels, count = label(mask)
    is_kept = np.zeros(count + 1, bool)
    is_kept[labels[seeds]] = True
    return is_kept[labels] & mask


def dilated(values: np.ndarray, reach: int = 1, combine: np.ufunc = np.maximum) -> np.ndarray:
    """Each value combined with all those within `reach` rows and columns."""
    return pool(np.pad(values, reach, "edge"), 2 * reach + 1, 1, combine)


def rim(labels: np.ndarray, reach: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """Flat indices of pairs of posts, `reach` apart along a row or a column: one in a region, and one not."""
    inside, outside = [], []
    for step in (1, labels.shape[1]):
        flat, offset = labels.ravel(), reach * step
        first = np.flatnonzero(flat[:-offset] != flat[offset:])
        if step == 1:
            first = first[first % labels.shape[1] < labels.shape[1] - reach]
        for own, other in ((first, first + offset), (first + offset, first)):
            inside.append(own[flat[own] > 0])
            outside.append(other[flat[own] > 0])
    return np.concatenate(inside), np.concatenate(outside)


def border(grid: np.ndarray) -> np.ndarray:
    """The outermost values, clockwise from the first."""
    return np.concatenate([grid[0, :-1], grid[:-1, -1], grid[-1, :0:-1], grid[:0:-1, 0]])


def is_border(shape: tuple[int, ...]) -> np.ndarray:
    """True at the outermost posts."""
    return np.pad(np.zeros(np.subtract(shape, 2), bool), 1, constant_values=True)


def nearer_part(mask: np.ndarray, ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """The posts of `mask` that are reached through it from `ours` no later than from `theirs`."""
    is_free = np.pad(mask & ~ours & ~theirs, 1)
    is_reached, steps = np.pad(ours, 1), np.array([-1, 1, -is_free.shape[1], is_free.shape[1]])

    def advanced(front: np.ndarray) -> np.ndarray:
        around = (front[:, None] + steps).ravel()
        front = np.unique(around[is_free.ravel()[around]])
        is_free.ravel()[front] = False
        return front

    our_front, their_front = np.flatnonzero(is_reached), np.flatnonzero(np.pad(theirs, 1))
    while len(our_front):
        our_front, their_front = advanced(our_front), advanced(their_front)
        is_reached.ravel()[our_front] = True
    return is_reached[1:-1, 1:-1]
