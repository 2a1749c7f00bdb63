"""Smoothing a model against PyVista's butterfly subdivision, to the same number of triangles."""

from collections.abc import Iterator
from typing import Any

from benchmarks.harness import Bench, Row, median_ms


def _ball() -> Any:
    from trimesh.creation import icosphere

    return icosphere(subdivisions=3)


def smooth_hexterra(halvings: int) -> tuple[float, int]:
    import hexterra as ht

    ball, counts = _ball(), []
    return median_ms(lambda _: counts.append(len(ht.smooth(ball, 2**halvings).faces)), range(3)), counts[0]


def smooth_pyvista(halvings: int) -> tuple[float, int]:
    import pyvista

    ball, counts = pyvista.wrap(_ball()), []
    return median_ms(
        lambda _: counts.append(ball.subdivide(halvings, "butterfly").n_cells), range(3)
    ), counts[0]


def rows(bench: Bench) -> Iterator[Row]:
    results = (bench.run(smooth, 2 if bench.small else 5) for smooth in (smooth_hexterra, smooth_pyvista))
    times_ms, triangles = zip(*results, strict=True)
    yield Row("Smoothing", "a ball of 1,280 triangles", "PyVista, butterfly", times_ms, "ms", triangles)
