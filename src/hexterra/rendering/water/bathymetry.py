"""The depths of a scene's water, as shaders/water/water.glsl reads them."""

import numpy as np
from PIL import Image, ImageFilter

from hexterra.gpu.blocks import Block, Float, Sampler, Vec2
from hexterra.gpu.textures import TextureSource
from hexterra.terrain.terrain import Terrain

_MOST_POSTS = 1100 * 1100
_LEVEL_M = 0.5  # Flat ground this near the level is the water's own surface, as a survey recorded it.
_LEAST_DEEP_M = 40.0


class WaterBlock(Block):
    water_level_m: Float
    water_deepest_m: Float
    bathymetry: Sampler  # The land's world height above the water, and depths that the heights do not give.
    bathymetry_uv_scale: Vec2  # From a post.
    bathymetry_uv_offset: Vec2


def water_block(terrain: Terrain, level_m: float) -> WaterBlock:
    """For water at this elevation.

    Most elevation models hold a sea or a lake as a hole, or as flat ground at its surface. There the bed
    is taken to fall away from the shore.
    """
    pyramid = terrain.pyramid
    level = pyramid.level_within(_MOST_POSTS)
    rows, columns = pyramid.heights[level].shape
    above_m = pyramid.known(level, (0, rows), (0, columns)) - np.float32(level_m)
    is_flat = (np.abs(above_m) <= _LEVEL_M) & (above_m <= 0)
    for axis in (0, 1):
        is_flat &= np.gradient(above_m, axis=axis) == 0
    deepest_m = max(level_m - pyramid.height_range[0], _LEAST_DEEP_M)
    is_hole, bed_m = np.isnan(above_m), np.maximum(level_m - np.asarray(pyramid.heights[level]), 0)
    # Holes in a sea floor need no estimate: the heights that stand in for them carry the floor on.
    if is_hole.any() and np.median(bed_m[is_hole]) > 0.05 * deepest_m:
        is_hole[:] = False
    unmeasured = Image.fromarray((is_flat | is_hole) * np.uint8(255))
    offshore = sum(
        np.asarray(unmeasured.filter(ImageFilter.GaussianBlur(radius)), np.float32) / (2 * 255)
        for radius in (1.5, 1.5 + max(rows, columns) / 80)
    )
    estimate_m = np.maximum(0.6 * deepest_m * np.clip(1.5 * offshore - 0.5, 0, 1) ** 3 - bed_m, 0)
    texels = np.dstack([np.fmax(above_m, 0) * terrain.exaggeration, estimate_m]).astype(np.float32)
    return WaterBlock(
        water_level_m=level_m,
        water_deepest_m=deepest_m,
        bathymetry=TextureSource(lambda: texels),
        bathymetry_uv_scale=(0.5**level / columns, 0.5**level / rows),
        bathymetry_uv_offset=(0.5 / columns, 0.5 / rows),
    )
