"""The stages of reading, in order: decode each tile, join, crop, scale, and put on the ground."""

import math
from collections import Counter
from contextlib import closing
from dataclasses import replace

import numpy as np

from hexterra.errors import InputError
from hexterra.terrain.georeference import Georeference
from hexterra.terrain.raster import Raster
from hexterra.terrain.reading.exr import open_exr
from hexterra.terrain.reading.grid import Grid
from hexterra.terrain.reading.job import Job
from hexterra.terrain.reading.raster_file import RasterFile
from hexterra.terrain.reading.raw import is_raw, open_raw
from hexterra.terrain.reading.scale import scale_heightmap, stretch_to_range

# The stages that need rasterio are imported where they are used: an array or a RAW file needs none of them.

_SMALL_POSTS = 2**21


def read_tiles(tiles: list[RasterFile], job: Job) -> Raster:
    """The raster that some files make together."""
    with closing(job):
        grids = [_open_tile(tile, job) for tile in tiles]
        if len(grids) > 1 and any(grid.transform is None for grid in grids):
            from hexterra.terrain.reading.game_tiles import joined_by_name

            grids = [joined_by_name(grids, [str(tile) for tile in tiles], job)]
        _check_distinct(tiles, grids)
        return finish(grids, job, from_file=True)


def finish(grids: list[Grid], job: Job, *, from_file: bool) -> Raster:
    """The raster of one grid that is on no map, or of any number that are."""
    place = None
    if grids[0].transform is None:
        grid, cell_size = _off_the_map(grids[0], job, from_file)
    else:
        grid, cell_size, place = _on_a_map(grids, job)
    job.check_size(grid.shape)

    def read_rows(start: int, stop: int) -> np.ndarray:
        more_to_come = False
        try:
            heights = grid.read(slice(start, min(stop, grid.shape[0])), slice(0, grid.shape[1]))
            more_to_come = stop < grid.shape[0]
            return heights
        finally:
            if not more_to_come:
                job.close()

    return Raster(
        shape=grid.shape,
        cell_size=cell_size,
        read_rows=read_rows,
        georeference=place,
        name=job.name,
        notes=tuple(job.notes),
    )


def _open_tile(tile: RasterFile, job: Job) -> Grid:
    if tile.member is None and tile.path.suffix.lower() == ".exr":
        return open_exr(tile.path, job)
    if tile.member is None and is_raw(tile.path, job):
        return open_raw(tile.path, job)
    from hexterra.terrain.reading.gdal import open_with_gdal

    return open_with_gdal(tile.gdal_name, str(tile), job)


def _check_distinct(tiles: list[RasterFile], grids: list[Grid]) -> None:
    """Refuse layers of one place, such as a surface model and its hillshade, which are not tiles."""
    places = [(grid.shape, grid.transform, grid.crs) for grid in grids]
    place, count = Counter(places).most_common(1)[0]
    if count > 1:
        first, second, *_ = (tile for tile, at in zip(tiles, places, strict=True) if at == place)
        raise InputError(f"{first} and {second} cover the same ground. Give the one that holds the heights.")


def _off_the_map(grid: Grid, job: Job, from_file: bool) -> tuple[Grid, tuple[float, float]]:
    if job.options.crs:
        raise InputError(f"{job.name} has no coordinates for --crs to describe. Give --cell-size instead.")
    job.check_size(grid.shape)
    grid, (dx, dy) = scale_heightmap(grid, job, from_file=from_file)
    if job.options.bounds:
        from affine import Affine

        from hexterra.terrain.reading.crop import cropped

        world = Affine(dx, 0, -dx * grid.shape[1] / 2, 0, -dy, dy * grid.shape[0] / 2)
        grid = cropped([replace(grid, transform=world, crs=None)], job.options.bounds, job)
    return grid, (dx, dy)


def _on_a_map(grids: list[Grid], job: Job) -> tuple[Grid, tuple[float, float], Georeference | None]:
    from hexterra.terrain.reading.crop import cropped
    from hexterra.terrain.reading.ground import on_the_ground, with_likely_crs
    from hexterra.terrain.reading.mosaic import across_antimeridian, mosaic

    options = job.options
    grids = with_likely_crs(grids, job)
    grid = cropped(grids, options.bounds, job) if options.bounds else mosaic(across_antimeridian(grids), job)
    job.check_size(grid.shape)
    if options.height_range:
        grid = stretch_to_range(grid, options.height_range)
    elif not grid.sequential or math.prod(grid.shape) <= _SMALL_POSTS:
        grid.samples(across=2)  # Finds the undeclared voids in time for the notes to name them.
    return on_the_ground(grid, job)
