"""The quadtree's errors and bounds, with the displacement's added."""

import math
from typing import Any

import numpy as np

from hexterra.interpolation import smoothstep
from hexterra.rendering.displacement.amplitudes import (
    CRAG_RISES,
    SMALL_CRAG_SHARE,
    SMALL_CRAG_WIDTH,
    STONE_SHARE,
    Displacement,
    stone_slope,
)
from hexterra.rendering.displacement.lattice import GroundLattice
from hexterra.rendering.displacement.points import GroundSampler
from hexterra.terrain.pyramid.error_pyramid import ERRORS, FINEST_LEVEL, HALVES, MIDDLES, MORPH_RANGE, gather
from hexterra.terrain.terrain import Terrain

# These five were measured on drawn ground. The pairs are for gentle ground and for steep.
_CRAG_SLOPES = np.array([0.16, 0.62])  # The crags' error, for each metre of spacing and unit of hardness.
_CRAG_LIMITS = np.array([0.6, 0.6])  # Its most, as a share of the displacement's limit.
_STONE_FIT = 1.1  # The stones' error, over what their slopes allow all but a few texels.
_SHEER_STONES = 0.75  # On a sheer face, this share of the next coarser level's. They are flatter there.
_BULGES = 0.2, 0.25  # Between samples, in spacings: on level ground, and more for each unit of rise.
_LATTICE_M = 0.5  # The spacing of the samples that bound the finest nodes.
_LATTICE_LEVELS = 3  # From one lattice to the next, which bounds coarser nodes.
_SHEER_RISES = 1.4, 3.6  # Between these slopes, the spacing of vertices along the face doubles.
_LEVELS = range(FINEST_LEVEL - 1, 30)
_REACH = np.array([[0.5], [1.5]])  # Half the width of a node and of its surroundings, in nodes.
_CORNERS = np.array([[0, 0, 1, 1], [0, 1, 0, 1]])[..., None]


