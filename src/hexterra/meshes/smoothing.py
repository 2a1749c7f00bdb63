"""Cut each PN-triangle into flat ones."""

import os
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import trimesh

from hexterra.errors import InputError, check_integer
from hexterra.files.atomic import StrPath
from hexterra.meshes import pn_triangles as pn
from hexterra.meshes.io.reading import read_model
from hexterra.meshes.parts import Part, parts_of, scene_of
from hexterra.meshes.patches import Patches, prepare
from hexterra.meshes.topology import EDGE_ENDS, edge_ends, group, group_edges

MAX_LEVEL = 256
MAX_TRIANGLES = 30_000_000
_BLOCK_VERTICES = 4096
_ByRows = Callable[[slice], np.ndarray]


def smooth(
    mesh: trimesh.Trimesh | trimesh.Scene | StrPath, level: int = 8, crease: float = 60.0
) -> trimesh.Trimesh | trimesh.Scene:
    """Round off a model's facets with curved PN-triangles, keeping its vertices, UVs, colours and materials.

    Args:
        mesh: A mesh, a scene or a model file. A scene, or a file of several parts, gives a scene.
        level: Segments along each edge. One triangle becomes `level`².
        crease: Edges that bend by more than this many degrees stay sharp.
    """
    parts = read_model(mesh) if isinstance(mesh, str | os.PathLike) else parts_of(mesh)
    if isinstance(mesh, trimesh.Scene) or len(parts) > 1:
        return scene_of(smooth_parts(parts, level, crease))
    (patches,) = _prepare(parts, level, crease)
    creased = _distinct(patches.fans) > _distinct(patches.places)
    if creased and parts[0].to_trimesh().is_watertight:
        # Duplicating the vertices on creases would make `is_watertight` false, so store no normals.
        return replace(tessellate(replace(patches, fans=patches.places), level), normals=None).to_trimesh()
    return tessellate(patches, level).to_trimesh()


def smooth_parts(parts: list[Part], level: int, crease: float) -> list[Part]:
    """`smooth` for parts. Vertices are doubled along creases and seams, in bit-equal positions."""
    return [tessellate(patches, level) for patches in _prepare(parts, level, crease)]


def _distinct(numbers: np.ndarray) -> int:
    return int(np.count_nonzero(np.bincount(numbers.ravel())))


def _prepare(parts: list[Part], level: int, crease: float) -> list[Patches]:
    level = check_integer("level", level, 1, MAX_LEVEL)
    triangles = sum(len(part.faces) for part in parts)
    if triangles * level**2 > MAX_TRIANGLES:
        raise InputError(
            f"level {level} would make {triangles * level**2:,} triangles, past {MAX_TRIANGLES:,}; "
            f"give a level of at most {int((MAX_TRIANGLES / triangles) ** 0.5)}."
        )
    return prepare(parts, crease)


def tessellate(patches: Patches, level: int) -> Part:
    """The new vertices are the corners, then the points along edges, then those inside triangles."""
    level, part = int(level), patches.part
    # Corners share a vertex only if their smoothing group, UV and colour are all equal.
    attributes = [values for values in (part.uvs, part.colors) if values is not None]
    ranks = (np.unique(column, return_inverse=True)[1] for values in attributes for column in values.T)
    vertex_of, corners = group([patches.fans, *(rank.take(patches.faces) for rank in ranks)])
    vertex_of = vertex_of.reshape(-1, 3)
    edge_of, edges = group_edges(vertex_of)
    edge_of, end_corners = edge_of.reshape(-1, 3, 1), edge_ends(edges)
    # Whether a triangle runs along an edge against the order in which its points are stored.
    backward = vertex_of[:, EDGE_ENDS[:, :1]] != vertex_of.take(end_corners[:, 0]).take(edge_of)
    count, first_inside = len(vertex_of), len(corners) + len(edges) * (level - 1)

    steps = np.arange(1, level)
    weights = np.stack([level - steps, steps], axis=1) / level
    barycentric, pattern = _pattern(level)

    def at(values: np.ndarray, index: np.ndarray) -> np.ndarray:
        return values.reshape(vertex_of.size, *values.shape[2:]).take(index, axis=0)

    def gather(values: np.ndarray, along: _ByRows, inside: _ByRows) -> np.ndarray:
        """One value for each new vertex, computed in blocks that fit the CPU's cache."""
        out = np.empty((first_inside + count * len(barycentric), values.shape[-1]))
        out[: len(corners)] = at(values, corners)
        for start, rows, each, evaluate in (
            (len(corners), len(edges), level - 1, along),
            (first_inside, count, len(barycentric), inside),
        ):
            block = out[start : start + rows * each].reshape(rows, each, out.shape[1])
            step = 1 + _BLOCK_VERTICES // max(each, 1)
            for row in range(0, rows if each else 0, step):
                block[row : row + step] = evaluate(slice(row, row + step))
        return out

    def linear(by_vertex: np.ndarray) -> np.ndarray:
        values = by_vertex.take(patches.faces, axis=0)
        return gather(
            values, lambda e: weights @ at(values, end_corners[e]), lambda t: barycentric @ values[t]
        )

    ends, end_normals = at(patches.positions, end_corners), at(patches.normals, end_corners)
    controls = pn.edge_controls(ends, end_normals, at(patches.neighbour_normals, edges))
    middles = pn.edge_normal(ends, end_normals)
    positions = gather(
        patches.positions,
        lambda e: pn.edge_positions(ends[e], controls[e], weights),
        lambda t: pn.patch_positions(
            patches.positions[t], controls[edge_of[t], backward[t] ^ [0, 1]], barycentric
        ),
    )
    normals = gather(
        patches.normals,
        lambda e: pn.edge_normals(end_normals[e], middles[e], weights),
        lambda t: pn.patch_normals(patches.normals[t], middles[edge_of[t, :, 0]], barycentric),
    )

    on_edges = len(corners) - 1 + edge_of * (level - 1) + np.where(backward, steps[::-1], steps)
    inside = first_inside + np.arange(count * len(barycentric))
    numbers = np.hstack([vertex_of, on_edges.reshape(count, -1), inside.reshape(count, -1)])
    return replace(
        part,
        vertices=positions,
        faces=numbers.take(pattern.ravel(), axis=1).reshape(-1, 3),
        normals=normals,
        uvs=None if part.uvs is None else linear(part.uvs),
        colors=None if part.colors is None else linear(part.colors).round().astype(np.uint8),
    )


def _pattern(level: int) -> tuple[np.ndarray, np.ndarray]:
    """One triangle's inner points as barycentric coordinates, and its `level`² small triangles.

    The triangles index the points in this order: the corners, the points of each edge, the inner points.
    """
    j, k = np.indices((level + 1, level + 1))
    inner = (j > 0) & (k > 0) & (j + k < level)
    steps = np.arange(1, level)
    number = np.zeros_like(j)
    number[[0, level, 0], [0, 0, level]] = 0, 1, 2
    number[level - steps, steps] = 2 + steps
    number[0, level - steps] = 1 + level + steps
    number[steps, 0] = 2 * level + steps
    number[inner] = 3 * level + np.arange(inner.sum())
    here, right, up, both = number[:-1, :-1], number[1:, :-1], number[:-1, 1:], number[1:, 1:]
    diagonal = (j + k)[:-1, :-1]
    triangles = (
        np.dstack([here, right, up])[diagonal < level],
        np.dstack([right, both, up])[diagonal < level - 1],
    )
    return np.dstack([level - j - k, j, k])[inner] / level, np.concatenate(triangles)
