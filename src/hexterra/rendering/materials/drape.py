"""A scene's drape, as shaders/materials/overlays.glsl reads it."""

from functools import partial

import numpy as np

from hexterra.gpu.blocks import Block, Define, Float, Sampler, Vec2
from hexterra.gpu.textures import TextureSource
from hexterra.materials.color import linear_from_srgb, srgb_from_linear
from hexterra.terrain.overlay.placing import Overlay
from hexterra.terrain.terrain import Terrain

_AFAR_PX = 1800  # While the whole terrain spans fewer pixels, a drape keeps its own colours.


class DrapeBlock(Block):
    DRAPE: Define
    drape: Sampler  # Linear colour times alpha, and alpha.
    drape_uv_scale: Vec2  # From a post.
    drape_uv_offset: Vec2
    drape_texel: Vec2  # In uv.
    drape_texel_m: Float
    drape_close_m: Float  # The footprint below which the layers' texture shows through.


def drape_block(drape: Overlay, terrain: Terrain) -> DrapeBlock:
    """For a picture that is placed on this terrain."""
    texel_m, (scale, offset) = np.sqrt(drape.texel_m.prod()), uv_from_post(drape, terrain)
    return DrapeBlock(
        DRAPE=True,
        drape=TextureSource(partial(_premultiplied_in_linear_light, drape.texels), srgb=True, mipmaps=True),
        drape_uv_scale=scale,
        drape_uv_offset=offset,
        drape_texel=1 / np.array(drape.texels.shape[1::-1]),
        drape_texel_m=texel_m,
        drape_close_m=min(texel_m / 2, max(terrain.size) / _AFAR_PX),
    )


def uv_from_post(overlay: Overlay, terrain: Terrain) -> tuple[np.ndarray, np.ndarray]:
    """The scale and the offset that take a fractional post to a raster's uv."""
    west, south, east, north = overlay.bounds
    first, last = np.array(terrain.post_at(west, north)), np.array(terrain.post_at(east, south))
    return 1 / (last - first), -first / (last - first)


def _premultiplied_in_linear_light(texels: np.ndarray) -> np.ndarray:
    """A drape's colours are weighted by alpha as sRGB, but the GPU filters them in linear light."""
    is_partial = texels[..., 3] < 255
    if not is_partial.any():
        return texels
    levels = np.arange(256) / 255
    straight = levels / np.maximum(levels[:, None], 1e-9)
    table = np.rint(255 * srgb_from_linear(linear_from_srgb(straight) * levels[:, None])).astype(np.uint8)
    texels, edge = texels.copy(), texels[is_partial]
    texels[is_partial, :3] = table[edge[:, 3:], edge[:, :3]]
    return texels
