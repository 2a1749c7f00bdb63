"""Bake a texture's sampler into its image and UVs, for renderers and formats in which textures repeat."""

from collections import defaultdict
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image
from trimesh.visual.material import PBRMaterial

from hexterra.meshes.parts import Part, Sampler
from hexterra.meshes.trimesh_workarounds import shallow_copy

_LONGEST_SIDE = 8192
_NEAREST_SIDE = 1024  # An unfiltered image is enlarged to about this, which keeps its texels' edges sharp.
_MARGIN = 1 / 64  # Of the image: room for filtering, so that the opposite edge does not bleed in.


def with_repeating_textures(parts: list[Part]) -> list[Part]:
    """Parts whose colour textures look the same under the default sampler. Shared images stay shared."""
    users = defaultdict(list)
    for index, part in enumerate(parts):
        if part.sampler != Sampler() and part.image is not None:
            users[id(part.image), part.sampler].append(index)
    parts = list(parts)
    for (_, sampler), indices in users.items():
        sharing: list[Any] = [parts[index] for index in indices]
        image, origin, span = _unwrapped(sharing[0].image, sampler, np.vstack([p.uvs for p in sharing]))
        for index, part in zip(indices, sharing, strict=True):
            if isinstance(part.material, PBRMaterial):
                (material := shallow_copy(part.material)).baseColorTexture = image
            else:
                (material := copy(part.material)).image = image
            parts[index] = replace(part, material=material, uvs=(part.uvs - origin) / span, sampler=Sampler())
    return parts


def _unwrapped(image: Image.Image, sampler: Sampler, uvs: np.ndarray) -> tuple[Image.Image, Any, Any]:
    """An image of all that the UVs reach, with the UV of its lower left corner, and its extent in UV."""
    wraps = np.array(sampler.wrap)
    low = np.where(wraps == "repeat", 0, np.minimum(uvs.min(axis=0) - _MARGIN, 0))
    high = np.where(wraps == "repeat", 1, np.maximum(uvs.max(axis=0) + _MARGIN, 1))
    is_periodic = (wraps == "mirror") & (high - low > 2)  # The image and its reflection repeat as a pair.
    low, high = np.where(is_periodic, 0, low), np.where(is_periodic, 2, high)

    enlarged = np.multiply(image.size, max(_NEAREST_SIDE // max(image.size), 1) if sampler.nearest else 1)
    size = np.clip(((_LONGEST_SIDE - 2) / (high - low)).astype(int), 1, enlarged)
    resampling = Image.Resampling.NEAREST if sampler.nearest else Image.Resampling.BOX
    texels = np.asarray(image.convert("RGBA").resize(tuple(size), resampling))[::-1]
    before, after = (np.ceil(size * reach).clip(0, _LONGEST_SIDE).astype(int) for reach in (-low, high - 1))
    for axis, wrap in enumerate(wraps):
        widths = [(0, 0)] * 3
        widths[1 - axis] = before[axis], after[axis]
        texels = np.pad(texels, widths, "symmetric" if wrap == "mirror" else "edge")
    return Image.fromarray(texels[::-1]), -before / size, (before + size + after) / size
