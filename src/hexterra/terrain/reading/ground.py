"""From a grid on a map to one with north up and cells of one size in ground metres."""

from dataclasses import replace

import numpy as np
from affine import Affine
from rasterio.crs import CRS

from hexterra.errors import InputError
from hexterra.terrain.crs import (
    counts_westward,
    ellipsoid,
    is_geographic,
    map_unit_m,
    planet_parameters,
    reproject_points,
    wgs84,
)
from hexterra.terrain.georeference import Georeference, MapFrame
from hexterra.terrain.reading.grid import Grid, length
from hexterra.terrain.reading.job import ReadJob
from hexterra.terrain.reading.mosaic import footprint
from hexterra.terrain.reading.resample import resampled
from hexterra.terrain.reading.scale import SampleStatistics

FINEST_SURVEY_M = 0.002
_MOST_DISTORTION = 0.02
_WIDEST_LOCAL_DEG = 75  # Further from its centre, a local projection is no truer than the file's.


def with_likely_crs(tiles: list[Grid], job: ReadJob) -> list[Grid]:
    """Tiles that name no coordinate system, put in degrees if they cannot be in metres."""
    if any(tile.crs for tile in tiles):
        return tiles
    grid = tiles[0]
    cell = abs(grid.affine.determinant) ** 0.5
    x, y = grid.affine @ tuple(np.meshgrid([0.5, grid.shape[1] - 0.5], [0.5, grid.shape[0] - 0.5]))
    fits = cell <= 0.5 and np.abs(x).max() < 360.001 and np.abs(y).max() < 90.001
    # No survey has finer cells, nor a mean slope over 84°.
    if fits and (cell < FINEST_SURVEY_M or SampleStatistics.of(grid.samples(across=1), 1).rise > 10 * cell):
        job.note("It names no coordinate system; longitude and latitude on WGS 84 were assumed (--crs).")
        return [replace(tile, crs=wgs84()) for tile in tiles]
    if not job.options.cell_size:
        job.note("It names no coordinate system; its coordinates were taken as metres (--crs, --cell-size).")
    return tiles


def north_up_in_metres(grid: Grid, job: ReadJob) -> tuple[Grid, tuple[float, float], MapFrame, bool]:
    """The north-up grid, its cell size in metres, its place on the map, and whether it was resampled."""
    is_rotated, read = _is_rotated(grid), grid.read
    if grid.crs and ellipsoid(grid.crs):
        cell_m, distortion = _measure(grid, grid.crs, job)
        if (
            is_rotated
            or counts_westward(grid.crs)
            or (distortion > _MOST_DISTORTION and not job.options.cell_size)
        ):
            grid, cell_m = _in_local_projection(grid, grid.crs, cell_m, job)
    else:
        unit_m = map_unit_m(grid.crs)
        grid = replace(grid, crs=None)
        cell_m = tuple(unit_m * np.hypot(*np.transpose(grid.affine.column_vectors[:2])))
    if _is_rotated(grid):
        step = np.hypot(*np.transpose(grid.affine.column_vectors[:2]))
        grid, cell_m = _warped(grid, job, grid.crs, (step.min(),) * 2), (min(cell_m),) * 2
        job.note("The grid is rotated; it was resampled with north up.")
    is_resampled = grid.read is not read
    grid = grid.flipped(job, rows=grid.affine.e > 0, columns=grid.affine.a < 0)
    dx, dy = job.options.cell_size or map(float, cell_m)
    east, north = grid.affine @ (grid.shape[1] / 2, grid.shape[0] / 2)
    centre, units_per_m = (float(east), float(north)), (grid.affine.a / dx, -grid.affine.e / dy)
    place = MapFrame(centre=centre, units_per_m=units_per_m)
    if grid.crs:
        place = Georeference(crs=grid.crs, centre=centre, units_per_m=units_per_m)
    return grid, (dx, dy), place, is_resampled


def _is_rotated(grid: Grid) -> bool:
    """Whether a row or a column drifts sideways by as much as a hundredth of a cell."""
    t = grid.affine
    return bool(abs(t.b) * grid.shape[0] > 0.01 * abs(t.a) or abs(t.d) * grid.shape[1] > 0.01 * abs(t.e))


