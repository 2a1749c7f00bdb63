"""Choose where a batch is drawn."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from typing import Annotated, Any

from hexterra.cameras.paths.shots import Shot
from hexterra.errors import InputError
from hexterra.export.batch.cluster import connect, draw_on_cluster
from hexterra.export.batch.job import Job
from hexterra.export.batch.local import draw_locally
from hexterra.gpu.device import device
from hexterra.options import Option

Processes = Annotated[
    int | None,
    Option("Draw in this many processes. By default as many as help.", 1, 256, flag="--processes N"),
]
Scheduler = Annotated[
    str | None,
    Option(
        "Draw on this Dask cluster.",
        advice="its address, such as tcp://host:8786",
        flag="--scheduler ADDRESS",
    ),
]

Runner = Callable[[Job, Sequence[Shot]], Iterator[Any]]
"""Yields the shots' results, in order."""


@contextmanager
def open_runner(processes: int | None, scheduler: str | None) -> Iterator[Runner]:
    """Start OpenGL or connect to the scheduler, so that a failure shows before the scene is read.

    Leaving the block stops all drawing.
    """
    if processes is not None and scheduler is not None:
        raise InputError("processes draws on this machine, and scheduler on a cluster; give only one.")
    with ExitStack() as stack:
        draw: Callable[[Job, Sequence[Shot]], Generator[Any, None, None]]
        if scheduler is None:
            device()
            draw = partial(draw_locally, processes)
        else:
            draw = partial(draw_on_cluster, stack.enter_context(connect(scheduler)))
        yield lambda job, shots: stack.enter_context(closing(draw(job, shots)))
