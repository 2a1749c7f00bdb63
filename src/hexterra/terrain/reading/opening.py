"""The one way to open and place a raster, whether it is a file or an object, and whatever it is for."""

import math
import re
import uuid
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import Any

from hexterra.errors import InputError
from hexterra.terrain.crs import is_geographic, map_unit_m, split_crs
from hexterra.terrain.reading.dataset import SourceDataset
from hexterra.terrain.reading.dependencies import sidecars
from hexterra.terrain.reading.formats import arrays
from hexterra.terrain.reading.formats.ascii_grid import is_ascii_grid, open_ascii_grid
from hexterra.terrain.reading.formats.data_array import from_data_array
from hexterra.terrain.reading.formats.exr import open_exr
from hexterra.terrain.reading.formats.raw import is_raw, open_raw
from hexterra.terrain.reading.formats.table import GRIDDING_ADVICE, open_table
from hexterra.terrain.reading.job import ReadJob
from hexterra.terrain.reading.options import ReadOptions
from hexterra.terrain.reading.raster_file import RasterFile
from hexterra.terrain.reading.sources import TABLE_SUFFIXES, looks_like_table
from hexterra.terrain.reading.vrt import references

# The readers that need rasterio or netCDF4 are imported where they are used.

_ONE_CELL_GRID = b"ncols 1\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\n0\n"


def open_dataset(source: Any, job: ReadJob) -> SourceDataset:
    """A `RasterFile`, an open rasterio dataset, a DataArray, or an array of (rows, columns[, bands]).

    The user's CRS beats the source's, and is split into a horizontal part and the unit of the vertical axis.
    """
    if isinstance(source, RasterFile):
        dataset = _with_sidecars(_open_file(source, job), source, job)
    elif arrays.is_rasterio_dataset(source):
        dataset = _from_rasterio(source, job)
    elif arrays.is_data_array(source):
        dataset = from_data_array(source, job)
        if "rasterio_dtype" in source.encoding:
            _check_coordinates_kept(dataset, arrays.backing_files(source), job)
    else:
        dataset = arrays.from_array(source, job.name)
    (own, own_upward_m), (given, upward_m) = split_crs(dataset.crs), split_crs(job.options.crs)
    crs, transform, unit_m = given or own, dataset.transform, dataset.coordinate_unit_m
    # A file in US survey feet may call them just feet.
    if (
        transform
        and unit_m
        and not is_geographic(crs)
        and not math.isclose(unit_m, map_unit_m(crs), rel_tol=1e-3)
    ):
        transform = transform.scale(unit_m / map_unit_m(crs)) @ transform
    return replace(
        dataset, transform=transform, crs=crs, upward_m=upward_m or own_upward_m, coordinate_unit_m=None
    )


def _open_file(file: RasterFile, job: ReadJob) -> SourceDataset:
    head = file.head()
    if head.startswith(b"LASF"):
        raise InputError(f"{file} is a LAS point cloud: scattered points, and not a grid. {GRIDDING_ADVICE}")
    if file.suffix == ".exr" and not file.is_archived:
        return open_exr(file.path)
    if not file.is_archived and is_raw(file.path, job):
        return open_raw(file.path, job)
    if is_ascii_grid(head):
        return open_ascii_grid(file, job)
    if file.suffix in (*TABLE_SUFFIXES, ".xyz"):
        return open_table(file, job)
    if file.is_netcdf:
        from hexterra.terrain.reading.formats.netcdf import open_netcdf

        return open_netcdf(file, job)

    from hexterra.terrain.reading.formats.gdal import open_gdal
    from hexterra.terrain.reading.gdal_access import UnknownFormatError

    try:
        return _checked_if_vrt(open_gdal(file, job), file, job)
    except UnknownFormatError:
        if not looks_like_table(head):
            raise
    return open_table(file, job)


def _from_rasterio(source: Any, job: ReadJob) -> SourceDataset:
    from hexterra.terrain.reading.formats.damage import check_whole
    from hexterra.terrain.reading.formats.gdal import from_rasterio

    if source.closed:
        raise InputError(
            f"The dataset {source.name} is closed. Use it inside its `with` block, or give its path."
        )
    file = None if hasattr(source, "src_dataset") else next(iter(arrays.backing_files(source)), None)
    if file and source.driver in ("netCDF", "AAIGrid", "GRASSASCIIGrid", "XYZ"):  # GDAL can misread these.
        if source.count and (variable := source.tags(1).get("NETCDF_VARNAME")) and not job.options.band:
            job.options = replace(job.options, band=variable)
        return _with_sidecars(_open_file(file, job), file, job)
    # The user opened it, and so chose any URL in its name.
    dataset = from_rasterio(
        lambda: source, source.name, job, allow_network=job.options.allow_network or not file
    )
    if file is None or source.mode != "r":
        return dataset
    check_whole(source, file)
    return _with_sidecars(_checked_if_vrt(dataset, file, job), file, job)


