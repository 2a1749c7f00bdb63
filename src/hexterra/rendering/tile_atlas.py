"""The tiles of a terrain's pyramid that are on the GPU: their heights, and the slopes made from them."""

from typing import Any

import numpy as np

from hexterra.files.memory import return_freed_memory
from hexterra.gpu.device import context
from hexterra.gpu.programs import program
from hexterra.gpu.textures import Target, Texture, blank_texture, target, texture_from, write
from hexterra.rendering.quadtree import TILE_LEVELS
from hexterra.terrain.grids import window
from hexterra.terrain.landform import landform
from hexterra.terrain.pyramid import PATCH_CELLS
from hexterra.terrain.survey import patch_count
from hexterra.terrain.terrain import Terrain

TILE_CELLS = PATCH_CELLS << TILE_LEVELS
MAX_TILES = 1600
"""The memory budget: 335 MB, or 446 MB for a terrain with holes."""

# A slot has one more post before the tile's own and two after, which the cubic and the Sobel filter read.
_SLOT_POSTS = TILE_CELLS + 4
_LEAST_TILES = 400
_NEW_TILE = np.dtype([("tile_slot", "i4", 2), ("tile_place", "i4", 3)])


class TileAtlas:
    """Tiles are (level, row, column). The least recently used one gives way."""

    def __init__(self, terrain: Terrain) -> None:
        self.terrain = terrain
        self._slots: dict[tuple[int, ...], int] = {}
        self._side = 0
        self._heights: Texture
        self._slopes: Texture
        self._slope_target: Target
        self._paged = b""
        self._landform_level, land = landform(terrain)
        self._landform = texture_from(land)
        self._counts = [
            tuple(patch_count(posts, level + TILE_LEVELS) for posts in terrain.shape)
            for level in range(len(terrain.pyramid.heights))
        ]
        # Each level's pages lie below the last's, where a shader finds them without a table.
        self._page_rows = 1 << (self._counts[0][0] - 1).bit_length()
        pages = self._counts[0][1], 2 * self._page_rows + len(self._counts)
        self._pages = blank_texture(pages, 4, "float32")

    @property
    def uniforms(self) -> dict[str, Any]:
        """What shaders/terrain_tiles.glsl reads, apart from the eye's place."""
        terrain = self.terrain
        return {
            "tile_heights": self._heights,
            "tile_slopes": self._slopes,
            "tile_pages": self._pages,
            "page_rows": self._page_rows,
            "atlas_texel": 1 / (self._side * _SLOT_POSTS),
            "top_level": len(self._counts) - 1,
            "last_post": (terrain.shape[1] - 1, terrain.shape[0] - 1),
            "cell_m": (terrain.cell_size[0], -terrain.cell_size[1]),
            "exaggeration": terrain.exaggeration,
        }

    def load(self, paged: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Load at most `MAX_TILES` tiles, and return the (x, y) texel of each of `others`' first post.

        Shaders can look up the `paged` ones, coarsest first, by position.
        """
        tiles = [tuple(tile) for tile in np.concatenate([paged, others]).tolist()]
        wanted = dict.fromkeys(tiles)
        if len(wanted) > self._side**2:
            self._grow(len(wanted))
        new = [tile for tile in wanted if tile not in self._slots]
        self._slots.update([(tile, self._slots.pop(tile)) for tile in wanted if tile in self._slots])
        for tile in new:
            is_full = len(self._slots) == self._side**2
            self._slots[tile] = self._slots.pop(next(iter(self._slots))) if is_full else len(self._slots)
        if new:
            self._upload(new)
        firsts = self._corners(tiles) + 1
        if (key := paged.tobytes() + firsts[: len(paged)].tobytes()) != self._paged:
            self._write_pages(paged, firsts[: len(paged)])
            self._paged = key
        return firsts[len(paged) :]

    def _corners(self, tiles: list[tuple[int, ...]]) -> np.ndarray:
        slots = np.array([self._slots[tile] for tile in tiles])
        return np.column_stack([slots % self._side, slots // self._side]) * _SLOT_POSTS

    def _grow(self, needed: int) -> None:
        """Start afresh, with room to move in."""
        every_tile = sum(rows * columns for rows, columns in self._counts)
        room = min(max(1.25 * needed, _LEAST_TILES), every_tile, MAX_TILES)
        if self._side:  # Or the old ones would take up memory until the frame is done.
            del self._slope_target, self._slopes, self._heights
            context().gc()
        return_freed_memory()
        self._side = int(np.ceil(np.sqrt(room)))
        size = (self._side * _SLOT_POSTS,) * 2
        self._heights = blank_texture(size, 2 if self.terrain.pyramid.missing else 1, "float32")
        self._slopes = blank_texture(size, 4, "float16", smooth=True)
        self._slope_target = target(self._slopes)
        self._slots.clear()

    def _upload(self, tiles: list[tuple[int, ...]]) -> None:
        pyramid, records = self.terrain.pyramid, np.empty(len(tiles), _NEW_TILE)
        records["tile_slot"], records["tile_place"] = self._corners(tiles), tiles
        for (level, *place), corner in zip(tiles, records["tile_slot"].tolist(), strict=True):
            rows, columns = ((i * TILE_CELLS - 1, i * TILE_CELLS - 1 + _SLOT_POSTS) for i in place)
            posts = window(pyramid.heights[level], rows, columns)
            if pyramid.missing:
                posts = np.dstack([posts, window(pyramid.missing[level], rows, columns)])
            write(self._heights, posts, tuple(corner))
        uniforms = self.uniforms | {"landform": self._landform, "landform_level": self._landform_level}
        program("tile_slopes.vert", "tile_slopes.frag").draw_quads(self._slope_target, uniforms, records)

    def _write_pages(self, tiles: np.ndarray, firsts: np.ndarray) -> None:
        """Each page holds (x, y, scale): a full-resolution post p lies at texel p · scale + (x, y).

        A tile that was not asked for takes its parent's page, even if it is loaded, so that a picture
        does not depend on the ones before it.
        """
        entries = np.zeros((len(tiles), 4), np.float32)
        entries[:, :2], entries[:, 2] = firsts - tiles[:, :0:-1] * TILE_CELLS, 0.5 ** tiles[:, 0]
        pages = np.zeros((1, 1, 4), np.float32)
        for level, (rows, columns) in reversed(list(enumerate(self._counts))):
            pages = pages.repeat(2, axis=0)[:rows].repeat(2, axis=1)[:, :columns]
            own = tiles[:, 0] == level
            pages[tiles[own, 1], tiles[own, 2]] = entries[own]
            write(self._pages, pages, (0, 2 * self._page_rows - (2 * self._page_rows >> level) + level))
