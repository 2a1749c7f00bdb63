"""A scene's sun, sky and haze, as shaders/light.glsl reads them."""

from functools import lru_cache
from typing import Any

import numpy as np

from hexterra.gpu.textures import Texture, texture_from
from hexterra.rendering.sky import RAYLEIGH_PER_M, daylight
from hexterra.rendering.view import View
from hexterra.scene.scene import Scene

_HAZE_PER_M = 1.1 * RAYLEIGH_PER_M + 5e-6
_WIDEST_HAZY_M = 30_000  # A wider terrain gets thinner air, or its far side would be lost.


def light_uniforms(scene: Scene, view: View) -> dict[str, Any]:
    """The haze is densest at the terrain's lowest ground, and thins over its height."""
    light, azimuth = daylight(scene.sun.elevation), np.radians(scene.sun.azimuth)
    bearing = np.array([np.sin(azimuth), np.cos(azimuth)])
    mean, sunward, up = light.ambient
    low, high = scene.terrain.height_range
    size_m = max(scene.terrain.size)
    # From outside, the terrain is a model on a table: the air between is thinned, and a map has none.
    outside = np.abs(view.eye - (0, 0, (low + high) / 2)) - np.array([*scene.terrain.size, high - low]) / 2
    thinning = (1 + 4 * np.linalg.norm(np.maximum(outside, 0)) / size_m) * max(size_m / _WIDEST_HAZY_M, 1)
    return {
        "sun_direction": scene.sun.direction,
        "sun_bearing": bearing,
        "sun_light": light.sun,
        "sky_light_mean": mean,
        "sky_light_slope": np.column_stack([np.outer(sunward, bearing), up]),
        "bounce_light": light.bounce,
        "sky_table": _sky_table(scene.sun.elevation),
        "haze_per_m": _HAZE_PER_M * (0 if view.orthographic else scene.haze / thinning),
        "block_half_m": np.array(scene.terrain.size) / 2 * scene.block,
        "eye_xy": view.eye[:2],
        "haze_height": (low, 1 / max(0.7 * (high - low), 2000)),
        "occlusion": scene.occlusion,
    }


@lru_cache(maxsize=4)
def _sky_table(sun_elevation: float) -> Texture:
    return texture_from(daylight(sun_elevation).table)
