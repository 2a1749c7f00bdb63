"""Where water is stored as a hole, the ground ends above it. Banks close the gap."""

import numpy as np

from hexterra.gpu.drawing import draw_strips
from hexterra.rendering.feature import FrameState
from hexterra.rendering.water.culling import quad_boxes
from hexterra.terrain.grids import pool
from hexterra.terrain.terrain import Terrain
from hexterra.terrain.water.meshes import QUAD
from hexterra.terrain.water.surface import WaterSurface

_MOST_POSTS, _MOST_CELLS = 2100**2, 200_000
_STEEPEST = 3  # A hole whose edge is higher above the water than this many cells is a void, and stays open.
_FOOT_M = 1  # How far a bank goes on under the water.


def draw_banks(frame: FrameState, surface: WaterSurface) -> None:
    """Those that stand high enough to be made out. A map has no gap to close."""
    view = frame.view
    if surface.terrain.pyramid.missing and not view.is_map:
        quads, boxes = frame.resources.get(_banks, surface)
        boxes = boxes - np.append(view.eye, (0, 0, 0))[:, None]
        is_seen = view.sees(boxes) & (4 * boxes[5] > view.pixel_m(view.least_depth(boxes)))
        if is_seen.any():
            stages = "water/quad.vert", "water/bank.frag"
            draw_strips(frame.gbuffer.geometry, stages, frame.blocks, quads[is_seen], depth_test="<")


def _banks(surface: WaterSurface) -> tuple[np.ndarray, np.ndarray]:
    """A quad for each cell that has both ground and water at its corners, and their boxes."""
    terrain = surface.terrain
    level, rows, columns = _edge_cells(terrain)
    rows, columns = rows[:, None] + (0, 0, 1, 1), columns[:, None] + (0, 1, 0, 1)
    ground_m = np.where(
        terrain.pyramid.missing[level][rows, columns], np.nan, terrain.pyramid.heights[level][rows, columns]
    )
    rows, columns = (
        np.minimum(each << level, count - 1)
        for each, count in zip((rows, columns), terrain.shape, strict=True)
    )
    corners_m = np.where(
        np.isnan(ground_m), surface.elevation_at(columns, rows, ground_m) - _FOOT_M, ground_m
    )
    highest_m = np.nanmax(ground_m, axis=1)
    drop_m = highest_m - np.min(corners_m, axis=1, initial=np.inf, where=np.isnan(ground_m))
    quads = np.zeros(len(rows), QUAD)
    quads["quad_posts"] = np.column_stack([columns[:, 0], rows[:, 0], columns[:, 3], rows[:, 3]])
    quads["quad_elevations_m"] = corners_m
    quads = quads[(drop_m > _FOOT_M) & (drop_m < _STEEPEST * max(terrain.cell_size) * 2**level + 10)]
    return quads, quad_boxes(terrain, quads)


def _edge_cells(terrain: Terrain) -> tuple[int, np.ndarray, np.ndarray]:
    """A level, and the rows and columns of its cells that have data at only some corners."""
    level = terrain.pyramid.level_within(_MOST_POSTS)
    while True:
        is_hole = np.asarray(terrain.pyramid.missing[level])
        rows, columns = np.nonzero(pool(is_hole, 2, 1) & pool(~is_hole, 2, 1))
        if len(rows) <= _MOST_CELLS:
            return level, rows, columns
        level += 1
