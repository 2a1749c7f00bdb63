"""The canopy of far plants, as shaders/scatter/canopy.glsl reads it."""

import math
from functools import partial
from typing import Annotated

import numpy as np
from PIL import Image

from hexterra.gpu.blocks import Block, Define, Float, MapSampler, Sampler, Vec2, Vec4
from hexterra.gpu.textures import TextureSource
from hexterra.materials.packing import linear_levels
from hexterra.rendering.materials.mipmaps import MapLayout
from hexterra.rendering.materials.scatter_rules import CANOPY_SHADE, EACH, crowding, last_pixel_m, rules_block
from hexterra.rendering.view import View
from hexterra.scene.overlays import MAX_MASK_SIDE, Mask
from hexterra.scene.scatter import Scatter
from hexterra.scenery.crowns import CROWNS_ACROSS, CROWNS_SIDE, LONE_COVER, crown_map, lone_crown_map
from hexterra.terrain.terrain import Terrain

_SIZES = [(CROWNS_SIDE, CROWNS_SIDE)]
_ATLAS_SIZE = MapLayout.of(_SIZES, atlas=True).atlas_size
_MOST_CANOPIES = 8
_LEAST_DEPTH = 0.015
_MOST_LONE_DEPTH = 0.08
_LEAST_LONE_CROWN_M = 3.0  # Smaller plants are under a pixel by then, so a crown stands for a clump of them.
# Crowns that lie on the ground cannot follow the eye. Where they take over from objects, it is mostly low.
_USUALLY_PASSED = 2.4
_FILLED = 0.55  # The share of its cylinder's outline that a crown fills.
_THROUGH_LEAVES = 1.06, 1.03, 0.9  # Light that has crossed a leaf is yellower.


class CanopyBlock(Block):
    CANOPY: Define
    CANOPY_MASKS: Define
    CANOPY_IS_LONE: Define  # Whether all its plants stand apart.
    CANOPY_LONE_PERCENT: Define = round(100 * LONE_COVER)
    CANOPY_SIDE: Define = CROWNS_SIDE
    CANOPY_ATLAS_WIDTH: Define = _ATLAS_SIZE[0]
    CANOPY_ATLAS_HEIGHT: Define = _ATLAS_SIZE[1]
    canopy_map: MapSampler
    canopy_tiles_per_m: Float
    canopy_height_m: Float
    canopy_tallness: Float  # A crown's height over its width.
    canopy_colors: Annotated[Vec4, EACH]  # Linear albedo, and the optical depth of a full stand.
    canopy_labels: Annotated[Float, EACH]
    canopy_last_pixel_m: Annotated[Float, EACH]
    canopy_masks: Sampler
    canopy_mask_channels: Annotated[Vec4, EACH]
    canopy_mask_uv_scale: Vec2  # From a post.
    canopy_mask_texels_per_m: Float


class CanopyRangeBlock(Block):
    CANOPY_IN_RANGE: Define  # Whether near plants are drawn as objects. If not, the canopy is everywhere.
    CANOPY_UPRIGHT: Define  # Whether its crowns stand up toward the eye.
    canopy_range_scale: Float
    canopy_least_passed: Float  # Past the last objects, the least that `passed` is in `add_canopy`.


