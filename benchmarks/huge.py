"""Measure a terrain of a billion posts: `python benchmarks/huge.py FOLDER`.

It writes synthetic GeoTIFFs, their cache and some pictures in FOLDER, which needs 16 GB free, and deletes
all but the pictures. Each figure comes from a fresh process. Linux and macOS only.
"""

import argparse
import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import hexterra as ht

WIDTH_M = 32768
_BASE_POSTS = 1025
_STEP_M = 0.1
_STRIP_ROWS = 256
_NOISE = np.random.default_rng(5).standard_normal((1021, 1031), np.float32)
_ROUGHNESS = 0.07  # Metres of random height for each metre between posts.
_FLIGHT_FRAMES = 120


def write_terrain(path: Path, posts: int) -> None:
    """The built-in landscape, 33 km wide, with noise added at each halving of its cells.

    Sides are 2ⁿ or 2ⁿ + 1, from 2048 up. Each is the same land, sampled more finely.
    """
    import rasterio

    base = ht.generate().heights
    base = np.pad((base - base.min()) * np.float32(1.6), 4, "reflect", reflect_type="odd")
    halvings = round(np.log2(posts / _BASE_POSTS))
    cell_m = WIDTH_M / ((_BASE_POSTS - 1) << halvings)
    profile = {"driver": "GTiff", "width": posts, "height": posts, "count": 1, "dtype": "int16"}
    profile |= {"crs": "EPSG:32632", "transform": rasterio.Affine(cell_m, 0, 483_600, 0, -cell_m, 5_150_000)}
    profile |= {"tiled": True, "compress": "deflate", "predictor": 2, "zlevel": 1, "bigtiff": "if_safer"}
    with rasterio.Env(GDAL_CACHEMAX=2**26), rasterio.open(path, "w", num_threads=2, **profile) as file:
        file.scales, file.offsets = [_STEP_M], [3400.0]
        for start in range(0, posts, _STRIP_ROWS):
            stop = min(start + _STRIP_ROWS, posts)
            steps = _rows(base, halvings, start, stop)[:, 4 : posts + 4] / _STEP_M - 25_000
            file.write(np.rint(steps).astype(np.int16), 1, window=((start, stop), (0, posts)))


