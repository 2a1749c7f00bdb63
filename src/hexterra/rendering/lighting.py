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


def light_uniforms(scene: Scene, view: View, albedos: np.ndarray) -> dict[str, Any]:
    """`albedos` are the mean colours of the layers' materials. The haze is densest at the lowest ground."""
    ground_albedo = _ground_albedo(scene, albedos)
    # Open up for dark ground, as a camera would. It does not depend on the view, so a flight is steady.
    exposure = float(np.clip((0.5 / max(ground_albedo, 0.01)) ** 0.3, 1, 1.5))
    light, azimuth = daylight(scene.sun.elevation), np.radians(scene.sun.azimuth)
    bearing = np.array([np.sin(azimuth), np.cos(azimuth)])
    above, sunward = light.ambient * exposure
    # Light comes back off the ground, and most of it off the slopes that face the sun. Snow's
    # full share would wash the shadows out.
    below = min(ground_albedo, 0.33) * (above + exposure * light.sun * max(scene.sun.direction[2], 0))
    mean, sunward, up = (above + below) / 2, sunward - 0.2 * below, (above - below) / 2
    low, high = scene.terrain.height_range
    size_m = max(scene.terrain.size)
    # From outside, the terrain is a model on a table: the air between is thinned, and a map has none.
    outside = np.abs(view.eye - (0, 0, (low + high) / 2)) - np.array([*scene.terrain.size, high - low]) / 2
    thinning = (1 + 4 * np.linalg.norm(np.maximum(outside, 0)) / size_m) * max(size_m / _WIDEST_HAZY_M, 1)
    return {
        "sun_direction": scene.sun.direction,
        "sun_bearing": bearing,
        "sun_light": light.sun * exposure,
        "sky_light_mean": mean,
        "sky_light_slope": np.column_stack([np.outer(sunward, bearing), up]),
        "bounce_light": 0.35 * below + 0.25 * above,
        "sky_table": _sky_table(scene.sun.elevation, exposure**0.6),
        "haze_per_m": _HAZE_PER_M * (0 if view.orthographic else scene.haze / thinning),
        "block_half_m": np.array(scene.terrain.size) / 2 * scene.block,
        "eye_xy": view.eye[:2],
        "haze_height": (low, 1 / max(0.7 * (high - low), 2000)),
        "occlusion": scene.occlusion,
    }


def _ground_albedo(scene: Scene, albedos: np.ndarray) -> float:
    """About how much light the terrain gives back, going by its layers' heights alone."""
    elevations_m = scene.terrain.character.elevations_m
    greens = np.zeros(len(elevations_m))
    for number, (layer, albedo) in enumerate(zip(scene.layers, albedos, strict=True)):
        low, high = (np.nan if end is None or number == 0 else end for end in layer.height)
        if number == 0 or layer.slope[0] is None:
            greens[~((elevations_m < low) | (elevations_m > high))] = albedo[1] * layer.tint[1]
    return float(min(greens.mean(), 1))


@lru_cache(maxsize=4)
def _sky_table(sun_elevation: float, exposure: float) -> Texture:
    return texture_from(daylight(sun_elevation).table * np.float32(exposure))