def _geocentric(grid: Grid, crs: str, columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Points of the grid, on the ellipsoid, in metres from the planet's centre; shape (3, ...)."""
    radius_m, flattening = ellipsoid(crs) or (0.0, 0.0)
    x, y = grid.affine @ (columns, rows)
    lon, lat = np.radians(reproject_points(crs, f"+proj=longlat +a={radius_m} +f={flattening}", x, y))
    squash = (1 - flattening) ** 2
    normal_m = radius_m / np.sqrt(np.cos(lat) ** 2 + squash * np.sin(lat) ** 2)
    return normal_m * np.array([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), squash * np.sin(lat)])


def _lattice(grid: Grid) -> tuple[np.ndarray, ...]:
    """Columns and rows of 9 × 9 places, from the first post to the last."""
    return tuple(np.meshgrid(*(np.linspace(0.5, count - 0.5, 9) for count in grid.shape[::-1])))


def _measure(grid: Grid, crs: str, job: ReadJob) -> tuple[tuple[float, ...], float]:
    """The middle cell's size in metres, and how far the size or squareness of any other differs from it."""
    columns, rows = _lattice(grid)
    nudges = 0.05 * np.array([[1, -1, 0, 0], [0, 0, 1, -1]])[..., None, None]
    points = _geocentric(grid, crs, columns + nudges[0], rows + nudges[1])
    steps = (points[:, 0::2] - points[:, 1::2]) / 0.1
    sizes_m = np.linalg.norm(steps, axis=0)
    middle_m = sizes_m[:, 4, 4]
    if not (middle_m > 0).all() or (
        is_geographic(crs) and np.abs((grid.affine @ (columns, rows))[1]).max() > 91
    ):
        raise InputError(f"{job.name} lies outside its own coordinate system. Name the right one with --crs.")
    shear = (steps[:, 0] * steps[:, 1]).sum(axis=0) / middle_m.prod()
    distortion = max(np.nanmax(np.abs(sizes_m / middle_m[:, None, None] - 1)), np.nanmax(np.abs(shear)))
    return tuple(middle_m), float(distortion)


def _in_local_projection(
    grid: Grid, crs: str, cell_m: tuple[float, ...], job: ReadJob
) -> tuple[Grid, tuple[float, ...]]:
    """The grid on an azimuthal equidistant map about its own middle, if it is small enough for one."""
    points = _geocentric(grid, crs, *_lattice(grid)).reshape(3, -1)
    directions = points / np.linalg.norm(points, axis=0)
    # The mean and not the middle post, so that a polar cap in degrees is centred on its pole.
    x, y, z = middle = np.nanmean(directions, axis=1)
    if np.nanmin(middle @ directions) < np.cos(np.radians(_WIDEST_LOCAL_DEG)) * np.linalg.norm(middle):
        job.note("It covers too much of the planet for any flat map; lengths are true only at its centre.")
        return grid, cell_m
    lon, lat = np.degrees([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))])
    local = CRS.from_proj4(f"+proj=aeqd +lon_0={lon:.6f} +lat_0={lat:.6f} {planet_parameters(crs)}").wkt
    cause = "The grid is rotated" if _is_rotated(grid) else "The map distorts it"
    job.note(f"{cause}; it was resampled to a local projection with north up.")
    if _is_rotated(grid):
        cell_m = (min(cell_m),) * 2
    return _warped(grid, job, local, cell_m), cell_m


def _warped(grid: Grid, job: ReadJob, crs: str | None, cell: tuple[float, ...]) -> Grid:
    # A new post lies on the middle old one, so a grid that is turned by a quarter loses nothing.
    x, y = grid.affine @ (grid.shape[1] // 2 + 0.5, grid.shape[0] // 2 + 0.5)
    x, y = reproject_points(grid.crs, crs, x, y)
    dx, dy = map(float, cell)
    lattice = Affine(dx, 0, float(x) - dx / 2, 0, -dy, float(y) + dy / 2)
    rows, columns = footprint(grid, lattice, crs)
    transform = lattice @ Affine.translation(columns.start, rows.start)
    return resampled(grid, job, (length(rows), length(columns)), transform, crs)
