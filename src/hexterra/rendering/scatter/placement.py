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
from hexterra.scenery.kinds import Traits
from hexterra.scenery.variants import VARIANTS
from hexterra.terrain.terrain import Terrain

NUMBER_BITS = 26
"""An object's number is its scatter's, from 1, then this many bits of its candidate's row and column."""

INSTANCE = np.dtype([("instance_place", "f4", 4), ("instance_pose", "f4", 4), ("instance_look", "u4", 4)])
"""The attributes of shaders/scatter/mesh.vert. On the processor, a record is a row of these 12 floats."""
FOOT = np.s_[0:3]  # From the eye. See `Objects.set_eye`.
SCALE = 3
ANGLE = 4  # About its own axis.
LEAN = np.s_[5:7]  # Its axis is (east, north, 1).
VARIANT = 7  # As it is drawn, half the mesh's share of its pixels is added.
TINT = np.s_[8:11]
NUMBER = 11  # A uint32.

SUITABILITY_SHADER, GROUND_SHADER = "scatter/suitability.frag", "scatter/ground_under.frag"

_PEAK = 2.0  # The thickest clumps have this many times the mean density.
_TILE_SIDE, _CLUMP_SIDE = 32, 8  # In candidates.
_CORNERS = np.indices((2, 2)).reshape(2, 4, 1)
_KEPT_TILES = 1500

PointShader = Callable[[str, np.ndarray, np.ndarray], np.ndarray]
"""Runs a fragment shader at world x and y, and gives its (N, 4) output."""


class Objects(NamedTuple):
    """(N, 3) world places, and `INSTANCE` records as (N, 12) floats."""

    places: np.ndarray
    records: np.ndarray

    def take(self, chosen: np.ndarray) -> "Objects":
        """Some of them."""
        return Objects(self.places.take(chosen, axis=0), self.records.take(chosen, axis=0))

    def set_eye(self, eye: np.ndarray) -> None:
        """Fill in each one's `FOOT`. The methods below measure from this world point."""
        self.records[:, FOOT] = self.places - eye

    def distances_m(self) -> np.ndarray:
        """To each one's foot."""
        feet = self.records[:, FOOT]
        return np.sqrt(np.einsum("ij,ij->i", feet, feet))

    def boxes(self, traits: Traits) -> np.ndarray:
        """The least boxes around their leaning cylinders, (6, N) as `View.sees` takes them."""
        scales = self.records[:, SCALE]
        axes = np.vstack([self.records[:, LEAN].T, np.ones_like(scales)])
        axes /= np.sqrt(np.square(axes).sum(axis=0))
        middle_m, half_height_m = (traits.top_m + traits.bottom_m) / 2, (traits.top_m - traits.bottom_m) / 2
        middles = self.records[:, FOOT].T + axes * (scales * middle_m)
        halves = scales * (half_height_m * np.abs(axes) + traits.radius_m * np.sqrt(1 - np.square(axes)))
        return np.vstack([middles, halves])


NO_OBJECTS = Objects(np.zeros((0, 3)), np.zeros((0, 12), np.float32))


