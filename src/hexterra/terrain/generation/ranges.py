"""The large forms: a river network in balance with uplift, its valleys widened, and one main peak."""

import numpy as np

from hexterra.interpolation import smoothstep
from hexterra.terrain.generation.drainage import Drainage, fill_pits
from hexterra.terrain.generation.grids import blur, noise, resample, warp

WIDTH_M = 15360.0
CELL_M = 60.0
MARGIN = 32  # Cells beyond each border, so that rivers and ridges continue past it.
_POSTS = round(WIDTH_M / CELL_M) + 2 * MARGIN + 1
_HALF_SPAN_M = CELL_M * (_POSTS - 1) / 2
_INSIDE = np.s_[MARGIN:-MARGIN, MARGIN:-MARGIN]
_LOWEST_M, _RELIEF_M = 900.0, 2350.0
_JUMPS = 10  # No river is 2**10 cells long.


def mountain_ranges(rng: np.random.Generator) -> np.ndarray:
    """Heights in metres, `CELL_M` apart, over `WIDTH_M` and `MARGIN` more cells on every side."""
    axis_m = np.linspace(-_HALF_SPAN_M, _HALF_SPAN_M, _POSTS, dtype=np.float32)
    x_m, y_m = np.meshgrid(axis_m, -axis_m)
    from_massif_m = np.hypot(x_m, y_m - 1200)
    first_m, steepness = _plan(x_m, y_m, from_massif_m, rng)
    floor_m, above_m = _widen_valleys(_balance_uplift(first_m, steepness, rng), rng)

    # The same mean height above the rivers for every seed gives them all much the same slopes.
    above_m = _roughen(above_m * (300 / above_m[_INSIDE].mean()), rng)
    heights_m = _collapse(floor_m + above_m, max_slope=1.05 * np.exp(0.2 * noise(rng, _POSTS, 22)))
    summit = np.argmax(heights_m - 0.3 * from_massif_m)
    from_summit_m = np.hypot(x_m - x_m.flat[summit], y_m - y_m.flat[summit])
    heights_m = _fill_with_firn(_raise_main_peak(heights_m, above_m, from_summit_m))
    for features, size_m in ((26, 38), (48, 24)):  # Buttresses on the high faces.
        heights_m += size_m * smoothstep(250, 700, above_m) * (0.8 - abs(noise(rng, _POSTS, features)))

    for cells, period in ((3.0, 55), (1.5, 20), (0.6, 8)):
        heights_m = warp(heights_m, rng, cells, period)
    return heights_m + _LOWEST_M


