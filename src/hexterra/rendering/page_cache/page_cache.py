"""Shade the ground of one frame from pages."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from hexterra.gpu.blocks import Block, Blocks, Define, Vec2
from hexterra.gpu.drawing import draw_squares
from hexterra.gpu.fences import flush
from hexterra.gpu.llvmpipe import profile
from hexterra.gpu.textures import unfiltered
from hexterra.rendering.feature import FrameState
from hexterra.rendering.gbuffer import Kind
from hexterra.rendering.lighting.daylight import DaylightBlock
from hexterra.rendering.lighting.shadows import (
    CascadeBlock,
    ObjectShadowBlock,
    TerrainShadowBlock,
    shadow_centre,
)
from hexterra.rendering.materials.hex_tiling import TEXTURED, UNTEXTURED, MaterialMeansBlock, material_maps
from hexterra.rendering.materials.material import (
    BILINEAR,
    CUBIC,
    ElevationBlock,
    material_key,
    textured_footprint_m,
)
from hexterra.rendering.materials.overlays import ContoursBlock
from hexterra.rendering.page_cache.feedback import FeedbackBlock, PageFeedback, PageRequest, needed_pages
from hexterra.rendering.page_cache.grid import PageGrid, Pages
from hexterra.rendering.page_cache.pool import PagePool, pool_capacity
from hexterra.rendering.settings import Show
from hexterra.rendering.terrain.tiles import TileAtlas

_MOST_SAMPLES = 2560 * 1600  # The pages of a larger picture would take too much memory.
_USABLE_SHARE = 0.92  # Of the pool, for one frame. The rest keeps pages that drop out for a moment.
_LEAST_LIT_ROUGHNESS = 0.6  # A smoother material has a highlight, which a lit page cannot hold.
_SHADOW_SHARES = 0.01, 0.05  # While small shadows grow between these shares of a picture, it turns unlit.
_DRAWN_FOR_EACH_PIXEL = {ObjectShadowBlock, CascadeBlock, ContoursBlock}
_FILL, _LIGHT = (("page_cache/page.vert", f"page_cache/{name}.frag") for name in ("fill", "light"))


class LitPagesBlock(Block):
    LIT_PAGES: Define
    shadow_centre_xy: Vec2


def uses_pages(frame: FrameState) -> bool:
    """Whether this frame's ground is shaded from pages."""
    (width, height), settings = frame.view.size, frame.settings
    is_wanted = bool(settings.cache and profile().PAGE_CACHE)
    return is_wanted and settings.shows == (Show.SHADED,) and width * height <= _MOST_SAMPLES


