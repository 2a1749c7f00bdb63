"""A set of repeating maps and their mip levels, in either form that shaders/materials/sample_map.glsl reads.

A GPU gets an array texture with native mipmaps and anisotropic filtering. llvmpipe gets an atlas, which
it reads in two thirds of the time, and at each pixel's own level rather than that of its 2 × 2 quad.
Either way, row 0 is the bottom of the image.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from hexterra.gpu.blocks import Block, Define
from hexterra.gpu.textures import TextureSource
from hexterra.materials.color import linear_from_srgb
from hexterra.materials.maps import resize

Levels = Sequence[np.ndarray]
"""(rows, columns, 4) bytes with row 0 at the top of the image, from the finest level down to one texel."""

_MOST_ACROSS = 4


class ExactMapsBlock(Block):
    EXACT_MAPS: Define  # Read an atlas on any device, and filter it with more than a sampler's eight bits.


@dataclass(frozen=True)
class MapLayout:
    """Where each map of a set lies. See MapSlot in the shader."""

    is_atlas: bool
    corners: np.ndarray
    sizes: np.ndarray
    atlas_size: tuple[int, int]

    @classmethod
    def of(cls, sizes: Sequence[tuple[int, int]], *, atlas: bool) -> "MapLayout":
        """For maps of these (width, height), which are powers of two."""
        corners = np.zeros((len(sizes), 2), int)
        across = math.ceil(len(sizes) / math.ceil(len(sizes) / _MOST_ACROSS))  # Even rows waste the least.
        x = y = right = bottom = 0
        for number, (width, height) in enumerate(sizes):
            if number % across == 0:
                x, y = 0, bottom
            corners[number] = (x, y) if atlas else (number, 0)
            x += width + width // 2 + 4
            right, bottom = max(right, x), max(bottom, y + height + 2 * height.bit_length())
        return cls(atlas, corners, np.array(sizes), (right, bottom))

    def texture(self, maps: Callable[[], Sequence[Levels]], *, srgb: bool = False) -> TextureSource:
        """The texture that holds what `maps` makes."""
        if self.is_atlas:
            return TextureSource(partial(self._atlas, maps), srgb=srgb)
        return TextureSource(partial(self._array, maps, srgb), mipmaps=True, repeat=True, anisotropic=True)

    def _atlas(self, maps: Callable[[], Sequence[Levels]]) -> np.ndarray:
        atlas = np.zeros(self.atlas_size[::-1], np.uint32)
        for (x, y), levels in zip(self.corners, maps(), strict=True):
            for number, level in enumerate(levels):
                texels = np.pad(np.ascontiguousarray(level).view(np.uint32)[::-1, :, 0], 1, "wrap")
                atlas[y : y + texels.shape[0], x : x + texels.shape[1]] = texels
                if number == 0:
                    x += texels.shape[1]
                else:
                    y += texels.shape[0]
        return atlas[..., None].view(np.uint8)

    def _array(self, maps: Callable[[], Sequence[Levels]], srgb: bool) -> np.ndarray:
        """moderngl's array textures have no sRGB format, so colours are stored as linear half floats."""
        shape = tuple(self.sizes.max(axis=0)[::-1].tolist())
        layers = np.array(
            [
                np.dstack([resize(levels[0][::-1, :, channel], shape) for channel in range(4)])
                for levels in maps()
            ]
        )
        if not srgb:
            return layers
        fractions = np.arange(256) / 255
        linear = linear_from_srgb(fractions).astype(np.float16)[layers]
        linear[..., 3] = fractions.astype(np.float16)[layers[..., 3]]
        return linear
