"""Everything that GDAL reads, through rasterio."""

import math
import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from affine import Affine
from rasterio._err import CPLE_BaseError
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.errors import RasterioError

from hexterra.errors import HexterraError, InputError
from hexterra.terrain.reading.color import decode_color
from hexterra.terrain.reading.damage import check_whole
from hexterra.terrain.reading.grid import Grid, length
from hexterra.terrain.reading.job import Job
from hexterra.terrain.reading.raster_file import RasterFile
from hexterra.terrain.reading.stored import in_metres, unit_of_map, without_voids
from hexterra.terrain.reading.vrt import locate

_SETTINGS = {
    "GDAL_NUM_THREADS": "ALL_CPUS",
    "GDAL_ERROR_ON_LIBJPEG_WARNING": True,  # Or a JPEG that was cut short ends in grey.
    "GDAL_PNG_WHOLE_IMAGE_OPTIM": False,  # That path does not notice a PNG that was cut short.
    "CPL_VSIL_GZIP_WRITE_PROPERTIES": False,  # Never write beside the user's file.
}
if hasattr(os, "register_at_fork"):  # GDAL's threads do not survive a fork; a child would wait for ever.
    os.register_at_fork(after_in_child=lambda: _SETTINGS.update(GDAL_NUM_THREADS="1"))

_LEAST_CACHE_BYTES, _MOST_CACHE_BYTES = 2**25, 2**27
_SEQUENTIAL_DRIVERS = ("PNG", "JPEG", "XYZ", "AAIGrid")
_HEIGHT_VARIABLES = ("elevation", "z", "height", "dem", "topo", "topography", "altitude", "band1")


def open_with_gdal(path: str, name: str, job: Job) -> Grid:
    """The heights in the file that GDAL knows as `path`, and the user as `name`."""

    def dataset() -> Any:
        return job.handle(path, lambda: rasterio.open(path))

    with gdal_guard(name):
        if dataset().count == 0:
            return open_with_gdal(_variable(dataset().subdatasets, name, job), name, job)
        check_whole(dataset(), name)
    return dataset_grid(dataset, name, job)


def labelled_files(label: RasterFile) -> list[RasterFile]:
    """The files that a PDS, ISIS or ER Mapper label names."""
    with gdal_guard(str(label)), rasterio.open(label.gdal_name) as file:
        return [part for name in file.files if (part := locate(name))]


def dataset_grid(dataset: Callable[[], Any], name: str, job: Job) -> Grid:
    """The heights in a rasterio dataset, which `dataset` gives, open, whenever it is called."""
    with gdal_guard(name):
        file = dataset()
        bands = _bands(file, name, job)
        first = bands[0] - 1
        grid = _stored_grid(dataset, bands, name, job)
        nodata, unit = file.nodatavals[first], file.units[first]
        scale, offset = file.scales[first], file.offsets[first]
        if file.tags(bands[0]).get("positive") == "down":  # The CF convention for depths.
            scale, offset = -scale, -offset
        is_palette = file.colorinterp[first] == ColorInterp.palette
        palette = file.colormap(bands[0]) if is_palette else None
    if palette:
        grid = _through_palette(grid, palette)
    if palette or len(bands) == 3:
        grid, nodata = decode_color(grid, job, name), None
    elif job.options.encoding not in (None, "grey"):
        raise InputError(
            f"{name} is not {job.options.encoding}: it has a header and one band. Leave out --encoding."
        )
    grid = in_metres(without_voids(grid, job, nodata), job, unit, scale, offset)
    return grid if unit else unit_of_map(grid, job)


@contextmanager
def gdal_guard(
    name: str, cache_bytes: int = _LEAST_CACHE_BYTES, explain: Callable[[str, str], str] | None = None
) -> Iterator[None]:
    """GDAL with a bounded cache, and its failures as one line, from `explain(name, reason)`."""
    try:
        with rasterio.Env(GDAL_CACHEMAX=cache_bytes, **_SETTINGS), warnings.catch_warnings(action="ignore"):
            yield
    except HexterraError:
        raise
    except (RasterioError, CPLE_BaseError, ValueError) as error:
        cause: BaseException = error
        while cause.__cause__:
            cause = cause.__cause__
        raise InputError((explain or _explained)(name, " ".join(str(cause).split()).rstrip("."))) from error


def _explained(name: str, reason: str) -> str:
    suffix = Path(name).suffix.lower()
    unknown = "not recognized as" in reason
    if suffix in (".xyz", ".csv", ".txt"):
        return (
            f"{name} is not a regular grid of x, y and z{'' if unknown else f' ({reason})'}. Give three "
            "plain numbers a line, in order of rows, under one line of headings at most."
        )
    if not unknown:
        return f"{name} is damaged or cut short ({reason}). Fetch or export it again."
    if suffix == ".hgt":
        return f"{name} is cut short or renamed. HGT tiles have 1201² or 3601² posts, and names like N27E086."
    return (
        f"{name} is damaged, or in no elevation format that can be read. Give a GeoTIFF or a heightmap; "
        "for one with no header, give its --shape."
    )


