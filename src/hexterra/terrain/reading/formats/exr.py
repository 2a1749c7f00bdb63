"""OpenEXR heightmaps, which need the `exr` extra."""

import math
from pathlib import Path

import numpy as np

from hexterra.errors import InputError, import_extra
from hexterra.terrain.reading.dataset import Band, SourceDataset

_MAX_SAMPLES = 16385**2  # The library decodes a whole file at once.
_COLORS = {"R": "red", "G": "green", "B": "blue"}


def open_exr(path: Path) -> SourceDataset:
    """The file's channels, with red, green and blue first. Alpha is left out beside others."""
    channels = _channels(path)
    names = [name for name in dict.fromkeys([*_COLORS, *channels]) if name in channels and name != "A"]
    names = names or ["A"]
    planes = [channels[name] for name in names]
    return SourceDataset(
        name=str(path),
        shape=planes[0].shape,
        read=lambda bands, rows, columns: np.stack([planes[band][rows, columns] for band in bands]),
        bands=tuple(Band(name=name, color=_COLORS.get(name, "")) for name in names),
        has_variables=len(names) > 1,
    )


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
