"""Heightmaps without a header, as Unity and Unreal save them."""

import math
from pathlib import Path

import numpy as np

from hexterra.errors import InputError
from hexterra.terrain.reading.dataset import SourceDataset
from hexterra.terrain.reading.grid import as_float32, length
from hexterra.terrain.reading.job import ReadJob
from hexterra.terrain.reading.options import RAW_ENCODINGS

RAW_SUFFIXES = {".raw": None, ".r8": "uint8", ".r16": "uint16", ".r32": "float32", ".f32": "float32"}
_SAMPLE_BYTES = 2**20


def is_raw(path: Path, job: ReadJob) -> bool:
    """Whether the user says that the file has no header, or its name does and none lies beside it."""
    if job.options.shape or job.options.byte_order or job.options.encoding in RAW_ENCODINGS:
        return True
    return path.suffix.lower() in RAW_SUFFIXES and not path.with_suffix(".hdr").exists()


def open_raw(path: Path, job: ReadJob) -> SourceDataset:
    """A square grid, unless the options give its shape."""
    size = path.stat().st_size
    count = min(size, _SAMPLE_BYTES) // 4 * 4
    sample = np.fromfile(path, np.uint8, count, offset=(size - count) // 8 * 4)
    dtype = _stored_type(path, size, sample, job)
    side = max(round(math.sqrt(size / dtype.itemsize)), 2)
    shape = job.options.shape or (side, side)
    if size != (expected := shape[0] * shape[1] * dtype.itemsize):
        raise InputError(
            f"{path} has {size:,} bytes, but {shape[0]} × {shape[1]} posts of {dtype.name} take "
            f"{expected:,}. If it is whole, give its --shape ROWS,COLUMNS, or its --encoding, such as uint8."
        )
    if dtype.itemsize > 1:
        dtype = _with_order_and_sign(sample, dtype, job)

    def read(_: list[int], rows: slice, columns: slice) -> np.ndarray:
        count, offset = length(rows) * shape[1], rows.start * shape[1] * dtype.itemsize
        try:
            values = np.fromfile(path, dtype, count, offset=offset)
            return values.reshape(1, length(rows), shape[1])[..., columns]
        except (OSError, ValueError) as error:
            raise InputError(f"{path} changed while it was being read. Try again.") from error

    order = "big-endian " if dtype.str[0] == ">" else "little-endian " if dtype.itemsize > 1 else ""
    if not (job.options.shape and job.options.encoding and job.options.byte_order):
        job.note(
            f"With no header, it was read as {shape[0]} × {shape[1]} posts of {order}{dtype.name}, with "
            f"row 0 in the {'south' if job.options.flip else 'north'} "
            "(--shape, --byte-order, --encoding, --flip)."
        )
    white = np.iinfo(dtype).max if dtype.kind == "u" else None
    return SourceDataset(name=str(path), shape=shape, read=read, dtype=dtype, white=white)


def _stored_type(path: Path, size: int, sample: np.ndarray, job: ReadJob) -> np.dtype:
    if job.options.encoding in RAW_ENCODINGS:
        return np.dtype(job.options.encoding)
    if named := RAW_SUFFIXES.get(path.suffix.lower()):
        return np.dtype(named)
    if job.options.shape:
        return np.dtype({1: "uint8", 4: "float32"}.get(round(size / math.prod(job.options.shape)), "uint16"))
    # A square of 16 bits never takes a square number of bytes. A square of bytes or floats does, and so does
    # an oblong of 16 bits, so the values must tell.
    if math.isqrt(size) ** 2 == size:
        if size % 2 or _are_bytes(sample):
            return np.dtype("uint8")
        if _are_floats(sample.view("<f4")) or _are_floats(sample.view(">f4")):
            return np.dtype("float32")
    return np.dtype("uint16")


def _are_bytes(sample: np.ndarray) -> bool:
    """In wider numbers, a byte is more like the same byte of the next number than like the byte beside it."""
    one, two, four = (np.abs(sample[lag:] - sample[:-lag].astype(int)).sum() for lag in (1, 2, 4))
    is_doubled = np.ptp(sample) > 0 and (sample[::2] == sample[1::2]).all()  # 8 bits saved as 16.
    return bool(one <= 1.1 * min(two, four) and not is_doubled)


def _are_floats(values: np.ndarray) -> bool:
    """Other bytes, read as floats, have sizes from 10⁻³⁸ to 10³⁸. Marks for no data are left out."""
    sizes = np.abs(as_float32(values))
    sizes = sizes[(sizes > 0) & (sizes < 1e38)]
    return bool(sizes.size and np.mean((sizes > 1e-7) & (sizes < 1e6)) > 0.9)


def _with_order_and_sign(sample: np.ndarray, dtype: np.dtype, job: ReadJob) -> np.dtype:
    """In the wrong byte order, ground turns to noise. With the wrong sign, it leaps at zero."""
    little, big = sample.view(dtype.newbyteorder("<")), sample.view(dtype.newbyteorder(">"))
    is_big = _roughness(big) < 0.5 * _roughness(little)
    if dtype.kind == "f" and _are_floats(big) != _are_floats(little):
        is_big = _are_floats(big)
    values = {"big": big, "little": little}[job.options.byte_order or ("big" if is_big else "little")]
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
