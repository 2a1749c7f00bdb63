"""How high and how steep the drawn ground is in each cell of a lattice."""

from typing import NamedTuple

import numpy as np

from hexterra.rendering.displacement.points import HEIGHT_SHADER, GroundSampler
from hexterra.rendering.terrain.keys import pack_keys, unpack_keys

_SHIFT = 5
_TILE_CELLS = 1 << _SHIFT
_SIDE = _TILE_CELLS + 2  # A tile holds one more cell all round.
_KEPT_TILES = 512
_CORNER_STEPS = np.array([-1, 1])[:, None]


class Ranges(NamedTuple):
    """(2, N) each, for nodes and for their surroundings: world z, and the greatest true rise over run."""

    low: np.ndarray
    high: np.ndarray
    rise: np.ndarray


class GroundLattice:
    """Samples the ground, without its stones, at the vertices of one level. It does so a tile at a time.

    Attributes:
        coarsest_nodes: The coarsest level that it serves. Such a node is half a cell wide.
    """

    def __init__(self, sampler: GroundSampler, level: int) -> None:
        self._sampler, self._level, self.coarsest_nodes = sampler, level, level - 2
        self.spacing_m = max(sampler.terrain.cell_size) * 2.0**level
        self._tiles: dict[int, np.ndarray] = {}

    def ranges(self, level: int, rows: np.ndarray, columns: np.ndarray) -> Ranges:
        """They are taken over the corners of whole cells, so a node's lie within its parent's."""
        shift = self._level - level - 1
        keys = pack_keys(np.array(0), np.array([columns, rows]) >> (shift + _SHIFT))
        # Neighbouring nodes mostly share a tile, so runs of them are found first.
        starts = np.flatnonzero(np.diff(keys, prepend=-1))
        distinct, numbers = np.unique(keys[starts], return_inverse=True)
        cells = self._load(distinct).reshape(-1, 3)
        firsts = _SIDE**2 * numbers.repeat(np.diff(starts, append=len(keys)))

        def in_tile(nodes: np.ndarray, step: int | np.ndarray) -> np.ndarray:
            return ((nodes + step) >> shift) - (nodes >> (shift + _SHIFT) << _SHIFT) + 1

        own = cells.take(firsts + _SIDE * in_tile(rows, 0) + in_tile(columns, 0), axis=0)
        corners = firsts + _SIDE * in_tile(rows, _CORNER_STEPS)[:, None] + in_tile(columns, _CORNER_STEPS)
        around = cells.take(corners.reshape(4, -1), axis=0).max(axis=0)
        minus_low, high, rise = np.stack([own.T, around.T], axis=1)
        return Ranges(-minus_low, high, rise)

    def _load(self, keys: np.ndarray) -> np.ndarray:
        """(N, side, side, 3) for each cell of these tiles: the greatest -z, z and rise at its corners."""
        if len(self._tiles) > _KEPT_TILES:
            self._tiles = {key: self._tiles[key] for key in keys.tolist() if key in self._tiles}
        if new := [key for key in keys.tolist() if key not in self._tiles]:
            terrain, (_, places) = self._sampler.terrain, unpack_keys(np.array(new))
            vertices = _TILE_CELLS * places[:, None, None] - 1 + np.indices((_SIDE + 1,) * 2)[::-1, ..., None]
            posts = np.clip(
                vertices.reshape(2, -1).T * 2.0**self._level, 0, np.subtract(terrain.shape[::-1], 1)
            )
            _, elevation_m, rise, _ = self._sampler.sample(HEIGHT_SHADER, *terrain.place_of(*posts.T)).T
            z = elevation_m * np.float32(terrain.exaggeration)
            samples = np.stack([-z, z, rise], axis=-1).reshape(_SIDE + 1, _SIDE + 1, -1, 3)
            cells = np.maximum(samples[1:], samples[:-1])
            self._tiles.update(
                zip(new, np.moveaxis(np.maximum(cells[:, 1:], cells[:, :-1]), 2, 0), strict=True)
            )
        return np.array([self._tiles[key] for key in keys.tolist()])
