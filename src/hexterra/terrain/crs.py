"""Coordinate reference systems, held as WKT: what they say, and points from one to another.

pyproj takes 35 ms to import, so it is used only for a CRS that a user typed, a netCDF file describes, or that
has a vertical part. The rest is asked of the PROJ that rasterio has already loaded.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

EARTH_RADIUS_M = 6_378_137


def parse_crs(value: Any) -> str | None:
    """The WKT of a code, a PROJ string, WKT, a CRS object or a CF grid mapping. None if it is none of those.

    GDAL is not asked, because it takes text for a path or a URL, and fetches that.
    """
    import pyproj

    try:
        if isinstance(value, dict) and "grid_mapping_name" in value:
            return pyproj.CRS.from_cf(value).to_wkt()
        return pyproj.CRS.from_user_input(value).to_wkt()
    except (pyproj.exceptions.CRSError, KeyError, TypeError, ValueError, AttributeError):
        return None


@lru_cache(256)
def split_crs(crs: str | None) -> tuple[str | None, float | None]:
    """The horizontal part, and the metres upward in one vertical unit: negative if it counts depths."""
    if crs is None:
        return None, None
    from rasterio.crs import CRS

    upward_m = None
    if {"up", "down"} & set(_lookup(crs, "direction")):
        import pyproj

        whole = pyproj.CRS.from_wkt(crs)
        axis = next(axis for axis in whole.axis_info if axis.direction in ("up", "down"))
        upward_m = axis.unit_conversion_factor * (-1 if axis.direction == "down" else 1)
        crs = whole.to_2d().to_wkt() if len(whole.axis_info) > 1 else None
    return crs and str(CRS.from_wkt(crs).wkt), upward_m


@lru_cache(256)
def ellipsoid(crs: str | None) -> tuple[float, float] | None:
    """The planet's equatorial radius in metres and its flattening. None for a CRS on no planet."""
    shape = next(_lookup(crs, "ellipsoid"), None)
    if shape is None:
        return None
    radius_m = _metres(shape.get("semi_major_axis") or shape["radius"])
    if "semi_minor_axis" in shape:
        return radius_m, 1 - _metres(shape["semi_minor_axis"]) / radius_m
    return radius_m, 1 / (shape.get("inverse_flattening") or np.inf)


def is_earth(radius_m: float) -> bool:
    """Whether a planet has the Earth's size. Venus, the nearest, is 5% smaller."""
    return abs(radius_m / EARTH_RADIUS_M - 1) < 0.01


@lru_cache(256)
def is_geographic(crs: str | None) -> bool:
    """Whether the coordinates are longitude and latitude."""
    return crs is not None and bool(_parsed(crs).is_geographic)


@lru_cache(256)
def map_unit_m(crs: str | None) -> float:
    """Metres in one unit of a flat map's coordinates; otherwise 1."""
    return 1.0 if crs is None or is_geographic(crs) else float(_parsed(crs).units_factor[1])


@lru_cache(256)
def same_crs(first: str | None, second: str | None) -> bool:
    """Whether they mean the same, though formats spell a CRS in different ways."""
    return first == second or bool(first and second and _parsed(first) == _parsed(second))


def counts_westward(crs: str) -> bool:
    """A few national grids count west and south."""
    return "west" in _lookup(crs, "direction")


def crs_name(crs: str) -> str:
    """Its own name or, if it has none, its projection's; and its code if it has one."""
    description = _description(crs)
    names = [description.get("name"), *(method["name"] for method in _lookup(crs, "method"))]
    name = next((name for name in names if name and name.lower() not in ("unknown", "unnamed")), "unnamed")
    code = description.get("id")
    return name.replace("_", " ") + (f" ({code['authority']}:{code['code']})" if code else "")


def planet_parameters(crs: str) -> str:
    """The PROJ parameters that put another CRS on the same planet."""
    shape = ellipsoid(crs)
    return "+datum=WGS84" if shape is None or is_earth(shape[0]) else f"+a={shape[0]} +f={shape[1]}"


def lon_lat_crs(crs: str) -> str:
    """Longitude and latitude on the CRS's planet."""
    return f"+proj=longlat {planet_parameters(crs)}"


@lru_cache(1)
def wgs84() -> str:
    """Longitude and latitude on the Earth."""
    return str(_parsed("EPSG:4326").wkt)


def near_longitude(longitudes: np.ndarray, middle: float = 0.0) -> np.ndarray:
    """The same longitudes, within 180° of `middle`."""
    return longitudes - 360 * np.floor((longitudes - middle) / 360 + 0.5)


def reproject_points(
    source: str | None, target: str | None, x: ArrayLike, y: ArrayLike
) -> tuple[np.ndarray, np.ndarray]:
    """Coordinates in the CRS `target`, east first; NaN for a point that has none there."""
    points = np.array(np.broadcast_arrays(x, y), np.float64)
    if source == target:
        return points[0], points[1]

    import rasterio
    from rasterio._err import CPLE_BaseError
    from rasterio.warp import transform

    finite = np.isfinite(points).all(axis=0)
    result = np.full_like(points, np.nan)
    try:
        with rasterio.Env():
            result[:, finite] = transform(source, target, *points[:, finite])
    except CPLE_BaseError:  # One point outside the projection fails them all, so try each alone.
        if points.size > 2:
            pairs = [reproject_points(source, target, *point) for point in points.reshape(2, -1).T]
            result = np.transpose(pairs).reshape(points.shape)
    result[:, ~np.isfinite(result).all(axis=0)] = np.nan
    return result[0], result[1]


def _parsed(crs: str) -> Any:
    from rasterio.crs import CRS

    return CRS.from_user_input(crs)


@lru_cache(256)
def _description(crs: str) -> dict[str, Any]:
    """The CRS as PROJJSON."""
    return _parsed(crs).to_dict(projjson=True)


def _lookup(crs: str | None, key: str) -> Iterator[Any]:
    """Each value of `key` in the CRS's PROJJSON, leaving out any CRS that it is only converted to."""

    def search(node: Any) -> Iterator[Any]:
        for name, value in node.items() if isinstance(node, dict) else enumerate(node):
            if name == key:
                yield value
            elif isinstance(value, dict | list) and name not in ("target_crs", "transformation"):
                yield from search(value)

    return search(_description(crs) if crs else {})


def _metres(length: Any) -> float:
    return (
        length["value"] * length["unit"]["conversion_factor"] if isinstance(length, dict) else float(length)
    )
