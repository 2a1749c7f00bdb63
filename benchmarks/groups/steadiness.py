"""How steady a slow approach is. It runs only when named."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from benchmarks.harness import Bench, Row
from benchmarks.terrains import FOV, Ground, ground

if TYPE_CHECKING:
    import hexterra as ht

_STEP = 0.998  # Each frame of the approach is this share of the last one's distance.


def _approach(bench: Bench, terrain_file: Ground) -> "tuple[ht.Scene, list[ht.Camera]]":
    """Toward the summit, from a quarter of the terrain's width."""
    import numpy as np

    import hexterra as ht
    from hexterra.terrain.analysis.lookups import summit

    terrain = ht.Terrain.open(terrain_file.path)
    top = summit(terrain, 0.6)
    away = np.array([-0.1, -0.22, 0.05]) * terrain_file.width_m
    return ht.Scene(terrain, detail=0, curvature=False), [
        ht.Camera(top + away * _STEP**n, top, FOV) for n in range(4 if bench.small else 60)
    ]


def _world(frame: "ht.Frame") -> Any:
    import numpy as np

    matrix, rotation, _ = frame.camera.to_opencv(frame.depth.shape[::-1])
    pixels = np.dstack([*np.indices(frame.depth.shape)[::-1], np.ones(frame.depth.shape)])
    depth_m = np.where(np.isfinite(frame.depth), frame.depth, np.nan)
    return (pixels @ np.linalg.inv(matrix).T * depth_m[..., None]) @ rotation + frame.camera.eye


def _pixels(camera: "ht.Camera", size: tuple[int, int], points: Any) -> Any:
    """(..., 2) columns and rows; NaN outside the picture."""
    import numpy as np

    matrix, rotation, translation = camera.to_opencv(size)
    scaled = (points @ rotation.T + translation) @ matrix.T
    pixels = scaled[..., :2] / scaled[..., 2:]
    inside = ((pixels >= 0) & (pixels < np.subtract(size, 1))).all(axis=-1) & (scaled[..., 2] > 0)
    return np.where(inside[..., None], pixels, np.nan)


def pop_px(bench: Bench, terrain_file: Ground) -> tuple[float, float]:
    """The most pixels that the mesh moves between frames: along its normal, and up or down.

    Each frame's mesh is mapped from straight above, so hidden ground counts too.
    """
    import numpy as np

    import hexterra as ht

    scene, cameras = _approach(bench, terrain_file)
    scene, worst = replace(scene, layers=scene.layers[:1]), np.zeros(2)
    middle, span_m = np.add(cameras[0].eye, cameras[0].target) / 2, 0.35 * terrain_file.width_m
    above = ht.Camera(
        (*middle[:2], terrain_file.height_range[1] + 10), (*middle[:2], -1e5), ortho_height=span_m
    )
    right, down = np.meshgrid(*((np.arange(n) + 0.5 - n / 2) * span_m / bench.size[1] for n in bench.size))
    with ht.Renderer(bench.size) as renderer:
        depths = (renderer.render(scene, above, show="albedo", lod_camera=c).depth for c in cameras)
        for camera, pair in zip(cameras[1:], pairwise(depths), strict=True):
            before, after = (above.eye[2] - np.where(np.isfinite(depth), depth, np.nan) for depth in pair)
            points = np.dstack([middle[0] + right, middle[1] - down, after])
            pixels = _pixels(camera, bench.size, points)
            vertical = np.linalg.norm(
                _pixels(camera, bench.size, points - (after - before)[..., None] * (0, 0, 1)) - pixels, axis=2
            )
            pixel_m = (points - camera.eye) @ camera.axes[2] / camera.to_opencv(bench.size)[0][1, 1]
            slope = np.hypot(*np.gradient(after, span_m / bench.size[1]))
            normal = abs(after - before) / np.hypot(1, slope) / pixel_m
            worst = np.maximum(
                worst, [np.nanmax(moved[np.isfinite(vertical)]) for moved in (normal, vertical)]
            )
    return worst[0], worst[1]


def shimmer(bench: Bench, terrain_file: Ground, supersample: int) -> float:
    """The root mean square change in green, from one frame to the next, at the same points of far ground."""
    import numpy as np

    import hexterra as ht

    scene, cameras = _approach(bench, terrain_file)
    changes = []
    with ht.Renderer(bench.size, supersample=supersample) as renderer:
        for before, after in pairwise(renderer.render(scene, camera) for camera in cameras[:8]):
            pixels = _pixels(after.camera, bench.size, _world(before))
            far = np.isfinite(pixels[..., 0]) & (
                before.depth > np.median(before.depth[before.depth < np.inf])
            )
            (column, row), (u, v) = pixels[far].astype(int).T, (pixels[far] % 1).T
            green = after.color[..., 1]
            upper, lower = (green[r, column] * (1 - u) + green[r, column + 1] * u for r in (row, row + 1))
            changes.append(upper * (1 - v) + lower * v - before.color[far, 1])
    return float(np.sqrt(np.mean(np.concatenate(changes) ** 2)))


def rows(bench: Bench) -> Iterator[Row]:
    terrain = ground(bench, "everest.tif")
    for way, pixels in zip(("along the normal", "vertical"), bench.run(pop_px, bench, terrain), strict=True):
        yield Row(f"Worst pop on a slow approach, {way}", terrain.name, "one pixel", (pixels, 1), "px")
    levels = bench.run(shimmer, bench, terrain, 1), bench.run(shimmer, bench, terrain, 3)
    yield Row("Shimmer on a slow approach", terrain.name, "3 × 3 samples", levels, "of 255")
