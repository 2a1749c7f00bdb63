"""Points, lines and polygons from any source, in a terrain's world coordinates.

shapely, pyproj and pyogrio are imported where they are used, so that a scene with no vectors needs none.
"""

import os
import warnings
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from hexterra.errors import InputError
from hexterra.files.memory import return_freed_memory
from hexterra.files.paths import utf8_path
from hexterra.terrain.crs import ellipsoid, is_geographic, lon_lat_crs, near_longitude, parse_crs, same_crs
from hexterra.terrain.overlay.features import POLYGONS, Features
from hexterra.terrain.overlay.lines import extents_text, likely_systems
from hexterra.terrain.terrain import Terrain

if TYPE_CHECKING:
    from hexterra.terrain.overlay.vector_sources import Box, Table, VectorLayer

_MARGIN = 0.02  # Of the terrain's size. Polygons are cut this far outside it, so the cut is never drawn.
_STRAIGHT_M = 2000  # A change of CRS bends a line of this length by centimetres.
_WRAPPING_STEP = 330  # Degrees of longitude.
_MAX_VERTICES = 20_000_000
_GEOJSON_MEMBERS = {"type", "features", "geometry", "coordinates"}
_SHAPEFILE_PARTS = (".shx", ".dbf", ".prj", ".cpg", ".qix", ".sbn", ".sbx")


def is_vector_object(source: Any) -> bool:
    """Whether it has a `__geo_interface__`, is a GeoJSON dict, or is a list of those."""
    if isinstance(source, list | tuple):
        return bool(source) and all(map(is_vector_object, source))
    # A GeoDataFrame would convert itself just to show that it has the attribute.
    has_interface = hasattr(type(source), "__geo_interface__") or hasattr(source, "__geo_interface__")
    return has_interface or (isinstance(source, Mapping) and bool(_GEOJSON_MEMBERS & source.keys()))


def vector_files(source: Any) -> tuple[Path, ...]:
    """Every file that `read_features` reads, as absolute paths. An object has none."""
    if not isinstance(source, str | os.PathLike):
        return ()
    path = utf8_path(source).absolute()
    if path.suffix.lower() == ".shp":
        beside = [
            path.with_suffix(case(part)) for part in _SHAPEFILE_PARTS for case in (str.lower, str.upper)
        ]
    else:  # A GeoPackage that is open in a GIS keeps its latest edits beside it.
        beside = [path.with_name(f"{path.name}-wal")]
    return path, *filter(Path.is_file, beside)


def read_features(source: Any, terrain: Terrain, *, layer: str | None = None, crs: Any = None) -> Features:
    """The features of a file or an object that lie on a terrain. It is an error if none does.

    Args:
        source: A path, a GeoDataFrame, or anything with `__geo_interface__`.
        layer: One of a file's layers. With none, all are read.
        crs: Beats the source's own. With neither, the source is in the terrain's CRS or else in degrees; on a
            terrain with no coordinates, it is in world x and y.
    """
    features = _gathered(source, terrain, layer, crs)
    if features.vertices > _MAX_VERTICES:
        raise InputError(
            f"{features.name} has {features.vertices:,} vertices on the terrain; "
            f"simplify it to {_MAX_VERTICES:,}."
        )
    return_freed_memory()
    return features


def _gathered(source: Any, terrain: Terrain, layer: str | None, crs: Any) -> Features:
    from hexterra.terrain.overlay.vector_sources import object_layer, open_file

    is_file = isinstance(source, str | os.PathLike)
    name = str(source) if is_file else f"The {type(source).__name__}"
    with open_file(utf8_path(source), layer) if is_file else nullcontext([object_layer(source)]) as opened:
        layers = [each for each in opened if np.isfinite(each.bounds).all()]
        unreadable = sum(each.unreadable for each in opened)
        fault = next((f" {each.fault}" for each in opened if each.fault), "")
        if not layers:
            cause = fault or " Its features' geometry is missing or malformed." * bool(unreadable)
            raise InputError(f"{name} holds no points, lines or polygons.{cause}")
        if crs is not None:
            layers = [replace(each, crs=parse_crs(crs)) for each in layers]
        is_gps = is_file and Path(source).suffix.lower() in (".gpx", ".kml", ".kmz")
        features, tables = Features(name), []
        for each in layers:
            for geometries, columns in _placed(each, terrain, name, is_gps):
                features.add(geometries)
                tables.append((len(geometries), columns))
    if unreadable:
        warnings.warn(
            f"{name}: {unreadable} of its features have no geometry that can be read.{fault}", stacklevel=3
        )
    if not tables:
        extents = extents_text(layers[0].bounds, layers[0].crs, terrain)
        raise InputError(
            f"{name} does not overlap {terrain.name}: {extents}. "
            "Give data of that place, or its crs in a Vector or [[overlays]]. Longitude comes first."
        )

    names = dict.fromkeys(name for _, columns in tables for name in columns)
    features.columns = {
        name: np.concatenate([each.get(name, np.full(count, None)) for count, each in tables])
        for name in names
    }
    return features


