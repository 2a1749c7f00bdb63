"""The strongest rival: PyVista drawing one mesh that pydelatin has simplified to 2 px on screen.

pydelatin takes one vertical error in metres for the whole terrain, so that error is chosen for the path.

From the air, it starts at the height of 2 px at the nearest ground in view, which is safe, and is raised in
steps of 10% until four in a row fail. The rival gets the coarsest mesh that passed. A mesh passes if
PyVista's depth buffer, at every third pixel of the path's first and last frames, shows no ground more than
2 px from the true surface. So hidden ground and the frames between are not held against the rival, while
hexterra bounds its error in every frame. The search is not timed.

On the descent the nearest ground is metres away, and 2 px there is about a centimetre. pydelatin is tried on
nine windows at that error. If it keeps over 90% of their triangles, the rival gets the full mesh in strips,
which is as close as the posts allow and spares it the simplifying. The row says so.

The rival has sorted faces, normals from the full grid, one texture, one light, and no shadows, sky or haze.
hexterra has its default look. The terrain is not cropped or cut into tiles for either.

Preparation runs from the file to PyVista's mesh, or to hexterra's height pyramid and error tables with an
empty cache. It leaves out imports and the upload to the device, and is the median of three, taken in turns.
"""

import math
import statistics
from collections.abc import Iterator
from functools import partial
from itertools import product

from benchmarks.contenders import Hexterra, PyVista
from benchmarks.harness import Bench, Row, medians, time_ms
from benchmarks.race import frame_row, race
from benchmarks.terrains import EYE_LEVEL_M, FOV, Ground, View, ground

_PIXELS = 2.0
_RAISE = 1.1
_MISSES = 4
_WINDOW_POSTS = 129
_NEARLY_FULL = 0.9
_DESCENT_FRAMES = 24


def descent(terrain_file: Ground) -> list[View]:
    """From the usual view, a tenth of the width north and down to eye level, ending with a level gaze."""
    import numpy as np

    import hexterra as ht

    terrain, (start, target) = ht.Terrain.open(terrain_file.path), np.array(terrain_file.view())
    along = np.linspace(0, 1, _DESCENT_FRAMES + 1)
    eyes = start + np.outer(1 - (1 - along) ** 3, [0, 0.1 * terrain_file.width_m, 0])
    ground_m = terrain.height_at(*eyes.T[:2])
    eyes[:, 2] = ground_m + np.geomspace(start[2] - ground_m[0], EYE_LEVEL_M, len(along))
    targets = eyes + (target - start) * (1 - np.outer(along, [0, 0, 1]))
    return [(tuple(eye), tuple(ahead)) for eye, ahead in zip(eyes.tolist(), targets.tolist(), strict=True)]


def safe_error_m(terrain_file: Ground, size: tuple[int, int], views: list[View]) -> float:
    """What 2 px span at the nearest ground in any of the views."""
    ours, nearest_m = Hexterra(terrain_file, size), math.inf
    for view in views:
        ours.draw(view)
        nearest_m = min(nearest_m, float(ours.frame.depth.min()))
    return _PIXELS * nearest_m * 2 * math.tan(math.radians(FOV) / 2) / size[1]


def loosest_error_m(terrain_file: Ground, size: tuple[int, int], views: list[View], error_m: float) -> float:
    """The highest step up from `error_m` at which the rival's pictures are measured to hold 2 px."""
    from types import SimpleNamespace

    import hexterra as ht
    from tests.drawn import error_px, seen_points

    terrain = ht.Terrain.open(terrain_file.path)

    def holds(rival: PyVista, view: View) -> bool:
        rival.draw(view)
        points, step_m = seen_points(SimpleNamespace(depth=rival.depth_m(), camera=ht.Camera(*view, FOV)))
        return error_px(terrain, points[::3], step_m[::3], least_px=_PIXELS) <= _PIXELS

    tried_m, misses = error_m, 0
    while misses < _MISSES and tried_m < terrain_file.width_m:
        tried_m *= _RAISE
        rival = PyVista(terrain_file, size, max_error_m=tried_m)
        error_m, misses = (tried_m, 0) if all(holds(rival, view) for view in views) else (error_m, misses + 1)
    return error_m


def share_kept(terrain_file: Ground, error_m: float) -> float:
    """The share of the full mesh's triangles that pydelatin keeps, over nine windows."""
    import numpy as np
    from pydelatin import Delatin

    from benchmarks.peer_meshes import read_heights

    windows = np.lib.stride_tricks.sliding_window_view(read_heights(terrain_file), (_WINDOW_POSTS,) * 2)
    corners = product(*(np.linspace(0, side - 1, 3, dtype=int) for side in windows.shape[:2]))
    kept = [len(Delatin(windows[corner], max_error=error_m).triangles) for corner in corners]
    return statistics.mean(kept) / (2 * (_WINDOW_POSTS - 1) ** 2)


def prepare_hexterra_ms(terrain_file: Ground) -> float:
    import rasterio  # noqa: F401

    from hexterra import Terrain

    return time_ms(lambda: Terrain.open(terrain_file.path).error_pyramid)


def prepare_rival_ms(terrain_file: Ground, errors_m: list[float | None]) -> list[float]:
    import pydelatin  # noqa: F401

    from benchmarks.peer_meshes import peer_mesh

    return [time_ms(peer_mesh, terrain_file, error_m) for error_m in errors_m]


def rows(bench: Bench) -> Iterator[Row]:
    terrain, size = ground(bench, "everest.tif", 2049), bench.size
    with bench.process() as call:
        air, down = terrain.flight(bench.frames), call(descent, terrain)
        air_m, down_m = (call(safe_error_m, terrain, size, views) for views in (air[::10], down[::-3]))
    with bench.process() as call:
        air_m = call(loosest_error_m, terrain, size, [air[0], air[-1]], air_m)
        kept = call(share_kept, terrain, down_m)

    rivals = [(f"PyVista, simplified to {error_m:.3g} m", error_m) for error_m in (air_m, down_m)]
    if kept > _NEARLY_FULL:
        rivals[1] = f"PyVista, full mesh: {down_m:.2g} m would keep {kept:.0%} of it", None
    our_ms, *their_ms = medians(
        [
            bench.run(prepare_hexterra_ms, terrain, caches=f"prepare-{run}"),
            *bench.run(prepare_rival_ms, terrain, [error_m for _, error_m in rivals]),
        ]
        for run in range(3)
    )
    paths = ("air", "from the air", air), ("descent", "air to eye level", down)
    for (label, way, views), (against, error_m), ms in zip(paths, rivals, their_ms, strict=True):
        pair = {
            "hexterra": partial(Hexterra, terrain, size),
            "pyvista": partial(PyVista, terrain, size, max_error_m=error_m),
        }
        results = race(bench, f"simplified-{label}", pair, views)
        yield frame_row(f"Frame, {way}", terrain.name, against, *results)
        yield Row(f"Preparation, {way}", terrain.name, against, (our_ms, ms), "ms")
