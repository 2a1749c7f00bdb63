"""Fill shadow maps with a parallel scan, so that a moving sun costs a GPU's host next to nothing."""

import math

import numpy as np

from hexterra.gpu.blocks import Block, Blocks, Define, Float, Int, IVec2, Mat2, Sampler, Vec2
from hexterra.gpu.drawing import draw_fullscreen
from hexterra.gpu.textures import Texture, blank_texture, target, texture_from
from hexterra.rendering.lighting.shadow_window import RIM_POSTS, ShadowWindow
from hexterra.terrain.analysis.shadows import OPEN_STEPS, Sweep
from hexterra.terrain.terrain import Terrain

_SCAN_ROWS = 8
_NO_GROUND_M = -1e30


class SweepBlock(Block):
    """See `Sweep`. Each pair is for the sun's top edge and its bottom edge."""

    sweep_size: IVec2  # The turned grid's columns and rows.
    sweep_drift: Float
    sweep_fall_m: Vec2  # For each row.
    sweep_open_m: Float


class SweptPostsBlock(Block):
    """Post t of the turned grid is texel (t - swept_first) * swept_axes of the heights."""

    SWEPT_RIM_POSTS: Define
    swept_heights: Sampler
    swept_exaggeration: Float
    swept_axes: Mat2
    swept_first: Vec2
    coarser_map: Sampler
    coarser_origin: Vec2  # Its texel under the turned grid's first post.


class ScanBlock(Block):
    SCAN_ROWS: Define = _SCAN_ROWS
    scan_ground: Sampler
    scan_tops: Sampler  # The highest ground on each ray, in this row and the `scan_stride` - 1 before it.
    scan_stride: Int
    scan_corner: IVec2  # Where the result starts in its texture.


class GpuSweeper:
    """The twin of `CpuSweeper`. shaders/lighting/sweep.glsl describes the passes."""

    def __init__(self, terrain: Terrain, bend: float) -> None:
        self._terrain, self._bend = terrain, bend
        self._heights: dict[int, tuple[tuple[int, int], Texture]] = {}  # For each level, from which post.
        self._scratch: dict[tuple[int, int], list[Texture]] = {}

    def fill(self, maps: Texture, sweep: Sweep, own: ShadowWindow, coarser: ShadowWindow | None) -> None:
        """Sweep one map. `coarser` was the last to be filled at the next level, if there is one."""
        (columns, rows), step_m = own.turned_size(sweep).tolist(), sweep.step_m * 2**own.level
        blocks = Blocks(
            SweepBlock(
                sweep_size=(columns, rows),
                sweep_drift=sweep.drift,
                sweep_fall_m=(sweep.slopes.real * step_m, sweep.slopes.imag * step_m),
                sweep_open_m=OPEN_STEPS * step_m,
            ),
            self._posts_block(maps, sweep, own, coarser),
        )
        ground, *spare = self._scratch_textures((columns + 1, rows))
        draw_fullscreen(target(ground), "lighting/sweep_ground.frag", blocks)
        tops, stride = ground, 1
        for number in range(math.ceil(math.log(rows, _SCAN_ROWS))):
            blocks.add(ScanBlock(scan_ground=ground, scan_tops=tops, scan_stride=stride, scan_corner=(0, 0)))
            tops, stride = spare[number % 2], stride * _SCAN_ROWS
            draw_fullscreen(target(tops), "lighting/sweep_scan.frag", blocks)
        blocks.add(ScanBlock(scan_ground=ground, scan_tops=tops, scan_stride=stride, scan_corner=own.corner))
        result = target(maps)
        result.viewport = *own.corner, columns + 1, rows + 1
        draw_fullscreen(result, "lighting/sweep_clearance.frag", blocks)

    def _posts_block(
        self, maps: Texture, sweep: Sweep, own: ShadowWindow, coarser: ShadowWindow | None
    ) -> SweptPostsBlock:
        if own.level not in self._heights or self._heights[own.level][0] != own.first:
            heights = np.fmax(own.heights(self._terrain, self._bend), _NO_GROUND_M, dtype=np.float32)
            self._heights[own.level] = own.first, texture_from(heights, bilinear=False)
        first = own.turned_first(sweep)
        return SweptPostsBlock(
            SWEPT_RIM_POSTS=RIM_POSTS if coarser else 0,
            swept_heights=self._heights[own.level][1],
            swept_exaggeration=self._terrain.exaggeration,
            swept_axes=sweep.axes,
            swept_first=first,
            coarser_map=maps,
            coarser_origin=coarser and (sweep.axes @ own.first - first) / 2 + coarser.placement(sweep)[:2],
        )

    def _scratch_textures(self, size: tuple[int, int]) -> list[Texture]:
        if size not in self._scratch:
            # The whole map's and a window's are kept.
            self._scratch = dict(list(self._scratch.items())[-1:])
            self._scratch[size] = [blank_texture(size, 2, "float32") for _ in range(3)]
        return self._scratch[size]
