"""The maps of crags and hummocks, as shaders/materials/relief.glsl reads them."""

import numpy as np

from hexterra.gpu.blocks import Block, Define, Float, MapSampler, Sampler, Vec2
from hexterra.gpu.textures import TextureSource
from hexterra.interpolation import smoothstep
from hexterra.materials.packing import linear_levels
from hexterra.materials.procedural.relief import RELIEF_SIDE, SLOPE_SPAN, relief_maps
from hexterra.rendering.materials.mipmaps import MapLayout
from hexterra.terrain.grids import pool
from hexterra.terrain.terrain import Terrain

_SCALE_STEP = 11.3  # Not a whole number, so the scales' lattices never line up.
_SMALLEST_TILES_M = 14.0, 9.0  # On level ground, and on faces.
_RUGGEDNESS_POSTS, _RUGGEDNESS_STEP = 400**2, 4
_SMOOTH_BUMPS, _RUGGED_BUMPS = 0.02, 0.24  # Mean fourth differences of the heights, over the width of a cell.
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
    relief_finest_texels_per_m: Float  # Of the smallest scale on faces.
    relief_scale_step: Float
    relief_scales: Vec2  # How many there are on level ground, and on faces.


class RuggednessBlock(Block):
    RUGGEDNESS: Define  # Whether the largest crags lie only where the measured ground is rough.
    ruggedness_map: Sampler
    ruggedness_uv_scale: Vec2  # From a post.


def relief_block(terrain: Terrain, atlas: bool) -> ReliefBlock:
    """The largest tile is a share of the terrain, so that it shows when all of that is in view."""
    largest_m = np.clip(np.sqrt(np.prod(terrain.size)) / 11, 60, 20_000)
    tiles_m = largest_m / _SCALE_STEP ** np.arange(3)
    scales = [np.count_nonzero(tiles_m > least_m) for least_m in _SMALLEST_TILES_M]
    return ReliefBlock(
        relief_maps=MapLayout.of(_SIZES, atlas=atlas).texture(
            lambda: list(map(linear_levels, relief_maps()))
        ),
        relief_tiles_per_m=1 / largest_m,
        relief_finest_texels_per_m=RELIEF_SIDE / tiles_m[scales[1] - 1],
        relief_scale_step=_SCALE_STEP,
        relief_scales=scales,
    )


def ruggedness_block(terrain: Terrain) -> RuggednessBlock:
    """Measured on a coarse level, whose cells are about as large as the largest crags."""
    level, step = terrain.pyramid.level_within(_RUGGEDNESS_POSTS), _RUGGEDNESS_STEP
    heights = np.asarray(terrain.pyramid.heights[level])
    if level:  # The last cell of a coarse level may be short.
        heights = heights[: max(len(heights) - 1, 2), : max(heights.shape[1] - 1, 2)]
    z = np.pad(heights, 2, "reflect", reflect_type="odd")
    dx, dy = (side * 2**level for side in terrain.cell_size)
    # Fourth differences are near 0 on ground that curves smoothly.
    bumps = np.abs(np.diff(z[2:-2], 4, axis=1)) / dx + np.abs(np.diff(z[:, 2:-2], 4, axis=0)) / dy
    # Each texel's window reaches halfway across its neighbours.
    margins = [(step // 2, step // 2 + -side % step) for side in bumps.shape]
    mean_bumps = pool(np.pad(bumps, margins, "edge"), 2 * step, step, np.add) / (2 * step) ** 2
    # A lone crease, such as the foot of a cone or the edge of a terrace, does not make the ground rough.
    mean_bumps = pool(np.pad(mean_bumps, 1, "edge"), 3, 1, np.minimum)
    ruggedness = smoothstep(_SMOOTH_BUMPS, _RUGGED_BUMPS, mean_bumps * terrain.exaggeration)
    return RuggednessBlock(
        RUGGEDNESS=True,
        ruggedness_map=TextureSource(lambda: ruggedness.astype(np.float16)[..., None]),
        ruggedness_uv_scale=1 / (np.array(ruggedness.shape[::-1]) * step * 2**level),
    )
