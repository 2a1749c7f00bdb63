"""The sheets of the bodies that a user describes: from a point, in an outline, or by a raster of heights."""

import warnings
from contextlib import closing

import numpy as np

from hexterra.errors import InputError
from hexterra.terrain.overlay.placing import Overlay
from hexterra.terrain.overlay.window import Window
from hexterra.terrain.reading.grid import length, slices
from hexterra.terrain.reading.heights import height_grid
from hexterra.terrain.reading.job import ReadJob
from hexterra.terrain.reading.names import METRES_PER_UNIT
from hexterra.terrain.reading.options import ReadOptions
from hexterra.terrain.regions import border, dilated, is_border, nearer_part, regions_touching, rim
from hexterra.terrain.terrain import Terrain
from hexterra.terrain.water.means import mean_around
from hexterra.terrain.water.sheet import FLAT_DEPTH_M, PostWindow, Sheet, make_sheet
from hexterra.terrain.water.surface import FILM_M, HIGHEST_SEA_M

_FIRST_REACH = 128  # Posts around a point. The search doubles until it holds the whole body.
_OVERFLOW_M = 100  # Water that leaves the terrain this far below a lake's bed has flooded a lower valley.
_ROUGH_SURFACE_M = 3  # How far the survey of a lake's surface may scatter.
_STEEPEST_RIVER = 0.25
_STRIP_PIXELS = 2**22


def filled_from(terrain: Terrain, level_m: float, x: float, y: float) -> Sheet | None:
    """The ground below a level that joins a place. None if the place is above the level."""
    column, row = map(float, terrain.post_at(x, y))
    if terrain.height_at(x, y) / terrain.exaggeration > level_m + FILM_M:
        return None
    reach = _FIRST_REACH
    while True:
        window = PostWindow.around(terrain, (row - reach, row + reach), (column - reach, column + reach))
        ground = window.heights(terrain)
        is_hole = np.isnan(window.ground(terrain))
        start = _lowest_corner(np.where(is_hole, -np.inf, ground), window, row, column)
        is_low = ground <= level_m + FILM_M
        if is_hole[start]:  # Lidar has no returns from water.
            is_low |= regions_touching(is_hole, start)
        is_low[start] = True
        is_wet = regions_touching(is_low, start)
        if not _is_cut(terrain, window, is_wet):
            break
        reach *= 2
    valley_m = ground[start] - max(_OVERFLOW_M, 3 * (level_m - ground[start]))
    if level_m > HIGHEST_SEA_M and (border(is_wet) & (border(ground) < valley_m)).any():
        warnings.warn(
            "The water would overflow into a lower valley, so it ends at the lake's outlet. "
            "Give a lower level, or a mask in place of the point.",
            stacklevel=2,
        )
        is_wet = _dammed(ground, is_wet, start)
    return make_sheet(terrain, window, np.where(is_wet, level_m, np.nan))


def _lowest_corner(ground: np.ndarray, window: PostWindow, row: float, column: float) -> tuple[int, int]:
    """Of the cell that holds a full-resolution post, counted in the window."""
    top = int(row) // 2**window.level - window.rows[0]
    left = int(column) // 2**window.level - window.columns[0]
    corners = ground[top : top + 2, left : left + 2]
    down, right = np.unravel_index(corners.argmin(), corners.shape)
    return top + int(down), left + int(right)


def _is_cut(terrain: Terrain, window: PostWindow, is_wet: np.ndarray) -> bool:
    """Whether water comes near a side of the window that is not the terrain's edge."""
    spans, counts = (window.rows, window.columns), terrain.pyramid.heights[window.level].shape
    return any(
        (start > 0 and wet[:4].any()) or (stop < count and wet[-4:].any())
        for wet, (start, stop), count in zip((is_wet, is_wet.T), spans, counts, strict=True)
    )


def _dammed(ground: np.ndarray, is_wet: np.ndarray, start: tuple[int, int]) -> np.ndarray:
    """The part of an overflowing lake that is nearer to its own bed than to the valley below it."""
    valley = regions_touching(is_wet & (ground < ground[start] - 1), is_border(ground.shape))
    is_outlet = dilated(valley, 2) & (ground != ground[start])
    is_bed = is_wet & (ground <= ground[start] + FLAT_DEPTH_M) & ~is_outlet
    return nearer_part(is_wet, regions_touching(is_bed, start), valley)


def window_over(terrain: Terrain, bounds: tuple[float, float, float, float]) -> PostWindow:
    """For west, south, east and north in world metres."""
    columns, rows = terrain.post_at(bounds[::2], bounds[1::2])
    return PostWindow.around(
        terrain, (rows.min() - 4, rows.max() + 4), (columns.min() - 4, columns.max() + 4)
    )


def at_posts(overlay: Overlay, terrain: Terrain, window: PostWindow) -> np.ndarray:
    """The texel that covers each post, and NaN outside the overlay."""
    rows, columns = (
        np.minimum(posts, count - 1) for posts, count in zip(window.posts, terrain.shape, strict=True)
    )
    (x, y), (west, _, _, north) = terrain.place_of(columns, rows), overlay.bounds
    places = (north - y) / overlay.texel_m[1], (x - west) / overlay.texel_m[0]
    texels = overlay.texels[..., 0]
    down, across = (
        np.clip(at, 0, count - 1).astype(int) for at, count in zip(places, texels.shape, strict=True)
    )
    is_in = [
        np.abs(at - count / 2) <= count / 2 + 1e-6 for at, count in zip(places, texels.shape, strict=True)
    ]
    return np.where(np.outer(*is_in), texels[down][:, across], np.float32("nan"))


