"""The climate across a terrain, on a coarse grid whose cost is bounded whatever the terrain's size."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from hexterra.terrain.climate.lines import directions, lines_at
from hexterra.terrain.climate.zones import ZONES, Zone, zones_at
from hexterra.terrain.georeference import Georeference
from hexterra.terrain.pyramid.storage import Storage, StoredPart
from hexterra.terrain.terrain import Terrain

_CLIMATE = StoredPart("climate-1", 0, 0)
_SPACING_M = 4000
_MOST_POINTS = 128  # Along a side.
_MOST_PROJECTED = 32  # Along a side. The points between these are interpolated.
_LEAST_BLUR_M, _BROAD_BLUR_M = 8000, 50_000  # About one cell of the table, and the width of a real ecotone.
_NARROWEST_M = 50_000  # The table cannot place a border within a narrower terrain.
_LEAST_SHARE = 0.03


@dataclass(frozen=True, slots=True, eq=False)
class Climate:
    """Grids with row 0 north, whose first and last points lie on the terrain's edges.

    Attributes:
        shares: (rows, columns, zones): each of `ZONES`, summing to 1.
        land_shares: The share of the land that each zone has in all.
        lines_m: (rows, columns, 3): the elevations at which trees end, plants end and snow starts.
        centres: (zones, 3): the direction from the centre of the Earth to the middle of each.
    """

    shares: np.ndarray
    land_shares: np.ndarray
    lines_m: np.ndarray
    centres: np.ndarray

    @property
    def zones(self) -> list[Zone]:
        """Those that have a fair share of the land, largest first."""
        order = np.argsort(-self.land_shares, kind="stable")
        return [ZONES[number] for number in order if self.land_shares[number] >= _LEAST_SHARE]


def climate_of(terrain: Terrain) -> Climate | None:
    """None unless the terrain lies on Earth. It is cached, so a known terrain needs no projection library."""
    place = terrain.georeference
    return _stored(terrain.storage, place, terrain.size) if place and place.on_earth else None


@lru_cache(8)
def _stored(storage: Storage, place: Georeference, size_m: tuple[float, float]) -> Climate:
    return storage.get(Climate, _CLIMATE, lambda _: find_climate(place, size_m))


def find_climate(place: Georeference, size_m: tuple[float, float]) -> Climate:
    """For a terrain of this width and depth, on Earth."""
    x, y = (
        np.linspace(-side / 2, side / 2, min(int(side / _SPACING_M) + 2, _MOST_POINTS)) for side in size_m
    )
    (around_x, blur_x), (around_y, blur_y) = (_surroundings(each, max(size_m)) for each in (x, y))
    sparse_x, sparse_y = (
        np.linspace(each[0], each[-1], min(len(each), _MOST_PROJECTED)) for each in (around_x, around_y)
    )
    # Where the rectangle runs off its projection there is no ground, so any place serves.
    centre = np.nan_to_num(place.lon_lat(0, 0))
    projected = np.array(place.lon_lat(sparse_x, -sparse_y[:, None]))
    lon, lat = np.where(np.isnan(projected), centre[:, None, None], projected)
    lines_m = _resampled(lines_at(lon, lat), _linear(sparse_x, x), _linear(sparse_y, y))

    # Directions interpolate across the poles and the antimeridian, as degrees do not.
    vectors = _resampled(directions(lon, lat), _linear(sparse_x, around_x), _linear(sparse_y, around_y))
    toward_0, toward_90, toward_pole = np.moveaxis(vectors, -1, 0)
    numbers, is_land = zones_at(
        np.degrees(np.arctan2(toward_90, toward_0)),
        np.degrees(np.arctan2(toward_pole, np.hypot(toward_0, toward_90))),
    )
    # The sea counts only where there is no land near.
    weights = np.eye(len(ZONES))[numbers] * np.where(is_land, 1, 1e-5)[..., None]
    centres = np.tensordot(weights, vectors, ((0, 1), (0, 1))) + 1e-9 * directions(*centre)
    centres /= np.linalg.norm(centres, axis=1, keepdims=True)
    weights = _resampled(weights, blur_x, blur_y)
    land_shares = weights.sum(axis=(0, 1)) / weights.sum()
    shares = weights / weights.sum(axis=-1, keepdims=True)
    if max(size_m) < _NARROWEST_M:
        shares[:] = land_shares = np.eye(len(ZONES))[land_shares.argmax()]
    # An ice sheet is snow at any height.
    lines_m += (np.minimum(lines_m, -500) - lines_m) * shares[..., [ZONES.index("ice")]]
    return Climate(shares.astype(np.float32), land_shares, lines_m.astype(np.float32), centres)


def _surroundings(points: np.ndarray, span_m: float) -> tuple[np.ndarray, np.ndarray]:
    """Points that reach past these on both sides, and the matrix of a Gaussian blur from them to these."""
    step_m = max(points[1] - points[0], _SPACING_M)
    blur_m = max(_LEAST_BLUR_M, min(span_m / 24, _BROAD_BLUR_M), 1.5 * step_m)
    reach_m = points[-1] + 2 * blur_m
    around = np.linspace(-reach_m, reach_m, int(2 * reach_m / step_m) + 1)
    return around, np.exp(-0.5 * np.minimum(((points[:, None] - around) / blur_m) ** 2, 100))


def _linear(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The matrix that interpolates from evenly spaced points to others."""
    return np.maximum(1 - np.abs(target[:, None] - source) / (source[1] - source[0]), 0)


def _resampled(grid: np.ndarray, along_x: np.ndarray, along_y: np.ndarray) -> np.ndarray:
    """(rows, columns, channels), through one matrix along each axis."""
    return np.moveaxis(along_y @ np.ascontiguousarray(np.moveaxis(grid, -1, 0)) @ along_x.T, 0, -1)