def _rows(base: np.ndarray, halvings: int, start: int, stop: int) -> np.ndarray:
    """Rows of the land after some halvings, with four spare columns on each side."""
    if not halvings:
        return base[start + 4 : stop + 4]
    first = start // 2 - 1
    heights = _doubled(_doubled(_rows(base, halvings - 1, first, stop // 2 + 3).T).T)
    heights = heights[start % 2 :][: stop - start, 2:-2]
    noise = _NOISE.take(np.arange(start, stop) + 97 * halvings, 0, mode="wrap")
    noise = noise[:, np.arange(heights.shape[1]) % noise.shape[1]]
    return heights + noise * np.float32(_ROUGHNESS * WIDTH_M / ((_BASE_POSTS - 1) << halvings) / 2)


def _doubled(rows: np.ndarray) -> np.ndarray:
    """All but the outermost rows, with a cubic's midpoint between each two."""
    fine = np.empty_like(rows, shape=(2 * len(rows) - 5, rows.shape[1]))
    fine[::2], fine[1::2] = rows[1:-1], (9 * (rows[1:-2] + rows[2:-1]) - rows[:-3] - rows[3:]) / 16
    return fine


def _standing(terrain: ht.Terrain, x: float, y: float, above_m: float = 2.0) -> ht.Camera:
    z = terrain.height_at(x, y) + above_m
    return ht.Camera((x, y, z), (x + 1000, y + 5000, z + 1000))


def _cameras(terrain: ht.Terrain) -> dict[str, ht.Camera]:
    (low, top), width = terrain.height_range, terrain.size[0]
    eye = np.array([-0.05 * width, -0.42 * width, top + 0.035 * width])
    ahead = np.array([0.05 * width, 0.35 * width, -0.035 * width - 0.55 * (top - low)])
    return {
        "eye": _standing(terrain, -2000, -9000),
        "air": ht.Camera(eye, eye + ahead),
        "top": ht.Camera((0, 0, top + width), (0, 0, 0)),
    }


def _timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def prepare(path: Path) -> dict[str, float]:
    """Build the cache."""
    import rasterio  # noqa: F401  Its import is not part of the work that grows.

    start = time.process_time()
    return {"prepare_s": _timed(lambda: ht.Terrain.open(path).survey), "cpu_s": time.process_time() - start}


def cold_still(path: Path) -> dict[str, float]:
    """From an empty cache to a supersampled picture from eye level, which takes the most memory."""
    figures, terrain = prepare(path), ht.Terrain.open(path)
    ht.render(terrain, _cameras(terrain)["eye"])
    return figures


def first_picture(path: Path) -> dict[str, float]:
    """Open the terrain, and draw it once from eye level."""
    terrain = ht.Terrain.open(path)
    with ht.Renderer() as renderer:
        renderer.render(ht.Scene(terrain), _cameras(terrain)["eye"])
    return {}


def frames(path: Path) -> dict[str, float]:
    """Time warm frames from each camera, then fly low from corner to corner."""
    terrain, figures = ht.Terrain.open(path), {}
    scene = ht.Scene(terrain)
    with ht.Renderer() as renderer:
        for name, camera in _cameras(terrain).items():
            frame = renderer.render(scene, camera)
            frame.save(path.parent.parent / f"{path.stem}-{name}.png")
            times = [_timed(lambda at=camera: renderer.render(scene, at)) for _ in range(9)]
            figures |= {f"{name}_ms": 1000 * statistics.median(times), f"{name}_triangles": frame.triangles}
        route = np.linspace(-0.48, 0.48, _FLIGHT_FRAMES) * WIDTH_M
        times = [_timed(lambda at=at: renderer.render(scene, _standing(terrain, at, at, 30))) for at in route]
    return figures | {"flight_ms": 1000 * statistics.median(times)}


_STAGES = {stage.__name__: stage for stage in (prepare, cold_still, first_picture, frames)}


def _peak_mb() -> float:
    if sys.platform == "linux":  # getrusage would count the parent's memory, from before the exec.
        return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def measure(folder: Path, posts: int = 32768) -> dict[int, dict[str, dict[str, Any]]]:
    """The figures of each stage, for each size of terrain. They are printed as they come."""
    folder.mkdir(parents=True, exist_ok=True)
    if shutil.disk_usage(folder).free < 15 * posts**2:
        raise SystemExit(f"{folder} needs {15 * posts**2 / 1e9:.0f} GB free.")
    results: dict[int, dict[str, dict[str, Any]]] = {}
    with tempfile.TemporaryDirectory(dir=folder) as work:
        for side in sorted({2049, 4097, 8193, posts}):
            settings = os.environ | {"HEXTERRA_CACHE": f"{work}/{side}", "HEXTERRA_CACHE_GB": "100"}
            write_terrain(path := Path(work, f"{side}.tif"), side)
            is_drawn = side in (2049, posts)
            for stage in ("cold_still", "first_picture", "frames") if is_drawn else ("prepare",):
                start = time.perf_counter()
                output = subprocess.check_output(
                    [sys.executable, __file__, path, "--stage", stage], env=settings
                )
                figures = json.loads(output) | {"process_s": time.perf_counter() - start}
                results.setdefault(side, {})[stage] = figures
                print(f"{side}² {stage}:", ", ".join(f"{k} {v:.6g}" for k, v in figures.items()), flush=True)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--posts", type=int, default=32768, choices=[4097, 8193, 16384, 32768])
    parser.add_argument("--stage", choices=_STAGES, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.stage:
        print(json.dumps(_STAGES[arguments.stage](arguments.folder) | {"peak_mb": _peak_mb()}))
        return
    results = measure(arguments.folder, arguments.posts)
    small, huge = (results[side]["frames"] for side in (2049, arguments.posts))
    for name in ("eye", "air", "top"):
        print(f"A warm frame, {name}: {huge[f'{name}_ms'] / small[f'{name}_ms']:.2f}× that of 2049²")
    for side, stages in results.items():
        seconds = (stages.get("prepare") or stages["cold_still"])["prepare_s"]
        print(f"Preparing {side}²: {seconds / side**2 * 1e9:.0f} ns a post")


if __name__ == "__main__":
    main()
