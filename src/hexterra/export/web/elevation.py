"""A page's heights. Its mesh is too coarse for shading, contours and colour maps, so those follow these."""

import math
from typing import Any

import numpy as np

from hexterra.export.web.packing import packed_grid, packed_texture
from hexterra.gpu.blocks import Block, Define, Float, Sampler
from hexterra.scene.scene import Scene
from hexterra.scene.vector import Contours
from hexterra.terrain.analysis.curvature import curvature_map

_UNITS_PER_CONTOUR, _UNITS_PER_COLORMAP = 64, 1024
_UNITS_PER_CELL = 256  # Rounding then tilts the ground by about a tenth of a degree at most.
_MOST_UNITS = 2**23  # A float32 holds them exactly.


class PageElevationBlock(Block):
    """The page fills it from `packed_posts`."""

    ELEVATION_MAP: Define
    elevation_map: Sampler  # True metres above the base.
    elevation_base_m: Float


def elevation_blocks(scene: Scene) -> list[Block]:
    """One, or none if the scene shows no heights."""
    block = PageElevationBlock(ELEVATION_MAP=True, elevation_map=None, elevation_base_m=None)
    return [block] if _shown_units_m(scene) else []


def packed_posts(scene: Scene, level: int) -> dict[str, Any]:
    """One level's heights, and all else that templates/posts.js makes the slopes from."""
    terrain, step = scene.terrain, 2**level
    heights = np.asarray(terrain.pyramid.heights[level], float)
    rows, columns = heights.shape
    is_hole = np.isnan(terrain.pyramid.known(level, (0, rows), (0, columns)))

    # Coarse units compress better. With a power of two, whole metres stay whole.
    slope_unit_m = step * min(terrain.cell_size) / terrain.exaggeration / _UNITS_PER_CELL
    least_m = np.ptp(heights) / _MOST_UNITS if (heights[~is_hole] % 1).any() else 1
    unit_m = 2.0 ** math.floor(math.log2(max(min([slope_unit_m, *_shown_units_m(scene)]), least_m)))
    units = np.rint(heights / unit_m)
    units[(units == 0) & (heights > 0)] = 1  # The lowest land stays above sea level.

    curvature_level, curvature = curvature_map(terrain)
    if (skip := step >> curvature_level) > 1:  # It is finer than the page.
        kept = (
            np.minimum(skip * np.arange(heights.shape[axis]), curvature.shape[axis] - 1) for axis in (0, 1)
        )
        curvature = np.asarray(curvature)[np.ix_(*kept)]
    return {
        "units": packed_grid(units - units.min()),
        "unitM": unit_m,
        "lowestM": units.min() * unit_m,
        # On a coarse level, a hole's stand-in heights shade the ground that lies between its posts.
        "holes": packed_grid(is_hole) if level == 0 and is_hole.any() else None,
        "curvature": packed_texture(np.asarray(curvature)),
        "curvatureStep": max(2**curvature_level, step),
    }


def _shown_units_m(scene: Scene) -> list[float]:
    """How finely each of the contours and the colour map needs the heights."""
    contours = [each for each in scene.overlays if isinstance(each, Contours)]
    units_m = [each.interval_on(scene.terrain) / _UNITS_PER_CONTOUR for each in contours]
    if scale := scene.height_scale:
        units_m.append((scale.high - scale.low) / _UNITS_PER_COLORMAP)
    return units_m
