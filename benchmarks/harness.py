"""What every group uses: a row of the table, a process of its own, and a stopwatch."""

import multiprocessing
import os
import resource
import statistics
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

Result = TypeVar("Result")


@dataclass(frozen=True)
class Row:
    """One comparison. `figures` and `triangles` are hexterra's, then the other's. Less is better."""

    measure: str
    case: str
    against: str
    figures: tuple[float, float]
    unit: str
    triangles: tuple[int, ...] = ()

    @property
    def ratio(self) -> float:
        return self.figures[1] / self.figures[0]


@dataclass(frozen=True)
class Bench:
    """One run's settings. `scratch` is deleted at the end, and `pictures` is kept."""

    scratch: Path
    pictures: Path
    small: bool

    @property
    def size(self) -> tuple[int, int]:
        return (320, 180) if self.small else (1280, 720)

    @property
    def data(self) -> Path:
        """The folder of third-party files, which may be absent."""
        return Path(os.environ.get("HEXTERRA_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))

    def run(self, work: Callable[..., Result], *arguments: Any, caches: str = "common") -> Result:
        """Call a module's function in a new process. Caches are cold when first named."""
        for variable in ("HEXTERRA_CACHE", "MESA_SHADER_CACHE_DIR"):
            folder = self.scratch / caches / variable
            folder.mkdir(parents=True, exist_ok=True)
            os.environ[variable] = str(folder)
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            return process.submit(work, *arguments).result()


def median_ms(work: Callable[[Any], object], inputs: Iterable[Any]) -> float:
    """The median wall time of `work` over the inputs."""
    times = []
    for value in inputs:
        started = time.perf_counter()
        work(value)
        times.append(time.perf_counter() - started)
    return 1000 * statistics.median(times)


def peak_mb() -> float:
    """The most memory that this process has had resident."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e6 / 1024
    )


def device_name() -> str:
    from hexterra.gpu.device import device

    return f"{device().name}, OpenGL {device().version}"
