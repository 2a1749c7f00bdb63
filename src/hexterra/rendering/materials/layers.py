"""Where a scene's layers lie and how they are tinted, as shaders/materials/layers.glsl reads it."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from hexterra.gpu.blocks import Array, Block, Define, Float, Vec2, Vec3
from hexterra.options import Limits
from hexterra.scene.layer import Layer
from hexterra.terrain.terrain import Terrain

_NAMED_COLORS = {"snow": (0, 1, 1), "grass": (1, 0, 1), "rock": (1, 1, 0)}
_OTHER_COLORS = [
    (1, 0, 0),
    (0, 1, 0),
    (0, 0, 1),
    (1, 0.5, 0),
    (0.5, 0, 1),
    (0, 0.5, 0.25),
    (1, 1, 1),
    (0.5,) * 3,
]
_OPEN = 1e12
_EACH = Array("LAYERS")


class LayerBlock(Block):
    LAYERS: Define = 1
    RELIEF: Define  # Whether any layer is bumped by the relief, or has a border that wanders with it.
    AMBIENT_OCCLUSION: Define
    layer_elevations_m: Annotated[Vec2, _EACH]  # The lowest and the highest.
    layer_steepnesses: Annotated[Vec2, _EACH]  # The tangents of half the least and the greatest slope.
    layer_wander_m: Annotated[Vec2, _EACH]  # How far its lower and upper borders wander, for a noise of 1.
    layer_noise: Annotated[Float, _EACH]
    layer_tint: Annotated[Vec3, _EACH]
    layer_relief: Annotated[Float, _EACH]
    layer_middle_m: Annotated[Float, _EACH]  # The mean elevation of the ground that it covers.
    layer_label_color: Annotated[Vec3, _EACH]
    dryness_per_m: Float
    weathering_per_convexity: Float


def layer_block(
    terrain: Terrain, layers: Sequence[Layer], land_range: tuple[float, float], occlusion: bool
) -> LayerBlock:
    """`land_range` is the lowest and highest elevation of dry ground."""
    (low, high), elevations_m = land_range, terrain.statistics.elevations_m
    # Green ground dries out over the heights of the first layer, which end where the next one starts.
    first_top_m = min(
        [elevations_m[-1], *(layer.height[0] for layer in layers[1:] if layer.height[0] is not None)]
    )
    owners = _layer_at_elevations(layers, elevations_m)
    middles_m = []
    for number, layer in enumerate(layers):
        own_m = elevations_m[(owners == number) & (elevations_m >= low)]
        middles_m.append(own_m.mean() if len(own_m) else np.clip(elevations_m.mean(), *_closed(layer.height)))
    unused_colors = dict(_NAMED_COLORS)
    return LayerBlock(
        LAYERS=len(layers),
        RELIEF=any(layer.material.relief for layer in layers) or any(layer.noise for layer in layers[1:]),
        AMBIENT_OCCLUSION=occlusion,
        layer_elevations_m=[_closed(layer.height) for layer in layers],
        layer_steepnesses=[_steepnesses(layer.slope) for layer in layers],
        layer_wander_m=[_wander_m(layer.height, land_range) for layer in layers],
        layer_noise=[layer.noise for layer in layers],
        layer_tint=[layer.tint for layer in layers],
        layer_relief=[layer.material.relief for layer in layers],
        layer_middle_m=middles_m,
        layer_label_color=[
            unused_colors.pop(layer.material.name, other)
            for layer, other in zip(layers, _OTHER_COLORS, strict=False)
        ],
        dryness_per_m=2 / max(first_top_m - elevations_m[0], 0.3 * (high - low), 10),
        weathering_per_convexity=np.clip(2.5 / max(terrain.statistics.slope, 1e-3), 5, 300)
        / terrain.exaggeration,
    )


def _layer_at_elevations(layers: Sequence[Layer], elevations_m: np.ndarray) -> np.ndarray:
    """The number of the layer that covers gentle ground at each elevation, whatever its mask."""
    numbers = np.zeros(len(elevations_m), int)
    for number, layer in enumerate(layers):
        numbers[covers_gentle_ground(layer, elevations_m)] = number
    return numbers


def covers_gentle_ground(layer: Layer, elevations_m: np.ndarray) -> np.ndarray:
    """Whether its limits let it do so at each elevation."""
    return is_within(elevations_m, layer.height) & (not layer.slope[0])


def is_within(values: np.ndarray, limits: Limits) -> np.ndarray:
    """Whether each lies between the limits, either of which may be open."""
    low, high = _closed(limits)
    return (low <= values) & (values <= high)


def _wander_m(limits: Limits, land_range: tuple[float, float]) -> list[float]:
    """A border wanders by little against the terrain's heights, and against the band that it bounds."""
    low, high = land_range
    wander_m = []
    for limit, other in (limits, limits[::-1]):
        neighbours = [level for level in (low, high, other) if level is not None]
        gap_m = np.inf if limit is None else min(abs(limit - level) for level in neighbours)
        wander_m.append(max(0.02 * min(high - low, 4000, 4 * gap_m), 1e-9))
    return wander_m


def _closed(limits: Limits) -> tuple[float, float]:
    low, high = limits
    return -_OPEN if low is None else low, _OPEN if high is None else high


def _steepnesses(slopes: Limits) -> tuple[float, float]:
    """Level and sheer are the ends of the range, so they are no borders."""
    low, high = (
        None if end is None or end in (0, 90) else float(np.tan(np.radians(end) / 2)) for end in slopes
    )
    return _closed((low, high))
