"""A CSV file of places, such as huts or boreholes. Its headings say which columns are the coordinates."""

import csv
import re
import warnings
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from hexterra.errors import InputError
from hexterra.terrain.reading.formats.table_layout import SAMPLE_LINES, SEPARATORS, decimal_mark, split_lines
from hexterra.terrain.reading.formats.text import open_text, parse_number
from hexterra.terrain.reading.names import axis_pairs, words
from hexterra.terrain.reading.raster_file import RasterFile

_PART = r"(\d+(?:[.,]\d+)?) *"
# Such as 46.5°, 46.5 N, or N 46° 30' 12".
_ANGLE = re.compile(
    rf"""(?i)([-−+NSEW]?) *{_PART}(?:[°º] *(?:{_PART}['′’] *(?:{_PART}(?:["″”]|'') *)?)?)?([NSEW]?)"""
)


class PointTable(NamedTuple):
    """The rows of a table.

    Attributes:
        places: (N, 2) x and y, which are NaN in a row whose coordinates cannot be read.
        fault: What is wrong with the first such row, or "".
    """

    places: np.ndarray
    in_degrees: bool
    columns: dict[str, np.ndarray]
    fault: str


def read_point_table(file: RasterFile) -> PointTable:
    """Rows that have no coordinates at all, such as remarks and totals, are passed over."""
    with open_text(file) as text:
        first_line, separator, headings = _heading_row(file, list(islice(text, SAMPLE_LINES)))
        x, y, in_degrees = _coordinates(file, headings)
        text.seek(0)
        lines = (
            "" if line.startswith(("# ", "//")) else line.rstrip() + "\n"
            for line in islice(text, first_line, None)
        )
        if separator is None:
            lines = (line.replace("\t", " ") for line in lines)
        reader = csv.reader(lines, delimiter=separator or " ", skipinitialspace=True, strict=True)
        rows = {}
        try:
            for row in reader:
                number, row = first_line + reader.line_num, [cell.strip() for cell in row]
                if any(row[len(headings) :]):
                    raise csv.Error("it has more values than the table has columns")
                row = (row + [""] * len(headings))[: len(headings)]
                if any(map(str.isdigit, row[x] + row[y])) and row != headings:
                    rows[number] = row
        except csv.Error as error:
            raise InputError(
                f"Line {first_line + reader.line_num} of {file} cannot be read: {error}. "
                "Put values that hold the separator in quotes, and close each quote."
            ) from None
    cells = np.array(list(rows.values()), object).reshape(-1, len(headings))
    if any("\ufffd" in cell for cell in cells.flat):
        warnings.warn(f"{file} is not UTF-8, so some letters are lost. Save it as CSV UTF-8.", stacklevel=2)

    written = set(cells[:, [x, y]].flat)
    if in_degrees or all(len(cell.partition(".")[0].partition(",")[0].lstrip("+-")) < 3 for cell in written):
        mark = "," if any("," in cell for cell in written) else "."  # Such small numbers have no thousands.
    else:
        mark = decimal_mark(file, separator, written, ()) or "."
    if in_degrees:
        places = np.array(
            [(_degrees(lon, mark, "EW"), _degrees(lat, mark, "NS")) for lon, lat in cells[:, [x, y]]], float
        )
    else:
        places = np.array([parse_number(cell, mark) for cell in cells[:, [x, y]].flat], float)
    places = places.reshape(-1, 2)
    is_bad = ~(np.abs(places) <= ((360, 90) if in_degrees else 1e12)).all(axis=1)
    places[is_bad], fault = np.nan, ""
    if is_bad.any():
        number = list(rows)[is_bad.argmax()]
        wanted = "degrees, with a latitude from -90 to 90" if in_degrees else "two numbers"
        fault = f"Line {number} has {headings[x]} {rows[number][x]!r} and {headings[y]} {rows[number][y]!r}; "
        fault += f"give {wanted}."

    # Coordinates with points are often pasted into a spreadsheet that writes semicolons and decimal commas.
    is_proven = any(mark in cell for cell in written) and (separator, mark) != (";", ".")
    marks = mark if is_proven else ".,"
    columns = {
        name: values if index in (x, y) and mark == "." else _values(file, separator, name, values, marks)
        for index, (name, values) in enumerate(zip(headings, cells.T, strict=True))
    }
    return PointTable(places, in_degrees, columns, fault)


