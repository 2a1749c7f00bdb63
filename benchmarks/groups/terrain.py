"""Frames, the first picture and memory against PyVista, and what it costs to move the sun."""

import time
from collections.abc import Callable, Iterator
from typing import Any

from benchmarks.contenders import Flight, fly_hexterra, fly_pyvista
from benchmarks.harness import Bench, Row
from benchmarks.terrains import Ground, ground

_FRAMES = 15
# The file, its posts, and whether PyVista casts shadows. hexterra always does.
_CASES = [
    ("everest.tif", 2049, False),
    ("everest.tif", 4097, False),
    ("N27E086.hgt", None, False),
    (None, None, False),
    ("everest.tif", 400, True),
]


def _measure(
    bench: Bench, label: str, fly: Callable[..., Flight], terrain: Ground, *options: Any
) -> tuple[float, float, Flight]:
    """Seconds to the first picture with cold caches and with warm ones, and the warm flight."""
    seconds = []
    for frames in (0, _FRAMES):
        started = time.time()
        flight = bench.run(
            fly, terrain, bench.size, bench.pictures / f"{label}.png", frames, *options, caches=label
        )
        seconds.append(flight.saved_at - started)
    return seconds[0], seconds[1], flight


def rows(bench: Bench) -> Iterator[Row]:
    for number, (file, posts, shadows) in enumerate(_CASES[-2:] if bench.small else _CASES):
        terrain, peer = ground(bench, file, posts), "PyVista with shadows" if shadows else "PyVista"
        cold, warm, (ours, theirs) = zip(
            _measure(bench, f"{number}-hexterra", fly_hexterra, terrain),
            _measure(bench, f"{number}-pyvista", fly_pyvista, terrain, shadows),
            strict=True,
        )
        case = terrain.name
        yield Row(
            "Frame", case, peer, (ours.frame_ms, theirs.frame_ms), "ms", (ours.triangles, theirs.triangles)
        )
        yield Row("First picture, warm", case, peer, warm, "s")
        yield Row("First picture, cold", case, peer, cold, "s")
        yield Row("Peak memory", case, peer, (ours.peak_mb, theirs.peak_mb), "MB")
        if number == 0:
            yield Row("Frame, sun moving", case, "sun still", (ours.new_sun_ms, ours.frame_ms), "ms")
