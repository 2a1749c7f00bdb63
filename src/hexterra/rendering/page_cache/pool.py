"""The pages that are on the GPU, and the slots that they take."""

import math

import numpy as np

from hexterra.gpu.blocks import Block, Define, Sampler, Vec2
from hexterra.gpu.textures import blank_texture, target
from hexterra.rendering.page_cache.grid import PAGE_SHIFT
from hexterra.rendering.slots import Slots

_TEXELS_PER_PX = 4.4
_LEAST_PAGES = 256
_MOST_ROWS = 250


class PagePoolBlock(Block):
    """See shaders/page_cache/texel.glsl for the channels."""

    PAGE_TEXELS: Define = 1 << PAGE_SHIFT
    page_colors: Sampler
    page_surfaces: Sampler
    page_radiances: Sampler
    page_pool_texel: Vec2


def pool_capacity(size: tuple[int, int]) -> int:
    """How many slots the pool needs for pictures of this size."""
    return _LEAST_PAGES * math.ceil(_TEXELS_PER_PX * size[0] * size[1] / 4**PAGE_SHIFT / _LEAST_PAGES)


class PagePool:
    """Each slot holds a page's material, and the same page lit."""

    def __init__(self) -> None:
        self.slots = Slots(0)

    def reserve(self, capacity: int) -> None:
        """Have at least so many slots. It never shrinks, so a viewer that varies its size keeps its pages."""
        if capacity <= len(self.slots.keys):
            return
        # A narrow texture keeps a page's rows close together in memory, which makes llvmpipe's reads quicker.
        self._columns = math.ceil(capacity / _MOST_ROWS)
        slot_texels = (1 << PAGE_SHIFT) + 1
        size = self._columns * slot_texels, math.ceil(capacity / self._columns) * slot_texels
        colors, surfaces, radiances = (blank_texture(size, 4, "uint8", bilinear=True) for _ in range(3))
        self.block = PagePoolBlock(
            page_colors=colors,
            page_surfaces=surfaces,
            page_radiances=radiances,
            page_pool_texel=1 / np.array(size),
        )
        self.material_target, self.lit_target = target(colors, surfaces), target(radiances)
        self.slots = Slots(capacity)

    def places(self, slots: np.ndarray) -> np.ndarray:
        """(2, N) the column and row of each slot."""
        return np.array([slots % self._columns, slots // self._columns])
