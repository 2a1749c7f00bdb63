"""Impostors: pictures of an object from all round, which stand in for its mesh when it is small on screen."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Annotated

import numpy as np
from PIL import Image

from hexterra.files.cache import cached_arrays
from hexterra.files.memory import return_freed_memory
from hexterra.gpu.blocks import Array, Block, Blocks, Define, Float, Sampler, Vec2, Vec4
from hexterra.gpu.device import collect_garbage
from hexterra.gpu.drawing import draw_mesh
from hexterra.gpu.textures import blank_texture, clear, depth_buffer, read, target, texture_from
from hexterra.rendering.scatter.meshes import MeshPart
from hexterra.rendering.scatter.outlines import card_outlines
from hexterra.scenery.kinds import KINDS, Traits
from hexterra.scenery.variants import CACHE_FORMAT, VARIANTS

_RINGS = 6  # Of views, each at its own elevation.
_LEVELS, _SAMPLES = 6, 2  # Mip levels, and the supersampling of the bake.
_OUTLINES = VARIANTS * (2 * _RINGS - 1)
_CUTOFF = 107
_BAKE_STAGES = "scatter/bake.vert", "scatter/bake.frag"
_TILE = np.dtype([("tile", "f4", 2)])


class ImpostorBlock(Block):
    """Both textures are multiplied by the coverage."""

    IMPOSTOR_RINGS: Define = _RINGS
    IMPOSTOR_CUTOFF: Define = _CUTOFF  # The least coverage that is drawn, of 255.
    impostor_colors: Sampler  # The square root of the albedo, and the coverage.
    impostor_shapes: Sampler  # The normal's right and up, ambient occlusion, and the depth.
    impostor_texel: Vec2
    impostor_tile_px: Vec2
    impostor_azimuths: Float
    impostor_change_rate: Float  # It goes from one view to the next within 1 / this of the step between them.
    impostor_shadow_bias_m: Float  # Its nearest view is a little turned, and must not shade its own mesh.
    impostor_columns: Float
    impostor_last_level: Float
    impostor_radius_m: Float
    impostor_half_height_m: Float
    impostor_middle_m: Float
    impostor_outlines: Annotated[Vec4, Array(_OUTLINES, indexed=True)]  # See `card_outlines`.


def impostor_block(
    traits: Traits, variant_count: int, meshes: Callable[[], list[list[MeshPart]]]
) -> ImpostorBlock:
    """A built-in kind's pictures come from the cache, and then `meshes` is not called."""
    layout = ImpostorBlock(
        impostor_colors=None,
        impostor_shapes=None,
        impostor_texel=None,
        impostor_tile_px=traits.tile_px,
        impostor_azimuths=traits.azimuths,
        impostor_change_rate=30 if traits.has_straight_edges else 3,
        impostor_shadow_bias_m=0.1 * traits.size_m * traits.has_straight_edges,
        impostor_columns=traits.azimuths * variant_count,
        impostor_last_level=_LEVELS - 1,
        impostor_outlines=None,
        impostor_radius_m=traits.radius_m,
        impostor_half_height_m=(traits.top_m - traits.bottom_m) / 2,
        impostor_middle_m=(traits.top_m + traits.bottom_m) / 2,
    )
    bake = partial(_bake, layout, traits, meshes)
    names = [name for name in KINDS if KINDS[name] is traits]
    atlases = cached_arrays(f"materials/{names[0]}-impostor-{CACHE_FORMAT:08}", bake) if names else bake()
    collect_garbage()  # Baking leaves large textures behind.
    return_freed_memory()
    colors, shapes = texture_from(atlases["colors"]), texture_from(atlases["shapes"])
    return replace(
        layout,
        impostor_colors=colors,
        impostor_shapes=shapes,
        impostor_texel=1 / np.array(colors.size),
        impostor_outlines=np.resize(atlases["outlines"], (_OUTLINES, 4)),
    )


def _bake(
    layout: ImpostorBlock, traits: Traits, meshes: Callable[[], list[list[MeshPart]]]
) -> dict[str, np.ndarray]:
    """One variant at a time, which keeps the memory low."""
    (width, height), azimuths = layout.impostor_tile_px, layout.impostor_azimuths
    size = _SAMPLES * width * azimuths, _SAMPLES * height * _RINGS
    pictures = target(*(blank_texture(size, 4, "uint8") for _ in range(2)), depth=depth_buffer(size))
    tiles = np.array([(tile,) for tile in np.ndindex(azimuths, _RINGS)], _TILE)
    variants: dict[str, list[list[np.ndarray]]] = {"colors": [], "shapes": []}
    for parts in meshes():
        clear(pictures)
        for part in parts:
            draw_mesh(pictures, _BAKE_STAGES, Blocks(layout, part.look), part.vertices, tiles)
        for number, baked in enumerate(variants.values()):
            baked.append(_levels(read(pictures, 4, "uint8", number), azimuths))
    tiled = (levels[0].reshape(_RINGS, height + 2, azimuths, width + 2, 4) for levels in variants["colors"])
    outlines = np.concatenate(
        [card_outlines(each[:, 1:-1, :, 1:-1, 3] > _CUTOFF, is_pointed=traits.is_pointed) for each in tiled]
    )
    return {"outlines": outlines} | {
        name: _atlas([np.hstack(level) for level in zip(*baked, strict=True)])
        for name, baked in variants.items()
    }


def _levels(picture: np.ndarray, columns: int) -> list[np.ndarray]:
    """Its mip levels, with a clear border around each tile."""
    # Pillow averages the four channels of this mode apart.
    image, levels = Image.frombytes("CMYK", picture.shape[1::-1], picture.tobytes()), []
    for level in range(_LEVELS):
        image = image.reduce(2 if level else _SAMPLES)
        texels = np.asarray(image)
        tiles = texels.reshape(_RINGS, len(texels) // _RINGS, columns, -1, 4)
        bordered = np.pad(tiles, [(0, 0), (1, 1), (0, 0), (1, 1), (0, 0)])
        levels.append(bordered.reshape(_RINGS * bordered.shape[1], -1, 4))
    return levels


def _atlas(levels: list[np.ndarray]) -> np.ndarray:
    """The layout that shaders/scatter/impostor.frag reads."""
    first, *smaller = levels
    column = np.concatenate(
        [np.pad(level, [(0, 0), (0, smaller[0].shape[1] - level.shape[1]), (0, 0)]) for level in smaller]
    )
    rows = max(len(first), len(column))
    return np.concatenate(
        [np.pad(part, [(0, rows - len(part)), (0, 0), (0, 0)]) for part in (first, column)], axis=1
    )
