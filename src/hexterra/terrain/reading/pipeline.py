"""The stages of reading, in order: decode each tile, join, crop, scale, and turn north up in metres."""

import math
from collections import Counter
from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np

from hexterra.errors import InputError
from hexterra.terrain.raster import HeightRaster, SourceGrid
from hexterra.terrain.reading.collar import without_zero_collar
from hexterra.terrain.reading.color import NotHeightsError
from hexterra.terrain.reading.formats.arrays import as_array, is_data_array, is_rasterio_dataset
from hexterra.terrain.reading.grid import Grid
from hexterra.terrain.reading.heights import height_grid
from hexterra.terrain.reading.job import ReadJob
from hexterra.terrain.reading.opening import open_dataset
from hexterra.terrain.reading.raster_file import RasterFile
from hexterra.terrain.reading.scale import scale_heightmap, stretch_to_range
from hexterra.terrain.reading.sources import Tiles

# The stages that need rasterio are imported where they are used: an array or a RAW file needs none of them.

_SMALL_POSTS = 2**21


def read_tiles(tiles: Tiles, job: ReadJob) -> HeightRaster:
    """The raster that some files make together."""
    with closing(job):
        opened: dict[RasterFile, Grid] = {}
        for file in tiles.files:
            try:
                opened[file] = height_grid(open_dataset(file, job), job)
            except NotHeightsError:
                if file not in tiles.found or (file == tiles.files[-1] and not opened):
                    raise
                job.note(f"{file.name} was passed over, as it is a colour picture.")
        grids = list(opened.values())
        if len(grids) > 1 and any(grid.transform is None for grid in grids):
            from hexterra.terrain.reading.game_tiles import joined_by_name

            grids = [joined_by_name(grids, list(map(str, opened)), job)]
        else:
            _check_distinct(opened)
        return _finish(grids, job, from_file=True)


def read_object(heights: Any, job: ReadJob) -> HeightRaster:
    """The raster of an array, an open dataset or a DataArray."""
    if not (is_rasterio_dataset(heights) or is_data_array(heights)):
        heights = as_array(heights, "The height array")
        heights = heights.squeeze() if heights.ndim > 2 else heights
        if heights.ndim != 2:
            raise InputError(f"The heights have the shape {heights.shape}; give a 2-D array.")
    with closing(job):
        dataset = open_dataset(heights, job)
        if 0 in dataset.shape:
            job.check_size(dataset.shape)
        return _finish([height_grid(dataset, job)], job, from_file=is_rasterio_dataset(heights))


def _finish(grids: list[Grid], job: ReadJob, *, from_file: bool) -> HeightRaster:
    """The raster of one grid without coordinates, or of any number with them."""
    place = source = source_grid = None
    if grids[0].transform is None:
        grid, cell_size = _without_coordinates(grids[0], job, from_file)
    else:
        from hexterra.terrain.reading.ground import north_up_in_metres

        source = _with_coordinates(grids, job)
        grid, cell_size, place, is_resampled = north_up_in_metres(source, job)
        source_grid = SourceGrid(
            shape=source.shape, transform=source.affine[:6], crs=source.crs, is_resampled=is_resampled
        )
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

    def read_source() -> np.ndarray | None:
        with closing(job):
            return source.whole() if source else None

    return HeightRaster(
        shape=grid.shape,
        cell_size=cell_size,
        read_rows=read_rows,
        map_frame=place,
        source_grid=source_grid,
        read_source=read_source,
        name=job.name,
        notes=tuple(job.notes),
    )


def _check_distinct(tiles: dict[RasterFile, Grid]) -> None:
    """Refuse layers of one place, such as a surface model and its hillshade, which are not tiles."""
    places = [(grid.shape, grid.transform, grid.crs) for grid in tiles.values()]
    place, count = Counter(places).most_common(1)[0]
    if count > 1:
        first, second, *_ = (tile for tile, at in zip(tiles, places, strict=True) if at == place)
        raise InputError(f"{first} and {second} cover the same ground. Give the one that holds the heights.")


def _without_coordinates(grid: Grid, job: ReadJob, from_file: bool) -> tuple[Grid, tuple[float, float]]:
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


def _with_coordinates(grids: list[Grid], job: ReadJob) -> Grid:
    from hexterra.terrain.reading.crop import cropped
    from hexterra.terrain.reading.ground import with_likely_crs
    from hexterra.terrain.reading.mosaic import across_antimeridian, mosaic

    options = job.options

    def join(tiles: list[Grid], job: ReadJob) -> Grid:
        keeps_zeros = options.height_range or (options.nodata is not None and math.isnan(options.nodata))
        return mosaic(tiles if keeps_zeros else [without_zero_collar(tile, job) for tile in tiles], job)

    grids = with_likely_crs(grids, job)
    grid = (
        cropped(grids, options.bounds, job, join) if options.bounds else join(across_antimeridian(grids), job)
    )
    job.check_size(grid.shape)
    if options.height_range:
        grid = stretch_to_range(grid, options.height_range)
    elif not grid.sequential or math.prod(grid.shape) <= _SMALL_POSTS:
        grid.samples(across=2)  # Finds the undeclared voids in time for the notes to name them.
    return grid
