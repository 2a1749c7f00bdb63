"""Read GeoJSON, from a file or from objects, and leave nothing out in silence.

GDAL's reader drops a feature whose "type" is misspelt, and a part or a hole that is malformed, with no error.
"""

import difflib
import io
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import shapely

from hexterra.errors import InputError, check_choice
from hexterra.terrain.crs import parse_crs
from hexterra.terrain.reading.raster_file import RasterFile

_CHUNK_CHARACTERS = 2**20
_FEATURES = re.compile(r'"features"\s*:\s*\[', re.IGNORECASE)
_BETWEEN_VALUES = re.compile(r"[\s,\x1a\x1e]*")  # Also DOS's end of file, and RFC 8142's separator.
_MEMBERS = {"type", "features", "geometry", "geometries", "coordinates", "properties", "bbox", "crs"}
_SINGLE = "Point", "LineString", "Polygon"
_TYPES = (*_SINGLE, *(f"Multi{name}" for name in _SINGLE), "GeometryCollection", "LinearRing")
_TYPE_NAMED = {name.lower(): name for name in _TYPES}


@dataclass(slots=True)
class GeoJson:
    """What has been read so far.

    Attributes:
        shapes: shapely's, with None for a feature that has none.
        rows: Each feature's properties.
        faults: Why, for each None.
        crs: If any object names one.
        name: The collection's, which GDAL takes as its layer's.
    """

    shapes: list[Any] = field(default_factory=list)
    rows: list[Mapping[str, Any]] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    crs: Any = None
    name: Any = None

    def add_file(self, file: RasterFile) -> None:
        """One object, or a sequence of them. A collection is parsed a feature at a time, to save memory."""
        with file.open() as stream, io.TextIOWrapper(stream, json.detect_encoding(file.head())) as text:
            try:
                for value in _json_values(text):
                    self.add(value)
            except UnicodeDecodeError:
                raise InputError(f"{file} is not UTF-8 text, as GeoJSON must be. Save it as UTF-8.") from None

    def add(self, source: Any) -> None:
        """A collection, a feature, a geometry, or a list of those. Its members tell which, not its "type"."""
        node = getattr(source, "__geo_interface__", source)
        if isinstance(node, list | tuple):
            for child in node:
                self.add(child)
        elif isinstance(node, Mapping):
            if crs := _member(node, "crs"):
                named = _member(crs, "properties")
                self._set_crs(_member(named, "name") or _member(named, "code"))
            if "geometry" not in node and (features := _member(node, "features")) is not None:
                self.name = node.get("name")
                self.add(features)
            elif node.get("type") == "FeatureCollection" and "geometry" not in node:
                raise ValueError('its FeatureCollection has no "features"')
            else:
                self._add_feature(node)
        elif node is not None:
            raise ValueError(f"it has {node!r:.40} where a feature should be")

    def _set_crs(self, crs: Any) -> None:
        if crs and self.crs and crs != self.crs and parse_crs(crs) != parse_crs(self.crs):
            raise ValueError(f"its features are in two coordinate systems, {self.crs} and {crs}")
        self.crs = crs or self.crs

    def _add_feature(self, node: Mapping[str, Any]) -> None:
        row = _member(node, "properties")
        is_bare = "geometry" not in node and (_member(node, "coordinates") or _member(node, "geometries"))
        geometry = node if is_bare else _member(node, "geometry")
        others = {key: value for key, value in node.items() if key not in _MEMBERS and value is not geometry}
        self.rows.append((others | row if others else row) if isinstance(row, dict) else others)
        try:
            self.shapes.append(_shape(getattr(geometry, "__geo_interface__", geometry)))
        except InputError as error:
            self.shapes.append(None)
            self.faults.append(f"Feature {len(self.shapes)}: {error}")


