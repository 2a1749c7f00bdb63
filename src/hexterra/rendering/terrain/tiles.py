"""The tiles of a terrain's pyramid that are on the GPU: their heights, and the slopes made from them."""

from collections.abc import Iterator

import numpy as np

from hexterra.files.memory import return_freed_memory
from hexterra.gpu.blocks import Block, Blocks, Define, Float, Int, Sampler, Vec2
from hexterra.gpu.device import collect_garbage
from hexterra.gpu.drawing import draw_strips
from hexterra.gpu.textures import TextureSource, blank_texture, target, write
from hexterra.terrain.analysis.curvature import curvature_map
from hexterra.terrain.grids import spans, window
from hexterra.terrain.pyramid.error_pyramid import node_count
from hexterra.terrain.terrain import Terrain

TILE_SHIFT = 7
TILE_CELLS = 1 << TILE_SHIFT
TILE_LEVELS = TILE_SHIFT - 1
"""A tile of level n covers the same ground as a node of level n + this."""
MAX_TILES = 1600
"""The memory budget: 335 MB, or 446 MB for a terrain with holes."""

# A slot has one more post before the tile's own and two after, which the cubic and the Sobel filter read.
_SLOT_POSTS = TILE_CELLS + 4
QUERY_TILES = 16  # The least atlas of a query, which reads few tiles.
_LEAST_TILES = 400
_NEW_TILE = np.dtype([("tile_slot", "i4", 2), ("tile_place", "i4", 3)])


class TileBlock(Block):
    TILE_SHIFT: Define = TILE_SHIFT
    TILE_SLOT_POSTS: Define = _SLOT_POSTS
    tile_heights: Sampler  # True elevation, and 1 where there is no data.
    tile_slopes: Sampler  # World rise east and north, ambient occlusion, and convexity.
    tile_table: Sampler  # For each tile of each level: the offset and the level of the one to read.
    tile_table_texel: Vec2
    tile_table_rows: Int
    atlas_texel: Float
    top_level: Int


class CurvatureBlock(Block):
    curvature_map: Sampler  # Concavity, and convexity.
    curvature_level: Int


def tile_counts(terrain: Terrain, level: int) -> tuple[int, int]:
    """How many rows and columns of tiles a level has."""
    rows, columns = (int(node_count(posts, level + TILE_LEVELS)) for posts in terrain.shape)
    return rows, columns


