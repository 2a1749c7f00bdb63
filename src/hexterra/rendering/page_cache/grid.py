"""How pages lie on a terrain.

Level 0 has about one texel for each post, and each level down has twice as many each way. A page holds
64 × 64 texels and one more row and column, which it shares with its neighbours, so bilinear reads leave no
seams.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from hexterra.gpu.blocks import Block, Define, Float, Int, Vec2
from hexterra.rendering.terrain.keys import KEY_BITS, pack_keys, unpack_keys
from hexterra.rendering.terrain.tiles import TILE_SHIFT
from hexterra.rendering.view import View
from hexterra.terrain.terrain import Terrain

PAGE_SHIFT = 6
LEVELS = 28
INDEX_BITS = 12  # For each of a page's column and row, as shaders count them: from the eye's page.

_PAGE = np.dtype(
    [
        ("page_slot", "i4", 2),
        ("page_tile", "i4", 3),
        ("page_cell", "i4", 2),
        ("page_in_cell", "f4", 4),
        ("page_anchor", "i4", 2),
        ("page_corner", "f4", 2),
    ]
)
"""The attributes of shaders/page_cache/page.vert."""


class PageViewBlock(Block):
    PAGE_LEVELS: Define = LEVELS
    PAGE_INDEX_BITS: Define = INDEX_BITS
    pages_per_m: Vec2  # These five are in pages of level 0, along columns and rows.
    page_origin: Vec2
    eye_from_page_origin: Vec2
    first_page_offset: Vec2
    last_page_offset: Vec2
    page_texels_per_m: Float
    top_page_level: Int

    def eye_pages(self, levels: np.ndarray) -> np.ndarray:
        """(2, N) the page at each level from which shaders count."""
        return np.floor(self.page_origin[:, None] / 2.0**levels).astype(int)


class Pages(NamedTuple):
    """Levels, and (2, N) columns and rows."""

    levels: np.ndarray
    places: np.ndarray

    def take(self, chosen: np.ndarray) -> "Pages":
        """Some of them."""
        return Pages(self.levels[chosen], self.places[:, chosen])


class PageGrid:
    """The pages of one terrain. The `top` level has a single one."""

    def __init__(self, terrain: Terrain) -> None:
        # Where cells are oblong, a texel spans more of the short ones, so that it is nearly square.
        cell_m = np.array(terrain.cell_size)
        self._shifts = np.round(np.log2(cell_m.max() / cell_m)).astype(int)[:, None]
        self._page_m = cell_m * 2.0 ** (self._shifts[:, 0] + PAGE_SHIFT) * (1, -1)
        self._extent = np.array(terrain.size) / np.abs(self._page_m)
        self._top_tile_level = len(terrain.pyramid.heights) - 1
        self.top = math.ceil(np.log2(self._extent.max()))

    def texel_m(self, levels: Any) -> Any:
        """The side of a square as large as a texel of each level."""
        return math.sqrt(abs(self._page_m.prod())) * 2.0 ** (levels - PAGE_SHIFT)

    def view_block(self, view: View) -> PageViewBlock:
        """The eye's place among the pages."""
        eye = view.eye[:2] / self._page_m + self._extent / 2
        origin = eye.astype(np.float32).astype(float)
        first, last = -origin, self._extent - origin
        return PageViewBlock(
            pages_per_m=1 / self._page_m,
            page_origin=origin,
            eye_from_page_origin=eye - origin,
            first_page_offset=first + 1e-6 * np.abs(first),
            last_page_offset=last - 1e-6 * np.abs(last) - 1e-12,
            page_texels_per_m=1 / self.texel_m(0),
            top_page_level=self.top,
        )

    def holds(self, pages: Pages) -> np.ndarray:
        """Whether each page lies on the terrain, and has a key."""
        limits = np.minimum(self._extent[:, None] / 2.0**pages.levels, 1 << KEY_BITS)
        return ((pages.places >= 0) & (pages.places < limits)).all(axis=0)

    def keys(self, pages: Pages) -> np.ndarray:
        """A number for each page. Coarser pages have lower ones, and the top page has 0."""
        return pack_keys(self.top - pages.levels, pages.places)

    def pages(self, keys: np.ndarray) -> Pages:
        """The pages that have these keys."""
        depths, places = unpack_keys(keys)
        return Pages(self.top - depths, places)

    def distances_m(self, pages: Pages, place: np.ndarray) -> np.ndarray:
        """How far each page is from a world x and y, along whichever axis is further."""
        sides = 2.0**pages.levels
        centres_m = ((pages.places + 0.5) * sides - self._extent[:, None] / 2) * self._page_m[:, None]
        return (np.abs(centres_m - place[:, None]) - sides / 2 * np.abs(self._page_m[:, None])).max(axis=0)

    def records(self, pages: Pages, slots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The records for these (2, N) slots, but for the tiles' offsets; and (N, 3) each one's tile."""
        post_levels = pages.levels + self._shifts
        # The finest tile that is not needlessly fine, and that holds the whole page.
        tile_levels = np.maximum(post_levels.min(axis=0), post_levels.max(axis=0) + PAGE_SHIFT - TILE_SHIFT)
        tile_levels = np.clip(tile_levels, 0, self._top_tile_level)
        steps = 2.0 ** (post_levels - tile_levels)
        cells, in_cell = np.divmod((pages.places << PAGE_SHIFT) * steps, 1)
        corners_m = (pages.places * 2.0**pages.levels - self._extent[:, None] / 2) * self._page_m[:, None]
        records = np.zeros(len(tile_levels), _PAGE)
        records["page_slot"], records["page_cell"] = slots.T * ((1 << PAGE_SHIFT) + 1), cells.T
        records["page_tile"][:, 0], records["page_in_cell"] = tile_levels, np.concatenate([in_cell, steps]).T
        records["page_anchor"], records["page_corner"] = np.divmod(corners_m.T, 1)
        return records, np.column_stack([tile_levels, records["page_cell"][:, ::-1] >> TILE_SHIFT])
