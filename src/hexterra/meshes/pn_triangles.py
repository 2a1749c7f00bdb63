"""Curved PN-triangles (Vlachos, Peters, Boyd and Mitchell 2001), with edges that both sides agree on.

Every function of an edge gives bit-identical results from either side and either end, so no crack opens.
"""

import numpy as np

from hexterra.meshes.topology import EDGE_ENDS
from hexterra.meshes.vectors import dot, unit


def edge_controls(ends: np.ndarray, normals: np.ndarray, neighbour_normals: np.ndarray) -> np.ndarray:
    """The inner control point beside each end of an edge. All four arrays are (..., 2, 3)."""
    edge = ends[..., ::-1, :] - ends
    # PN-AEN (McDonald and Kilgard 2010): the mean of the edge laid into each side's tangent plane.
    tangent = edge - 0.5 * (dot(edge, normals) * normals + dot(edge, neighbour_normals) * neighbour_normals)

    # That mean lies in neither plane, so a cylinder's rim would get only half of its curve. Where the planes
    # meet at more than 10° (sin² = 0.03), in a line within 45° of the edge, the tangent follows that line.
    split = (normals != neighbour_normals).any(axis=-1)
    chord, neighbour = edge[split], neighbour_normals[split]
    line = np.cross(normals[split], neighbour)
    along, sine2 = dot(chord, line), dot(line, line)
    follows = (sine2 > 0.03) & (along * along > 0.5 * sine2 * dot(chord, chord))
    bent = np.where(follows, line * (along / np.maximum(sine2, 0.03)), tangent[split])
    tangent[split] = np.where(dot(neighbour, neighbour) == 0, chord, bent)
    return ends + tangent / 3


def edge_normal(ends: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """The normal's control for an edge: the sum at its ends, mirrored in the plane that bisects the edge."""
    edge = ends[..., 1, :] - ends[..., 0, :]
    total = normals[..., 0, :] + normals[..., 1, :]
    return unit(total - 2 * dot(total, edge) / dot(edge, edge) * edge)


def edge_positions(ends: np.ndarray, controls: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Points (E, S, 3) on E edges, at S pairs of `weights` for the two ends."""
    a, b = weights[:, :1], weights[:, 1:]
    corners = a * a * a * ends[:, None, 0] + b * b * b * ends[:, None, 1]
    return corners + (3 * (a * a * b) * controls[:, None, 0] + 3 * (b * b * a) * controls[:, None, 1])


def edge_normals(normals: np.ndarray, middle: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Unit normals (E, S, 3) at those points. `middle` is from `edge_normal`."""
    a, b = weights[:, :1], weights[:, 1:]
    return unit((a * a * normals[:, None, 0] + b * b * normals[:, None, 1]) + a * b * middle[:, None])


def centre_control(corners: np.ndarray, controls: np.ndarray) -> np.ndarray:
    """The control point (T, 3) in the middle of each patch. `controls` (T, 3, 2, 3) are by edge and end."""
    return controls.reshape(-1, 6, 3).sum(axis=1) / 4 - corners.sum(axis=1) / 6


def patch_positions(corners: np.ndarray, controls: np.ndarray, barycentric: np.ndarray) -> np.ndarray:
    """Points (T, S, 3) at S `barycentric` coordinates. `controls` (T, 3, 2, 3) are by edge and end."""
    centre = centre_control(corners, controls)[:, None]
    near, far = barycentric[:, EDGE_ENDS.ravel()], barycentric[:, EDGE_ENDS[:, ::-1].ravel()]
    basis = np.hstack([barycentric**3, 3 * near**2 * far, 6 * barycentric.prod(axis=1, keepdims=True)])
    return basis @ np.concatenate([corners, controls.reshape(-1, 6, 3), centre], axis=1)


def patch_normals(normals: np.ndarray, middles: np.ndarray, barycentric: np.ndarray) -> np.ndarray:
    """Unit shading normals (T, S, 3) at those points. `middles` (T, 3, 3) are from `edge_normal`."""
    basis = np.hstack([barycentric**2, barycentric[:, EDGE_ENDS].prod(axis=2)])
    return unit(basis @ np.concatenate([normals, middles], axis=1))


def bends(corners: np.ndarray, controls: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The largest second difference of the control points along each edge (T, 3), and in each patch (T,).

    A cubic's second derivative is at most 6 times that, so with n segments an edge, the flat triangles
    deviate from the surface by about that over n².
    """
    ends = corners[:, EDGE_ENDS]
    along_edges = np.linalg.norm((ends + controls[:, :, ::-1]) - 2 * controls, axis=-1).max(axis=-1)
    centre = centre_control(corners, controls)
    # The row beside edge k runs through the centre, between controls of the other two edges.
    inside = controls[:, [1, 2, 0], 0] + controls[:, [2, 0, 1], 1] - 2 * centre[:, None]
    return along_edges, np.maximum(along_edges, np.linalg.norm(inside, axis=-1)).max(axis=1)
