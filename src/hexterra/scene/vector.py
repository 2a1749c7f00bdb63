"""Points, lines and polygons that lie on the ground, and contours."""

import os
import re
import reprlib
import unicodedata
import warnings
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np

from hexterra.errors import InputError
from hexterra.files.paths import utf8_path
from hexterra.options import Option, check_fields, with_options
from hexterra.scene.color_scale import ColorOptions, ColorScale, KnownValues
from hexterra.scene.colormaps import Color, check_color, rgba
from hexterra.terrain.overlay.features import POINTS, Features
from hexterra.terrain.overlay.measurements import USUAL_NODATA
from hexterra.terrain.overlay.vectors import is_vector_object, read_features, vector_files
from hexterra.terrain.reading.formats.text import parse_number
from hexterra.terrain.reading.options import CRS
from hexterra.terrain.terrain import Terrain, check_terrain

_INK = "#1a1a1a"
_CODE = re.compile(r"^0\d|[,_]")  # Such as 007; and 1,234, which could be either of two numbers.
Width = Annotated[float, Option("In pixels of a picture 1280 wide; it grows with a larger one.", 0, 100)]


@with_options
@dataclass(frozen=True, eq=False)
class Vector(ColorOptions):
    """Points, lines and polygons, in any coordinate system. The colour options apply to a `column`."""

    # fmt: off
    source: Annotated[Any, Option(
        "A vector file, a GeoDataFrame, or anything with a `__geo_interface__`.", takes=Path | Any
    )] = field(repr=False)
    _: KW_ONLY
    color: Annotated[Color, Option("Of lines, outlines and points.", check=check_color)] = _INK
    fill: Annotated[Color | None, Option("The colour inside polygons.", check=check_color)] = None
    width: Width = 1.3
    column: Annotated[str | None, Option("Its values colour the points, the lines and the fill.")] = None
    label: Annotated[str | Literal[False] | None, Option(
        "The column of text to write at each feature. By default, points show their name."
    )] = None
    layer: Annotated[str | None, Option("One of the file's layers. By default, all of them.")] = None
    crs: Annotated[str | None, CRS] = None
    files: tuple[Path, ...] = field(default=(), init=False, repr=False)
    _placed: dict[Any, Features] = field(default_factory=dict, init=False, repr=False)
    # fmt: on

    def __post_init__(self) -> None:
        self._unpack_classes()
        check_fields(self)
        self._check_colors()
        if self.column is None and (self.colormap or self.classes or self._has_range):
            raise InputError("A Vector's colormap, range and classes apply to a column; name one.")
        if self.column is not None and self.fill is not None:
            raise InputError("Vector fill and column both colour the polygons; give only one.")
        if isinstance(self.source, str | os.PathLike):
            object.__setattr__(self, "source", utf8_path(self.source))
        elif not is_vector_object(self.source):
            raise InputError(
                f"The Vector's source is {reprlib.repr(self.source)}; give a path, a GeoDataFrame, "
                "or something with a __geo_interface__."
            )
        elif self.layer is not None:
            raise InputError("Vector layer chooses among the layers of a file; leave it out.")
        object.__setattr__(self, "files", vector_files(self.source))

    def on(self, terrain: Terrain) -> Features:
        """Its features on a terrain. They are kept, so a changed scene does not read them again."""
        frame = check_terrain(terrain).map_frame, terrain.size
        if frame not in self._placed:
            features = read_features(self.source, terrain, layer=self.layer, crs=self.crs)
            for name in (self.column, self.label):
                if name:
                    features.column(name)
            object.__setattr__(self, "_placed", {frame: features})
        return self._placed[frame]

    def own_scale(self, terrain: Terrain) -> ColorScale | None:
        """That of its column, if it has one."""
        self.on(terrain)
        return None if self.column is None else super().own_scale(terrain)

    def known_values(self, terrain: Terrain) -> KnownValues:
        values, is_known = self._values(terrain)
        if not is_known.any():
            raise InputError(
                f"{self.on(terrain).name} has no {self.column} on the terrain; name another column."
            )
        if values.dtype == object and not self.classes and (odd := _odd_number(values[is_known])):
            warnings.warn(
                f"{self.column} in {self.on(terrain).name} is drawn as classes, since {odd!r} is not a plain "
                "number. Write it as one, such as -1234.5, or set classes to true.",
                stacklevel=1,
            )
        return KnownValues(values[is_known], str(self.column), values.dtype == object)

    def _values(self, terrain: Terrain) -> tuple[np.ndarray, np.ndarray]:
        """Those of its column. Numbers that are stored as text count as numbers, unless they are classes."""
        values, is_known = _column_values(self.on(terrain).column(str(self.column)))
        if values.dtype != object or self.classes or any(map(_CODE.search, values)):
            return values, is_known
        numbers = [
            parse_number(text) if known else np.nan for text, known in zip(values, is_known, strict=True)
        ]
        return (values, is_known) if None in numbers else _column_values(np.array(numbers))

    def feature_colors(self, terrain: Terrain, color: Color) -> np.ndarray:
        """(N, 4) sRGB bytes: by the column, or else `color`. A feature with no value is transparent."""
        features, scale = self.on(terrain), self.color_scale(terrain)
        if scale is None:
            return np.tile(np.array(rgba(color), np.uint8), (features.count, 1))
        values, is_known = self._values(terrain)
        indices = np.where(is_known, scale.indices(values), -1)
        return np.column_stack([scale.colors[indices], np.where(indices < 0, 0, 255)]).astype(np.uint8)

    def label_texts(self, terrain: Terrain) -> dict[int, str]:
        """By the number of the feature."""
        features = self.on(terrain)
        if self.label is False or not (self.label or features.has_column("name")):
            return {}
        values, is_known = _column_values(features.column(self.label or "name"))
        if self.column is not None:  # A feature that has no colour is not drawn.
            is_known &= self.feature_colors(terrain, self.color)[:, 3] > 0
        numbers = np.arange(len(values)) if self.label else np.unique(features.parts(POINTS)[1])
        form = "{:.10g}" if values.dtype.kind == "f" else "{}"
        return {
            number: unicodedata.normalize("NFC", " ".join(form.format(values[number]).split()))
            for number in numbers[is_known[numbers]].tolist()
        }


