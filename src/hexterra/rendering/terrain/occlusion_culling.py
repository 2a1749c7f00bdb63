"""Find ground that lies behind nearer ground, from the horizon that each bearing has reached so far."""

import numpy as np

_BEARINGS, _RINGS = 256, 96


def hidden_boxes(boxes: np.ndarray, is_holed: np.ndarray) -> np.ndarray:
    """Which of these boxes of ground, given from an eye above it, are surely hidden by the others.

    A ray through a hole may come out beyond a ridge, so a box must also lie below the holes in sight.
    """
    centre, half = boxes[:3], boxes[3:]
    near_m = np.hypot(*np.maximum(np.abs(centre[:2]) - half[:2], 0))
    apart = np.flatnonzero(near_m > 1e-3)  # The box under the eye has no bearing.
    hidden = np.zeros(len(near_m), bool)
    if len(apart) < 2 or is_holed[near_m <= 1e-3].any():
        return hidden
    (x, y, z), half, near_m = centre[:, apart], half[:, apart], near_m[apart]
    far_m = np.hypot(np.abs(x) + half[0], np.abs(y) + half[1])
    # The least slope from the eye that each box blocks, and the greatest at which it can be seen.
    floor = np.minimum((z - half[2]) / near_m, (z - half[2]) / far_m)
    ceiling = np.maximum((z + half[2]) / near_m, (z + half[2]) / far_m)

    middle = x + 1j * y
    corners = middle + np.array([[1], [1], [-1], [-1]]) * half[0] + np.array([[1j], [-1j]] * 2) * half[1]
    bearings = np.angle(middle * (middle / far_m).sum().conjugate()) + np.angle(corners * middle.conjugate())
    left, right = bearings.min(axis=0), bearings.max(axis=0)
    left, right = (np.array([left, right]) - left.min()) * ((_BEARINGS - 0.01) / (right.max() - left.min()))
    start, end = np.log(np.array([near_m, far_m]) / near_m.min())
    start, end = (np.array([start, end]) * ((_RINGS - 1.01) / end.max())).astype(int)

    # A box raises the horizon of the bearings that it wholly covers, in the rings wholly beyond it.
    cells, counts = _runs((end + 1) * _BEARINGS, np.ceil(left), np.floor(right))
    horizon = _highest_so_far(cells, floor.repeat(counts))
    cells, counts = _runs(start * _BEARINGS, np.floor(left), np.floor(right) + 1)
    firsts = np.cumsum(counts) - counts
    is_behind = np.minimum.reduceat(horizon[cells], firsts) > ceiling
    if (is_open := is_holed[apart] & ~is_behind).any():
        lowest_hole = -_highest_so_far(cells[is_open.repeat(counts)], -floor[is_open].repeat(counts[is_open]))
        far_cells = cells + _BEARINGS * (end - start).repeat(counts)
        is_behind &= np.minimum.reduceat(lowest_hole[far_cells], firsts) > ceiling
    hidden[apart] = is_behind
    return hidden


def _highest_so_far(cells: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """For every cell, the greatest of these cells' slopes on its bearing, in its ring or a nearer one."""
    highest = np.full(_RINGS * _BEARINGS, -np.inf, slopes.dtype)
    np.maximum.at(highest, cells, slopes)
    rings, step = highest.reshape(_RINGS, _BEARINGS), 1
    while step < _RINGS:  # A running maximum, in doubling steps. `np.maximum.accumulate` is much slower.
        rings[step:] = np.maximum(rings[step:], rings[:-step])
        step *= 2
    return highest


def _runs(offsets: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every `offset + range(start, stop)`, one after another, and each one's length."""
    counts = np.maximum(stops - starts, 0).astype(int)
    firsts = offsets + starts.astype(int) - (np.cumsum(counts) - counts)
    return firsts.repeat(counts) + np.arange(counts.sum()), counts