def _plan(
    x_m: np.ndarray, y_m: np.ndarray, from_massif_m: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The land before erosion, and the slope (rise over run) that its ridges will keep."""
    # A slight tilt toward a winding line in the south decides where the main river runs.
    bearing = rng.uniform(-0.5, 0.5)
    along_m = x_m * rng.choice([-1, 1]).item()
    across_m = y_m + bearing * x_m + 3800 - x_m**2 / 30000 + 500 * noise(rng, _POSTS, 5)
    first_m = 0.04 * np.minimum(abs(across_m), 5000) + 0.01 * along_m + 500 * np.exp(-from_massif_m / 2500)
    first_m += 25 * noise(rng, _POSTS, 12)

    steepness = 0.75 + 0.2 * np.tanh((y_m + 2500) / 3000) + 0.2 * np.exp(-((from_massif_m / 3000) ** 2))
    for features, deviation in ((5, 0.08), (16, 0.17), (40, 0.15)):  # Harder and softer rock.
        steepness *= np.exp(deviation * noise(rng, _POSTS, features))
    return first_m, steepness


def _raise_main_peak(heights_m: np.ndarray, above_m: np.ndarray, from_summit_m: np.ndarray) -> np.ndarray:
    """Lift one summit clear of the rest. The result runs from 0 to `_RELIEF_M`."""
    summit = np.argmin(from_summit_m)
    # The valleys near the summit rise with it, or its faces would be too steep to stand.
    horn = (0.55 + 0.45 * above_m / (above_m + 400)) * np.exp(-((from_summit_m / 3500) ** 1.4))
    horn += 0.34 * np.exp(-from_summit_m / 700)
    heights_m = heights_m - heights_m[_INSIDE].min()
    heights_m += horn * (max(_RELIEF_M - heights_m.flat[summit], 700) / horn.flat[summit])
    heights_m *= _RELIEF_M / heights_m.flat[summit]
    # Lower the other high peaks by a smooth amount, so that their crests stay sharp.
    over_m = np.maximum(blur(heights_m, 30) - (_RELIEF_M - 950), 0)
    heights_m -= smoothstep(1200, 3000, from_summit_m) * (over_m - 350 * np.tanh(over_m / 350))
    return heights_m * (_RELIEF_M / heights_m[_INSIDE].max())


def _fill_with_firn(heights_m: np.ndarray) -> np.ndarray:
    """Fill the high hollows, which leaves gentle basins between the ridges."""
    firn = smoothstep(850, 1250, heights_m)
    for _ in range(30):
        heights_m = heights_m + firn * np.maximum(blur(heights_m, 3) - heights_m - 1.5, 0)
    return heights_m


def _roughen(above_m: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Add benches part of the way up some slopes, and break the crests into summits and notches."""
    shoulder_m = 220 + 60 * noise(rng, _POSTS, 6)
    above_m = above_m - 125 * smoothstep(-0.6, 0.6, noise(rng, _POSTS, 9)) * smoothstep(
        -150, 150, above_m - shoulder_m
    )
    teeth_m = 55 * (0.8 - abs(noise(rng, _POSTS, 14))) + 24 * (0.8 - abs(noise(rng, _POSTS, 33)))
    return above_m + teeth_m * smoothstep(0, 600, above_m)


def _collapse(heights_m: np.ndarray, max_slope: np.ndarray) -> np.ndarray:
    """Erode the faces that are steeper than `max_slope`, as rise over run."""
    for _ in range(80):
        excess_m = np.maximum(_rise(heights_m) - max_slope * CELL_M, 0)
        heights_m = heights_m - 0.5 * excess_m
    return heights_m


def _rise(heights_m: np.ndarray) -> np.ndarray:
    """The rise over one cell, by upwind differences. Central ones would call a crest level."""
    around = np.pad(heights_m, 1, mode="edge")
    south = np.maximum(heights_m - np.minimum(around[:-2, 1:-1], around[2:, 1:-1]), 0)
    east = np.maximum(heights_m - np.minimum(around[1:-1, :-2], around[1:-1, 2:]), 0)
    return np.sqrt(south * south + east * east)


def _balance_uplift(first_m: np.ndarray, steepness: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Erode until the slope at each post is the one that its catchment can hold against uplift.

    That is the steady state of the stream-power law. Summing those slopes upstream gives heights, which give
    new catchments, and so on. Coarse grids settle the large valleys, and finer ones their branches.
    """
    heights_m = first_m[::8, ::8]
    for stride, rounds in ((8, 12), (4, 16), (2, 16), (1, 8)):
        cell_m = CELL_M * stride
        rock = steepness[::stride, ::stride]
        heights_m = warp(resample(heights_m, len(rock)), rng, cells=0.9, period=7)
        for index in range(rounds):
            if index % 4 == 0:
                heights_m = fill_pits(heights_m, cell_m, rng)
            drainage = Drainage.of(heights_m, rng)
            area_km2 = drainage.area(_JUMPS) * (cell_m / 1000) ** 2
            # Nearly straight faces up to about 1 km², then a quick flattening, as below a cirque.
            slope = rock / (1 + area_km2 / 0.02) ** 0.07 / (1 + area_km2 / 0.9) ** 0.85 + 0.012
            rise_m = slope * drainage.length * cell_m
            balanced_m = drainage.solve(rise_m, np.ones_like(rise_m), heights_m, _JUMPS)
            heights_m += 0.3 * (balanced_m - heights_m)
    return fill_pits(heights_m, CELL_M, rng)


def _widen_valleys(heights_m: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Make V-shaped valleys U-shaped. Returns a surface through the rivers, and the height above it."""
    area_km2 = Drainage.of(heights_m, rng).area(_JUMPS) * (CELL_M / 1000) ** 2
    river = smoothstep(1, 8, area_km2) + 1e-9

    def spread(grid: np.ndarray, *reaches: tuple[int, float]) -> np.ndarray:
        coarse = blur(grid, 8)[::4, ::4]
        return np.sum([weight * blur(coarse, passes) for passes, weight in reaches], axis=0)

    near_first = (3, 1.0), (30, 0.1), (300, 0.01)
    floor_m = resample(spread(river * heights_m, *near_first) / spread(river, *near_first), _POSTS)
    # Larger rivers have cut further into the slopes beside them.
    trough = resample(spread(river * np.minimum(area_km2, 60) ** 0.5, (5, 1.0)), _POSTS)
    above_m = 0.5 * heights_m + 0.5 * blur(heights_m, 2) - floor_m - 25 - 220 * np.tanh(trough / 0.3)
    above_m = np.maximum(above_m, 0)
    return 0.9 * floor_m, above_m**2 / (above_m + 130)
