"""Which patches may hold a hole. The others are spared the test at each pixel."""

import numpy as np

from hexterra.gpu.blocks import Block, Define, Sampler, Vec2
from hexterra.gpu.textures import TextureSource
from hexterra.terrain.grids import pool, window
from hexterra.terrain.regions import border, dilated, label
from hexterra.terrain.terrain import Terrain

_BLOCK_POSTS = 4
_VOID_SHARE = 0.02  # Of the terrain. A larger hole may well be meant.
_EDGE_SHARE = 0.05  # Of its edge. A hole that runs along more of that is the outside of the data.
_MOST_POSTS = 4100**2  # A larger terrain is not searched, so any of its patches may hold one.


class OpenHolesBlock(Block):
    CLOSED_VOIDS: Define = False
    open_holes: Sampler = None  # Not 0 at the blocks of posts whose holes are cut out.
    open_holes_per_post: Vec2 = (0, 0)


class HoleTable:
    """A summed-area table (Crow 1984) of the blocks of posts that lack data."""

    def __init__(self, terrain: Terrain, closes_voids: bool, has_sea: bool) -> None:
        """With `closes_voids`, small holes do not count, so they are drawn as ground."""
        self._has_holes, self._sums = bool(terrain.pyramid.missing), None
        self.block = OpenHolesBlock()
        if not self._has_holes or (missing := terrain.pyramid.missing[0]).size > _MOST_POSTS:
            return
        rows, columns = ((0, count + -count % _BLOCK_POSTS) for count in missing.shape)
        is_cut = _without_small_voids(np.asarray(missing, bool), has_sea) if closes_voids else missing
        has_hole = pool(window(is_cut, rows, columns), _BLOCK_POSTS, _BLOCK_POSTS)
        if closes_voids:
            self.block = OpenHolesBlock(
                CLOSED_VOIDS=True,
                open_holes=TextureSource(lambda: np.uint8(255) * dilated(has_hole)[..., None]),
                open_holes_per_post=1 / (_BLOCK_POSTS * np.array(has_hole.shape[::-1])),
            )
        self._sums = np.pad(has_hole, (1, 0)).cumsum(0, np.int32).cumsum(1, np.int32)

    def near(self, places: np.ndarray) -> np.ndarray:
        """For nodes' levels, first columns and first rows. From afar a hole is wider, hence the margin."""
        if self._sums is None:
            return np.full(len(places), self._has_holes)
        rows, columns = self._sums.shape
        spacings = np.exp2(places[:, 0].astype(np.float32)) / _BLOCK_POSTS
        top, bottom = (columns * end for end in _block_span(places[:, 2], spacings, rows - 1))
        left, right = _block_span(places[:, 1], spacings, columns - 1)
        sum_at = self._sums.take
        return sum_at(bottom + right) - sum_at(bottom + left) > sum_at(top + right) - sum_at(top + left)


def _without_small_voids(missing: np.ndarray, has_sea: bool) -> np.ndarray:
    """By the sea, any hole at the edge may be a bay."""
    regions, count = label(missing, diagonals=True)
    edge = border(regions)
    is_open = np.bincount(regions[missing], minlength=count + 1) > _VOID_SHARE * missing.size
    is_open |= np.bincount(edge, minlength=count + 1) > (0 if has_sea else _EDGE_SHARE * len(edge))
    return missing & is_open[regions]


def _block_span(firsts: np.ndarray, spacings: np.ndarray, blocks: int) -> tuple[np.ndarray, np.ndarray]:
    """The start and the stop of the blocks around nodes, along one axis. `spacings` are in blocks."""
    middles, reaches = (firsts.astype(np.float32) + 1) * spacings, 1.5 * spacings + 1 / _BLOCK_POSTS
    starts, stops = middles - reaches, middles + reaches + 1
    return starts.clip(0, blocks).astype(int), stops.clip(0, blocks).astype(int)
