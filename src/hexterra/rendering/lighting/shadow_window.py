"""The posts that one shadow map covers, and its place in the texture of all of them."""

from typing import NamedTuple

import numpy as np

from hexterra.terrain.analysis.shadows import Sweep
from hexterra.terrain.terrain import Terrain

RIM_POSTS = 3
"""This much of a window's border is raised to the shadows that the coarser level casts into it."""


class ShadowWindow(NamedTuple):
    """Some or all of a level's posts.

    Attributes:
        first, size: Its north-west post, and its counts of posts, as (column, row) of its level.
        corner: Its first texel. It lies there turned, with one more row and column for the filter to read.
    """

    level: int
    first: tuple[int, int]
    size: tuple[int, int]
    corner: tuple[int, int]

    def heights(self, terrain: Terrain, bend: float) -> np.ndarray:
        """North up. They fall away from the terrain's centre, which is where the sun's angles hold."""
        (left, top), (right, bottom) = self.first, np.add(self.first, self.size).tolist()
        heights = terrain.pyramid.known(self.level, (top, bottom), (left, right))
        if not bend:
            return heights
        places_m = terrain.place_of(
            np.arange(left, right) << self.level, np.arange(top, bottom) << self.level
        )
        across, down = ((bend / terrain.exaggeration * m**2).astype(heights.dtype) for m in places_m)
        lowered = heights - across
        lowered -= down[:, None]
        return lowered

    def turned_size(self, sweep: Sweep) -> np.ndarray:
        """Its columns and rows in the texture."""
        return np.abs(sweep.axes @ self.size)

    def turned_first(self, sweep: Sweep) -> np.ndarray:
        """Where its north-west post lies among those."""
        return (self.turned_size(sweep) - 1) * (sweep.axes.sum(axis=1) < 0)

    def placement(self, sweep: Sweep) -> tuple[float, float, float]:
        """See `TerrainShadowBlock`."""
        x, y = self.corner + self.turned_first(sweep) - sweep.axes @ self.first + 0.5
        return x, y, 0.5**self.level
