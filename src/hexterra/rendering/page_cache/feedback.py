"""Find the pages that a frame needs, and tell its shaders where they are."""

from enum import IntEnum

import numpy as np

from hexterra.gpu.blocks import Block, Blocks, Define, Int, Sampler, UintSampler, Vec2, glsl_enum
from hexterra.gpu.drawing import BLOCK_PIXELS, block_counts, draw_fullscreen
from hexterra.gpu.textures import blank_texture, read, target, write
from hexterra.rendering.page_cache.grid import INDEX_BITS, LEVELS, PageGrid, Pages, PageViewBlock

_ANCESTORS = np.arange(3)[:, None]  # A page is asked for with its parent and grandparent.
# A page with less than this share of the requests is not worth filling, and its parent serves. That is kept
# between these counts. Each block of pixels makes two requests.
_LEAST_SHARE, _LEAST_REQUESTS = 1 / 3600, (8, 32)


@glsl_enum
class PageRequest(IntEnum):
    """What the feedback pass writes in place of a page. A page is its level from the top, row and column."""

    NONE = 1 << 30
    DIRECT = NONE + 1  # The block is too steep for a page, or too far from the eye to name one.
    SMALL_SHADOW = 1 << 29  # Added to a block's second request if stones or ledges may shade it.


class FeedbackBlock(Block):
    MIXED_KINDS: Define  # Whether the G-buffer holds more than ground and sky.


class PageTableBlock(Block):
    """Each level has a square of entries that wraps round: a page's slot, and its index's high bits.

    From its lowest bit, an entry has the slot's column and row (8 bits each), the high bits of the page's
    column and row (6 each), and a bit that says that it is in use.
    """

    PAGE_TABLE_BITS: Define = 7
    page_table: UintSampler
    page_blocks: Sampler  # For each block of pixels: the haze's colour, and its footprint in pixel widths.
    page_blocks_per_px: Vec2  # From a pixel to its uv.
    finest_page_level: Int


class PageFeedback:
    """The feedback pass and the page table, for pictures of one size."""

    def __init__(self, size: tuple[int, int]) -> None:
        counts = block_counts(size)
        self._blocks = blank_texture(counts, 4, "float16")
        self._target = target(self._blocks, blank_texture(counts, 2, "uint32"))
        self._table_bits = 7 if max(size) <= 1400 else 8
        self._table = blank_texture((1 << self._table_bits, LEVELS << self._table_bits), 1, "uint32")

    def find_requests(self, blocks: Blocks) -> tuple[np.ndarray, np.ndarray]:
        """For each block of pixels: requests for its nearest and farthest ground, and `SMALL_SHADOW`."""
        draw_fullscreen(self._target, "page_cache/feedback.frag", blocks)
        requests = read(self._target, 2, "uint32", attachment=1)
        flag = np.uint32(PageRequest.SMALL_SHADOW)
        return requests & ~flag, requests[..., 1] & flag != 0

    def table_block(self, pages: Pages, slots: np.ndarray, view: PageViewBlock) -> PageTableBlock:
        """Write the table of these pages, which are in these (2, N) slots."""
        bits, depths = self._table_bits, view.top_page_level - pages.levels
        indices = pages.places - view.eye_pages(pages.levels)
        (column, row), tags = indices % (1 << bits), (indices >> bits) % 64
        table = np.zeros(((depths.max() + 1) << bits, 1 << bits), np.uint32)
        table[row + (depths << bits), column] = (
            1 << 28 | tags[1] << 22 | tags[0] << 16 | slots[1] << 8 | slots[0]
        )
        write(self._table, table)
        return PageTableBlock(
            PAGE_TABLE_BITS=bits,
            page_table=self._table,
            page_blocks=self._blocks,
            page_blocks_per_px=1 / np.multiply(self._blocks.size, BLOCK_PIXELS),
            finest_page_level=pages.levels.min(),
        )


def needed_pages(requests: np.ndarray, grid: PageGrid, view: PageViewBlock, most: int) -> Pages:
    """The pages that are needed, or the `most` needed of them."""
    enough = int(np.clip(_LEAST_SHARE * requests.size, *_LEAST_REQUESTS))
    codes, counts = np.unique(requests, return_counts=True)
    codes, counts = codes[codes < PageRequest.NONE].astype(int), counts[codes < PageRequest.NONE]

    levels = grid.top - (codes >> (2 * INDEX_BITS))
    indices = np.array([codes, codes >> INDEX_BITS]) % (1 << INDEX_BITS) - (1 << (INDEX_BITS - 1))
    pages = Pages(levels, indices + view.eye_pages(levels))
    is_held = grid.holds(pages)
    levels, places = pages.take(is_held)
    family = Pages(levels + _ANCESTORS, places[:, None] >> _ANCESTORS)
    # An ancestor counts for more than its descendants, and the top page for most: they are the fallbacks.
    weights, is_below_top = counts[is_held] + enough * _ANCESTORS // 2, family.levels < grid.top
    keys, counts = _summed(
        np.append(grid.keys(family)[is_below_top], 0), np.append(weights[is_below_top], 1 << 30)
    )
    least = enough if len(keys) <= most else max(np.sort(counts)[-most - 1] + 1, enough)
    return grid.pages(keys[counts >= least])


def _summed(keys: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct keys, in order, and the sum of each one's weights."""
    keys, numbers = np.unique(keys, return_inverse=True)
    return keys, np.bincount(numbers, weights)
