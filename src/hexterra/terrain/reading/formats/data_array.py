"""xarray's DataArray."""

from dataclasses import replace
from typing import Any

import numpy as np

from hexterra.terrain.reading.dataset import SourceDataset
from hexterra.terrain.reading.formats.arrays import as_array, backing_files
from hexterra.terrain.reading.formats.cf import Variable, cf_dataset
from hexterra.terrain.reading.job import ReadJob


def from_data_array(array: Any, job: ReadJob) -> SourceDataset:
    """A DataArray, read as the netCDF variable that it would be saved as."""
    as_array(np.empty((0,) * array.ndim, array.dtype), job.name.capitalize())
    others = [_variable(coordinate) for coordinate in array.coords.values()]
    mapping = array.attrs.get("grid_mapping")
    if mapping and mapping not in array.coords:  # xarray leaves it behind in the Dataset.
        for file in backing_files(array):
            if file.is_netcdf:
                from hexterra.terrain.reading.formats.netcdf import netcdf_variables

                others += [each for each in netcdf_variables(file, job) if each.name == mapping]
    data = _variable(array)
    encoding = array.encoding
    was_bytes = encoding.get("rasterio_dtype") == "uint8" and encoding.get("scale_factor", 1) == 1
    if was_bytes and array.dtype.kind == "f" and array.sizes.get("band", 1) >= 3:
        # rioxarray makes floats of a picture's bytes, in order to mark no data with NaN.
        floats = data.read
        data = replace(data, dtype=np.dtype("uint8"), read=lambda index: _as_bytes(floats(index)))
    dataset = cf_dataset(job.name, [data], others, job)
    # Floats that were made in Python are ready for display.
    is_measured = dataset.is_measured and (array.dtype.kind != "f" or "source" in encoding)
    return replace(dataset, is_measured=is_measured)


def _variable(array: Any) -> Variable:
    sizes = {str(dim): size for dim, size in array.sizes.items()}
    name = "" if array.name is None else str(array.name)
    return Variable(name, sizes, array.dtype, array.attrs, lambda index: array.variable[index].values)


def _as_bytes(values: np.ndarray) -> np.ndarray:
    return np.ma.masked_array(np.nan_to_num(values).astype(np.uint8), np.isnan(values))
