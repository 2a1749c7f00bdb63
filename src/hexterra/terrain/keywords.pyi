# Written by scripts/write_stubs.py from the options' declarations. Do not edit.

from collections.abc import Sequence
from typing import Any, Literal, TypedDict

class ArrayKeywords(TypedDict, total=False):
    exaggeration: float
    fill_voids: bool
    bounds: tuple[float, float, float, float] | None
    height_range: tuple[float, float] | None
    z_unit: float | str | None
    nodata: float | None
    encoding: Literal["grey", "terrain-rgb", "terrarium", "uint8", "uint16", "int16", "float32"] | None
    crs: str | Any | None
    band: int | str | None
    shape: tuple[int, int] | None
    byte_order: Literal["little", "big"] | None
    flip: bool
    rgb_base: float | None
    rgb_step: float | None
    columns: Sequence[int | str] | None
    allow_network: bool

class TerrainKeywords(ArrayKeywords, total=False):
    cell_size: float | tuple[float, float] | None
