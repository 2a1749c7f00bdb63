"""Esri and GRASS ASCII grids. GDAL reads a word among the heights as 0, and does not count the values."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from hexterra.errors import InputError
from hexterra.terrain.reading.dataset import Band, SourceDataset
from hexterra.terrain.reading.formats.text import CHUNK_CHARACTERS, open_text, parse_number
from hexterra.terrain.reading.job import MAX_POSTS, ReadJob
from hexterra.terrain.reading.raster_file import RasterFile

_KEYS = (
    r"n?cols|n?rows|[xy]ll(?:corner|center|centre)|cellsize|d[xy]|nodata(?:_value)?|null(?=:)|type|multiplier"
)
_ENTRY = re.compile(rf"(?i)\s*({_KEYS}|north|south|east|west)[\s:=]+(\S+)")


def is_ascii_grid(head: bytes) -> bool:
    text = head.replace(b"\0", b"").lower()  # UTF-16 has a zero in every character.
    return re.match(rb"\W*(ncols|nrows|[xy]llc\w+|cellsize|north:|cols:|rows:)\s*[-+\d.]", text) is not None


def open_ascii_grid(file: RasterFile, job: ReadJob) -> SourceDataset:
    """The grid, parsed once into a working copy."""
    from affine import Affine

    with open_text(file) as text:
        start, header, position = text.read(4096) + text.readline() + " ", {}, 0
        while entry := _ENTRY.match(start, position):
            header[entry[1].lower().replace("centre", "center").removesuffix("_value")] = entry[2]
            position = entry.end()
        missing = header.pop("nodata", None) or header.pop("null", "nan")
        try:
            values = {key: float(value.replace(",", ".")) for key, value in header.items() if key != "type"}
            shape = int(values.get("nrows") or values["rows"]), int(values.get("ncols") or values["cols"])
            dx, dy, west, south = _corner(values, shape)
        except (KeyError, ValueError, OverflowError, ZeroDivisionError) as error:
            raise InputError(
                f"{file} is damaged: its header lacks a number ({error}). Export it again."
            ) from None
        if not (dx > 0 and dy > 0 and np.isfinite([dx, dy, west, south]).all()):
            raise InputError(f"{file} is damaged: its cells have no size. Fetch or export it again.")
        if min(shape) < 1 or shape[0] * shape[1] > MAX_POSTS:
            job.check_size(shape)
        read = job.store(shape, _heights(start[position:], text, shape, missing, file))
    nodata = parse_number(missing.replace(",", "."))
    return SourceDataset(
        name=str(file),
        shape=shape,
        read=lambda _, rows, columns: read(rows, columns)[None],
        bands=(Band(nodata=() if nodata is None else (nodata,), scale=values.get("multiplier", 1.0)),),
        transform=Affine(dx, 0, west, 0, -dy, south + dy * shape[0]),
        is_measured=True,
    )


def _corner(header: dict[str, float], shape: tuple[int, int]) -> tuple[float, float, float, float]:
    """The cell's width and depth, and the grid's western and southern edges."""
    if "north" in header:
        west, south = header["west"], header["south"]
        return (header["east"] - west) / shape[1], (header["north"] - south) / shape[0], west, south
    dx, dy = (header[key] if key in header else header["cellsize"] for key in ("dx", "dy"))
    west = header["xllcenter"] - dx / 2 if "xllcenter" in header else header["xllcorner"]
    south = header["yllcenter"] - dy / 2 if "yllcenter" in header else header["yllcorner"]
    return dx, dy, west, south


def _heights(
    chunk: str, text: Any, shape: tuple[int, int], missing: str, file: RasterFile
) -> Iterator[np.ndarray]:
    count = 0
    while chunk:
        words = chunk.replace(",", ".").replace("\x1a", "").split()
        try:
            heights = np.array(words, np.float64)
        except ValueError:
            numbers = {
                word: np.nan if word == missing else parse_number(word) for word in dict.fromkeys(words)
            }
            if stray := next((word for word, number in numbers.items() if number is None), None):
                raise InputError(
                    f"{file} holds {stray[:20]!r} among its heights. Write voids as the NODATA_value, "
                    "and put spaces between the values."
                ) from None
            heights = np.array([numbers[word] for word in words], np.float64)
        count += len(heights)
        if count <= shape[0] * shape[1]:
            yield heights.clip(-np.finfo(np.float32).max, np.finfo(np.float32).max)
        chunk = "".join(text.readlines(CHUNK_CHARACTERS))
    if count != shape[0] * shape[1]:
        raise InputError(
            f"{file} is damaged or cut short: its header promises {shape[0]:,} × {shape[1]:,} values, with "
            f"spaces between, and it has {count:,}. Fetch or export it again."
        )