class DisplacedBounds:
    """Stands in for a terrain's `ErrorPyramid`."""

    def __init__(self, displacement: Displacement, sampler: GroundSampler) -> None:
        self._terrain, self._limits_m = displacement.terrain, displacement.limits_m
        spacings_m = max(self._terrain.cell_size) * 2.0 ** np.array(_LEVELS)[:, None]
        # Below the finest filter's width the ground is smooth, and the error falls as the spacing's square.
        widths_m = np.minimum(
            spacings_m * np.minimum(spacings_m / displacement.finest_m, 1), displacement.widest_m
        )
        large_m = widths_m * np.minimum(widths_m / (1.1 * SMALL_CRAG_WIDTH * displacement.widest_m), 0.85)
        crags_m = _CRAG_SLOPES * displacement.hardness * np.hypot(SMALL_CRAG_SHARE * widths_m, large_m)
        self._crags_m = _saturated(np.minimum(crags_m, _CRAG_LIMITS * self._limits_m))
        slopes, tiles_m = np.array([(stone_slope(m), m.tile_size) for m in displacement.materials]).T
        self._stones_m = _saturated(
            _STONE_FIT * displacement.amount * np.minimum(slopes * widths_m[:, 1:], STONE_SHARE * tiles_m)
        )
        least_rise, *elevations_m = displacement.stone_ranges.T[:3, :, None]
        self._stone_ranges = least_rise, *np.multiply(elevations_m, self._terrain.exaggeration)
        fine_level = min(round(math.log2(_LATTICE_M / max(self._terrain.cell_size))), 0)
        levels = {*range(fine_level, 0, _LATTICE_LEVELS), 0}
        self._lattices = [GroundLattice(sampler, level) for level in levels]

    def lookup(self, level: int, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """(6, N) values for the given nodes."""
        terrain, index = self._terrain, level - _LEVELS.start
        values = terrain.error_pyramid.lookup(level, rows, columns)
        # From 0 to 1. A node above level 0 is assumed to hold the steepest ground, and every layer's stones.
        steep: Any = 1.0
        sheer: Any = 1.0
        has_stones: Any = True
        if level > 0:
            values[HALVES] += self._limits_m[1]
        else:
            steep, sheer, has_stones = self._narrow(level, rows, columns, values)
        (gentle_m, steep_m), (_, sheer_m) = self._crags_m[index : index + 2]
        crags_m = gentle_m + steep * (steep_m - gentle_m) + sheer * (sheer_m - steep_m)
        stones_m, coarser_m = self._stones_m[index : index + 2]
        stones_m = has_stones * (stones_m + sheer * np.maximum(_SHEER_STONES * coarser_m - stones_m, 0))
        # The three errors peak at unrelated places, so they add as independent ones do.
        values[ERRORS] = np.sqrt(values[ERRORS] ** 2 + crags_m**2 + stones_m.max(axis=0) ** 2)
        return values

    def _narrow(
        self, level: int, rows: np.ndarray, columns: np.ndarray, values: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Fit the heights in `values` to the drawn ground. Those of a node of level 1 are too loose here.

        Returns:
            How steep each node's surroundings are, how sheer, and (layers, 1, N) whose stones they may hold.
        """
        terrain = self._terrain
        rise, bow_m = terrain.error_pyramid.shape_around(level, rows, columns)
        reach_m = _REACH * (2.0 ** (level + 1) * terrain.error_pyramid.diagonal_m)
        middle_z, half_z = _bilinear_z(terrain, level, rows, columns), rise * reach_m + bow_m
        low = np.maximum(values[MIDDLES] - values[HALVES], middle_z - half_z)
        high = np.minimum(values[MIDDLES] + values[HALVES], middle_z + half_z)

        # A node is held by every lattice that holds its parent, so it lies within that.
        sampled = {
            each: each.ranges(level, rows, columns) for each in self._lattices if level <= each.coarsest_nodes
        }
        true_rise = np.min(
            [rise / terrain.exaggeration, *(each.rise[1] for each in sampled.values())], axis=0
        )
        steep = smoothstep(CRAG_RISES[0], CRAG_RISES[1], true_rise)
        least_rise, lowest_z, highest_z = self._stone_ranges
        has_stones = ((true_rise > least_rise) & (high[1] > lowest_z) & (low[1] < highest_z))[:, None]

        limit_m = self._limits_m[0] + steep * (self._limits_m[1] - self._limits_m[0])
        low, high = low - limit_m, high + limit_m
        tallest_stone_m = (has_stones * self._stones_m[-1, :, :1]).max(axis=0)
        for lattice, ranges in sampled.items():
            margin_m = tallest_stone_m + lattice.spacing_m * (_BULGES[0] + _BULGES[1] * rise)
            low, high = np.maximum(low, ranges.low - margin_m), np.minimum(high, ranges.high + margin_m)
        values[MIDDLES], values[HALVES] = (high + low) / 2, (high - low) / 2
        return steep, smoothstep(*_SHEER_RISES, rise), has_stones


def _saturated(errors_m: np.ndarray) -> np.ndarray:
    """(levels, N, 2, 1) these (levels, N) errors, each with its surroundings', as in `ErrorPyramid`."""
    around_m = np.zeros_like(errors_m)
    for finer in range(len(errors_m) - 1):
        around_m[finer + 1] = MORPH_RANGE * np.maximum(errors_m[finer], around_m[finer])
    return np.stack([errors_m, around_m], axis=-1)[..., None]


def _bilinear_z(terrain: Terrain, level: int, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """World z at each node's middle."""
    (row, column), (down, across) = np.divmod((np.array([rows, columns]) + 0.5) * 2.0 ** (level + 1), 1)
    posts = gather(
        terrain.pyramid.heights[0], row.astype(int) + _CORNERS[0], column.astype(int) + _CORNERS[1]
    )
    west, east = posts[:2] + down * (posts[2:] - posts[:2])
    return (west + across * (east - west)) * terrain.exaggeration
