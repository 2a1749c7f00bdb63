"""Numbers in text, as programs and spreadsheets write them."""

import io
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from hexterra.terrain.reading.raster_file import RasterFile

CHUNK_CHARACTERS = 2**21

# The words for a missing value in C, Python, R, GIS programs and spreadsheets.
_MISSING = re.compile(
    r"(?i)|[-*?]|[+-]?nan(\(\w*\))?|[+-]?1\.#\w+|n/?a|#[\w/]+[!?]?|null|none|no ?data|\\n|<na>"
)
_NUMBERS = {
    ".": re.compile(r"[+-]?(\d*|[1-9]\d{0,2}([,\s'’]\d{3})+)(\.\d*)?([eE][+-]?\d+)?"),
    ",": re.compile(r"[+-]?(\d*|[1-9]\d{0,2}([.\s'’]\d{3})+)(,\d*)?([eE][+-]?\d+)?"),
}


@contextmanager
def open_text(file: RasterFile) -> Iterator[io.TextIOWrapper]:
    """Yield the file's lines. Bytes that are not of its encoding become U+FFFD."""
    encoding = "utf-16" if file.head()[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    with file.open() as stream, io.TextIOWrapper(stream, encoding, "replace") as text:
        yield text


def parse_number(text: str, decimal: str = ".") -> float | None:
    """A number with this decimal mark and any grouping of thousands. NaN if missing; None for a word."""
    if decimal == ".":
        with suppress(ValueError):
            return float(text)
    text = unicodedata.normalize("NFKC", text).strip().strip("\x1a").replace("−", "-")
    if _NUMBERS[decimal].fullmatch(text):
        text = re.sub(r"[\s'’]", "", text).replace("," if decimal == "." else ".", "").replace(",", ".")
    elif decimal == "," and "." in text and "#" not in text:
        return None
    try:
        return float(text)
    except ValueError:
        return float("nan") if _MISSING.fullmatch(text) else None