class PagedGround:
    """One frame's use of the page cache. Making it starts the feedback pass, so the light must be known."""

    def __init__(self, frame: FrameState, atlas: TileAtlas) -> None:
        self._frame, self._atlas, resources = frame, atlas, frame.resources
        self._grid = resources.get(PageGrid, frame.scene.terrain)
        self._feedback = resources.get(PageFeedback, frame.view.size)
        self._pool, self._capacity = resources.get(PagePool), pool_capacity(frame.view.size)
        self._pool.reserve(self._capacity)
        self._view_block = self._grid.view_block(frame.view)
        mixed = FeedbackBlock(MIXED_KINDS=len(frame.gbuffer.kinds) > 1)
        blocks = frame.blocks.plus(self._view_block, mixed)
        self._requests, self._small_shadows = self._feedback.find_requests(blocks)

    @property
    def direct_blocks(self) -> np.ndarray:
        """The blocks of pixels that pages cannot serve."""
        return self._requests[..., 0] == PageRequest.DIRECT

    def shade(self, blocks: Blocks, material: Sequence[Block]) -> None:
        """Fill and light the frame's pages, and shade the ground from them.

        Args:
            material: The blocks that decide what pages hold, without the materials' own maps.
        """
        flush()  # The driver shades the sky while the pages are chosen.
        scene, pool, grid = self._frame.scene, self._pool, self._grid
        blocks = blocks.plus(self._view_block, pool.block)
        pages = needed_pages(self._requests, grid, self._view_block, int(_USABLE_SHARE * self._capacity))
        pool.slots.hold(material_key(scene, material))
        keys = grid.keys(pages)
        slots, new = pool.slots.find(keys)
        if len(new):
            self._fill(pages.take(new), slots[new], blocks)
            pool.slots.keys[slots[new]] = keys[new]

        # Lit pages are the cheapest to read, but they cannot hold what depends on the view.
        is_matt = (
            scene.colormap or blocks[MaterialMeansBlock].map_mean_scalars[:, 0].min() >= _LEAST_LIT_ROUGHNESS
        )
        is_unlit = self._unlit_blocks()
        has_pixel_detail = blocks.by_type.keys() & _DRAWN_FOR_EACH_PIXEL or is_unlit.all()
        is_lit = bool(is_matt) and not has_pixel_detail and self._frame.settings.cache != "unlit"
        centre = shadow_centre(scene.terrain, self._frame.view.eye)
        blocks.add(LitPagesBlock(LIT_PAGES=is_lit, shadow_centre_xy=centre))
        blocks.add(self._feedback.table_block(pages, pool.places(slots), self._view_block))
        if is_lit:
            self._light(pages, slots, blocks)
        self._frame.gbuffer.shade(Kind.FAR_GROUND, "page_cache/shade.frag", blocks)
        flush()
        if is_lit:
            unlit = blocks.plus(LitPagesBlock(LIT_PAGES=False, shadow_centre_xy=centre))
            self._frame.gbuffer.shade(Kind.FAR_GROUND, "page_cache/shade.frag", unlit, is_unlit)

    def _unlit_blocks(self) -> np.ndarray:
        """Those with small shadows, and more and more rows as those spread, so that no frame changes all."""
        rows = len(self._small_shadows)
        unlit_rows = np.interp(
            np.count_nonzero(self._small_shadows) / self._small_shadows.size, _SHADOW_SHARES, (0, rows)
        )
        return self._small_shadows | (np.arange(rows, 0, -1) <= unlit_rows)[:, None]

    def _fill(self, pages: Pages, slots: np.ndarray, blocks: Blocks) -> None:
        scene = self._frame.scene
        records, tiles = self._grid.records(pages, self._pool.places(slots))
        textured_m = 0 if scene.colormap else textured_footprint_m(scene)
        is_textured = self._grid.texel_m(pages.levels) < textured_m
        if is_textured.any():
            materials = tuple(layer.material for layer in scene.layers)
            blocks.add(material_maps(materials, self._frame.resources, atlas=bool(profile().MIP_ATLAS)))
        # At level 0 and above, texels lie on posts. Just below, a cell's bow is still under a texel.
        is_cubic = pages.levels < (0 if blocks[ElevationBlock].CUBIC_ELEVATION else -2)
        for chosen, offsets in self._atlas.load_in_turns(tiles, blocks):
            records["page_tile"][chosen, 1:] = offsets
            for textured, cubic in product((False, True), repeat=2):
                part = chosen[(is_textured[chosen] == textured) & (is_cubic[chosen] == cubic)]
                if len(part):
                    variant = blocks.plus(TEXTURED if textured else UNTEXTURED, CUBIC if cubic else BILINEAR)
                    draw_squares(self._pool.material_target, _FILL, variant, records[part])

    def _light(self, pages: Pages, slots: np.ndarray, blocks: Blocks) -> None:
        """Light the pages that are new, or that were lit by another sun or under other windows of shadow."""
        pool, centre = self._pool, blocks[LitPagesBlock].shadow_centre_xy
        has_shadows = TerrainShadowBlock in blocks.by_type
        sun = blocks[DaylightBlock].serial_number, has_shadows, self._frame.view.bend
        windows, is_near = None, np.zeros(len(slots), bool)
        if has_shadows and (shadows := blocks[TerrainShadowBlock]).SHADOW_WINDOWS:
            windows = (*centre, shadows.shadow_finest_level)
            reach_m = shadows.shadow_reach_m * 2 ** (shadows.shadow_whole_level - 1)
            is_near = self._grid.distances_m(pages, centre) < reach_m
        far, near = pool.slots.light_numbers((sun, None), (sun, windows))
        wanted = np.where(is_near, near, far)
        stale = np.flatnonzero(pool.slots.lights[slots] != wanted)
        if len(stale):
            records, _ = self._grid.records(pages.take(stale), pool.places(slots[stale]))
            with unfiltered(pool.block.page_colors, pool.block.page_surfaces):
                draw_squares(pool.lit_target, _LIGHT, blocks, records)
            pool.slots.lights[slots] = wanted
