"""netCDF files. They are read with netCDF4, because GDAL does not tell which dimension is which."""

import mmap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import netCDF4
import numpy as np

from hexterra.errors import InputError
from hexterra.terrain.reading.dataset import SourceDataset
from hexterra.terrain.reading.formats.cf import Variable, cf_dataset
from hexterra.terrain.reading.job import ReadJob
from hexterra.terrain.reading.names import axis_pairs, height_names
from hexterra.terrain.reading.raster_file import RasterFile

_SMALL_BYTES = 2**20
_PADDING = b"\xa5" * _SMALL_BYTES


def open_netcdf(file: RasterFile, job: ReadJob) -> SourceDataset:
    """The grids in the file that have the dimensions of the heights, as bands."""
    variables = netcdf_variables(file, job)
    # Two-dimensional coordinates and cell bounds are not data.
    helpers = " ".join(
        str(each.attrs.get(key)) for each in variables for key in ("coordinates", "bounds")
    ).split()
    planes = [each for each in variables if len(each.sizes) >= 2 and each.dtype.kind in "iuf"]
    axes = {index for pair in axis_pairs([each.name for each in planes]) for index in pair[:2]}
    data = [each for index, each in enumerate(planes) if index not in axes and each.name not in helpers]
    if not data:
        raise InputError(f"{file} holds no grid. Give a file with a variable of two dimensions.")
    names = [each.name for each in data]
    wanted = [names.index(str(job.options.band))] if job.options.band in names else height_names(names)
    chosen = (
        data[wanted[0]] if wanted else max(data, key=lambda each: np.prod(sorted(each.sizes.values())[-2:]))
    )
    alike = [each for each in data if each.sizes == chosen.sizes]
    others = [each for each in variables if each.name not in names]
    dataset = cf_dataset(str(file), alike, others, job)
    # GDAL writes a plain picture bottom-up. It shows a map north up, so that is the file's grid in a GIS.
    transform = dataset.transform
    if (transform.e > 0 and transform.b == transform.d == 0) if transform else "GDAL" in others[-1].attrs:
        stored, height = dataset.read, dataset.shape[0]
        return replace(
            dataset,
            transform=transform and transform @ type(transform)(1, 0, 0, 0, -1, height),
            read=lambda bands, rows, columns: stored(
                bands, slice(height - rows.stop, height - rows.start), columns
            )[:, ::-1],
        )
    return dataset


def netcdf_variables(file: RasterFile, job: ReadJob) -> list[Variable]:
    """Every variable, and last, one with no values that has the file's own attributes."""

    def handle() -> Any:
        return job.handle(f"netCDF {file}", lambda: _open(file.read() if file.is_archived else None, file))

    def read(path: str, index: tuple) -> np.ndarray:
        with _errors(file):
            variable = handle()[path]
            values = variable[index]
            valid = np.ravel(getattr(variable, "valid_range", ()))
        is_stored_range = len(valid) == 2 and valid.dtype == values.dtype and valid[0] < valid[1]
        return np.ma.masked_outside(values, *valid) if is_stored_range else values

    with _errors(file):
        _check_whole(handle(), file)
        variables = [
            Variable(
                each.name,
                dict(zip(each.dimensions, each.shape, strict=True)),
                np.dtype(each.dtype),
                vars(each),
                partial(read, f"{group.path.rstrip('/')}/{each.name}"),
            )
            for group in _groups(handle())
            for each in group.variables.values()
        ]
        return [*variables, Variable("", {}, np.dtype(bool), vars(handle()), np.array)]


def _open(memory: Any, file: RasterFile) -> Any:
    root = netCDF4.Dataset(str(file.path.absolute()), memory=memory)
    root.set_auto_maskandscale(False)
    return root


def _groups(group: Any) -> list[Any]:
    return [group, *(each for child in group.groups.values() for each in _groups(child))]


def _check_whole(root: Any, file: RasterFile) -> None:
    """Refuse a classic file that is cut short. From disk the library reads zeros past its end.

    From memory it fails there instead, so each variable's last value is read that way. It also fails on the
    header of a very small file, so those are padded, and the value is compared.
    """
    if not root.data_model.startswith("NETCDF3") or file.is_archived:
        return
    with (
        file.path.open("rb") as stream,
        mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as mapped,
        _open(mapped if len(mapped) > _SMALL_BYTES else mapped[:] + _PADDING, file) as strict,
    ):
        for name, variable in root.variables.items():
            last = (-1,) * variable.ndim
            if variable.size and variable[last].tobytes() != strict[name][last].tobytes():
                raise OSError(f"it ends before {name} does")


@contextmanager
def _errors(file: RasterFile) -> Iterator[None]:
    try:
        yield
    except (OSError, RuntimeError, IndexError, UnicodeError, AttributeError) as error:
        # This is how the library reports a read past the end of memory.
        reason = str(getattr(error, "strerror", None) or error).replace(
            "Operation not permitted", "it ends early"
        )
        raise InputError(f"{file} is damaged or cut short ({reason}). Fetch or export it again.") from error
