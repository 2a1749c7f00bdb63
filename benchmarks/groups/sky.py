"""What clouds and reflections add to a frame, with the page cache and without it.

Runs of five frames take turns with the same frames without them, from a camera that moves a little; a figure
is the mean frame of the median run. The view of nothing but sky is the hardest for clouds, since it is the
quickest without them. The frame that reflections are compared with has the same water, which then mirrors
only the sky.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from unittest.mock import patch

from benchmarks.harness import Bench, Row, medians_ms
from benchmarks.terrains import FOV, Ground, ground

_RUNS, _RUN_FRAMES = 15, 5
_STEP_M = 0.5
_COVERS = 0.4, 0.9
_OVER_WATER_M = 30


def additions(bench: Bench, terrain_file: Ground) -> list[Row]:
    import numpy as np

    import hexterra as ht

    terrain = ht.Terrain.open(terrain_file.path)
    scene, air, (low, top) = ht.Scene(terrain), ht.Camera(*terrain_file.view(), FOV), terrain.height_range
    level = low + 0.3 * (top - low)
    lowest = terrain.place_of(*np.unravel_index(np.nanargmin(terrain.heights), terrain.shape)[::-1])
    over_water = ht.Camera((*lowest, level + _OVER_WATER_M), (0, 0, level), FOV)
    below = np.array([*air.eye[:2], top])
    upward = ht.Camera(below, np.add(below, (0, 1000, 520)), FOV)
    from_above = ht.Camera(np.add(air.eye, (0, 0, 3 * (top - low))), (0, 0, low), FOV)

    def draw(renderer: ht.Renderer, scene: ht.Scene, camera: ht.Camera, run: int) -> None:
        for step in range(run * _RUN_FRAMES, (run + 1) * _RUN_FRAMES):
            eye, target = np.add([camera.eye, camera.target], (step * _STEP_M, 0, 0))
            renderer.render(scene, replace(camera, eye=eye, target=target))

    def draw_unreflected(renderer: ht.Renderer, scene: ht.Scene, camera: ht.Camera, run: int) -> None:
        with patch("hexterra.rendering.water.water.trace_reflections", lambda *_, **__: []):
            draw(renderer, scene, camera, run)

    cloud_views, flooded = (
        {"from the air": air, "from above": from_above, "all sky": upward},
        replace(scene, water=level),
    )
    cases = [
        (f"Clouds over {cover:.0%}", name, camera, replace(scene, clouds=cover), scene, draw)
        for cover, (name, camera) in product(_COVERS, cloud_views.items())
    ] + [
        ("Reflections", name, camera, flooded, flooded, draw_unreflected)
        for name, camera in (("from the air", air), ("over the water", over_water))
    ]
    found = []
    for (measure, name, camera, own, plain, draw_plain), cache in product(cases, (True, False)):
        with ht.Renderer(bench.size, cache=cache) as first, ht.Renderer(bench.size, cache=cache) as second:
            works = [partial(draw, first, own, camera), partial(draw_plain, second, plain, camera)]
            for work in works:
                work(0)
            own_ms, plain_ms = medians_ms(works, range(1, _RUNS + 1))
        times_ms = own_ms / _RUN_FRAMES, plain_ms / _RUN_FRAMES
        found.append(Row(measure, f"{name}, cache={cache}", "without", times_ms, "ms"))
    return found


def rows(bench: Bench) -> Iterator[Row]:
    yield from bench.run(additions, bench, ground(bench, "Everest_COP30.tif"))
