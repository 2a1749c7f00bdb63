"""Where a grid lies on its planet."""

import re
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from hexterra.errors import InputError

Coordinates = tuple[float, float] | tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True, slots=True, kw_only=True)
class Georeference:
    """A north-up grid's place.

    Attributes:
        crs: The coordinate system, as WKT.
        centre: The CRS coordinates of the world's origin.
        units_per_m: CRS units for each metre of world x and of world y.
        latitude: The centre's, on Earth. It is kept so that a known file needs no projection library.
    """

    crs: str
    centre: tuple[float, float]
    units_per_m: tuple[float, float]
    latitude: float | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        if self.latitude is None and self.on_earth:
            object.__setattr__(self, "latitude", float(self.lon_lat(0, 0)[1]))

    @property
    def on_earth(self) -> bool:
        """False for the Moon, Mars and the rest."""
        return is_earth(self.crs)

    def locate(self, lon: ArrayLike, lat: ArrayLike) -> Coordinates:
        """World x and y in metres of degrees east and north (WGS 84 on Earth); scalars or arrays."""
        if np.any(np.abs(lat) > 90):
            raise InputError(
                f"Latitude {np.nanmax(np.abs(lat)):g} is past the pole; give degrees, longitude first."
            )
        east, north = reproject_points(lon_lat_crs(self.crs), self.crs, lon, lat)
        east = east - self.centre[0]
        if is_geographic(self.crs):
            east = wrap_degrees(east)
        return _plain(east / self.units_per_m[0], (north - self.centre[1]) / self.units_per_m[1])

    def lon_lat(self, x: ArrayLike, y: ArrayLike) -> Coordinates:
        """Degrees east (−180 to 180) and north of world x and y; scalars or arrays."""
        east = self.centre[0] + np.asarray(x, np.float64) * self.units_per_m[0]
        north = self.centre[1] + np.asarray(y, np.float64) * self.units_per_m[1]
        lon, lat = reproject_points(self.crs, lon_lat_crs(self.crs), east, north)
        return _plain(wrap_degrees(lon), lat)


def ellipsoid(crs: str) -> tuple[float, float] | None:
    """The planet's equatorial radius in metres and its flattening. None for a CRS on no planet."""
    found = re.search(r'(?:SPHEROID|ELLIPSOID)\["[^"]*",([^,]+),([^,\]]+)', crs)
    if found is None:
        return None
    inverse_flattening = float(found[2])
    return float(found[1]), 1 / inverse_flattening if inverse_flattening else 0.0


def is_earth(crs: str) -> bool:
    """Whether the CRS's planet has the Earth's size. Venus, the nearest, is 5% smaller."""
    shape = ellipsoid(crs)
    return shape is not None and abs(shape[0] / 6_378_137 - 1) < 0.01


def is_geographic(crs: str) -> bool:
    """Whether the CRS's coordinates are longitude and latitude."""
    return re.match(r'(COMPD_CS\["[^"]*",)?GEOG(CS|CRS)\[', crs) is not None


def planet_parameters(crs: str) -> str:
    """The PROJ parameters that put another CRS on the same planet."""
    shape = ellipsoid(crs)
    return "+datum=WGS84" if shape is None or is_earth(crs) else f"+a={shape[0]} +f={shape[1]}"


def lon_lat_crs(crs: str) -> str:
    """Longitude and latitude on the CRS's planet."""
    return f"+proj=longlat {planet_parameters(crs)}"


def wrap_degrees(angle: np.ndarray) -> np.ndarray:
    """The same angle, from −180 up to 180."""
    return angle - 360 * np.floor(angle / 360 + 0.5)


def near_longitude(longitudes: np.ndarray, middle: float) -> np.ndarray:
    """The same longitudes, within 180° of `middle`."""
    return middle + wrap_degrees(longitudes - middle)


def reproject_points(
    source: str | None, target: str | None, x: ArrayLike, y: ArrayLike
) -> tuple[np.ndarray, np.ndarray]:
    """Coordinates in the CRS `target`, east first; NaN for a point that has none there."""
    import rasterio
    from rasterio._err import CPLE_BaseError
    from rasterio.warp import transform

    points = np.array(np.broadcast_arrays(x, y), np.float64)
    if source == target:
        return points[0], points[1]
    finite = np.isfinite(points).all(axis=0)
    result = np.full_like(points, np.nan)
    try:
        with rasterio.Env():
            result[:, finite] = transform(source, target, *points[:, finite])
    except CPLE_BaseError:  # One point outside the projection fails them all, so look at each.
        if points.size > 2:
            pairs = [reproject_points(source, target, *point) for point in points.reshape(2, -1).T]
            result = np.transpose(pairs).reshape(points.shape)
    result[:, ~np.isfinite(result).all(axis=0)] = np.nan
    return result[0], result[1]


def _plain(first: np.ndarray, second: np.ndarray) -> Coordinates:
    return (first, second) if np.ndim(first) else (float(first), float(second))