def _degrees(cell: str, mark: str, sides: str) -> float | None:
    """A number, or an angle with its symbols. `sides` are the letters for positive and for negative."""
    if (number := parse_number(cell, mark)) is not None or not (found := _ANGLE.fullmatch(cell)):
        return number
    before, *parts, after = found.groups("0")
    degrees, minutes, seconds = (float(part.replace(",", ".")) for part in parts)
    signs = {"": 1, "+": 1, "-": -1, "−": -1, sides[0]: 1, sides[1]: -1}
    if (sign := signs.get((before + after).upper())) is None or max(minutes, seconds) >= 60:
        return None
    return sign * (degrees + minutes / 60 + seconds / 3600)


def _values(file: RasterFile, separator: str | None, name: str, cells: np.ndarray, marks: str) -> np.ndarray:
    """A column as numbers, if it needs one of the decimal `marks`. `Vector` reads plain numbers by itself."""
    text = "".join(cells)
    if "," not in text and ("." not in text or (marks != "," and separator != ";")):
        return cells
    fitting = [mark for mark in marks if all(parse_number(cell, mark) is not None for cell in cells)]
    if len(fitting) == 1 and (fitting == [","] or "," in text):
        return np.array([parse_number(cell, fitting[0]) for cell in cells], float)
    if len(fitting) == 2 and (doubtful := next((cell for cell in cells if "." in cell), None)):
        warnings.warn(
            f"In {file}, the point in {name} {doubtful} is read as a decimal point. If it groups thousands, "
            "save the table with no grouping.",
            stacklevel=2,
        )
    return cells


def _heading_row(file: RasterFile, lines: list[str]) -> tuple[int, str | None, list[str]]:
    """Its line's number, its separator and its headings: those under which the most coordinates follow."""
    found = []
    split = {separator: list(split_lines(lines, separator)) for separator in SEPARATORS}
    for separator, number in product(SEPARATORS, range(len(lines))):
        headings = [cell.strip().lstrip("#").strip() for cell in split[separator][number]]
        for x, y, _ in axis_pairs(headings):
            below = (row for row in split[separator][number + 1 :] if len(row) > max(x, y))
            count = sum(_is_number(row[x]) and _is_number(row[y]) for row in below)
            found.append(((count, separator is not None, len(headings)), (number + 1, separator, headings)))
    if not found:
        raise InputError(
            f"{file} has no headings for its coordinates. Name their columns lon and lat, or x and y."
        )
    return max(found, key=lambda each: each[0])[1]


def _is_number(cell: str) -> bool:
    is_plain = any(map(str.isdigit, cell)) and any(parse_number(cell, mark) is not None for mark in ".,")
    return is_plain or bool(_ANGLE.fullmatch(cell.strip()))


def _coordinates(file: RasterFile, headings: list[str]) -> tuple[int, int, bool]:
    """Their two columns, and whether those are degrees. Degrees come first, and `lat` before `lat_error`."""
    pairs = axis_pairs(headings)
    pairs = [pair for pair in pairs if pair[2] == pairs[0][2]]
    plain = axis_pairs(["" if " " in words(heading) else heading for heading in headings])
    pairs = [pair for pair in plain if pair[2] == pairs[0][2]] or pairs
    if len(set(pairs)) > 1:
        choices = ", or ".join(f"{headings[x]} and {headings[y]}" for x, y, _ in pairs)
        raise InputError(
            f"The coordinates in {file} may be {choices}. Keep one pair, or name one lon and lat."
        )
    return pairs[0]
