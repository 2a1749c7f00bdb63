"""A model's mesh on the GPU: about its centre, and scaled to a radius of 1."""

import math
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from hexterra.gpu.blocks import Block, Define, Float, Sampler, Vec4
from hexterra.gpu.drawing import VertexBuffer
from hexterra.gpu.llvmpipe import profile
from hexterra.gpu.textures import TextureSource
from hexterra.materials.color import linear_from_srgb

if TYPE_CHECKING:
    from hexterra.meshes.patches import Patches
    from hexterra.meshes.prepared import Shape

_CLAY = (0.52, 0.47, 0.42)
_LARGEST_TEXTURE = 8192
_CORNER = np.dtype(
    [
        *((name, "f4", 3) for name in ("position", "normal", "across_start", "across_end")),
        ("uv", "f4", 2),
        ("color", "f4", 4),
        ("bend", "f4", 2),
    ]
)


class ModelPartBlock(Block):
    HAS_TEXTURE: Define
    CUT_OUT: Define
    model_texture: Sampler
    model_tint: Vec4
    model_roughness: Float
    model_cutoff: Float  # The alpha below which it is cut out.


@dataclass(frozen=True, slots=True, eq=False)
class GpuMesh:
    """Triangles with one look.

    Attributes:
        corners: What shaders/models/corner.glsl reads.
        bends: For each triangle. Cut into n segments an edge, it deviates by about this over n².
        reach: The radius of a sphere around the curved surface.
    """

    corners: VertexBuffer
    bends: np.ndarray
    reach: float
    look: ModelPartBlock


def upload(shape: "Shape") -> tuple[GpuMesh, ...]:
    """One mesh for each part. Parts that share an image share its texture."""
    textures: dict[int, TextureSource] = {}
    return tuple(_gpu_mesh(shape, patches, textures) for patches in shape.patches)


def _gpu_mesh(shape: "Shape", patches: "Patches", textures: dict[int, TextureSource]) -> GpuMesh:
    from hexterra.meshes.pn_triangles import bends, centre_control, edge_controls
    from hexterra.meshes.topology import EDGE_ENDS

    positions = (patches.positions - shape.centre) / shape.radius
    controls = edge_controls(
        positions[:, EDGE_ENDS], patches.normals[:, EDGE_ENDS], patches.neighbour_normals
    )
    edge_bends, patch_bends = bends(positions, controls)
    floats = np.empty((len(positions), 3, _CORNER.itemsize // 4), np.float32)
    floats[..., :18] = patches.vertex_buffer()
    floats[..., :3], floats[..., 18], floats[..., 19] = positions, edge_bends, patch_bends[:, None]

    part = patches.part
    material: Any = part.material
    is_gltf = hasattr(material, "baseColorFactor")
    color = getattr(material, "baseColorFactor" if is_gltf else "diffuse", None)
    image = getattr(material, "baseColorTexture" if is_gltf else "image", None)
    image = None if part.uvs is None else image
    tint = np.ones(4) if color is None else np.asarray(color) / 255
    if not is_gltf:  # Only glTF stores linear colours.
        tint[:3] = linear_from_srgb(tint[:3])
    if part.colors is not None and not is_gltf:
        floats[..., 14:17] = linear_from_srgb(floats[..., 14:17])
    if material is None and part.colors is None:
        tint[:3] = _CLAY
    roughness = getattr(material, "roughnessFactor", None)
    cutoffs = {"MASK": getattr(material, "alphaCutoff", None) or 0.5, "BLEND": 0.1}
    cutoff = cutoffs.get(getattr(material, "alphaMode", ""), 0.0)
    if image is not None and id(image) not in textures:
        textures[id(image)] = TextureSource(
            partial(_texels, image), srgb=True, mipmaps=True, repeat=True, anisotropic=not profile().MIP_ATLAS
        )
    look = ModelPartBlock(
        HAS_TEXTURE=image is not None,
        CUT_OUT=cutoff > 0,
        model_texture=textures.get(id(image)),
        model_tint=tint,
        model_roughness=0.5 if roughness is None else roughness,
        model_cutoff=cutoff,
    )

    # A patch lies within the hull of its controls.
    centres = centre_control(positions, controls)
    reach = max(np.linalg.norm(points, axis=-1).max() for points in (positions, controls, centres))
    return GpuMesh(VertexBuffer(floats.reshape(-1).view(_CORNER)), patch_bends, float(reach), look)


def _texels(image: Image.Image) -> np.ndarray:
    return np.asarray(image.convert("RGBA").reduce(math.ceil(max(image.size) / _LARGEST_TEXTURE)))[::-1]
