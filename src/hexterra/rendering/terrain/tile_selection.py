"""Which tiles of a terrain's pyramid a view needs for shading."""

import numpy as np

from hexterra.rendering.terrain.quadtree import CHILDREN, Quadtree
from hexterra.rendering.terrain.tiles import TILE_LEVELS, tile_counts
from hexterra.rendering.view import View
from hexterra.terrain.pyramid.error_pyramid import HALF_Z, MIDDLE_Z

_AT_ONCE = 1100  # The levels that have no more tiles than this are tested together.


class TileSelection:
    """Tiles are (level, row, column)."""

    def __init__(self, tree: Quadtree) -> None:
        self._tree, terrain = tree, tree.terrain
        self._counts = np.array([tile_counts(terrain, level) for level in range(tree.top + 1)])
        levels = np.flatnonzero(self._counts.prod(axis=1) <= _AT_ONCE)
        coarse = [np.insert(np.argwhere(np.ones(self._counts[level])), 0, level, axis=1) for level in levels]
        self._first = levels[0], np.concatenate(coarse), np.hstack([self._z(tiles) for tiles in coarse])

    def tiles(self, view: View, posts_per_px: float) -> tuple[np.ndarray, float]:
        """(N, 3) those in view, down to so many posts for each pixel; and the least depth of any ground."""
        level, tiles, z = self._first
        tree, found, nearest_m = self._tree, [], np.inf
        while len(tiles):
            levels = tiles[:, 0]
            middles = tiles[:, :0:-1].T + 0.5  # Columns and rows.
            boxes = tree.boxes(view, np.minimum(levels + TILE_LEVELS, tree.top), middles, 0.5, z)
            depth_m, is_seen = view.least_depth(boxes), tree.sees(view, boxes)
            coarsest_pixel_m = np.ldexp(2 * posts_per_px * max(tree.terrain.cell_size), levels)
            is_needed = is_seen & (view.pixel_m(depth_m) < coarsest_pixel_m)
            is_needed |= levels + TILE_LEVELS >= tree.top  # These levels have one tile, always loaded.
            nearest_m = depth_m.min(where=is_seen & (~is_needed | (levels == 0)), initial=nearest_m)
            found.append(tiles[is_needed])
            level -= 1
            if level < 0:
                break
            parents = found[-1][found[-1][:, 0] == level + 1]
            places = (2 * parents[:, None, 1:] + CHILDREN.T).reshape(-1, 2)
            tiles = np.insert(places[(places < self._counts[level]).all(axis=1)], 0, level, axis=1)
            z = self._z(tiles) if len(tiles) else z
        return np.concatenate(found), float(nearest_m)

    def _z(self, tiles: np.ndarray) -> np.ndarray:
        """The middle and the half height of tiles of one level."""
        level = min(tiles[0, 0] + TILE_LEVELS, self._tree.top)
        return self._tree.bounds.lookup(level, tiles[:, 1], tiles[:, 2])[[MIDDLE_Z, HALF_Z]]
