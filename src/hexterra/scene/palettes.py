"""The materials and colours of each style's ground. Colours are mean linear albedos."""

from dataclasses import dataclass, replace

import numpy as np

from hexterra.scene.cover import Role, Style
from hexterra.terrain.climate.lines import directions
from hexterra.terrain.crs import EARTH_RADIUS_M

Color = tuple[float, float, float]


@dataclass(frozen=True, slots=True)
class Palette:
    """The look of one zone.

    Attributes:
        material: The built-in material of its gentle ground, which has this `role` and `color`.
        rock: The colour of its steep faces. Its scree is paler.
        rock_slope: In degrees. Plants cling to steeper ground where it is wet.
        bareness: How much of the local earth's colour shows between the plants, from 0 to 1.
    """

    material: str
    role: Role
    color: Color
    rock: Color
    rock_slope: float
    bareness: float = 0.0


_GREY_ROCK = (0.14, 0.13, 0.108)
PALETTES: dict[Style, Palette] = {
    "ice": Palette("snow", "snow", (0.8, 0.82, 0.85), (0.115, 0.095, 0.078), 42),
    "tundra": Palette("heath", "vegetated", (0.125, 0.115, 0.056), (0.115, 0.107, 0.096), 32),
    "boreal": Palette("heath", "vegetated", (0.088, 0.108, 0.04), _GREY_ROCK, 37),
    "temperate": Palette("grass", "vegetated", (0.12, 0.14, 0.042), _GREY_ROCK, 38),
    "alpine": Palette("grass", "vegetated", (0.135, 0.128, 0.055), _GREY_ROCK, 38),
    "rainforest": Palette("undergrowth", "vegetated", (0.058, 0.1, 0.027), (0.085, 0.08, 0.062), 54),
    "mediterranean": Palette("tussock", "vegetated", (0.178, 0.16, 0.072), (0.27, 0.24, 0.195), 31, 0.35),
    "savanna": Palette("tussock", "vegetated", (0.2, 0.172, 0.062), (0.17, 0.125, 0.085), 36, 0.3),
    "steppe": Palette("tussock", "vegetated", (0.25, 0.205, 0.105), (0.16, 0.125, 0.092), 32, 0.55),
    "desert": Palette("gravel", "gravel", (0.39, 0.295, 0.18), (0.21, 0.145, 0.098), 34, 1.0),
    "regolith": Palette("regolith", "gravel", (0.15, 0.145, 0.135), (0.18, 0.175, 0.165), 48),
}
MARS = Palette("regolith", "gravel", (0.29, 0.15, 0.072), (0.17, 0.1, 0.062), 28)
SAND_DESERT = Palette("sand", "sand", (0.53, 0.335, 0.175), (0.205, 0.105, 0.06), 38, 1.0)


@dataclass(frozen=True, slots=True)
class _Region:
    """A circle whose geology gives it well-known colours, which the climate does not tell."""

    lon: float
    lat: float
    radius_km: float
    rock: Color
    earth: Color | None = None
    is_sandy: bool = False


_BASALT, _RED_ROCK, _VARNISHED_ROCK = (0.085, 0.075, 0.068), (0.275, 0.135, 0.075), (0.17, 0.11, 0.07)
_GOLDEN_SAND, _RED_SAND, _PALE_SAND = (0.55, 0.36, 0.18), (0.48, 0.23, 0.1), (0.48, 0.37, 0.24)
# The first that holds a terrain counts.
_REGIONS = {
    "Colorado Plateau": _Region(-111.2, 37.2, 215, _RED_ROCK, (0.4, 0.235, 0.135)),
    "Australian outback": _Region(129, -24, 1400, _RED_ROCK, (0.34, 0.15, 0.07)),
    "Wadi Rum": _Region(35.5, 29.6, 90, _RED_ROCK, _RED_SAND, is_sandy=True),
    "Namib": _Region(15.2, -24.8, 170, _VARNISHED_ROCK, _RED_SAND, is_sandy=True),
    "Kalahari": _Region(20.5, -26, 280, _RED_ROCK, _RED_SAND, is_sandy=True),
    "Canary Islands": _Region(-15.8, 28.5, 260, _BASALT, (0.2, 0.14, 0.095)),
    "Western Sahara": _Region(-6, 22.5, 1000, _VARNISHED_ROCK, _GOLDEN_SAND, is_sandy=True),
    "Central Sahara": _Region(9, 24, 1100, _VARNISHED_ROCK, _GOLDEN_SAND, is_sandy=True),
    "Eastern Sahara": _Region(24, 23, 1000, _VARNISHED_ROCK, _GOLDEN_SAND, is_sandy=True),
    "Arabia": _Region(48.5, 23, 950, _VARNISHED_ROCK, _GOLDEN_SAND, is_sandy=True),
    "Taklamakan": _Region(83.5, 39, 400, _VARNISHED_ROCK, _PALE_SAND, is_sandy=True),
    "Badain Jaran": _Region(102.3, 40, 160, _VARNISHED_ROCK, _PALE_SAND, is_sandy=True),
    "Thar": _Region(70.5, 27, 200, _VARNISHED_ROCK, _PALE_SAND, is_sandy=True),
    "Atacama": _Region(-68.5, -23.5, 380, (0.15, 0.1, 0.075), (0.35, 0.235, 0.145)),
    "Iceland": _Region(-18.7, 65, 350, _BASALT),
    "Hawaii": _Region(-157.3, 20.5, 450, _BASALT, (0.15, 0.1, 0.07)),
    "Etna": _Region(15, 37.75, 25, _BASALT),
    "Fuji": _Region(138.73, 35.36, 25, _BASALT),
    "Dolomites": _Region(12, 46.5, 50, (0.3, 0.275, 0.235)),
}


def local_palette(zone: Style, centre: np.ndarray, span_m: float) -> Palette:
    """A zone's palette for a terrain this wide, around a direction from the centre of the Earth."""
    palette = PALETTES[zone]
    for region in _REGIONS.values():
        distance_m = EARTH_RADIUS_M * np.linalg.norm(directions(region.lon, region.lat) - centre)
        if max(distance_m, span_m / 8) > 1000 * region.radius_km:
            continue
        if zone == "desert" and region.is_sandy:
            palette = SAND_DESERT
        color = mixed(palette.color, region.earth or palette.color, palette.bareness)
        return replace(palette, color=color, rock=region.rock)
    return palette


def mixed(first: Color, second: Color, share: float) -> Color:
    """A colour this share of the way from the first to the second."""
    red, green, blue = (a + (b - a) * share for a, b in zip(first, second, strict=True))
    return red, green, blue
