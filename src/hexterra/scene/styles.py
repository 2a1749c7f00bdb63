"""Ready-made layers that suit a terrain and its place."""

import numpy as np

from hexterra.errors import check_choice
from hexterra.materials.material import Material
from hexterra.scene.layer import Layer
from hexterra.terrain.terrain import Terrain

STYLES = ("alpine", "temperate", "desert")

# Rounded heights in metres at which snow lasts through the year, by degrees from the equator. The line
# peaks in the dry subtropics and reaches the sea near the poles.
_SNOW_LINE = {0: 4800, 20: 5400, 29: 5500, 38: 4300, 46: 2900, 55: 1900, 65: 1150, 75: 450, 85: 0}
_BARE_BELT_M = 600  # Between the last grass and the first snow.


def style_layers(terrain: Terrain, style: str | None = None) -> tuple[Layer, ...]:
    """The layers of a style. With none, the snow and vegetation lines follow the terrain's place."""
    grass, rock = Material.builtin("grass"), Material.builtin("rock")
    if style is not None and check_choice("style", style, STYLES) == "desert":
        sand = Material.builtin("sand")
        return Layer(sand), Layer(rock, slope=(14, None), tint=(1.9, 1.15, 0.7))
    if terrain.georeference is not None and not terrain.georeference.on_earth and style is None:
        return (Layer(rock),)

    lines = None if style == "temperate" else _lines(terrain, by_place=style is None)
    if lines is None:
        return Layer(grass, tint=(1.2, 1.2, 1.1)), Layer(
            rock, slope=(36, None), noise=1.5, tint=(0.85, 0.87, 0.85)
        )
    vegetation_line, snow_line = lines
    return (
        Layer(grass, tint=(1.2, 1.2, 1.1)),
        Layer(Material.builtin("scree", tile_size=5.0), height=(vegetation_line, None), noise=2.2),
        Layer(Material.builtin("snow"), height=(snow_line, None)),
        Layer(rock, slope=(44, None), noise=2.2, tint=(0.56, 0.57, 0.58)),
    )


def _lines(terrain: Terrain, *, by_place: bool) -> tuple[float, float] | None:
    """Where grass ends and snow begins. None if the terrain reaches neither."""
    low, high = terrain.pyramid.height_range
    if by_place and terrain.georeference is not None:
        latitude = float(terrain.georeference.lon_lat(0, 0)[1])
        snow = float(np.interp(abs(latitude), list(_SNOW_LINE), list(_SNOW_LINE.values())))
        vegetation = snow - min(_BARE_BELT_M, 0.4 * snow)
        return (vegetation, snow) if high > vegetation else None
    return (low + 0.36 * (high - low), low + 0.47 * (high - low)) if high > low else None
