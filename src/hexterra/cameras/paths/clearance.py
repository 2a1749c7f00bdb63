"""Keep a moving camera off the ground, and out of the trees."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from hexterra.cameras.paths.curves import arch, monotone_spline, upper_envelope
from hexterra.scene.scene import Scene
from hexterra.scene.surface import surface_z
from hexterra.terrain.analysis.lookups import nearest_posts
from hexterra.terrain.overlay.lines import distances_along

_MOST_SAMPLES = 20_000  # Of each leg, besides its frames.
_LOOP_STEPS = 360
_MARGIN_SHARE = 0.02  # Of a leg's length: how far a leg that must be lifted passes above the ground.

Path = Callable[[np.ndarray], np.ndarray]
"""The (N, 3) eyes at N times."""


def lifts_m(scene: Scene, eyes_at: Path, fixed_times: np.ndarray, times: np.ndarray) -> np.ndarray:
    """How far to raise a path at each of `times`. At `fixed_times` it stays where it is.

    A leg between two of those is left alone if it stays at least half as high above ground as its lower end.
    One whose ends are both above the trees also stays above them.
    """
    lifts = np.zeros(len(times))
    for start, end in pairwise(fixed_times):
        within = (times > start) & (times < end)
        at, above_m, length_m = _sample_heights(scene, eyes_at, start, end, times[within])
        end_m = min(above_m[0], above_m[-1])
        least_m = max(min(end_m / 2, _MARGIN_SHARE * length_m), _trees_under_m(scene, end_m))
        if above_m.min() < least_m:
            margin_m = least_m + _MARGIN_SHARE * length_m * np.sin(np.pi * (at - start) / (end - start)) ** 2
            lifts[within] = np.interp(times[within], at, arch(at, margin_m - above_m))
    return lifts


def loop_lifts_m(scene: Scene, eyes_at: Path, turns: np.ndarray) -> np.ndarray:
    """How far to raise a closed path at each of `turns`, from 0 to 1. One that is clear is left alone."""
    at, above_m, length_m = _sample_heights(scene, eyes_at, 0, 1, turns)
    # Off the data it keeps above the nearest ground, or it would see the terrain from below.
    x, y, z = eyes_at(at).T
    above_nearest_m = z - nearest_posts(scene.terrain, x, y, 0)[0]
    if not scene.block and (np.isfinite(above_m[0]) or above_nearest_m[0] > 0):
        above_m = np.where(np.isfinite(above_m), above_m, above_nearest_m)
    margin_m, trees_m = _MARGIN_SHARE * length_m / 2, _trees_under_m(scene, above_m[0])
    if above_m.min() >= max(min(above_m[0] / 2, margin_m), trees_m):
        return np.zeros(len(turns))
    margin_m = max(margin_m, trees_m)
    needed_m = np.zeros(_LOOP_STEPS)
    for side in (np.floor, np.ceil):
        np.maximum.at(needed_m, side(at * _LOOP_STEPS).astype(int) % _LOOP_STEPS, margin_m - above_m)
    # Three turns are smoothed and the middle one is used, so that the lift is periodic.
    lifts = upper_envelope(np.tile(needed_m, 3), _LOOP_STEPS // 8)
    return monotone_spline(np.arange(len(lifts)), lifts[:, None], (1 + turns) * _LOOP_STEPS)[:, 0]


def _trees_under_m(scene: Scene, above_m: float) -> float:
    """The height of the tallest scattered object, or 0 for an eye that was put lower than that."""
    return scene.tallest_scatter_m if above_m > scene.tallest_scatter_m else 0.0


def _sample_heights(
    scene: Scene, eyes_at: Path, start: float, end: float, times: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """Dense times that include `times`, the path's height above the surface at each, and its length."""
    length_m = distances_along(eyes_at(np.linspace(start, end, 65)))[-1]
    count = int(np.clip(4 * length_m / min(scene.terrain.cell_size), 64, _MOST_SAMPLES))
    at = np.union1d(np.linspace(start, end, count), times)
    eyes = eyes_at(at)
    return at, np.nan_to_num(eyes[:, 2] - surface_z(scene, eyes), nan=np.inf), length_m
