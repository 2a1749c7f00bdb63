"""How high the displacement may stand, as shaders/displacement/displacement.glsl reads it."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from PIL import Image

from hexterra.gpu.blocks import Array, Block, Define, Float, Vec2, Vec4
from hexterra.interpolation import smoothstep
from hexterra.materials.material import Material
from hexterra.rendering.materials.hex_tiling import TEXTURED, material_maps
from hexterra.rendering.materials.material import material_blocks
from hexterra.rendering.materials.mipmaps import ExactMapsBlock
from hexterra.rendering.resources import Resources
from hexterra.scene.layer import Layer
from hexterra.scene.scene import Scene
from hexterra.terrain.terrain import Terrain

CRAG_RISES = tuple(np.tan(np.radians([27, 40])))
"""Between these slopes the limit grows from that of gentle ground to that of steep."""
SMALL_CRAG_WIDTH, SMALL_CRAG_SHARE = 0.22, 0.35
"""Crags under the first share of the widest ones' width rise by only the second share of their height."""
STONE_SHARE = 0.04
"""A height map stands at most this share of its tile above its mean, or below it."""

_GENTLE_LIMIT_M, _MOST_LIMIT_M, _LIMIT_CELLS = 0.5, 10.0, 0.25
_CRAG_SHARE = 0.6  # Of the relief's slopes. The rest stays a bump map.
_WIDEST_LIMITS = np.array([7.0, 2.5])  # Wider forms would stand higher than the limits.
_STONY_SLOPE, _SOFT_SLOPE = 0.3, 0.07
_STONY_BUILTINS = "rock", "scree", "gravel", "regolith"
_MEASURED_SIDE = 128
_FINEST_TILES = 1 / 80
_OPEN = 1e9
_EACH = Array("LAYERS")
_EXACT = ExactMapsBlock(EXACT_MAPS=True)


class DisplacementBlock(Block):
    DISPLACEMENT: Define
    displacement_limits_m: Vec2  # These three are for gentle ground, and for steep.
    widest_detail_m: Vec2
    crag_rises: Vec2
    finest_detail_m: Float
    small_crag_width: Float = SMALL_CRAG_WIDTH
    small_crag_share: Float = SMALL_CRAG_SHARE
    layer_hardness: Annotated[Float, _EACH]


class StoneBlock(Block):
    layer_height_span_m: Annotated[Float, _EACH]  # What its height map's range of 0 to 1 stands for.
    layer_stone_range: Annotated[Vec4, _EACH]  # See `Displacement.stone_ranges`.


class CellPartsBlock(Block):
    half_cell_parts_m: Vec4  # See `post_position`.
    half_cell_rest_m: Vec2


@dataclass(frozen=True, slots=True)
class Displacement:
    """What decides a scene's displacement. `amount` is its `detail`."""

    amount: float
    terrain: Terrain
    layers: tuple[Layer, ...]

    @classmethod
    def of(cls, scene: Scene) -> "Displacement | None":
        """None if the drawn ground is the measured one."""
        has_any = any(_hardness(layer.material) or stone_slope(layer.material) for layer in scene.layers)
        if not (scene.drawn_detail and has_any):
            return None
        return cls(scene.drawn_detail, scene.terrain, tuple(scene.layers))

    @property
    def materials(self) -> tuple[Material, ...]:
        """Those of the layers."""
        return tuple(layer.material for layer in self.layers)

    @property
    def limits_m(self) -> np.ndarray:
        """The most that it stands on gentle ground, and on steep."""
        steep_m = min(max(_LIMIT_CELLS * min(self.terrain.cell_size), _GENTLE_LIMIT_M), _MOST_LIMIT_M)
        return self.amount * np.array([_GENTLE_LIMIT_M, steep_m])

    @property
    def widest_m(self) -> np.ndarray:
        """The width of the largest forms on gentle ground, and on steep."""
        widths_m = np.maximum.accumulate(_WIDEST_LIMITS * self.limits_m / self.amount)
        return np.minimum(widths_m, min(self.terrain.cell_size))

    @property
    def hardness(self) -> float:
        """The greatest share of the relief that any layer takes."""
        return self.amount * max(map(_hardness, self.materials))

    @property
    def finest_m(self) -> float:
        """The width of the filter that smooths the drawn ground. Finer bumps are left to normal maps."""
        return _FINEST_TILES * min((m.tile_size for m in self.materials if stone_slope(m)), default=3.0)

    @property
    def stone_ranges(self) -> np.ndarray:
        """Where each layer's height map may rise, so that other ground needs fewer triangles.

        That is its own limits, with room for its borders to wander: the least rise over run, the lowest and
        the highest elevation, and the metres over which it fades at those.
        """
        relief_m, ranges = min(np.ptp(self.terrain.pyramid.height_range), 4000), []
        for number, layer in enumerate(self.layers):
            margin_m = 0.06 * layer.noise * relief_m + 1
            has_fixed_heights = number and not isinstance(layer.climate, str)
            low, high = layer.height if has_fixed_heights else (None, None)
            slope = (layer.slope[0] or 0) - 3 - 2 * layer.noise if number else 0
            least_rise = np.tan(np.radians(slope)) if slope > 0 else -1
            low_m = -_OPEN if low is None else low - margin_m
            high_m = _OPEN if high is None else high + margin_m
            ranges.append((least_rise, low_m, high_m, margin_m / 2))
        return np.array(ranges)