def rasterize_polygons(
    polygons: np.ndarray, bounds: tuple[float, float, float, float], shape: tuple[int, int]
) -> np.ndarray:
    """int32 (rows, columns) with row 0 north: the last polygon that covers each pixel's centre, or -1.

    `bounds` are the grid's outer edges in world metres: west, south, east and north.
    """
    from affine import Affine
    from rasterio.features import rasterize

    shapes = ((polygon, number) for number, polygon in enumerate(polygons))
    west, south, east, north = bounds
    transform = Affine((east - west) / shape[1], 0, west, 0, (south - north) / shape[0], north)
    return rasterize(shapes, shape, fill=-1, transform=transform, dtype="int32")


def _placed(layer: "VectorLayer", terrain: Terrain, name: str, is_gps: bool) -> Iterator["Table"]:
    """Batches of the layer's features on the terrain, in world x and y. None of them is empty."""
    import shapely

    planet, place = ellipsoid(layer.crs), terrain.georeference
    if planet and place is None:
        raise InputError(
            f"{name} has coordinates, but {terrain.name} has no coordinate system to place it by: "
            f"{extents_text(layer.bounds, layer.crs, terrain)}. Give the terrain's crs."
        )
    own = place.crs if place else None
    # GeoJSON and KML can only say that their degrees are the Earth's, whatever planet they describe.
    if planet and place and abs(planet[0] / place.radius_m - 1) > 0.01:
        if not is_geographic(layer.crs):
            raise InputError(f"{name} is not on the planet of {terrain.name}. Correct its CRS.")
        candidates: list[str | None] = [lon_lat_crs(place.crs)]
    else:
        candidates = [layer.crs] if planet else likely_systems(layer.bounds, own)

    half_x, half_y = np.divide(terrain.size, 2)
    for crs in candidates:
        projection = _Projection(terrain, crs)
        if not (boxes := projection.boxes_around_terrain(layer.bounds)):
            continue
        is_found = False
        for geometries, columns in layer.read(boxes[0] if len(boxes) == 1 else None):
            shapes = np.array([_without_lost_fixes(each) for each in geometries]) if is_gps else geometries
            shapes = _split_where_longitudes_wrap(shapes) if is_geographic(crs) else shapes
            pieces = [projection.to_world(_clipped(shapes, box), box) for box in boxes]
            is_on = shapely.intersects(shapely.box(-half_x, -half_y, half_x, half_y), pieces)
            owners, piece = np.nonzero(is_on.T)
            if len(owners):
                is_found = True
                yield (
                    np.array(pieces)[piece, owners],
                    {key: values[owners] for key, values in columns.items()},
                )
        if is_found:
            return


def _clipped(geometries: np.ndarray, box: "Box") -> np.ndarray:
    """Cut those that reach outside the box. Lines keep their direction."""
    import shapely

    bounds, result = shapely.bounds(geometries), geometries.copy()
    is_cut = (bounds[:, :2] < box[:2]).any(axis=1) | (bounds[:, 2:] > box[2:]).any(axis=1)
    is_apart = (bounds[:, 2:] < box[:2]).any(axis=1) | (bounds[:, :2] > box[2:]).any(axis=1)
    result[is_apart] = None
    is_cut &= ~is_apart
    # GEOS cannot cut a polygon that crosses itself.
    is_broken = is_cut & (shapely.get_dimensions(result) == POLYGONS)
    is_broken[is_broken] = ~shapely.is_valid(result[is_broken])
    result[is_broken] = shapely.make_valid(result[is_broken])
    result[is_cut] = shapely.clip_by_rect(result[is_cut], *box)
    return result


def _without_lost_fixes(geometry: Any) -> Any:
    """A receiver that has lost its fix may write a longitude and a latitude of 0."""
    import shapely

    if geometry is None or not geometry.geom_type.endswith("LineString"):
        return geometry
    lines = map(shapely.get_coordinates, shapely.get_parts(geometry))
    return shapely.MultiLineString([fixed for line in lines if len(fixed := line[line.any(axis=1)]) > 1])