def _json_values(stream: io.TextIOWrapper) -> Iterator[Any]:
    """Each value of a sequence. Or each of a collection's features, and then the collection without them."""
    text, head, lines = stream.read(_CHUNK_CHARACTERS), "", 0
    if start := _FEATURES.search(text):
        with suppress(json.JSONDecodeError):  # It may be a member of some inner object.
            json.loads(text[: start.end()] + "]}")
            head = text[: start.end()]
    at, decoder = len(head), json.JSONDecoder(strict=False, object_pairs_hook=_object)
    while True:
        at = _BETWEEN_VALUES.match(text, at).end()  # type: ignore[union-attr]
        try:
            value, at = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            if more := stream.read(max(_CHUNK_CHARACTERS, len(text) - at)):
                lines, text, at = lines + text.count("\n", 0, at), text[at:] + more, 0
                continue
            if at < len(text) and not (head and text[at] == "]"):
                raise _syntax_error(error, lines) from None
            if not head:
                return
            lines += text.count("\n", 0, at) - head.count("\n")
            text, at, head = head + text[at:], 0, ""
            continue
        yield value


def _object(members: list[tuple[str, Any]]) -> dict[str, Any]:
    """Where two features run together, JSON would keep only the second."""
    if len(node := dict(members)) < len(members):
        for name in ("features", "geometry", "coordinates"):
            if sum(key == name for key, _ in members) > 1:
                raise ValueError(f'one of its objects has "{name}" twice')
    return node


def _syntax_error(error: json.JSONDecodeError, lines_before: int) -> ValueError:
    rest = error.doc[error.pos : error.pos + 20]
    where = f"at {rest!r}" if rest else "where the file ends"
    return ValueError(f"line {lines_before + error.lineno} is not JSON, {where} ({error.msg.lower()})")


def _member(node: Any, name: str) -> Any:
    """Its value in an object, even if it is in another case or slightly misspelt. None if there is none."""
    if not isinstance(node, dict | Mapping):  # The first is far quicker to check.
        return None
    if name in node or _MEMBERS.issuperset(node):
        return node.get(name)
    others = {str(key).strip().lower(): key for key in node if key not in _MEMBERS}
    likely = [key for key in others if key == name or (key not in _MEMBERS and abs(len(key) - len(name)) < 3)]
    nearest = likely and difflib.get_close_matches(name, likely, n=1, cutoff=0.75)
    return node[others[nearest[0]]] if nearest else None


def _shape(geometry: Any) -> Any:
    """A whole geometry, without heights. If any part is malformed, an `InputError` says how."""
    if not isinstance(geometry, Mapping):
        raise InputError('It has no "geometry".')
    written = _member(geometry, "type")
    kind = _TYPE_NAMED.get(str(written).strip().lower()) or check_choice(
        "Its geometry's type", written, _TYPES[:-1]
    )
    name = "geometries" if kind == "GeometryCollection" else "coordinates"
    if (content := _member(geometry, name)) is None:
        raise InputError(f'Its {kind} has no "{name}".')
    try:
        if kind == "GeometryCollection":
            return shapely.GeometryCollection(list(map(_shape, content)))
        if kind.startswith("Multi"):
            return getattr(shapely, kind)([_single(kind.removeprefix("Multi"), part) for part in content])
        return _single(kind, content)
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, OverflowError, shapely.errors.ShapelyError):
        raise InputError(f"Its {name} are not those of a {kind}: {content!r:.60}.") from None


def _single(kind: str, coordinates: Any) -> Any:
    if not len(coordinates):
        return getattr(shapely, kind)()
    if kind == "Polygon":
        outer, *holes = (shapely.linearrings(_positions(ring)) for ring in coordinates if len(ring))
        return shapely.polygons(outer, holes or None)
    if kind == "Point":
        return shapely.points(_positions([coordinates])[0])
    return shapely.linestrings(_positions(coordinates))


def _positions(coordinates: Any) -> np.ndarray:
    """(N, 2). Some may have had a height, and others none."""
    try:
        positions = np.array(coordinates, float)
    except ValueError:
        positions = np.array([position[:2] for position in coordinates], float)
    if positions.ndim != 2 or not np.isfinite(positions := positions[:, :2]).all():
        raise ValueError
    return positions
