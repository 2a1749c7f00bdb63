"""Ready-made layers that suit a terrain and its place."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from hexterra.materials.material import Material
from hexterra.materials.packing import means
from hexterra.scene.cover import Cover, Role, Style
from hexterra.scene.layer import MAX_LAYERS, Layer
from hexterra.scene.palettes import MARS, PALETTES, SAND_DESERT, Color, Palette, local_palette, mixed
from hexterra.scene.planet import natural_atmosphere
from hexterra.terrain.climate.climate import Climate, climate_of
from hexterra.terrain.climate.lines import LINES
from hexterra.terrain.climate.snow import could_carry_snow, sample_step
from hexterra.terrain.climate.zones import ZONES, Zone
from hexterra.terrain.terrain import Terrain
from hexterra.terrain.water.surveys import is_surveyed_bed

_ALPINE_LINES = np.array([0.28, 0.36, 0.47])  # With no climate, as shares of the relief.
_LEVEL_LINE_M = 200  # A line that varies by less across the terrain is taken as level.
_DRY_ZONES = ("mediterranean", "savanna", "steppe", "desert")
_TREELESS_ZONES = ("tundra", "steppe", "desert")  # These are much the same above the tree line as below it.
_DEEPEST_POLDER_M, _DEEPEST_DRY_BASIN_M = -40, -450  # Lower ground is a sea floor.
_SEDIMENT = (0.26, 0.22, 0.16)
_TALLEST_DUNES_M = 450
_COARSEST_CLIFF_CELL_M = 1000  # Wider cells are never steep enough for rock.


class StyleLayers(tuple[Layer, ...]):
    """Layers that remember what they were made for, so that a scene with other water can make them again."""

    style: Style | None
    water: float | None
    default: Style | None
    cover: Cover


class _Ground(NamedTuple):
    """A layer, and what it stands for."""

    layer: Layer
    zone: Style
    role: Role


def style_layers(
    terrain: Terrain, style: Style | None = None, water: float | None = None, default: Style | None = None
) -> StyleLayers:
    """The layers of a style, or else of a `default` one. With neither, they follow the terrain's place."""
    land_m = land_range(terrain, water)
    if style is None and default is None and (climate := climate_of(terrain)):
        chosen: Style = climate.zones[0]
        grounds, tree_line_m = _by_climate(terrain, climate, land_m), float(climate.lines_m[..., 0].max())
    else:
        chosen = style or default or _without_climate(terrain, land_m)
        grounds, tree_line_m = _of_style(terrain, chosen, land_m)
    if chosen == default and style is None:  # The ground around data is paler, so that the data stands out.
        grounds = [each._replace(layer=replace(each.layer, tint=(1.45, 1.48, 1.5))) for each in grounds]
    layers = StyleLayers(ground.layer for ground in grounds)
    layers.style, layers.water, layers.default = style, water, default
    layers.cover = Cover(
        chosen, tuple(each.zone for each in grounds), tuple(each.role for each in grounds), tree_line_m
    )
    return layers


def land_range(terrain: Terrain, water: float | None) -> tuple[float, float]:
    """The lowest and highest true elevation of dry ground; of all ground, if none is dry."""
    low, high = terrain.pyramid.height_range
    return (water if water is not None and low < water < high else low), high


def _of_style(terrain: Terrain, style: Style, land_m: tuple[float, float]) -> tuple[list[_Ground], float]:
    """One style over the whole terrain, and its tree line."""
    if style == "plain":
        # The tile is too small ever to show, so no texture is read.
        return [_Ground(Layer(Material.builtin("clay", 0.001, tiling=None)), style, "clay")], -np.inf
    if style == "alpine":
        low, high = land_m
        tree_line_m, vegetation_line_m, snow_line_m = (low + _ALPINE_LINES * (high - low)).tolist()
        palette = PALETTES["temperate"]
        scree, snow = _scree(palette, height=(vegetation_line_m, None)), _snow(height=(snow_line_m, None))
        return [_gentle("temperate", palette), scree, snow, _mountain_rock(palette)], tree_line_m

    palette = SAND_DESERT if style == "desert" else PALETTES[style]
    if style == "regolith" and natural_atmosphere(terrain) == "mars":
        palette = MARS
    grounds = [_gentle(style, palette), *_steep(terrain, style, palette, rubble=style == "desert")]
    return grounds, -np.inf if style in ("ice", "regolith") else np.inf


