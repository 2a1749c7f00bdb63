"""A set of materials and their hex-tiling, as shaders/materials/material_set.glsl reads them."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Annotated

import numpy as np

from hexterra.files.memory import map_in_threads
from hexterra.gpu.blocks import Array, Block, Define, Float, MapSampler, Vec2, Vec4
from hexterra.gpu.textures import TextureSource
from hexterra.materials.generated import load_together
from hexterra.materials.material import Material, Tiling
from hexterra.materials.packing import color_levels, detail_levels, means, packed_size
from hexterra.rendering.materials.mipmaps import MapLayout
from hexterra.rendering.resources import Resources, shared

_EACH, _PICKED = Array("MATERIALS"), Array("MATERIALS", indexed=True)


class MaterialMeansBlock(Block):
    """What the materials look like from too far off for their textures to show."""

    MATERIALS: Define = 1
    GLOSSY: Define
    map_mean_color: Annotated[Vec4, _EACH]  # Linear colour, and height.
    map_mean_scalars: Annotated[Vec2, _EACH]  # Roughness and occlusion.


class MaterialMapsBlock(Block):
    """See HexMaps in shaders/materials/hex_maps.glsl."""

    color_maps: MapSampler
    detail_maps: MapSampler
    map_atlas_texel: Vec2
    map_corner: Annotated[Vec2, _PICKED]
    map_size: Annotated[Vec2, _PICKED]
    map_tiles_per_m: Annotated[Float, _PICKED]
    map_aspect: Annotated[Float, _PICKED]
    map_slope_span: Annotated[Float, _PICKED]
    map_rotation: Annotated[Float, _PICKED]
    map_exponent: Annotated[Float, _PICKED]
    map_contrast: Annotated[Float, _PICKED]
    map_keeps_variance: Annotated[Float, _PICKED]
    map_period: Annotated[Vec2, _PICKED]


class TextureRangeBlock(Block):
    TEXTURED: Define  # Whether the pixels are near enough for the maps to be read.


TEXTURED, UNTEXTURED = TextureRangeBlock(TEXTURED=True), TextureRangeBlock(TEXTURED=False)


@dataclass(frozen=True, eq=False)
class PackedMaps:
    """Some materials' maps as two textures, with a slot and a span of slopes for each material."""

    colors: TextureSource
    details: TextureSource
    layout: MapLayout
    slots: Sequence[int]
    slope_spans: Sequence[float]


@dataclass(frozen=True)
class _SameMaps:
    """Equal for materials that share their arrays, however they are tiled, so new tiling uploads nothing."""

    key: tuple[Hashable, ...]
    materials: Sequence[Material] = field(compare=False)


def _same_maps(materials: tuple[Material, ...]) -> _SameMaps:
    return _SameMaps(tuple(material.maps_key for material in materials), materials)


def material_means(materials: Sequence[Material], resources: Resources) -> MaterialMeansBlock:
    """The block for these materials."""
    return resources.get(_means_block, resources.get(_same_maps, tuple(materials)))


def material_maps(materials: tuple[Material, ...], resources: Resources, *, atlas: bool) -> MaterialMapsBlock:
    """The block for these materials. Packing takes a while, so ask only once a view comes close."""
    packed = resources.get(_packed_maps, resources.get(_same_maps, materials), atlas)
    return resources.get(maps_block, materials, packed)


def maps_block(materials: Sequence[Material], packed: PackedMaps) -> MaterialMapsBlock:
    """The block for these materials, whose maps are already packed."""
    tilings = [
        material.tiling or Tiling(rotation=0, contrast=0, keep_variance=False) for material in materials
    ]
    return MaterialMapsBlock(
        color_maps=packed.colors,
        detail_maps=packed.details,
        map_atlas_texel=1 / np.array(packed.layout.atlas_size),
        map_corner=packed.layout.corners[packed.slots],
        map_size=packed.layout.sizes[packed.slots],
        map_tiles_per_m=[1 / material.tile_size for material in materials],
        map_aspect=[material.color.shape[1] / material.color.shape[0] for material in materials],
        map_slope_span=packed.slope_spans,
        map_rotation=[tiling.rotation for tiling in tilings],
        map_exponent=[material.tiling.exponent if material.tiling else 0 for material in materials],
        map_contrast=[tiling.contrast for tiling in tilings],
        map_keeps_variance=[tiling.keep_variance for tiling in tilings],
        map_period=[tiling.period or (0, 0) for tiling in tilings],
    )


def _means_block(maps: _SameMaps) -> MaterialMeansBlock:
    values = np.array([means(material) for material in maps.materials])
    return MaterialMeansBlock(
        MATERIALS=len(values),
        GLOSSY=any(material.has_roughness for material in maps.materials),
        map_mean_color=values[:, :4],
        map_mean_scalars=values[:, 4:],
    )


@shared
def _packed_maps(maps: _SameMaps, atlas: bool) -> PackedMaps:
    load_together(material.generated for material in maps.materials if material.generated)
    distinct = dict(zip(maps.key, maps.materials, strict=True))
    layout = MapLayout.of([packed_size(material) for material in distinct.values()], atlas=atlas)
    details, spans = zip(*map_in_threads(detail_levels, distinct.values()), strict=True)
    slots = [list(distinct).index(key) for key in maps.key]
    # The levels are handed over, so that they are freed once they are uploaded.
    unsent = [details]
    return PackedMaps(
        layout.texture(lambda: map_in_threads(color_levels, distinct.values()), srgb=True),
        layout.texture(unsent.pop),
        layout,
        slots,
        [spans[slot] for slot in slots],
    )
