"""Read lines from GPX, KML and GeoJSON."""

import json
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any
from xml.etree import ElementTree

import numpy as np

from hexterra.errors import InputError
from hexterra.files.atomic import StrPath
from hexterra.files.paths import as_path
from hexterra.terrain.crs import lon_lat_crs, reproject_points
from hexterra.terrain.overlay.lines import clipped_lines, extent_text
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
    extent = f"{terrain.name} spans {extent_text(terrain)}"
    if (np.abs(lat) > 90).any():
        raise InputError(
            f"{start} and passes the pole; {extent}. Save it in WGS 84 degrees, longitude first."
        )
    placed = np.split(np.column_stack(place.locate(lon, lat)), np.cumsum([len(line) for line in lines])[:-1])
    parts = clipped_lines([line[np.isfinite(line).all(axis=1)] for line in placed], terrain)
    if not parts:
        raise InputError(f"{start} and goes nowhere on the terrain: {extent}. Give a track of that place.")
    return parts


def _parse(path: Path) -> tuple[list[np.ndarray], str | None]:
    """The lines as stored, and their CRS if the file names one."""
    suffix = path.suffix.lower()
    if suffix not in (".gpx", ".kml", ".kmz", ".geojson", ".json"):
        raise InputError(f"{path} is not a track; give a .gpx, .kml, .kmz or .geojson file.")
    try:
        if suffix in (".geojson", ".json"):
            root = json.loads(_content(path))
            lines, crs = list(_geojson_lines(root)), _geojson_crs(root)
        else:
            root = ElementTree.fromstring(_content(path).lstrip())
            lines, crs = _gpx_lines(root) if suffix == ".gpx" else list(_kml_lines(root)), None
        return [np.array(line, float).reshape(len(line), 2) for line in lines], crs
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except (
        ElementTree.ParseError,
        AttributeError,
        LookupError,
        RuntimeError,
        TypeError,
        ValueError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"Cannot read {path} as a track: {cause}. Export it again.") from None


def _content(path: Path) -> bytes:
    """The file's bytes. For a KMZ, those of its first KML file, as Google Earth takes them."""
    with ExitStack() as stack:
        file: IO[bytes] = stack.enter_context(path.open("rb"))
        if path.suffix.lower() == ".kmz":
            archive = zipfile.ZipFile(file)
            names = [name for name in archive.namelist() if name.lower().endswith(".kml")] or ["doc.kml"]
            file = archive.open(min(names, key=lambda name: name.count("/")))
        if len(content := file.read(_MAX_BYTES + 1)) > _MAX_BYTES:
            raise InputError(f"it is over {_MAX_BYTES // 10**6} MB")
    return content


def _kml_lines(root: ElementTree.Element) -> Iterator[Any]:
    """Every line, polygon outline and recorded track, in the file's order."""
    for element in root.iter():
        kind = element.tag.rpartition("}")[2]
        if kind in ("LineString", "LinearRing"):
            text = re.sub(r"\s*,\s*", ",", element.findtext("{*}coordinates", ""))
            yield [position.split(",")[:2] for position in text.split()]
        elif kind == "Track":  # An empty coord is a time with no fix.
            yield [
                each.text.replace(",", " ").split()[:2]
                for each in element.iterfind("{*}coord")
                if each.text and each.text.strip()
            ]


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
