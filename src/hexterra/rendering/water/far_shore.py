"""A coarse map of the land's heights and colours, as shaders/water/far_shore.glsl reads it."""

from collections.abc import Sequence

import numpy as np

from hexterra.gpu.blocks import Block, Float, Sampler, Vec2
from hexterra.gpu.textures import TextureSource
from hexterra.rendering.materials.hex_tiling import MaterialMeansBlock, material_means
from hexterra.rendering.materials.mean_albedos import mean_albedos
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
