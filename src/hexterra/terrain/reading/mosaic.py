"""Tiles joined into one grid."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np
from affine import Affine

from hexterra.errors import InputError
from hexterra.terrain.georeference import ellipsoid, is_geographic, reproject_points
from hexterra.terrain.reading.grid import Grid, length, overlap, shifted
from hexterra.terrain.reading.job import Job
from hexterra.terrain.reading.resample import resampled

_TOLERANCE_CELLS = 0.02
_LEAST_COVER = 0.01


def mosaic(tiles: list[Grid], job: Job) -> Grid:
    """One grid on the finest tiles' lattice. Where tiles overlap, the finer wins, then the earlier."""
    radii_m = [(ellipsoid(tile.crs or "") or (0.0, 0.0))[0] for tile in tiles]
    if min(radii_m) < 0.99 * max(radii_m):
        raise InputError(
            f"The tiles of {job.name} are not on one planet, or only some have a coordinate system. "
            "Give tiles that belong together, or name their --crs."
        )
    counts = Counter(tile.crs for tile in tiles)
    rest = sorted(tiles, key=lambda tile: (-counts[tile.crs], float(f"{abs(tile.affine.determinant):.3g}")))
    parts: list[Grid] = []
    while rest:
        # Tiles that share a lattice are joined before any resampling, which then sees no border.
        aligned = [_offset(tile, rest[0]) is not None for tile in rest]
        part = _pasted([tile for tile, fits in zip(rest, aligned, strict=True) if fits])
        parts.append(_onto_lattice(part, parts[0], job) if parts else part)
        rest = [tile for tile, fits in zip(rest, aligned, strict=True) if not fits]
    whole = _pasted(parts)
    if len(parts) > 1:
        job.note("The tiles lie on different lattices; they were resampled to the finest.")
    covered = sum(math.prod(grid.shape) for grid in (parts if len(parts) > 1 else tiles))
    if covered < _LEAST_COVER * math.prod(whole.shape) and not job.options.bounds:
        raise InputError(f"The tiles of {job.name} lie far apart. Give neighbours, or choose with --bounds.")
    return whole


def across_antimeridian(tiles: list[Grid]) -> list[Grid]:
    """The tiles with longitudes from 0 to 360, if that brings them closer together."""
    if not all(is_geographic(tile.crs or "") for tile in tiles):
        return tiles
    middles = np.array([(tile.affine @ (tile.shape[1] / 2, 0))[0] for tile in tiles])
    if np.ptp(middles % 360) > np.ptp(middles) - 1:
        return tiles
    return [turned(tile, -(middle // 360)) for tile, middle in zip(tiles, middles, strict=True)]


def turned(tile: Grid, turns: float) -> Grid:
    """A grid in degrees, with whole turns added to its longitudes."""
    return replace(tile, transform=Affine.translation(360 * turns, 0) @ tile.affine)


def footprint(grid: Grid, transform: Affine, crs: str | None) -> tuple[slice, slice]:
    """The rows and columns of a lattice whose posts may lie on the grid."""
    rows, columns = (np.linspace(0, count, 33) for count in grid.shape)
    x, y = grid.affine @ tuple(np.meshgrid(columns, rows))
    x, y = reproject_points(grid.crs, crs, x, y)
    return posts_within(transform, x, y)


def posts_within(transform: Affine, x: np.ndarray, y: np.ndarray) -> tuple[slice, slice]:
    """The rows and columns of a lattice's posts in the box around some points of its map."""
    columns, rows = (slice(0, 0),) * 2
    if np.isfinite(x).any():
        columns, rows = (
            slice(math.ceil(np.nanmin(at) - 0.501), math.floor(np.nanmax(at) - 0.499) + 1)
            for at in ~transform @ (x, y)
        )
    return rows, columns


def _offset(tile: Grid, reference: Grid) -> tuple[int, int] | None:
    """The tile's first row and column on the reference's lattice, if its posts lie on that lattice."""
    if tile.crs != reference.crs:
        return None
    corners = np.array([[0, tile.shape[1], 0], [0, 0, tile.shape[0]]])
    there = np.array(~reference.affine @ tile.affine @ tuple(corners))
    offset = np.round(there[:, :1])
    if np.abs(there - corners - offset).max() > _TOLERANCE_CELLS:
        return None
    return int(offset[1, 0]), int(offset[0, 0])


def _onto_lattice(grid: Grid, reference: Grid, job: Job) -> Grid:
    rows, columns = footprint(grid, reference.affine, reference.crs)
    transform = reference.affine @ Affine.translation(columns.start, rows.start)
    return resampled(grid, job, (length(rows), length(columns)), transform, reference.crs)


def _pasted(tiles: list[Grid]) -> Grid:
    """Tiles of one lattice as one grid. Later tiles fill the voids of earlier ones."""
    if len(tiles) == 1:
        return tiles[0]
    starts = np.array([_offset(tile, tiles[0]) for tile in tiles])
    top, left = starts.min(axis=0).tolist()
    starts -= (top, left)
    stops = starts + [tile.shape for tile in tiles]

    def read(rows: slice, columns: slice) -> np.ndarray:
        heights = np.full((length(rows), length(columns)), np.nan, np.float32)
        touched = ((starts < (rows.stop, columns.stop)) & (stops > (rows.start, columns.start))).all(axis=1)
        for index in np.flatnonzero(touched):
            (row, column), (end_row, end_column) = starts[index].tolist(), stops[index].tolist()
            r, c = overlap(rows, slice(row, end_row)), overlap(columns, slice(column, end_column))
            target = heights[shifted(r, -rows.start), shifted(c, -columns.start)]
            np.copyto(
                target, tiles[index].read(shifted(r, -row), shifted(c, -column)), where=np.isnan(target)
            )
        return heights

    return replace(
        tiles[0],
        shape=tuple(stops.max(axis=0).tolist()),
        read=read,
        transform=tiles[0].affine @ Affine.translation(left, top),
        sequential=any(tile.sequential for tile in tiles),
    )
