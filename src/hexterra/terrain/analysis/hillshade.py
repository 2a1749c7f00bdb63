"""Hillshade and sunlight at every post, as bytes for a GIS."""

from collections.abc import Callable

import numpy as np

from hexterra.terrain.analysis.shadows import Sweep
from hexterra.terrain.grids import spans
from hexterra.terrain.terrain import Terrain

_STRIP_POSTS = 2**17  # A strip's arrays stay in the processor's cache.

Slopes = Callable[[slice, np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]
"""For some rows: the rises for a metre east and north, from those for a column and a row."""


def hillshade(
    heights: np.ndarray, terrain: Terrain, toward_sun: np.ndarray, slopes: Slopes | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """255 times the cosine of the sun's angle to the normal, and where that is unknown: at and beside a hole.

    The slopes are those of Horn 1981, "Hill Shading and the Reflectance Map".
    `heights` are on the terrain's grid, or on another if `slopes` is given.
    """
    shade, is_unknown = np.empty(heights.shape, np.uint8), np.empty(heights.shape, bool)
    east, north, up = (255 * toward_sun).tolist()
    sides = (1, -1) if slopes else terrain.cell_size
    per_x, per_y = (terrain.exaggeration / (8 * float(side)) for side in sides)
    for top, bottom in spans(len(heights), max(_STRIP_POSTS // heights.shape[1], 2)):
        # Past the terrain's edges, the slope goes on as it was.
        beyond = [(int(top == 0), int(bottom == len(heights))), (1, 1)]
        z = np.pad(heights[max(top - 1, 0) : bottom + 1], beyond, "reflect", reflect_type="odd")
        across, down = z[:, 2:] - z[:, :-2], z[:-2] - z[2:]
        slope_x = (across[:-2] + 2 * across[1:-1] + across[2:]) * per_x
        slope_y = (down[:, :-2] + 2 * down[:, 1:-1] + down[:, 2:]) * per_y
        if slopes:
            slope_x, slope_y = slopes(slice(top, bottom), slope_x, slope_y)
        levels = (up - east * slope_x - north * slope_y) / np.sqrt(1 + slope_x * slope_x + slope_y * slope_y)
        is_unknown[top:bottom] = np.isnan(levels + z[1:-1, 1:-1])
        shade[top:bottom] = np.fmax(levels, 0) + 0.5
    return shade, is_unknown


def sunlight(heights: np.ndarray, terrain: Terrain, azimuth: float, elevation: float) -> np.ndarray:
    """255 in full sun and 0 in a cast shadow. Its twin is in shaders/lighting/shadows.glsl."""
    sweep = Sweep.along(azimuth, elevation, terrain.cell_size)
    clearance = sweep.clearance(sweep.turned(heights), 1, terrain.exaggeration)
    light = np.empty_like(clearance, np.uint8)
    for top, bottom in spans(len(light), max(_STRIP_POSTS // light.shape[1], 1)):
        upper, lower = clearance[top:bottom].real, clearance[top:bottom].imag
        share = np.clip(upper / np.maximum(upper - 2 * lower, 1e-6), 0, 1)
        light[top:bottom] = 255 * share * share * (3 - 2 * share) + 0.5
    return sweep.unturned(light)
