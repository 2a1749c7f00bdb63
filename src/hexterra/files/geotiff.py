"""Encode an array as a GeoTIFF."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hexterra.errors import InputError
from hexterra.files.atomic import StrPath

TIFF_SUFFIXES = (".tif", ".tiff")


class MapGrid(NamedTuple):
    """A CRS as WKT, and two rows of the matrix that takes (column, row, 1) of a pixel's corner into it."""

    crs: str | None
    transform: tuple[float, ...]


def check_geotiff_name(path: StrPath) -> None:
    """Refuse a name that promises another format."""
    if Path(path).suffix.lower() not in TIFF_SUFFIXES:
        raise InputError(f"Cannot write {path}: the heights are saved as a GeoTIFF; end the name in .tif.")


def geotiff_bytes(
    values: np.ndarray,
    grid: MapGrid,
    unit: str | None = None,
    has_data: np.ndarray | None = None,
    **profile: Any,
) -> bytes:
    """Encode (H, W) or (H, W, bands). `profile` holds more of rasterio's options for a new file."""
    from rasterio import Affine, Env, MemoryFile

    bands = np.atleast_3d(values).transpose(2, 0, 1)
    profile |= dict(zip(("count", "height", "width"), bands.shape, strict=True))
    profile |= {"dtype": values.dtype, "crs": grid.crs, "transform": Affine(*grid.transform), "tiled": True}
    profile |= {"compress": "deflate", "zlevel": 1, "predictor": 3 if values.dtype.kind == "f" else 2}
    with Env(GDAL_TIFF_INTERNAL_MASK=True), MemoryFile() as memory:
        with memory.open(driver="GTiff", **profile) as file:
            file.write(bands)
            if has_data is not None and not has_data.all():
                file.write_mask(has_data)
            if unit is not None:
                file.units = [unit] * len(bands)
        return bytes(memory.getbuffer())
