"""Several materials on the GPU."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from hexterra.materials.material import Material
from hexterra.materials.packing import color_levels, detail_levels, means, packed_size
from hexterra.rendering.map_atlas import build_atlas, eye_in_lattice, lay_out


def tiling_fields(material: Material) -> tuple[tuple[float, ...], tuple[int, int]]:
    """`Maps.tiling` in shaders/material_maps.glsl, and the period."""
    tiling = material.tiling
    if tiling is None:
        return (0, 0, 0, 0), (0, 0)
    return (tiling.rotation, tiling.exponent, tiling.contrast, tiling.keep_variance), tiling.period or (0, 0)


class MaterialSet:
    """The maps of some materials. They are uploaded only once a view comes close enough to read them."""

    def __init__(self, materials: Sequence[Material]) -> None:
        self._materials = {material.maps_key: material for material in materials}
        self._means = np.array([means(material) for material in self._materials.values()])
        self._slots, self._size = lay_out([packed_size(material) for material in self._materials.values()])

    def holds(self, materials: Sequence[Material]) -> bool:
        """Whether it has the maps of all of these."""
        return all(material.maps_key in self._materials for material in materials)

    def uniforms(self, materials: Sequence[Material], eye: np.ndarray, *, with_maps: bool) -> dict[str, Any]:
        """The fields of `Maps` in shaders/material_maps.glsl, an array each; without maps, only the means."""
        numbers = [list(self._materials).index(material.maps_key) for material in materials]
        tilings, periods = zip(*map(tiling_fields, materials), strict=True)
        uniforms = {
            "map_mean_color": self._means[numbers, :4],
            "map_extra": np.hstack([periods, self._means[numbers, 4:]]),
        }
        if not with_maps:
            return uniforms
        atlases, slope_spans = self._uploaded
        slots = self._slots[numbers]
        tiles_per_m = np.array([1 / material.tile_size for material in materials])
        aspects = [material.color.shape[1] / material.color.shape[0] for material in materials]
        eye_part, eye_whole = eye_in_lattice(eye, tiles_per_m)
        return (
            uniforms
            | atlases
            | {
                "map_slot": slots,
                "map_scale": np.column_stack(
                    [tiles_per_m, aspects, np.log2(slots[:, 2:].min(axis=1)), slope_spans[numbers]]
                ),
                "map_tiling": tilings,
                "map_eye_part": eye_part,
                "map_eye_whole": eye_whole,
            }
        )

    @cached_property
    def _uploaded(self) -> tuple[dict[str, Any], np.ndarray]:
        colors = [color_levels(material) for material in self._materials.values()]
        details, slope_spans = zip(*map(detail_levels, self._materials.values()), strict=True)
        atlases = {
            "color_atlas": build_atlas(self._size, self._slots, colors, srgb=True),
            "detail_atlas": build_atlas(self._size, self._slots, details),
            "map_texel": 1 / np.array(self._size),
        }
        return atlases, np.array(slope_spans)
