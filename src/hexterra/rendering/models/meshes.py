"""A model's mesh on the GPU: about its centre, and scaled to a radius of 1."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from hexterra.gpu.drawing import VertexBuffer
from hexterra.gpu.textures import TextureSource
from hexterra.rendering.models.looks import ModelPartBlock, look_block

if TYPE_CHECKING:
    from hexterra.meshes.patches import Patches
    from hexterra.meshes.prepared import Shape

_CORNER = np.dtype(
    [
        *((name, "f4", 3) for name in ("position", "normal", "across_start", "across_end")),
        ("uv", "f4", 2),
        ("color", "f4", 4),
        ("bend", "f4", 2),
    ]
)


@dataclass(frozen=True, slots=True, eq=False)
class GpuMesh:
    """Triangles with one look.

    Attributes:
        corners: What shaders/models/corner.glsl reads.
        bends: For each triangle. Cut into n segments an edge, it deviates by about this over n².
        reach: The radius of a sphere around the curved surface.
        half_box: Half the sides of a box around it, with the same centre.
    """

    corners: VertexBuffer
    bends: np.ndarray
    reach: float
    half_box: np.ndarray
    look: ModelPartBlock


def upload(shape: "Shape") -> tuple[GpuMesh, ...]:
    """One mesh for each part. Parts that share an image share its texture."""
    textures: dict[int, TextureSource] = {}
    return tuple(_gpu_mesh(shape, patches, textures) for patches in shape.patches)


def _gpu_mesh(shape: "Shape", patches: "Patches", textures: dict[int, TextureSource]) -> GpuMesh:
    from hexterra.meshes.looks import look_of
    from hexterra.meshes.pn_triangles import bends, centre_control, edge_controls
    from hexterra.meshes.topology import EDGE_ENDS

    positions = (patches.positions - shape.centre) / shape.radius
    controls = edge_controls(
        positions[:, EDGE_ENDS], patches.normals[:, EDGE_ENDS], patches.neighbour_normals
    )
    edge_bends, patch_bends = bends(positions, controls)
    look, corners = look_of(patches.part), np.empty((len(positions), 3), _CORNER)
    corners["position"], corners["normal"] = positions, patches.normals
    corners["across_start"], corners["across_end"] = np.moveaxis(patches.neighbour_normals, 2, 0)
    corners["uv"], corners["color"] = patches.uvs, look.colors[patches.faces]
    corners["bend"][..., 0], corners["bend"][..., 1] = edge_bends, patch_bends[:, None]

    # A patch lies within the hull of its controls.
    centres = centre_control(positions, controls)
    hull = np.concatenate([points.reshape(-1, 3) for points in (positions, controls, centres)])
    return GpuMesh(
        VertexBuffer(corners.ravel()),
        patch_bends,
        float(np.linalg.norm(hull, axis=1).max()),
        np.abs(hull).max(axis=0),
        look_block(look, textures),
    )
