"""The elevation of a scene's water, as shaders/water/level.glsl reads it."""

from dataclasses import replace

import numpy as np

from hexterra.gpu.blocks import Block, Define, Float, Sampler, Vec2
from hexterra.gpu.textures import TextureSource
from hexterra.rendering.resources import Resources
from hexterra.terrain.terrain import Terrain
from hexterra.terrain.water.sheet import Sheet, body_step_m, merged
from hexterra.terrain.water.surface import WaterSurface

NO_WATER_M = -1e9


class WaterLevelBlock(Block):
    WATER: Define = False
    WATER_SHEET: Define = False
    WATER_SLOPES: Define = False
    flood_level_m: Float = NO_WATER_M
    water_sheet: Sampler = None  # Its elevation, and `Sheet.deepest_m`.
    sheet_posts_per_post: Float = 1
    sheet_first_post: Vec2 = (0, 0)
    sheet_last_texel: Vec2 = (0, 0)
    sheet_body_step_m: Float = 0


def water_level_block(surface: WaterSurface, resources: Resources) -> WaterLevelBlock:
    """A new level keeps the sheets' texture."""
    return resources.get(
        _flooded, resources.get(_sheet_block, surface.terrain, surface.sheets), surface.level_m
    )


def _flooded(sheets: WaterLevelBlock, level_m: float) -> WaterLevelBlock:
    return replace(sheets, WATER=True, flood_level_m=max(level_m, NO_WATER_M))


def _sheet_block(terrain: Terrain, sheets: tuple[Sheet, ...]) -> WaterLevelBlock:
    if not sheets:
        return WaterLevelBlock()
    window, elevations, deepest_m = merged(terrain, sheets)

    def texels() -> np.ndarray:  # A missing second channel reads as 0.
        return np.dstack([np.fmax(elevations, NO_WATER_M), *([deepest_m] if deepest_m.any() else [])])

    return WaterLevelBlock(
        WATER_SHEET=True,
        WATER_SLOPES=any(sheet.slopes for sheet in sheets),
        water_sheet=TextureSource(texels),
        sheet_posts_per_post=0.5**window.level,
        sheet_first_post=(window.columns[0], window.rows[0]),
        sheet_last_texel=np.subtract(window.shape[::-1], 1),
        sheet_body_step_m=body_step_m(window, max(terrain.cell_size)),
    )
