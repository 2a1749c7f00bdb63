"""A terrain of a billion posts, against the same land at 2049². It runs only when named.

The temporary folder, which TMPDIR chooses, needs 16 GB free. Each stage has a fresh process.
"""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from benchmarks.harness import Bench, Row, medians_ms, peak_mb, time_ms
from benchmarks.terrains import Ground

if TYPE_CHECKING:
    import hexterra as ht

_BYTES_A_POST = 15
_FLIGHT_FRAMES = 120


def write(path: Path, posts: int) -> None:
    from benchmarks.huge_terrain import write_terrain

    write_terrain(path, posts)


def _standing(terrain: "ht.Terrain", x: float, y: float, above_m: float = 2.0) -> "ht.Camera":
    import hexterra as ht

    z = terrain.height_at(x, y) + above_m
    return ht.Camera((x, y, z), (x + 1000, y + 5000, z + 1000))


def _cameras(terrain: "ht.Terrain") -> "dict[str, ht.Camera]":
    import hexterra as ht

    top, width = terrain.height_range[1], terrain.size[0]
    return {
        "eye level": _standing(terrain, -2000, -9000),
        "from the air": ht.Camera(*Ground("", Path(), terrain.cell_size, width, terrain.height_range).view()),
        "from above": ht.Camera((0, 0, top + width), (0, 0, 0)),
    }


def cold_still(path: Path, size: tuple[int, int]) -> tuple[float, float]:
    """Seconds to prepare, and the peak memory with a supersampled picture from eye level."""
    import rasterio  # noqa: F401  Its import is not part of the work that grows.

    from hexterra import Terrain, render

    seconds, terrain = time_ms(lambda: Terrain.open(path).error_pyramid) / 1000, Terrain.open(path)
    render(terrain, _cameras(terrain)["eye level"], size=size)
    return seconds, peak_mb()


def first_picture(path: Path, size: tuple[int, int]) -> None:
    import hexterra as ht

    terrain = ht.Terrain.open(path)
    ht.render(terrain, _cameras(terrain)["eye level"], size=size, supersample=1)


def frames(bench: Bench, paths: list[Path]) -> dict[str, tuple[tuple[float, ...], tuple[int, ...]]]:
    """Milliseconds and triangles, in turns: warm frames from each camera, then low from corner to corner."""
    import numpy as np

    import hexterra as ht
    from benchmarks.huge_terrain import WIDTH_M

    sides = [(ht.Renderer(bench.size), ht.Scene(ht.Terrain.open(path))) for path in paths]

    def still(renderer: ht.Renderer, scene: ht.Scene, name: str) -> ht.Frame:
        return renderer.render(scene, _cameras(scene.terrain)[name])

    def flying(renderer: ht.Renderer, scene: ht.Scene, along_m: float) -> None:
        renderer.render(scene, _standing(scene.terrain, along_m, along_m, 30))

    stills, figures = [partial(still, *side) for side in sides], {}
    for name in _cameras(sides[0][1].terrain):
        firsts = [draw(name) for draw in stills]
        firsts[0].save(bench.pictures / f"huge-{name.split()[-1]}.png")
        figures[name] = medians_ms(stills, [name] * 9), tuple(frame.triangles for frame in firsts)
    route = np.linspace(-0.48, 0.48, 3 if bench.small else _FLIGHT_FRAMES) * WIDTH_M
    return figures | {"flying low": (medians_ms([partial(flying, *side) for side in sides], route), ())}


def rows(bench: Bench) -> Iterator[Row]:
    sides = (2048 if bench.small else 32768), 2049
    if shutil.disk_usage(bench.scratch).free < (needed := _BYTES_A_POST * sides[0] ** 2):
        raise SystemExit(f"{bench.scratch.parent} needs {needed / 1e9:.0f} GB free; set TMPDIR to another.")
    paths = [bench.scratch / f"huge-{side}.tif" for side in sides]
    for path, side in zip(paths, sides, strict=True):
        bench.run(write, path, side)
    case, against = (f"synthetic, {side} × {side}" for side in sides)

    seconds, megabytes = zip(*(bench.run(cold_still, path, bench.size) for path in paths), strict=True)
    yield Row("Preparation", case, against, seconds, "s")
    each_ns = tuple(1e9 * s / side**2 for s, side in zip(seconds, sides, strict=True))
    yield Row("Preparation, each post", case, against, each_ns, "ns")
    yield Row("Peak memory, preparing and drawing", case, against, megabytes, "MB")
    firsts_ms = medians_ms([partial(bench.run, first_picture, path) for path in paths], [bench.size] * 3)
    yield Row("First picture, warm", case, against, tuple(ms / 1000 for ms in firsts_ms), "s")
    for name, (times_ms, triangles) in bench.run(frames, bench, paths).items():
        yield Row(f"Frame, {name}", case, against, times_ms, "ms", triangles)
