"""Bake hex-tiling into one large sheet that tiles plainly."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from hexterra.errors import InputError, check_integer
from hexterra.gpu.blocks import Block, Blocks, IVec2, Vec2
from hexterra.gpu.device import device, run
from hexterra.gpu.drawing import draw_fullscreen
from hexterra.gpu.llvmpipe import PROFILES
from hexterra.gpu.textures import TextureSource, blank_texture, read, target
from hexterra.materials.maps import MAX_SIDE
from hexterra.materials.material import MAP_CHANNELS, Material
from hexterra.materials.packing import resampled_maps
from hexterra.rendering.materials.hex_tiling import PackedMaps, maps_block, material_means
from hexterra.rendering.materials.mipmaps import MapLayout
from hexterra.rendering.resources import Resources
from hexterra.terrain.grids import spans

MAX_TILES = 256
_PART_SIDE = 1024
_LARGEST_DOUBLED = 2048
_HEX_REPEATS = np.array([2 * np.sqrt(3), 2])  # Periods of the hex lattice in one tile, across and up.


class SheetBlock(Block):
    hex_sheet_repeats: IVec2
    hex_sheet_extent: Vec2  # In tile widths.
    tiles_per_px: Vec2
    mean_slope: Vec2


class BakePartBlock(Block):
    part_corner: Vec2  # The part's top left corner, in pixels from the sheet's bottom left.


def bake(material: Material, tiles: int = 8, size: int = 4096) -> Material:
    """A sheet of every map that does not repeat within itself, and tiles seamlessly.

    Args:
        material: Its `tiling` is what is baked in.
        tiles: How many of its tiles the sheet spans, across and up.
        size: The sheet's width in pixels. Its shape is the material's.

    Returns:
        A plainly tiled material whose `tile_size` is that of the whole sheet.
    """
    if not isinstance(material, Material):
        raise InputError(f"Cannot bake {material!r}; give a Material, such as Material.open(path).")
    tiles = check_integer("tiles", tiles, 1, MAX_TILES)
    rows, columns = material.color.shape[:2]
    width = check_integer("size", size, 1, min(MAX_SIDE, MAX_SIDE * columns // rows))
    height = max(round(width * rows / columns), 1)
    maps: dict[str, Any] = {
        kind: np.empty((height, width, MAP_CHANNELS[kind]), np.uint8) for kind in material.maps
    }
    steps = _draw(material, tiles, maps)  # Each step runs on the context's thread.
    while run(lambda: next(steps, False)):
        pass
    name = f"{material.name}_baked"
    return replace(material, **maps, tile_size=tiles * material.tile_size, tiling=None, name=name)


def _draw(material: Material, tiles: int, maps: dict[str, np.ndarray]) -> Iterator[bool]:
    """Fill `maps`, one part at each step, so that Ctrl-C need not wait for the whole sheet."""
    (rows, columns), (height, width) = material.color.shape[:2], maps["color"].shape[:2]
    extent = np.array([tiles, tiles * rows / columns])
    packed, mean_slope = _filtered_maps(material, width / tiles)
    sheet_block = SheetBlock(
        hex_sheet_repeats=np.maximum(np.round(extent * _HEX_REPEATS), 1),
        hex_sheet_extent=extent,
        tiles_per_px=extent / (width, height),
        # The mean slopes of randomly rotated cells cancel out.
        mean_slope=(0, 0) if material.tiling and material.tiling.rotation else mean_slope,
    )
    # On any device the maps are an atlas of one level.
    blocks = Blocks(PROFILES["llvmpipe"], sheet_block, material_means([material], Resources()))
    blocks.add(maps_block([replace(material, tile_size=1)], packed))
    part_size = min(width, _PART_SIDE), min(height, _PART_SIDE)
    part = target(*(blank_texture(part_size, 4 if n == 3 else n, "uint8") for n in MAP_CHANNELS.values()))
    for top, bottom in spans(height, _PART_SIDE):
        for left, right in spans(width, _PART_SIDE):
            draw_fullscreen(
                part, "materials/bake.frag", blocks.plus(BakePartBlock(part_corner=(left, height - top)))
            )
            for kind, sheet in maps.items():
                drawn = read(part, MAP_CHANNELS[kind], "uint8", list(MAP_CHANNELS).index(kind))
                sheet[top:bottom, left:right] = drawn[: bottom - top, : right - left]
            yield True


def _filtered_maps(material: Material, tile_px: float) -> tuple[PackedMaps, np.ndarray]:
    """The maps, filtered for a tile that is `tile_px` wide on the sheet; and the mean slope taken out."""
    shape = np.array(material.color.shape[:2])
    shrink = min(tile_px / shape[1], (device().max_texture_size - 2) / shape.max(), 1)
    shape = np.maximum(np.round(shape * shrink), 1).astype(int)
    # Hex cells sample between texels, where bilinear filtering blurs. Upsampling the map twofold first
    # makes the result nearly bicubic.
    doubled = material.tiling is not None and shape.max() <= _LARGEST_DOUBLED
    colors, details, mean_slope = resampled_maps(material, (shape[0], shape[1]), 2 if doubled else 1)
    rows, columns = colors.shape[:2]
    layout = MapLayout(True, np.zeros((1, 2)), np.array([[columns - 2, rows - 2]]), (columns, rows))
    textures = TextureSource(lambda: colors[::-1], srgb=True), TextureSource(lambda: details[::-1])
    return PackedMaps(*textures, layout, [0], [1.0]), mean_slope
