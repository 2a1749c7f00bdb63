"""Write a landscape that lies nowhere on Earth as a GeoTIFF."""

from pathlib import Path

import numpy as np

from hexterra.errors import InputError
from hexterra.files.atomic import StrPath, atomic_write

_LOCAL_METRES = 'LOCAL_CS["Local",UNIT["metre",1],AXIS["Easting",EAST],AXIS["Northing",NORTH]]'


def check_geotiff_name(path: StrPath) -> None:
    """Refuse a name that promises another format."""
    if Path(path).suffix.lower() not in (".tif", ".tiff"):
        raise InputError(f"Cannot write {path}: a landscape is saved as a GeoTIFF; end the name in .tif.")


def write_geotiff(path: StrPath, heights_m: np.ndarray, cell_m: float) -> None:
    """Save float32 heights, row 0 north, on a grid in metres whose origin is their centre."""
    from rasterio import Affine, MemoryFile

    rows, columns = heights_m.shape
    grid = Affine(cell_m, 0, -cell_m * columns / 2, 0, -cell_m, cell_m * rows / 2)
    # Encoded in memory, since GDAL can meet a full disk without raising.
    with MemoryFile() as memory:
        with memory.open(
            driver="GTiff",
            width=columns,
            height=rows,
            count=1,
            dtype="float32",
            crs=_LOCAL_METRES,
            transform=grid,
            tiled=True,
            compress="deflate",
            predictor=3,
            zlevel=1,
        ) as file:
            file.write(heights_m, 1)
            file.units = ["metre"]
        with atomic_write(path) as partial:
            partial.write_bytes(memory.getbuffer())
