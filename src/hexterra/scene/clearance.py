"""Keep a moving camera off the ground."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from hexterra.scene.curves import arch
from hexterra.scene.scene import Scene
from hexterra.scene.track import distances_along

_MOST_SAMPLES = 20_000  # Of each leg, besides its frames.
_MARGIN_SHARE = 0.02  # Of a leg's length: how far a leg that must be lifted passes above the ground.


def surface_z(scene: Scene, places: np.ndarray) -> np.ndarray:
    """World z of the ground or the water under (..., 2 or more) places. NaN where there is no ground."""
    return np.maximum(scene.terrain.height_at(places[..., 0], places[..., 1]), scene.water_z)


def lifts_m(
    scene: Scene, eyes_at: Callable[[np.ndarray], np.ndarray], pins: np.ndarray, times: np.ndarray
) -> np.ndarray:
    """How far to raise a path at each of `times`. At the times in `pins` it stays where it is.

    A leg from one pin to the next is left alone if it keeps half the height above ground of its lower end.
    """
    lifts = np.zeros(len(times))
    for start, end in pairwise(pins):
        within = (times > start) & (times < end)
        length_m = distances_along(eyes_at(np.linspace(start, end, 65)))[-1]
        count = int(np.clip(4 * length_m / min(scene.terrain.cell_size), 64, _MOST_SAMPLES))
        at = np.union1d(np.linspace(start, end, count), times[within])
        eyes = eyes_at(at)
        above_m = np.nan_to_num(eyes[:, 2] - surface_z(scene, eyes), nan=np.inf)
        least_m = min(above_m[0] / 2, above_m[-1] / 2, _MARGIN_SHARE * length_m)
        if above_m.min() < least_m:
            margin_m = least_m + _MARGIN_SHARE * length_m * np.sin(np.pi * (at - start) / (end - start)) ** 2
            lifts[within] = np.interp(times[within], at, arch(at, margin_m - above_m))
    return lifts