def in_outlines(terrain: Terrain, window: PostWindow, outlines: np.ndarray) -> list[Sheet | None]:
    """Water in each numbered outline, at the level that its ground suggests. 0 is outside them all.

    Level ground is a lake's surface, and a hollow is filled to its rim. A river follows the ground.
    """
    ground = window.heights(terrain)
    count, is_inside = int(outlines.max()) + 1, outlines > 0
    shore, _ = rim(outlines)
    low, middle, high = _quantiles(outlines[is_inside], ground[is_inside], count, (0.1, 0.5, 0.7))
    low_shore, high_shore = _quantiles(outlines.ravel()[shore], ground.ravel()[shore], count, (0.1, 0.5))
    is_surface = middle - low < _ROUGH_SURFACE_M
    is_hollow = ~is_surface & ~(high_shore - low_shore > 0.5 * (low_shore - low))

    # The banks within an outline would tilt a river across its course, so it follows its lowest ground.
    is_river = is_inside & ~(is_surface | is_hollow)[outlines]
    river = dilated(np.where(is_river, ground, np.nan), 2, np.fmin)
    # An outline may take in the valley's sides, where no water can lie.
    two_posts_m = 2 * max(terrain.cell_size) * 2**window.level
    is_river &= ground - river < _STEEPEST_RIVER * two_posts_m + _ROUGH_SURFACE_M
    river = np.where(is_river, mean_around(np.where(is_river, river, np.nan), 2), np.nan)
    # The steeper a reach, the further that surface lies under its bed. Each is raised by its own amount.
    river += mean_around(ground - river, 4) + FLAT_DEPTH_M
    river = np.where(_is_lowest_across(ground), np.maximum(river, ground + FLAT_DEPTH_M), river)
    surface_m = np.where(
        middle - low < FILM_M, middle, np.minimum(high + FLAT_DEPTH_M, 2 * middle - low + FLAT_DEPTH_M)
    )
    deepest_m = 10 * _ROUGH_SURFACE_M
    return [
        make_sheet(terrain, window, np.where(is_surface, surface_m, np.nan)[outlines], deepest_m=deepest_m),
        make_sheet(terrain, window, np.where(is_hollow, np.fmax(high_shore, high), np.nan)[outlines]),
        make_sheet(terrain, window, river, deepest_m=deepest_m, slopes=True),
    ]


def _is_lowest_across(ground: np.ndarray) -> np.ndarray:
    """Whether each post lies below both of its neighbours along its row, or along its column."""
    padded = np.pad(ground, 1, "edge")
    in_row = np.minimum(padded[1:-1, :-2], padded[1:-1, 2:])
    in_column = np.minimum(padded[:-2, 1:-1], padded[2:, 1:-1])
    return ground < np.maximum(in_row, in_column)


def _quantiles(groups: np.ndarray, values: np.ndarray, count: int, shares: tuple[float, ...]) -> np.ndarray:
    """(shares, count), with NaN for a group that has no values."""
    sizes = np.bincount(groups, minlength=count)
    ranked = np.append(values[np.lexsort((values, groups))], np.nan)
    return ranked[np.where(sizes > 0, np.cumsum(sizes) - sizes + np.outer(shares, sizes).astype(int), -1)]


def surface_heights(window: Window, lowest_ground_m: float) -> np.ndarray:
    """(1, rows, columns) metres, read as a terrain's are, with NaN where it is dry."""
    with closing(ReadJob(window.dataset.name, ReadOptions())) as job:
        grid = height_grid(window.dataset, job)
        rows, columns = (
            part.start + ((np.arange(count) + 0.5) * length(part) / count).astype(int)
            for part, count in zip((window.rows, window.columns), window.shape, strict=True)
        )
        heights = np.empty(window.shape, np.float32)
        strip_rows = _STRIP_PIXELS * len(rows) // length(window.rows) // length(window.columns)
        for part in slices(len(rows), max(strip_rows, 1)):
            strip = grid.read(slice(rows[part][0], rows[part][-1] + 1), window.columns)
            heights[part] = strip[rows[part] - rows[part][0]][:, columns - window.columns.start]
    if lowest_ground_m > 0:  # Some models write 0 where it is dry, which must not be interpolated.
        heights[heights == 0] = np.nan
    return heights[None]


def under_heights(terrain: Terrain, window: PostWindow, heights: np.ndarray, name: str) -> Sheet | None:
    """Water at the posts where a raster's `heights` are above the ground."""
    ground = window.ground(terrain)
    is_known = ~np.isnan(heights + ground)
    if is_known.any():
        surface_m, ground_m = np.median(heights[is_known]), np.median(ground[is_known])
        if ground_m > 30 and abs(surface_m * METRES_PER_UNIT["ft"] / ground_m - 1) < 0.15:
            heights = heights * np.float32(METRES_PER_UNIT["ft"])  # The terrain's feet were given by hand.
        elif surface_m < ground_m - 5 and np.mean((heights > ground)[is_known]) < 0.01 and surface_m != 0:
            raise InputError(
                f"{name} holds values of about {surface_m:.4g} m, where the ground is at {ground_m:.4g} m. "
                "Give the elevations of the water's surface: for depths, add the ground's."
            )
    # Some models write the ground's own elevation where it is dry.
    return make_sheet(terrain, window, np.where(heights <= ground + FILM_M, np.nan, heights), slopes=True)
