"""Which vertices, edges and corners of a triangle soup belong together.

Corner k of triangle t has the number 3t + k. So has the edge opposite it, which runs from corner k + 1 to
corner k + 2: the order of OpenGL's outer tessellation levels.
"""

from collections.abc import Iterable

import numpy as np

from hexterra.errors import InputError

EDGE_ENDS = np.array([[1, 2], [2, 0], [0, 1]])
OPEN, BRANCHING = -1, -2  # An edge with no other triangle, and one with several.
# Relative to the open borders' extent. The first covers rounding in a node's transform, the second float32.
_WELD_TOLERANCES = (1e-12, 1e-6)


def edge_ends(edges: np.ndarray) -> np.ndarray:
    """The two corners of each edge."""
    opposite = edges % 3
    return (edges - opposite)[:, None] + EDGE_ENDS.take(opposite, axis=0)


def group(columns: Iterable[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Group the equal rows of some columns of non-negative integers.

    Returns each row's group number, and the index of one row of each group.
    """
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


def weld(vertices: np.ndarray, faces: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Join triangles by position, and drop those left with two corners in one place.

    Returns:
        The welded positions (P, 3), a mask of the kept faces, those faces' indices into the positions (T, 3),
        and their `twin_edges`.
    """
    place_of, examples = _group_near(vertices, 0)
    points = vertices.take(examples, axis=0)
    kept, places, twins = _connect(place_of.take(faces))
    # Only open borders are joined across a gap: solids that merely touch stay two solids.
    for tolerance in _WELD_TOLERANCES:
        border = np.unique(places.reshape(-1).take(edge_ends(np.flatnonzero(twins == OPEN))))
        if len(border) == 0:
            break
        numbers, examples = _group_near(points[border], tolerance * np.ptp(points[border], axis=0).max())
        if len(examples) < len(border):
            joined = np.arange(len(points))
            joined[border] = border[examples[numbers]]
            place_of = joined.take(place_of)
            kept, places, twins = _connect(place_of.take(faces))
    return points, kept, places, twins


def _connect(faces: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    a, b, c = faces.T
    kept = (a != b) & (b != c) & (c != a)
    if not kept.any():
        raise InputError("Every triangle of the model has collapsed to a line or a point; export it again.")
    faces = faces.compress(kept, axis=0)
    return kept, faces, twin_edges(faces)


def _group_near(vertices: np.ndarray, tolerance: float) -> tuple[np.ndarray, np.ndarray]:
    ranks = np.zeros(vertices.shape[::-1], np.int64)
    # Sort each coordinate and split it at gaps. Rounding to a grid could separate two close values.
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
    """Label each of `count` corners with the lowest corner number in its triangle fan.

    `following[i]` is the corner that comes after `corners[i]`, going around their shared vertex.
    """
    label = np.arange(count)
    for source, target in ((corners, following), (following, corners)):
        pointer = np.arange(count)
        pointer[source] = target
        # Pointer jumping: each pass reaches twice as far around the vertex.
        while ((ahead := label.take(pointer)) < label).any():
            label, pointer = np.minimum(label, ahead), pointer.take(pointer)
    return label
