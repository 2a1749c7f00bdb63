"""Open vector files and objects as layers of shapely geometries, in their own coordinates.

GDAL chooses a driver by a file's content, and some drivers read other files or the network. So a file reaches
it only when it is known to be what its name says, and never with the network on.
"""

import gc
import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePath
from typing import Any
from xml.etree import ElementTree

import numpy as np
import shapely

from hexterra.errors import HexterraError, InputError, check_choice
from hexterra.terrain.crs import parse_crs
from hexterra.terrain.overlay.features import batch_slices
from hexterra.terrain.overlay.geojson import GeoJson
from hexterra.terrain.overlay.point_table import read_point_table
from hexterra.terrain.reading.raster_file import (
    GEOJSON_SUFFIXES,
    VECTOR_SUFFIXES,
    RasterFile,
    archive,
    close_archives,
    reading_errors,
)
from hexterra.terrain.reading.sources import TABLE_SUFFIXES

Box = tuple[float, float, float, float]
Table = tuple[np.ndarray, dict[str, np.ndarray]]
"""Geometries, and as many values in each named column."""

_SIGNATURES = {".gpkg": b"SQLite format 3\0", ".shp": b"\0\0\x27\x0a", ".fgb": b"fgb\x03fgb"}
_XML_SUFFIXES = ".kml", ".gpx"
_MAX_XML_BYTES = 300_000_000
_WKB_VERTEX_BYTES = 16


@dataclass(frozen=True, slots=True)
class VectorLayer:
    """Features that share a coordinate system.

    Attributes:
        bounds: NaN if it has no geometry.
        read: Gives at least the features that reach into a box, or with None all of them, in batches.
        unreadable: How many features are known to have no geometry, or one that makes no sense.
        fault: What is wrong with the first of those, if that is known.
    """

    crs: str | None
    bounds: Box
    read: Callable[[Box | None], Iterator[Table]]
    unreadable: int = 0
    fault: str = ""


@contextmanager
def open_file(path: Path, layer: str | None) -> Iterator[list[VectorLayer]]:
    """The named layer of a file, or all of them. In a zip, each file is a layer."""
    if not path.is_file():
        raise InputError(f"{path} is not a file. Check the path.")
    file = RasterFile(path)
    if file.suffix in TABLE_SUFFIXES:
        check_choice(f"The layer of {path}", layer or path.stem, [path.stem])
        yield [_table_layer(file)]
        return
    with _ogr_guard(path):
        if file.suffix not in (".zip", ".kmz"):
            yield _layers(file, layer)
            return
        with reading_errors(path):
            names = [name for name in archive(path).namelist() if not name.startswith("__MACOSX")]
        names = [name for name in names if PurePath(name).suffix.lower() in VECTOR_SUFFIXES]
        # A .json beside other formats describes them.
        names = [name for name in names if not name.lower().endswith(".json")] or names
        if names and file.suffix == ".kmz":  # Google Earth opens the first one at the top.
            names = [min(names, key=lambda name: name.count("/"))]
        elif layer is not None and len(names) > 1:
            by_stem = {PurePath(name).stem: name for name in names}
            names, layer = [by_stem[check_choice(f"The layer of {path}", layer, by_stem)]], None
        yield [each for name in names for each in _layers(RasterFile(path, name), layer)]


def object_layer(source: Any) -> VectorLayer:
    """A GeoDataFrame, a GeoSeries, a GeoJSON dict, anything with `__geo_interface__`, or a list of those."""
    if hasattr(type(source), "geometry") and hasattr(type(source), "total_bounds"):
        table = source.drop(columns=source.geometry.name).items() if hasattr(source, "columns") else ()
        columns = {str(name): column.to_numpy() for name, column in table}
        return _layer_in_memory(source.crs, (shapely.force_2d(source.geometry.to_numpy()), columns))
    try:
        (features := GeoJson()).add(source)
    except ValueError as error:
        raise InputError(
            f"A {type(source).__name__} cannot be read as vector data: {error}. "
            "Give a path, a GeoDataFrame, or something with a __geo_interface__."
        ) from None
    return _geojson_layer(features, getattr(source, "crs", None))


def _geojson_layer(features: GeoJson, default_crs: Any) -> VectorLayer:
    names = dict.fromkeys(name for row in features.rows for name in row)
    columns = {str(name): np.fromiter((row.get(name) for row in features.rows), object) for name in names}
    layer = _layer_in_memory(
        parse_crs(features.crs) or default_crs, (np.array(features.shapes, object), columns)
    )
    return replace(layer, fault=features.faults[0] if features.faults else "")


def _table_layer(file: RasterFile) -> VectorLayer:
    places, in_degrees, columns, fault = read_point_table(file)
    points = shapely.points(np.nan_to_num(places))
    points[np.isnan(places[:, 0])] = None
    return replace(_layer_in_memory("EPSG:4326" if in_degrees else None, (points, columns)), fault=fault)


