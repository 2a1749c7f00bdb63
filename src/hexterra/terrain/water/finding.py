"""Find the sea, and the lakes that a terrain holds as flat ground. Where it is unsure, it finds land.

It reads one coarse level, so its cost is bounded whatever the terrain's size.
"""

from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from hexterra.terrain.climate.zones import CELLS_PER_DEGREE, ZONES, zones_at
from hexterra.terrain.pyramid.storage import StoredPart
from hexterra.terrain.regions import border, dilated, label, regions_touching, rim
from hexterra.terrain.terrain import Terrain
from hexterra.terrain.water.sheet import FLAT_DEPTH_M, MAX_SIDE, PostWindow, Sheet, make_sheet
from hexterra.terrain.water.surface import FILM_M, HIGHEST_SEA_M
from hexterra.terrain.water.surveys import is_basin

_WATER = StoredPart("water-8", 0, 0)
_MOST_POSTS = 1300**2
_CLIMATE_POINTS = 48  # Along a side, at most.
_FLAT_M = 0.002  # Allows for rounding in a raster that has been resampled.
_RIVER_STEP_M, _STEEPEST_STEP = 0.5, 0.05  # A steeper step is no river's, but may be a drawn embankment's.
_LEAST_CELLS, _LEAST_AREA_M2 = 12, 5000
_LOWEST_POLDER_M = -8
_FJORD_BED_M, _FJORD_WALL_M = -40, 350  # Open-cast mines go as deep, but not among such heights.
_FJORD_SLOPE = 0.1  # The least mean slope of its shores.
_NO_FJORDS = -41, 47.5  # Latitudes.
_VAST_M2 = 4e6  # A lake this large may have lower banks.
_STEPPE, _DESERT = 1, 2  # Values of `dryness`.
_LOWEST_SALT_PAN_M = -200  # Only the Dead Sea and the Sea of Galilee lie lower.

_found: WeakKeyDictionary[Terrain, "FoundWater"] = WeakKeyDictionary()


@dataclass(frozen=True, slots=True)
class FoundWater:
    """What was found.

    Attributes:
        sea_m: The sea's true elevation, if there is a sea.
    """

    sea_m: float | None = None
    sheets: tuple[Sheet, ...] = ()


@dataclass(frozen=True, slots=True)
class _Stored:
    """`FoundWater` as the cache holds it. Each sheet has a row of `windows`."""

    sea_m: float | None
    windows: tuple[list[int], ...]
    elevations: tuple[np.ndarray, ...]
    deepest_m: tuple[float, ...]


@dataclass(frozen=True, slots=True)
class _Land:
    """One level of a terrain, and what the climate table says of each of its posts.

    Attributes:
        heights: With the pyramid's stand-ins in holes.
        step_m: What the heights are rounded to, up to 1. It is tiny if they are not rounded.
        ocean: How many of 25 points within three of the table's cells are ocean. Its land reaches a cell
            out to sea, so a straight coast has about 8.
        dryness: `_DESERT`; `_STEPPE`, which is also assumed with no coordinates; or else 0.
    """

    heights: np.ndarray
    is_hole: np.ndarray
    spacing_m: float
    step_m: float
    ocean: np.ndarray
    dryness: np.ndarray
    is_placed: bool


def find_water(terrain: Terrain) -> FoundWater:
    """It is kept with the terrain, and in the cache. Other planets have none."""
    if terrain not in _found:
        place, found = terrain.georeference, FoundWater()
        if place is None or place.on_earth or not place.radius_m:
            stored = terrain.storage.get(_Stored, _WATER, lambda _: _search(terrain))
            sheets = (
                Sheet(PostWindow(level, (top, bottom), (left, right)), elevations, deepest_m)
                for (level, top, bottom, left, right), elevations, deepest_m in zip(
                    stored.windows, stored.elevations, stored.deepest_m, strict=True
                )
            )
            found = FoundWater(stored.sea_m, tuple(sheets))
        _found[terrain] = found
    return _found[terrain]


