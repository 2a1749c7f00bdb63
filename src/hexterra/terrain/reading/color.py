"""Heights from a picture's channels: grey, or packed as in Terrain-RGB. Photographs are refused."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from hexterra.errors import InputError
from hexterra.terrain.crs import EARTH_RADIUS_M, is_geographic
from hexterra.terrain.reading.grid import Grid
from hexterra.terrain.reading.job import ReadJob
from hexterra.terrain.reading.options import COLOR_ENCODINGS
from hexterra.terrain.reading.scale import SampleStatistics

# Metres = base + step × (65536 red + 256 green + blue), as (base, step).
_PACKINGS = {"terrain-rgb": (-10_000.0, 0.1), "terrarium": (-32_768.0, 1 / 256)}
# The reds that the Earth's heights give, from the deepest trench to Everest.
_REDS = {"terrain-rgb": (0, 2), "terrarium": (84, 162)}
_POSSIBLE_M = (-12_000, 22_000)  # From the Challenger Deep to Olympus Mons.
# Terrain-RGB is made for land. Small numbers, packed with another base and step, read as a deep sea in it.
_LAND_M = (-500, 8900)
_STEEPEST_MEAN_SLOPE = 2
_WEB_MERCATOR_WIDTH_M = 2 * np.pi * EARTH_RADIUS_M


class NotHeightsError(InputError):
    """The file is a picture of something else."""


def decode_color(grid: Grid, job: ReadJob, name: str) -> Grid:
    """One value for each post of a grid of red, green and blue."""
    options, encoding = job.options, job.options.encoding
    if encoding == "grey":
        return grid.map(lambda rgb: rgb.mean(axis=0))
    is_guessed = encoding not in COLOR_ENCODINGS and not options.is_packed
    if is_guessed:
        samples = grid.samples(across=2)
        pixels = np.concatenate([sample.reshape(3, -1) for sample in samples], axis=1)
        pixels = pixels[:, np.isfinite(pixels).all(axis=0) & pixels.any(axis=0)]
        if _is_grey(pixels, grid):
            return grid.map(lambda rgb: rgb[1])
        if np.ptp(pixels[0]) > 0 and not pixels[1:].any():
            return grid.map(lambda rgb: rgb[0])  # As game engines save a single channel.
        encoding = _packing(samples, pixels) if grid.white == 255 and not grid.lossy else None
        if encoding is None:
            raise NotHeightsError(
                f"{name} is a colour picture, such as a photograph or a tinted map, and not heights. Give an "
                "elevation file, or name how this one holds heights: --encoding "
                f"{', '.join(COLOR_ENCODINGS)}; or --rgb-base and --rgb-step."
            )
        job.note(f"The colours were decoded as {encoding} (--encoding).")
    if grid.white != 255:
        raise InputError(
            f"{name} is not an 8-bit picture, so it holds no packed heights; leave out --encoding."
        )
    base, step = _PACKINGS[encoding] if encoding else (options.rgb_base or 0.0, options.rgb_step or 1.0)
    heights = replace(grid.map(lambda rgb: _unpack(rgb, base, step)), white=None)
    heights = heights if heights.transform else _on_web_map(heights, job, name)
    _check_possible(heights, name, encoding, is_guessed)
    return heights


def _check_possible(heights: Grid, name: str, encoding: str | None, is_guessed: bool) -> None:
    statistics = SampleStatistics.of(heights.samples(across=2), 1)
    is_doubtful = is_guessed and encoding == "terrain-rgb"
    lowest, highest = _LAND_M if is_doubtful else _POSSIBLE_M
    is_on_flat_map = (
        heights.crs is not None and heights.transform is not None and not is_geographic(heights.crs)
    )
    cell_m = abs(heights.affine.determinant) ** 0.5 if is_on_flat_map else np.inf
    if (
        statistics.low < lowest
        or statistics.high > highest
        or (is_doubtful and statistics.rise > _STEEPEST_MEAN_SLOPE * cell_m)
    ):
        raise InputError(
            f"As {encoding or 'it is described'}, {name} would run from {statistics.low:,.0f} to "
            f"{statistics.high:,.0f} m. Give the height of black with --rgb-base and the metres in one "
            "level of blue with --rgb-step"
            + ("; or, if those heights are right, --encoding terrain-rgb." if is_doubtful else ".")
        )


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


def _unpack(rgb: np.ndarray, base: float, step: float) -> np.ndarray:
    number = rgb[0] * 65536 + rgb[1] * 256 + rgb[2]  # 24 bits, which float32 holds exactly.
    if base < -1000:  # Black is then no height that land has, but a pixel that was left empty.
        number[number == 0] = np.nan
    elif base + step * 2**23 > _POSSIBLE_M[1]:  # Japan's GSI tiles are signed, and mark no data with 2²³.
        number[number == 2**23] = np.nan
        number[number > 2**23] -= 2**24
    return (number + np.float32(base / step)) * np.float32(step)


def _on_web_map(grid: Grid, job: ReadJob, name: str) -> Grid:
    """The tile in its place, if its path ends in zoom, column and row."""
    from affine import Affine
    from rasterio.crs import CRS

    found = re.search(r"(?<!\d)(\d\d?)([-_/\\])(\d+)\2(\d+)(@2x)?\.\w+$", str(Path(name).absolute()))
    if found is None or int(found[1]) > 24 or max(int(found[3]), int(found[4])) >= 2 ** int(found[1]):
        return grid
    job.note("The file's name was read as a web map tile's zoom, column and row.")
    side_m = _WEB_MERCATOR_WIDTH_M / 2 ** int(found[1])
    west = int(found[3]) * side_m - _WEB_MERCATOR_WIDTH_M / 2
    north = _WEB_MERCATOR_WIDTH_M / 2 - int(found[4]) * side_m
    transform = Affine(side_m / grid.shape[1], 0, west, 0, -side_m / grid.shape[0], north)
    return replace(grid, transform=transform, crs=CRS.from_epsg(3857).wkt)
