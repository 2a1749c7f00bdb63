"""The planet under a terrain: its air, and how much it curves.

The world's coordinates are flat. Curvature is a `bend`: at a level distance d from the eye, everything is
drawn bend · d² lower.
"""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from hexterra.terrain.terrain import Terrain

Atmosphere = Literal["earth", "mars", "none"]

_EARTH_RADIUS_M, _MARS_RADIUS_M = 6_371_000, 3_389_500  # Mean radii.
# Surveyors' standard coefficient: light follows this share of the Earth's curve. The air of Mars is too thin.
_EARTH_REFRACTION = 0.13


def planet_radius_m(terrain: Terrain) -> float | None:
    """None if the terrain's coordinates do not tell."""
    place = terrain.georeference
    if place is None or not place.radius_m:
        return None
    return _EARTH_RADIUS_M if place.on_earth else place.radius_m


def natural_atmosphere(terrain: Terrain) -> Atmosphere:
    """That of the terrain's planet, which is known by its size. A terrain with no coordinates is on Earth."""
    radius_m = planet_radius_m(terrain) or _EARTH_RADIUS_M
    if radius_m == _EARTH_RADIUS_M:
        return "earth"
    return "mars" if abs(radius_m / _MARS_RADIUS_M - 1) < 0.01 else "none"


def planet_bend(terrain: Terrain, curvature: bool | None = None, air: Atmosphere | None = None) -> float:
    """The bend, for each metre. With no `curvature` given, only a terrain on a known planet has any."""
    radius_m, air = planet_radius_m(terrain), air or natural_atmosphere(terrain)
    if not (radius_m if curvature is None else curvature):
        return 0.0
    radius_m = radius_m or (_MARS_RADIUS_M if air == "mars" else _EARTH_RADIUS_M)
    return (1 - (_EARTH_REFRACTION if air == "earth" else 0)) / (2 * radius_m)


def bent(points: ArrayLike, bend: float, eye: ArrayLike = (0, 0, 0)) -> np.ndarray:
    """Where (..., 3) points are drawn, as seen from `eye`. A negative `bend` undoes that."""
    drawn = np.array(points, float)
    drawn[..., 2] -= bend * np.square(drawn[..., :2] - np.asarray(eye)[..., :2]).sum(axis=-1)
    return drawn
