"""Place a scatter's objects, a tile at a time.

The world has a grid of candidates, each with numbers that are hashed from its column and row. So an object is
the same from every camera, and in every process.
"""

import math
from collections import OrderedDict
from collections.abc import Callable, Hashable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hexterra.rendering.materials.scatter_rules import rules_block
from hexterra.scene.scatter import Scatter
from hexterra.scenery.variants import VARIANTS
from hexterra.terrain.terrain import Terrain

TILE_SHIFT = 5
NUMBER_BITS = 26
"""An object's number is its scatter's, from 1, then this many bits of its candidate's row and column."""

INSTANCE = np.dtype([("instance_place", "f4", 4), ("instance_pose", "f4", 4), ("instance_look", "u4", 4)])
"""The foot from the eye, and the scale. The angle, the lean east and north, and the variant plus half the
mesh's share. The bits of the tint, and the number.
"""

_PEAK = 2.0  # The thickest clumps have this many times the mean density.
_CLUMP_SHIFT = 3  # Clumps are 2 to this power candidates across.
_KEPT_TILES = 1500

Sampler = Callable[[str, np.ndarray, np.ndarray], np.ndarray]
"""Runs a fragment stage at world x and y."""


class Objects(NamedTuple):
    """(N, 3) world places, and `INSTANCE` records as (N, 12) floats, without what depends on the view."""

    places: np.ndarray
    records: np.ndarray

    def take(self, chosen: np.ndarray) -> "Objects":
        """Some of them."""
        return Objects(self.places.take(chosen, axis=0), self.records.take(chosen, axis=0))


NO_OBJECTS = Objects(np.zeros((0, 3)), np.zeros((0, 12), np.float32))


