"""Elevation files and arrays, turned into a `Raster`: metres on a north-up grid.

Each format gives a `Grid`, which reads nothing until a window is asked of it. `pipeline` lists the
stages that wrap it in turn, so a raster of any size streams through them a strip at a time.
"""

from collections.abc import Iterable
from contextlib import closing
from typing import Any

from hexterra.files.atomic import StrPath
from hexterra.terrain.raster import Raster
from hexterra.terrain.reading.arrays import object_grid
from hexterra.terrain.reading.job import Job
from hexterra.terrain.reading.memo import remembered
from hexterra.terrain.reading.options import ReadOptions
from hexterra.terrain.reading.pipeline import finish, read_tiles
from hexterra.terrain.reading.sources import find_tiles, source_paths


def open_raster(source: StrPath | Iterable[StrPath], **options: Any) -> Raster:
    """An elevation file, a folder or zip of tiles, or a list of those. `options` are `ReadOptions`."""
    paths = source_paths(source)
    name = str(paths[0]) if len(paths) == 1 else f"{paths[0]} and {len(paths) - 1} more"
    job = Job(name, ReadOptions(**options))
    tiles = list(dict.fromkeys(tile for path in paths for tile in find_tiles(path)))
    return remembered(tiles, job, lambda: read_tiles(tiles, job))


def array_raster(heights: Any, cell_size: Any = None, **options: Any) -> Raster:
    """An array or masked array with north in row 0, an open rasterio dataset, or an xarray DataArray."""
    is_dataset = hasattr(heights, "read_masks")
    job = Job(heights.name if is_dataset else "the height array", ReadOptions(cell_size=cell_size, **options))
    with closing(job):
        return finish([object_grid(heights, job)], job, from_file=is_dataset)
