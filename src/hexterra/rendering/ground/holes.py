"""Which patches may hold a hole. The others are spared the test at each pixel."""

import numpy as np

from hexterra.terrain.grids import pool, window
from hexterra.terrain.terrain import Terrain

_BLOCK_POSTS = 4
_MOST_POSTS = 4100**2


class HoleTable:
    """A summed-area table (Crow 1984) of the blocks of posts that lack data."""

    @staticmethod
    def serves(terrain: Terrain) -> bool:
        """Whether it has holes, and few enough posts to search."""
        missing = terrain.pyramid.missing
        return bool(missing) and missing[0].size <= _MOST_POSTS

    def __init__(self, terrain: Terrain) -> None:
        missing = terrain.pyramid.missing[0]
        rows, columns = ((0, count + -count % _BLOCK_POSTS) for count in missing.shape)
        has_hole = pool(window(missing, rows, columns), _BLOCK_POSTS, _BLOCK_POSTS)
        self._sums = np.pad(has_hole, (1, 0)).cumsum(0, np.int32).cumsum(1, np.int32)

    def near(self, places: np.ndarray) -> np.ndarray:
        """For the (N, 4) `patch_place` of some nodes. From afar a hole is drawn wider, hence the margin."""
        levels, firsts = places[:, 0], places[:, [2, 1]].T
        starts = (np.ldexp(firsts - 0.5, levels) - 1) / _BLOCK_POSTS
        stops = (np.ldexp(firsts + 2.5, levels) + 1) / _BLOCK_POSTS + 1
        limits = np.array(self._sums.shape)[:, None] - 1
        (top, left), (bottom, right) = (np.clip(ends, 0, limits).astype(int) for ends in (starts, stops))
        sums = self._sums
        return sums[bottom, right] - sums[bottom, left] > sums[top, right] - sums[top, left]
