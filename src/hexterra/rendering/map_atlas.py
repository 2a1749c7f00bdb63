"""Textures and all of their mip levels, laid out side by side for shaders/material_maps.glsl.

A slot has level 0 on the left and the smaller levels in a column to its right. Each level has a
one-texel border that wraps round, and row 0 is the bottom of the image.
"""

from collections.abc import Sequence

import numpy as np

from hexterra.gpu.textures import Texture, blank_texture, write

_SLOTS_ACROSS = 4
HEX_REPEATS = np.array([2 * np.sqrt(3), 2])  # As in shaders/hex_tiling.glsl.


def lay_out(sizes: Sequence[tuple[int, int]]) -> tuple[np.ndarray, tuple[int, int]]:
    """(N, 4) x, y, width and height for maps whose sizes are powers of two, and the atlas's size."""
    slots = np.zeros((len(sizes), 4), int)
    slots[:, 2:] = sizes
    x = y = right = bottom = 0
    for number, (width, height) in enumerate(sizes):
        if number % _SLOTS_ACROSS == 0:
            x, y = 0, bottom
        slots[number, :2] = x, y
        x += width + width // 2 + 4
        right, bottom = max(right, x), max(bottom, y + height + 2 * height.bit_length())
    return slots, (right, bottom)


def build_atlas(
    size: tuple[int, int],
    slots: np.ndarray,
    mip_chains: Sequence[Sequence[np.ndarray]],
    *,
    srgb: bool = False,
) -> Texture:
    """Upload each slot's (rows, columns, 4) uint8 levels, whose row 0 is the top of the image."""
    atlas = blank_texture(size, 4, "uint8", smooth=True, srgb=srgb)
    for (x, y, width, _), levels in zip(slots.tolist(), mip_chains, strict=True):
        for number, texels in enumerate(levels):
            whole_texels = np.ascontiguousarray(texels).view(np.uint32)[::-1, :, 0]
            write(atlas, np.pad(whole_texels, 1, "wrap"), (x + (width + 2) * bool(number), y))
            y += (len(texels) + 2) * bool(number)
    return atlas


def eye_in_lattice(eye: np.ndarray, tiles_per_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each scale, `Maps.eye_part` and `Maps.eye_whole`: the eye's place, split while it is float64."""
    repeats = HEX_REPEATS.repeat(2)
    whole, part = np.divmod(np.outer(tiles_per_m, eye[[0, 1, 1, 2]]) * repeats, 1)
    return part / repeats, (whole % 2**32).astype(np.uint32).view(np.int32)
