"""Where the layers that follow the climate lie, as shaders/materials/climate.glsl reads it."""

import numpy as np

from hexterra.gpu.blocks import Block, Define, Sampler, Vec2
from hexterra.gpu.textures import TextureSource
from hexterra.scene.layer import MAX_LAYERS, LayerClimate
from hexterra.terrain.climate.climate import climate_of
from hexterra.terrain.climate.lines import LINES
from hexterra.terrain.climate.zones import ZONES
from hexterra.terrain.terrain import Terrain


class ClimateBlock(Block):
    """The map holds two sheets, one below the other. Layer n has channel n % 4 of sheet n // 4."""

    ZONED_LAYERS: Define  # Bit n is set if layer n's channel holds its share of the ground.
    SHIFTED_LAYERS: Define  # Bit n is set if it holds metres to add to the layer's limits of height.
    climate_map: Sampler
    climate_uv_scale: Vec2  # From a post, into the first sheet.
    climate_uv_offset: Vec2


def climate_block(terrain: Terrain, followed: tuple[LayerClimate, ...]) -> ClimateBlock:
    """For each layer's `climate`. Without coordinates on Earth, no zone lies anywhere and lines are level."""
    climate = climate_of(terrain)
    rows, columns = climate.shares.shape[:2] if climate else (2, 2)
    channels, left = np.zeros((MAX_LAYERS, rows, columns), np.float32), np.ones((rows, columns))
    for number, each in reversed(list(enumerate(followed))):
        if climate and isinstance(each, str):
            line_m = climate.lines_m[..., LINES.index(each)]
            channels[number] = line_m - line_m.mean()
        elif climate and each:
            # Zones share the ground, so each layer takes its own from what the later ones leave.
            share = climate.shares[..., np.isin(ZONES, each)].sum(axis=-1)
            channels[number] = np.clip(share / np.maximum(left, 1e-3), 0, 1)
            left = left - share
    texels = np.concatenate([np.dstack(list(sheet)) for sheet in (channels[:4], channels[4:])])
    texel = 1 / np.array([columns, 2 * rows])
    return ClimateBlock(
        ZONED_LAYERS=sum(1 << n for n, each in enumerate(followed) if each and not isinstance(each, str)),
        SHIFTED_LAYERS=sum(1 << n for n, each in enumerate(followed) if isinstance(each, str)),
        climate_map=TextureSource(lambda: texels),
        climate_uv_scale=texel * (columns - 1, rows - 1) / np.subtract(terrain.shape[::-1], 1),
        climate_uv_offset=texel / 2,
    )
