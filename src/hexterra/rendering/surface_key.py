"""Drape overlays on a scene's surface, and keep the result while that surface stays the same."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np

from hexterra.scene.scene import Scene
from hexterra.scene.surface import surface_z
from hexterra.terrain.overlay.draping import DrapedLines, drape_lines

STEP_CELLS = 0.25
_MOST_ADDED = 400_000  # Points, to follow the ground between those of an overlay.


@dataclass(frozen=True)
class SurfaceKey:
    """Equal for scenes whose ground and water are the same, so that what was draped on one serves both."""

    key: tuple[object, ...]
    scene: Scene = field(compare=False)

    @staticmethod
    def of(scene: Scene, *more: object) -> "SurfaceKey":
        """`more` must be equal too."""
        return SurfaceKey((scene.terrain, scene.water_surface, *more), scene)

    def drape(self, places: np.ndarray, lines: np.ndarray, length_m: float = 0) -> DrapedLines:
        """See `drape_lines`. `length_m` is that of all the overlay's lines."""
        step_m = max(STEP_CELLS * min(self.scene.terrain.cell_size), length_m / _MOST_ADDED)
        return drape_lines(places, lines, step_m, partial(surface_z, self.scene))
