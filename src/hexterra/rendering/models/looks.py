"""The colour, cut-out and normal map of a mesh's part, as shaders/models/look.glsl reads them."""

import math
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from hexterra.gpu.blocks import Block, Define, Float, Sampler, Vec4
from hexterra.gpu.llvmpipe import profile
from hexterra.gpu.textures import TextureSource

if TYPE_CHECKING:
    from hexterra.meshes.looks import Look

_LARGEST_TEXTURE = 8192


class ModelPartBlock(Block):
    HAS_TEXTURE: Define
    HAS_NORMAL_MAP: Define
    CUT_OUT: Define
    model_texture: Sampler
    model_normal_map: Sampler
    model_tint: Vec4
    model_roughness: Float
    model_cutoff: Float  # The alpha below which it is cut out.


def look_block(look: "Look", textures: dict[int, TextureSource]) -> ModelPartBlock:
    """Parts that share an image share its texture, through `textures`."""
    for image, srgb in ((look.image, True), (look.normal_image, False)):
        if image is not None and id(image) not in textures:
            textures[id(image)] = mesh_texture(partial(_texels, image), srgb=srgb)
    return ModelPartBlock(
        HAS_TEXTURE=look.image is not None,
        HAS_NORMAL_MAP=look.normal_image is not None,
        CUT_OUT=look.cutoff > 0,
        model_texture=textures.get(id(look.image)),
        model_normal_map=textures.get(id(look.normal_image)),
        model_tint=look.tint,
        model_roughness=look.roughness,
        model_cutoff=look.cutoff,
    )


def mesh_texture(texels: Callable[[], np.ndarray], *, srgb: bool) -> TextureSource:
    """One that repeats, with row 0 at v = 0."""
    return TextureSource(texels, srgb=srgb, mipmaps=True, repeat=True, anisotropic=not profile().MIP_ATLAS)


def _texels(image: Image.Image) -> np.ndarray:
    return np.asarray(image.convert("RGBA").reduce(math.ceil(max(image.size) / _LARGEST_TEXTURE)))[::-1]