def _without_climate(terrain: Terrain, land_m: tuple[float, float]) -> Style:
    if terrain.georeference:
        return "regolith"
    step = sample_step(terrain.shape)
    rows, columns = ((0, math.ceil(side / step)) for side in terrain.shape)
    samples_m = terrain.pyramid.known(step.bit_length() - 1, rows, columns)
    return "alpine" if could_carry_snow(samples_m, land_m) else "temperate"


def _by_climate(terrain: Terrain, climate: Climate, land_m: tuple[float, float]) -> list[_Ground]:
    """From the bottom: the wet zones, meadow above their trees, the dry zones, scree, snow and rock."""
    (low, high), main = land_m, climate.zones[0]
    palettes = {
        zone: local_palette(zone, climate.centres[n], max(terrain.size)) for n, zone in enumerate(ZONES)
    }
    palette = palettes[main]
    if climate.zones == ["ice"]:
        return [_gentle(main, palette), *_steep(terrain, main, palette, rubble=False)]

    if is_surveyed_bed(terrain):
        bed = replace(palette, material="sand", role="sand", color=_SEDIMENT, rock_slope=30)
        return [_gentle(main, bed), *_steep(terrain, main, bed, rubble=False)]

    def above(line: int) -> dict[str, Any] | None:
        """The limits of a layer that starts at one of the `LINES`, if any ground shows it."""
        line_m = climate.lines_m[..., line]
        is_hidden = line + 1 < len(LINES) and climate.lines_m[..., line + 1].max() < low - _LEVEL_LINE_M
        if high <= line_m.min() or is_hidden:
            return None
        follows = LINES[line] if np.ptp(line_m) > _LEVEL_LINE_M else None
        return {"height": (round(float(line_m.mean())), None), "climate": follows}

    meadow, scree, snow = map(above, range(len(LINES)))
    upper = [_scree(palette, **scree)] if scree else []
    upper += [_snow(**snow)] if snow else []
    rubble: list[_Ground] = []
    if min(terrain.cell_size) < _COARSEST_CLIFF_CELL_M:
        is_dunes = palette.role == "sand" and high - low < _TALLEST_DUNES_M
        *rubble, rock = _steep(terrain, main, palette, rubble=main in ("desert", "steppe") and not is_dunes)
        upper.append(_mountain_rock(palette) if snow else rock)

    zones: list[Zone] = [zone for zone in climate.zones if zone != "ice"]  # Ice lies above the snow line.
    groups = _grouped(zones[: MAX_LAYERS - len(upper)])
    wooded = [zone for zone in groups if zone not in _TREELESS_ZONES]
    lower: list[_Ground] = []
    for zone in sorted(groups, key=lambda zone: zone not in wooded):
        lower.append(_gentle(zone, palettes[zone], climate=groups[zone] if lower else None))

    # The rest are left out if the zones leave no room.
    if meadow and wooded and len(lower + upper) < MAX_LAYERS:
        above_trees = palettes["steppe"] if wooded[0] in _DRY_ZONES else PALETTES["alpine"]
        if len(lower) == 1 and terrain.statistics.elevations_m[0] > climate.lines_m[..., 0].max():
            lower = [_gentle("alpine", above_trees)]  # Next to nothing lies below the tree line.
        else:
            lower.insert(len(wooded), _gentle("alpine", above_trees, **meadow))
    lower += _lowest_ground(terrain, main, land_m) + ([] if wooded else rubble)
    return lower[: MAX_LAYERS - len(upper)] + upper


