"""The maps of crags and hummocks, as shaders/materials/relief.glsl reads them."""

import numpy as np

from hexterra.gpu.blocks import Block, Define, Float, MapSampler
from hexterra.materials.packing import linear_levels
from hexterra.materials.procedural.relief import RELIEF_SIDE, SLOPE_SPAN, relief_maps
from hexterra.rendering.materials.mipmaps import MapLayout
from hexterra.terrain.terrain import Terrain

_SCALE_STEP = 11.3  # Not a whole number, so the scales' lattices never line up.
_SMALLEST_TILE_M = 14.0
_SIZES = [(RELIEF_SIDE, RELIEF_SIDE)] * 2
_ATLAS_SIZE = MapLayout.of(_SIZES, atlas=True).atlas_size


class ReliefBlock(Block):
    # Constants, in place of uniforms, save llvmpipe a tenth of the shading.
    RELIEF_SIDE: Define = RELIEF_SIDE
    RELIEF_SLOPE_SPAN: Define = int(SLOPE_SPAN)
    RELIEF_ATLAS_WIDTH: Define = _ATLAS_SIZE[0]
    RELIEF_ATLAS_HEIGHT: Define = _ATLAS_SIZE[1]
    relief_maps: MapSampler  # Level ground, then faces: slope along s and t, height, tone.
    relief_tiles_per_m: Float  # Of the largest scale.
    relief_scale_step: Float
    relief_scales: Float


def relief_block(terrain: Terrain, atlas: bool) -> ReliefBlock:
    """The largest tile is a share of the terrain, so that it shows when all of that is in view."""
    largest_m = np.clip(np.sqrt(np.prod(terrain.size)) / 11, 60, 20_000)
    return ReliefBlock(
        relief_maps=MapLayout.of(_SIZES, atlas=atlas).texture(
            lambda: list(map(linear_levels, relief_maps()))
        ),
        relief_tiles_per_m=1 / largest_m,
        relief_scale_step=_SCALE_STEP,
        relief_scales=np.count_nonzero(largest_m / _SCALE_STEP ** np.arange(3) > _SMALLEST_TILE_M),
    )