def stone_slope(material: Material) -> float:
    """Its height map is flattened until vertices miss it by at most this share of their spacing."""
    if material.generated:  # Blades of grass make no lumps, and snow and sand stay soft.
        return _STONY_SLOPE if material.generated.generator in _STONY_BUILTINS else _SOFT_SLOPE
    return 0.0 if material.height is None else _STONY_SLOPE


def displacement_blocks(scene: Scene, displacement: Displacement | None, resources: Resources) -> list[Block]:
    """What shaders/displacement/drawn_ground.glsl reads, but for the terrain's grid and tiles.

    It reads maps in the same way on every device. See also `stone_blocks`.
    """
    blocks = [
        *material_blocks(scene, resources, atlas=True),
        resources.get(_cell_parts_block, scene.terrain),
        _EXACT,
    ]
    return [*blocks, resources.get(_displacement_block, displacement)] if displacement else blocks


def stone_blocks(displacement: Displacement, resources: Resources) -> list[Block]:
    """What it takes to add the materials' height maps. Making these may take a while."""
    return [
        TEXTURED,
        material_maps(displacement.materials, resources, atlas=True),
        resources.get(_stone_block, displacement),
    ]


def _cell_parts_block(terrain: Terrain) -> CellPartsBlock:
    rest_m, parts_m = np.multiply(terrain.cell_size, (0.5, -0.5)), []
    for _ in range(2):
        mantissas, exponents = np.frexp(rest_m)
        parts_m.append(np.ldexp(np.round(mantissas * 32), exponents - 5))
        rest_m = rest_m - parts_m[-1]
    return CellPartsBlock(half_cell_parts_m=np.concatenate(parts_m), half_cell_rest_m=rest_m)


def _displacement_block(displacement: Displacement) -> DisplacementBlock:
    return DisplacementBlock(
        DISPLACEMENT=True,
        displacement_limits_m=displacement.limits_m,
        widest_detail_m=displacement.widest_m,
        crag_rises=CRAG_RISES,
        finest_detail_m=displacement.finest_m,
        layer_hardness=[displacement.amount * _hardness(material) for material in displacement.materials],
    )


def _stone_block(displacement: Displacement) -> StoneBlock:
    spans_m = [_height_span_m(material, displacement.finest_m) for material in displacement.materials]
    return StoneBlock(
        layer_height_span_m=displacement.amount * np.array(spans_m),
        layer_stone_range=displacement.stone_ranges,
    )


def _hardness(material: Material) -> float:
    """Snow and sand have little relief, and stay soft."""
    return _CRAG_SHARE * float(smoothstep(0.15, 0.95, material.relief))


def _height_span_m(material: Material, finest_m: float) -> float:
    """The span that matches the material's normal map, or less if that would break the limits."""
    if material.height is None or material.normal is None:
        return 0.0
    rows, columns = material.height.shape
    across = min(_MEASURED_SIDE, columns)
    size, texel_m = (across, max(round(across * rows / columns), 1)), material.tile_size / across
    heights = Image.fromarray(material.height).convert("F").resize(size, Image.Resampling.BOX)
    normals = np.asarray(Image.fromarray(material.normal).resize(size, Image.Resampling.BOX)) - 127.5
    z = np.asarray(heights) / 255
    if np.ptp(z) == 0:
        return 0.0
    rises = np.array([np.roll(z, -1, axis) - np.roll(z, 1, axis) for axis in (0, 1)]) / (2 * texel_m)
    slopes = normals[..., :2] / np.maximum(normals[..., 2:], 30)
    natural_m = slopes.std(axis=(0, 1)).sum() / max(rises.std(axis=(1, 2)).sum(), 1e-9)
    spans_m = [natural_m, STONE_SHARE * material.tile_size / np.abs(z - z.mean()).max()]
    while min(heights.size) >= 4:
        if texel_m > 0.7 * finest_m:
            spans_m.append(stone_slope(material) * 2 * texel_m / _midpoint_offset(np.asarray(heights) / 255))
        heights, texel_m = heights.reduce(2), 2 * texel_m
    return min(spans_m)


def _midpoint_offset(z: np.ndarray) -> float:
    """The 99.5th percentile of a texel's distance from the mean of two opposite neighbours."""
    steps = np.array([[0, 1], [1, 0], [1, 1], [1, -1]])
    offsets = [np.abs((np.roll(z, step, (0, 1)) + np.roll(z, -step, (0, 1))) / 2 - z) for step in steps]
    return max(float(np.percentile(offsets, 99.5)), 1e-9)