def _grouped(kept: list[Zone]) -> dict[Zone, list[Zone]]:
    """Each kept zone, with the zones that it stands in for, which are those nearest to it in colour."""
    groups: dict[Zone, list[Zone]] = {zone: [] for zone in kept}
    for zone in ZONES:
        color = PALETTES["tundra" if zone == "ice" else zone].color
        unlikeness = [np.abs(np.log(np.divide(PALETTES[other].color, color))).sum() for other in kept]
        groups[kept[np.argmin(unlikeness)]].append(zone)
    return groups


def _lowest_ground(terrain: Terrain, zone: Zone, land_m: tuple[float, float]) -> list[_Ground]:
    """A sea floor that no water hides, or the salt pan on the level floor of a dry basin, or nothing."""
    low, high = land_m
    if low < (_DEEPEST_DRY_BASIN_M if zone in _DRY_ZONES else _DEEPEST_POLDER_M):
        return [_Ground(_layer("sand", _SEDIMENT, height=(None, 0), noise=0.1), zone, "sand")]
    floor_m, an_eighth_up_m, median_m = terrain.statistics.elevations_m[[0, 2, 10]].tolist()
    # A pan is far more level than the ground above it. The lowest part of a plain is not.
    is_level = an_eighth_up_m - floor_m < np.clip(0.1 * (median_m - floor_m), 0.5, 2)
    if zone == "desert" and low < _DEEPEST_POLDER_M and high > 0:
        top_m = low + 12
    elif zone in ("desert", "steppe") and is_level and 10 < floor_m < high - 150:
        top_m = floor_m + 2
    else:
        return []
    return [_Ground(Layer(Material.builtin("salt", 5), (None, top_m), (None, 4), noise=0.3), zone, "salt")]


def _gentle(zone: Style, palette: Palette, **limits: Any) -> _Ground:
    layer = _layer(palette.material, palette.color, **limits)
    if palette.role == "sand":
        layer = replace(layer, material=layer.material.changed(relief=0.3))
    return _Ground(layer, zone, palette.role)


def _steep(terrain: Terrain, zone: Style, palette: Palette, *, rubble: bool) -> list[_Ground]:
    """Rock, and perhaps rubble below it. Where no plants hold the ground, gentle terrain bares it sooner."""
    slope = palette.rock_slope
    typical = float(np.degrees(np.arctan(terrain.statistics.slope)))
    if zone == "desert":
        slope = min(max(2.2 * typical, 22), slope)
    elif zone == "ice":
        slope = min(max(1.6 * typical, 9), slope)
    rock = _Ground(_layer("rock", palette.rock, slope=(slope, None), noise=1.5), zone, "rock")
    if not rubble:
        return [rock]
    color = mixed(palette.rock, palette.color, 0.42)
    rubble_slope = (0.4 if zone == "desert" else 0.65) * slope
    scree = _Ground(_layer("scree", color, slope=(rubble_slope, None), noise=1.2), zone, "scree")
    if palette.role != "sand":
        return [scree, rock]
    # Sand lies in the flats, and the fans that lead down to them are gravel.
    color = mixed(palette.rock, palette.color, 0.62)
    return [_Ground(_layer("gravel", color, slope=(3.5, None), noise=1.5), zone, "gravel"), scree, rock]


def _scree(palette: Palette, **limits: Any) -> _Ground:
    color = np.multiply(palette.rock, 1.3).tolist()
    return _Ground(_layer("scree", color, 5.0, noise=1.3, **limits), "alpine", "scree")


def _snow(**limits: Any) -> _Ground:
    return _Ground(Layer(Material.builtin("snow"), **limits), "alpine", "snow")


def _mountain_rock(palette: Palette) -> _Ground:
    """Snow lies on steeper ground than plants do, and rock looks dark beside it."""
    color = mixed(palette.rock, (0, 0, 0), 0.32)
    return _Ground(_layer("rock", color, 5.0, slope=(44, None), noise=2.2), "alpine", "rock")


def _layer(name: str, color: Color, tile_size: float = 3.0, **limits: Any) -> Layer:
    """A built-in material, tinted so that its mean is `color`."""
    material = Material.builtin(name, tile_size)
    return Layer(material, tint=np.round(color / means(material)[:3], 2).tolist(), **limits)
