"""What a video and a dataset cost beyond bare frames."""

from collections.abc import Iterator
from typing import Any

from benchmarks.harness import Bench, Row, time_ms
from benchmarks.terrains import FOV, Ground, ground


def _ms_each(work: Any, count: int) -> float:
    return time_ms(work) / count


def costs(bench: Bench, terrain_file: Ground) -> dict[str, tuple[float, float]]:
    """Milliseconds for each frame written, set-up included, and for a bare one from the same cameras."""
    import hexterra as ht
    from hexterra.cameras.paths.flight import flight_shots
    from hexterra.cameras.paths.random_views import random_shots

    scene, camera = ht.Scene(ht.Terrain.open(terrain_file.path)), ht.Camera(*terrain_file.view(), FOV)
    frames, views = (8, 4) if bench.small else (120, 20)
    orbit = flight_shots(scene, "orbit", frames, bench.size, camera)[1]
    ht.dataset(scene, bench.scratch / "warm-up", views=views, size=(160, 90))  # Compiles the shaders.

    def bare_ms(shots: list[Any]) -> float:
        with ht.Renderer(bench.size) as renderer:
            for shot in shots[:: len(shots) // 4]:
                renderer.render(scene, shot.camera)
            return _ms_each(lambda: [renderer.render(scene, s.camera).triangles for s in shots], len(shots))

    def video_ms(name: str) -> float:
        return _ms_each(
            lambda: ht.fly(scene, bench.pictures / name, camera, frames=frames, size=bench.size), frames
        )

    orbit_ms = bare_ms(orbit)
    view_ms = _ms_each(
        lambda: ht.dataset(scene, bench.scratch / "dataset", views=views, size=bench.size), views
    )
    return {
        "Frame of an MP4": (video_ms("orbit.mp4"), orbit_ms),
        "Frame of a WebM": (video_ms("orbit.webm"), orbit_ms),
        "Dataset view, on disk": (view_ms, bare_ms(random_shots(scene, views, 0))),
    }


def rows(bench: Bench) -> Iterator[Row]:
    terrain = ground(bench, "everest.tif")
    for measure, figures in bench.run(costs, bench, terrain).items():
        yield Row(measure, terrain.name, "a bare frame", figures, "ms")
