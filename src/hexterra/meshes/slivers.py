"""Remove the triangles whose corners lie in a line, without opening the mesh.

Modellers leave them where a vertex meets the middle of an edge. They have no normal, and would curve into
folds. Splitting the triangle across the long edge at that vertex closes the mesh without them.
"""

from dataclasses import replace

import numpy as np

from hexterra.meshes.parts import Part
from hexterra.meshes.topology import edge_ends


def flat_corners(angles: np.ndarray, twins: np.ndarray) -> np.ndarray:
    """The 180° corners of the slivers to remove now: at most one for each neighbour."""
    flat = np.flatnonzero(angles > np.pi - 1e-4)
    ready = flat[(twins[flat] >= 0) & ~np.isin(twins[flat] // 3, flat // 3)]
    return ready[np.unique(twins[ready] // 3, return_index=True)[1]]


def split_neighbours(
    parts: list[Part], slivers: np.ndarray, edges: np.ndarray, points: np.ndarray
) -> list[Part]:
    """Drop the faces `slivers`, and cut `edges` at `points`. Both are numbered across all parts."""
    mended, first = [], 0
    for part in parts:
        last = first + len(part.faces)
        own = (3 * first <= edges) & (edges < 3 * last)
        dropped = slivers[(first <= slivers) & (slivers < last)] - first
        mended.append(_split(part, dropped, edges[own] - 3 * first, points[own]))
        first = last
    return mended


def _split(part: Part, dropped: np.ndarray, edges: np.ndarray, points: np.ndarray) -> Part:
    apex, (start, end) = part.faces.take(edges), part.faces.take(edge_ends(edges)).T
    middle = len(part.vertices) + np.arange(len(edges))
    before, after = (np.linalg.norm(points - part.vertices[side], axis=1)[:, None] for side in (start, end))

    def extended(values: np.ndarray | None) -> np.ndarray | None:
        if values is None:
            return None
        between = (after * values[start] + before * values[end]) / (before + after)
        return np.concatenate(
            [values, (between.round() if values.dtype == np.uint8 else between).astype(values.dtype)]
        )

    faces = np.delete(part.faces, np.concatenate([dropped, edges // 3]), axis=0)
    halves = np.column_stack([apex, start, middle, apex, middle, end]).reshape(-1, 3)
    return replace(
        part,
        vertices=np.concatenate([part.vertices, points]),
        faces=np.concatenate([faces, halves]),
        normals=extended(part.normals),
        uvs=extended(part.uvs),
        colors=extended(part.colors),
    )
