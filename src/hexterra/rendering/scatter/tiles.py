"""Which tiles and objects of a scatter a view may see."""

import math

import numpy as np

from hexterra.rendering.scatter.placement import Objects, Placer
from hexterra.rendering.view import View
from hexterra.scenery.kinds import Traits
from hexterra.terrain.pyramid.error_pyramid import AROUND_HALF_Z, AROUND_MIDDLE_Z

NO_SHADOW = np.zeros(3)

_AT_ONCE = 40  # With more tiles than this along a side, blocks of them are tried first.
_BLOCK_SHIFT = 3
_BLOCK = np.indices((1 << _BLOCK_SHIFT,) * 2).reshape(2, 1, -1)


def objects_in(objects: Objects, traits: Traits, view: View, shadow_m: np.ndarray = NO_SHADOW) -> Objects:
    """Those that may show in a view, or whose shadows may, if they reach along that world vector."""
    return objects.take(np.flatnonzero(view.sees(_swept(objects.boxes(traits), shadow_m))))


def _swept(boxes: np.ndarray, shadow_m: np.ndarray) -> np.ndarray:
    return (
        boxes + (np.append(shadow_m, np.abs(shadow_m)) / 2).astype(boxes.dtype)[:, None]
        if shadow_m.any()
        else boxes
    )


def tiles_in(
    placer: Placer,
    view: View,
    centre: np.ndarray,
    reach_m: float,
    displacement_m: float,
    shadow_m: np.ndarray = NO_SHADOW,
) -> np.ndarray:
    """(2, N) the columns and rows of those within reach of a world point, and in view as for `objects_in`."""
    terrain, scatter = placer.terrain, placer.scatter
    half_m, size_m = np.array(terrain.size)[:, None] / 2, scatter.size_m
    corners_m = np.clip(centre[:2, None] + np.array([-1, 1]) * reach_m, -half_m, half_m) + half_m
    first, last = (corners_m // placer.tile_m).astype(int).T
    # The search starts with blocks that are 2 to the power `shift` tiles across, and splits those it keeps.
    excess = math.log2((last - first).max() / _AT_ONCE + 1e-9)
    shift = _BLOCK_SHIFT * max(math.ceil(excess / _BLOCK_SHIFT), 0)
    tiles = np.indices((last >> shift) - (first >> shift) + 1).reshape(2, -1) + (first >> shift)[:, None]
    lowest_z, highest_z = (
        sign * np.inf if limit is None else limit * terrain.exaggeration
        for limit, sign in zip(scatter.height, (-1, 1), strict=True)
    )
    while True:
        side_m = placer.tile_m * (1 << shift)
        tiles = tiles[:, (tiles * side_m < 2 * half_m).all(axis=0)]
        middles = (tiles + 0.5) * side_m - half_m
        # A tile lies within the surroundings of the node that holds its middle.
        level = math.ceil(math.log2(side_m / min(terrain.cell_size) / 4))
        level = min(max(level, 1), len(terrain.error_pyramid.levels))
        column, row = (np.array(terrain.post_at(*np.minimum(middles, half_m))) // (2 << level)).astype(int)
        middle_z, half_z = terrain.error_pyramid.lookup(level, row, column)[[AROUND_MIDDLE_Z, AROUND_HALF_Z]]
        boxes = np.empty((6, tiles.shape[1]))
        boxes[:2], boxes[2], boxes[3:5], boxes[5] = middles, middle_z, side_m / 2, half_z + displacement_m
        gaps_m = np.linalg.norm(np.maximum(np.abs(boxes[:3] - centre[:, None]) - boxes[3:], 0), axis=0)
        boxes += np.array([*-view.eye, size_m, size_m, size_m])[:, None]
        suits_height = (middle_z - half_z < highest_z) & (middle_z + half_z > lowest_z)
        tiles = tiles[:, (gaps_m < reach_m) & suits_height & view.sees(_swept(boxes, shadow_m))]
        if not shift:
            return tiles
        tiles = ((tiles[..., None] << _BLOCK_SHIFT) + _BLOCK).reshape(2, -1)
        shift -= _BLOCK_SHIFT
