"""Heightmap tiles named like `Terrain_x0_y1.png`, as terrain generators export them."""

import re
from dataclasses import replace

import numpy as np
from affine import Affine

from hexterra.errors import InputError
from hexterra.terrain.reading.grid import Grid
from hexterra.terrain.reading.job import ReadJob
from hexterra.terrain.reading.mosaic import mosaic


def joined_by_name(tiles: list[Grid], names: list[str], job: ReadJob) -> Grid:
    """One grid from tiles that are on no map."""
    places: dict[tuple[int, int], Grid] = {}
    for tile, name in zip(tiles, names, strict=True):
        x, y = (re.search(rf"[_ -]{axis}(\d+)(?=[^/\\]*$)", name, re.IGNORECASE) for axis in "xy")
        place = (int(x[1]), int(y[1])) if x and y else None
        if place is None or place in places or tile.transform or tile.shape != tiles[0].shape:
            raise InputError(
                f"{name} cannot be joined to the other files of {job.name}. Give one file, georeferenced "
                "tiles, or tiles of one size with names like map_x0_y1.png."
            )
        places[place] = tile
    # Tiles of 2ⁿ + 1 posts, and of Unreal's other odd sizes, share their edges.
    rows, columns = (count - count % 2 for count in tiles[0].shape)
    down = _direction_of_y(places)
    placed = [
        replace(tile, transform=Affine.translation(x * columns, down * y * rows))
        for (x, y), tile in places.items()
    ]
    job.note(f"The tiles were placed by their names, with y0 in the {'north' if down > 0 else 'south'}.")
    return replace(mosaic(placed, job), transform=None)


def _direction_of_y(places: dict[tuple[int, int], Grid]) -> int:
    """1 if y counts down the picture and −1 if up, whichever makes the edges meet. Generators differ."""
    pairs = [(tile, places[x, y + 1]) for (x, y), tile in places.items() if (x, y + 1) in places][:8]
    downward = sum(_gap(first, second) for first, second in pairs)
    upward = sum(_gap(second, first) for first, second in pairs)
    return 1 if downward <= upward else -1


def _gap(upper: Grid, lower: Grid) -> float:
    height, columns = upper.shape[0], slice(0, upper.shape[1])
    return float(
        np.nansum(np.abs(upper.read(slice(height - 1, height), columns) - lower.read(slice(0, 1), columns)))
    )
