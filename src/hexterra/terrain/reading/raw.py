"""Heightmaps without a header, as Unity and Unreal save them."""

import math
from pathlib import Path

import numpy as np

from hexterra.errors import InputError
from hexterra.terrain.reading.grid import Grid, length
from hexterra.terrain.reading.job import Job
from hexterra.terrain.reading.options import RAW_ENCODINGS
from hexterra.terrain.reading.stored import as_float32, in_metres, without_voids

RAW_SUFFIXES = {".raw": None, ".r8": "uint8", ".r16": "uint16", ".r32": "float32", ".f32": "float32"}


def is_raw(path: Path, job: Job) -> bool:
    """Whether the user says that the file has no header, or its name does and none lies beside it."""
    if job.options.shape or job.options.byte_order or job.options.encoding in RAW_ENCODINGS:
        return True
    return path.suffix.lower() in RAW_SUFFIXES and not path.with_suffix(".hdr").exists()


def open_raw(path: Path, job: Job) -> Grid:
    """A headerless file's heights: a square of 16-bit levels, unless the options or its name differ."""
    size = path.stat().st_size
    dtype = _stored_type(path, size, job)
    side = max(round(math.sqrt(size / dtype.itemsize)), 2)
    shape = job.options.shape or (side, side)
    if size != (expected := shape[0] * shape[1] * dtype.itemsize):
        raise InputError(
            f"{path} has {size:,} bytes, but {shape[0]} × {shape[1]} posts of {dtype.name} take "
            f"{expected:,}. If it is whole, give its --shape ROWS,COLUMNS, or its --encoding, such as uint8."
        )
    if dtype.itemsize > 1:
        dtype = _refined(path, size, dtype, job)

    def read(rows: slice, columns: slice) -> np.ndarray:
        count, offset = length(rows) * shape[1], rows.start * shape[1] * dtype.itemsize
        try:
            return as_float32(
                np.fromfile(path, dtype, count, offset=offset).reshape(-1, shape[1])[:, columns]
            )
        except (OSError, ValueError) as error:
            raise InputError(f"{path} changed while it was being read. Try again.") from error

    order = "big-endian " if dtype.str[0] == ">" else "little-endian " if dtype.itemsize > 1 else ""
    if not (job.options.shape and job.options.encoding and job.options.byte_order):
        job.note(
            f"With no header, it was read as {shape[0]} × {shape[1]} posts of {order}{dtype.name} "
            "(--shape, --byte-order, --encoding)."
        )
    grid = Grid(shape=shape, read=read, white=np.iinfo(dtype).max if dtype.kind == "u" else None)
    return in_metres(without_voids(grid, job), job, None)


def _stored_type(path: Path, size: int, job: Job) -> np.dtype:
    named = (
        job.options.encoding
        if job.options.encoding in RAW_ENCODINGS
        else RAW_SUFFIXES.get(path.suffix.lower())
    )
    if named:
        return np.dtype(named)
    if job.options.shape:
        return np.dtype({1: "uint8", 4: "float32"}.get(round(size / math.prod(job.options.shape)), "uint16"))
    # An even square of bytes might also be floats, or an oblong of 16 bits. An odd one cannot.
    return np.dtype("uint8" if size % 2 and math.isqrt(size) ** 2 == size else "uint16")


def _refined(path: Path, size: int, dtype: np.dtype, job: Job) -> np.dtype:
    """The type with its byte order and sign. Read wrongly, ground turns to noise or leaps at zero."""
    count = min(size // dtype.itemsize, 2**18)
    middle = (size // dtype.itemsize - count) // 2 * dtype.itemsize
    little = np.fromfile(path, dtype.newbyteorder("<"), count, offset=middle)
    big = little.view(dtype.newbyteorder(">"))
    order = job.options.byte_order or ("big" if _roughness(big) < 0.5 * _roughness(little) else "little")
    values = big if order == "big" else little
    if dtype.kind == "u" and job.options.encoding is None:
        signed = values.view(values.dtype.str.replace("u", "i"))
        if signed.min() < -1 and signed.max() > 0 and np.abs(signed.astype(int)).max() < 2**14:
            return signed.dtype  # Unsigned, these would be near black and near white with nothing between.
    return values.dtype


def _roughness(values: np.ndarray) -> float:
    """The mean step between neighbours against the spread, in ranks, so that wild floats do no harm."""
    floats = as_float32(values)
    ranks = np.searchsorted(np.sort(floats[:: len(floats) // 4096 + 1]), floats)
    return float(np.abs(np.diff(ranks)).mean() / max(ranks.std(), 1e-9))
