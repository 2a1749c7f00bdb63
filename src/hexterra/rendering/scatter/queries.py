"""Whether points lie in scattered objects, so that cameras can keep out of them."""

from functools import lru_cache, partial

import numpy as np

from hexterra.gpu.device import run
from hexterra.rendering.scatter.placement import LEAN, SCALE, Objects, Placer
from hexterra.rendering.scatter.scene_scatters import SceneScatters
from hexterra.scene.scatter import MAX_SCATTERS, Scatter
from hexterra.scene.scene import Scene
from hexterra.scenery.variants import variants
from hexterra.terrain.grids import spans

_AT_ONCE = 256
_REACH_SIZES = 2  # However it leans, no part of an object is further than this from the ground at its foot.


def is_in_object(scene: Scene, points: np.ndarray, margin_m: float) -> np.ndarray:
    """Which of (N, 3) world points are within a margin of a tree, a shrub, a boulder or a scattered mesh.

    An object counts as all that it would sweep if it turned about its axis. So there is room under a crown.
    """
    found = np.zeros(len(points), bool)
    if solids := list(filter(_is_solid, scene.drawn_scatter)):
        x, y = np.clip(points[:, :2], *np.outer([-0.5, 0.5], scene.terrain.size)).T
        above_m = np.nan_to_num(points[:, 2] - scene.height_without_stones(x, y))
        low = np.flatnonzero(above_m < max(_reach_m(each, margin_m) for each in solids))
        for start, stop in spans(len(low), _AT_ONCE):
            found[low[start:stop]] = run(partial(_find, scene, points[low[start:stop]], margin_m))
    return found


def _is_solid(scatter: Scatter) -> bool:
    return scatter.shape is not None or scatter.kind != "grass"


def _reach_m(scatter: Scatter, margin_m: float) -> float:
    return _REACH_SIZES * scatter.size_m + margin_m


def _find(scene: Scene, points: np.ndarray, margin_m: float) -> np.ndarray:
    scatters = SceneScatters.for_query(scene)
    found = np.zeros(len(points), bool)
    for placer in scatters:
        if _is_solid(scatter := placer.scatter):
            tiles = [_tiles_around(placer, point, _reach_m(scatter, margin_m)) for point in points]
            scatters.objects(placer, np.unique(np.hstack(tiles), axis=1))  # Places them all in one pass.
            for number, (point, own) in enumerate(zip(points, tiles, strict=True)):
                found[number] |= _touches(scatter, scatters.objects(placer, own), point, margin_m)
    return found


def _tiles_around(placer: Placer, point: np.ndarray, reach_m: float) -> np.ndarray:
    """(2, N) columns and rows."""
    size_m = np.array(placer.terrain.size)
    corners_m = np.clip(point[:2] + size_m / 2 + [[-reach_m], [reach_m]], 0, size_m)
    first, last = (corners_m // placer.tile_m).astype(int)
    return np.indices(last - first + 1).reshape(2, -1) + first[:, None]


def _touches(scatter: Scatter, objects: Objects, point: np.ndarray, margin_m: float) -> bool:
    offsets_m, scales = point - objects.places, objects.records[:, SCALE]
    axes = np.insert(objects.records[:, LEAN], 2, 1, axis=1)
    along_m = (offsets_m * axes).sum(axis=1) / np.linalg.norm(axes, axis=1)
    aside_m = np.sqrt(np.maximum(np.square(offsets_m).sum(axis=1) - along_m**2, 0))
    bottom, top, radius = np.array([along_m + margin_m, along_m - margin_m, aside_m - margin_m]) / scales
    near = radius < scatter.traits.radius_m
    bottoms, tops, radii = _rings(scatter)
    return bool(((bottoms <= bottom[near]) & (tops >= top[near]) & (radii >= radius[near])).any())


@lru_cache(maxsize=MAX_SCATTERS)
def _rings(scatter: Scatter) -> np.ndarray:
    """(3, N, 1) each triangle's least and greatest height, and its greatest distance from the axis."""
    if scatter.shape is not None:
        corners = np.concatenate([patches.positions.reshape(-1, 3, 3) for patches in scatter.shape.patches])
    else:
        submeshes = [submesh for variant in variants(str(scatter.kind)) for submesh in variant.values()]
        corners = np.concatenate([submesh.vertices["position"][submesh.faces] for submesh in submeshes])
    x, y, z = corners.T
    return np.array([z.min(axis=0), z.max(axis=0), np.hypot(x, y).max(axis=0)])[..., None]
