"""Bake hex-tiling into one large sheet that tiles plainly."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from hexterra.errors import InputError, check_integer
from hexterra.gpu.device import device, run
from hexterra.gpu.programs import program
from hexterra.gpu.textures import blank_texture, read, target, texture_from
from hexterra.materials.maps import MAX_SIDE
from hexterra.materials.material import MAP_CHANNELS, Material
from hexterra.materials.packing import means, resampled_maps
from hexterra.rendering.map_atlas import HEX_REPEATS
from hexterra.rendering.material_set import tiling_fields
from hexterra.terrain.grids import spans

MAX_TILES = 256
_PART_SIDE = 1024
_LARGEST_DOUBLED = 2048


def bake(material: Material, tiles: int = 8, size: int = 2048) -> Material:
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
    steps = _draw(material, tiles, maps)
    while run(lambda: next(steps, False)):
        pass
    name = f"{material.name}_baked"
    return replace(material, **maps, tile_size=tiles * material.tile_size, tiling=None, name=name)


def _draw(material: Material, tiles: int, maps: dict[str, np.ndarray]) -> Iterator[bool]:
    """Fill `maps`, one part at each step, so that Ctrl-C need not wait for the whole sheet."""
    (rows, columns), (height, width) = material.color.shape[:2], maps["color"].shape[:2]
    extent = np.array([tiles, tiles * rows / columns])
    repeats = np.maximum(np.round(extent * HEX_REPEATS), 1)
    uniforms = _source_uniforms(material, width / tiles) | {
        "tile_aspect": columns / rows,
        "tiles_per_px": extent / (width, height),
        "hex_sheet_repeats": repeats,
        "hex_sheet_extent": extent,
    }
    part_size = min(width, _PART_SIDE), min(height, _PART_SIDE)
    part = target(*(blank_texture(part_size, 4 if n == 3 else n, "uint8") for n in MAP_CHANNELS.values()))
    for top, bottom in spans(height, _PART_SIDE):
        for left, right in spans(width, _PART_SIDE):
            program("cover.vert", "bake.frag").cover(part, uniforms | {"part_corner": (left, height - top)})
            for kind, sheet in maps.items():
                drawn = read(part, MAP_CHANNELS[kind], "uint8", list(MAP_CHANNELS).index(kind))
                sheet[top:bottom, left:right] = drawn[: bottom - top, : right - left]
            yield True


def _source_uniforms(material: Material, tile_px: float) -> dict[str, Any]:
    """The material's maps, filtered for a tile that is `tile_px` wide on the sheet."""
    shape = np.array(material.color.shape[:2])
    shrink = min(tile_px / shape[1], (device().max_texture_size - 2) / shape.max(), 1)
    shape = np.maximum(np.round(shape * shrink), 1).astype(int)
    tiling, period = tiling_fields(material)
    # Cells read between texels, where a bilinear read blurs. Of a doubled map, it is nearly a cubic one.
    doubled = material.tiling is not None and shape.max() <= _LARGEST_DOUBLED
    colors, details, mean_slope = resampled_maps(material, (shape[0], shape[1]), 1 + doubled)
    size, mean = np.array(colors.shape[1::-1]), means(material)
    return {
        "colors": texture_from(colors[::-1], srgb=True),
        "details": texture_from(details[::-1]),
        "tile_in_texture": np.concatenate([1 - 2 / size, 1 / size]),
        "map_tiling": tiling,
        "map_extra": (*period, *mean[4:]),
        "map_mean_color": mean[:4],
        "mean_slope": mean_slope * (tiling[0] == 0),  # Turned cells have no lean in common.
    }
