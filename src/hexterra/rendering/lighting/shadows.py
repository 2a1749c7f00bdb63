"""The terrain's shadows on the GPU: all of it at one level, and finer windows around the camera."""

from typing import Annotated

import numpy as np

from hexterra.gpu.blocks import (
    Array,
    Block,
    Define,
    Float,
    Mat2,
    Mat3,
    Sampler,
    ShadowSampler,
    Vec2,
    Vec3,
    Vec4,
)
from hexterra.gpu.llvmpipe import profile
from hexterra.gpu.textures import TextureSource, blank_texture
from hexterra.rendering.feature import Feature
from hexterra.rendering.lighting.cpu_sweep import CpuSweeper
from hexterra.rendering.lighting.gpu_sweep import GpuSweeper
from hexterra.rendering.lighting.shadow_window import ShadowWindow
from hexterra.scene.scene import Scene
from hexterra.scene.sun import Sun
from hexterra.terrain.analysis.shadows import Sweep
from hexterra.terrain.grids import pool
from hexterra.terrain.terrain import Terrain

_WHOLE_POSTS = 2100 * 2100
_WINDOW_POSTS = 769
_WINDOW_STEP = 128  # A window moves in steps, so the ground's shadows do not change with every frame.
_CENTRE_STEP = 16
# A window always holds the posts that are this near to the eye.
_SURE_REACH = (_WINDOW_POSTS - 1 - _WINDOW_STEP) // 2 - _CENTRE_STEP
_MAX_LEVELS = 8


class TerrainShadowBlock(Block):
    """Post p lies at texel shadow_axes * p * z + xy of a placement."""

    TERRAIN_SHADOWS: Define
    SHADOW_WINDOWS: Define
    shadow_map: Sampler
    shadow_texel: Vec2
    shadow_axes: Mat2
    shadow_whole_placement: Vec3
    shadow_placements: Annotated[Vec3, Array(_MAX_LEVELS, indexed=True)]
    shadow_finest_level: Float
    shadow_whole_level: Float
    shadow_reach_m: Float  # How far from the eye level 0 is sure to reach.


class ObjectShadowBlock(Block):
    OBJECT_SHADOWS: Define
    object_shadows: Sampler  # For each pixel, the shares of the sun and of the sky that objects hide.


class CascadeBlock(Block):
    SCATTER_SHADOWS: Define
    CASCADES: Define = 1
    CASCADE_DEPTH: Define = 16  # A map's depths span this many times its width.
    cascade_maps: ShadowSampler  # Side by side, the nearest first.
    cascade_placements: Annotated[Vec4, Array("CASCADES")]  # The middle in light space, and 1 / the width.
    cascade_texel: Float
    cascade_leak: Float  # The share of the sun that is left in a shadow.
    cascade_reach_per_m: Float  # Of the last.
    light_from_eye: Mat3


class TerrainShadows(Feature):
    """The shadows that the ground casts on everything."""

    @staticmethod
    def is_in(scene: Scene) -> bool:
        return scene.casts_shadows

    def draw_geometry(self) -> None:
        """The sweep goes on while the driver draws the ground. A single still waits until memory is freed."""
        if not self.frame.settings.is_last:
            self._add_maps()

    def prepare_lighting(self) -> None:
        if self.frame.settings.is_last:
            self._add_maps()

    def _add_maps(self) -> None:
        frame = self.frame
        if frame.settings.reads_shadows:
            on_cpu = bool(profile().SWEEP_ON_CPU)
            maps = frame.resources.get(ShadowMaps, frame.scene.terrain, frame.view.bend, on_cpu)
            frame.blocks.add(maps.update(frame.scene.sun, frame.view.eye, frame.nearest_ground_m))
            if frame.settings.is_last:  # The block keeps the texture.
                del maps
                frame.resources.discard(ShadowMaps)


def shadow_centre(terrain: Terrain, eye: np.ndarray) -> np.ndarray:
    """World x and y near the eye, which the windows follow. It moves in steps, so lit pages last a while."""
    step_m = _CENTRE_STEP * np.array(terrain.cell_size)
    return np.round(eye[:2] / step_m) * step_m


