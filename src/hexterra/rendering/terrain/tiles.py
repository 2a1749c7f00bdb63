"""The tiles of a terrain's pyramid that are on the GPU: their heights, and the slopes made from them."""

import numpy as np

from hexterra.files.memory import return_freed_memory
from hexterra.gpu.blocks import Block, Blocks, Define, Float, Int, Sampler
from hexterra.gpu.device import collect_garbage
from hexterra.gpu.drawing import draw_fullscreen, draw_strips
from hexterra.gpu.textures import TextureSource, blank_texture, read, target, write
from hexterra.rendering.terrain.grid import grid_block
from hexterra.rendering.terrain.level_of_detail import TILE_LEVELS, TILE_SHIFT
from hexterra.terrain.analysis.curvature import curvature_map
from hexterra.terrain.grids import window
from hexterra.terrain.pyramid.error_pyramid import node_count
from hexterra.terrain.terrain import Terrain

TILE_CELLS = 1 << TILE_SHIFT
MAX_TILES = 1600
"""The memory budget: 335 MB, or 446 MB for a terrain with holes."""

# A slot has one more post before the tile's own and two after, which the cubic and the Sobel filter read.
_SLOT_POSTS = TILE_CELLS + 4
_LEAST_TILES = 400
_NEW_TILE = np.dtype([("tile_slot", "i4", 2), ("tile_place", "i4", 3)])


class TileBlock(Block):
    TILE_SHIFT: Define = TILE_SHIFT
    TILE_SLOT_POSTS: Define = _SLOT_POSTS
    tile_heights: Sampler  # True elevation, and 1 where there is no data.
    tile_slopes: Sampler  # World rise east and north, ambient occlusion, and convexity.
    tile_table: Sampler  # For each tile of each level: the offset and the level of the one to read.
    tile_table_rows: Int
    atlas_texel: Float
    top_level: Int


class CurvatureBlock(Block):
    curvature_map: Sampler  # Concavity, and convexity.
    curvature_level: Int


class GatherBlock(Block):
    gathered_level: Int


def tile_counts(terrain: Terrain, level: int) -> tuple[int, int]:
    """How many rows and columns of tiles a level has."""
    rows, columns = (int(node_count(posts, level + TILE_LEVELS)) for posts in terrain.shape)
    return rows, columns


