"""Height pages: the drawn ground at the vertices of the quadtree's levels below one cell.

A page holds 32 × 32 cells of one level, filtered to that level's spacing. A node reads its own level's page
and the next coarser one, and morphs between them.
"""

import math
from collections.abc import Hashable, Iterator

import numpy as np

from hexterra.gpu.blocks import Block, Blocks, Define, Float, Sampler, Vec2
from hexterra.gpu.drawing import draw_squares
from hexterra.gpu.textures import blank_texture, target
from hexterra.rendering.materials.hex_tiling import TEXTURED, UNTEXTURED
from hexterra.rendering.slots import Slots
from hexterra.rendering.terrain.keys import pack_keys, unpack_keys
from hexterra.rendering.terrain.quadtree import BLOCK_SHIFT
from hexterra.rendering.terrain.tiles import TILE_SHIFT, TileAtlas
from hexterra.scene.sun import Sun

FILTER_SPACINGS = 0.6
"""A page is filtered over this share of its vertices' spacing."""

_SHIFT, _ACROSS = BLOCK_SHIFT + 2, 16
# Around its own vertices a page has one more, for their slopes; and this many toward the sun, for shadows.
_BORDER = 6
_SIDE = (1 << _SHIFT) + 1
_BORDERED_SIDE = _SIDE + 1 + _BORDER
_LEAST_PAGES, _MOST_PAGES = 256, 2048
_PAGE = np.dtype(
    [("page_slot", "i4", 2), ("page_side", "i4"), ("page_place", "i4", 3), ("page_tile", "i4", 2)]
)
_FILL, _FINISH = (("displacement/page.vert", f"displacement/{name}.frag") for name in ("fill", "finish"))


class HeightPageBlock(Block):
    HEIGHT_PAGE_CELLS: Define = 1 << _SHIFT
    HEIGHT_PAGE_BORDER: Define = _BORDER  # Small shadows are at most this many vertices long.
    HEIGHT_PAGE_BORDERED_SIDE: Define = _BORDERED_SIDE
    HEIGHT_PAGES_ACROSS: Define = _ACROSS
    height_page_filter: Float
    height_page_slots: Vec2
    bordered_heights: Sampler  # True elevation, displacement, and the measured slope east and north.
    height_pages: Sampler  # True elevation, the displacement's slope, and the sun's clearance in radians.


class HeightPassBlock(Block):
    detail_sun_bearing: Vec2
    detail_sun_elevation: Float
    first_page_texel: Vec2  # Where a page's first vertex lies within its border.


class DisplacedGroundBlock(Block):
    DISPLACED_GROUND: Define  # Whether the G-buffer holds the displacement's slope and shadows.
    DISPLACED_SHADOWS: Define


class HeightPages:
    """A pool of them."""

    def __init__(self) -> None:
        self._slots = Slots(0)

    def load_in_turns(
        self,
        groups: np.ndarray,
        atlas: TileAtlas,
        blocks: Blocks,
        content: Hashable,
        sun: Sun,
        finest_plain: int,
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Load the pages of some `Leaves.groups`: all at once, if the budget allows.

        Yields which groups can be drawn with `block`, and the slots of each one's page and of its parent.

        Args:
            content: Changes whenever the heights do.
            finest_plain: The finest level that is too coarse for any material's height map.
        """
        depths, places = -groups[:, 0], groups.T[1:] >> _SHIFT
        keys, parents = pack_keys(depths, places), pack_keys(depths - 1, places >> 1)
        self._reserve(min(len(np.union1d(keys, parents)), _MOST_PAGES))
        azimuth = math.radians(sun.azimuth)
        east, north = math.sin(azimuth), math.cos(azimuth)
        lit = HeightPassBlock(
            detail_sun_bearing=(east, north),
            detail_sun_elevation=math.radians(sun.elevation),
            first_page_texel=(_BORDER if east < 0 else 1, _BORDER if north > 0 else 1),
        )
        self._slots.hold((content, east < 0, north > 0))
        room = len(keys) if len(self._slots.keys) < _MOST_PAGES else _MOST_PAGES // 2
        for start in range(0, len(keys), room):
            both = np.array([keys[start : start + room], parents[start : start + room]])
            needed, numbers = np.unique(both.ravel(), return_inverse=True)
            slots = self._load(needed, atlas, blocks.plus(self.block, lit), sun, finest_plain)
            yield np.arange(start, start + both.shape[1]), slots[numbers].reshape(2, -1).T

    def _reserve(self, pages: int) -> None:
        if pages <= len(self._slots.keys):
            return
        down = math.ceil(min(max(1.5 * pages, _LEAST_PAGES), _MOST_PAGES) / _ACROSS)
        bordered, plain = (
            blank_texture((_ACROSS * side, down * side), 4, "float32") for side in (_BORDERED_SIDE, _SIDE)
        )
        self.block = HeightPageBlock(
            height_page_filter=FILTER_SPACINGS,
            height_page_slots=(_ACROSS, down),
            bordered_heights=bordered,
            height_pages=plain,
        )
        self._bordered, self._plain, self._slots = target(bordered), target(plain), Slots(_ACROSS * down)

    def _load(
        self, keys: np.ndarray, atlas: TileAtlas, blocks: Blocks, sun: Sun, finest_plain: int
    ) -> np.ndarray:
        slots, new = self._slots.find(keys)
        (light,) = self._slots.light_numbers(sun)
        stale = np.flatnonzero(self._slots.lights[slots] != light)
        if not len(stale):
            return slots
        depths, places = unpack_keys(keys)
        levels = -depths
        records = np.zeros(len(keys), _PAGE)
        records["page_slot"] = np.column_stack([slots % _ACROSS, slots // _ACROSS])
        records["page_place"] = np.column_stack([levels, *(places << _SHIFT)])
        tiles = np.column_stack([0 * levels, *(places[::-1] >> (TILE_SHIFT - _SHIFT + depths))])
        for chosen, offsets in atlas.load_in_turns(tiles[new], blocks):
            pages = records[new[chosen]]
            pages["page_tile"], pages["page_side"] = offsets, _BORDERED_SIDE
            is_plain = levels[new[chosen]] >= finest_plain
            for part, maps in ((pages[is_plain], UNTEXTURED), (pages[~is_plain], TEXTURED)):
                if len(part):
                    draw_squares(self._bordered, _FILL, blocks.plus(maps), part)
        self._slots.keys[slots] = keys
        records["page_side"] = _SIDE
        draw_squares(self._plain, _FINISH, blocks, records[stale])
        self._slots.lights[slots] = light
        return slots
