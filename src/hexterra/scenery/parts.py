"""The parts of a mesh, and the shapes that plants are built from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hexterra.meshes.vectors import unit

VERTEX = np.dtype(
    [
        ("position", "f4", 3),
        ("normal", "f4", 3),
        ("uv", "f4", 2),
        ("color", "f4", 4),
        ("card_normal", "f4", 3),
        ("to_card_middle", "f4", 3),
    ]
)
"""`color` multiplies the texture, and its last value is the ambient occlusion. See also `mark_cards`."""
UP = np.array([0.0, 0.0, 1.0])
GOLDEN_ANGLE = 2.39996  # Radians. Steps of this spread branches evenly round a stem.


class Submesh(NamedTuple):
    """`VERTEX` records, and (N, 3) indices."""

    vertices: np.ndarray
    faces: np.ndarray


Variant = dict[str, Submesh]
"""One object: a submesh for each of its textures, by name. The name "" stands for none."""


def batched(
    positions: np.ndarray, normals: np.ndarray, uvs: np.ndarray, colors: np.ndarray, faces: np.ndarray
) -> Submesh:
    """Many small meshes as one. `positions` is (meshes, vertices, 3), and the rest broadcast to that."""
    count, each = positions.shape[:2]
    vertices = np.zeros((count, each), VERTEX)
    vertices["position"], vertices["normal"] = positions, unit(normals)
    vertices["uv"], vertices["color"] = uvs, colors
    return Submesh(vertices.ravel(), (each * np.arange(count)[:, None, None] + faces).reshape(-1, 3))


def mark_cards(vertices: np.ndarray) -> None:
    """Make each four vertices a card, as in shaders/scatter/cards.glsl."""
    cards = vertices.reshape(-1, 4)
    corners = cards["position"]
    normals = unit(np.cross(corners[:, 3] - corners[:, 0], corners[:, 2] - corners[:, 1]))
    cards["card_normal"] = normals[:, None]
    cards["to_card_middle"] = corners.mean(axis=1, keepdims=True) - corners


def joined(parts: Sequence[Submesh]) -> Submesh:
    """The submeshes as one."""
    firsts = np.cumsum([0, *(len(part.vertices) for part in parts)])
    faces = [part.faces + first for part, first in zip(parts, firsts, strict=False)]
    return Submesh(np.concatenate([part.vertices for part in parts]), np.concatenate(faces))


def grid_faces(rows: int, columns: int) -> np.ndarray:
    """The triangles between this many rows and columns of vertices."""
    corners = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).ravel()
    return (corners[:, None, None] + [[0, 1, columns], [1, columns + 1, columns]]).reshape(-1, 3)


def tube(path: np.ndarray, radii_m: np.ndarray, sides: int, occlusion: np.ndarray | float) -> Submesh:
    """A trunk or a limb along (N, 3) points. Its bark repeats about once for each metre."""
    along = unit(np.gradient(path, axis=0))
    across = unit(np.cross(along, (0.3, 1, 0.01)))
    turns = np.linspace(0, 1, sides + 1)
    cosines, sines = (f(2 * np.pi * turns)[:, None] for f in (np.cos, np.sin))
    normals = across[:, None] * cosines + np.cross(along, across)[:, None] * sines
    lengths_m = np.cumsum(np.linalg.norm(np.diff(path, axis=0, prepend=path[:1]), axis=1))
    uvs = np.stack(np.broadcast_arrays(turns, lengths_m[:, None] / 1.3), axis=-1)
    colors = vertex_colors(np.ones(3), np.broadcast_to(np.reshape(occlusion, (-1, 1)), normals.shape[:2]))
    rings = path[:, None] + radii_m[:, None, None] * normals
    flat = [values.reshape(1, -1, values.shape[-1]) for values in (rings, normals, uvs, colors)]
    return batched(flat[0], flat[1], flat[2], flat[3], grid_faces(len(path), sides + 1))


def vertex_colors(tints: np.ndarray, occlusion: np.ndarray) -> np.ndarray:
    """The `color` of vertices with this occlusion."""
    return np.concatenate([np.broadcast_to(tints, (*occlusion.shape, 3)), occlusion[..., None]], axis=-1)


def horizontal(bearings: np.ndarray) -> np.ndarray:
    """(..., 3) unit vectors, at these radians from the x axis."""
    return np.stack([np.cos(bearings), np.sin(bearings), 0 * bearings], axis=-1)
