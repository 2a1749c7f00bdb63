"""The heights at which trees end, plants end and snow starts, at any place on Earth.

They follow the latitude, and are drawn toward those of the nearest ranges in mountains.csv. All are round
estimates for scenery, not measurements. A negative height stands for a line that is lost below the sea.
"""

from pathlib import Path
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

Line = Literal["tree line", "vegetation line", "snow line"]
LINES: tuple[Line, ...] = get_args(Line)

# The lines peak in the dry subtropics, and fall sooner in the oceanic south.
_BY_LATITUDE = np.array(
    [
        (-90, -1500, -900, -500),
        (-66, -1000, -400, -100),
        (-55, 300, 600, 900),
        (-45, 1100, 1600, 2000),
        (-35, 2000, 2900, 3700),
        (-22, 3500, 4500, 5500),
        (0, 3500, 4400, 4900),
        (20, 3700, 4500, 5300),
        (30, 3600, 4400, 5200),
        (40, 2600, 3200, 3900),
        (50, 1600, 2100, 2800),
        (60, 900, 1400, 1900),
        (70, 100, 700, 1300),
        (80, -600, 150, 550),
        (90, -900, -100, 200),
    ]
)
_REACH = np.radians(8)  # At this distance a range counts as much as the latitude does.


def lines_at(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    """The heights of the `LINES` in metres, along a new last axis."""
    ranges = np.loadtxt(
        Path(__file__).with_name("mountains.csv"),
        delimiter=",",
        skiprows=1,
        usecols=range(1, 6),
        encoding="utf-8",
    )
    # Shepard's inverse distance weighting, of each range's departure from its latitude.
    squared_chords = 2 - 2 * directions(lon, lat) @ directions(ranges[:, 0], ranges[:, 1]).T
    weights = np.square(_REACH**2 / (squared_chords + 1e-6))
    departures_m = ranges[:, 2:] - _by_latitude(ranges[:, 1])
    return _by_latitude(lat) + weights @ departures_m / (1 + weights.sum(axis=-1, keepdims=True))


def directions(lon: ArrayLike, lat: ArrayLike) -> np.ndarray:
    """Unit vectors from the planet's centre, along a new last axis."""
    lon, lat = np.radians(lon), np.radians(lat)
    return np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], axis=-1)


def _by_latitude(lat: np.ndarray) -> np.ndarray:
    return np.stack([np.interp(lat, _BY_LATITUDE[:, 0], line) for line in _BY_LATITUDE.T[1:]], axis=-1)
