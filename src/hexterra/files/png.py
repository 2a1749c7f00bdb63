"""A fast PNG encoder, which can also write a heightmap that is too large to hold in memory.

Pillow tries several filters on every row, and deflates with zlib. The better of two simple filters and
Intel's ISA-L take a quarter of the time or less. A landscape is a little smaller, and a map a little larger.
"""

import io
import struct
from typing import BinaryIO

import numpy as np
from isal import isal_zlib

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_COLOR_TYPES = {1: 0, 3: 2, 4: 6}  # By the number of channels.
_SUB_FILTER, _UP_FILTER = 1, 2  # Each byte is stored less that of the pixel to its left, or above it.
_SAMPLED = np.s_[:, ::13]  # The bytes that choose a row's filter. The step is prime, to meet every channel.


class PngWriter:
    """Writes a picture of `height` rows a strip at a time, from the top. The last row ends the file."""

    def __init__(self, file: BinaryIO, height: int) -> None:
        self._file, self._height, self._rows_written = file, height, 0
        self._compressor = isal_zlib.compressobj(2)

    def write(self, pixels: np.ndarray) -> None:
        """Add rows of uint8 or uint16: grey (H, W), RGB (H, W, 3) or RGBA (H, W, 4)."""
        height, width, channels = np.atleast_3d(pixels).shape
        if self._rows_written == 0:
            self._file.write(_SIGNATURE)
            depth_and_type = 8 * pixels.itemsize, _COLOR_TYPES[channels]
            self._chunk(b"IHDR", struct.pack(">IIBBBBB", width, self._height, *depth_and_type, 0, 0, 0))
        rows = np.ascontiguousarray(pixels, pixels.dtype.newbyteorder(">")).view(np.uint8).reshape(height, -1)
        pixel_bytes = channels * pixels.itemsize
        filtered = np.empty((height, 1 + rows.shape[1]), np.uint8)
        filtered[:, 0] = _SUB_FILTER
        filtered[:, 1:] = rows
        filtered[:, 1 + pixel_bytes :] -= rows[:, :-pixel_bytes]
        # A map's rows often repeat the one above. The filter that leaves more zeros wins.
        less_above, less_left = np.diff(rows[_SAMPLED], axis=0), filtered[1:, 1:][_SAMPLED]
        up = 1 + np.flatnonzero(np.count_nonzero(less_above, axis=1) <= np.count_nonzero(less_left, axis=1))
        filtered[up, 0], filtered[up, 1:] = _UP_FILTER, rows[up] - rows[up - 1]
        self._rows_written += height
        data = self._compressor.compress(filtered.data)
        if self._rows_written == self._height:
            self._chunk(b"IDAT", data + self._compressor.flush())
            self._chunk(b"IEND", b"")
        elif data:
            self._chunk(b"IDAT", data)

    def _chunk(self, kind: bytes, data: bytes) -> None:
        self._file.write(len(data).to_bytes(4) + kind + data + isal_zlib.crc32(kind + data).to_bytes(4))


def png_bytes(pixels: np.ndarray) -> bytes:
    """The content of a PNG file."""
    PngWriter(file := io.BytesIO(), len(pixels)).write(pixels)
    return file.getvalue()
