"""Elevation files and arrays, turned into a `HeightRaster`: metres on a north-up grid.

`sources` finds the tiles, `dependencies` lists and checks what they read, and `opening` makes each a
`SourceDataset`. `pipeline` lists the stages from there on. Each wraps a `Grid` that reads nothing until a
window is asked of it, so a raster of any size streams through them a strip at a time.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from hexterra.errors import InputError
from hexterra.files.atomic import StrPath
from hexterra.terrain.raster import HeightRaster
from hexterra.terrain.reading.dependencies import Dependencies
from hexterra.terrain.reading.formats.arrays import backing_files, is_rasterio_dataset
from hexterra.terrain.reading.job import ReadJob
from hexterra.terrain.reading.metadata_cache import cached_raster
from hexterra.terrain.reading.options import ReadOptions
from hexterra.terrain.reading.sources import gather_tiles, source_paths


def open_raster(source: StrPath | Iterable[StrPath], **options: Any) -> HeightRaster:
    """An elevation file, a folder or zip of tiles, or a list of those. `options` are `ReadOptions`."""
    paths = source_paths(source)
    name = str(paths[0]) if len(paths) == 1 else f"{paths[0]} and {len(paths) - 1} more"
    job = ReadJob(name, ReadOptions(**options))
    tiles = gather_tiles(paths)
    dependencies = Dependencies(allow_network=job.options.allow_network).follow(tiles.files)

    def read() -> HeightRaster:
        from hexterra.terrain.reading.pipeline import (
            read_tiles,  # A cached terrain needs none of the readers.
        )

        return read_tiles(tiles, job)

    if dependencies.uses_network:  # Nothing tells when a remote file changes.
        raster = read()
    else:
        settings = [tile.gdal_name for tile in tiles.files], bool(tiles.found), job.options
        raster = cached_raster(name, dependencies.files, settings, read)
    return replace(raster, files=dependencies.files, notes=raster.notes + tiles.notes)


def array_raster(heights: Any, cell_size: Any = None, **options: Any) -> HeightRaster:
    """An array or masked array with north in row 0, an open rasterio dataset, or an xarray DataArray."""
    from hexterra.terrain.reading.pipeline import read_object

    name = heights.name if is_rasterio_dataset(heights) else "the height array"
    job = ReadJob(name, ReadOptions(cell_size=cell_size, **options))
    files = Dependencies(allow_network=job.options.allow_network).follow(backing_files(heights)).files
    return replace(read_object(heights, job), files=files)


def files_read(source: Any) -> tuple[Path, ...]:
    """Every local file that opening a raster would read, at any depth. No heights are read.

    `source` is a file, a folder, a zip, a list of those, an open dataset or a DataArray; anything else reads
    none. The paths are absolute. It never raises: the list ends at a fault, which opening will report.
    """
    dependencies = Dependencies(allow_network=True)
    for item in source if isinstance(source, list | tuple) else [source]:
        with suppress(InputError):
            is_path = isinstance(item, str | os.PathLike)
            dependencies.follow(gather_tiles(source_paths(item)).files if is_path else backing_files(item))
    return dependencies.files
