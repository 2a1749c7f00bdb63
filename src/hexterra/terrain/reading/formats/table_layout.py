"""The layout of a table of points: its separator, its headings, and the numbers in its rows."""

import csv
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain

import numpy as np

from hexterra.errors import InputError
from hexterra.terrain.reading.formats.text import CHUNK_CHARACTERS, open_text, parse_number
from hexterra.terrain.reading.names import axis_pairs
from hexterra.terrain.reading.raster_file import RasterFile

SEPARATORS = (";", "\t", "|", None, ",")  # None is spaces. A comma is last, as it may be the decimal mark.
SAMPLE_LINES = 200
_UNGROUPED = re.compile(r"\d{4}")
_HIGHEST_THOUSANDS = 30  # Of feet.
_NOT_A_POINT = re.compile(r'(?i)\s*"?(#(?![\w/]+[!?]?[,;\t])|//|```|(grand )?total\b|sum\b)')


class Table:
    """A text file of rows of numbers.

    Attributes:
        headings: Each column's, with any row of units below it; "" where there is none.
        numeric: The indices of the columns that hold numbers.
    """

    def __init__(self, file: RasterFile) -> None:
        self._file = file
        with open_text(file) as text:
            lines = text.readlines(CHUNK_CHARACTERS)[:SAMPLE_LINES]
        # The separator is the one that leaves the most lines with at least two numbers.
        by_separator = {separator: self._numeric_cells(lines, separator) for separator in SEPARATORS}
        self._separator = max(SEPARATORS, key=lambda each: sum(len(row) >= 2 for row in by_separator[each]))
        rows = by_separator[self._separator]
        points = [row for row in rows if len(row) >= 2]
        if not points:
            raise InputError(f"{file} holds no rows of numbers. Give a table of x, y and height.")
        usual = {index for index in points[-1] if sum(index in row for row in points) > 0.9 * len(points)}
        # A title may hold numbers too, but the points come after any headings, and lack one value at most.
        named = [
            number
            for number, line in enumerate(lines)
            if len(rows[number]) < 2 and axis_pairs(re.split(r"[\s,;|]", line))
        ]
        body = [number for number, row in enumerate(rows) if len(row) >= 2 and len(usual - row) <= 1]
        first_whole = next((number for number in body if usual <= rows[number]), body[0])
        body = [number for number in body if all(number > line for line in named if line < first_whole)]
        cells = list(split_lines([lines[number] for number in body], self._separator))
        self._first_line, self._width = body[0], max(map(len, cells))
        numeric = sorted(set().union(*(rows[number] for number in body)))
        self.headings = self._headings(lines[: self._first_line], last_number=numeric[-1])
        self.numeric = [index for index in numeric if index < len(self.headings)]
        self._decimal: str | None = None

    def read(self, columns: list[int]) -> np.ndarray:
        """(columns, points) of numbers, with NaN where one is missing. The first two are x and y."""
        chunks, number = [], self._first_line + 1
        with open_text(self._file) as text:
            for _ in range(self._first_line):
                text.readline()
            while lines := text.readlines(CHUNK_CHARACTERS):
                plain = self._read_plain(lines, columns)
                chunks.append(self._read_cells(lines, number, columns) if plain is None else plain)
                number += len(lines)
        return np.concatenate(chunks).T

    def _read_plain(self, lines: list[str], columns: list[int]) -> np.ndarray | None:
        """The columns, if every row is whole and they hold plain numbers. This is ten times as fast."""
        text, separator = "".join(lines), self._separator
        cells = text.count(separator) + len(lines) if separator else len(text.split())
        if cells != len(lines) * len(self.headings) or _NOT_A_POINT.match(lines[-1]):
            return None
        # Where semicolons separate the cells, a point may group thousands, so plain numbers need a look too.
        if (self._decimal == "," or (separator == ";" and not self._decimal)) and "." in text:
            return None
        if self._decimal == ",":
            text = text.replace(",", ".")
        if separator and max(columns) == len(self.headings) - 1:
            text = text.replace(f"{separator}\n", f"{separator}nan\n")
        with suppress(ValueError):
            return np.loadtxt(
                text.splitlines(), delimiter=separator, usecols=columns, comments=None, quotechar='"', ndmin=2
            )
        return None

    def _read_cells(self, lines: list[str], first: int, columns: list[int]) -> np.ndarray:
        rows = {}
        for number, row in enumerate(split_lines(lines, self._separator), first):
            if _NOT_A_POINT.match(lines[number - first]):
                continue
            if any(cell.strip() for cell in row[len(self.headings) :]):
                raise InputError(
                    f"Line {number} of {self._file} has more values than the table has columns. Put numbers "
                    "that hold the separator in quotes."
                )
            rows[number] = [row[column] if column < len(row) else "" for column in columns]
        cells = set(chain.from_iterable(rows.values()))
        heights = (row[-1] for row in rows.values())
        self._decimal = self._decimal or decimal_mark(self._file, self._separator, cells, heights)
        numbers = {cell: parse_number(cell, self._decimal or ".") for cell in cells}
        points = []
        for number, row in rows.items():
            values = [numbers[cell] for cell in row]
            if all(value is None or value != value for value in values[:2]):
                continue  # A blank row, a remark or a repeated heading.
            if None in values:
                word = row[values.index(None)].strip()[:30]
                raise InputError(
                    f"Line {number} of {self._file} has {word!r} for a number. Correct or clear it."
                )
            points.append(values)
        return np.array(points, np.float64).reshape(-1, len(columns))

    def _headings(self, lines: list[str], last_number: int) -> list[str]:
        lines = [re.sub(r"^\s*(#|//|%)+\s*", "", line) for line in lines]
        if self._separator is None:  # "x (m)" is one heading, and a comment may have commas.
            lines = [re.sub(r"\s+(?=[(\[])", "", line).replace(",", " ") for line in lines]
        rows = [row for row in split_lines(lines, self._separator) if any(cell.strip() for cell in row)]
        named = [index for index, row in enumerate(rows) if axis_pairs(row)]
        if not named:
            return (
                rows[-1]
                if rows and len(rows[-1]) == self._width and all(rows[-1][1 : last_number + 1])
                else [""] * self._width
            )
        if len(named) > 1 and any(re.match(r"\s*degrees?_", cell) for cell in rows[named[-1]]):
            named.pop()  # A row of units, such as degrees_east, names axes too.
        headings = rows[named[-1]]
        for units in rows[named[-1] + 1 :]:
            if len(units) == len(headings) and not any(re.search(r"\d", unit) for unit in units):
                headings = [f"{heading} {unit}" for heading, unit in zip(headings, units, strict=True)]
        if self._separator in (None, "\t") and len(headings) == self._width - 1 == last_number:
            headings = ["", *headings]  # R gives its row names no heading.
        return [heading.strip() for heading in headings]

    @staticmethod
    def _numeric_cells(lines: list[str], separator: str | None) -> list[set[int]]:
        """For each line, the indices of its cells that are numbers."""

        def is_number(cell: str) -> bool:
            return (
                any(map(str.isdigit, cell))
                and any(parse_number(cell, mark) is not None for mark in ".,")
                and not cell.endswith(",")
            )

        return [
            set()
            if _NOT_A_POINT.match(line)
            else {index for index, cell in enumerate(row) if is_number(cell)}
            for line, row in zip(lines, split_lines(lines, separator), strict=True)
        ]


