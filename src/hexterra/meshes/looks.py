"""What a renderer needs of a part's material, whichever format it came from."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from PIL import Image
from trimesh.visual.color import srgb_to_linear

from hexterra.meshes.parts import Part
from hexterra.meshes.patches import Patches

_CLAY = (0.52, 0.47, 0.42)


class Look(NamedTuple):
    """Colours are linear RGBA, from 0 to 1.

    Attributes:
        colors: For each vertex.
        cutoff: The alpha below which the part is cut out, or 0.
    """

    tint: np.ndarray
    colors: np.ndarray
    image: Image.Image | None
    normal_image: Image.Image | None
    roughness: float
    cutoff: float


def look_of(part: Part) -> Look:
    """A part with no colours at all is clay."""
    material: Any = part.material
    is_gltf = hasattr(material, "baseColorFactor")
    color = getattr(material, "baseColorFactor" if is_gltf else "diffuse", None)
    tint = np.ones(4) if color is None else np.asarray(color) / 255
    colors = np.ones((len(part.vertices), 4)) if part.colors is None else part.colors / 255
    if not is_gltf:  # Only glTF stores linear colours.
        tint[:3], colors[:, :3] = srgb_to_linear(tint[:3]), srgb_to_linear(colors[:, :3])
    if material is None and part.colors is None:
        tint[:3] = _CLAY
    roughness = getattr(material, "roughnessFactor", None)
    cutoffs = {"MASK": getattr(material, "alphaCutoff", None) or 0.5, "BLEND": 0.1}
    return Look(
        tint,
        colors,
        part.image,
        None if part.uvs is None else getattr(material, "normalTexture", None),
        0.5 if roughness is None else roughness,
        cutoffs.get(getattr(material, "alphaMode", ""), 0.0),
    )


def mean_color(parts: Sequence[Patches]) -> tuple[float, float, float]:
    """The linear colour of these parts, weighted by their areas."""
    colors, areas = [], []
    for patches in parts:
        look, edges = look_of(patches.part), np.diff(patches.positions, axis=1)
        color = look.tint[:3] * look.colors[:, :3].mean(axis=0)
        if look.image is not None:
            texels = np.asarray(look.image.convert("RGBA").resize((32, 32))).reshape(-1, 4) / 255
            color *= np.average(srgb_to_linear(texels[:, :3]), 0, texels[:, 3] + 1e-9)
        colors.append(color)
        areas.append(np.linalg.norm(np.cross(edges[:, 0], edges[:, 1]), axis=1).sum() + 1e-30)
    red, green, blue = np.average(colors, 0, areas).tolist()
    return red, green, blue