def _variable(subdatasets: list[str], name: str, job: Job) -> str:
    """Which of a container's grids holds the heights."""
    variables = {path.rpartition(":")[2].rpartition("/")[2]: path for path in subdatasets}
    likely = [variable for variable in variables if variable.lower() in _HEIGHT_VARIABLES]
    if job.options.band in variables:
        return variables[str(job.options.band)]
    if job.options.band is None and len(likely) == 1:
        job.note(f"Of the variables {', '.join(variables)}, {likely[0]} was taken as the heights (--band).")
        return variables[likely[0]]
    if not variables:
        raise InputError(f"{name} holds no grid. Give an elevation file.")
    raise InputError(f"{name} holds the variables {', '.join(variables)}; name the heights with --band.")


def _bands(file: Any, name: str, job: Job) -> list[int]:
    """The band that holds the heights, or the three that hold a picture."""
    band, count = job.options.band, file.count - (ColorInterp.alpha in file.colorinterp)
    if file.dtypes[0].startswith("complex"):
        raise InputError(f"{name} holds complex numbers, and not heights. Give an elevation file.")
    if band is not None:
        labels = [file.descriptions[i - 1] or file.tags(i).get("NETCDF_VARNAME") for i in file.indexes]
        if band in file.indexes or band in labels:
            return [band if isinstance(band, int) else labels.index(band) + 1]
        raise InputError(f"{name} has no band {band!r}; give a number from 1 to {file.count}.")
    if count >= 3 and (file.colorinterp[0] == ColorInterp.red or file.dtypes[0] in ("uint8", "uint16")):
        return [1, 2, 3]
    if count > 1:
        job.note(f"The first of {count} bands was taken as the heights (--band).")
    return [1]


def _stored_grid(dataset: Callable[[], Any], bands: list[int], name: str, job: Job) -> Grid:
    file = dataset()
    dtype = np.dtype(file.dtypes[bands[0] - 1])
    flags = file.mask_flag_enums[bands[0] - 1]
    # A single band's no-data value is quicker to find in the values than through GDAL's mask.
    masked = MaskFlags.per_dataset in flags or (len(bands) == 3 and MaskFlags.nodata in flags)
    block_rows, row_bytes = file.block_shapes[0][0], file.width * file.count * dtype.itemsize

    def read(rows: slice, columns: slice) -> np.ndarray:
        # The next strip needs this row of blocks again, and the mask needs this whole strip again.
        kept_rows = block_rows + (length(rows) if masked else 0)
        cache_bytes = min(kept_rows * row_bytes, _MOST_CACHE_BYTES) + _LEAST_CACHE_BYTES
        window = ((rows.start, rows.stop), (columns.start, columns.stop))
        with gdal_guard(name, cache_bytes):
            values = dataset().read(bands, window=window, out_dtype=np.float32)
            if masked:
                values[:, ~dataset().read_masks(bands, window=window).any(axis=0)] = np.nan
        return values if len(bands) == 3 else values[0]

    bits = int(file.tags(bands[0], "IMAGE_STRUCTURE").get("NBITS", 8 * dtype.itemsize))
    return Grid(
        shape=file.shape,
        read=read,
        transform=_transform(file, name),
        crs=job.options.crs or _crs(file),
        white=2**bits - 1 if dtype.kind == "u" and bits <= 16 else None,
        lossy=file.driver == "JPEG" or "JPEG" in file.tags(ns="IMAGE_STRUCTURE").get("COMPRESSION", ""),
        sequential=file.driver in _SEQUENTIAL_DRIVERS or file.name.startswith(("/vsizip", "/vsigzip")),
    )


def _transform(file: Any, name: str) -> Affine | None:
    transform = file.transform
    if transform.is_identity:
        return None
    if transform.is_degenerate or not all(map(math.isfinite, transform)):
        raise InputError(f"{name} is damaged: its cells have no size. Fetch or export it again.")
    if file.driver == "Terragen":  # GDAL gives the northern row first, but a transform that says southern.
        return transform @ Affine(1, 0, 0, 0, -1, file.height)
    return transform


def _crs(file: Any) -> str | None:
    if file.crs:
        return str(file.crs.wkt)
    # netCDF files seldom name a CRS, but their axes have units.
    in_degrees = any(
        key.endswith("#units") and unit.startswith("degrees_n") for key, unit in file.tags().items()
    )
    return str(rasterio.CRS.from_epsg(4326).wkt) if in_degrees else None


def _through_palette(grid: Grid, palette: dict[int, tuple[int, ...]]) -> Grid:
    colors = np.full((4, 2**16), np.nan, np.float32)
    colors[:, list(palette)] = np.transpose(list(palette.values()))
    colors[:, colors[3] == 0] = np.nan
    return replace(
        grid.map(lambda indices: colors[:3, np.nan_to_num(indices, nan=-1).astype(int)]), white=255
    )
