"""Elevation files and arrays, turned into a `Raster`: metres on a north-up grid.

Each format gives a `Grid`, which reads nothing until a window is asked of it. `pipeline` lists the
stages that wrap it in turn, so a raster of any size streams through them a strip at a time.
"""

import os
from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from hexterra.errors import InputError
from hexterra.files.atomic import StrPath
from hexterra.terrain.raster import Raster
from hexterra.terrain.reading.arrays import backing_files, object_grid
from hexterra.terrain.reading.dependencies import Dependencies
from hexterra.terrain.reading.job import Job
from hexterra.terrain.reading.memo import remembered
from hexterra.terrain.reading.options import ReadOptions
from hexterra.terrain.reading.pipeline import finish, read_tiles
from hexterra.terrain.reading.sources import gather_tiles, source_paths


def open_raster(source: StrPath | Iterable[StrPath], **options: Any) -> Raster:
    """An elevation file, a folder or zip of tiles, or a list of those. `options` are `ReadOptions`."""
    paths = source_paths(source)
    name = str(paths[0]) if len(paths) == 1 else f"{paths[0]} and {len(paths) - 1} more"
    job = Job(name, ReadOptions(**options))
    tiles = gather_tiles(paths).files
    files = Dependencies(allow_network=False).follow(tiles).files
    return replace(remembered(tiles, files, job, lambda: read_tiles(tiles, job)), files=files)


def array_raster(heights: Any, cell_size: Any = None, **options: Any) -> Raster:
    """An array or masked array with north in row 0, an open rasterio dataset, or an xarray DataArray."""
    is_dataset = hasattr(heights, "read_masks")
    job = Job(heights.name if is_dataset else "the height array", ReadOptions(cell_size=cell_size, **options))
    with closing(job):
        files = Dependencies(allow_network=False).follow(backing_files(heights)).files
        return replace(finish([object_grid(heights, job)], job, from_file=is_dataset), files=files)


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
