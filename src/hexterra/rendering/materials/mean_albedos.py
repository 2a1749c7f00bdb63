"""The ground's colour from afar, worked out on the CPU."""

from collections.abc import Sequence

import numpy as np

from hexterra.rendering.materials.canopy import mean_canopy
from hexterra.rendering.materials.hex_tiling import MaterialMeansBlock
from hexterra.rendering.materials.layers import is_within
from hexterra.scene.layer import Layer
from hexterra.scene.scatter import Scatter
from hexterra.terrain.terrain import Terrain


def mean_albedos(
    terrain: Terrain,
    layers: Sequence[Layer],
    scatters: Sequence[Scatter],
    means: MaterialMeansBlock,
    level: int,
) -> np.ndarray:
    """For each post of a level, the mean colour of its layer and its plants. Masks and zones are ignored."""
    heights, spacing_m = np.asarray(terrain.pyramid.heights[level]), np.multiply(terrain.cell_size, 2**level)
    slopes = np.degrees(np.arctan(np.hypot(*np.gradient(heights, *spacing_m[::-1].tolist()))))
    numbers = np.zeros(heights.shape, np.uint8)
    for number, layer in enumerate(layers):
        if layer.mask is None and isinstance(layer.climate, str | None):
            numbers[is_within(heights, layer.height) & is_within(slopes, layer.slope)] = number
    albedos = np.minimum(means.map_mean_color[:, :3] * [layer.tint for layer in layers], 1)[numbers]
    for scatter in scatters:
        color, hidden = mean_canopy(scatter)
        if hidden and scatter.mask is None:
            stands = np.isin(numbers, scatter.layers or range(len(layers)))
            stands &= is_within(heights, scatter.height) & is_within(slopes, scatter.slope)
            albedos[stands] += scatter.stands * hidden * (color - albedos[stands])
    return albedos.astype(np.float32)
