"""Close a terrain mesh with walls and a base."""

import numpy as np

from hexterra.meshes.parts import Part

_PINCH_GAP = 0.002  # In cells. It exceeds float32's rounding on the largest terrain, so the gap survives.


def closed_block(vertices: np.ndarray, faces: np.ndarray, floor_z: float) -> Part:
    """A watertight solid under ground that faces up, with z up. Its first faces are the ground's."""
    vertices, faces = _unpinched(vertices, faces)
    starts, ends = _border(faces).T
    count = len(vertices)
    low, high = vertices[:, :2].min(axis=0), vertices[:, :2].max(axis=0)
    middles = (vertices[starts, :2] + vertices[ends, :2]) / 2
    is_rectangle = ((middles == low) | (middles == high)).any(axis=1).all()
    if is_rectangle:  # A fan is enough. With holes, the base repeats the ground's triangles.
        base = np.column_stack([ends + count, starts + count, np.full(len(starts), 2 * count)])
    else:
        base = faces[:, ::-1] + count
    walls = [
        np.column_stack(c) for c in ((ends, starts, starts + count), (ends, starts + count, ends + count))
    ]
    floor = np.column_stack([np.vstack([vertices[:, :2], (low + high) / 2]), np.full(count + 1, floor_z)])
    used, faces = np.unique(np.vstack([faces, *walls, base]), return_inverse=True)
    return Part(name="block", vertices=np.vstack([vertices, floor])[used], faces=faces.reshape(-1, 3))


def _border(faces: np.ndarray) -> np.ndarray:
    """The edges that belong to one face, each in that face's direction."""
    edges = np.stack([faces, np.roll(faces, -1, axis=1)], axis=2).reshape(-1, 2)
    keys = np.minimum(*edges.T) * (faces.max() + 1) + np.maximum(*edges.T)
    _, first, counts = np.unique(keys, return_index=True, return_counts=True)
    return edges[first[counts == 1]]


def _unpinched(vertices: np.ndarray, faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Split each vertex at which two holes touch. Four walls would meet there in a non-manifold edge."""
    starts, ends = _border(faces).T
    pinched = np.bincount(starts, minlength=len(vertices)) > 1
    if not pinched.any():
        return vertices, faces
    gap = _PINCH_GAP * np.linalg.norm(vertices[starts, :2] - vertices[ends, :2], axis=1).min()
    at = np.nonzero(pinched[faces])
    # The two pieces lie in opposite quadrants, and the eastern one gets a vertex of its own.
    toward = np.sign(vertices[faces[at[0]]].mean(axis=1) - vertices[faces[at]]) * (1, 1, 0)
    twins = len(vertices) + np.cumsum(pinched) - 1
    moved, faces = vertices[faces[at]] + gap * toward, faces.copy()
    faces[at] = np.where(toward[:, 0] > 0, twins[faces[at]], faces[at])
    vertices = np.vstack([vertices, vertices[pinched]])
    vertices[faces[at]] = moved
    return vertices, faces