def _layers(file: RasterFile, wanted: str | None) -> list[VectorLayer]:
    import pyogrio

    if file.suffix not in VECTOR_SUFFIXES or file.is_gzipped:
        raise InputError(
            f"{file} is not a vector file; give a {', '.join(VECTOR_SUFFIXES)} or .kmz file, "
            "a .zip of those, or a .csv of points."
        )
    if not file.head().startswith(_SIGNATURES.get(file.suffix, b"")):
        raise InputError(f"{file} is damaged, or is not what its name says. Export it again.")
    if file.suffix in GEOJSON_SUFFIXES:
        (features := GeoJson()).add_file(file)
        if wanted not in (None, PurePath(file.name).stem):
            check_choice(f"The layer of {file}", wanted, [str(features.name or PurePath(file.name).stem)])
        return [_geojson_layer(features, "EPSG:4326")]
    with _gdal_name(file) as name:
        names = [layer for layer, geometry_type in pyogrio.list_layers(name) if geometry_type]
        if wanted is not None:
            names = [check_choice(f"The layer of {file}", wanted, names)]
        elif file.suffix == ".gpx":  # A route is only the plan of a track that was then recorded.
            has_tracks = shapely.length(_read(name, "tracks")[1][0]).any()
            names = ["tracks" if has_tracks else "routes", "waypoints"]
        if file.suffix in _SIGNATURES:
            return [_layer_on_disk(name, layer) for layer in names]
        return [_layer_in_memory(*_read(name, layer)) for layer in names]


def _layer_in_memory(crs: Any, table: Table) -> VectorLayer:
    is_empty = not shapely.get_num_coordinates(table[0]).any() if len(table[0]) else True
    bounds = np.full(4, np.nan) if is_empty else shapely.total_bounds(table[0])
    batches = partial(_batches, table, shapely.get_num_coordinates(table[0]))
    return VectorLayer(
        parse_crs(crs), tuple(bounds), lambda box: batches(), int(shapely.is_missing(table[0]).sum())
    )


def _layer_on_disk(name: str, layer: str) -> VectorLayer:
    """These formats can give a few of the world's features without reading the rest."""
    import pyogrio

    info = pyogrio.read_info(name, layer=layer, force_total_bounds=True)
    bounds = info["total_bounds"] or (np.nan,) * 4
    return VectorLayer(parse_crs(info["crs"]), bounds, partial(_read_batches, name, layer))


def _read_batches(name: str, layer: str, box: Box | None) -> Iterator[Table]:
    _, table = _read_wkb(name, layer, box)
    gc.collect()  # pyogrio leaves its results in a reference cycle, which would outlast their use.
    vertices = np.array([len(wkb or b"") // _WKB_VERTEX_BYTES for wkb in table[0]])
    return map(_parsed, _batches(table, vertices))


def _read(name: str, layer: str) -> tuple[str | None, Table]:
    crs, table = _read_wkb(name, layer)
    return crs, _parsed(table)


def _read_wkb(name: str, layer: str, box: Box | None = None) -> tuple[str | None, Table]:
    from pyogrio.raw import read

    meta, _, wkb, values = read(name, layer=layer, bbox=box, force_2d=True, datetime_as_string=True)
    return meta["crs"], (wkb, dict(zip(meta["fields"], values, strict=True)))


def _parsed(table: Table) -> Table:
    return shapely.from_wkb(table[0], on_invalid="fix"), table[1]


def _batches(table: Table, vertices: np.ndarray) -> Iterator[Table]:
    for some in batch_slices(vertices):
        yield table[0][some], {name: values[some] for name, values in table[1].items()}


@contextmanager
def _gdal_name(file: RasterFile) -> Iterator[str]:
    """A name under which GDAL can take the file for no other format."""
    if file.suffix in _XML_SUFFIXES:
        with tempfile.TemporaryDirectory() as folder:
            _plain_xml(file).write(copy := Path(folder) / f"features{file.suffix}")
            yield str(copy)
    else:  # pyogrio would take a path with ! or ; in it for a URL.
        is_plain = file.member or not {"!", ";"} & set(file.gdal_name)
        yield file.gdal_name if is_plain else f"/vsisubfile/0,{file.gdal_name}"


def _plain_xml(file: RasterFile) -> ElementTree.ElementTree:
    """The document as GDAL expects it: KML or GPX from its first byte, with the usual namespace prefixes."""
    if len(content := file.read(_MAX_XML_BYTES + 1)) > _MAX_XML_BYTES:
        raise InputError(f"{file} is over {_MAX_XML_BYTES // 10**6} MB. Convert it to a GeoPackage.")
    root = ElementTree.fromstring(content.lstrip())
    for element in root.iter():
        namespace, _, name = element.tag.rpartition("}")
        element.tag = f"gx:{name}" if "/kml/ext/" in namespace else name
    for track in root.iter("trk"):  # A segment of one fix would make its whole track unreadable.
        track[:] = [part for part in track if part.tag != "trkseg" or len(part.findall("trkpt")) > 1]
    if file.suffix == ".kml" and root.tag in ("Document", "Folder", "Placemark"):
        root, content_root = ElementTree.Element("kml"), root
        root.append(content_root)
    if root.tag != file.suffix[1:]:
        raise InputError(f"{file} is not what its name says: it starts with <{root.tag}>. Export it again.")
    return ElementTree.ElementTree(root)


@contextmanager
def _ogr_guard(path: Path) -> Iterator[None]:
    """Keep pyogrio's own copy of GDAL off the network, and raise its failures as `InputError`."""
    import pyogrio

    from hexterra.terrain.reading.gdal_access import OFFLINE

    before = {name: pyogrio.get_gdal_config_option(name) for name in OFFLINE}
    pyogrio.set_gdal_config_options(OFFLINE)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except HexterraError:
        raise
    except (RuntimeError, ValueError, ElementTree.ParseError, shapely.errors.ShapelyError) as error:
        reason = str(error).partition("; It might help")[0].rstrip(".")
        raise InputError(f"Cannot read {path} as vector data: {reason}. Export it again.") from None
    finally:
        pyogrio.set_gdal_config_options(before)
        close_archives()
