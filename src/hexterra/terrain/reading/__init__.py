"""Elevation files and arrays, turned into a `Raster`: metres on a north-up grid."""

import hashlib
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from hexterra.errors import InputError
from hexterra.files.atomic import StrPath
from hexterra.terrain.georeference import Georeference, is_geographic
from hexterra.terrain.raster import Raster


def _pair(cell_size: Any) -> tuple[float, float]:
    dx, dy = np.broadcast_to(cell_size, 2)
    return float(dx), float(dy)


def array_raster(heights: Any, cell_size: Any = None) -> Raster:
    """Heights in metres, row 0 north."""
    grid = np.ma.filled(np.ma.array(heights, np.float32, copy=True), np.nan)
    return Raster(shape=grid.shape, cell_size=_pair(cell_size or 30.0), read_rows=lambda a, b: grid[a:b])


def open_raster(
    source: StrPath,
    *,
    cell_size: Any = None,
    height_range: tuple[float, float] | None = None,
    nodata: float | None = None,
    encoding: str | None = None,
) -> Raster:
    """An elevation file."""
    import rasterio

    def dataset() -> Any:
        with warnings.catch_warnings(action="ignore"):
            try:
                return rasterio.open(source)
            except OSError as error:
                raise InputError(f"Cannot read {source}: {error}") from error

    with dataset() as file:
        shape, transform, crs = file.shape, file.transform, file.crs
    place, gain, low = None, 1.0, 0.0
    if crs:
        centre = transform * (shape[1] / 2, shape[0] / 2)
        units = (1.0, 1.0)
        if is_geographic(crs.wkt):
            units = (1 / (111_400 * float(np.cos(np.radians(centre[1])))), 1 / 110_850)
        place = Georeference(crs=crs.wkt, centre=centre, units_per_m=units)
        cell_size = cell_size or (transform.a / units[0], -transform.e / units[1])
    else:
        cell_size = cell_size or 20_000 / max(shape)
        low, high = height_range or (0.0, 2500.0)
        gain = (high - low) / 65535

    def read_rows(start: int, stop: int) -> np.ndarray:
        with rasterio.Env(GDAL_CACHEMAX=64), dataset() as file:
            rows = file.read(1, window=((start, stop), (0, shape[1])), masked=True, out_dtype="float32")
        rows = rows.filled(np.nan)
        rows[rows == nodata] = np.nan
        return rows * np.float32(gain) + np.float32(low)

    stat = Path(source).stat()
    key = (Path(source).resolve(), stat.st_size, stat.st_mtime_ns, cell_size, height_range, nodata, encoding)
    return Raster(
        shape=shape,
        cell_size=_pair(cell_size),
        read_rows=read_rows,
        georeference=place,
        fingerprint=hashlib.sha256(repr(key).encode()).hexdigest()[:32],
        name=str(source),
    )
