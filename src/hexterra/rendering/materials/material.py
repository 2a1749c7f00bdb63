"""All that shaders/materials/material.glsl is told of a scene."""

from collections.abc import Iterable

from hexterra.gpu.blocks import Block, Define
from hexterra.rendering.materials.canopy import canopy_blocks
from hexterra.rendering.materials.climate import climate_block
from hexterra.rendering.materials.drape import drape_block
from hexterra.rendering.materials.hex_tiling import material_means
from hexterra.rendering.materials.layers import layer_block
from hexterra.rendering.materials.masks import mask_block
from hexterra.rendering.materials.noise import noise_block
from hexterra.rendering.materials.overlays import data_blocks
from hexterra.rendering.materials.relief import relief_block, ruggedness_block
from hexterra.rendering.materials.water_level import water_level_block
from hexterra.rendering.resources import Resources
from hexterra.scene.scene import Scene
from hexterra.scene.vector import Contours

_LEAST_TILE_PX = 2.5  # shaders/materials/hex_maps.glsl has faded a texture out by this size.


class ElevationBlock(Block):
    CUBIC_ELEVATION: Define  # Whether anything shows heights so exactly that bilinear cells would not do.


CUBIC, BILINEAR = ElevationBlock(CUBIC_ELEVATION=True), ElevationBlock(CUBIC_ELEVATION=False)


def material_blocks(
    scene: Scene, resources: Resources, *, atlas: bool, line_scale: float = 1, raster_side: int | None = None
) -> list[Block]:
    """The blocks, made on the CPU alone. `atlas` puts mip levels in one. See also `material_maps`."""
    terrain, layers = scene.terrain, scene.layers
    materials = tuple(layer.material for layer in layers)
    has_sharp_heights = any(layer.noise < 1 and layer.height != (None, None) for layer in layers)
    has_sharp_heights |= any(isinstance(overlay, Contours) for overlay in scene.overlays)
    blocks = [
        resources.get(layer_block, terrain, layers, scene.land_range, scene.occlusion),
        resources.get(relief_block, terrain, atlas),
        resources.get(noise_block, atlas),
        CUBIC if has_sharp_heights or scene.colormap or scene.water_surface else BILINEAR,
        material_means(materials, resources),
    ]
    if any(layer.mask for layer in layers):
        blocks.append(resources.get(mask_block, terrain, tuple(layer.mask for layer in layers)))
    if any(layer.climate for layer in layers):
        blocks.append(resources.get(climate_block, terrain, tuple(layer.climate for layer in layers)))
    if scene.cover and scene.cover.is_natural:
        blocks.append(resources.get(ruggedness_block, terrain))
    blocks += resources.get(canopy_blocks, terrain, scene.drawn_scatter, atlas)
    if scene.drape:
        blocks.append(resources.get(drape_block, scene.drape.on(terrain), terrain))
    blocks += data_blocks(scene, resources, line_scale, raster_side)
    if water := scene.water_surface:
        blocks.append(water_level_block(water, resources))
    return blocks


def material_key(scene: Scene, blocks: Iterable[Block]) -> tuple[object, ...]:
    """Changes whenever the ground that these blocks of the scene describe does."""
    return scene.layers, *(block.serial_number for block in blocks)


def textured_footprint_m(scene: Scene) -> float:
    """The footprint below which some layer's texture can be made out."""
    return max(layer.material.tile_size for layer in scene.layers) / _LEAST_TILE_PX
