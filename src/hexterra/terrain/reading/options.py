"""What a user can say about an elevation source. Each option beats what the file says."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Annotated, Any, Literal

import numpy as np

from hexterra.errors import InputError, check_choice, check_integer, check_number, check_numbers
from hexterra.options import Option, check_fields, options_of, with_options
from hexterra.terrain.crs import parse_crs
from hexterra.terrain.reading.names import METRES_PER_UNIT, metres_per

PACKED_ENCODINGS = ("terrain-rgb", "terrarium")
COLOR_ENCODINGS = ("grey", *PACKED_ENCODINGS)
RAW_ENCODINGS = ("uint8", "uint16", "int16", "float32")


def check_bands(name: str, values: Any, *counts: int) -> tuple[int | str, ...]:
    """Return `values` if they are as many names, or numbers from 1, as one of `counts`."""
    if not isinstance(values, list | tuple) or len(values) not in counts:
        raise InputError(
            f"{name} is {values!r:.60}; give a list of {' or '.join(map(str, counts))} names or numbers."
        )
    return tuple(
        value if isinstance(value, str) else check_integer(name, value, 1, 65535) for value in values
    )


def _cell_size(value: Any) -> tuple[float, ...]:
    pair = (value, value) if isinstance(value, Real) else check_numbers("cell_size", value, 2)
    return tuple(check_number("cell_size", size, 1e-6, 1e7) for size in pair)


def _height_range(value: Any) -> tuple[float, ...]:
    low, high = (check_number("height_range", h, -1e8, 1e8) for h in check_numbers("height_range", value, 2))
    if low >= high:
        raise InputError(f"height_range is {value!r}; give the lower height first, then a higher one.")
    return low, high


def _z_unit(value: Any) -> float:
    if isinstance(value, str):
        return metres_per(value) or METRES_PER_UNIT[check_choice("z_unit", value, METRES_PER_UNIT)]
    if check_number("z_unit", value, -1e6, 1e6) == 0:
        raise InputError("z_unit is 0; give the metres in one stored unit, or a name such as 'ft'.")
    return float(value)


def _nodata(value: Any) -> float:
    if not isinstance(value, Real):
        raise InputError(f"nodata is {value!r}; give the stored number that marks a hole.")
    return float(value) if isinstance(value, float | np.floating) else check_number("nodata", value)


def _bounds(value: Any) -> tuple[float, ...]:
    west, south, east, north = check_numbers("bounds", value, 4)
    if south >= north or west == east:
        raise InputError(f"bounds is {value!r}, which holds no ground; give west, south, east, north.")
    return west, south, east, north


def _crs(value: Any) -> str:
    if crs := parse_crs(value):
        return crs
    raise InputError(f"crs is {value!r:.200}; give a code such as EPSG:32633, a PROJ string or WKT.")


CRS = Option(
    "The file's coordinate system, such as EPSG:32633.", takes=str | Any | None, check=_crs, flag="--crs CODE"
)
NODATA = Option(
    "A stored value that marks a hole. NaN sets the file's own aside.", check=_nodata, flag="--nodata VALUE"
)


@with_options
@dataclass(frozen=True, slots=True, kw_only=True)
class ReadOptions:
    """The options that say how to read a source. None leaves the matter to the file."""

    # fmt: off
    bounds: Annotated[tuple[float, float, float, float] | None, Option(
        "Crop, in degrees or in the file's coordinates.", check=_bounds, flag="--bounds WEST,SOUTH,EAST,NORTH"
    )] = None
    cell_size: Annotated[tuple[float, float] | None, Option(
        "Metres between posts.",
        takes=float | tuple[float, float] | None, check=_cell_size, flag="--cell-size DX[,DY]",
    )] = None
    height_range: Annotated[tuple[float, float] | None, Option(
        "Metres of a heightmap's black and white; of other grids, lowest and highest.",
        check=_height_range, flag="--height-range LOW,HIGH",
    )] = None
    z_unit: Annotated[float | None, Option(
        "The heights' unit: m, ft, us-ft, km, dm, cm, mm, fathom, or the metres in one.",
        takes=float | str | None, check=_z_unit, flag="--z-unit UNIT",
    )] = None
    nodata: Annotated[float | None, NODATA] = None
    encoding: Annotated[str | None, Option(
        "How a picture or a RAW file holds heights.",
        takes=Literal[COLOR_ENCODINGS + RAW_ENCODINGS] | None, flag="--encoding NAME",
    )] = None
    crs: Annotated[str | None, CRS] = None
    band: Annotated[int | str | None, Option(
        "The band, variable or channel of heights.", 1, 65535, flag="--band N|NAME"
    )] = None
    shape: Annotated[tuple[int, int] | None, Option(
        "The posts in a RAW file.", 2, 2**31, flag="--shape ROWS,COLUMNS"
    )] = None
    byte_order: Annotated[Literal["little", "big"] | None, Option(
        "A RAW file's.", flag="--byte-order ORDER"
    )] = None
    flip: Annotated[bool, Option("Row 0 is in the south, as in Unity's RAW.", flag="--flip")] = False
    rgb_base: Annotated[float | None, Option(
        "For heights packed in colour: the metres of black.", -1e8, 1e8, flag="--rgb-base METRES"
    )] = None
    rgb_step: Annotated[float | None, Option(
        "With that base: the metres in one level of blue.", high=1e6, above=0, flag="--rgb-step METRES"
    )] = None
    columns: Annotated[Sequence[int | str] | None, Option(
        "A table's headings, or numbers from 1.",
        check=lambda columns: check_bands("columns", columns, 3), flag="--columns X,Y,Z",
    )] = None
    allow_network: Annotated[bool, Option(
        "Let a VRT read URLs: this source, and rasters that lie on it.", flag="--allow-network"
    )] = False
    # fmt: on

    def __post_init__(self) -> None:
        check_fields(self, "")
        if self.is_packed and (self.rgb_base is None or self.rgb_step is None or self.encoding):
            raise InputError(
                "rgb_base and rgb_step describe packed heights together; give both, and no encoding."
            )
        if self.height_range and self.z_unit:
            raise InputError("height_range and z_unit both set the scale of the heights; give only one.")

    @property
    def is_packed(self) -> bool:
        """Whether the user has said how colours hold the heights."""
        return self.rgb_base is not None or self.rgb_step is not None


@with_options
@dataclass(frozen=True, slots=True, kw_only=True)
class BuildOptions:
    """The options that change the heights once they are read."""

    exaggeration: Annotated[
        float, Option("Multiply the heights by this.", high=1e6, above=0, flag="--exaggeration FACTOR")
    ] = 1.0
    fill_voids: Annotated[bool, Option("Fill holes smoothly.", flag="--fill-voids")] = False

    def __post_init__(self) -> None:
        check_fields(self, "")


TERRAIN_OPTIONS = options_of(BuildOptions) | options_of(ReadOptions)