class TileAtlas:
    """Tiles are (level, row, column). The least recently used one gives way."""

    def __init__(self, terrain: Terrain, least_tiles: int | None = None) -> None:
        self._terrain, self._least_tiles = terrain, least_tiles or _LEAST_TILES
        level, curvature = curvature_map(terrain)
        self._curvature = CurvatureBlock(
            curvature_map=TextureSource(lambda: curvature), curvature_level=level
        )
        self._counts = [tile_counts(terrain, level) for level in range(len(terrain.pyramid.heights))]
        # The table has an entry for every tile. Each level's entries lie below the last level's.
        self._table_rows, columns = 1 << (self._counts[0][0] - 1).bit_length(), self._counts[0][1]
        levels = np.arange(len(self._counts))
        self._first_rows = 2 * self._table_rows - (2 * self._table_rows >> levels) + levels
        self._slots = np.full((2 * self._table_rows + len(levels), columns), -1)
        self._table = blank_texture((columns, len(self._slots)), 4, "float32")
        self._listed, self._is_table_stale = np.empty((0, 3), int), True
        self._side, self._clock = 0, 0

    def list_tiles(self, tiles: np.ndarray, blocks: Blocks) -> None:
        """Load the tiles that shaders can look up by position, and put the `TileBlock` in `blocks`.

        They stay loaded until others are listed.
        """
        self._is_table_stale |= not np.array_equal(tiles, self._listed)
        self._listed = tiles
        self._load(tiles[:0], blocks)

    def add_block(self, blocks: Blocks) -> None:
        """Put the `TileBlock` in `blocks`. Loading tiles for other blocks may have replaced it."""
        blocks.add(self._block)

    def load_in_turns(
        self, tiles: np.ndarray, blocks: Blocks, most: int = MAX_TILES
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Load these tiles too, which may repeat: `most` at once, if the budget allows.

        Yields which of them are loaded, and the Tile.offset of each.
        """
        entries = self._entries(tiles)
        examples = np.full(self._slots.size, -1)
        examples[entries] = np.arange(len(entries))
        distinct, room = np.flatnonzero(examples >= 0), min(MAX_TILES - len(self._listed), most)
        for start, stop in spans(len(distinct), room):
            self._load(tiles[examples[distinct[start:stop]]], blocks)
            chosen = np.flatnonzero((entries >= distinct[start]) & (entries <= distinct[stop - 1]))
            offsets = self._offsets.take(self._slots.take(entries[chosen]), axis=0)
            yield chosen, offsets

    def _entries(self, tiles: np.ndarray) -> np.ndarray:
        """Each tile's index in the flattened table."""
        return (self._first_rows[tiles[:, 0]] + tiles[:, 1]) * self._slots.shape[1] + tiles[:, 2]

    def _load(self, others: np.ndarray, blocks: Blocks) -> None:
        tiles = np.concatenate([self._listed, others])
        entries, firsts = np.unique(self._entries(tiles), return_index=True)
        if len(entries) > self._side**2:
            blocks.by_type.pop(TileBlock, None)
            self._grow(len(entries))
        blocks.add(self._block)
        self._clock += 1
        slots = self._slots.take(entries)
        self._last_used[slots[slots >= 0]] = self._clock
        if (new := np.flatnonzero(slots < 0)).size:
            free = np.argsort(self._last_used, kind="stable")[: len(new)]
            self._slots.put(self._held[free][self._held[free] >= 0], -1)
            self._upload(tiles[firsts[new]], free, blocks)
            self._slots.put(entries[new], free)
            self._held[free], self._last_used[free] = entries[new], self._clock
        if self._is_table_stale:
            self._write_table()

    def _grow(self, needed: int) -> None:
        """Start afresh, with room to move in."""
        every_tile = sum(rows * columns for rows, columns in self._counts)
        room = min(max(needed + min(needed / 4, 80), self._least_tiles), every_tile, MAX_TILES)
        if self._side:  # Or the old textures would take up memory until the frame is done.
            del self._block
            collect_garbage()
        return_freed_memory()
        self._side = int(np.ceil(np.sqrt(room)))
        size = (self._side * _SLOT_POSTS, self._side * _SLOT_POSTS)
        self._block: TileBlock = TileBlock(
            tile_heights=blank_texture(size, 2 if self._terrain.pyramid.missing else 1, "float32"),
            tile_slopes=blank_texture(size, 4, "float16"),
            tile_table=self._table,
            tile_table_texel=1 / np.array(self._table.size),
            tile_table_rows=self._table_rows,
            atlas_texel=1 / size[0],
            top_level=len(self._counts) - 1,
        )
        # For each slot: the entry of the tile that it holds, when that was last used, and its Tile.offset.
        self._held, self._last_used = np.full(self._side**2, -1), np.zeros(self._side**2, int)
        self._offsets = np.zeros((self._side**2, 2), np.int32)
        self._slots[:], self._is_table_stale = -1, True

    def _upload(self, tiles: np.ndarray, slots: np.ndarray, blocks: Blocks) -> None:
        pyramid, records = self._terrain.pyramid, np.empty(len(tiles), _NEW_TILE)
        corners = np.column_stack([slots % self._side, slots // self._side]) * _SLOT_POSTS
        records["tile_slot"], records["tile_place"] = corners, tiles
        self._offsets[slots] = corners + 1 - tiles[:, :0:-1] * TILE_CELLS
        for (level, *place), corner in zip(tiles.tolist(), corners.tolist(), strict=True):
            rows, columns = ((i * TILE_CELLS - 1, i * TILE_CELLS - 1 + _SLOT_POSTS) for i in place)
            posts = window(pyramid.heights[level], rows, columns)
            if pyramid.missing:
                posts = np.dstack([posts, window(pyramid.missing[level], rows, columns)])
            write(self._block.tile_heights, posts, tuple(corner))
        stages = "terrain/tile_slopes.vert", "terrain/tile_slopes.frag"
        draw_strips(target(self._block.tile_slopes), stages, blocks.plus(self._curvature), records)

    def _write_table(self) -> None:
        """A tile that is not listed takes its parent's entry even if it is loaded, so that a picture does
        not depend on the ones before it.
        """
        entries, table = self._entries(self._listed), np.zeros((*self._slots.shape, 4), np.float32)
        flat = table.reshape(-1, 4)
        flat[entries, :2] = self._offsets[self._slots.take(entries)]
        flat[entries, 2], flat[entries, 3] = self._listed[:, 0], 1
        parents = None
        for first, (rows, columns) in zip(self._first_rows[::-1], self._counts[::-1], strict=True):
            own = table[first : first + rows, :columns]
            if parents is not None and not own[..., 3].all():
                inherited = parents.repeat(2, axis=0)[:rows].repeat(2, axis=1)[:, :columns]
                np.copyto(own, inherited, where=own[..., 3:] == 0)
            parents = own
        write(self._table, table)
        self._is_table_stale = False
