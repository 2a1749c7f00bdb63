"""The sun and the sky that models hide.

Each model has a depth map of its own, fixed to it and as fine as the view needs. So a pebble and a tower
are both sharp, and nothing swims. A box around each shadow then adds it to the pixels that it covers.
"""

from typing import Any

import numpy as np

from hexterra.gpu.blocks import Block, Blocks, Define, Float, Mat3, Sampler
from hexterra.gpu.drawing import ADD, CULL, draw_strips
from hexterra.gpu.textures import Target, blank_texture, clear, depth_buffer, target
from hexterra.rendering.models.instances import InstanceSet
from hexterra.rendering.view import View
from hexterra.scene.camera import Camera
from hexterra.scene.sun import Sun
from hexterra.terrain.analysis.shadows import SUN_RADIUS_DEG
from hexterra.terrain.terrain import Terrain

_ATLAS_TEXELS = 4096 * 4096
_SMALLEST_MAP = 8
_MARGIN = 2  # Empty texels around a model.
_CENTRE_DEPTH = 2048  # Texels from the light to each model's centre.
_FADED = 4  # A shadow ends where its blur is this many of the model's radii.
_SKY_SPREAD = 0.6  # The sky counts as a wide lamp overhead, with this tangent.
_BOX = np.dtype([("sphere_eye", "f4", 4), ("tile", "f4", 4), ("length_m", "f4")])


class ModelLightBlock(Block):
    FROM_SKY: Define
    FADED: Define = _FADED
    model_maps: Sampler
    light_from_world: Mat3  # Across the maps, down them, and away from the light.
    light_spread: Float  # The tangent of the light's angular radius.


class ModelShadows:
    """The shadows of one light: the sun, or with none the sky.

    Args:
        displacement_m: How far the drawn ground may lie below the measured one.
    """

    def __init__(
        self, instances: InstanceSet, terrain: Terrain, displacement_m: float, sun: Sun | None
    ) -> None:
        self._instances, self._is_sky = instances, sun is None
        x, y, z = (0, 0, 1) if sun is None else sun.direction
        self._light = Camera((0, 0, 0), (-x, -y, -z), ortho_height=1)
        self._axes = self._light.axes
        self._spread = _SKY_SPREAD if self._is_sky else np.tan(np.radians(SUN_RADIUS_DEG))
        self._lengths_m = self._shadow_lengths_m(terrain, displacement_m)
        self._sides = np.zeros(len(instances.models), int)

    def add(self, hidden: Target, view: View, blocks: Blocks) -> None:
        """Add to `hidden` the share of this light that each pixel loses."""
        centres, radii = self._instances.centres - view.eye, self._instances.radii_m
        sides = self._map_sides(view, centres)
        if not sides.any():
            return
        if (sides != self._sides)[sides > 0].any():
            self._draw_maps(sides)
        boxes = np.zeros(len(sides), _BOX)
        boxes["sphere_eye"] = np.column_stack([centres, radii])
        boxes["tile"], boxes["length_m"] = self._tiles, self._lengths_m
        light = ModelLightBlock(
            FROM_SKY=self._is_sky,
            model_maps=self._maps,
            light_from_world=self._axes,
            light_spread=self._spread,
        )
        stages = "models/shadow.vert", "models/shadow.frag"
        draw_strips(hidden, stages, blocks.plus(light), boxes[sides > 0], vertices=14, flags=CULL | ADD)

    def _width_m(self, along_m: np.ndarray, rows: Any = slice(None)) -> np.ndarray:
        """Half the width of each shadow, that far past its model's centre."""
        radii = self._instances.radii_m[rows]
        return radii + self._spread * (along_m + radii)

    def _shadow_lengths_m(self, terrain: Terrain, displacement_m: float) -> np.ndarray:
        """How far each shadow runs before it has faded, or the ground has stopped all of it."""
        centres, radii = self._instances.centres, self._instances.radii_m
        right, down, onward = self._axes
        rim = np.array([a * right + b * down for a in (-1, 0, 1) for b in (-1, 1)])
        lengths_m, rows, step = radii * _FADED / self._spread, np.arange(len(radii)), 1.0
        lowest = min(terrain.height_range[0], (centres[:, 2] - radii).min())
        while len(rows) and step < _FADED / self._spread:
            along_m = step * radii[rows]
            middles = centres[rows] + along_m[:, None] * onward
            x, y, z = (middles[:, None] + self._width_m(along_m, rows)[:, None, None] * rim).T
            stopped = (z <= np.fmax(terrain.height_at(x, y), lowest) - displacement_m).all(axis=0)
            lengths_m[rows[stopped]] = along_m[stopped]
            rows, step = rows[~stopped], step * 1.5
        return lengths_m

    def _map_sides(self, view: View, centres: np.ndarray) -> np.ndarray:
        """Powers of two that give about a texel for each pixel. 0 where the shadow cannot be seen."""
        radii, onward = self._instances.radii_m, self._axes[2]
        half_m = 0.5 * self._lengths_m[:, None] * onward
        seen = view.sees(
            np.hstack([centres + half_m, np.abs(half_m) + 1.5 * self._width_m(self._lengths_m)[:, None]]).T
        )
        nearest = centres + np.clip(-centres @ onward, 0, self._lengths_m)[:, None] * onward
        gaps_m = 1 if view.orthographic else np.maximum(np.linalg.norm(nearest, axis=1) - radii, 1e-3 * radii)
        pixels = 2 * radii * view.pixels_per_m / gaps_m
        largest = 128 if self._is_sky else 2048
        sides = 2 ** np.round(np.log2(np.clip(pixels + 2 * _MARGIN, _SMALLEST_MAP, largest))).astype(int)
        sides *= seen & (pixels > (3 if self._is_sky else 0.5))
        while (sides**2).sum() > _ATLAS_TEXELS and sides.max() > _SMALLEST_MAP:
            sides = np.minimum(sides, sides.max() // 2)
        return sides

    def _draw_maps(self, sides: np.ndarray) -> None:
        """Stand the models side by side before the light, each scaled to its map, and draw them at once."""
        corners = pack_squares(sides)
        width, height = (corners + sides[:, None]).max(axis=0).tolist()
        self._maps = blank_texture((width, height), 1, "float32")
        atlas = target(self._maps, depth=depth_buffer((width, height)))
        clear(atlas, 1e9)
        middles, radii = corners + sides[:, None] / 2, np.maximum(sides / 2 - _MARGIN, 0)
        self._sides = sides
        self._tiles = np.column_stack([middles, np.full(len(sides), _CENTRE_DEPTH), radii])
        centres = (self._tiles[:, :3] - (width / 2, height / 2, 0)) @ self._axes
        light = Camera(self._light.eye, self._light.target, ortho_height=height)
        self._instances.draw(atlas, View.of(light, (width, height)), np.column_stack([centres, radii]), 1.0)


def pack_squares(sides: np.ndarray) -> np.ndarray:
    """(N, 2) corners for squares whose sides are powers of two: the largest first, along a Z-order curve."""
    order = np.argsort(-sides, kind="stable")
    starts = np.zeros(len(sides), int)
    starts[order] = np.cumsum(sides[order] ** 2) - sides[order] ** 2
    bits = np.arange(16)
    corners = np.stack([((starts[:, None] >> 2 * bits + axis & 1) << bits).sum(axis=1) for axis in (0, 1)], 1)
    return corners * (sides[:, None] > 0)
