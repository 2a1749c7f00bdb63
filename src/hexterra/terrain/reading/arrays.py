"""Heights that are already in Python: arrays, masked arrays, rasterio datasets and xarray DataArrays."""

from dataclasses import replace
from typing import Any

import numpy as np

from hexterra.errors import InputError
from hexterra.terrain.reading.grid import Grid
from hexterra.terrain.reading.job import Job
from hexterra.terrain.reading.raster_file import RasterFile
from hexterra.terrain.reading.stored import as_float32, in_metres, unit_of_map, without_voids
from hexterra.terrain.reading.vrt import locate

_EAST_NAMES = ("x", "lon", "longitude", "easting")
_NORTH_NAMES = ("y", "lat", "latitude", "northing")


def backing_files(source: Any) -> list[RasterFile]:
    """The local file that an open dataset or a DataArray came from, if there is one."""
    source = getattr(source, "src_dataset", source)  # A WarpedVRT's.
    name = None
    if hasattr(source, "read_masks"):
        name = source.name
    elif hasattr(source, "dims"):
        name = getattr(source, "encoding", {}).get("source")
    if name and name.startswith("zip"):  # rasterio's own way to name a member.
        name = "/vsizip/" + name.partition("://")[2].replace("!/", "/").replace("!", "/")
    file = locate(name) if name else None
    return [file] if file else []


def object_grid(heights: Any, job: Job) -> Grid:
    """The grid in `heights`. Its kind is told from its attributes, so that no library need be imported."""
    if hasattr(heights, "read_masks"):
        from hexterra.terrain.reading.gdal import dataset_grid

        return dataset_grid(lambda: heights, job.name, job)
    if hasattr(heights, "coords") and hasattr(heights, "dtype"):
        return _labelled_grid(heights.squeeze(), job)
    try:
        array = np.asanyarray(heights)
    except ValueError as error:
        raise InputError("The rows of heights differ in length; give a rectangular grid.") from error
    if array.ndim == 0:
        raise InputError(
            f"The heights are a {type(heights).__name__}; give a 2-D array, or a file to Terrain.open."
        )
    return in_metres(without_voids(_array_grid(array.squeeze() if array.ndim > 2 else array), job), job, None)


def _array_grid(array: Any) -> Grid:
    if array.ndim != 2 or array.dtype.kind not in "biuf":
        raise InputError(
            f"The heights are {array.dtype} of shape {array.shape}; give a 2-D array of numbers."
        )
    return Grid(shape=array.shape, read=lambda rows, columns: as_float32(array[rows, columns]))


def _labelled_grid(array: Any, job: Job) -> Grid:
    """A DataArray, placed by its coordinates and decoded by its attributes (the CF conventions)."""
    east, north = (
        next((dim for dim in array.dims if str(dim).lower() in names), None)
        for names in (_EAST_NAMES, _NORTH_NAMES)
    )
    grid = _array_grid(array.transpose(north, east, ...) if east and north else array)
    job.check_size(grid.shape)
    mapping: dict = next((coord.attrs for coord in array.coords.values() if "crs_wkt" in coord.attrs), {})
    has_axes = east in array.coords and north in array.coords
    if has_axes or "GeoTransform" in mapping:
        from affine import Affine
        from rasterio.crs import CRS

        if has_axes:
            (west, step_east), (top, step_north) = _axis(array[east]), _axis(array[north])
            transform = Affine(step_east, 0, west, 0, step_north, top)
        else:  # A rotated grid has no axes.
            transform = Affine.from_gdal(*map(float, mapping["GeoTransform"].split()))
        in_degrees = str(east).lower().startswith("lon")
        crs = mapping.get("crs_wkt") or array.attrs.get("crs") or ("EPSG:4326" if in_degrees else None)
        grid = replace(
            grid, transform=transform, crs=job.options.crs or (crs and CRS.from_user_input(crs).wkt)
        )
    attributes = array.attrs
    grid = without_voids(grid, job, attributes.get("_FillValue", attributes.get("nodata")))
    unit = attributes.get("units")
    grid = in_metres(grid, job, unit, attributes.get("scale_factor", 1.0), attributes.get("add_offset", 0.0))
    return grid if unit else unit_of_map(grid, job)


def _axis(coordinate: Any) -> tuple[float, float]:
    """The outer edge of the first cell, and the step to the next."""
    values = np.asarray(coordinate, np.float64)
    even, step = np.linspace(values[0], values[-1], len(values), retstep=True)
    if not np.abs(values - even).max() < 0.1 * abs(step):  # Loose enough for float32 longitudes.
        raise InputError(
            f"The coordinate {coordinate.name} is unevenly spaced; interpolate to a regular grid."
        )
    return float(values[0] - step / 2), float(step)
