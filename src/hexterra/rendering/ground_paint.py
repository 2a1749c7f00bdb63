"""A scene's drape, masks and colour map, as shaders/paint.glsl and shaders/masks.glsl read them."""

from typing import Any

import numpy as np
from PIL import Image

from hexterra.gpu.textures import Texture, texture_from
from hexterra.materials.color import linear_from_srgb, srgb_from_linear
from hexterra.rendering.ripples import ripple_uniforms
from hexterra.scene.colormaps import colormap_colors
from hexterra.scene.overlays import Mask
from hexterra.scene.scene import Scene
from hexterra.terrain.overlay.placing import Overlay
from hexterra.terrain.terrain import Terrain

_AFAR_PX = 1800  # While the whole terrain spans fewer pixels, a drape keeps its own colours.


class GroundPaint:
    """Keeps the last scene's rasters on the GPU."""

    def __init__(self) -> None:
        self._held: dict[Any, Any] = {}

    def update(self, scene: Scene) -> tuple[dict[str, Any], dict[str, int]]:
        """The uniforms and switches of what the scene has."""
        terrain, switches = scene.terrain, {}
        uniforms: dict[str, Any] = {}
        drape = scene.drape and scene.drape.on(terrain)
        # The first layer lies under all, so its mask is not read.
        masks = {number: layer.mask for number, layer in enumerate(scene.layers) if number and layer.mask}
        masks_key = tuple((number, mask.on(terrain)) for number, mask in masks.items())
        held = self._held = {
            key: self._held[key] for key in (drape, masks_key, scene.colormap) if key in self._held
        }
        if drape:
            held[drape] = held.get(drape) or _drape_uniforms(drape, terrain)
            uniforms |= held[drape]
            switches["DRAPE"] = 1
        if masks:
            held[masks_key] = held.get(masks_key) or _mask_uniforms(masks, terrain)
            uniforms |= held[masks_key]
            switches["MASKS"] = sum(1 << number for number in masks)
        if scene.colormap:
            colors = held.get(scene.colormap) or texture_from(
                colormap_colors(scene.colormap)[None], srgb=True
            )
            held[scene.colormap] = colors
            low, high = scene.land_range
            uniforms |= {"colormap": colors, "colormap_range": ((low + high) / 2, 1 / (high - low or np.inf))}
            switches["COLORMAP"] = 1
        if scene.water is not None:
            switches["WET_SHORE"] = 1
        return uniforms, switches


def _drape_uniforms(drape: Overlay, terrain: Terrain) -> dict[str, Any]:
    """The picture was weighted by alpha as sRGB. The GPU filters in linear light, so it is weighted anew."""
    levels = np.arange(256) / 255
    straight = levels / np.maximum(levels[:, None], 1e-9)
    table = np.rint(255 * srgb_from_linear(linear_from_srgb(straight) * levels[:, None])).astype(np.uint8)
    texels, partial = drape.texels, drape.texels[..., 3] < 255
    if partial.any():
        texels, edge = texels.copy(), texels[partial]
        texels[partial, :3] = table[edge[:, 3:], edge[:, :3]]
    texel_m = np.sqrt(drape.texel_m.prod())
    return {
        "drape": _mipmapped(texels, srgb=True),
        "drape_place": _uv_from_post(drape, terrain),
        "drape_texel": (
            *1 / np.array(texels.shape[1::-1]),
            texel_m,
            min(texel_m / 2, max(terrain.size) / _AFAR_PX),
        ),
    }


def _mask_uniforms(masks: dict[int, Mask], terrain: Terrain) -> dict[str, Any]:
    """Layer n has channel n % 4 of texture n // 4. All are brought to one size, but each keeps its bounds."""
    overlays = {number: mask.on(terrain) for number, mask in masks.items()}
    rows, columns = np.max([overlay.texels.shape[:2] for overlay in overlays.values()], axis=0).tolist()
    sheets = {number // 4: np.zeros((rows, columns, 4), np.uint8) for number in masks}
    places, texels = np.zeros((2, 8, 4))
    for number, overlay in overlays.items():
        weights = overlay.texels[..., 0]
        # A mask of only nothing and all has borders as sharp as those of classes.
        between = np.count_nonzero((weights > 12) & (weights < 243))
        is_crisp = masks[number].classes is not None or not between
        # Parts of one map are shares of the ground, so each takes its own from what the later ones leave.
        later = [overlays[n] for n in masks if n > number and masks[n].shares_source(masks[number])]
        if later:
            left = 255 - sum(other.texels[..., 0].astype(np.float32) for other in later)
            weights = np.minimum(255 * (weights / np.maximum(left, 1)) + 0.5, 255).astype(np.uint8)
        resized = Image.fromarray(weights).resize((columns, rows), Image.Resampling.BICUBIC)
        sheets[number // 4][..., number % 4] = resized
        places[number] = _uv_from_post(overlay, terrain)
        texels[number] = *1 / np.array(weights.shape[::-1]), np.sqrt(overlay.texel_m.prod()), is_crisp
    textures = {sheet: _mipmapped(values) for sheet, values in sheets.items()}
    return ripple_uniforms() | {
        "first_masks": textures[min(textures)],
        "last_masks": textures[max(textures)],
        "mask_side": np.sqrt(rows * columns),
        "mask_places": places,
        "mask_texels": texels,
    }


def _mipmapped(texels: np.ndarray, *, srgb: bool = False) -> Texture:
    texture = texture_from(texels, srgb=srgb)
    texture.build_mipmaps()
    return texture


def _uv_from_post(overlay: Overlay, terrain: Terrain) -> np.ndarray:
    """The scale and the offset."""
    west, south, east, north = overlay.bounds
    first, last = np.array(terrain.post_at(west, north)), np.array(terrain.post_at(east, south))
    return np.append(1 / (last - first), -first / (last - first))