def _search(terrain: Terrain) -> _Stored:
    pyramid = terrain.pyramid
    level = pyramid.level_within(_MOST_POSTS)
    while max(pyramid.heights[level].shape) > MAX_SIDE:
        level += 1
    heights = np.asarray(pyramid.heights[level])
    is_hole = np.asarray(pyramid.missing[level]) if pyramid.missing else np.zeros(heights.shape, bool)
    is_placed = bool(terrain.georeference and terrain.georeference.on_earth)
    spacing_m = float(np.sqrt(np.prod(terrain.cell_size))) * 2**level
    ocean, dryness = _climate(terrain, heights.shape, is_placed)
    land = _Land(heights, is_hole, spacing_m, _height_step(heights, is_hole), ocean, dryness, is_placed)

    flats, levels_m, is_sea, is_lake = _flat_water(land)
    sea_m = float(levels_m[is_sea][0]) if is_sea.any() else 0.0
    if terrain.georeference and terrain.georeference.latitude is not None:
        land = _with_fjords(land, terrain.georeference.latitude)
    sea, has_depths = _sea(land, is_sea[flats], sea_m) if land.ocean.any() else (is_sea[flats], False)
    window = PostWindow(level, (0, heights.shape[0]), (0, heights.shape[1]))
    sheets = []
    if sea.any():
        elevations = np.where(sea, np.float32(sea_m), np.float32("nan"))
        sheets.append(make_sheet(terrain, window, elevations, deepest_m=0 if has_depths else FLAT_DEPTH_M))
    is_lake |= is_sea & (levels_m != sea_m)
    if is_lake.any() and not is_basin(terrain):
        elevations = np.where(is_lake, levels_m, np.float32("nan"))[flats]
        if land.step_m < 0.005:  # Among whole centimetres, neighbours may be equal by accident.
            elevations = np.where(_channels(land, is_lake[flats], sea), heights, elevations)
        sheets.append(make_sheet(terrain, window, elevations, deepest_m=FLAT_DEPTH_M))
    kept = list(filter(None, sheets))
    return _Stored(
        sea_m if sea.any() else None,
        tuple([level, *sheet.window.rows, *sheet.window.columns] for sheet in kept),
        tuple(sheet.elevations for sheet in kept),
        tuple(sheet.deepest_m for sheet in kept),
    )


def _height_step(heights: np.ndarray, is_hole: np.ndarray) -> float:
    """The least gap between the commonest heights of sloping ground. Filled voids have rarer, finer ones."""
    every = heights.size // 2**16 + 1
    sample, beside = heights.ravel()[1::every], heights.ravel()[:-1:every]
    is_sloping = (np.abs(sample - beside) > _FLAT_M) & ~is_hole.ravel()[1::every]
    values, counts = np.unique(sample[is_sloping], return_counts=True)
    usual_count = np.median(counts.repeat(counts)) if len(counts) else 0
    return float(np.diff(values[counts >= usual_count]).min(initial=1))


