"""The curvature of the land around each post, which ambient occlusion and ground cover follow."""

from dataclasses import dataclass

import numpy as np

from hexterra.terrain.grids import pool, refine
from hexterra.terrain.pyramid.storage import CURVATURE
from hexterra.terrain.terrain import Terrain

_MOST_POSTS = 800 * 800
_OCTAVES = 6
_GULLY_M = 90.0  # The width of the hollows that hold snow and stay green.


@dataclass(frozen=True, slots=True)
class _Curvature:
    level: int
    values: np.ndarray


def curvature_map(terrain: Terrain) -> tuple[int, np.ndarray]:
    """What `_measure` gives, from the cache if the terrain is there."""
    land = terrain.storage.get(
        _Curvature, CURVATURE, lambda _: _Curvature(*_measure(terrain)), terrain.exaggeration
    )
    return land.level, land.values


def _measure(terrain: Terrain) -> tuple[int, np.ndarray]:
    """A level of the pyramid, and (rows, columns, 2) for its posts: concavity, and convexity.

    Both compare the height with its blurs, as a slope. The first sums every radius and is never
    negative; the second has the scale of a gully.
    """
    level = terrain.pyramid.level_within(_MOST_POSTS)
    heights = np.asarray(terrain.pyramid.heights[level]) * np.float32(terrain.exaggeration)
    spacing_m = float(np.sqrt(np.prod(terrain.cell_size))) * 2**level
    gully_m = float(np.clip(min(_GULLY_M, max(terrain.size) / 150), spacing_m, 8 * spacing_m))

    blurs = [heights]
    for _ in range(_OCTAVES):
        blurs.append(_halved(blurs[-1]))
    concavity, convexity = np.zeros((2, *blurs[-1].shape), np.float32)
    above = blurs[-1]
    for octave in reversed(range(_OCTAVES)):
        rows, columns = blurs[octave].shape
        concavity, convexity, above = (
            refine(part)[:rows, :columns] for part in (concavity, convexity, above)
        )
        radius_m = spacing_m * 2**octave
        rise = (blurs[octave] - above) / radius_m
        concavity = concavity - rise
        convexity = convexity + rise * max(1 - abs(np.log2(radius_m / gully_m)) / 2, 0) / 2
        above = blurs[octave]
    return level, np.dstack([np.maximum(concavity, 0), convexity]).astype(np.float32)


def _halved(heights: np.ndarray) -> np.ndarray:
    """Every other post of a binomial blur. A plane stays a plane, up to the edges."""
    rows, columns = heights.shape
    padded = np.pad(heights, [(2, 3 - rows % 2), (2, 3 - columns % 2)], "reflect", reflect_type="odd")
    for step in (1, 1, 1, 2):
        padded = pool(padded, 2, step, np.add)
    return padded / 256
