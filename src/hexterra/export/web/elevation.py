"""A page's heights. Its mesh is too coarse for shading, contours and colour maps, so those follow these."""

import math
from typing import Any

import numpy as np

from hexterra.export.web.packing import packed_grid
from hexterra.gpu.blocks import Block, Define, Float, Sampler
from hexterra.gpu.textures import TextureSource
from hexterra.rendering.terrain.tiles import CurvatureBlock
from hexterra.scene.scene import Scene
from hexterra.scene.vector import Contours
from hexterra.terrain.analysis.curvature import curvature_map
from hexterra.terrain.terrain import Terrain

_UNITS_PER_CONTOUR, _UNITS_PER_COLORMAP = 64, 1024
_UNITS_PER_CELL = 256  # Rounding then tilts the ground by about a tenth of a degree at most.
_MOST_UNITS = 2**23  # A float32 holds them exactly.


class PageElevationBlock(Block):
    ELEVATION_MAP: Define  # Whether the scene shows heights, which are then read from the map.
    elevation_map: Sampler  # True metres above the base, and 1 where there is no data. The page fills it.
    elevation_base_m: Float


def page_posts(scene: Scene, level: int) -> tuple[dict[str, Any], list[Block]]:
    """One level's heights as templates/posts.js takes them, and the blocks that go with them."""
    terrain, shown_units_m = scene.terrain, _shown_units_m(scene)
    heights = np.asarray(terrain.pyramid.heights[level], float)
    rows, columns = heights.shape
    is_hole = np.isnan(terrain.pyramid.known(level, (0, rows), (0, columns)))

    # Coarse units compress better. With a power of two, whole metres stay whole.
    slope_unit_m = 2**level * min(terrain.cell_size) / terrain.exaggeration / _UNITS_PER_CELL
    least_m = np.ptp(heights) / _MOST_UNITS if (heights[~is_hole] % 1).any() else 1
    unit_m = 2.0 ** math.floor(math.log2(max(min([slope_unit_m, *shown_units_m]), least_m)))
    units = np.rint(heights / unit_m)
    units[(units == 0) & (heights > 0)] = 1  # The lowest land stays above sea level.

    posts = {"units": packed_grid(units - units.min()), "unitM": unit_m, "holes": packed_grid(is_hole)}
    block = PageElevationBlock(
        ELEVATION_MAP=bool(shown_units_m), elevation_map=None, elevation_base_m=units.min() * unit_m
    )
    return posts, [block, _curvature_block(terrain, level)]


def _curvature_block(terrain: Terrain, level: int) -> CurvatureBlock:
    """With a map that is no finer than the page."""
    own_level, curvature = curvature_map(terrain)
    if level > own_level:
        shape, skip = terrain.pyramid.heights[level].shape, 2 ** (level - own_level)
        kept = (np.minimum(skip * np.arange(shape[axis]), curvature.shape[axis] - 1) for axis in (0, 1))
        curvature = np.asarray(curvature)[np.ix_(*kept)]
    return CurvatureBlock(
        curvature_map=TextureSource(lambda: np.asarray(curvature)), curvature_level=max(own_level, level)
    )


def _shown_units_m(scene: Scene) -> list[float]:
    """How finely each of the contours and the colour map needs the heights."""
    contours = [each for each in scene.overlays if isinstance(each, Contours)]
    units_m = [each.interval_on(scene.terrain) / _UNITS_PER_CONTOUR for each in contours]
    if scale := scene.height_scale:
        units_m.append((scale.high - scale.low) / _UNITS_PER_COLORMAP)
    return units_m
