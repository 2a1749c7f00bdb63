"""A water surface as a grid of elevations. shaders/water/level.glsl reads it on the GPU."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from hexterra.terrain.grids import Span
from hexterra.terrain.regions import dilated
from hexterra.terrain.terrain import Terrain

MAX_SIDE = 4096
FLAT_DEPTH_M = 0.55  # Surveys step a flattened river down by half a metre at a time.
_STEEPEST = 0.2  # Neighbours that differ by more than this slope belong to two bodies.


@dataclass(frozen=True, slots=True, eq=False)
class PostWindow:
    """Some rows and columns of one level of a terrain's pyramid."""

    level: int
    rows: Span
    columns: Span

    @classmethod
    def around(cls, terrain: Terrain, rows: ArrayLike, columns: ArrayLike, level: int = 0) -> "PostWindow":
        """The finest from `level` that holds these full-resolution rows and columns in `MAX_SIDE` posts."""
        while True:
            down, across = (
                (max(int(np.min(ends)) // 2**level - 1, 0), min(int(np.max(ends)) // 2**level + 3, count))
                for ends, count in zip((rows, columns), terrain.pyramid.heights[level].shape, strict=True)
            )
            if max((window := cls(level, down, across)).shape) <= MAX_SIDE:
                return window
            level += 1

    @property
    def shape(self) -> tuple[int, int]:
        """How many rows and columns."""
        return self.rows[1] - self.rows[0], self.columns[1] - self.columns[0]

    @property
    def posts(self) -> tuple[np.ndarray, np.ndarray]:
        """The full-resolution row of each of its rows, and likewise its columns."""
        return np.arange(*self.rows) << self.level, np.arange(*self.columns) << self.level

    def part_near(self, other: "PostWindow") -> tuple["PostWindow", tuple[slice, slice]]:
        """The part that lies within a post of another window, and where that lies in this one's arrays."""
        reach = 2 ** max(self.level, other.level)
        down, across = (
            slice(*np.searchsorted(own, (theirs[0] - reach, theirs[-1] + reach + 1)).tolist())
            for own, theirs in zip(self.posts, other.posts, strict=True)
        )
        (top, _), (left, _) = self.rows, self.columns
        rows, columns = (top + down.start, top + down.stop), (left + across.start, left + across.stop)
        return PostWindow(self.level, rows, columns), (down, across)

    def heights(self, terrain: Terrain) -> np.ndarray:
        """The true elevations, with the pyramid's stand-ins in holes."""
        return np.asarray(terrain.pyramid.heights[self.level][slice(*self.rows), slice(*self.columns)])

    def ground(self, terrain: Terrain) -> np.ndarray:
        """The true elevations, with NaN in holes."""
        return terrain.pyramid.known(self.level, self.rows, self.columns)


@dataclass(frozen=True, slots=True, eq=False)
class Sheet:
    """Water lies wherever the ground is lower than this. It runs on under the banks.

    Attributes:
        elevations: float32, for each post of `window`. NaN where there is no water.
        deepest_m: If it is not 0, the ground is the water's own surface as a survey recorded it, and ground
            that lies more than this far under the sheet is dry.
        slopes: Whether its bodies are not level.
    """

    window: PostWindow
    elevations: np.ndarray = field(repr=False)
    deepest_m: float = 0.0
    slopes: bool = False

    def elevation_at(self, column: np.ndarray, row: np.ndarray, cell_m: float) -> np.ndarray:
        """At fractional full-resolution posts, whatever the ground there. NaN where there is none."""
        window, cells, weights = self.window, [], []
        for place, (start, stop) in ((row, window.rows), (column, window.columns)):
            cell, across = np.divmod(
                np.clip(np.nan_to_num(place) / 2**window.level, start, stop - 1) - start, 1
            )
            cells.append(np.minimum([cell, cell + 1], stop - start - 1).astype(int))
            weights.append(np.array([1 - across, across]))
        corners = self.elevations[cells[0][:, None], cells[1][None]].reshape(4, *np.shape(row))
        shares = (weights[0][:, None] * weights[1][None]).reshape(corners.shape)
        # Where two bodies meet, the one with most of the weight counts alone.
        is_upper = corners > np.fmax.reduce(corners) - body_step_m(window, cell_m)
        shares = shares * np.where(
            (shares * is_upper).sum(axis=0) > 0.5, is_upper, ~is_upper & ~np.isnan(corners)
        )
        total = shares.sum(axis=0)
        return np.nansum(shares * corners, axis=0) / np.where(total > 0.5, total, np.nan)

    def sampled(self, window: PostWindow) -> np.ndarray:
        """The elevations nearest to the posts of another window."""
        own = self.window
        rows, columns = (
            np.clip(((posts + 2**own.level // 2) >> own.level) - start, 0, stop - start - 1)
            for posts, (start, stop) in zip(window.posts, (own.rows, own.columns), strict=True)
        )
        return self.elevations[rows][:, columns]


def body_step_m(window: PostWindow, cell_m: float) -> float:
    """The least difference between neighbouring posts that makes them two bodies."""
    return _STEEPEST * cell_m * 2**window.level


def make_sheet(
    terrain: Terrain,
    window: PostWindow,
    elevations: np.ndarray,
    *,
    deepest_m: float = 0.0,
    slopes: bool = False,
) -> Sheet | None:
    """A sheet from the elevations of the wet posts, or None if there are none.

    It is carried on under the banks, so that the shore is the ground's own contour, and is cropped. Its
    outermost posts are then dry, except at the terrain's edge.
    """
    is_wet, reach = ~np.isnan(elevations), 2 if window.level else 1
    if not is_wet.any():
        return None
    down, across = (
        (max(int(wet[0]) - reach - 1, 0), min(int(wet[-1]) + reach + 2, count))
        for wet, count in zip(map(np.flatnonzero, (is_wet.any(1), is_wet.any(0))), is_wet.shape, strict=True)
    )
    elevations = elevations[slice(*down), slice(*across)].astype(np.float32)
    top, left = window.rows[0], window.columns[0]
    window = PostWindow(window.level, (top + down[0], top + down[1]), (left + across[0], left + across[1]))
    beside = dilated(elevations, reach, np.fmin)
    ground = window.ground(terrain)
    is_bank = ~np.isnan(ground) if deepest_m else ground >= beside
    return Sheet(window, np.where(np.isnan(elevations) & is_bank, beside, elevations), deepest_m, slopes)


def merged(
    terrain: Terrain, sheets: Sequence[Sheet], window: PostWindow | None = None
) -> tuple[PostWindow, np.ndarray, np.ndarray]:
    """A window, by default one that holds them all; and the highest sheet's elevations and `deepest_m`."""
    if window is None and len(sheets) == 1:
        (only,) = sheets
        return only.window, only.elevations, np.broadcast_to(np.float32(only.deepest_m), only.window.shape)
    if window is None:
        rows, columns = map(np.concatenate, zip(*(sheet.window.posts for sheet in sheets), strict=True))
        window = PostWindow.around(terrain, rows, columns, min(sheet.window.level for sheet in sheets))
    elevations, deepest_m = np.full(window.shape, np.nan, np.float32), np.zeros(window.shape, np.float32)
    for sheet in sheets:
        part, place = window.part_near(sheet.window)
        own = sheet.sampled(part)
        is_highest = ~np.isnan(own) & ~(elevations[place] > own)
        elevations[place][is_highest], deepest_m[place][is_highest] = own[is_highest], sheet.deepest_m
    return window, elevations, deepest_m
