"""Heights from a picture's channels: grey, Terrain-RGB or Terrarium. Photographs are refused."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from hexterra.errors import InputError
from hexterra.terrain.reading.grid import Grid
from hexterra.terrain.reading.job import Job
from hexterra.terrain.reading.options import COLOR_ENCODINGS

# Metres = step × (65536 red + 256 green + blue − zero), as (step, zero).
_PACKINGS = {"terrain-rgb": (0.1, 100_000), "terrarium": (1 / 256, 128 * 65536)}
# The reds that the Earth's heights give, from the deepest trench to Everest.
_REDS = {"terrain-rgb": (0, 2), "terrarium": (84, 162)}
_WEB_MERCATOR_WIDTH_M = 2 * np.pi * 6_378_137


def decode_color(grid: Grid, job: Job, name: str) -> Grid:
    """One value for each post of a grid of red, green and blue."""
    encoding = job.options.encoding
    if encoding not in COLOR_ENCODINGS:
        samples = grid.samples(across=2)
        pixels = np.concatenate([sample.reshape(3, -1) for sample in samples], axis=1)
        pixels = pixels[:, np.isfinite(pixels).all(axis=0) & pixels.any(axis=0)]
        if _is_grey(pixels, grid):
            return grid.map(lambda rgb: rgb[1])
        if np.ptp(pixels[0]) > 0 and not pixels[1:].any():
            return grid.map(lambda rgb: rgb[0])  # As game engines save a single channel.
        encoding = _packing(samples, pixels) if grid.white == 255 and not grid.lossy else None
        if encoding is None:
            raise InputError(
                f"{name} is a colour picture, such as a photograph or a tinted map, and not heights. "
                "Give an elevation file, or name how this one holds heights: --encoding "
                + ", ".join(COLOR_ENCODINGS)
                + "."
            )
        job.note(f"The colours were decoded as {encoding} (--encoding).")
    if encoding == "grey":
        return grid.map(lambda rgb: rgb.mean(axis=0))
    if grid.white != 255:
        raise InputError(f"{name} is not an 8-bit picture, so it cannot be {encoding}; leave out --encoding.")
    heights = replace(grid.map(lambda rgb: _unpack(rgb, encoding)), white=None)
    return heights if heights.transform else _on_web_map(heights, job, name)


def _is_grey(pixels: np.ndarray, grid: Grid) -> bool:
    if pixels.size == 0:
        return True
    # Lossy formats and colour profiles tint grey by a level or two.
    tolerance = 0.012 * (grid.white or np.abs(pixels).max())
    return bool(np.mean(np.ptp(pixels, axis=0) <= tolerance) > 0.99)


def _packing(samples: list[np.ndarray], pixels: np.ndarray) -> str | None:
    # From one pixel to the next, a photograph's channels brighten together. A number's digits do not.
    steps = np.concatenate([np.diff(sample[1:]).reshape(2, -1) for sample in samples], axis=1)
    green, blue = np.nan_to_num(steps).astype(np.float64)
    if green @ blue > 0.5 * np.sqrt((green @ green) * (blue @ blue)) and len(green) > 100:
        return None
    for encoding, (low, high) in _REDS.items():
        if np.mean((low <= pixels[0]) & (pixels[0] <= high)) > 0.999:
            return encoding
    return None


def _unpack(rgb: np.ndarray, encoding: str) -> np.ndarray:
    step, zero = _PACKINGS[encoding]
    number = rgb[0] * 65536 + rgb[1] * 256 + rgb[2]  # 24 bits, which float32 holds exactly.
    number[number == 0] = np.nan
    return (number - zero) * np.float32(step)


def _on_web_map(grid: Grid, job: Job, name: str) -> Grid:
    """The tile in its place, if its path ends in zoom, column and row."""
    from affine import Affine
    from rasterio.crs import CRS

    found = re.search(r"(?<!\d)(\d\d?)([-_/\\])(\d+)\2(\d+)(@2x)?\.\w+$", str(Path(name).absolute()))
    if found is None or int(found[1]) > 24 or max(int(found[3]), int(found[4])) >= 2 ** int(found[1]):
        return grid
    job.note("The file's name was read as a web map tile's zoom, column and row.")
    side_m = _WEB_MERCATOR_WIDTH_M / 2 ** int(found[1])
    west, north = (
        int(found[3]) * side_m - _WEB_MERCATOR_WIDTH_M / 2,
        _WEB_MERCATOR_WIDTH_M / 2 - int(found[4]) * side_m,
    )
    transform = Affine(side_m / grid.shape[1], 0, west, 0, -side_m / grid.shape[0], north)
    return replace(grid, transform=transform, crs=CRS.from_epsg(3857).wkt)
