"""OpenEXR heightmaps, which need the `exr` extra."""

import math
from pathlib import Path

import numpy as np

from hexterra.errors import InputError, import_extra
from hexterra.terrain.reading.color import decode_color
from hexterra.terrain.reading.grid import Grid
from hexterra.terrain.reading.job import Job
from hexterra.terrain.reading.stored import as_float32, in_metres, without_voids

_MAX_SAMPLES = 16385**2  # The library decodes a whole file at once.


def open_exr(path: Path, job: Job) -> Grid:
    """The heights in an EXR file's only channel, its named one, or its grey."""
    channels = _channels(path)
    names = [name for name in channels if name != "A"] or ["A"]
    if job.options.band in channels:
        names = [str(job.options.band)]
    elif job.options.band is None and {"R", "G", "B"} <= set(names):
        names = ["R", "G", "B"]
    elif job.options.band is not None or len(names) > 1:
        raise InputError(f"{path} has the channels {', '.join(channels)}; name the heights with --band.")
    planes = [channels[name] for name in names]

    def read(rows: slice, columns: slice) -> np.ndarray:
        values = as_float32(np.stack([plane[rows, columns] for plane in planes]))
        return values if len(planes) == 3 else values[0]

    grid = Grid(shape=planes[0].shape, read=read)
    if len(planes) == 3:
        grid = decode_color(grid, job, str(path))
    return in_metres(without_voids(grid, job), job, None)


def _channels(path: Path) -> dict[str, np.ndarray]:
    exr = import_extra("OpenEXR", "exr", f"Reading {path}")
    try:
        with exr.File(str(path), header_only=True) as file:
            first, last = file.header()["dataWindow"]
            samples = math.prod(int(n) + 1 for n in last - first) * len(file.header()["channels"])
        if samples <= _MAX_SAMPLES:
            channels = exr.File(str(path), separate_channels=True).channels()
            return {name: channel.pixels for name, channel in channels.items()}
    except (RuntimeError, ValueError, IndexError) as error:
        raise InputError(f"{path} is damaged or cut short. Fetch or export it again.") from error
    raise InputError(
        f"{path} has {samples:,} samples, and the limit for EXR is {_MAX_SAMPLES:,}. Export a float TIFF."
    )
