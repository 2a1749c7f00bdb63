"""Find the sea, and the lakes that a terrain holds as flat ground. Where it is unsure, it finds land.

It reads one coarse level, so its cost is bounded whatever the terrain's size.
"""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from hexterra.terrain.climate.zones import CELLS_PER_DEGREE, ZONES, zones_at
from hexterra.terrain.pyramid.storage import StoredPart
from hexterra.terrain.terrain import Terrain
from hexterra.terrain.water.lake_bed import is_lake_bed
from hexterra.terrain.water.regions import border, dilated, label, regions_touching, rim
from hexterra.terrain.water.sheet import FLAT_DEPTH_M, PostWindow, Sheet, make_sheet
from hexterra.terrain.water.surface import FILM_M, HIGHEST_SEA_M

_WATER = StoredPart("water-3", 0, 0)
_MOST_POSTS = 1300**2
_CLIMATE_POINTS = 48  # Along a side, at most.
_FLAT_M = 0.002  # Allows for rounding in a raster that has been resampled.
_LEAST_CELLS, _LEAST_AREA_M2 = 12, 5000
_LOWEST_POLDER_M = -8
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
class _Survey:
    """One level of a terrain, and what the climate table says of each of its posts.

    Attributes:
        heights: With the pyramid's stand-ins in holes.
        ocean: How many of 25 points within three of the table's cells are ocean. Its land reaches a cell
            out to sea, so a straight coast has about 8.
        dryness: 2 in a desert, 1 in a steppe or with no coordinates, and 0 elsewhere.
    """

    heights: np.ndarray
    is_hole: np.ndarray
    spacing_m: float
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
    while max(pyramid.heights[level].shape) > 4096:
        level += 1
    heights = np.asarray(pyramid.heights[level])
    is_hole = np.asarray(pyramid.missing[level]) if pyramid.missing else np.zeros(heights.shape, bool)
    is_placed = bool(terrain.georeference and terrain.georeference.on_earth)
    spacing_m = float(np.sqrt(np.prod(terrain.cell_size))) * 2**level
    survey = _Survey(heights, is_hole, spacing_m, *_climate(terrain, heights.shape, is_placed), is_placed)

    flats, levels_m, is_sea, is_lake = _flat_water(survey)
    sea_m = float(levels_m[is_sea][0]) if is_sea.any() else 0.0
    sea, has_depths = _sea(survey, is_sea[flats], sea_m) if survey.ocean.any() else (is_sea[flats], False)
    window = PostWindow(level, (0, heights.shape[0]), (0, heights.shape[1]))
    sheets = []
    if sea.any():
        elevations = np.where(sea, np.float32(sea_m), np.float32("nan"))
        sheets.append(make_sheet(terrain, window, elevations, deepest_m=0 if has_depths else FLAT_DEPTH_M))
    if (is_lake := is_lake | (is_sea & (levels_m != sea_m))).any() and not is_lake_bed(terrain):
        elevations = np.where(is_lake, levels_m, np.float32("nan"))[flats]
        sheets.append(make_sheet(terrain, window, elevations, deepest_m=FLAT_DEPTH_M))
    kept = list(filter(None, sheets))
    return _Stored(
        sea_m if sea.any() else None,
        tuple([level, *sheet.window.rows, *sheet.window.columns] for sheet in kept),
        tuple(sheet.elevations for sheet in kept),
        tuple(sheet.deepest_m for sheet in kept),
    )


def _climate(terrain: Terrain, shape: tuple[int, ...], is_placed: bool) -> tuple[np.ndarray, np.ndarray]:
    """`ocean` and `dryness` for a level of this shape."""
    if terrain.georeference is None or not is_placed:
        return np.zeros(shape, np.uint8), np.ones(shape, np.uint8)
    x, y = (
        ((np.arange(n := min(int(m / 2000) + 1, _CLIMATE_POINTS)) + 0.5) / n - 0.5) * m for m in terrain.size
    )
    lon, lat = np.nan_to_num(terrain.georeference.lon_lat(x, -y[:, None]))
    east, north = 1.5 * np.mgrid[-2:3, -2:3].reshape(2, 25, 1, 1) / CELLS_PER_DEGREE
    zones, is_land = zones_at(lon + east, lat + north)
    dryness = np.select([zones[12] == ZONES.index("desert"), zones[12] == ZONES.index("steppe")], [2, 1])
    rows, columns = (
        np.arange(posts) * points // posts for posts, points in zip(shape, lon.shape, strict=True)
    )
    ocean, dryness = (each.astype(np.uint8)[:, columns][rows] for each in ((~is_land).sum(axis=0), dryness))
    return ocean, dryness


