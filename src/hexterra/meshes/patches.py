"""Prepare a model for PN-triangles: weld it, find its creases, and give each triangle what it needs."""

from dataclasses import dataclass

import numpy as np

from hexterra.errors import check_number
from hexterra.meshes.parts import Part
from hexterra.meshes.slivers import flat_corners, split_neighbours
from hexterra.meshes.topology import BRANCHING, edge_ends, fans, weld
from hexterra.meshes.vectors import dot, unit

# Edges at exactly the crease angle, as in a hexagonal prism, must not differ by rounding, so all are soft.
_CREASE_TOLERANCE_DEG = 0.05
_SLIVER_ROUNDS = 16  # Each round removes at most one sliver beside a triangle. Any left over become creases.


@dataclass(frozen=True, slots=True, kw_only=True)
class Patches:
    """The T triangles of one part, unindexed. Neighbours hold bit-identical copies of shared values.

    Attributes:
        part: The source, with its material, and with any slivers mended.
        faces: (T, 3) each corner's vertex in `part`.
        places: (T, 3) the welded vertex of each corner: equal for corners at one position, in any part.
        fans: (T, 3) the smoothing group of each corner: equal at one position, unless a crease lies between.
        positions: (T, 3, 3).
        normals: (T, 3, 3), of length 1.
        neighbour_normals: (T, 3, 2, 3). Entry [t, k] is for the edge opposite corner k: the normals of the
            triangle across it, at corners k + 1 and k + 2. On an open edge they are this triangle's own.
            Where more than two triangles meet they are zero, and the edge stays straight.
    """

    part: Part
    faces: np.ndarray
    places: np.ndarray
    fans: np.ndarray
    positions: np.ndarray
    normals: np.ndarray
    neighbour_normals: np.ndarray

    @property
    def uvs(self) -> np.ndarray:
        """(T, 3, 2), or zeros if the part has none."""
        return np.zeros((len(self.faces), 3, 2)) if self.part.uvs is None else self.part.uvs[self.faces]


def prepare(parts: list[Part], crease: float = 60.0) -> list[Patches]:
    """The patches of each part. Edges that bend by more than `crease` degrees stay sharp.

    Parts are welded together, so that a change of material opens no crack. Triangles with two corners in one
    place are left out, and so is a part with no others.
    """
    crease = check_number("crease", crease, 0, 180)
    for rounds_left in reversed(range(_SLIVER_ROUNDS + 1)):
        vertices = np.concatenate([part.vertices for part in parts])
        first_vertex = np.cumsum([0] + [len(part.vertices) for part in parts])
        faces = np.concatenate([part.faces + first for part, first in zip(parts, first_vertex, strict=False)])
        points, kept, places, twins = weld(vertices, faces)
        faces, positions = faces.compress(kept, axis=0), points.take(places, axis=0)
        face_normals, angles = _face_normals_and_angles(positions)
        flat = flat_corners(angles, twins)
        if len(flat) == 0 or rounds_left == 0:
            break
        source = np.flatnonzero(kept)
        edges = 3 * source[twins[flat] // 3] + twins[flat] % 3
        parts = split_neighbours(parts, source[flat // 3], edges, points[places.take(flat)])

    ends = edge_ends(np.arange(places.size))
    across = ends.take(np.where(twins < 0, np.arange(places.size), twins), axis=0)
    # Neighbours that face the same way run along their edge in opposite directions.
    opposed = places.take(across[:, 0]) != places.take(ends[:, 0])
    across = np.where(opposed[:, None], across[:, ::-1], across)

    cosines = dot(face_normals[:, None], face_normals.take(twins.reshape(-1, 3) // 3, axis=0)).ravel()
    soft = opposed & (np.degrees(np.arccos(np.clip(cosines, -1, 1))) < crease + _CREASE_TOLERANCE_DEG)
    fan_of = fans(ends[soft, 0], across[soft, 0], places.size)
    normals = _corner_normals(face_normals, angles, fan_of)
    if any(part.normals is not None for part in parts):
        given = [np.zeros_like(part.vertices) if part.normals is None else part.normals for part in parts]
        normals = _prefer_given(normals, np.concatenate(given).take(faces.ravel(), axis=0), places, fan_of)
    neighbour_normals = normals.take(across, axis=0)
    neighbour_normals[twins == BRANCHING] = 0

    owners = np.searchsorted(first_vertex, faces[:, 0], side="right") - 1
    bounds = np.searchsorted(owners, np.arange(len(parts) + 1))
    return [
        Patches(
            part=part,
            faces=faces[start:stop] - first,
            places=places[start:stop],
            fans=fan_of.reshape(-1, 3)[start:stop],
            positions=positions[start:stop],
            normals=normals.reshape(-1, 3, 3)[start:stop],
            neighbour_normals=neighbour_normals.reshape(-1, 3, 2, 3)[start:stop],
        )
        for part, first, start, stop in zip(parts, first_vertex, bounds, bounds[1:], strict=False)
        if stop > start
    ]


def _face_normals_and_angles(positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Unit normals (T, 3), and the angle in radians at each corner (T, 3)."""
    onward = np.roll(positions, -1, axis=1) - positions
    cross = np.cross(onward[:, 0], onward[:, 1])
    double_area = np.sqrt(dot(cross, cross))
    angles = np.arctan2(double_area, -dot(onward, np.roll(onward, 1, axis=1))[..., 0])
    normals = unit(cross)
    normals[dot(normals, normals)[:, 0] == 0] = (0, 0, 1)
    return normals, angles


def _corner_normals(face_normals: np.ndarray, angles: np.ndarray, fan_of: np.ndarray) -> np.ndarray:
    """Each fan's mean normal. Weighting by angle makes it the same however a polygon was cut up."""
    weights = angles + 1e-12
    sums = np.stack(
        [np.bincount(fan_of, (weights * axis[:, None]).ravel()) for axis in face_normals.T], axis=1
    )
    cancelled = np.flatnonzero(dot(sums, sums) == 0)
    sums[cancelled] = face_normals.take(cancelled // 3, axis=0)
    return unit(sums).take(fan_of, axis=0)


def _prefer_given(
    normals: np.ndarray, given: np.ndarray, places: np.ndarray, fan_of: np.ndarray
) -> np.ndarray:
    """Use the file's normal at each vertex that is on no crease, where the file shades it smoothly too.

    A faceted model's own normals would keep it faceted.
    """
    # Compare each corner with one representative corner of its welded vertex.
    places = places.ravel()
    example = np.zeros(places.max() + 1, np.intp)
    example[places] = np.arange(len(places))
    example = example.take(places)
    shared = given.take(example, axis=0)
    agrees = (dot(given, shared) > 0.9999) & (dot(shared, normals) > 0.5)
    conflicts = np.bincount(places, ~agrees[:, 0] | (fan_of != fan_of.take(example)))
    return np.where(conflicts.take(places)[:, None] == 0, shared, normals)
