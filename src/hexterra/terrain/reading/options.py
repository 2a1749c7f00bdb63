"""What a user can say about an elevation source. Each option beats what the file says."""

from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from hexterra.errors import InputError, check_choice, check_integer, check_number, check_numbers
from hexterra.terrain.crs import parse_crs
from hexterra.terrain.reading.names import METRES_PER_UNIT, metres_per

PACKED_ENCODINGS = ("terrain-rgb", "terrarium")
COLOR_ENCODINGS = ("grey", *PACKED_ENCODINGS)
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
    flip: bool = False
    rgb_base: float | None = None
    rgb_step: float | None = None
    columns: tuple[int | str, ...] | None = None
    allow_network: bool = False

    def __post_init__(self) -> None:
        for name, check in _CHECKS.items():
            if (value := getattr(self, name)) is not None:
                try:
                    object.__setattr__(self, name, check(value))
                except (TypeError, OverflowError):
                    raise InputError(
                        f"{name} cannot be {value!r:.60}; see Terrain.open for its form."
                    ) from None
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


def check_flag(name: str, value: Any) -> bool:
    """Return `value` if it is True or False. The text "false" would count as true."""
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} is {value!r:.60}; give True or False.")
    return bool(value)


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
    return float(value)


def _bounds(value: Any) -> tuple[float, ...]:
    west, south, east, north = check_numbers("bounds", value, 4)
    if south >= north or west == east:
        raise InputError(f"bounds is {value!r}, which holds no ground; give west, south, east, north.")
    return west, south, east, north


def _crs(value: Any) -> str:
    if crs := parse_crs(value):
        return crs
    raise InputError(f"crs is {value!r:.200}; give a code such as EPSG:32633, a PROJ string or WKT.")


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
    "band": lambda value: check_bands("band", [value], 1)[0],
    "shape": _shape,
    "byte_order": partial(check_choice, "byte_order", choices=("little", "big")),
    "flip": partial(check_flag, "flip"),
    "rgb_base": partial(check_number, "rgb_base", low=-1e8, high=1e8),
    "rgb_step": partial(check_number, "rgb_step", high=1e6, above=0),
    "columns": lambda values: check_bands("columns", values, 3),
    "allow_network": partial(check_flag, "allow_network"),
}