def _flat_regions(survey: _Survey) -> np.ndarray:
    """A number for the posts of each large flat region, from 1 for the largest. The rest are 0."""
    heights = survey.heights
    along_rows = np.abs(np.diff(heights, axis=1)) <= _FLAT_M
    is_flat = along_rows[:-1] & along_rows[1:] & (np.abs(np.diff(heights[:, 1:], axis=0)) <= _FLAT_M)
    is_flat &= ~(survey.is_hole[:-1, :-1] | survey.is_hole[1:, 1:])
    flats = np.zeros(heights.shape, np.int32)
    if np.count_nonzero(is_flat) < _LEAST_CELLS:
        return flats
    cells, count = label(is_flat)
    sizes = np.bincount(cells[is_flat], minlength=count + 1)
    large = np.flatnonzero(sizes >= max(_LEAST_CELLS, _LEAST_AREA_M2 / survey.spacing_m**2))
    if len(large):
        numbers = np.zeros(count + 1, np.int32)
        numbers[large[np.argsort(-sizes[large], kind="stable")]] = np.arange(len(large)) + 1
        flats[:-1, :-1] = numbers[cells]
        flats[1:] = np.maximum(flats[1:], flats[:-1])
        flats[:, 1:] = np.maximum(flats[:, 1:], flats[:, :-1])
    return flats


