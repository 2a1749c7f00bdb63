"""Rasters that are already in Python. Their kind is told from their attributes, so no library is imported."""

from typing import Any

import numpy as np

from hexterra.errors import InputError
from hexterra.terrain.reading.dataset import Band, SourceDataset
from hexterra.terrain.reading.raster_file import RasterFile
from hexterra.terrain.reading.vrt import locate


def is_rasterio_dataset(source: Any) -> bool:
    return hasattr(type(source), "read_masks")


def is_data_array(source: Any) -> bool:
    return hasattr(type(source), "coords") and hasattr(type(source), "dtype")


def backing_files(source: Any) -> list[RasterFile]:
    """The local file that an open dataset or a DataArray came from, if there is one."""
    name = None
    if is_rasterio_dataset(source):
        name = getattr(source, "src_dataset", source).name  # A WarpedVRT has no file of its own.
    elif is_data_array(source):
        name = source.encoding.get("source")
    if name and name.startswith("zip"):  # rasterio's own way to name a member.
        name = "/vsizip/" + name.partition("://")[2].replace("!/", "/").replace("!", "/")
    file = locate(name) if name else None
    return [file] if file and file.exists() else []


def as_array(source: Any, name: str) -> np.ndarray:
    """`source` as an array of numbers with two dimensions or more."""
    if hasattr(type(source), "data_vars"):
        variables = ", ".join(map(str, source.data_vars)) or "none"
        raise InputError(
            f"{name} is an xarray Dataset; give one of its variables ({variables}), as dataset[name]."
        )
    try:
        array = np.asanyarray(source)
    except ValueError as error:
        raise InputError(f"The rows of {name.lower()} differ in length; give a rectangular grid.") from error
    if array.ndim < 2 or array.dtype.kind not in "biuf":
        kind = f"{array.dtype} of shape {array.shape}" if array.ndim else f"a {type(source).__name__}"
        raise InputError(
            f"{name} is {kind}; give a 2-D array of numbers. A file of heights opens with Terrain.open."
        )
    return array if np.ma.isMaskedArray(array) else np.asarray(array)


def from_array(array: np.ndarray, name: str) -> SourceDataset:
    """(rows, columns), or (rows, columns, bands) of grey or RGB, with or without alpha."""
    planes = array[None] if array.ndim == 2 else np.moveaxis(array, 2, 0)
    colors = ["grey", "alpha"] if len(planes) < 3 else ["red", "green", "blue", "alpha", *[""] * len(planes)]
    return SourceDataset(
        name=name,
        shape=planes.shape[1:],
        read=lambda bands, rows, columns: planes[bands, rows, columns],
        bands=tuple(Band(color=color) for color in colors[: len(planes)]),
        dtype=planes.dtype,
    )
