"""Where water is stored as a hole, the ground ends above it. Banks close the gap."""

import numpy as np

from hexterra.gpu.drawing import draw_strips
from hexterra.rendering.feature import FrameState
from hexterra.rendering.water.culling import quad_boxes
from hexterra.terrain.grids import pool
from hexterra.terrain.terrain import Terrain
from hexterra.terrain.water.meshes import QUAD
from hexterra.terrain.water.surface import WaterSurface

_MOST_POSTS, _MOST_CELLS = 2100**2, 60_000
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
    """A quad for each cell that has both ground and water at its corners, and their boxes.

    The ground's edge is curved, and a bank's is straight. So the banks go on for one more cell, just under
    the ground, which fills the cracks between the two.
    """
    terrain = surface.terrain
    level, edge_cells = _edge_cells(terrain)
    heights, missing = terrain.pyramid.heights[level], terrain.pyramid.missing[level]
    spacing_m, width = max(terrain.cell_size) * 2**level, heights.shape[1]

    def corners(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Flat indices, elevations, and which are holes. A cell is given by its first post's index."""
        posts = cells[:, None] + np.array([0, 1, width, width + 1])
        rows, columns = np.divmod(posts, width)
        water_m = surface.elevation_at(columns << level, rows << level, np.full(posts.shape, np.nan))
        is_hole = missing[rows, columns]
        return posts, np.where(is_hole, water_m - _FOOT_M, heights[rows, columns]), is_hole

    posts, corners_m, _ = corners(edge_cells)
    drop_m = corners_m.max(axis=1) - corners_m.min(axis=1)
    is_bank = (drop_m > _FOOT_M) & (drop_m < _STEEPEST * spacing_m + 10)
    cells = np.unique(edge_cells[is_bank, None] + np.array([0, -1, 1, -width, width]))
    cells = cells[(cells >= 0) & (cells < heights.size - width) & (cells % width < width - 1)]
    around, corners_m, is_hole = corners(cells)
    corners_m -= 0.03 * spacing_m * ~np.isin(around, posts[is_bank])

    rows, columns = np.divmod(around[:, [0, 3]], width)
    quads = np.zeros(len(cells), QUAD)
    last_post = np.subtract(terrain.shape[::-1], 1)
    quads["quad_posts"] = np.minimum(np.dstack([columns, rows]) << level, last_post).reshape(-1, 4)
    quads["quad_elevations_m"] = corners_m
    quads = quads[np.isin(cells, edge_cells[is_bank]) | ~is_hole.any(axis=1)]
    return quads, quad_boxes(terrain, quads)


def _edge_cells(terrain: Terrain) -> tuple[int, np.ndarray]:
    """A level, and its cells that have data at only some corners."""
    level = terrain.pyramid.level_within(_MOST_POSTS)
    while True:
        is_hole = np.asarray(terrain.pyramid.missing[level])
        rows, columns = np.nonzero(pool(is_hole, 2, 1) & pool(~is_hole, 2, 1))
        if len(rows) <= _MOST_CELLS:
            return level, rows * is_hole.shape[1] + columns
        level += 1
