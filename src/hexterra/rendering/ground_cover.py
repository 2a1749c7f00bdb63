"""A scene's layers and relief, as shaders/layers.glsl and shaders/relief.glsl read them."""

from functools import cache
from typing import Any

import numpy as np

from hexterra.gpu.textures import Texture
from hexterra.materials.packing import linear_levels
from hexterra.materials.procedural.relief import RELIEF_SIDE, relief_maps
from hexterra.rendering.map_atlas import build_atlas, eye_in_lattice, lay_out
from hexterra.scene.layer import Limits
from hexterra.scene.scene import Scene
from hexterra.terrain.terrain import Terrain

_NAMED_MARKS = {"snow": (0, 1, 1), "grass": (1, 0, 1), "rock": (1, 1, 0)}
_OTHER_MARKS = [
    (1, 0, 0),
    (0, 1, 0),
    (0, 0, 1),
    (1, 0.5, 0),
    (0.5, 0, 1),
    (0, 0.5, 0.25),
    (1, 1, 1),
    (0.5, 0.5, 0.5),
]
_OPEN = 1e12
_RELIEF_STEP = 11.3  # Not a whole number, so the scales' lattices never line up.
_SMALLEST_RELIEF_M = 14.0


def layer_uniforms(scene: Scene) -> dict[str, Any]:
    """Where each layer lies, and how it is tinted."""
    low, high = scene.land_range
    layers, character = scene.layers, scene.terrain.character
    # Only ground under the next layer up counts toward the first one's valleys and tops.
    above = min((layer.height[0] for layer in layers[1:] if layer.height[0] is not None), default=high)
    tops = min(character.elevations_m[-1], above)
    half_m = max(tops - character.elevations_m[0], 0.3 * (high - low), 10) / 2
    convexity_gain = np.clip(2.5 / max(character.slope, 1e-3), 5, 300) / scene.terrain.exaggeration
    return {
        "weathering": (tops - half_m, 1 / half_m, convexity_gain),
        "layer_limits": [(*_closed(layer.height), *_steepness(layer.slope)) for layer in layers],
        "layer_looks": [(*layer.tint, layer.material.relief) for layer in layers],
        "layer_marks": [(*mark, layer.noise) for layer, mark in zip(layers, _marks(scene), strict=True)],
        "layer_middle_m": _middle_elevations_m(scene),
        "layer_border_m": [_wander_m(layer.height, scene) for layer in layers],
    }


def _middle_elevations_m(scene: Scene) -> list[float]:
    """The mean elevation of the ground that each layer covers, going by the layers' heights alone."""
    elevations_m = scene.terrain.character.elevations_m
    is_covered, middles_m = elevations_m < scene.land_range[0], []
    for number, layer in reversed(list(enumerate(scene.layers))):
        low, high = _closed(layer.height) if number else (-_OPEN, _OPEN)
        is_own = (low <= elevations_m) & (elevations_m <= high) & ~is_covered
        middles_m.append(
            elevations_m[is_own].mean() if is_own.any() else np.clip(elevations_m.mean(), low, high)
        )
        if layer.slope == (None, None) and layer.mask is None:
            is_covered |= is_own
    return middles_m[::-1]


def _marks(scene: Scene) -> list[tuple[float, float, float]]:
    """A different colour for each layer."""
    named = dict(_NAMED_MARKS)
    return [
        named.pop(layer.material.name, other)
        for layer, other in zip(scene.layers, _OTHER_MARKS, strict=False)
    ]


def _wander_m(limits: Limits, scene: Scene) -> list[float]:
    """How far each border by height wanders: little, against the terrain and against what lies near it."""
    low, high = scene.land_range
    wander_m = []
    for limit, other in (limits, limits[::-1]):
        neighbours = [level for level in (low, high, other) if level is not None]
        gap_m = np.inf if limit is None else min(abs(limit - level) for level in neighbours)
        wander_m.append(max(0.02 * min(high - low, 4000, 4 * gap_m), 1e-9))
    return wander_m


def _closed(limits: Limits) -> tuple[float, float]:
    low, high = limits
    return -_OPEN if low is None else low, _OPEN if high is None else high


def _steepness(limits: Limits) -> tuple[float, float]:
    """Tangents of half the slopes. Level and sheer are the ends of the range, so they are no borders."""
    low, high = (None if end in (None, 0, 90) else float(np.tan(np.radians(end or 0) / 2)) for end in limits)
    return _closed((low, high))


def uses_relief(scene: Scene) -> bool:
    """Whether any layer is bumped by the relief, or has a border that wanders with it."""
    layers = scene.layers
    return any(layer.material.relief for layer in layers) or any(layer.noise for layer in layers[1:])


def relief_uniforms(terrain: Terrain, eye: np.ndarray) -> dict[str, Any]:
    """The relief's largest tile is a share of the terrain, so that it shows when all of that is in view."""
    largest_m = np.clip(np.sqrt(np.prod(terrain.size)) / 11, 60, 20_000)
    tiles_per_m = _RELIEF_STEP ** np.arange(3) / largest_m
    eye_part, eye_whole = eye_in_lattice(eye, tiles_per_m)
    return {
        "relief_atlas": _relief_atlas(),
        "relief_tiles_per_m": tiles_per_m[0],
        "relief_steps": (_RELIEF_STEP, np.count_nonzero(tiles_per_m < 1 / _SMALLEST_RELIEF_M)),
        "relief_eye_part": eye_part,
        "relief_eye_whole": eye_whole,
    }


@cache
def _relief_atlas() -> Texture:
    slots, size = lay_out([(RELIEF_SIDE, RELIEF_SIDE)] * 2)
    return build_atlas(size, slots, [linear_levels(texels) for texels in relief_maps()])