class Placer:
    """Places one scatter, and keeps the tiles that were lately asked for. Tile (0, 0) is the south-west."""

    def __init__(
        self, terrain: Terrain, scatter: Scatter, number: int, twins: int, scenery_seed: int
    ) -> None:
        """`twins` counts earlier scatters with the same label and seed. It gets other places than theirs."""
        self._seed = scatter.seed * 2654435761 + scenery_seed * 3266489917 + twins * 668265263
        self.terrain, self.scatter, self._number = terrain, scatter, number
        self.rules = rules_block(terrain, [scatter])
        self._spacing_m = 1 / math.sqrt(_PEAK * scatter.per_m2)
        self.tile_m = self._spacing_m * _TILE_SIDE
        self.candidates_across = np.ceil(np.divide(terrain.size, self._spacing_m)).astype(int)
        self._tiles: OrderedDict[tuple[int, int], Objects] = OrderedDict()
        self._content: Hashable = None
        self._last: tuple[list[tuple[int, int]], Objects] = [], NO_OBJECTS

    def objects(self, tiles: np.ndarray, content: Hashable, sample: PointShader) -> Objects:
        """Those of (2, N) tiles, in that order. `content` changes whenever the ground does.

        The next frame may get the same arrays, so only their eye may be changed.
        """
        if content != self._content:
            self._tiles, self._content, self._last = OrderedDict(), content, ([], NO_OBJECTS)
        keys = list(zip(*tiles.tolist(), strict=True))
        if keys == self._last[0]:
            return self._last[1]
        if new := [key for key in keys if key not in self._tiles]:
            self._tiles.update(zip(new, self._place(np.array(new).T, sample), strict=True))
        for key in keys:
            self._tiles.move_to_end(key)
        parts = [NO_OBJECTS, *(self._tiles[key] for key in keys)]
        found = Objects(*map(np.concatenate, zip(*parts, strict=True)))
        while len(self._tiles) > max(_KEPT_TILES, 3 * len(keys)):
            self._tiles.popitem(last=False)
        self._last = keys, found
        return found

    def objects_at(self, cells: np.ndarray, sample: PointShader) -> Objects:
        """Those that stand at these (2, N) columns and rows of candidates."""
        first, across = np.divmod(cells / _CLUMP_SIDE, 1)
        corners = first.astype(int)[:, None] + _CORNERS
        weights = np.abs(1 - _CORNERS - across[:, None]).prod(axis=0)
        return self._standing(cells, (weights * self._clump_noise(corners)).sum(axis=0), sample)[1]

    def _place(self, tiles: np.ndarray, sample: PointShader) -> list[Objects]:
        within_tile = np.indices((_TILE_SIDE, _TILE_SIDE)).reshape(2, 1, -1)
        cells = (_TILE_SIDE * tiles[..., None] + within_tile).reshape(2, -1)
        chosen, found = self._standing(cells, self._clumps(tiles).ravel(), sample)
        ends = np.searchsorted(chosen // _TILE_SIDE**2, np.arange(tiles.shape[1] + 1))
        return [found.take(np.arange(start, stop)) for start, stop in pairwise(ends)]

    def _standing(
        self, cells: np.ndarray, clumps: np.ndarray, sample: PointShader
    ) -> tuple[np.ndarray, Objects]:
        """Which of these candidates stand, and their objects. `clumps` is the smooth noise at each."""
        half_m = np.array(self.terrain.size)[:, None] / 2
        # An object stands where the ground's share of the density is above its threshold.
        thickness = np.clip(1 + 3.2 * (clumps - 0.5), 0.05, _PEAK - 0.05)
        thresholds = self._random(cells, 0) * _PEAK / thickness
        chosen = np.flatnonzero(thresholds < 1)
        cells = cells[:, chosen]
        jitter = np.array([self._random(cells, 1), self._random(cells, 2)])
        places = (cells + 0.06 + 0.88 * jitter) * self._spacing_m - half_m
        is_allowed = (places < half_m).all(axis=0) & (thresholds[chosen] < self._mask_at(*places))
        chosen, cells, places = chosen[is_allowed], cells[:, is_allowed], places[:, is_allowed]
        share, vigour, color_bytes, _ = sample(SUITABILITY_SHADER, *places).T
        stands = thresholds[chosen] < share * self._mask_at(*places)
        chosen, cells, places = chosen[stands], cells[:, stands], places[:, stands]

        elevation_m, *rises, _ = sample(GROUND_SHADER, *places).T
        return chosen, Objects(
            np.column_stack([*places, elevation_m.astype(float) * self.terrain.exaggeration]),
            self._records(cells, vigour[stands], np.array(rises), color_bytes[stands]),
        )

    def _records(
        self, cells: np.ndarray, vigour: np.ndarray, rises: np.ndarray, color_bytes: np.ndarray
    ) -> np.ndarray:
        """For the candidates at (2, N) cells, on ground with these (2, N) slopes and packed colours."""
        scatter, traits = self.scatter, self.scatter.traits
        size, angle, east, north, variant, brightness, hue = (self._random(cells, n) for n in range(3, 10))
        records = np.zeros((len(size), 12), np.float32)
        # Sizes fall off as their square, and plants are stunted near their limits.
        least, most = scatter.scale
        scales = 1 / (1 / least - size * (1 / least - 1 / most))
        records[:, SCALE] = scales * (0.5 + 0.5 * vigour) if traits.is_foliage else scales
        records[:, ANGLE] = 2 * np.pi * angle
        records[:, LEAN] = (traits.lean * (2 * np.array([east, north]) - 1) - traits.follows_slope * rises).T
        records[:, VARIANT] = np.floor(VARIANTS * variant) * (scatter.shape is None)

        ground = (((color_bytes.astype(int)[:, None] >> (0, 8, 16)) & 255) / 255) ** 2
        own_share = 1 - traits.ground_color
        tint = own_share * np.array(scatter.tint) + traits.ground_color * ground / traits.color
        brighter = (2 * brightness - 1)[:, None] * 1.3
        yellower = (2 * hue - 1)[:, None] * (1, 0.2, -0.3) * traits.is_foliage
        records[:, TINT] = np.exp(traits.variety * (brighter + yellower)) * tint

        bits = NUMBER_BITS // 2
        column, row = cells % (1 << bits)
        records.view(np.uint32)[:, NUMBER] = ((self._number + 1) << NUMBER_BITS) | (row << bits) | column
        return records

    def _clumps(self, tiles: np.ndarray) -> np.ndarray:
        """(N, side, side) smooth noise from 0 to 1."""
        count = _TILE_SIDE // _CLUMP_SIDE
        corners = self._clump_noise(count * tiles[..., None, None] + np.indices((count + 1,) * 2)[:, None])
        steps = np.arange(_TILE_SIDE) / _CLUMP_SIDE
        weights = np.maximum(1 - np.abs(steps[:, None] - np.arange(count + 1)), 0)
        return weights @ corners @ weights.T

    def _clump_noise(self, corners: np.ndarray) -> np.ndarray:
        """Each thick corner is paired with a thin one, so a few clumps are close to the density."""
        pairs, is_second = np.divmod(corners.sum(axis=0), 2)
        return np.abs(is_second - self._random(np.array([pairs, corners[1]]), 10))

    def _random(self, cells: np.ndarray, draw: int) -> np.ndarray:
        """From 0 to 1, for (2, ...) columns and rows, and new for each `draw`. Mixed as in MurmurHash3."""
        salt = (self._seed + self.scatter.traits.label * 40503 + draw * 2246822519) % 2**32
        column, row = cells.astype(np.uint32)
        bits = (column * np.uint32(0x9E3779B1) + row * np.uint32(0x7FEB352D)) ^ np.uint32(salt)
        for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35)):
            bits = (bits ^ (bits >> shift)) * np.uint32(factor)
        return (bits ^ (bits >> 16)) / 2**32

    def _mask_at(self, x: np.ndarray, y: np.ndarray) -> np.ndarray | float:
        """The nearest texel's weight, so that nothing stands outside a mask."""
        if self.scatter.mask is None:
            return 1.0
        overlay = self.scatter.mask.on(self.terrain)
        from_corner_m = np.array([x - overlay.bounds[0], overlay.bounds[3] - y])
        column, row = np.floor(from_corner_m / overlay.texel_m[:, None]).astype(int)
        rows, columns = overlay.texels.shape[:2]
        is_inside = (row >= 0) & (row < rows) & (column >= 0) & (column < columns)
        return overlay.texels[row * is_inside, column * is_inside, 0] * is_inside / 255
