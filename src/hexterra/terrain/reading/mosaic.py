"""Tiles joined into one grid."""

import math
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
from affine import Affine

from hexterra.errors import InputError
from hexterra.terrain.crs import ellipsoid, is_geographic, reproject_points, same_crs
from hexterra.terrain.reading.grid import Grid, length, overlap, shifted
from hexterra.terrain.reading.job import ReadJob
from hexterra.terrain.reading.resample import resampled

_TOLERANCE_CELLS = 0.02
_LEAST_COVER = 0.01


def mosaic(tiles: list[Grid], job: ReadJob) -> Grid:
    """One grid on the finest tiles' lattice. Where tiles overlap, the finer wins, then the earlier."""
    radii_m = [(ellipsoid(tile.crs) or (0.0, 0.0))[0] for tile in tiles]
    if min(radii_m) < 0.99 * max(radii_m):
        raise InputError(
            f"The tiles of {job.name} are not on one planet, or only some have a coordinate system. "
            "Give tiles that belong together, or name their --crs."
        )
    common = Counter(tile.crs for tile in tiles).most_common(1)[0][0]
    tiles = [replace(tile, crs=common) if same_crs(tile.crs, common) else tile for tile in tiles]
    counts = Counter(tile.crs for tile in tiles)
    ranked = sorted(tiles, key=lambda tile: (-counts[tile.crs], float(f"{abs(tile.affine.determinant):.3g}")))
    # Tiles that share a lattice are joined before any resampling, which then sees no border.
    finest, *others = map(_pasted, _by_lattice(ranked))
    parts = [finest, *(_onto_lattice(part, finest, job) for part in others)]
    whole = _pasted(parts)
    if len(parts) > 1:
        job.note("The tiles lie on different lattices; they were resampled to the finest.")
    covered = sum(math.prod(grid.shape) for grid in (parts if len(parts) > 1 else tiles))
    if covered < _LEAST_COVER * math.prod(whole.shape) and not job.options.bounds:
        raise InputError(f"The tiles of {job.name} lie far apart. Give neighbours, or choose with --bounds.")
    return whole


def across_antimeridian(tiles: list[Grid]) -> list[Grid]:
    """The tiles with longitudes from 0 to 360, if that brings them closer together."""
    if not all(is_geographic(tile.crs) for tile in tiles):
        return tiles
    middles = np.array([(tile.affine @ (tile.shape[1] / 2, 0))[0] for tile in tiles])
    if np.ptp(middles % 360) > np.ptp(middles) - 1:
        return tiles
    return [shifted_by_turns(tile, -(middle // 360)) for tile, middle in zip(tiles, middles, strict=True)]


def shifted_by_turns(tile: Grid, turns: float) -> Grid:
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


def _by_lattice(tiles: list[Grid]) -> list[list[Grid]]:
    """The tiles in groups that share a lattice, in the order of each group's first.

    A tile is compared only with the last few groups whose posts have about its spacing and phase. Except in
    the first group, it must also lie near the others, since all that lies between them will be resampled.
    """
    groups: list[list[Grid]] = []
    origins: dict[object, Affine] = {}
    candidates: dict[object, list[list[Grid]]] = defaultdict(list)
    for tile in tiles:
        size = abs(tile.affine.determinant) ** 0.5
        spacing = (
            tile.crs,
            float(f"{size:.4g}"),
            *(round(tile.affine[index] / size, 3) for index in (0, 1, 3, 4)),
        )
        corner = origins.setdefault(spacing, ~tile.affine) @ (tile.affine.c, tile.affine.f)
        alike = candidates[spacing, *(round(10 * position) % 10 for position in corner)]
        group = next((each for each in groups[:1] + alike[-8:] if _is_aligned(tile, each[0])), None)
        if group is None:
            groups.append(group := [])
            alike.append(group)
        group.append(tile)
    return groups[:1] + [part for group in groups[1:] for part in _compact(group)]


def _compact(tiles: list[Grid]) -> list[list[Grid]]:
    """Tiles of one lattice, halved until each part fills a good share of its bounding box."""
    starts = _starts(tiles)
    box = (starts + [tile.shape for tile in tiles]).max(axis=0) - starts.min(axis=0)
    if box.prod() <= 3 * sum(math.prod(tile.shape) for tile in tiles):
        return [tiles]
    ordered = [tiles[index] for index in np.argsort(starts[:, box.argmax()], kind="stable")]
    return _compact(ordered[: len(tiles) // 2]) + _compact(ordered[len(tiles) // 2 :])


def _is_aligned(tile: Grid, reference: Grid) -> bool:
    """Whether the tile's posts lie on the reference's lattice."""
    if tile.crs != reference.crs:
        return False
    corners = np.array([[0, tile.shape[1], 0], [0, 0, tile.shape[0]]])
    there = np.array(~reference.affine @ tile.affine @ tuple(corners))
    return bool(np.abs(there - corners - np.round(there[:, :1])).max() <= _TOLERANCE_CELLS)


def _starts(tiles: list[Grid]) -> np.ndarray:
    """Each tile's first row and column on the first tile's lattice."""
    columns, rows = ~tiles[0].affine @ tuple(np.transpose([(tile.affine.c, tile.affine.f) for tile in tiles]))
    return np.rint(np.column_stack([rows, columns])).astype(int)


def _onto_lattice(grid: Grid, reference: Grid, job: ReadJob) -> Grid:
    rows, columns = footprint(grid, reference.affine, reference.crs)
    transform = reference.affine @ Affine.translation(columns.start, rows.start)
    return resampled(grid, job, (length(rows), length(columns)), transform, reference.crs)


def _pasted(tiles: list[Grid]) -> Grid:
    """Tiles of one lattice as one grid. Later tiles fill the voids of earlier ones."""
    if len(tiles) == 1:
        return tiles[0]
    starts = _starts(tiles)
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
