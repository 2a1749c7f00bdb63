"""Lines that follow the ground, with a level of detail for each of their points."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hexterra.terrain.overlay.lines import numbered_repeats

_LEVELS = 7  # Every 2^this-th point is always kept.
_FAR_M = 1e12


@dataclass(frozen=True, slots=True, eq=False)
class DrapedLines:
    """Lines end to end. They are cut into runs wherever there is no ground.

    Attributes:
        points: (3, N) world x, y and z.
        lines: The line that each point came from.
        runs: Each point's run. Two points in a row are joined if theirs is the same.
        along_m: How far along the map each point is, counting all the lines and none of the gaps.
        errors_m: How far the line would move, within `reaches_m` of each point, if that were left out.
        box: (2, 3) the lowest and the highest corner of a box around the points and their reaches.
    """

    points: np.ndarray
    lines: np.ndarray
    runs: np.ndarray
    along_m: np.ndarray
    errors_m: np.ndarray
    reaches_m: np.ndarray
    box: np.ndarray

    def needed(self, eye: np.ndarray | None, tolerance: float) -> np.ndarray:
        """Which points keep the error within `tolerance` times the distance from an eye, or times 1 m."""
        if eye is None:
            return self.errors_m > tolerance
        # Most points are not needed even at the box's nearest place, so their own distance is not worked out.
        is_needed = self.errors_m > tolerance * (float(np.linalg.norm(eye - eye.clip(*self.box))) or -1)
        left = np.flatnonzero(is_needed)
        distances_m = (
            np.linalg.norm(self.points.take(left, axis=1) - eye[:, None], axis=0) - self.reaches_m[left]
        )
        is_needed[left] = self.errors_m[left] > tolerance * distances_m
        return is_needed

    def segments(self, is_kept: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The indices of the starts and of the ends of the segments that join these points."""
        kept = np.flatnonzero(is_kept)
        is_joined = self.runs[kept[:-1]] == self.runs[kept[1:]]
        return kept[:-1][is_joined], kept[1:][is_joined]


def drape_lines(
    places: np.ndarray, lines: np.ndarray, step_m: float, surface_z: Callable[[np.ndarray], np.ndarray]
) -> DrapedLines:
    """Lay (N, 2) world places on a surface, with a point every `step_m` or so. `lines` numbers each one's."""
    steps = np.diff(places, axis=0, append=places[-1:])
    steps[np.diff(lines, append=-1) != 0] = 0
    lengths_m = np.hypot(*steps.T)
    cuts = (lengths_m / step_m).astype(int) + 1
    source, number = numbered_repeats(cuts)
    shares = number / cuts[source]
    places = places.take(source, axis=0) + steps.take(source, axis=0) * shares[:, None]
    along_m = (np.cumsum(lengths_m) - lengths_m)[source] + lengths_m[source] * shares
    z, lines = surface_z(places), lines[source].astype(np.int32)

    is_known = np.isfinite(z)
    runs = np.cumsum((np.diff(lines, prepend=-1) != 0) | ~is_known, dtype=np.int32)[is_known]
    points = np.vstack([places.T, z]).compress(is_known, axis=1)
    errors_m, reaches_m = _errors(points, runs)
    box = np.array(
        [(points - reaches_m).min(axis=1, initial=_FAR_M), (points + reaches_m).max(axis=1, initial=-_FAR_M)]
    )
    return DrapedLines(points, lines[is_known], runs, along_m[is_known], errors_m, reaches_m, box)


def _errors(points: np.ndarray, runs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each level keeps every other point of the one below. A point's error includes those under it."""
    counts = np.bincount(runs)
    number = numbered_repeats(counts)[1]
    left_over = counts[runs] - 1 - number
    errors_m, reaches_m = np.full(len(runs), np.inf, np.float32), np.zeros(len(runs), np.float32)
    below_m = np.zeros(len(runs), np.float32)  # The error of the span that starts at each point.
    for stride in 2 ** np.arange(_LEVELS):
        middle = np.flatnonzero(((number & (2 * stride - 1)) == stride) & (left_over > 0))
        start, end = middle - stride, middle + np.minimum(stride, left_over[middle])
        origins = points.take(start, axis=1)
        offsets, chords = (points.take(each, axis=1) - origins for each in (middle, end))
        shares = ((offsets * chords).sum(axis=0) / np.maximum((chords**2).sum(axis=0), 1e-12)).clip(0, 1)
        own_m = np.linalg.norm(offsets - shares * chords, axis=0)
        errors_m[middle] = below_m[start] = np.maximum(own_m, np.maximum(below_m[start], below_m[middle]))
        reaches_m[middle] = np.maximum(*np.linalg.norm([offsets, offsets - chords], axis=1))
    return errors_m, reaches_m
