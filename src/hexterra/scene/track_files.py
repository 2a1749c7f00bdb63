"""Read lines from GPX and GeoJSON."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from hexterra.errors import InputError
from hexterra.files.atomic import StrPath
from hexterra.files.paths import as_path
from hexterra.scene.track import clipped_lines
from hexterra.terrain.georeference import lon_lat_crs, reproject_points
from hexterra.terrain.terrain import Terrain

_MAX_BYTES = 300_000_000
_LINE_DEPTHS = {"LineString": 0, "MultiLineString": 1, "Polygon": 1, "MultiPolygon": 2}


def read_lines(path: StrPath, terrain: Terrain) -> list[np.ndarray]:
    """The (N, 2) world x and y of each line in the file, cut to the terrain."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"The track is a {type(path).__name__}; give a Track, or the path of a file.")
    place = terrain.georeference
    if place is None:
        raise InputError(
            f"{terrain.name} has no coordinate system, so {path} has no place on it. Give its crs."
        )
    lines, crs = _parse(as_path(path))
    # A receiver that has lost its fix may write zeros.
    lines = [fixed for line in lines if len(fixed := line[line.any(axis=1)]) > 1]
    if not lines:
        raise InputError(
            f"{path} holds no line; give a track, a route or a LineString of two points or more."
        )
    points = np.concatenate(lines)
    lon, lat = points.T if crs is None else reproject_points(crs, lon_lat_crs(place.crs), *points.T)
    start = f"{path} starts at longitude {lon[0]:g}, latitude {lat[0]:g}"
    centre = "{} is centred on {:.4f}, {:.4f}".format(terrain.name, *place.lon_lat(0, 0))
    if (np.abs(lat) > 90).any():
        raise InputError(
            f"{start} and passes the pole; {centre}. Save it in WGS 84 degrees, longitude first."
        )
    placed = np.split(np.column_stack(place.locate(lon, lat)), np.cumsum([len(line) for line in lines])[:-1])
    parts = clipped_lines([line[np.isfinite(line).all(axis=1)] for line in placed], terrain)
    if not parts:
        raise InputError(f"{start} and goes nowhere on the terrain: {centre}. Give a track of that place.")
    return parts


def _parse(path: Path) -> tuple[list[np.ndarray], str | None]:
    """The lines as stored, and their CRS if the file names one."""
    suffix = path.suffix.lower()
    if suffix not in (".gpx", ".geojson", ".json"):
        raise InputError(f"{path} is not a track; give a .gpx or .geojson file.")
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise InputError(f"it is over {_MAX_BYTES // 10**6} MB")
        if suffix == ".gpx":
            lines, crs = _gpx_lines(ElementTree.fromstring(path.read_bytes().lstrip())), None
        else:
            root = json.loads(path.read_bytes())
            lines, crs = list(_geojson_lines(root)), _geojson_crs(root)
        return [np.array(line, float).reshape(len(line), 2) for line in lines], crs
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except (
        ElementTree.ParseError,
        AttributeError,
        LookupError,
        RecursionError,
        TypeError,
        ValueError,
    ) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"Cannot read {path} as a track: {cause}. Export it again.") from None


def _gpx_lines(root: ElementTree.Element) -> list[Any]:
    """The recorded tracks or, if there are none, the planned routes."""
    recorded, planned = (
        [[(p.attrib["lon"], p.attrib["lat"]) for p in line.iterfind(point)] for line in root.iterfind(parent)]
        for parent, point in (("{*}trk/{*}trkseg", "{*}trkpt"), ("{*}rte", "{*}rtept"))
    )
    return recorded if any(recorded) else planned


def _geojson_lines(node: Any) -> Iterator[Any]:
    if node["type"] in _LINE_DEPTHS:
        lines = [node["coordinates"]]
        for _ in range(_LINE_DEPTHS[node["type"]]):
            lines = [line for group in lines for line in group]
        yield from ([position[:2] for position in line] for line in lines)
    for child in filter(None, [*node.get("features", ()), *node.get("geometries", ()), node.get("geometry")]):
        yield from _geojson_lines(child)


def _geojson_crs(root: Any) -> str | None:
    """RFC 7946 has only degrees, but GDAL still writes the older `crs` member for a projected layer."""
    from rasterio import CRS, Env

    if not root.get("crs"):
        return None
    # Only a code is passed on: GDAL would open any other text as a file or an address.
    name = root["crs"]["properties"]["name"]
    with Env():
        return None if name.endswith("CRS84") else CRS.from_epsg(int(name.rpartition(":")[2])).to_wkt()
