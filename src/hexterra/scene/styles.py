"""Ready-made layers that suit a terrain and its place."""

from typing import Literal

import numpy as np

from hexterra.materials.material import Material
from hexterra.scene.cover import Cover, Role
from hexterra.scene.layer import Layer
from hexterra.terrain.terrain import Terrain

Style = Literal["alpine", "temperate", "desert"]

# Rounded heights in metres at which grass ends and at which snow lasts through the year, by degrees from
# the equator. Both peak in the dry subtropics and reach the sea near the poles.
_LATITUDES = (0, 20, 29, 38, 43, 47, 55, 65, 75, 85)
_VEGETATION_LINES = (4400, 4700, 4900, 3200, 2400, 2250, 1200, 700, 200, -1)
_SNOW_LINES = (4800, 5400, 5500, 4100, 3000, 2750, 1900, 1150, 450, 0)
_DEEPEST_GREEN_M = -40  # Ground that goes lower is a sea floor or a salt basin, not a polder.


class StyleLayers(tuple[Layer, ...]):
    """Layers that remember what they were made for, so that a scene with other water can make them again."""

    style: str | None
    water: float | None
    cover: Cover


def style_layers(terrain: Terrain, style: str | None = None, water: float | None = None) -> StyleLayers:
    """The layers of a style. With none, the snow and vegetation lines follow the terrain's place."""
    layers = StyleLayers(_layers(terrain, style, land_range(terrain, water)))
    layers.style, layers.water = style, water
    layers.cover = _cover(terrain, style, layers)
    return layers


def _cover(terrain: Terrain, style: str | None, layers: tuple[Layer, ...]) -> Cover:
    roles: dict[str, Role] = {"grass": "vegetated", "sand": "sand", "scree": "scree", "snow": "snow"}
    own = tuple(roles.get(layer.material.name, "rock") for layer in layers)
    if own[0] != "vegetated":
        if style == "desert":
            return Cover("desert", ("desert", "desert", "desert"), own, np.inf)
        return Cover("regolith", ("regolith",), own, -np.inf)
    vegetation_line = layers[own.index("scree")].height[0] if "scree" in own else None
    tree_line = (
        np.inf if vegetation_line is None else vegetation_line - 0.08 * np.ptp(terrain.pyramid.height_range)
    )
    zones = ["alpine" if role == "scree" else "temperate" for role in own]
    return Cover("temperate", tuple(zones), own, float(tree_line))  # type: ignore[arg-type]


def land_range(terrain: Terrain, water: float | None) -> tuple[float, float]:
    """The lowest and highest true elevation of dry ground; of all ground, if none is dry."""
    low, high = terrain.pyramid.height_range
    return (water if water is not None and low < water < high else low), high


def _layers(terrain: Terrain, style: str | None, land_m: tuple[float, float]) -> tuple[Layer, ...]:
    place = terrain.georeference if style is None else None
    rock = Material.builtin("rock")
    if style == "desert":
        return _desert(terrain, rock)
    if place is not None and not place.on_earth:
        return (Layer(rock, tint=(0.95, 1.05, 1.2)),)

    low, high = land_m
    layers = [Layer(Material.builtin("grass"), tint=(1.1, 1.2, 1.1))]
    if place is None or place.latitude is None:
        vegetation_line, snow_line = low + 0.36 * (high - low), low + 0.47 * (high - low)
    else:
        latitude = abs(place.latitude)
        vegetation_line = float(np.interp(latitude, _LATITUDES, _VEGETATION_LINES))
        snow_line = float(np.interp(latitude, _LATITUDES, _SNOW_LINES))
        if low < _DEEPEST_GREEN_M:
            layers.append(
                Layer(Material.builtin("sand"), height=(None, 0), noise=0.1, tint=(0.6, 0.66, 0.75))
            )
    if style == "temperate" or high <= vegetation_line:
        return *layers, Layer(rock, slope=(36, None), noise=1.5, tint=(0.75, 0.77, 0.75))
    layers.append(Layer(Material.builtin("scree", 5.0), height=(vegetation_line, None), noise=1.3))
    layers.append(Layer(Material.builtin("snow"), height=(snow_line, None)))
    return *layers, Layer(rock, slope=(44, None), noise=2.2, tint=(0.5, 0.53, 0.53))


def _desert(terrain: Terrain, rock: Material) -> tuple[Layer, ...]:
    """Sand on the flats, then rubble, then red rock. On gentle terrain the rock starts at a lower slope."""
    steep = float(np.clip(2.2 * np.degrees(np.arctan(terrain.statistics.slope)), 22, 38))
    return (
        Layer(Material.builtin("sand").changed(relief=0.4), tint=(1.2, 0.95, 0.72)),
        Layer(Material.builtin("scree"), slope=(0.4 * steep, None), noise=1.2, tint=(1.9, 1.3, 0.85)),
        Layer(rock, slope=(steep, None), noise=1.5, tint=(1.6, 0.9, 0.55)),
    )
