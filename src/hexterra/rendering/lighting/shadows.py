"""The terrain's shadows on the GPU: all of it at one level, and finer windows around the camera."""

from typing import Annotated, Any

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
from hexterra.gpu.textures import TextureSource, blank_texture, write
from hexterra.rendering.feature import Feature
from hexterra.scene.scene import Scene
from hexterra.scene.sun import Sun
from hexterra.terrain.analysis.shadows import Sweep
from hexterra.terrain.grids import pool, refine, window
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
    cascade_reach_per_m: Float  # Of the last.
    light_from_eye: Mat3


class TerrainShadows(Feature):
    """The shadows that the ground casts on everything."""

    @staticmethod
    def is_in(scene: Scene) -> bool:
        return scene.shadows and scene.sun.elevation > 0

    def prepare_lighting(self) -> None:
        frame = self.frame
        if frame.settings.reads_shadows:
            maps = frame.resources.get(ShadowMaps, frame.scene.terrain, frame.view.bend)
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

    def __init__(self, terrain: Terrain, bend: float = 0.0) -> None:
        self.terrain, self._bend = terrain, bend
        self._coarsest = terrain.pyramid.level_within(_WHOLE_POSTS)
        self._sun: Sun | None = None
        self._size = (0, 0)
        self._kept: tuple[list[list[int]], np.ndarray] | None = None
        # For each level: the first (column, row) that it holds, and the clearance from there, north up.
        self._held: dict[int, tuple[np.ndarray, Any]] = {}
        self._placements = np.zeros((_MAX_LEVELS, 3))

    def update(self, sun: Sun, eye: np.ndarray, nearest_m: float) -> TerrainShadowBlock:
        """Bring the maps up to date for ground that is at least `nearest_m` from the eye."""
        terrain, reach_m = self.terrain, _SURE_REACH * min(self.terrain.cell_size)
        if sun != self._sun:
            self._start(sun)
        eye_post = np.array(terrain.post_at(*shadow_centre(terrain, eye)))
        levels = [level for level in reversed(range(self._coarsest)) if nearest_m < reach_m * 2**level]
        for level in levels:
            middle = np.round(eye_post / (_WINDOW_STEP << level)).astype(int) * _WINDOW_STEP
            most = np.maximum(np.array(terrain.pyramid.heights[level].shape[::-1]) - _WINDOW_POSTS + 1, 0)
            first = np.clip(middle - _WINDOW_POSTS // 2, 0, most // 2 * 2)
            if level not in self._held or (self._held[level][0] != first).any():
                self._held = {coarser: held for coarser, held in self._held.items() if coarser > level}
                self._sweep_window(level, first)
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
        self._sweep = Sweep.along(sun.azimuth, sun.elevation, self.terrain.cell_size)
        whole = self._turned_whole()
        rows, columns = whole.shape
        # A texel of margin follows each map, for the filter to read at its far edges.
        slot = _WINDOW_POSTS + 1
        size = columns + 1 + slot * bool(self._coarsest), max(rows + 1, slot * self._coarsest)
        if size != self._size:
            self._size, self._texture = size, blank_texture(size, 2, "float32", bilinear=True)
        self._held = {}
        self._store(self._coarsest, np.zeros(2, int), whole, (0, 0))
        self._sun = sun

    def _turned_whole(self) -> np.ndarray:
        """Once the sun has moved, these heights are kept for as long as it sweeps the same way."""
        axes = self._sweep.axes.tolist()
        if self._kept and self._kept[0] == axes:
            return self._kept[1]
        rows, columns = self.terrain.pyramid.heights[self._coarsest].shape
        heights = self.terrain.pyramid.known(self._coarsest, (0, rows), (0, columns))
        heights = self._turned(heights, self._coarsest, np.zeros(2, int))
        if self._sun is not None:
            heights = np.ascontiguousarray(heights)
            self._kept = axes, heights
        return heights

    def _turned(self, heights: np.ndarray, level: int, first: np.ndarray) -> np.ndarray:
        if self._bend:
            heights = _on_planet(heights, self.terrain, self._bend, level, first)
        return self._sweep.turned(heights)

    def _sweep_window(self, level: int, first: np.ndarray) -> None:
        """Sweep a window whose rim is raised to the shadows that the coarser level casts into it."""
        shape = np.minimum(np.array(self.terrain.pyramid.heights[level].shape) - first[::-1], _WINDOW_POSTS)
        rows, columns = ((int(a), int(a + n)) for a, n in zip(first[::-1], shape, strict=True))
        heights = self.terrain.pyramid.known(level, rows, columns) * np.complex64(1 + 1j)
        coarser_first, coarser = self._held[level + 1]
        left, top = first // 2 - coarser_first
        above = refine(window(coarser, (top, top + shape[0] // 2 + 1), (left, left + shape[1] // 2 + 1)))
        depth = np.minimum(np.ascontiguousarray(above[: shape[0], : shape[1]]).view(np.float32), 0)
        depth[3:-3, 6:-6] = 0
        heights -= depth.view(np.complex64) / np.float32(self.terrain.exaggeration)
        slot = _WINDOW_POSTS + 1
        self._store(level, first, self._turned(heights, level, first), (self._size[0] - slot, slot * level))

    def _store(self, level: int, first: np.ndarray, heights: np.ndarray, corner: tuple[int, int]) -> None:
        """Sweep turned heights into the texture."""
        sweep, (rows, columns), (left, top) = self._sweep, heights.shape, corner
        held = np.empty((rows, columns), np.complex64) if level else None  # For the next finer window.
        last_column = np.empty((rows, 1, 2), np.float32)
        for start, strip in sweep.clearance_strips(heights, 1 << level, self.terrain.exaggeration):
            texels = strip.view(np.float32).reshape(-1, columns, 2)
            write(self._texture, texels, (left, top + start))
            last_column[start : start + len(strip)] = texels[:, -1:]
            if held is not None:
                held[start : start + len(strip)] = strip
        write(self._texture, texels[-1:], (left, top + rows))
        write(self._texture, last_column, (left + columns, top))
        self._held[level] = first, None if held is None else sweep.unturned(held)
        reversed_ends = np.array([columns - 1, rows - 1]) * (sweep.axes.sum(axis=1) < 0)
        self._placements[level] = [*(corner + reversed_ends - sweep.axes @ first + 0.5), 0.5**level]


def _on_planet(
    heights: np.ndarray, terrain: Terrain, bend: float, level: int, first: np.ndarray
) -> np.ndarray:
    """A window of heights that fall away from the terrain's centre, which is where the sun's angles hold."""
    columns, rows = (
        start + np.arange(count) for start, count in zip(first, heights.shape[::-1], strict=True)
    )
    scale = bend / terrain.exaggeration * (1 + 1j if np.iscomplexobj(heights) else 1)
    across, down = (
        (scale * m**2).astype(heights.dtype) for m in terrain.place_of(columns << level, rows << level)
    )
    lowered = heights - across
    lowered -= down[:, None]
    return lowered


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