def decimal_mark(
    file: RasterFile, separator: str | None, cells: set[str], heights: Iterable[str]
) -> str | None:
    """The mark that the cells prove, if any. 1,234 alone proves neither."""
    if separator != ";" and not any("," in cell for cell in cells):
        return None
    marked = [cell for cell in cells if "," in cell or "." in cell]
    counts = {mark: sum(parse_number(cell, mark) is not None for cell in marked) for mark in ".,"}
    if counts["."] != counts[","]:
        return max(counts, key=counts.__getitem__)
    mark = "." if separator == ";" and not any("," in cell for cell in marked) else ","
    doubtful = next((cell for cell in marked if mark in cell and parse_number(cell) is not None), None)
    if doubtful is None:
        return None
    # Other numbers may show that thousands are not grouped, but each column has a format of its own.
    may_group = (separator, mark) != (";", ",") and _may_be_grouped(set(heights), mark)
    if separator != "," and any(map(_UNGROUPED.search, cells)) and not may_group:
        return mark
    raise InputError(
        f"In {file}, {doubtful.strip()} may have a mark for decimals or thousands. Save the table "
        "with commas between the columns, decimal points, and no grouping."
    )


def _may_be_grouped(column: set[str], mark: str) -> bool:
    """Whether a column's numbers would all be heights if the mark grouped thousands."""
    marked = [parse_number(cell, mark) or 0 for cell in column if mark in cell]
    is_low = bool(marked) and max(map(abs, marked)) < _HIGHEST_THOUSANDS
    return is_low and not any(map(_UNGROUPED.search, column))


def split_lines(lines: Iterable[str], separator: str | None) -> Iterable[list[str]]:
    """One row for each line, even if a quote is left open."""
    for line in lines:
        line = line[:10_000].strip().replace("\t", " ") if separator is None else line[:10_000]
        yield next(csv.reader([line], delimiter=separator or " ", skipinitialspace=True))
