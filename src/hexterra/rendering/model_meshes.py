"""A model's mesh on the GPU: about its centre, and scaled to a radius of 1."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from hexterra.gpu.programs import Records
from hexterra.gpu.textures import Texture, repeating_texture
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


@dataclass(frozen=True, slots=True)
class Piece:
    """Triangles with one look.

    Attributes:
        corners: What shaders/model_corner.glsl reads.
        bends: For each triangle. Cut into n segments an edge, it strays by about this over n².
        reach: The radius of a sphere around the curved surface.
        look: What shaders/model.frag reads.
    """

    corners: Records
    bends: np.ndarray
    reach: float
    look: dict[str, Any]


def upload(shape: "Shape") -> list[Piece]:
    """One piece for each part. Parts that share an image share its texture."""
    textures: dict[int, Texture] = {}
    return [_piece(shape, patches, textures) for patches in shape.patches]


def _piece(shape: "Shape", patches: "Patches", textures: dict[int, Texture]) -> Piece:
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
    cutoff = {"MASK": getattr(material, "alphaCutoff", None) or 0.5, "BLEND": 0.1}
    look = {
        "model_tint": tint,
        "model_roughness": 0.5 if roughness is None else roughness,
        "model_cutoff": cutoff.get(getattr(material, "alphaMode", ""), 0.0),
    }
    if image is not None:
        if id(image) not in textures:
            fitted = image.convert("RGBA").reduce(-(-max(image.size) // _LARGEST_TEXTURE))
            textures[id(image)] = repeating_texture(np.asarray(fitted)[::-1])
        look["model_texture"] = textures[id(image)]

    # A patch lies within the hull of its controls.
    centres = centre_control(positions, controls)
    reach = max(np.linalg.norm(points, axis=-1).max() for points in (positions, controls, centres))
    return Piece(Records(floats.reshape(-1).view(_CORNER)), patch_bends, float(reach), look)