def _flat_water(survey: _Survey) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The flat regions; and for each its elevation, whether it is sea, and whether it is a lake."""
    flats, heights = _flat_regions(survey), survey.heights.ravel()
    count = int(flats.max()) + 1
    if count == 1:
        return flats, np.zeros(1, np.float32), np.zeros(1, bool), np.zeros(1, bool)
    sampled = flats[::2, ::2]  # Every region has posts among these.
    is_in, levels_m = sampled > 0, np.zeros(count, np.float32)
    regions, sampled_m = sampled[is_in], survey.heights[::2, ::2][is_in]
    levels_m[regions] = sampled_m
    ocean, dryness, scatter_m = (
        _means(regions, values, count)
        for values in (
            survey.ocean[::2, ::2][is_in],
            survey.dryness[::2, ::2][is_in],
            np.abs(sampled_m - levels_m[regions]),
        )
    )
    area = 4 * np.bincount(regions, minlength=count)

    # Banks are measured two posts out.
    inside, outside = rim(flats, 2)
    owners, rises_m = flats.ravel()[inside], heights[outside] - heights[inside]
    rises_m[survey.is_hole.ravel()[outside]] = 0
    shore = np.bincount(owners, minlength=count) / 2
    edge = np.bincount(border(flats), minlength=count)
    noise_m = min(0.3, 0.005 * survey.spacing_m)
    slope = np.where(dryness > 0.5, 0.05, 0.01)[owners]  # A salt pan lies among gentle alluvial fans.
    # Heights in whole metres make flat regions of any plain.
    steps_m = np.abs(np.diff(heights[:: len(heights) // 2**16 + 1]))
    step_m = steps_m.min(initial=1, where=steps_m > _FLAT_M)
    lower, higher, steep = (
        _means(owners, values, count)
        for values in (
            rises_m < -noise_m,
            rises_m > noise_m,
            rises_m > np.maximum(slope * min(2 * survey.spacing_m, 300), 2.5 * step_m),
        )
    )
    is_contained = lower <= 0.15 * higher
    is_lake = is_contained & (steep > 0.4) & (edge <= shore)
    # In a desert, only a reservoir's winding shore tells it from a salt pan.
    is_lake &= (dryness < 1.5) | (np.square(shore) > 100 * area) | (levels_m < _LOWEST_SALT_PAN_M)
    if not survey.is_placed:
        is_lake &= (edge == 0) & (area > 10 * _LEAST_CELLS)

    if (
        step_m < 0.1 and is_lake.any()
    ):  # Then flats are no accident, and those that join a lake are its river.
        is_lake[flats[regions_touching(flats > 0, is_lake[flats])]] = True

    is_large = (area > 0.02 * flats.size) & (shore < 0.2 * area)
    is_sea = (ocean > 0) & (np.abs(levels_m) < FILM_M) & (is_large | (is_contained & (edge > 0)))
    is_sea |= (
        (ocean > 3)
        & (np.abs(levels_m) < np.where(ocean > 9, HIGHEST_SEA_M, 2))
        & is_large
        & is_contained
        & (edge > 0)
    )
    is_level = (scatter_m < 2 * _FLAT_M) & (area > 0)
    return flats, levels_m, is_sea & is_level, is_lake & ~is_sea & is_level


def _sea(survey: _Survey, is_flat_sea: np.ndarray, sea_m: float) -> tuple[np.ndarray, bool]:
    """Its posts, and whether the terrain has its depths."""
    heights, is_near = survey.heights, survey.ocean > 0
    if (bed := _sea_bed(survey, sea_m)) is not None:
        # A coarse grid may have lost a polder's dike, so shallow ground far inland does not carry the sea on.
        # The heights that stand in for holes carry the bed on.
        is_low = (heights < sea_m + _LOWEST_POLDER_M) | ((heights <= sea_m) & is_near)
        if survey.is_hole.any():  # Far into a hole they level out, so there only deep ones are trusted.
            is_far = ~dilated(~survey.is_hole, 4)
            is_low &= ~is_far | (heights < sea_m - min(0.4 * np.median(sea_m - heights[bed]), 10))
            is_low &= ~is_far | dilated(~dilated(~is_low, 3), 3)  # Nor are thin strips.
        return regions_touching(is_low | is_flat_sea, bed | is_flat_sea), True
    sea = is_flat_sea
    if sea.any():  # Inlets may be too narrow to count as flat regions.
        sea = regions_touching(sea | ((heights == sea_m) & ~survey.is_hole), sea)
    return sea | _sea_holes(survey, sea, sea_m) if survey.is_hole.any() else sea, False


def _sea_bed(survey: _Survey, sea_m: float) -> np.ndarray | None:
    """Posts that are surely measured under the sea, if there are enough of them."""
    depths_m, ocean = sea_m - survey.heights, survey.ocean
    is_under = (depths_m > FLAT_DEPTH_M) & (ocean > 0) & ~survey.is_hole
    if np.count_nonzero(is_under) < _LEAST_CELLS:
        return None
    bed = is_under & ((depths_m > -_LOWEST_POLDER_M) | (ocean > 20))
    # A beach is as shallow as a polder, but goes on falling until the data ends.
    regions, count = label(is_under)
    is_end = is_under & dilated(np.pad(survey.is_hole, 1, constant_values=True))[1:-1, 1:-1]
    mean_m, end_m = (_means(regions[where], depths_m[where], count + 1) for where in (is_under, is_end))
    is_shelf = (end_m > np.maximum(1.2 * mean_m, 3)) & (
        _means(regions[is_under], ocean[is_under], count + 1) > 3
    )
    bed |= is_shelf[regions]
    least = max(_LEAST_CELLS, 0.05 * np.count_nonzero((depths_m >= 0) & (ocean > 0) & ~survey.is_hole))
    return bed if np.count_nonzero(bed) >= least else None


def _sea_holes(survey: _Survey, is_flat_sea: np.ndarray, sea_m: float) -> np.ndarray:
    """The holes that lie at sea, or that the land comes down to near the sea."""
    holes, count = label(survey.is_hole)
    numbers = holes[survey.is_hole]
    area, ocean = (
        np.bincount(numbers, minlength=count + 1),
        _means(numbers, survey.ocean[survey.is_hole], count + 1),
    )
    inside, outside = rim(holes)
    above_m, coast_m = survey.heights.ravel()[outside] - sea_m, np.clip(0.5 * survey.spacing_m, 5, 100)
    coast, low, afloat = (
        _means(holes.ravel()[inside], values, count + 1)
        for values in ((above_m > -1) & (above_m < coast_m), above_m < coast_m, is_flat_sea.ravel()[outside])
    )
    is_large = area >= max(_LEAST_CELLS, _LEAST_AREA_M2 / survey.spacing_m**2)
    is_sea = (afloat > 0.5) | ((ocean > 12) & (low > 0.2)) | (is_large & (ocean > 0) & (coast > 0.4))
    return is_sea[holes]


def _means(regions: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """The mean of each region's values, or 0 if it has none."""
    return np.bincount(regions, values, count) / np.maximum(np.bincount(regions, minlength=count), 1)
