"""Split the time that frames take by pass."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from hexterra.gpu.device import context

_recording: list[dict[str, float]] = []


@contextmanager
def recorded_passes() -> Iterator[dict[str, float]]:
    """Sum each pass's seconds meanwhile. Passes then wait for each other, so frames are a little slower."""
    seconds: dict[str, float] = defaultdict(float)
    _recording.append(seconds)
    try:
        yield seconds
    finally:
        _recording.pop()


@contextmanager
def timed(name: str) -> Iterator[None]:
    """Count this work toward a pass, if anything is recording. Use it on the context's thread."""
    started = time.perf_counter()
    yield
    for seconds in _recording:
        context().finish()
        seconds[name] += time.perf_counter() - started
