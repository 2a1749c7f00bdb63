"""The raster formats that engines import, besides PNG. Each is written a strip at a time, from the north."""

import struct
from typing import BinaryIO

import numpy as np

WHITE = 65535


def to_16_bits(heights_m: np.ndarray, height_range: tuple[float, float]) -> np.ndarray:
    """The heights as levels from black to white."""
    low, high = height_range
    levels = (np.asarray(heights_m, np.float64) - low) * (WHITE / (high - low))
    return np.rint(np.clip(levels, 0, WHITE)).astype(np.uint16)


class RawWriter:
    """16 bits, little-endian, with no header."""

    def __init__(self, file: BinaryIO, height: int, *, south_first: bool = False) -> None:
        self._file, self._rows_left, self._south_first = file, height, south_first

    def write(self, levels: np.ndarray) -> None:
        """Add (H, W) uint16."""
        self._rows_left -= len(levels)
        if self._south_first:
            self._file.seek(self._rows_left * levels[0].nbytes)
            levels = levels[::-1]
        self._file.write(levels.astype("<u2").tobytes())


class ExrWriter:
    """OpenEXR with one float32 channel, R, in uncompressed scanlines.

    The OpenEXR package writes only whole images, and is not installed by default.
    """

    def __init__(self, file: BinaryIO, shape: tuple[int, int]) -> None:
        height, width = shape
        self._file, self._rows_written = file, 0
        self._scanline = np.dtype([("row", "<i4"), ("bytes", "<i4"), ("values", "<f4", (width,))])
        window = struct.pack("<4i", 0, 0, width - 1, height - 1)
        float_channel = struct.pack("<4i", 2, 0, 1, 1)  # Its type, flags, and sampling in x and y.
        attributes = [
            ("channels", "chlist", b"R\0" + float_channel + b"\0"),
            ("compression", "compression", b"\0"),
            ("dataWindow", "box2i", window),
            ("displayWindow", "box2i", window),
            ("lineOrder", "lineOrder", b"\0"),
            ("pixelAspectRatio", "float", struct.pack("<f", 1)),
            ("screenWindowCenter", "v2f", struct.pack("<2f", 0, 0)),
            ("screenWindowWidth", "float", struct.pack("<f", 1)),
        ]
        file.write(struct.pack("<2i", 20000630, 2))  # The magic number and the version.
        for name, kind, value in attributes:
            file.write(f"{name}\0{kind}\0".encode() + struct.pack("<i", len(value)) + value)
        file.write(b"\0")
        offsets = file.tell() + 8 * height + self._scanline.itemsize * np.arange(height, dtype=np.int64)
        file.write(offsets.astype("<u8").tobytes())

    def write(self, values: np.ndarray) -> None:
        """Add (H, W) float32."""
        scanlines = np.empty(len(values), self._scanline)
        scanlines["row"] = self._rows_written + np.arange(len(values))
        scanlines["bytes"] = 4 * values.shape[1]
        scanlines["values"] = values
        self._file.write(scanlines.tobytes())
        self._rows_written += len(values)
