"""Lines of world x and y on a terrain."""

from collections.abc import Sequence

import numpy as np

from hexterra.terrain.crs import is_geographic, lon_lat_crs
from hexterra.terrain.terrain import Terrain


def distances_along(points: np.ndarray) -> np.ndarray:
    """How far along a line of (N, D) points each one is."""
    return np.append(0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1)))


def points_along(points: np.ndarray, marks: np.ndarray, at: np.ndarray) -> np.ndarray:
    """The points `at` some marks, on a line of (N, D) points that have rising `marks`."""
    return np.column_stack([np.interp(at, marks, axis) for axis in points.T])


def clipped_lines(lines: Sequence[np.ndarray], terrain: Terrain) -> list[np.ndarray]:
    """The parts of (N, 2) lines that lie within the terrain's sides and have a length."""
    half_m, parts = np.array(terrain.size) / 2, []
    for line in lines:
        starts, steps = line[:-1], np.diff(line, axis=0)
        starts, steps = starts[steps.any(axis=1)], steps[steps.any(axis=1)]
        crossings = (np.array([-half_m, half_m])[:, None] - starts) / np.where(steps == 0, 1e-30, steps)
        enters = crossings.min(axis=0).max(axis=1).clip(0)
        leaves = crossings.max(axis=0).min(axis=1).clip(None, 1)
        kept = np.flatnonzero(enters < leaves)
        breaks = (np.diff(kept) > 1) | (enters[kept[1:]] > 0)
        for run in np.split(kept, np.flatnonzero(breaks) + 1) if len(kept) else ():
            first = starts[run[0]] + enters[run[0]] * steps[run[0]]
            parts.append(
                np.vstack([first, starts[run] + leaves[run, None] * steps[run]]).clip(-half_m, half_m)
            )
    return parts


def likely_systems(bounds: Sequence[float], own: str | None) -> list[str | None]:
    """For an overlay that names no CRS: the terrain's `own`, then degrees, if its bounds can be those."""
    if own is None:
        return [None]
    # A global grid's cells reach past the poles.
    may_be_degrees = (np.abs(bounds) <= (365, 95, 365, 95)).all()
    return [crs for crs in (own, lon_lat_crs(own)) if may_be_degrees or not is_geographic(crs)]


def extent_text(terrain: Terrain) -> str:
    """The terrain's bounds for a message: in degrees if it has a coordinate system, or else in metres."""
    half_x, half_y = np.divide(terrain.size, 2)
    if (place := terrain.georeference) is None:
        return f"x {-half_x:g} to {half_x:g} and y {-half_y:g} to {half_y:g}, in metres from its centre"
    lon, lat = map(np.ravel, place.lon_lat(*np.meshgrid([-half_x, 0, half_x], [-half_y, 0, half_y])))
    lon = np.unwrap(lon, period=360)  # It may cross the antimeridian.
    return f"longitude {lon.min():.4f} to {lon.max():.4f} and latitude {lat.min():.4f} to {lat.max():.4f}"


def extents_text(bounds: Sequence[float], crs: str | None, terrain: Terrain) -> str:
    """For a message: an overlay's west, south, east and north, and the terrain's."""
    form = "x {:.7g} to {:.7g} and y {:.7g} to {:.7g}"
    own = form.format(*bounds[::2], *bounds[1::2])
    text = f"it spans {own} {'in its own coordinates' if crs else 'with no coordinate system'}"
    text += f", and the terrain spans {extent_text(terrain)}"
    place = terrain.georeference
    if (frame := terrain.map_frame) and not (place and is_geographic(place.crs)):
        half = np.multiply(terrain.size, frame.units_per_m) / 2
        text += f" ({form.format(*np.ravel([frame.centre - half, frame.centre + half], 'F'))} on its map)"
    return text


def numbered_repeats(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each index as many times as its count, and which of those times it is: 2, 3 gives 00111 and 01012."""
    indices = np.repeat(np.arange(len(counts)), counts)
    return indices, np.arange(len(indices)) - (np.cumsum(counts) - counts)[indices]