def _split_where_longitudes_wrap(geometries: np.ndarray) -> np.ndarray:
    """A track that steps from 179° to -179° goes the short way. A line of only two points is a parallel."""
    import shapely

    west, _, east, _ = shapely.bounds(geometries).T
    kinds = shapely.GeometryType.LINESTRING, shapely.GeometryType.MULTILINESTRING
    is_track = np.isin(shapely.get_type_id(geometries), kinds) & (shapely.get_num_coordinates(geometries) > 2)
    result = geometries.copy()
    for index in np.flatnonzero((east - west > _WRAPPING_STEP) & is_track):
        edge, pieces = 0 if east[index] > 180 else -180, list[np.ndarray]()
        for points in map(shapely.get_coordinates, shapely.get_parts(geometries[index])):
            steps = np.abs(np.diff(points[:, 0]))
            parts = np.split(points, np.flatnonzero((steps > _WRAPPING_STEP) & (steps < 360)) + 1)
            for number, (before, after) in enumerate(pairwise(parts)):
                turn = 360 * (before[-1, 0] > after[0, 0])
                gaps = abs(edge + turn - before[-1, 0]), abs(edge + 360 - turn - after[0, 0])
                latitude = np.average([after[0, 1], before[-1, 1]], weights=gaps)
                parts[number] = np.vstack([parts[number], (edge + turn, latitude)])
                parts[number + 1] = np.vstack([(edge + 360 - turn, latitude), after])
            pieces += [part for part in parts if len(part) > 1]
        result[index] = shapely.MultiLineString(pieces)
    return result


class _Projection:
    """Between a source's coordinates and a terrain's world x and y."""

    def __init__(self, terrain: Terrain, crs: str | None) -> None:
        import pyproj

        frame, own = terrain.map_frame, terrain.georeference and terrain.georeference.crs
        self._size_m, self._crs, self._own = np.array(terrain.size), crs, own
        self._centre = np.array(frame.centre if frame else (0, 0))
        self._units_per_m = np.array(frame.units_per_m if frame else (1, 1))
        self._transformer = (
            None if same_crs(crs, own) else pyproj.Transformer.from_crs(crs, own, always_xy=True)
        )

    def boxes_around_terrain(self, bounds: "Box") -> list["Box"]:
        """Those that overlap the source's `bounds`. Longitudes repeat, so there may be two."""
        steps = np.linspace(-0.5 - _MARGIN, 0.5 + _MARGIN, 33)
        x, y = np.meshgrid(*np.outer(self._size_m * self._units_per_m, steps) + self._centre[:, None])
        if self._transformer:
            x, y = self._transformer.transform(x, y, direction="INVERSE")
        is_known = np.isfinite(x + y)
        if not is_known.any():
            return []
        x, y, turns = x[is_known], y[is_known], [0]
        if is_geographic(self._crs):
            x, turns = near_longitude(x, x[len(x) // 2]), [-360, 0, 360]
            if np.ptp(x) > 300:  # The whole world, or the land around a pole.
                x, y, turns = np.array([-360, 360]), np.append(y, np.sign(y.mean()) * 90), [0]
        boxes = [(x.min() + turn, y.min(), x.max() + turn, y.max()) for turn in turns]
        return [
            box for box in boxes if (np.maximum(box[:2], bounds[:2]) <= np.minimum(box[2:], bounds[2:])).all()
        ]

    def to_world(self, geometries: np.ndarray, box: "Box") -> np.ndarray:
        """Geometries that lie within `box`. One that has no place on the terrain's map becomes None."""
        import shapely

        if self._transformer:
            longest = max(box[2] - box[0], box[3] - box[1]) / min(self._size_m.max() / _STRAIGHT_M, 1000)
            is_long = shapely.length(geometries) > longest
            is_long[is_long] = shapely.is_valid(geometries[is_long])  # GEOS would rebuild the others.
            geometries[is_long] = shapely.segmentize(geometries[is_long], longest)
        points, owners = shapely.get_coordinates(geometries, return_index=True)
        if self._transformer:
            points = np.column_stack(self._transformer.transform(*points.T))
        is_lost = ~np.isfinite(points).all(axis=1)
        points[is_lost] = 0
        if is_geographic(self._own) and (self._transformer or box[2] - box[0] < 360):
            points[:, 0] = near_longitude(points[:, 0], self._centre[0])
        shapely.set_coordinates(geometries, (points - self._centre) / self._units_per_m)
        geometries[owners[is_lost]] = None
        return geometries
