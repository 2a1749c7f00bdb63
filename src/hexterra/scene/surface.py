"""The top of a scene: its drawn ground, or the water over that."""

import numpy as np

from hexterra.scene.placement import top_z
from hexterra.scene.scene import Scene


def surface_z(scene: Scene, places: np.ndarray, *, stones: bool = False) -> np.ndarray:
    """World z of the drawn ground or the water under (..., 2 or more) places. NaN where there is neither."""
    ground = scene.height_at if stones else scene.height_without_stones
    return top_z(ground, scene.water_surface, places[..., 0], places[..., 1])
