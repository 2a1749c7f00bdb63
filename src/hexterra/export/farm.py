"""Draw many shots of one scene, in this process or on a Dask cluster."""

import logging
import pickle
import secrets
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

from hexterra.errors import DeviceError, InputError, check_type, import_extra
from hexterra.export.digest import code_version
from hexterra.gpu.device import device
from hexterra.rendering.frame import Frame
from hexterra.rendering.renderer import Renderer, check_quality
from hexterra.scene.lod import Lod
from hexterra.scene.scene import Scene
from hexterra.scene.shots import Shot
from hexterra.scene.views import Size

_CONNECT_S, _WORKER_WAIT_S = 10, 120
_MOST_BYTES_AHEAD = 2e9


@dataclass(frozen=True, slots=True)
class Job:
    """What all shots share. `pack` turns a frame into the result, beside the renderer that drew it."""

    scene: Scene
    size: Size
    lod: Lod
    supersample: int
    show: str
    pack: Callable[[Frame], Any]
    outputs: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        check_quality(self.lod, self.supersample)

    def renderer(self) -> Renderer:
        """A new renderer for this job."""
        return Renderer(self.size, self.lod, self.supersample)

    def result(self, renderer: Renderer, shot: Shot) -> Any:
        """Draw and pack one shot."""
        return self.pack(
            renderer.render(shot.staged(self.scene), shot.camera, show=self.show, outputs=self.outputs)
        )


Farm = Callable[[Job, Iterable[Shot]], AbstractContextManager[Iterator[Any]]]
"""Yields the shots' results, in order."""


@contextmanager
def open_farm(scheduler: str | None) -> Iterator[Farm]:
    """Find the means to draw, so that their lack shows before any slow work."""
    if scheduler is None:
        device()
        yield _here
        return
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
        yield partial(_on_cluster, client)


@contextmanager
def _here(job: Job, shots: Iterable[Shot]) -> Iterator[Iterator[Any]]:
    """One thread packs a frame while the other draws the next."""
    with job.renderer() as renderer:
        pool = ThreadPoolExecutor(2, "hexterra-shots")
        try:
            yield _in_order(lambda shot: pool.submit(job.result, renderer, shot), shots, lambda: 3)
        finally:
            pool.shutdown(cancel_futures=True)


@contextmanager
def _on_cluster(client: Any, job: Job, shots: Iterable[Shot]) -> Iterator[Iterator[Any]]:
    """The scheduler hands the job to each worker, late ones too, and shares out a dead one's shots."""
    import distributed

    class Delivery(distributed.WorkerPlugin):  # type: ignore[misc]
        """Travels by value, and imports nothing until a shot needs it."""

        def __init__(self, pickled_job: bytes) -> None:
            self.pickled_job, self.version = pickled_job, code_version()

    name = f"hexterra-{secrets.token_hex(8)}"
    most = max(int(_MOST_BYTES_AHEAD / (16 * job.size[0] * job.size[1])), 2)

    def submit(shot: Shot) -> Any:
        return client.submit(_on_worker, name, shot, pure=False)

    try:
        client.wait_for_workers(1, _WORKER_WAIT_S)
    except TimeoutError:
        raise DeviceError(
            f"The scheduler has no worker; start some with `dask worker {client.scheduler.address}`."
        ) from None
    try:
        client.register_plugin(Delivery(pickle.dumps(job)), name)
        yield _in_order(submit, shots, lambda: min(3 * len(client.nthreads()) + 1, most))
    except (distributed.KilledWorker, distributed.CancelledError, distributed.comm.CommClosedError) as error:
        raise DeviceError(f"The cluster failed ({error}). See its logs, and run the command again.") from None
    finally:
        if client.status == "running":
            with suppress(OSError):
                client.unregister_worker_plugin(name)


_loading = threading.Lock()


def _on_worker(name: str, shot: Shot) -> Any:
    from distributed import get_worker

    delivery = get_worker().plugins[name]
    with _loading:
        if not hasattr(delivery, "loaded"):
            if delivery.version != code_version():
                raise DeviceError(
                    f"A worker has hexterra {code_version()}; install {delivery.version} there."
                )
            job = pickle.loads(delivery.pickled_job)
            delivery.loaded = job, job.renderer()
            get_worker().log_event("hexterra", "loaded a scene")
    job, renderer = delivery.loaded
    return job.result(renderer, shot)


def _in_order(
    submit: Callable[[Shot], Any], shots: Iterable[Shot], ahead: Callable[[], int]
) -> Iterator[Any]:
    """Keep only a few shots under way, so that memory does not grow with their number."""
    waiting, futures = iter(shots), deque[Any]()
    while True:
        futures.extend(map(submit, islice(waiting, max(ahead() - len(futures), 0))))
        if not futures:
            return
        yield futures.popleft().result()
