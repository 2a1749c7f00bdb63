"""Where a terrain lies on its map and on its planet."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hexterra.errors import InputError
from hexterra.terrain.crs import (
    ellipsoid,
    is_earth,
    is_geographic,
    lon_lat_crs,
    near_longitude,
    reproject_points,
)

Coordinates = tuple[float, float] | tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True, slots=True, kw_only=True)
class MapFrame:
    """A north-up grid's place in the coordinates of its map.

    Attributes:
        centre: The map coordinates of the world's origin.
        units_per_m: Map units for each metre of world x and of world y.
    """

    centre: tuple[float, float]
    units_per_m: tuple[float, float]


@dataclass(frozen=True, slots=True, kw_only=True)
class Georeference(MapFrame):
    """A place on a map whose coordinate system is known.

    Attributes:
        crs: The horizontal coordinate system, as WKT.
        radius_m: The planet's, at the equator. Like `latitude`, it is stored so that a cached terrain needs
            no projection library.
        latitude: The centre's, on Earth.
    """

    crs: str
    radius_m: float = field(default=0.0, compare=False)
    latitude: float | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        if not self.radius_m and (shape := ellipsoid(self.crs)):
            object.__setattr__(self, "radius_m", shape[0])
        if self.latitude is None and self.on_earth:
            object.__setattr__(self, "latitude", float(self.lon_lat(0, 0)[1]))

    @property
    def on_earth(self) -> bool:
        """False for the Moon, Mars and the rest."""
        return is_earth(self.radius_m)

    def locate(self, lon: ArrayLike, lat: ArrayLike) -> Coordinates:
        """World x and y in metres of degrees east and north (WGS 84 on Earth); scalars or arrays."""
        lon, lat = check_coordinates("lon and lat", lon, lat)
        if np.any(np.abs(lat) > 90):
            raise InputError(
                f"Latitude {np.nanmax(np.abs(lat)):g} is past the pole; give degrees, longitude first."
            )
        east, north = reproject_points(lon_lat_crs(self.crs), self.crs, lon, lat)
        east = east - self.centre[0]
        if is_geographic(self.crs):
            east = near_longitude(east)
        return _plain(east / self.units_per_m[0], (north - self.centre[1]) / self.units_per_m[1])

    def lon_lat(self, x: ArrayLike, y: ArrayLike) -> Coordinates:
        """Degrees east (−180 to 180) and north of world x and y; scalars or arrays."""
        x, y = check_coordinates("x and y", x, y)
        east, north = self.centre[0] + x * self.units_per_m[0], self.centre[1] + y * self.units_per_m[1]
        lon, lat = reproject_points(self.crs, lon_lat_crs(self.crs), east, north)
        return _plain(near_longitude(lon), lat)


@lru_cache(4)
def true_north(place: Georeference) -> tuple[float, float]:
    """World x and y of a short step toward the pole, from the terrain's centre."""
    lon, lat = map(float, place.lon_lat(0, 0))
    lat = min(max(lat, -89.8), 89.8)  # North is undefined at a pole.
    east_m, north_m = np.subtract(place.locate(lon, lat + 0.001), place.locate(lon, lat))
    return float(east_m), float(north_m)


def check_coordinates(names: str, first: Any, second: Any, *, paired: bool = True) -> list[np.ndarray]:
    """Return both as float64 arrays, if they are numbers and, when `paired`, their shapes broadcast."""
    try:
        arrays = [
            np.asarray(value).astype(np.float64, casting="same_kind", copy=False) for value in (first, second)
        ]
        if paired:
            np.broadcast(*arrays)
    except (TypeError, ValueError):
        kinds = f"a {type(first).__name__} and a {type(second).__name__}"
        raise InputError(f"{names} are {kinds}; give two numbers, or two arrays of one shape.") from None
    return arrays


def _plain(first: np.ndarray, second: np.ndarray) -> Coordinates:
    return (first, second) if np.ndim(first) else (float(first), float(second))
