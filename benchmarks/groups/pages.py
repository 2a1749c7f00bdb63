"""The size of the terrain page against its budget, and the time to write it against a still."""

import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Bench, Row
from benchmarks.terrains import Ground, ground

_BUDGET_MB = 10.0
_THREE = Path(__file__).parents[2] / "node_modules" / "three"


def write(terrain: Ground, page: Path, three: Path | None) -> tuple[float, float]:
    """Megabytes, and seconds from the elevation file to the page."""
    import hexterra as ht

    started = time.perf_counter()
    ht.terrain_page(terrain.path, page, three=three)
    return page.stat().st_size / 1e6, time.perf_counter() - started


def still(terrain: Ground, picture: Path, size: tuple[int, int]) -> float:
    """Seconds from the elevation file to a picture."""
    import hexterra as ht

    started = time.perf_counter()
    ht.render(terrain.path, size=size).save(picture)
    return time.perf_counter() - started


def rows(bench: Bench) -> Iterator[Row]:
    terrain, page = ground(bench, "everest.tif"), bench.pictures / "page.html"
    for three in [None, _THREE][: 1 + _THREE.is_dir()]:
        megabytes, _ = bench.run(write, terrain, page, three)
        measure = "Web page, three.js embedded" if three else "Web page"
        yield Row(measure, terrain.name, "its budget", (megabytes, _BUDGET_MB), "MB")
    # The pages above have warmed the caches.
    _, seconds = bench.run(write, terrain, bench.scratch / page.name, None)
    picture_seconds = bench.run(still, terrain, bench.scratch / "page.png", bench.size)
    yield Row("Writing the web page", terrain.name, "one still", (seconds, picture_seconds), "s")
