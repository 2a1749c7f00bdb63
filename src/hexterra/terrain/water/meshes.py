"""Polygons for a water surface: loose quads for a shader to trim, and a mesh that follows the shore."""

import math

import numpy as np

from hexterra.terrain.grids import pool
from hexterra.terrain.regions import dilated
from hexterra.terrain.water.means import mean_around
from hexterra.terrain.water.sheet import PostWindow, Sheet
from hexterra.terrain.water.surface import FILM_M, WaterSurface

QUAD = np.dtype([("quad_posts", "f4", 4), ("quad_elevations_m", "f4", 4), ("quad_slopes", "f4")])
"""See shaders/water/quad.vert."""

_LEVEL_QUADS, _SLOPING_QUADS = 48, 160  # Along a sheet's longer side, at most.
_LEVEL_POSTS, _SLOPING_POSTS = 1500**2, 500**2  # Of a mesh, at most.
_LIFT_M = 0.3  # Water that the terrain holds as flat ground would z-fight with it.


def covering_quads(sheet: Sheet) -> np.ndarray:
    """`QUAD` records that cover a sheet. Level bodies that lie close together each have their own."""
    window = sheet.window
    side = math.ceil(max(window.shape) / (_SLOPING_QUADS if sheet.slopes else _LEVEL_QUADS))
    counts = [math.ceil((posts - 1) / side) for posts in window.shape]
    margins = [(0, count * side + 1 - posts) for count, posts in zip(counts, window.shape, strict=True)]
    elevations = np.pad(sheet.elevations, margins, constant_values=np.nan)
    highest = pool(elevations, side + 1, side, np.fmax)
    rows, columns = np.nonzero(~np.isnan(highest))
    if sheet.slopes:
        means = mean_around(elevations, (side + 1) // 2, side)
        means = np.where(np.isnan(means), dilated(means, 1, np.fmin), means)
        corners = np.column_stack([means[rows + down, columns + right] for down, right in np.ndindex(2, 2)])
        return _quads(window, side, rows, columns, corners, slopes=True)

    # A square that holds several levels gets a quad for each, from the highest down.
    parts = [np.zeros(0, QUAD)]
    blocks = np.lib.stride_tricks.sliding_window_view(elevations, (side + 1, side + 1))[::side, ::side]
    level_m = highest[rows, columns]
    is_mixed = pool(elevations, side + 1, side, np.fmin)[rows, columns] < level_m
    while len(rows):
        parts.append(_quads(window, side, rows, columns, level_m[:, None], slopes=False))
        rows, columns, level_m = rows[is_mixed], columns[is_mixed], level_m[is_mixed]
        posts = blocks[rows, columns]
        level_m = posts.max(axis=(1, 2), initial=-np.inf, where=posts < level_m[:, None, None])
        rows, columns, level_m = (each[np.isfinite(level_m)] for each in (rows, columns, level_m))
        is_mixed = np.ones(len(rows), bool)
    return np.concatenate(parts)


def _quads(
    window: PostWindow,
    side: int,
    rows: np.ndarray,
    columns: np.ndarray,
    elevations: np.ndarray,
    *,
    slopes: bool,
) -> np.ndarray:
    first = np.column_stack([columns, rows]) * side + (window.columns[0], window.rows[0])
    quads = np.zeros(len(rows), QUAD)
    quads["quad_posts"] = np.hstack([first, first + side]) * 2**window.level
    quads["quad_elevations_m"], quads["quad_slopes"] = elevations, slopes
    return quads


def water_mesh(surface: WaterSurface) -> tuple[np.ndarray, np.ndarray]:
    """World vertices, and triangles that face up. They end under the banks."""
    terrain, parts = surface.terrain, [np.zeros((0, 4, 3))]
    if surface.level_m > -np.inf:
        corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * terrain.size / 2
        parts.append(np.column_stack([corners, np.full(4, surface.level_m * terrain.exaggeration)])[None])
    for sheet in surface.sheets:
        window = sheet.window
        most_posts = _SLOPING_POSTS if sheet.slopes else _LEVEL_POSTS
        step = math.ceil(math.sqrt(sheet.elevations.size / most_posts))
        down, across = (np.unique(np.append(np.arange(0, count, step), count - 1)) for count in window.shape)
        elevations, ground = (grid[down][:, across] for grid in (sheet.elevations, window.ground(terrain)))
        depths_m = elevations - ground
        is_dry = (depths_m < -FILM_M) | (depths_m > (sheet.deepest_m or np.inf))
        elevations = np.where(~is_dry & (elevations > surface.level_m), elevations, np.nan)
        highest = pool(elevations, 2, 1, np.fmax)

        # A run of level cells along a row becomes one quad.
        is_joined = np.pad((highest[:, 1:] == highest[:, :-1]) & (not sheet.slopes), ((0, 0), (1, 1)))
        row, first = np.nonzero(~np.isnan(highest) & ~is_joined[:, :-1])
        _, last = np.nonzero(~np.isnan(highest) & ~is_joined[:, 1:])
        rows = np.column_stack([row + 1, row + 1, row, row])
        columns = np.column_stack([first, last + 1, last + 1, first])
        z = np.broadcast_to(highest[row, first, None], rows.shape)
        if sheet.slopes:
            z = np.where(np.isnan(elevations), dilated(elevations, 1, np.fmin), elevations)[rows, columns]
        z = z + (_LIFT_M if sheet.deepest_m else 0)
        rows = np.minimum(window.posts[0][down][rows], terrain.shape[0] - 1)
        columns = np.minimum(window.posts[1][across][columns], terrain.shape[1] - 1)
        parts.append(np.dstack([*terrain.place_of(columns, rows), z * terrain.exaggeration]))
    quads = np.concatenate(parts)
    return quads.reshape(-1, 3), (4 * np.arange(len(quads))[:, None] + [0, 1, 2, 0, 2, 3]).reshape(-1, 3)
