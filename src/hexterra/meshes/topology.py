"""Which vertices, edges and corners of a triangle soup belong together.

Corner k of triangle t has the number 3t + k. So has the edge opposite it, which runs from corner k + 1 to
corner k + 2: the order of OpenGL's outer tessellation levels.
"""

from collections.abc import Iterable

import numpy as np

EDGE_ENDS = np.array([[1, 2], [2, 0], [0, 1]])
OPEN, BRANCHING = -1, -2  # An edge with no other triangle, and one with several.
_WELD_TOLERANCE = 1e-6  # Of the model's size: a few steps of the float32 that files store.


def group(columns: Iterable[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Number the distinct rows of columns of natural numbers. Gives each row's number, and a row of each."""
    key: np.ndarray = np.zeros(1, np.int64)
    for column in columns:
        span = int(column.max()) + 1
        if (int(key.max()) + 1) * span >= 2**63:
            key = np.unique(key, return_inverse=True)[1]
        key = key * span + column.ravel()
    distinct, numbers = np.unique(key, return_inverse=True)
    examples = np.empty(len(distinct), np.intp)
    examples[numbers] = np.arange(len(numbers))
    return numbers, examples


def weld(vertices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Group the vertices that lie in the same place, as `group` does."""
    tolerance = _WELD_TOLERANCE * np.ptp(vertices, axis=0).max()
    ranks = np.zeros(vertices.shape[::-1], np.int64)
    # Splitting at gaps, unlike rounding, never parts two values that are close.
    for rank, values in zip(ranks, vertices.T, strict=True):
        order = np.argsort(values)
        rank[order[1:]] = np.cumsum(np.diff(values[order]) > tolerance)
    return group(ranks)


def group_edges(faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Group the edges that join the same two vertices, as `group` does."""
    start, end = faces[:, EDGE_ENDS[:, 0]], faces[:, EDGE_ENDS[:, 1]]
    return group([np.minimum(start, end), np.maximum(start, end)])


def twin_edges(faces: np.ndarray) -> np.ndarray:
    """For each edge, the same edge in the neighbouring triangle, or OPEN or BRANCHING."""
    numbers, _ = group_edges(faces)
    edges = np.arange(faces.size)
    uses = np.bincount(numbers)[numbers]
    other = np.bincount(numbers, edges).astype(np.intp)[numbers] - edges
    return np.where(uses == 2, other, np.where(uses == 1, OPEN, BRANCHING))


def fans(corners: np.ndarray, following: np.ndarray, count: int) -> np.ndarray:
    """Label `count` corners with the lowest in their fan, given that `following` comes next after `corners`."""
    label = np.arange(count)
    for source, target in ((corners, following), (following, corners)):
        pointer = np.arange(count)
        pointer[source] = target
        # Each round looks twice as far round the vertex.
        while ((ahead := label.take(pointer)) < label).any():
            label, pointer = np.minimum(label, ahead), pointer.take(pointer)
    return label
