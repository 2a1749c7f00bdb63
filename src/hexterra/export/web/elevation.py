"""The heights that a page's contours and colour map are drawn from. Its mesh is too coarse for those."""

import math

import numpy as np

from hexterra.gpu.blocks import Block, Define, Float, Sampler
from hexterra.gpu.textures import TextureSource
from hexterra.scene.scene import Scene
from hexterra.scene.vector import Contours

_UNITS_PER_CONTOUR, _UNITS_PER_COLORMAP = 64, 1024


class PageElevationBlock(Block):
    ELEVATION_MAP: Define
    elevation_map: Sampler  # Whole units above the base: the high byte, and the low.
    elevation_base_m: Float
    elevation_unit_m: Float
    elevation_map_step: Float  # Cells from one texel to the next.


def elevation_blocks(scene: Scene, level: int) -> list[Block]:
    """One for a level of the pyramid, or none if the scene shows no heights."""
    terrain, contours = scene.terrain, [each for each in scene.overlays if isinstance(each, Contours)]
    units_m = [each.interval_on(terrain) / _UNITS_PER_CONTOUR for each in contours]
    if scale := scene.height_scale:
        units_m.append((scale.high - scale.low) / _UNITS_PER_COLORMAP)
    if not units_m:
        return []
    heights = np.asarray(terrain.pyramid.heights[level], float)
    # Coarse units compress better. With a power of two, whole metres stay whole.
    unit_m = 2.0 ** math.floor(math.log2(max(min(units_m), np.ptp(heights) / 32767)))
    units = np.rint(heights / unit_m)
    units[(units == 0) & (heights > 0)] = 1  # The lowest land stays above sea level.
    texels = np.dstack(np.divmod(units - units.min(), 256)).astype(np.uint8)
    block = PageElevationBlock(
        ELEVATION_MAP=True,
        elevation_map=TextureSource(lambda: texels),
        elevation_base_m=units.min() * unit_m,
        elevation_unit_m=unit_m,
        elevation_map_step=2**level,
    )
    return [block]
