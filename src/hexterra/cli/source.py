"""The options that say how to read an elevation SOURCE, shared by every command that takes one."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hexterra.cli.options import option_panel, parse_counts, parse_numbers

if TYPE_CHECKING:
    from hexterra.terrain.terrain import Terrain

BOUNDS_FORM = "WEST,SOUTH,EAST,NORTH"
_option = option_panel("Reading elevation")


@dataclass(frozen=True, slots=True)
class SourceOptions:
    """The options of `Terrain.open`, as typed."""

    exaggeration: Annotated[float | None, _option("Multiply the heights by this.", "FACTOR")] = None
    bounds: Annotated[str | None, _option("Crop: degrees, or the file's coordinates.", "W,S,E,N")] = None
    fill_voids: Annotated[bool, _option("Fill holes smoothly.", None, "--fill-voids")] = False
    cell_size: Annotated[str | None, _option("Metres between posts.", "DX[,DY]")] = None
    height_range: Annotated[str | None, _option("Metres of a heightmap's black and white.", "LOW,HIGH")] = (
        None
    )
    z_unit: Annotated[str | None, _option("m, ft, us-ft, km, dm, cm, mm, or metres in one.", "UNIT")] = None
    nodata: Annotated[float | None, _option("A stored value that marks a hole.", "VALUE")] = None
    encoding: Annotated[
        str | None,
        _option("grey, terrain-rgb or terrarium; for RAW, uint8, uint16, int16 or float32.", "NAME"),
    ] = None
    crs: Annotated[str | None, _option("The file's coordinate system, such as EPSG:32633.", "CODE")] = None
    band: Annotated[str | None, _option("The band, variable or channel of heights.", "N|NAME")] = None
    shape: Annotated[str | None, _option("The posts in a RAW file.", "ROWS,COLUMNS")] = None
    byte_order: Annotated[str | None, _option("A RAW file's: little or big.", "ORDER")] = None
    flip: Annotated[bool, _option("Row 0 is in the south, as in Unity's RAW.", None, "--flip")] = False
    rgb_base: Annotated[float | None, _option("For heights packed in colour: those of black.", "METRES")] = (
        None
    )
    rgb_step: Annotated[float | None, _option("With --rgb-base: one level of blue.", "METRES")] = None
    columns: Annotated[str | None, _option("A table's headings, or numbers from 1.", "X,Y,Z")] = None
    allow_network: Annotated[bool, _option("Let a VRT read URLs.", None, "--allow-network")] = False

    def keywords(self) -> dict[str, Any]:
        """The keyword arguments for `Terrain.open`, of those options that were given."""
        cell_size = _numbers("--cell-size", self.cell_size, "DX", "DX,DY")
        keywords = {
            "exaggeration": self.exaggeration,
            "bounds": _numbers("--bounds", self.bounds, BOUNDS_FORM),
            "fill_voids": self.fill_voids or None,
            "cell_size": cell_size and (cell_size[0], cell_size[-1]),
            "height_range": _numbers("--height-range", self.height_range, "LOW,HIGH"),
            "z_unit": _number_or_name(self.z_unit, float),
            "nodata": self.nodata,
            "encoding": self.encoding,
            "crs": self.crs,
            "band": _number_or_name(self.band, int),
            "shape": None if self.shape is None else parse_counts("--shape", self.shape, "ROWS,COLUMNS"),
            "byte_order": self.byte_order,
            "flip": self.flip or None,
            "rgb_base": self.rgb_base,
            "rgb_step": self.rgb_step,
            "columns": parse_bands(self.columns),
            "allow_network": self.allow_network or None,
        }
        return {name: value for name, value in keywords.items() if value is not None}


def print_notes(terrain: "Terrain") -> None:
    """Say on standard error what had to be assumed about a terrain."""
    for note in terrain.notes:
        typer.echo(f"{terrain.name}: {note}", err=True)


def parse_bands(text: str | None) -> list[int | str] | None:
    """The names, or numbers, in text such as 4,3,2."""
    return None if text is None else [_number_or_name(part.strip(), int) for part in text.split(",")]


def _numbers(option: str, text: str | None, *forms: str) -> tuple[float, ...] | None:
    return None if text is None else parse_numbers(option, text, *forms)


def _number_or_name(text: str | None, number: type) -> Any:
    try:
        return text and number(text)
    except ValueError:
        return text