class Placement:
    """The tiles of one scatter that were lately asked for. Tile (0, 0) starts at the terrain's south-west."""

    def __init__(self, terrain: Terrain, scatter: Scatter, number: int, scenery_seed: int) -> None:
        self._seed = scatter.seed * 2654435761 + scenery_seed * 3266489917
        self.terrain, self.scatter, self._number = terrain, scatter, number
        self.rules = rules_block(terrain, [scatter])
        self._spacing_m = 1 / math.sqrt(_PEAK * scatter.per_m2)
        self.tile_m = self._spacing_m * (1 << TILE_SHIFT)
        self._tiles: OrderedDict[tuple[int, int], Objects] = OrderedDict()
        self._content: Hashable = None

    def objects(self, tiles: np.ndarray, content: Hashable, sample: Sampler) -> Objects:
        """Those of (2, N) tiles, in that order. `content` changes whenever the ground does."""
        if content != self._content:
            self._tiles, self._content = OrderedDict(), content
        keys = list(zip(*tiles.tolist(), strict=True))
        if new := [key for key in keys if key not in self._tiles]:
            self._tiles.update(zip(new, self._place(np.array(new).T, sample), strict=True))
        for key in keys:
            self._tiles.move_to_end(key)
        found = Objects(
            *map(np.concatenate, zip(NO_OBJECTS, *map(self._tiles.__getitem__, keys), strict=True))
        )
        while len(self._tiles) > max(_KEPT_TILES, 3 * len(keys)):
            self._tiles.popitem(last=False)
        return found

    def _place(self, tiles: np.ndarray, sample: Sampler) -> list[Objects]:
        scatter, traits, half_m = self.scatter, self.scatter.traits, np.array(self.terrain.size)[:, None] / 2
        cells = (
            (tiles[..., None] << TILE_SHIFT) + np.indices((1 << TILE_SHIFT,) * 2).reshape(2, 1, -1)
        ).reshape(2, -1)
        # An object stands where the ground's share of the density is above its threshold.
        thresholds = self._random(cells, 0) * _PEAK / self._clumps(tiles).ravel()
        chosen = np.flatnonzero(thresholds < 1)
        cells = cells[:, chosen]
        places = (
            cells + 0.06 + 0.88 * np.array([self._random(cells, 1), self._random(cells, 2)])
        ) * self._spacing_m - half_m
        is_allowed = (places < half_m).all(axis=0) & (thresholds[chosen] < self._mask_at(*places))
        chosen, cells, places = chosen[is_allowed], cells[:, is_allowed], places[:, is_allowed]
        share, vigour, color_bytes, _ = sample("scatter/choose.frag", *places).T
        stands = thresholds[chosen] < share * self._mask_at(*places)
        chosen, cells, places, vigour = chosen[stands], cells[:, stands], places[:, stands], vigour[stands]
        elevation_m, *rises, _ = sample("scatter/seat.frag", *places).T

        size, angle, east, north, variant, brightness, hue = (
            self._random(cells, draw) for draw in range(3, 10)
        )
        least, most = scatter.scale
        records = np.zeros((len(chosen), 12), np.float32)
        # Sizes fall off as their square, and plants are stunted near their limits.
        scales = 1 / (1 / least - size * (1 / least - 1 / most))
        records[:, 3] = scales * (0.5 + 0.5 * vigour) if traits.is_foliage else scales
        records[:, 4] = 2 * np.pi * angle
        records[:, 5:7] = (
            traits.lean * (2 * np.array([east, north]) - 1) - traits.follows_slope * np.array(rises)
        ).T
        records[:, 7] = np.floor(VARIANTS * variant) * (scatter.shape is None)
        ground = ((color_bytes[stands].astype(int)[:, None] >> (0, 8, 16) & 255) / 255) ** 2
        varied = np.exp(
            traits.variety
            * (
                (2 * brightness - 1)[:, None] * 1.3
                + (2 * hue - 1)[:, None] * (1, 0.2, -0.3) * traits.is_foliage
            )
        )
        records[:, 8:11] = varied * (
            (1 - traits.ground_color) * np.array(scatter.tint) + traits.ground_color * ground / traits.color
        )
        column, row = cells % (1 << NUMBER_BITS // 2)
        records.view(np.uint32)[:, 11] = (self._number + 1 << NUMBER_BITS) | row << NUMBER_BITS // 2 | column
        found = Objects(
            np.column_stack([*places, elevation_m.astype(float) * self.terrain.exaggeration]), records
        )
        ends = np.searchsorted(chosen >> 2 * TILE_SHIFT, np.arange(tiles.shape[1] + 1))
        return [found.take(np.arange(start, stop)) for start, stop in pairwise(ends)]

    def _clumps(self, tiles: np.ndarray) -> np.ndarray:
        """(N, side, side) smooth noise from near 0 to `_PEAK`, with a mean of 1."""
        count = 1 << TILE_SHIFT - _CLUMP_SHIFT
        columns, rows = count * tiles[..., None, None] + np.indices((count + 1,) * 2)[:, None]
        # A thick corner is paired with a thin one, so the count over a few clumps is close to the density.
        pairs, is_second = np.divmod(columns + rows, 2)
        corners = np.abs(is_second - self._random(np.array([pairs, rows]), 10))
        steps = np.arange(1 << TILE_SHIFT) / (1 << _CLUMP_SHIFT)
        weights = np.maximum(1 - np.abs(steps[:, None] - np.arange(count + 1)), 0)
        return np.clip(1 + 3.2 * (weights @ corners @ weights.T - 0.5), 0.05, _PEAK - 0.05)

    def _random(self, cells: np.ndarray, draw: int) -> np.ndarray:
        """From 0 to 1, for each of (2, ...) columns and rows. The mixing is MurmurHash3's."""
        salt = (self._seed + self.scatter.traits.label * 40503 + draw * 2246822519) % 2**32
        column, row = cells.astype(np.uint32)
        bits = column * np.uint32(0x9E3779B1) + row * np.uint32(0x7FEB352D) ^ np.uint32(salt)
        for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35)):
            bits = (bits ^ bits >> shift) * np.uint32(factor)
        return (bits ^ bits >> 16) / 2**32

    def _mask_at(self, x: np.ndarray, y: np.ndarray) -> np.ndarray | float:
        """The nearest texel's weight, so that nothing stands outside a mask."""
        if self.scatter.mask is None:
            return 1.0
        overlay = self.scatter.mask.on(self.terrain)
        column, row = np.floor(
            np.array([x - overlay.bounds[0], overlay.bounds[3] - y]) / overlay.texel_m[:, None]
        ).astype(int)
        rows, columns = overlay.texels.shape[:2]
        is_inside = (row >= 0) & (row < rows) & (column >= 0) & (column < columns)
        return overlay.texels[row * is_inside, column * is_inside, 0] * is_inside / 255
