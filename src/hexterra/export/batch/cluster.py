"""Draw a batch on the workers of a Dask cluster."""

import logging
import secrets
import threading
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from hexterra.cameras.paths.shots import Shot
from hexterra.errors import DeviceError, InputError, import_extra
from hexterra.export.batch.job import Job, PickledJob
from hexterra.export.batch.schedule import in_order

_CONNECT_S, _WORKER_WAIT_S = 10, 120

_drawing = threading.Lock()  # A worker's threads take turns, so that their runs do not interleave.


@contextmanager
def connect(scheduler: str) -> Iterator[Any]:
    """Yield a Dask client of the scheduler at this address."""
    distributed = import_extra("distributed", "cluster", "A scheduler")
    try:
        client = distributed.Client(scheduler, timeout=_CONNECT_S, set_as_default=False)
    except (OSError, TypeError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler} ({error}). Give the address that it printed."
        ) from None
    # Dask would also log, with a traceback, each failure that is raised here.
    with distributed.utils.silence_logging_cmgr(logging.CRITICAL), client:
        yield client


def draw_on_cluster(client: Any, job: Job, shots: Sequence[Shot]) -> Generator[Any, None, None]:
    """The scheduler hands the job to each worker, late ones too, and shares out a dead one's shots."""
    import distributed

    class JobPlugin(distributed.WorkerPlugin):  # type: ignore[misc]
        def __init__(self, pickled: PickledJob) -> None:
            self.pickled = pickled

    def submit(run: Sequence[Shot]) -> Iterator[Any]:
        return _results(client.submit(_draw_on_worker, name, run, pure=False))

    name = f"hexterra-{secrets.token_hex(8)}"
    try:
        client.wait_for_workers(1, _WORKER_WAIT_S)
    except TimeoutError:
        raise DeviceError(
            f"The scheduler has no worker; start some with `dask worker {client.scheduler.address}`."
        ) from None
    try:
        client.register_plugin(JobPlugin(PickledJob.of(job)), name)
        yield from in_order(job, shots, submit, lambda: len(client.nthreads()))
    except (distributed.KilledWorker, distributed.CancelledError, distributed.comm.CommClosedError) as error:
        raise DeviceError(f"The cluster failed ({error}). See its logs, and run the command again.") from None
    finally:
        if client.status == "running":
            with suppress(OSError):
                client.unregister_worker_plugin(name)


def _results(future: Any) -> Iterator[Any]:
    yield from future.result()


def _draw_on_worker(name: str, run: Sequence[Shot]) -> list[Any]:
    from distributed import get_worker

    plugin = get_worker().plugins[name]
    with _drawing:
        if not hasattr(plugin, "loaded"):
            job = plugin.pickled.load()
            plugin.loaded = job, job.renderer()
            get_worker().log_event("hexterra", "loaded a scene")
        job, renderer = plugin.loaded
        return [job.result(renderer, shot) for shot in run]
