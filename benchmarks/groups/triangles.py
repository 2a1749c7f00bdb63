"""`ErrorLod` against the `DistanceLod` with the fewest triangles that has no greater worst error.

The error is the distance, in pixels, from the point that a pixel shows to the true surface, over every
third pixel that shows ground. The group runs only when named.
"""

import math
from collections.abc import Iterator
from statistics import geometric_mean

from benchmarks.harness import Bench, Row
from benchmarks.terrains import FOV, Ground, ground

_FILES = ("everest.tif", "N27E086.hgt", "greenriver.tif")
_FALLS = (16, 8, 4, 2, 1)  # The greatest factor over the least.
_BISECTIONS = 6
_PARTS = 8  # Pixels are checked in parts, so that a coarse mesh is soon refused.


def compare(terrain_file: Ground, size: tuple[int, int]) -> tuple[int, int, float]:
    """Both rules' triangles, and the worst error that they are held to."""
    import hexterra as ht
    from tests.drawn import bare, error_px, seen_points

    terrain, camera = ht.Terrain.open(terrain_file.path), ht.Camera(*terrain_file.view(), FOV)
    scene, renderer = bare(terrain, curvature=False), ht.Renderer(size)

    def errors_px(frame: ht.Frame, least_px: float) -> Iterator[float]:
        points, step_m = seen_points(frame)
        for part in (slice(3 * first, None, 3 * _PARTS) for first in range(_PARTS)):
            yield error_px(terrain, points[part], step_m[part], least_px=least_px)

    ours = renderer.render(scene, camera, show="albedo")
    worst_px = max(errors_px(ours, 0.5))
    distances_m = ((seen_points(ours)[0] - camera.eye) ** 2).sum(axis=1) ** 0.5
    near_m, far_m, fewest = distances_m.min(), distances_m.max(), math.inf
    for fall in _FALLS:
        for reach in (1, 0.5) if fall > 1 else (1,):
            # Segments across the whole terrain, at the greatest factor.
            coarse, fine = 40, min(4 * max(terrain.shape), 256 * 64)
            for _ in range(_BISECTIONS):
                segments = math.sqrt(coarse * fine)
                grid = min(max(math.ceil(segments / 32), 20), 256)
                factor, end_m = segments / grid, near_m + reach * (far_m - near_m)
                renderer.lod = ht.DistanceLod(near_m, end_m, max(factor / fall, 1), factor, grid)
                frame = renderer.render(scene, camera, show="albedo")
                if frame.triangles < fewest and any(error > worst_px for error in errors_px(frame, worst_px)):
                    coarse = segments
                else:
                    fine, fewest = segments, min(fewest, frame.triangles)
    return ours.triangles, fewest, worst_px


def rows(bench: Bench) -> Iterator[Row]:
    counts = []
    for file in _FILES:
        terrain = ground(bench, file)
        ours, theirs, worst_px = bench.run(compare, terrain, bench.size)
        counts.append((ours, theirs))
        yield Row(f"Triangles at {worst_px:.2f} px", terrain.name, "tuned DistanceLod", counts[-1], "")
    ours, theirs = map(geometric_mean, zip(*counts, strict=True))
    yield Row("Triangles", "geometric mean of those", "tuned DistanceLod", (ours, theirs), "")
