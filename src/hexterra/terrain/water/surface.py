"""All the water on a terrain."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hexterra.terrain.terrain import Terrain
from hexterra.terrain.water.sheet import Sheet

FILM_M = 0.01  # Ground this far above a surface still counts as under it, since flat water is stored so.
HIGHEST_SEA_M = 110  # Heights above the ellipsoid put the sea this far from 0 at most.


@dataclass(frozen=True, slots=True)
class WaterSurface:
    """It is cheap to make, and two are equal if they hold the same sheets.

    Attributes:
        level_m: The true elevation below which everything is flooded, holes included; or -inf.
        sheets: The bodies that have outlines of their own.
    """

    terrain: Terrain
    level_m: float
    sheets: tuple[Sheet, ...]

    @property
    def highest_z(self) -> float:
        """World z of the highest water."""
        highest_m = max([self.level_m, *(float(np.nanmax(sheet.elevations)) for sheet in self.sheets)])
        return highest_m * self.terrain.exaggeration

    def elevation_at(self, column: np.ndarray, row: np.ndarray, ground_m: np.ndarray) -> np.ndarray:
        """The surface's true elevation at fractional posts, whose ground is NaN in holes. -inf for none.

        Near a shore it runs on under the ground. Its twin is `water_surface_m` in shaders/water/level.glsl.
        """
        elevations = np.full(np.shape(ground_m), self.level_m)
        for sheet in self.sheets:
            own = sheet.elevation_at(column, row, max(self.terrain.cell_size))
            elevations = np.fmax(
                elevations, np.where(own - ground_m > (sheet.deepest_m or np.inf), np.nan, own)
            )
        return elevations

    def height_at(self, x: ArrayLike, y: ArrayLike, ground_z: ArrayLike | None = None) -> np.ndarray:
        """World z of the water, and -inf where the ground is dry or the terrain has ended.

        Args:
            ground_z: The ground there, if it is known already.
        """
        terrain = self.terrain
        column, row = np.broadcast_arrays(*terrain.post_at(x, y))
        ground_z = terrain.height_at(x, y) if ground_z is None else ground_z
        ground_m = np.divide(ground_z, terrain.exaggeration)
        column, row, ground_m = np.broadcast_arrays(column, row, ground_m)
        elevations = self.elevation_at(column, row, ground_m)
        is_inside = (np.abs(x) <= terrain.size[0] / 2 + 1e-6) & (np.abs(y) <= terrain.size[1] / 2 + 1e-6)
        return np.where(
            is_inside & ~(ground_m > elevations + FILM_M), elevations * terrain.exaggeration, -np.inf
        )
