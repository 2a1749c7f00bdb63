"""Fill shadow maps with NumPy's sweep."""

import numpy as np

from hexterra.gpu.textures import Texture, write
from hexterra.rendering.lighting.shadow_window import RIM_POSTS, ShadowWindow
from hexterra.terrain.analysis.shadows import Sweep
from hexterra.terrain.grids import refine, window
from hexterra.terrain.terrain import Terrain


class CpuSweeper:
    """For one terrain, on a planet with this curvature."""

    def __init__(self, terrain: Terrain, bend: float) -> None:
        self._terrain, self._bend = terrain, bend
        self._clearances: dict[int, np.ndarray] = {}  # North up, for each level's next finer window.
        self._has_swept = False
        self._kept: tuple[list[list[int]], np.ndarray] | None = None

    def fill(self, maps: Texture, sweep: Sweep, own: ShadowWindow, coarser: ShadowWindow | None) -> None:
        """Sweep one map. `coarser` was the last to be filled at the next level, if there is one."""
        heights = self._with_rim(sweep, own, coarser) if coarser else self._whole(sweep, own)
        (rows, columns), (left, top) = heights.shape, own.corner
        clearance = np.empty((rows, columns), np.complex64) if own.level else None
        last_column = np.empty((rows, 1, 2), np.float32)
        for start, strip in sweep.clearance_strips(heights, 1 << own.level, self._terrain.exaggeration):
            texels = strip.view(np.float32).reshape(-1, columns, 2)
            write(maps, texels, (left, top + start))
            last_column[start : start + len(strip)] = texels[:, -1:]
            if clearance is not None:
                clearance[start : start + len(strip)] = strip
        write(maps, texels[-1:], (left, top + rows))
        write(maps, last_column, (left + columns, top))
        if clearance is not None:
            self._clearances[own.level] = sweep.unturned(clearance)

    def _whole(self, sweep: Sweep, own: ShadowWindow) -> np.ndarray:
        """Once the sun has moved, these turned heights are kept for as long as it sweeps the same way."""
        self._clearances.clear()
        axes = sweep.axes.tolist()
        if self._kept and self._kept[0] == axes:
            return self._kept[1]
        heights = sweep.turned(own.heights(self._terrain, self._bend))
        if self._has_swept:
            heights = np.ascontiguousarray(heights)
            self._kept = axes, heights
        self._has_swept = True
        return heights

    def _with_rim(self, sweep: Sweep, own: ShadowWindow, coarser: ShadowWindow) -> np.ndarray:
        (columns, rows), (left, top) = own.size, np.array(own.first) // 2 - coarser.first
        spans = (top, top + rows // 2 + 1), (left, left + columns // 2 + 1)
        above = refine(window(self._clearances[coarser.level], *spans))[:rows, :columns]
        depth = np.minimum(np.ascontiguousarray(above).view(np.float32), 0).view(np.complex64)
        depth[RIM_POSTS:-RIM_POSTS, RIM_POSTS:-RIM_POSTS] = 0
        heights = own.heights(self._terrain, self._bend) * np.complex64(1 + 1j)
        heights -= depth / np.float32(self._terrain.exaggeration)
        return sweep.turned(heights)
