"""A coarse look at a terrain, of bounded cost, for placing cameras."""

from dataclasses import dataclass

import numpy as np

from hexterra.terrain.terrain import Terrain

_SUMMIT_POSTS = 2100**2


@dataclass(frozen=True, slots=True)
class Ground:
    """A level of the pyramid in world metres: `x` of each column, `y` of each row, `z` with NaN in holes."""

    x: np.ndarray
    y: np.ndarray
    z: np.ndarray

    @classmethod
    def of(cls, terrain: Terrain, posts: int) -> "Ground":
        """The finest level that has at most `posts` posts."""
        level = terrain.pyramid.level_within(posts)
        shape = terrain.pyramid.heights[level].shape
        rows, columns = (
            np.minimum(np.arange(count) << level, finest - 1)
            for count, finest in zip(shape, terrain.shape, strict=True)
        )
        z = terrain.pyramid.known(level, (0, shape[0]), (0, shape[1])) * terrain.exaggeration
        return cls(*terrain.place_of(columns, rows), z)


def summit(terrain: Terrain) -> np.ndarray:
    """World x and y of the highest ground, to within a coarse cell on a huge raster, and the greatest z."""
    ground = Ground.of(terrain, _SUMMIT_POSTS)
    row, column = np.unravel_index(np.nan_to_num(ground.z, nan=-np.inf).argmax(), ground.z.shape)
    return np.array([ground.x[column], ground.y[row], terrain.height_range[1]])
