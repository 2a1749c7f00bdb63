"""A fast PNG encoder, for the many frames of a flight or a dataset.

Pillow tries several filters on every row, and deflates with zlib. One fixed filter and Intel's ISA-L
compress a rendered frame as well, in a seventh of the time.
"""

import struct

import numpy as np
from isal import isal_zlib

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_COLOR_TYPES = {1: 0, 3: 2}  # By the number of channels.
_SUB_FILTER = 1  # Each byte is stored less that of the pixel to its left.


def png_bytes(pixels: np.ndarray) -> bytes:
    """The content of a PNG file, for uint8 grey (H, W) or RGB (H, W, 3)."""
    height, width, channels = np.atleast_3d(pixels).shape
    rows = pixels.reshape(height, width * channels)
    filtered = np.empty((height, 1 + width * channels), np.uint8)
    filtered[:, 0] = _SUB_FILTER
    filtered[:, 1:] = rows
    filtered[:, 1 + channels :] -= rows[:, :-channels]
    header = struct.pack(">IIBBBBB", width, height, 8, _COLOR_TYPES[channels], 0, 0, 0)
    data = isal_zlib.compress(filtered.data, 2)
    return b"".join([_SIGNATURE, _chunk(b"IHDR", header), _chunk(b"IDAT", data), _chunk(b"IEND", b"")])


def _chunk(kind: bytes, data: bytes) -> bytes:
    return len(data).to_bytes(4) + kind + data + isal_zlib.crc32(kind + data).to_bytes(4)
