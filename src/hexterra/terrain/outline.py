"""The outline of a terrain that has holes, as the walls of its block follow it."""

from dataclasses import dataclass

import numpy as np

from hexterra.terrain.grids import pool
from hexterra.terrain.regions import dilated, label
from hexterra.terrain.terrain import Terrain
from hexterra.terrain.water.surface import WaterSurface

_MOST_POSTS = 1300**2
_MOST_EDGES = 100_000  # Data that is riddled with voids gets a coarser outline.
_DISTANCE_POINTS = 128  # Along a side.


@dataclass(frozen=True, slots=True)
class Outline:
    """The cells of one level of the pyramid.

    Attributes:
        x: World x of each column of posts, and `y` of each row.
        z: World z of the posts, with the pyramid's stand-ins in holes.
        solid: The cells that have data, and voids too narrow for walls of their own.
        base: Those cells, and all voids that they enclose.
    """

    x: np.ndarray
    y: np.ndarray
    z: np.ndarray
    solid: np.ndarray
    base: np.ndarray

    @classmethod
    def of(cls, terrain: Terrain) -> "Outline":
        """For a terrain that has holes. The cost is bounded whatever its size."""
        pyramid = terrain.pyramid
        for level in range(pyramid.level_within(_MOST_POSTS), len(pyramid.heights)):
            has_data = ~pool(np.asarray(pyramid.missing[level]), 2, 1)
            solid = dilated(dilated(np.pad(has_data, 2)), combine=np.minimum)[2:-2, 2:-2]
            if sum(np.count_nonzero(np.diff(solid, axis=axis)) for axis in (0, 1)) <= _MOST_EDGES:
                break
        voids, _ = label(np.pad(~solid, 1, constant_values=True))
        z = np.asarray(pyramid.heights[level]) * np.float32(terrain.exaggeration)
        rows, columns = (
            np.minimum(np.arange(posts) << level, finest - 1)
            for posts, finest in zip(z.shape, terrain.shape, strict=True)
        )
        return cls(*terrain.place_of(columns, rows), z, solid, voids[1:-1, 1:-1] != voids[0, 0])

    def edges(self) -> tuple[np.ndarray, np.ndarray]:
        """The (N, 2, 3) world ends of the edges around the solid cells, and their (N, 2) outward normals."""
        solid = np.pad(self.solid, 1)
        down = np.argwhere(np.diff(solid[1:-1], axis=1))
        across = np.argwhere(np.diff(solid[:, 1:-1], axis=0))
        starts = np.concatenate([down, across])
        ends = starts + np.repeat([(1, 0), (0, 1)], (len(down), len(across)), axis=0)
        rows, columns = np.stack([starts, ends], dtype=int).T

        # The normal points away from the solid cells nearby, so that a staircase is lit as one wall.
        steps = np.arange(6)
        around = np.pad(self.solid, 3)[rows[:, :1, None] + steps[:, None], columns[:, :1, None] + steps]
        normals = np.column_stack([around.sum(axis=1) @ (2.5 - steps), around.sum(axis=2) @ (steps - 2.5)])
        normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-9)
        return np.dstack([self.x[columns], self.y[rows], self.z[rows, columns]]), normals

    def base_strips(self) -> np.ndarray:
        """(N, 4) west, north, east and south of rectangles that together cover the base."""
        tops = np.flatnonzero(np.append(True, np.diff(self.base, axis=0).any(axis=1)))  # Of equal rows.
        y = self.y[np.append(tops, len(self.base))]
        bands, columns = np.nonzero(np.diff(np.pad(self.base[tops], ((0, 0), (1, 1))), axis=1))
        bands = bands[::2]
        return np.column_stack([self.x[columns[::2]], y[bands], self.x[columns[1::2]], y[bands + 1]])

    def distances_m(self, water: WaterSurface | None = None) -> np.ndarray:
        """How far each point of a coarse grid lies from the base or the water. Its ends are on the edges."""
        x, y = (np.linspace(each[0], each[-1], _DISTANCE_POINTS, dtype="f4") for each in (self.x, self.y))
        rows, columns = np.searchsorted(-self.y[1:-1], -y), np.searchsorted(self.x[1:-1], x)
        is_covered = self.base[np.ix_(rows, columns)]
        if water:
            is_covered |= water.height_at(0.999 * x, 0.999 * y[:, None], np.nan) > -np.inf
        squared = np.where(is_covered, np.float32(0), np.float32(1e20))
        for points in (x, y):  # The squared distance separates into one pass along each axis.
            squared = (squared[:, None] + np.square(points[:, None] - points)).min(axis=2).T
        return np.sqrt(squared)