class ShadowMaps:
    """One texture: the whole terrain's map, with a window for each finer level beside it."""

    def __init__(self, terrain: Terrain, bend: float, on_cpu: bool) -> None:
        self.terrain, self._sweeper = terrain, (CpuSweeper if on_cpu else GpuSweeper)(terrain, bend)
        self._coarsest = terrain.pyramid.level_within(_WHOLE_POSTS)
        self._sun: Sun | None = None
        self._size = (0, 0)
        self._held: dict[int, ShadowWindow] = {}  # By level.
        self._placements = np.zeros((_MAX_LEVELS, 3))

    def update(self, sun: Sun, eye: np.ndarray, nearest_m: float) -> TerrainShadowBlock:
        """Bring the maps up to date for ground that is at least `nearest_m` from the eye."""
        terrain, reach_m = self.terrain, _SURE_REACH * min(self.terrain.cell_size)
        if sun != self._sun:
            self._start(sun)
        eye_post = np.array(terrain.post_at(*shadow_centre(terrain, eye)))
        levels = [level for level in reversed(range(self._coarsest)) if nearest_m < reach_m * 2**level]
        for level in levels:
            if (window := self._window_around(eye_post, level)) != self._held.get(level):
                self._fill(window)
        return TerrainShadowBlock(
            TERRAIN_SHADOWS=True,
            SHADOW_WINDOWS=bool(levels),
            shadow_map=self._texture,
            shadow_texel=1 / np.array(self._size),
            shadow_axes=self._sweep.axes,
            shadow_whole_placement=self._placements[self._coarsest],
            shadow_placements=self._placements,
            shadow_finest_level=min(levels, default=self._coarsest),
            shadow_whole_level=self._coarsest,
            shadow_reach_m=reach_m,
        )

    def _start(self, sun: Sun) -> None:
        self._sun, self._sweep = None, Sweep.along(sun.azimuth, sun.elevation, self.terrain.cell_size)
        rows, columns = self.terrain.pyramid.heights[self._coarsest].shape
        whole = ShadowWindow(self._coarsest, (0, 0), (columns, rows), (0, 0))
        (width, height), slot = (whole.turned_size(self._sweep) + 1).tolist(), _WINDOW_POSTS + 1
        size = width + slot * bool(self._coarsest), max(height, slot * self._coarsest)
        if size != self._size:
            self._size, self._texture = size, blank_texture(size, 2, "float32", bilinear=True)
        self._fill(whole)
        self._sun = sun

    def _window_around(self, eye_post: np.ndarray, level: int) -> ShadowWindow:
        posts, slot = np.array(self.terrain.pyramid.heights[level].shape[::-1]), _WINDOW_POSTS + 1
        middle = np.round(eye_post / (_WINDOW_STEP << level)).astype(int) * _WINDOW_STEP
        first = np.clip(middle - _WINDOW_POSTS // 2, 0, np.maximum(posts - _WINDOW_POSTS + 1, 0) // 2 * 2)
        size = np.minimum(posts - first, _WINDOW_POSTS)
        return ShadowWindow(level, tuple(first), tuple(size), (self._size[0] - slot, slot * level))

    def _fill(self, window: ShadowWindow) -> None:
        """The finer windows are then out of date, since their rims come from this one."""
        self._held = {level: held for level, held in self._held.items() if level > window.level}
        self._sweeper.fill(self._texture, self._sweep, window, self._held.get(window.level + 1))
        self._held[window.level], self._placements[window.level] = window, window.placement(self._sweep)


def whole_shadow_block(terrain: Terrain, sun: Sun, level: int) -> TerrainShadowBlock:
    """One level's shadows as a north-up map, with no windows."""
    rows, columns = terrain.pyramid.heights[level].shape
    sweep = Sweep.along(sun.azimuth, sun.elevation, terrain.cell_size)
    heights = sweep.turned(terrain.pyramid.known(level, (0, rows), (0, columns)))
    clearance = sweep.unturned(sweep.clearance(heights, 2**level, terrain.exaggeration))
    # Only the sign matters away from a shadow's edge, and equal values compress well.
    clearance[~pool(np.pad(clearance.imag <= 0, 1), 3, 1)] = 1 + 1j
    return TerrainShadowBlock(
        TERRAIN_SHADOWS=True,
        SHADOW_WINDOWS=False,
        shadow_map=TextureSource(lambda: np.dstack([clearance.real, clearance.imag])),
        shadow_texel=(1 / columns, 1 / rows),
        shadow_axes=np.eye(2),
        shadow_whole_placement=(0.5, 0.5, 0.5**level),
        shadow_placements=None,
        shadow_finest_level=level,
        shadow_whole_level=level,
        shadow_reach_m=0,
    )