class TileAtlas:
    """Tiles are (level, row, column). The least recently used one gives way."""

    def __init__(self, terrain: Terrain) -> None:
        self._terrain = terrain
        self._slots: dict[tuple[int, ...], int] = {}
        self._side = 0
        self._listed = b""
        level, curvature = curvature_map(terrain)
        self._curvature = CurvatureBlock(
            curvature_map=TextureSource(lambda: curvature), curvature_level=level
        )
        self._counts = [tile_counts(terrain, level) for level in range(len(terrain.pyramid.heights))]
        # Each level's entries lie below the last's, where a shader finds them by arithmetic.
        self._table_rows = 1 << (self._counts[0][0] - 1).bit_length()
        self._table = blank_texture(
            (self._counts[0][1], 2 * self._table_rows + len(self._counts)), 4, "float32"
        )

    def load(self, listed: np.ndarray, others: np.ndarray, blocks: Blocks) -> np.ndarray:
        """Load at most `MAX_TILES` tiles, and put the `TileBlock` in `blocks`, which has the `GridBlock`.

        Shaders can look up the `listed` ones by position. Returns Tile.offset for each of the `others`.
        """
        tiles = np.concatenate([listed, others])
        keys = [tuple(tile) for tile in tiles.tolist()]
        wanted = dict.fromkeys(keys)
        if len(wanted) > self._side**2:
            blocks.by_type.pop(TileBlock, None)
            self._grow(len(wanted))
        blocks.add(self._block)
        new = [tile for tile in wanted if tile not in self._slots]
        self._slots.update([(tile, self._slots.pop(tile)) for tile in wanted if tile in self._slots])
        for tile in new:
            is_full = len(self._slots) == self._side**2
            self._slots[tile] = self._slots.pop(next(iter(self._slots))) if is_full else len(self._slots)
        if new:
            self._upload(new, blocks)
        offsets = self._corners(keys) + 1 - tiles[:, :0:-1] * TILE_CELLS
        if (contents := listed.tobytes() + offsets[: len(listed)].tobytes()) != self._listed:
            self._write_table(listed, offsets[: len(listed)])
            self._listed = contents
        return offsets[len(listed) :]

    def _corners(self, tiles: list[tuple[int, ...]]) -> np.ndarray:
        slots = np.array([self._slots[tile] for tile in tiles])
        return np.column_stack([slots % self._side, slots // self._side]) * _SLOT_POSTS

    def _grow(self, needed: int) -> None:
        """Start afresh, with room to move in."""
        every_tile = sum(rows * columns for rows, columns in self._counts)
        room = min(max(1.25 * needed, _LEAST_TILES), every_tile, MAX_TILES)
        if self._side:  # Or the old textures would take up memory until the frame is done.
            del self._block
            collect_garbage()
        return_freed_memory()
        self._side = int(np.ceil(np.sqrt(room)))
        size = (self._side * _SLOT_POSTS, self._side * _SLOT_POSTS)
        self._block: TileBlock = TileBlock(
            tile_heights=blank_texture(size, 2 if self._terrain.pyramid.missing else 1, "float32"),
            tile_slopes=blank_texture(size, 4, "float16", bilinear=True),
            tile_table=self._table,
            tile_table_rows=self._table_rows,
            atlas_texel=1 / size[0],
            top_level=len(self._counts) - 1,
        )
        self._slots.clear()

    def _upload(self, tiles: list[tuple[int, ...]], blocks: Blocks) -> None:
        pyramid, records = self._terrain.pyramid, np.empty(len(tiles), _NEW_TILE)
        records["tile_slot"], records["tile_place"] = self._corners(tiles), tiles
        for (level, *place), corner in zip(tiles, records["tile_slot"].tolist(), strict=True):
            rows, columns = ((i * TILE_CELLS - 1, i * TILE_CELLS - 1 + _SLOT_POSTS) for i in place)
            posts = window(pyramid.heights[level], rows, columns)
            if pyramid.missing:
                posts = np.dstack([posts, window(pyramid.missing[level], rows, columns)])
            write(self._block.tile_heights, posts, tuple(corner))
        stages = "terrain/tile_slopes.vert", "terrain/tile_slopes.frag"
        draw_strips(target(self._block.tile_slopes), stages, blocks.plus(self._curvature), records)

    def _write_table(self, tiles: np.ndarray, offsets: np.ndarray) -> None:
        """A tile that is not listed takes its parent's entry even if it is loaded, so that a picture does
        not depend on the ones before it.
        """
        entries = np.zeros((len(tiles), 4), np.float32)
        entries[:, :2], entries[:, 2] = offsets, tiles[:, 0]
        table = np.zeros((1, 1, 4), np.float32)
        for level, (rows, columns) in reversed(list(enumerate(self._counts))):
            table = table.repeat(2, axis=0)[:rows].repeat(2, axis=1)[:, :columns]
            own = tiles[:, 0] == level
            table[tiles[own, 1], tiles[own, 2]] = entries[own]
            write(self._table, table, (0, 2 * self._table_rows - (2 * self._table_rows >> level) + level))


def slope_map(terrain: Terrain, level: int) -> np.ndarray:
    """What `tile_slopes` holds for all of one level, as (rows, columns, 4). Use it inside `run`."""
    rows, columns = tile_counts(terrain, level)
    tiles = np.array([(level, *place) for place in np.ndindex(rows, columns)])
    blocks = Blocks(grid_block(terrain, False, 0), GatherBlock(gathered_level=level))
    TileAtlas(terrain).load(tiles, tiles[:0], blocks)
    rows, columns = terrain.pyramid.heights[level].shape
    slopes = target(blank_texture((columns, rows), 4, "float32"))
    draw_fullscreen(slopes, "terrain/gather_slopes.frag", blocks)
    return read(slopes, 4, "float32")