def canopy_blocks(terrain: Terrain, scatters: tuple[Scatter, ...], atlas: bool) -> list[Block]:
    """The blocks for those scatters that hide enough of the ground to show from afar. There may be none."""
    plants = [each for each in scatters if each.traits.has_canopy]
    # A kind that is painted anywhere is also painted where it is somewhat thinner.
    kinds = {each.traits.label for each in plants if _optical_depth(each) > _LEAST_DEPTH}
    shown = [
        each for each in plants if each.traits.label in kinds and _optical_depth(each) > _LEAST_DEPTH / 2
    ]
    shown = sorted(shown, key=_optical_depth, reverse=True)[:_MOST_CANOPIES]
    if not shown:
        return []
    masks = list(dict.fromkeys(each.mask for each in shown if each.mask))
    texel_m = min((mask.on(terrain).texel_m.min() for mask in masks), default=1)
    texel_m = max(texel_m, max(terrain.size) / MAX_MASK_SIDE)
    crown_m = 1.15 * shown[0].traits.radius_m * shown[0].typical_scale
    mask_texture = TextureSource(partial(_mask_texels, terrain, masks, texel_m), mipmaps=True)
    channels = [masks.index(each.mask) if each.mask else -1 for each in shown]
    is_lone = _optical_depth(shown[0]) < _MOST_LONE_DEPTH
    crown_m = max(crown_m, _LEAST_LONE_CROWN_M * is_lone)
    crowns = lone_crown_map if is_lone else crown_map
    canopy = CanopyBlock(
        CANOPY=True,
        CANOPY_MASKS=bool(masks),
        CANOPY_IS_LONE=is_lone,
        canopy_map=MapLayout.of(_SIZES, atlas=atlas).texture(lambda: [linear_levels(crowns())]),
        canopy_tiles_per_m=1 / (CROWNS_ACROSS * crown_m),
        canopy_height_m=shown[0].traits.top_m * shown[0].typical_scale,
        canopy_tallness=0.55 * shown[0].traits.top_m / shown[0].traits.radius_m,
        canopy_colors=[(*mean_canopy(each)[0], _optical_depth(each)) for each in shown],
        canopy_labels=[each.traits.label if each.traits.is_foliage else -1 for each in shown],
        canopy_last_pixel_m=[(_last_lone_pixel_m if is_lone else last_pixel_m)(each) for each in shown],
        canopy_masks=mask_texture if masks else None,
        canopy_mask_channels=[np.arange(4) == channel for channel in channels],
        canopy_mask_uv_scale=1 / np.subtract(terrain.shape[::-1], 1),
        canopy_mask_texels_per_m=1 / texel_m,
    )
    return [canopy, rules_block(terrain, shown)]


def mean_canopy(scatter: Scatter) -> tuple[np.ndarray, float]:
    """From very far off: its linear albedo, and the share of the ground that it hides within a stand."""
    hidden = (1 - math.exp(-_optical_depth(scatter))) * scatter.traits.has_canopy
    return np.multiply(scatter.traits.color, scatter.tint) * CANOPY_SHADE * _THROUGH_LEAVES, hidden


def range_scale(view: View) -> float:
    """From the footprint of one of the view's samples to the size that `last_pixel_m` is compared with."""
    return round(float(crowding(view) * view.focal.max() / view.pixels_per_m), 1)


def range_block(scale: float, upright: bool, orthographic: bool) -> CanopyRangeBlock:
    """For a view with this `range_scale`."""
    passed = 1 if upright or orthographic else _USUALLY_PASSED
    return CanopyRangeBlock(
        CANOPY_IN_RANGE=True, CANOPY_UPRIGHT=upright, canopy_range_scale=scale, canopy_least_passed=passed
    )


def _last_lone_pixel_m(scatter: Scatter) -> float:
    """Most plants are small, and are left out long before the largest. Among lone ones that leaves a gap."""
    traits = scatter.traits
    return min(last_pixel_m(scatter), 1.25 * scatter.typical_scale * traits.size_m / traits.least_px)


def _optical_depth(scatter: Scatter) -> float:
    """Seen from about 35 degrees up, at which a plant's side hides ground too."""
    traits = scatter.traits
    side = 2 * traits.top_m / (math.pi * traits.radius_m)
    return _FILLED * scatter.overlap * (1 + 0.7 * side)


def _mask_texels(terrain: Terrain, masks: list[Mask], texel_m: float) -> np.ndarray:
    """Each mask in a channel, from the terrain's first post to its last."""
    (width_m, depth_m), size = terrain.size, tuple(math.ceil(side / texel_m) for side in terrain.size)
    texels = np.zeros((size[1], size[0], 4), np.uint8)
    for channel, overlay in enumerate(mask.on(terrain) for mask in masks):
        west, _, _, north = overlay.bounds
        corners_m = [[-width_m / 2 - west, north - depth_m / 2], [width_m / 2 - west, north + depth_m / 2]]
        box = np.divide(corners_m, overlay.texel_m)
        image = Image.fromarray(overlay.texels[..., 0])
        image = image.transform(
            (size[0], size[1]), Image.Transform.EXTENT, box.ravel().tolist(), Image.Resampling.BILINEAR
        )
        texels[..., channel] = np.asarray(image)
    return texels