def _climate(terrain: Terrain, shape: tuple[int, ...], is_placed: bool) -> tuple[np.ndarray, np.ndarray]:
    """`ocean` and `dryness` for a level of this shape."""
    if terrain.georeference is None or not is_placed:
        return np.zeros(shape, np.uint8), np.full(shape, _STEPPE, np.uint8)
    counts = [min(int(side_m / 2000) + 1, _CLIMATE_POINTS) for side_m in terrain.size]
    x, y = (((np.arange(n) + 0.5) / n - 0.5) * side_m for n, side_m in zip(counts, terrain.size, strict=True))
    lon, lat = np.nan_to_num(terrain.georeference.lon_lat(x, -y[:, None]))
    east, north = 1.5 * np.mgrid[-2:3, -2:3].reshape(2, 25, 1, 1) / CELLS_PER_DEGREE
    zones, is_land = zones_at(lon + east, lat + north)
    own = zones[len(zones) // 2]
    dryness = np.select([own == ZONES.index("desert"), own == ZONES.index("steppe")], [_DESERT, _STEPPE])
    rows, columns = (
        np.arange(posts) * points // posts for posts, points in zip(shape, lon.shape, strict=True)
    )
    ocean, dryness = (each.astype(np.uint8)[:, columns][rows] for each in ((~is_land).sum(axis=0), dryness))
    return ocean, dryness


def _with_fjords(land: _Land, latitude: float) -> _Land:
    """Fjords are too narrow for the climate table. They lie deep among mountains, and leave the terrain."""
    heights, is_bed = land.heights, (land.heights < _FJORD_BED_M) | land.is_hole
    if _NO_FJORDS[0] < latitude < _NO_FJORDS[1] or not (is_bed & (land.ocean == 0)).any():
        return land
    if heights.min() > _coast_m(land) or heights.max() < _FJORD_WALL_M:
        return land
    regions, count = label(is_low := (heights < 0) | land.is_hole)
    # The posts within three of a shore are on average one further inland than those beside it.
    shore_m, inland_m = (
        _means(regions.ravel()[inside], heights.ravel()[outside], count + 1)
        for inside, outside in (rim(regions), rim(regions, 3))
    )
    is_fjord = inland_m - shore_m > _FJORD_SLOPE * land.spacing_m
    is_fjord &= _means(regions[is_low], is_bed[is_low], count + 1) > 0.3
    is_fjord &= np.bincount(border(regions), minlength=count + 1) > 0
    return replace(land, ocean=np.maximum(land.ocean, is_fjord[regions]))


def _coast_m(land: _Land) -> float:
    """How far above the sea a post beside it may stand."""
    return float(np.clip(0.5 * land.spacing_m, 5, 100))


def _flat_regions(land: _Land) -> np.ndarray:
    """A number for the posts of each large flat region, from 1 for the largest. The rest are 0."""
    heights = land.heights
    along_rows = np.abs(np.diff(heights, axis=1)) <= _FLAT_M
    is_flat = along_rows[:-1] & along_rows[1:] & (np.abs(np.diff(heights[:, 1:], axis=0)) <= _FLAT_M)
    is_flat &= ~(land.is_hole[:-1, :-1] | land.is_hole[1:, 1:])
    flats = np.zeros(heights.shape, np.int32)
    if np.count_nonzero(is_flat) < _LEAST_CELLS:
        return flats
    cells, count = label(is_flat)
    sizes = np.bincount(cells[is_flat], minlength=count + 1)
    large = np.flatnonzero(sizes >= max(_LEAST_CELLS, _LEAST_AREA_M2 / land.spacing_m**2))
    if len(large):
        numbers = np.zeros(count + 1, np.int32)
        numbers[large[np.argsort(-sizes[large], kind="stable")]] = np.arange(len(large)) + 1
        flats[:-1, :-1] = numbers[cells]
        flats[1:] = np.maximum(flats[1:], flats[:-1])
        flats[:, 1:] = np.maximum(flats[:, 1:], flats[:, :-1])
    return flats


def _flat_water(land: _Land) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The flat regions; and for each its elevation, whether it is sea, and whether it is a lake."""
    flats = _flat_regions(land)
    count = int(flats.max()) + 1
    if count == 1:
        return flats, np.zeros(1, np.float32), np.zeros(1, bool), np.zeros(1, bool)
    sampled = flats[::2, ::2]  # Every region has posts among these.
    is_in, levels_m = sampled > 0, np.zeros(count, np.float32)
    regions, sampled_m = sampled[is_in], land.heights[::2, ::2][is_in]
    levels_m[regions] = sampled_m
    ocean = _means(regions, land.ocean[::2, ::2][is_in], count)
    dryness = _means(regions, land.dryness[::2, ::2][is_in], count)
    area = 4 * np.bincount(regions, minlength=count)
    is_level = (_means(regions, np.abs(sampled_m - levels_m[regions]), count) < 2 * _FLAT_M) & (area > 0)
    edge = np.bincount(border(flats), minlength=count)  # Its posts on the terrain's edge.

    # A salt pan lies among gentle alluvial fans, so in dry lands a lake's banks must be steeper.
    may_be_salt = (dryness > _STEPPE - 0.5) & (levels_m >= _LOWEST_SALT_PAN_M)
    least_slope = np.where(may_be_salt, 0.05, np.where(area * land.spacing_m**2 < _VAST_M2, 0.01, 0.002))
    shore, is_contained, is_steep, is_walled = _banks(land, flats, least_slope)

    # A border that pads the data is flat too, but it is at 0 m, or the data stands on it like a wall.
    is_lake = is_contained & is_steep & ((edge <= shore) | ~(is_walled | (levels_m == 0)))
    # In a desert, only a reservoir's winding shore tells it from a salt pan.
    is_winding = np.square(shore) > 100 * area
    is_lake &= (dryness < _DESERT - 0.5) | is_winding | (levels_m < _LOWEST_SALT_PAN_M)
    if not land.is_placed:
        is_lake &= (edge == 0) & (area > 10 * _LEAST_CELLS)
    # Among fine heights flat regions are no accident, and those that join a lake are its river.
    if land.step_m < 0.1 and is_lake.any():
        is_lake[flats[regions_touching(flats > 0, is_lake[flats])]] = True

    is_large = (area > 0.02 * flats.size) & (shore < 0.2 * area)
    is_bay = is_contained & (edge > 0)
    is_sea = (ocean > 0) & (np.abs(levels_m) < FILM_M) & (is_large | is_bay)
    # A sea that is not at 0 m takes more evidence.
    is_sea |= (ocean > 3) & (np.abs(levels_m) < np.where(ocean > 9, HIGHEST_SEA_M, 2)) & is_large & is_bay
    return flats, levels_m, is_sea & is_level, is_lake & ~is_sea & is_level


def _banks(land: _Land, flats: np.ndarray, least_slope: np.ndarray) -> tuple[np.ndarray, ...]:
    """For each flat region: its shore's length in posts, and whether its banks rise, steeply, or as walls."""
    heights, count = land.heights.ravel(), len(least_slope)
    inside, outside = rim(flats, 2)  # Banks are measured two posts out.
    owners, rises_m = flats.ravel()[inside], heights[outside] - heights[inside]
    rises_m[land.is_hole.ravel()[outside]] = 0
    noise_m = min(0.3, 0.005 * land.spacing_m)
    lower, higher = _means(owners, rises_m < -noise_m, count), _means(owners, rises_m > noise_m, count)
    # Heights in whole metres make flat regions of any plain, so a bank must rise by several of their steps.
    steep_m = np.maximum(least_slope[owners] * min(2 * land.spacing_m, 300), 2.5 * land.step_m)
    shore = np.bincount(owners, minlength=count) / 2
    # A wall has done all its rising one post out.
    inside, beside = rim(flats)
    first_m = _means(flats.ravel()[inside], heights[beside] - heights[inside], count)
    is_walled = first_m > 0.85 * _means(owners, rises_m, count)
    return shore, lower <= 0.15 * higher, _means(owners, rises_m > steep_m, count) > 0.4, is_walled


def _channels(land: _Land, is_lake: np.ndarray, is_sea: np.ndarray) -> np.ndarray:
    """The posts of the rivers and arms that leave the lakes, and are too narrow to count as flat regions.

    Each is exactly level with a wet post beside it, or exactly one of a flattened river's steps from it.
    """
    heights, is_lake = np.pad(land.heights, 1).ravel(), np.pad(is_lake, 1)
    is_free = np.pad(~(land.is_hole | is_sea), 1) & ~is_lake
    is_channel, width = np.zeros(is_free.shape, bool), is_free.shape[1]
    neighbours = (np.arange(-1, 2)[:, None] * width + np.arange(-1, 2)).ravel()
    river_step_m = _RIVER_STEP_M if _STEEPEST_STEP * land.spacing_m > _RIVER_STEP_M else 0
    front = np.flatnonzero(is_lake & dilated(is_free))
    while len(front):
        around = front[:, None] + neighbours
        rises_m = np.abs(heights[around] - heights[front, None])
        front = np.unique(around[is_free.ravel()[around] & ((rises_m == 0) | (rises_m == river_step_m))])
        is_free.ravel()[front], is_channel.ravel()[front] = False, True
    return is_channel[1:-1, 1:-1]


def _sea(land: _Land, is_flat_sea: np.ndarray, sea_m: float) -> tuple[np.ndarray, bool]:
    """Its posts, and whether the terrain has its depths."""
    heights, is_near = land.heights, land.ocean > 0
    if (bed := _sea_bed(land, sea_m)) is not None:
        # A coarse grid may have lost a polder's dike, so shallow ground far inland does not carry the sea on.
        # The heights that stand in for holes carry the bed on.
        is_low = (heights < sea_m + _LOWEST_POLDER_M) | ((heights <= sea_m) & is_near)
        if land.is_hole.any():  # Far into a hole they level out, so there only deep ones are trusted.
            is_far = ~dilated(~land.is_hole, 4)
            is_low &= ~is_far | (heights < sea_m - min(0.4 * np.median(sea_m - heights[bed]), 10))
            is_low &= ~is_far | dilated(~dilated(~is_low, 3), 3)  # Nor are thin strips.
        return regions_touching(is_low | is_flat_sea, bed | is_flat_sea), True
    sea = is_flat_sea
    if sea.any():  # Inlets may be too narrow to count as flat regions.
        sea = regions_touching(sea | ((heights == sea_m) & ~land.is_hole), sea)
    if land.is_hole.any():
        sea = sea | _sea_holes(land, sea, sea_m)
    return sea, False


def _sea_bed(land: _Land, sea_m: float) -> np.ndarray | None:
    """Posts that are surely measured under the sea, if there are enough of them."""
    depths_m, ocean = sea_m - land.heights, land.ocean
    is_under = (depths_m > FLAT_DEPTH_M) & (ocean > 0) & ~land.is_hole
    if np.count_nonzero(is_under) < _LEAST_CELLS:
        return None
    bed = is_under & ((depths_m > -_LOWEST_POLDER_M) | (ocean > 20))
    # A beach is as shallow as a polder, but goes on falling until the data ends.
    regions, count = label(is_under)
    is_end = is_under & dilated(np.pad(land.is_hole, 1, constant_values=True))[1:-1, 1:-1]
    mean_m, end_m = (_means(regions[where], depths_m[where], count + 1) for where in (is_under, is_end))
    mean_ocean = _means(regions[is_under], ocean[is_under], count + 1)
    is_shelf = (end_m > np.maximum(1.2 * mean_m, 3)) & (mean_ocean > 3)
    bed |= is_shelf[regions]
    least = max(_LEAST_CELLS, 0.05 * np.count_nonzero((depths_m >= 0) & (ocean > 0) & ~land.is_hole))
    return bed if np.count_nonzero(bed) >= least else None


def _sea_holes(land: _Land, is_flat_sea: np.ndarray, sea_m: float) -> np.ndarray:
    """The holes that lie at sea, or that the land comes down to near the sea."""
    holes, count = label(land.is_hole)
    numbers = holes[land.is_hole]
    area = np.bincount(numbers, minlength=count + 1)
    ocean = _means(numbers, land.ocean[land.is_hole], count + 1)
    inside, outside = rim(holes)
    above_m, coast_m = land.heights.ravel()[outside] - sea_m, _coast_m(land)
    # The shares of each hole's rim that are coast, that are coast or lower, and that are flat sea.
    coast, low, afloat = (
        _means(holes.ravel()[inside], values, count + 1)
        for values in ((above_m > -1) & (above_m < coast_m), above_m < coast_m, is_flat_sea.ravel()[outside])
    )
    is_large = area >= max(_LEAST_CELLS, _LEAST_AREA_M2 / land.spacing_m**2)
    is_sea = (afloat > 0.5) | ((ocean > 12) & (low > 0.2)) | (is_large & (ocean > 0) & (coast > 0.4))
    return is_sea[holes]


def _means(regions: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """The mean of each region's values, or 0 if it has none."""
    return np.bincount(regions, values, count) / np.maximum(np.bincount(regions, minlength=count), 1)
