"""The layers' masks, as shaders/materials/masks.glsl reads them."""

from functools import partial
from typing import Annotated

import numpy as np
from PIL import Image

from hexterra.gpu.blocks import Array, Block, Define, Float, Sampler, Vec2
from hexterra.gpu.textures import TextureSource
from hexterra.rendering.materials.drape import uv_from_post
from hexterra.scene.overlays import Mask
from hexterra.terrain.terrain import Terrain

_EACH = Array("LAYERS")


class MaskBlock(Block):
    """Layer n has channel n % 4 of texture n // 4. All are brought to one size, but each keeps its bounds."""

    MASKED_LAYERS: Define  # Bit n is set if layer n has a mask.
    first_masks: Sampler
    last_masks: Sampler
    mask_side: Float  # The root of each texture's count of texels.
    mask_uv_scale: Annotated[Vec2, _EACH]  # From a post.
    mask_uv_offset: Annotated[Vec2, _EACH]
    mask_texel: Annotated[Vec2, _EACH]  # Of its own raster, in uv.
    mask_texel_m: Annotated[Float, _EACH]
    mask_is_crisp: Annotated[Float, _EACH]


def mask_block(terrain: Terrain, layer_masks: tuple[Mask | None, ...]) -> MaskBlock:
    """For each layer's mask, of which at least one is given."""
    masks = {number: mask for number, mask in enumerate(layer_masks) if mask}
    # Layers with no mask repeat another's numbers, which are never read.
    overlays = [(mask or masks[min(masks)]).on(terrain) for mask in layer_masks]
    shape = np.max([overlay.texels.shape[:2] for overlay in overlays], axis=0).tolist()
    sheets = {
        number // 4: TextureSource(partial(_sheet, terrain, masks, number // 4, shape), mipmaps=True)
        for number in masks
    }
    scales, offsets = zip(*(uv_from_post(overlay, terrain) for overlay in overlays), strict=True)
    return MaskBlock(
        MASKED_LAYERS=sum(1 << number for number in masks),
        first_masks=sheets[min(sheets)],
        last_masks=sheets[max(sheets)],
        mask_side=np.sqrt(np.prod(shape)),
        mask_uv_scale=scales,
        mask_uv_offset=offsets,
        mask_texel=[1 / np.array(overlay.texels.shape[1::-1]) for overlay in overlays],
        mask_texel_m=[np.sqrt(overlay.texel_m.prod()) for overlay in overlays],
        mask_is_crisp=[mask is not None and _is_crisp(mask, terrain) for mask in layer_masks],
    )


def _is_crisp(mask: Mask, terrain: Terrain) -> bool:
    """A mask that is only black and white has borders as sharp as those of classes."""
    weights = mask.on(terrain).texels
    return mask.classes is not None or not ((weights > 12) & (weights < 243)).any()


def _sheet(terrain: Terrain, masks: dict[int, Mask], sheet: int, shape: list[int]) -> np.ndarray:
    texels = np.zeros((*shape, 4), np.uint8)
    for number in (number for number in masks if number // 4 == sheet):
        weights = masks[number].on(terrain).texels[..., 0]
        # Parts of one map are shares of the ground, so each takes its own from what the later ones leave.
        later = [
            mask for other, mask in masks.items() if other > number and mask.shares_source(masks[number])
        ]
        if later:
            left = 255 - sum(mask.on(terrain).texels[..., 0].astype(np.float32) for mask in later)
            weights = np.minimum(255 * (weights / np.maximum(left, 1)) + 0.5, 255).astype(np.uint8)
        resized = Image.fromarray(weights).resize((shape[1], shape[0]), Image.Resampling.BICUBIC)
        texels[..., number % 4] = np.asarray(resized)
    return texels
