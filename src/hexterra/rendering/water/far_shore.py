"""A coarse map of the land's heights and colours, as shaders/water/far_shore.glsl reads it."""

from collections.abc import Sequence

import numpy as np

from hexterra.gpu.blocks import Block, Float, Sampler, Vec2
from hexterra.gpu.textures import TextureSource
from hexterra.rendering.materials.canopy import mean_canopy
from hexterra.rendering.materials.hex_tiling import MaterialMeansBlock, material_means
from hexterra.rendering.resources import Resources
from hexterra.scene.layer import Layer
from hexterra.scene.scatter import Scatter
from hexterra.scene.scene import Scene
from hexterra.terrain.terrain import Terrain

_MOST_POSTS = 400**2


class FarShoreBlock(Block):
    far_shore: Sampler  # Linear albedo, and world z above the base.
    far_shore_base_z: Float
    far_shore_top_z: Float
    far_shore_texel_m: Float
    far_shore_uv_scale: Vec2  # From a post.
    far_shore_uv_offset: Vec2


def far_shore_block(scene: Scene, resources: Resources) -> FarShoreBlock:
    """It is made when water is first shaded."""
    means = material_means([layer.material for layer in scene.layers], resources)
    return resources.get(_far_shore_block, scene.terrain, scene.layers, scene.drawn_scatter, means)


def _far_shore_block(
    terrain: Terrain, layers: Sequence[Layer], scatters: Sequence[Scatter], means: MaterialMeansBlock
) -> FarShoreBlock:
    level = terrain.pyramid.level_within(_MOST_POSTS)
    heights = np.asarray(terrain.pyramid.heights[level])
    (rows, columns), spacing_m = heights.shape, np.multiply(terrain.cell_size, 2**level)

    def texels() -> np.ndarray:
        z = heights * terrain.exaggeration - terrain.height_range[0]
        return np.dstack([mean_albedos(terrain, layers, scatters, means, level), z.astype(np.float32)])

    return FarShoreBlock(
        far_shore=TextureSource(texels),
        far_shore_base_z=terrain.height_range[0],
        far_shore_top_z=terrain.height_range[1],
        far_shore_texel_m=spacing_m.max(),
        far_shore_uv_scale=(0.5**level / columns, 0.5**level / rows),
        far_shore_uv_offset=(0.5 / columns, 0.5 / rows),
    )


def mean_albedos(
    terrain: Terrain,
    layers: Sequence[Layer],
    scatters: Sequence[Scatter],
    means: MaterialMeansBlock,
    level: int,
) -> np.ndarray:
    """For each post of a level, the mean colour of its layer and its plants. Masks and zones are ignored."""
    heights, spacing_m = np.asarray(terrain.pyramid.heights[level]), np.multiply(terrain.cell_size, 2**level)
    slopes = np.degrees(np.arctan(np.hypot(*np.gradient(heights, *spacing_m[::-1].tolist()))))
    numbers = np.zeros(heights.shape, np.uint8)
    for number, layer in enumerate(layers):
        if layer.mask is None and isinstance(layer.climate, str | None):
            numbers[_is_within(heights, layer.height) & _is_within(slopes, layer.slope)] = number
    albedos = np.minimum(means.map_mean_color[:, :3] * [layer.tint for layer in layers], 1)[numbers]
    for scatter in scatters:
        color, hidden = mean_canopy(scatter)
        if hidden and scatter.mask is None:
            stands = np.isin(numbers, scatter.layers or range(len(layers)))
            stands &= _is_within(heights, scatter.height) & _is_within(slopes, scatter.slope)
            albedos[stands] += scatter.stands * hidden * (color - albedos[stands])
    return albedos.astype(np.float32)


def _is_within(values: np.ndarray, limits: tuple[float | None, float | None]) -> np.ndarray:
    low, high = limits
    return (values >= (-np.inf if low is None else low)) & (values <= (np.inf if high is None else high))
