"""Still water at one level: its surface in the geometry pass, and what its shaders read."""

from typing import Any

import numpy as np
from PIL import Image, ImageFilter

from hexterra.gpu.programs import program
from hexterra.gpu.textures import texture_from
from hexterra.rendering.map_atlas import eye_in_lattice
from hexterra.rendering.ripples import ripple_uniforms
from hexterra.rendering.targets import Targets
from hexterra.rendering.view import View
from hexterra.scene.lod import Lod, tolerance_px
from hexterra.scene.scene import Scene
from hexterra.terrain.terrain import Terrain

_RIPPLE_TILES_M = np.array([7.0, 61.0, 530.0])
_CHART_POSTS = 1100 * 1100
_LEVEL_M = 0.5  # Flat ground this near the level is the water's own surface, as a survey recorded it.
_LEAST_DEEP_M = 40.0


class Water:
    """Keeps on the GPU what the last scene's water needed."""

    def __init__(self) -> None:
        self._key: tuple[Terrain, float] | None = None
        self._chart: dict[str, Any] = {}

    def draw(
        self, targets: Targets, scene: Scene, view: View, lod: Lod, uniforms: dict[str, Any]
    ) -> dict[str, Any]:
        """Add the water to the geometry pass, after the ground. Returns the uniforms that shade it."""
        terrain, level_m = scene.terrain, scene.water
        if level_m is None:
            self._key, self._chart = None, {}
            return {}
        if self._key != (terrain, level_m):
            self._key, self._chart = (terrain, level_m), _chart(terrain, level_m)
        eye_part, eye_whole = eye_in_lattice(view.eye, 1 / _RIPPLE_TILES_M)
        half_m, top_z = np.array(terrain.size) / 2, scene.water_z
        own = self._chart | {
            "water_level_m": level_m,
            "water_low_eye": np.append(-half_m, min(scene.floor_z, top_z)) - view.eye,
            "water_high_eye": np.append(half_m, top_z) - view.eye,
            "ground_error_px": tolerance_px(lod) * (view.focal.max() / view.pixels_per_m),
            "ripple_tiles_per_m": 1 / _RIPPLE_TILES_M,
            "ripple_eye_part": eye_part,
            "ripple_eye_whole": eye_whole,
        }
        shader = program("cover.vert", "water.frag", BLOCK=scene.block, HOLES=bool(terrain.pyramid.missing))
        shader.cover_solid(targets.geometry, uniforms | own)
        return own | ripple_uniforms()


def _chart(terrain: Terrain, level_m: float) -> dict[str, Any]:
    """A coarse map of the land's world height above the water, and of depths that the heights do not give.

    Most elevation models hold a sea or a lake as a hole, or as flat ground at its surface. There the bed
    is taken to fall away from the shore.
    """
    pyramid = terrain.pyramid
    level = pyramid.level_within(_CHART_POSTS)
    rows, columns = pyramid.heights[level].shape
    above_m = pyramid.known(level, (0, rows), (0, columns)) - np.float32(level_m)
    is_flat = (np.abs(above_m) <= _LEVEL_M) & (above_m <= 0)
    for axis in (0, 1):
        is_flat &= np.gradient(above_m, axis=axis) == 0
    deep_m = max(level_m - pyramid.height_range[0], _LEAST_DEEP_M)
    is_open, bed_m = np.isnan(above_m), np.maximum(level_m - np.asarray(pyramid.heights[level]), 0)
    # Holes in a sea floor need no guess: the heights that stand in for them carry the floor on.
    if is_open.any() and np.median(bed_m[is_open]) > 0.05 * deep_m:
        is_open[:] = False
    unsounded = Image.fromarray((is_flat | is_open) * np.uint8(255))
    offshore = sum(
        np.asarray(unsounded.filter(ImageFilter.GaussianBlur(radius)), np.float32) / (2 * 255)
        for radius in (1.5, 1.5 + max(rows, columns) / 80)
    )
    guess_m = np.maximum(0.6 * deep_m * np.clip(1.5 * offshore - 0.5, 0, 1) ** 3 - bed_m, 0)
    land_m = np.fmax(above_m, 0) * terrain.exaggeration
    return {
        "water_chart": texture_from(np.dstack([land_m, guess_m]).astype(np.float32)),
        "water_chart_place": (0.5**level / columns, 0.5**level / rows, 0.5 / columns, 0.5 / rows),
        "water_deep_m": deep_m,
    }
