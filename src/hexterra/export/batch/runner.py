"""Choose where a batch is drawn."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any

from hexterra.cameras.paths.shots import Shot
from hexterra.export.batch.cluster import connect, draw_on_cluster
from hexterra.export.batch.job import Job
from hexterra.export.batch.schedule import in_order
from hexterra.gpu.device import device

Runner = Callable[[Job, Sequence[Shot]], AbstractContextManager[Iterator[Any]]]
"""Yields the shots' results, in order."""


@contextmanager
def open_runner(scheduler: str | None) -> Iterator[Runner]:
    """Start OpenGL or connect to the scheduler, so that a failure shows before the scene is read."""
    if scheduler is None:
        device()
        yield _draw_here
    else:
        with connect(scheduler) as client:
            yield partial(draw_on_cluster, client)


@contextmanager
def _draw_here(job: Job, shots: Sequence[Shot]) -> Iterator[Iterator[Any]]:
    """One thread encodes a frame while the other draws the next."""
    with job.renderer() as renderer:
        pool = ThreadPoolExecutor(2, "hexterra-shots")
        try:
            yield in_order(lambda shot: pool.submit(job.result, renderer, shot), shots, lambda: 3)
        finally:
            pool.shutdown(cancel_futures=True)
