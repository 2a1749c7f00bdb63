"""Find the objects that lie wholly behind what has been drawn so far.

After Greene et al. 1993, "Hierarchical Z-Buffer Visibility". Each level here has a window at every cell, so
four reads give the exact farthest depth in any rectangle of cells.
"""

import math

import numpy as np

from hexterra.rendering.scatter.placement import SCALE, Objects
from hexterra.rendering.view import View
from hexterra.scenery.kinds import Traits
from hexterra.terrain.grids import pool

_CELLS_ACROSS = 160


class DrawnDepths:
    """The farthest depth in each part of a perspective picture."""

    def __init__(self, view: View, depth_m: np.ndarray, margin_m: float = 0) -> None:
        """Only what lies `margin_m` beyond those depths counts as hidden."""
        self._view, self._cell_px = view, math.ceil(max(view.size) / _CELLS_ACROSS)
        margins = [(0, -side % self._cell_px) for side in depth_m.shape]
        cells = pool(np.pad(depth_m, margins) if np.any(margins) else depth_m, self._cell_px, self._cell_px)
        rows, columns = cells.shape
        # [i, j, row, column] is for the window of 2^i rows and 2^j columns that starts there.
        far = np.zeros((rows.bit_length(), columns.bit_length(), rows, columns), np.float32)
        self._farthest_m, far[0, 0] = far, cells + margin_m
        for j in range(1, far.shape[1]):
            half, count = 2 ** (j - 1), columns - 2**j + 1
            far[0, j, :, :count] = np.maximum(far[0, j - 1, :, :count], far[0, j - 1, :, half : half + count])
        for i in range(1, far.shape[0]):
            half, count = 2 ** (i - 1), rows - 2**i + 1
            np.maximum(far[i - 1, :, :count], far[i - 1, :, half : half + count], out=far[i, :, :count])

    def hides(self, boxes: np.ndarray) -> np.ndarray:
        """Whether each of (6, N) boxes, as `View.sees` takes them, is surely hidden."""
        view, bent = self._view, np.asarray(self._view.bent_boxes(boxes))
        axes = view.view_from_world.astype(np.float32)
        middles, halves = axes @ bent[:3], np.abs(axes) @ bent[3:]
        near_m, far_m = np.maximum([middles[2] - halves[2], middles[2] + halves[2]], np.float32(1e-9))
        windows = []
        for axis, count in ((1, self._farthest_m.shape[2]), (0, self._farthest_m.shape[3])):
            low, high = middles[axis] - halves[axis], middles[axis] + halves[axis]
            scale, centre = (float(each[axis] / self._cell_px) for each in (view.focal, view.centre))
            first, last = (
                (scale * slope + centre).clip(0, count - 1).astype(np.int32)
                for slope in (np.minimum(low / near_m, low / far_m), np.maximum(high / near_m, high / far_m))
            )
            level = np.log2((last - first + 1).astype(np.float32)).astype(np.int32)
            windows.append((level, first, last + 1 - (1 << level)))
        (i, *tops), (j, *lefts) = windows
        _, levels, rows, columns = self._farthest_m.shape
        corners = [((i * levels + j) * rows + top) * columns + left for top in tops for left in lefts]
        return near_m > self._farthest_m.take(corners).max(axis=0)


def picture_shares(objects: Objects, traits: Traits, view: View) -> np.ndarray:
    """About how much of the picture a rectangle around each object covers, seen from the side."""
    area_m2 = 2 * traits.radius_m * (traits.top_m - traits.bottom_m)
    scales = objects.records[:, SCALE] / np.maximum(objects.distances_m(), 1e-6)
    return np.minimum(np.square(scales) * (area_m2 * view.focal.prod() / math.prod(view.size)), 1)
