"""Checks for the damage that GDAL would read as zeros, or find only after much time or memory."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from hexterra.errors import InputError

_LARGE_BLOCK_BYTES = 2**27
_BEST_COMPRESSION = 200
_ASCII_HEADER = re.compile(rb"(\s*(ncols|nrows|[xy]llc\w+|cellsize|d[xy]|nodata\w*)\s+\S+)*", re.IGNORECASE)
_ASCII_VOIDS = (b"#qnan", b"#inf", b"#ind", b"nan", b"null", b"inf")
_ASCII_NUMBER = b"0123456789+-.,e \t\r\n\x1a"


def check_whole(file: Any, name: str) -> None:
    """Refuse a rasterio dataset whose header promises more than its file holds."""
    if not file.files or not (path := Path(file.files[0])).is_file():
        return
    if file.driver == "AAIGrid":
        _check_ascii(path, file.shape, name)
    size = path.stat().st_size
    post_bytes = 4 if file.dtypes[0].startswith("complex") else np.dtype(file.dtypes[0]).itemsize
    block_rows, block_columns = file.block_shapes[0]
    needed = 0
    if file.driver == "GTiff":
        last = f"{(file.width - 1) // block_columns}_{(file.height - 1) // block_rows}"
        needed = sum(
            int(file.get_tag_item(f"BLOCK_{item}_{last}", "TIFF", 1) or 0) for item in ("OFFSET", "SIZE")
        )
    elif _is_uncompressed(file, path):
        needed = file.width * file.height * file.count * post_bytes
    if (block_bytes := block_rows * block_columns * post_bytes) > _LARGE_BLOCK_BYTES:
        needed = max(needed, block_bytes // _BEST_COMPRESSION)
    if size < needed:
        raise InputError(
            f"{name} is damaged or cut short: its {file.height:,} × {file.width:,} posts need at least "
            f"{needed:,} bytes, and it has {size:,}. Fetch or export it again."
        )


def _check_ascii(path: Path, shape: tuple[int, int], name: str) -> None:
    """GDAL reads a word as 0, and shears the grid if a value is missing or spare."""
    count = 0
    with path.open("rb") as stream:
        header = _ASCII_HEADER.match(stream.read(4096))
        stream.seek(header.end() if header else 0)
        while text := (stream.read(2**22) + stream.readline(2**24)).lower():
            filled = np.frombuffer(b" " + text, np.uint8) > ord(" ")
            count += int(np.count_nonzero(filled[1:] > filled[:-1]))
            for void in _ASCII_VOIDS if text.translate(None, _ASCII_NUMBER) else ():
                text = text.replace(void, b"")
            if stray := text.translate(None, _ASCII_NUMBER)[:1]:
                word = next((word for word in text.split() if stray in word), stray)[:20].decode(
                    errors="replace"
                )
                raise InputError(f"{name} holds {word!r} among its heights. Write voids as the NODATA_value.")
    if count != shape[0] * shape[1]:
        raise InputError(
            f"{name} is damaged or cut short: its header promises {shape[0]:,} × {shape[1]:,} values, with "
            f"spaces between, and it has {count:,}. Fetch or export it again."
        )


def _is_uncompressed(file: Any, path: Path) -> bool:
    if file.driver == "netCDF":
        with path.open("rb") as stream:
            return stream.read(3) == b"CDF"  # The classic format; version 4 is HDF5, which checks itself.
    return file.driver in ("ENVI", "EHdr", "BT", "Terragen") and path.suffix != ".gz"
