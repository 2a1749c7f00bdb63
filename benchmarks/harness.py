"""What every group uses: a row of the table, a process of its own, and a stopwatch."""

import multiprocessing
import os
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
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
    def frames(self) -> int:
        """In a flight."""
        return 3 if self.small else 60

    @property
    def data(self) -> Path:
        """The folder of third-party files, which may be absent."""
        default = Path(__file__).parents[2] / "shared" / "data"
        return Path(os.environ.get("HEXTERRA_TEST_DATA", default)).absolute()

    @contextmanager
    def process(self, caches: str = "common") -> Iterator[Callable[..., Any]]:
        """A new process, as a function that calls a module's function there."""
        self._use_caches(caches)
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            yield lambda work, *arguments: process.submit(work, *arguments).result()

    def run(self, work: Callable[..., Result], *arguments: Any, caches: str = "common") -> Result:
        """Call a module's function in a new process."""
        with self.process(caches) as call:
            return call(work, *arguments)

    def python_s(self, *arguments: object, caches: str = "common", path: Path | None = None) -> float:
        """The seconds from start to exit of Python with these arguments, and `path` first on its path."""
        self._use_caches(caches)
        environment = os.environ | ({"PYTHONPATH": str(path)} if path else {})
        command, started = [sys.executable, *map(str, arguments)], time.perf_counter()
        subprocess.run(command, cwd=self.scratch, env=environment, stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - started

    def command_s(self, *arguments: object, caches: str = "common", path: Path | None = None) -> float:
        """The same for the `hexterra` command."""
        return self.python_s("-m", "hexterra", *arguments, caches=caches, path=path)

    def _use_caches(self, name: str) -> None:
        """hexterra's cache and the driver's are cold when first named."""
        for variable in ("HEXTERRA_CACHE", "MESA_SHADER_CACHE_DIR"):
            folder = self.scratch / name / variable
            folder.mkdir(parents=True, exist_ok=True)
            os.environ[variable] = str(folder)


def time_ms(work: Callable[..., object], *arguments: Any) -> float:
    started = time.perf_counter()
    work(*arguments)
    return 1000 * (time.perf_counter() - started)


def medians_ms(works: Sequence[Callable[[Any], object]], inputs: Iterable[Any]) -> tuple[float, ...]:
    """Each one's median wall time over the inputs. They take turns, so a burst of load falls on all."""
    return medians([time_ms(work, value) for work in works] for value in inputs)


def median_ms(work: Callable[[Any], object], inputs: Iterable[Any]) -> float:
    return medians_ms([work], inputs)[0]


def medians(rounds: Iterable[Sequence[float]]) -> tuple[float, ...]:
    """The median of each column."""
    return tuple(map(statistics.median, zip(*rounds, strict=True)))


def peak_mb() -> float:
    """The most memory that this process has had resident."""
    if sys.platform == "linux":  # getrusage would count the parent's memory, from before the exec.
        return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def device_name() -> str:
    from hexterra.gpu.device import device

    return f"{device().name}, OpenGL {device().version}"