def _checked_if_vrt(dataset: SourceDataset, file: RasterFile, job: ReadJob) -> SourceDataset:
    if file.suffix != ".vrt":
        return dataset
    from hexterra.terrain.reading.formats.vrt_sources import with_checked_sources

    if dataset.transform is None:
        _check_coordinates_kept(dataset, [each.file for each in references(file) if each.file], job)
    return with_checked_sources(dataset, file, partial(_check_source, file, job))


def _check_coordinates_kept(dataset: SourceDataset, sources: list[RasterFile], job: ReadJob) -> None:
    """Refuse GDAL's view of a netCDF file whose axes it did not recognise: it may be mirrored."""
    for file in sources if dataset.transform is None else ():
        if file.exists() and file.is_netcdf and _open_file(file, job).transform is not None:
            raise InputError(
                f"GDAL has dropped the coordinates of {file} from {dataset.name}. Give the file itself, "
                "or open it with xarray.open_dataset."
            )


def _check_source(vrt: RasterFile, job: ReadJob, file: RasterFile) -> None:
    """Refuse a VRT's source that is missing or damaged, or that GDAL would misread."""
    from hexterra.terrain.reading.formats.damage import check_whole
    from hexterra.terrain.reading.formats.vrt_sources import check_text_source
    from hexterra.terrain.reading.gdal_access import gdal_guard, open_with_gdal

    if not file.exists():
        raise InputError(
            f"{vrt} needs {file}, which does not exist. Put it back, or choose --bounds without it."
        )
    if is_ascii_grid(file.head()) or file.suffix in (*TABLE_SUFFIXES, ".xyz"):
        check_text_source(file, _open_file(file, ReadJob(str(file), ReadOptions())))
    elif file.is_netcdf:
        from hexterra.terrain.reading.formats.netcdf import netcdf_variables

        netcdf_variables(file, job)
    else:
        guard = gdal_guard(str(file), allow_network=job.options.allow_network)
        with guard, open_with_gdal(file.gdal_name, file.suffix) as source:
            check_whole(source, file)


def _with_sidecars(dataset: SourceDataset, file: RasterFile, job: ReadJob) -> SourceDataset:
    """Add the CRS from a .prj or .aux.xml file, for the formats whose readers do not look there."""
    if dataset.crs and dataset.transform:
        return dataset
    beside = sidecars(file, job.folders)
    if dataset.transform is None:
        # GDAL passes over a world file that it cannot parse.
        world_file = next((each for each in beside if each.suffix in file.world_file_suffixes), None)
        if world_file and not job.options.cell_size and not is_raw(file.path, job):
            raise InputError(
                f"{world_file} does not place {file.name}. Save it as six plain numbers, one to a line, "
                "with no byte-order mark."
            )
        return dataset
    names = {"a.prj": ".prj", "a.asc.aux.xml": f"{file.name.lower()}.aux.xml"}
    found = {name: each for name, end in names.items() for each in beside if each.name.lower().endswith(end)}
    if not found:
        return dataset

    from rasterio import MemoryFile

    from hexterra.terrain.reading.formats.gdal import from_rasterio
    from hexterra.terrain.reading.gdal_access import gdal_guard, open_with_gdal

    # GDAL knows every dialect of these files, but reads them only beside a raster; so it is given one.
    folder = uuid.uuid4().hex
    contents = {name: each.read().removeprefix(b"\xef\xbb\xbf") for name, each in found.items()}
    with gdal_guard(str(file)), ExitStack() as stack:
        for name, content in (contents | {"a.asc": _ONE_CELL_GRID}).items():
            stack.enter_context(MemoryFile(content, dirname=folder, filename=name))
        grid = stack.enter_context(open_with_gdal(f"/vsimem/{folder}/a.asc", "", ["AAIGrid"]))
        described = from_rasterio(lambda: grid, str(file), job, allow_network=False)
    stated, own = described.bands[0], dataset.bands[0]
    if len(dataset.bands) == 1 and (own.scale, own.offset) == (1, 0):
        own = replace(own, scale=stated.scale, offset=stated.offset)
    # Arc/Info's older form of .prj states the unit of the heights apart.
    z_units = re.search(rb"(?im)^zunits\s+(?!no\b)(\w+)", contents.get("a.prj", b""))
    unit = own.unit or stated.unit or (z_units[1].decode() if z_units else None)
    band = replace(own, unit=unit, positive=own.positive or stated.positive)
    return replace(dataset, crs=described.crs, bands=(band, *dataset.bands[1:]))
