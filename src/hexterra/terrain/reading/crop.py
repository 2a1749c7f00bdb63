"""The part of some tiles that lies within bounds."""

from collections.abc import Callable

import numpy as np

from hexterra.errors import InputError
from hexterra.terrain.crs import ellipsoid, is_geographic, lon_lat_crs, reproject_points
from hexterra.terrain.reading.grid import Grid, length, overlap
from hexterra.terrain.reading.job import ReadJob
from hexterra.terrain.reading.mosaic import mosaic, posts_within, shifted_by_turns

Bounds = tuple[float, float, float, float]

MARGIN_POSTS = 3  # What resampling reads beyond the bounds.


def cropped(
    tiles: list[Grid], bounds: Bounds, job: ReadJob, join: Callable[[list[Grid], ReadJob], Grid] = mosaic
) -> Grid:
    """The posts within west, south, east and north, joined. Tiles outside them are never read."""
    near = [part for tile in tiles for copy in _copies(tile) if (part := _part(copy, bounds, MARGIN_POSTS))]
    grid = _part(join(near, job), bounds, 0) if near else None
    if grid is None or min(grid.shape) < 2:
        covered = _extents(tiles, in_degrees=_in_degrees(tiles[0], bounds))
        raise InputError(
            f"The bounds {_listed(bounds)} hold no cell of {job.name}, which covers {_listed(covered)}. "
            "Give west, south, east, north."
        )
    # It keeps the tiles' longitudes, whether the bounds count from 0 or from −180.
    held = _extents(tiles, in_degrees=False)
    middle = (held[0] + held[2]) / 2
    return min(_copies(grid), key=lambda copy: abs((copy.affine @ (grid.shape[1] / 2, 0))[0] - middle))


def window_within(grid: Grid, bounds: Bounds, margin: int) -> tuple[slice, slice]:
    """The grid's rows and columns within the bounds, or `margin` posts beyond them."""
    west, south, east, north = bounds
    if _in_degrees(grid, bounds) and east < west:
        east += 360
    x, y = np.meshgrid(np.linspace(west, east, 33), np.linspace(south, north, 33))
    if grid.crs and _in_degrees(grid, bounds) and not is_geographic(grid.crs):
        x, y = reproject_points(lon_lat_crs(grid.crs), grid.crs, x, y)
    rows, columns = (
        overlap(slice(span.start - margin, span.stop + margin), slice(0, count))
        for span, count in zip(posts_within(grid.affine, x, y), grid.shape, strict=True)
    )
    return rows, columns


def _part(grid: Grid, bounds: Bounds, margin: int) -> Grid | None:
    rows, columns = window_within(grid, bounds, margin)
    return grid.window(rows, columns) if length(rows) and length(columns) else None


def _copies(tile: Grid) -> list[Grid]:
    """Longitudes repeat: 200° east is 160° west."""
    return [shifted_by_turns(tile, turns) for turns in (0, -1, 1)] if is_geographic(tile.crs) else [tile]


def _in_degrees(grid: Grid, bounds: Bounds) -> bool:
    return ellipsoid(grid.crs) is not None and bool((np.abs(bounds) <= (360, 90, 360, 90)).all())


def _extents(tiles: list[Grid], *, in_degrees: bool) -> list[float]:
    extents = np.array([_extent(tile, in_degrees) for tile in tiles])
    return [*extents[:, :2].min(axis=0), *extents[:, 2:].max(axis=0)]


def _extent(grid: Grid, in_degrees: bool) -> Bounds:
    x, y = grid.affine @ tuple(np.meshgrid([0, grid.shape[1]], [0, grid.shape[0]]))
    if grid.crs and in_degrees:
        x, y = reproject_points(grid.crs, lon_lat_crs(grid.crs), x, y)
    return x.min(), y.min(), x.max(), y.max()


def _listed(numbers: Bounds | list[float]) -> str:
    return ",".join(f"{round(number, 4):.10g}" for number in numbers)
