"""Draw a batch on the workers of a Dask cluster."""

import logging
import pickle
import secrets
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from hexterra.cameras.paths.shots import Shot
from hexterra.errors import DeviceError, InputError, check_type, import_extra
from hexterra.export.batch.job import Job, renderer_version
from hexterra.export.batch.schedule import in_order

_CONNECT_S, _WORKER_WAIT_S = 10, 120
_MOST_BYTES_AHEAD = 2e9

_loading = threading.Lock()


@contextmanager
def connect(scheduler: str) -> Iterator[Any]:
    """Yield a Dask client of the scheduler at this address."""
    check_type("scheduler", scheduler, str, "its address, such as tcp://host:8786")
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


@contextmanager
def draw_on_cluster(client: Any, job: Job, shots: Sequence[Shot]) -> Iterator[Iterator[Any]]:
    """The scheduler hands the job to each worker, late ones too, and shares out a dead one's shots."""
    import distributed

    class JobPlugin(distributed.WorkerPlugin):  # type: ignore[misc]
        """Holds the job as bytes, so that a worker can check its version before it unpickles the job."""

        def __init__(self, pickled_job: bytes, version: str) -> None:
            self.pickled_job, self.version = pickled_job, version

    name = f"hexterra-{secrets.token_hex(8)}"
    most = max(int(_MOST_BYTES_AHEAD / (16 * job.size[0] * job.size[1])), 2)
    submit = partial(client.submit, _draw_on_worker, name, pure=False)
    try:
        client.wait_for_workers(1, _WORKER_WAIT_S)
    except TimeoutError:
        raise DeviceError(
            f"The scheduler has no worker; start some with `dask worker {client.scheduler.address}`."
        ) from None
    try:
        client.register_plugin(JobPlugin(pickle.dumps(job), renderer_version()), name)
        yield in_order(submit, shots, lambda: min(3 * len(client.nthreads()) + 1, most))
    except (distributed.KilledWorker, distributed.CancelledError, distributed.comm.CommClosedError) as error:
        raise DeviceError(f"The cluster failed ({error}). See its logs, and run the command again.") from None
    finally:
        if client.status == "running":
            with suppress(OSError):
                client.unregister_worker_plugin(name)


def _draw_on_worker(name: str, shot: Shot) -> Any:
    from distributed import get_worker

    plugin = get_worker().plugins[name]
    with _loading:
        if not hasattr(plugin, "loaded"):
            if plugin.version != renderer_version():
                raise DeviceError(
                    f"A worker has hexterra {renderer_version()}; install {plugin.version} there."
                )
            job = pickle.loads(plugin.pickled_job)
            plugin.loaded = job, job.renderer()
            get_worker().log_event("hexterra", "loaded a scene")
    job, renderer = plugin.loaded
    return job.result(renderer, shot)
