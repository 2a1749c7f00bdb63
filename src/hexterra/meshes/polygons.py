"""Cut a model's polygons into triangles."""

from collections import deque

import numpy as np

from hexterra.meshes.vectors import dot


def triangulate_polygons(points: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """(T, 3) indices into `points`, which holds the corners of one polygon after another.

    A polygon becomes a fan about its first corner unless that would fold, as in some concave ones.
    Those are cut by ear clipping.
    """
    starts, triangles = np.cumsum(sizes) - sizes, [np.empty((0, 3), np.intp)]
    for size in np.unique(sizes[sizes >= 3]):
        polygons = starts[sizes == size, None] + np.arange(size)
        if size > 3:
            spokes = np.nan_to_num(points[polygons[:, 1:]] - points[polygons[:, :1]], posinf=0, neginf=0)
            areas = np.cross(spokes[:, :-1], spokes[:, 1:])
            normals = areas.sum(axis=1, keepdims=True)
            folds = (dot(areas, normals) < -1e-9 * dot(normals, normals)).any(axis=(1, 2))
            if size == 4:  # The other diagonal serves.
                polygons[folds] = np.roll(polygons[folds], 1, axis=1)
            else:
                for polygon, normal in zip(polygons[folds], normals[folds, 0], strict=True):
                    triangles.append(polygon[_clip_ears(points[polygon], normal)])
                polygons = polygons[~folds]
        fan = [(0, corner, corner + 1) for corner in range(1, size - 1)]
        triangles.append(polygons[:, fan].reshape(-1, 3))
    return np.concatenate(triangles)


def _clip_ears(corners: np.ndarray, normal: np.ndarray) -> np.ndarray:
    """Exactly n − 2 triangles, so that a closed mesh stays closed. earcut drops some at a warped face."""
    axis = np.abs(normal).argmax()
    flat = corners[:, (axis + 1) % 3] + 1j * np.sign(normal[axis]) * corners[:, (axis + 2) % 3]
    left, triangles, misses = deque(range(len(flat))), [], 0
    while len(left) > 3 and misses < len(left):
        ear = flat[[left[0], left[1], left[2]]]
        # Positive where a point lies to the left of one of the ear's edges.
        sides = (np.conj(ear[[1, 2, 0]] - ear)[:, None] * (flat - ear[:, None])).imag
        is_inside = (sides >= 0).all(axis=0) & (flat != ear[:, None]).all(axis=0)
        if sides[0, left[2]] > 0 and not is_inside[list(left)].any():
            triangles.append((left[0], left[1], left[2]))
            del left[1]
            misses = 0
        else:
            misses += 1
        left.rotate(-1)
    return np.array(triangles + [(left[0], left[n], left[n + 1]) for n in range(1, len(left) - 1)])
