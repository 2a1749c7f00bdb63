"""The pages that are on the GPU, and the slots that they take."""

import math
from collections.abc import Hashable

import numpy as np

from hexterra.gpu.blocks import Block, Define, Sampler, Vec2
from hexterra.gpu.textures import blank_texture, target
from hexterra.rendering.page_cache.grid import PAGE_SHIFT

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
    """Each slot holds a page's material, and the same page lit.

    Attributes:
        keys: The page in each slot, or -1.
        lights: For each slot, the number of the light that it was lit by, or -1.
    """

    def __init__(self) -> None:
        self.keys = np.zeros(0, int)

    def reserve(self, capacity: int) -> None:
        """Have at least so many slots. It never shrinks, so a viewer that varies its size keeps its pages."""
        if capacity <= len(self.keys):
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
        self.keys, self.lights = np.full((2, capacity), -1)
        self._last_used = np.zeros(capacity, int)
        self._content: Hashable = None
        self._light_numbers: dict[Hashable, int] = {}
        self._lights_seen = 0

    def hold(self, content: Hashable) -> None:
        """Forget every page, unless they were filled for the same content."""
        if content != self._content:
            self.keys[:], self._last_used[:], self._content = -1, 0, content

    def find_slots(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A slot for each page, and which pages must be filled. The caller then records their `keys`."""
        order = np.argsort(self.keys)
        slots = order.take(np.searchsorted(self.keys, keys, sorter=order), mode="clip")
        is_new, now = self.keys[slots] != keys, self._last_used.max() + 1
        self._last_used[slots[~is_new]] = now
        slots[is_new] = free = np.argsort(self._last_used, kind="stable")[: np.count_nonzero(is_new)]
        self.keys[free], self.lights[free], self._last_used[free] = -1, -1, now
        return slots, np.flatnonzero(is_new)

    def light_numbers(self, *lights: Hashable) -> list[int]:
        """A number for each description of the light. One that the last call had keeps its number."""
        earlier, self._light_numbers = self._light_numbers, {}
        for light in lights:
            self._lights_seen += 1
            self._light_numbers.setdefault(light, earlier.get(light, self._lights_seen))
        return [self._light_numbers[light] for light in lights]

    def places(self, slots: np.ndarray) -> np.ndarray:
        """(2, N) the column and row of each slot."""
        return np.array([slots % self._columns, slots // self._columns])
