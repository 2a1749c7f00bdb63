"""What a user can say about an elevation source. Each option beats what the file says."""

from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any

from hexterra.errors import InputError, check_choice, check_integer, check_number, check_numbers
from hexterra.terrain.reading.units import METRES_PER_UNIT, metres_per

COLOR_ENCODINGS = ("grey", "terrain-rgb", "terrarium")
RAW_ENCODINGS = ("uint8", "uint16", "int16", "float32")


@dataclass(frozen=True, slots=True, kw_only=True)
class ReadOptions:
    """The options of `Terrain.open`, checked and in one form. None leaves the matter to the file."""

    cell_size: tuple[float, float] | None = None
    height_range: tuple[float, float] | None = None
    z_unit: float | None = None
    nodata: float | None = None
    encoding: str | None = None
    bounds: tuple[float, float, float, float] | None = None
    crs: str | None = None
    band: int | str | None = None
    shape: tuple[int, int] | None = None
    byte_order: str | None = None

    def __post_init__(self) -> None:
        for name, check in _CHECKS.items():
            if getattr(self, name) is not None:
                object.__setattr__(self, name, check(getattr(self, name)))
        if self.height_range and self.z_unit:
            raise InputError("height_range and z_unit both set the scale of the heights; give only one.")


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
    return float(value)


def _bounds(value: Any) -> tuple[float, ...]:
    west, south, east, north = check_numbers("bounds", value, 4)
    if south >= north or west == east:
        raise InputError(f"bounds is {value!r}, which holds no ground; give west, south, east, north.")
    return west, south, east, north


def _crs(value: Any) -> str:
    import rasterio
    from rasterio.crs import CRS

    try:
        with rasterio.Env():
            return str(CRS.from_user_input(value).wkt)
    except ValueError as error:
        raise InputError(
            f"crs is {value!r}; give a code such as EPSG:32633, a PROJ string or WKT."
        ) from error


def _shape(value: Any) -> tuple[int, ...]:
    check_numbers("shape", value, 2)
    return tuple(check_integer("shape", count, 2, 2**31) for count in value)


_CHECKS: dict[str, Any] = {
    "cell_size": _cell_size,
    "height_range": _height_range,
    "z_unit": _z_unit,
    "nodata": _nodata,
    "encoding": partial(check_choice, "encoding", choices=COLOR_ENCODINGS + RAW_ENCODINGS),
    "bounds": _bounds,
    "crs": _crs,
    "band": lambda value: value if isinstance(value, str) else check_integer("band", value, 1, 65535),
    "shape": _shape,
    "byte_order": partial(check_choice, "byte_order", choices=("little", "big")),
}
