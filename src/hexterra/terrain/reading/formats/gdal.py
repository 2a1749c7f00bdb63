"""The formats that GDAL reads, and datasets that a user opened with rasterio."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from affine import Affine
from rasterio.enums import ColorInterp, MaskFlags, Resampling

from hexterra.errors import InputError
from hexterra.terrain.reading.dataset import Band, SourceDataset
from hexterra.terrain.reading.formats.cf import direction
from hexterra.terrain.reading.formats.damage import check_whole
from hexterra.terrain.reading.gdal_access import LEAST_CACHE_BYTES, gdal_guard, open_with_gdal
from hexterra.terrain.reading.grid import length
from hexterra.terrain.reading.job import ReadJob
from hexterra.terrain.reading.names import height_names
from hexterra.terrain.reading.raster_file import RasterFile

_MOST_CACHE_BYTES = 2**27
_DISPLAY_DRIVERS = ("PNG", "JPEG", "WEBP", "BMP", "GIF")


def open_gdal(file: RasterFile, job: ReadJob, subdataset: str | None = None) -> SourceDataset:
    """The raster in a file or, in a container, the one that holds the heights."""
    name, gdal_name = str(file), subdataset or file.gdal_name

    def handle() -> Any:
        return job.handle(gdal_name, lambda: open_with_gdal(gdal_name, file.suffix))

    with gdal_guard(name, allow_network=job.options.allow_network):
        if handle().count == 0 and subdataset is None:
            return replace(open_gdal(file, job, _subdataset(handle().subdatasets, name, job)), is_chosen=True)
        check_whole(handle(), file)
    return from_rasterio(handle, name, job, allow_network=job.options.allow_network)


def from_rasterio(
    handle: Callable[[], Any], name: str, job: ReadJob, *, allow_network: bool
) -> SourceDataset:
    """The rasterio dataset that `handle` gives, open, whenever it is called."""

    def read(
        bands: list[int], rows: slice, columns: slice, shape: tuple[int, int] | None = None
    ) -> np.ndarray:
        # The next strip needs this row of blocks again, and the mask needs this whole strip again.
        kept_rows = block_rows + (length(rows) if has_mask else 0)
        cache_bytes = min(kept_rows * row_bytes, _MOST_CACHE_BYTES) + LEAST_CACHE_BYTES
        request: dict[str, Any] = {"window": ((rows.start, rows.stop), (columns.start, columns.stop))}
        if shape:
            request |= {"out_shape": shape, "resampling": Resampling.average}
        with gdal_guard(name, allow_network=allow_network, cache_bytes=cache_bytes):
            values = handle().read([band + 1 for band in bands], **request)
            if not has_mask:
                return values
            return np.ma.masked_array(
                values, np.broadcast_to(handle().read_masks(1, **request) == 0, values.shape)
            )

    with gdal_guard(name, allow_network=allow_network):
        file = handle()
        if not file.count or file.dtypes[0].startswith("complex"):
            raise InputError(f"{name} holds no plain raster. Export the one that you want as a GeoTIFF.")
        dtype = np.dtype(file.dtypes[0])
        has_mask = file.mask_flag_enums[0] == [MaskFlags.per_dataset]
        block_rows, row_bytes = file.block_shapes[0][0], file.width * file.count * dtype.itemsize
        bits = int(file.tags(1, "IMAGE_STRUCTURE").get("NBITS", 8 * dtype.itemsize))
        transform = _transform(file, name, job)
        return SourceDataset(
            name=name,
            shape=file.shape,
            read=read,
            bands=_bands(file),
            dtype=dtype,
            # A VRT's sources may have overviews, but asking would open them before they are checked.
            read_overview=read if file.driver == "VRT" or file.overviews(1) else None,
            transform=transform,
            crs=str(file.crs.wkt) if file.crs else None,
            palette=_palette(file),
            white=2**bits - 1 if dtype.kind == "u" and bits <= 16 else None,
            is_measured=transform is not None and file.driver not in _DISPLAY_DRIVERS,
            lossy=file.driver == "JPEG" or "JPEG" in file.tags(ns="IMAGE_STRUCTURE").get("COMPRESSION", ""),
            sequential=file.driver in ("PNG", "JPEG") or file.name.startswith(("/vsizip", "/vsigzip")),
            orientation=file.tags().get("EXIF_Orientation", "1"),
        )


def _subdataset(subdatasets: list[str], name: str, job: ReadJob) -> str:
    paths = {path.rpartition(":")[2].rpartition("/")[2]: path for path in subdatasets}
    names, likely = list(paths), height_names(list(paths))
    if job.options.band in paths:
        return paths[str(job.options.band)]
    if job.options.band is None and len(likely) == 1:
        job.note(f"Of {', '.join(names)}, {names[likely[0]]} was taken as the heights (--band).")
        return paths[names[likely[0]]]
    if not names:
        raise InputError(f"{name} holds no raster. Give a GeoTIFF, a PNG or a JPEG.")
    raise InputError(f"{name} holds the rasters {', '.join(names)}; name one with --band.")


def _bands(file: Any) -> tuple[Band, ...]:
    """A file that was converted from netCDF or written by rioxarray keeps CF's attributes as tags."""
    bands, file_tags = [], file.tags()
    properties = file.descriptions, file.colorinterp, file.nodatavals, file.scales, file.offsets, file.units
    for number, (description, color, nodata, scale, offset, unit) in enumerate(
        zip(*properties, strict=True), 1
    ):
        tags = {key.lower(): text for key, text in (file_tags | file.tags(number)).items()}
        bands.append(
            Band(
                name=description or tags.get("netcdf_varname") or "",
                color=color.name,
                nodata=() if nodata is None else (nodata,),
                scale=scale,
                offset=offset,
                unit=unit or tags.get("units"),
                positive=direction(tags),
            )
        )
    return tuple(bands)


def _transform(file: Any, name: str, job: ReadJob) -> Affine | None:
    transform = file.transform
    if transform.is_identity:
        if (file.gcps[0] or file.rpcs) and not job.options.cell_size:
            raise InputError(f"{name} is placed by control points. Warp it to a map grid with gdalwarp.")
        return None
    if transform.is_degenerate or not all(map(math.isfinite, transform)):
        raise InputError(f"{name} is damaged: its cells have no size. Fetch or export it again.")
    if file.driver == "Terragen":  # GDAL gives the northern row first, but a transform that says southern.
        return transform @ Affine(1, 0, 0, 0, -1, file.height)
    return transform


def _palette(file: Any) -> np.ndarray | None:
    if file.colorinterp[0] != ColorInterp.palette:
        return None
    palette, colors = np.zeros((2**16, 4), np.uint8), file.colormap(1)
    palette[list(colors)] = list(colors.values())
    return palette