@with_options
@dataclass(frozen=True, slots=True)
class Contours:
    """Lines of equal elevation. Every fifth is heavier, and those that would crowd together fade out."""

    # fmt: off
    interval: Annotated[float | None, Option(
        "True metres between them. By default a round number that gives 10 to 25.", 1e-3, 1e6
    )] = None
    _: KW_ONLY
    color: Annotated[Color, Option("A name, or red, green and blue.", check=check_color)] = _INK
    width: Width = 0.55
    opacity: Annotated[float, Option("From 0 to 1.", 0, 1)] = 0.55
    # fmt: on

    def __post_init__(self) -> None:
        check_fields(self)

    def interval_on(self, terrain: Terrain) -> float:
        """In true metres."""
        least_m = max(float(np.ptp(terrain.pyramid.height_range)) / 25, 1e-3)
        steps = 10 ** np.floor(np.log10(least_m)) * np.array([1, 2, 5, 10])
        return self.interval or float(steps[steps >= least_m][0])


def _odd_number(texts: np.ndarray) -> str | None:
    """The first text that keeps a column from being numbers, if at least half of its values are those."""
    distinct = dict.fromkeys(texts)
    numbers = sum(any(parse_number(text, mark) is not None for mark in ".,") for text in distinct)
    odd = (text for text in distinct if "," in text or parse_number(text) is None)
    return next(odd, None) if 2 * numbers >= len(distinct) else None


def _column_values(column: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The values as floats or else as text, and which of them are known."""
    if column.dtype.kind in "iuf":
        return column.astype(float), np.isfinite(column) & ~np.isin(column, USUAL_NODATA)
    # These are how NumPy and pandas print a missing value.
    texts = np.array([str(value).strip() for value in column], object)
    is_known = np.array([text not in ("", "None", "nan", "NaT", "<NA>") for text in texts])
    if all(isinstance(value, int | float | np.number) for value in column[is_known]) and column.dtype != bool:
        return _column_values(np.where(is_known, column, np.nan).astype(float))
    return texts, is_known
