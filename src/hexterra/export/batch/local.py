"""Draw a batch on this machine, in this process or in several."""

import sys
import warnings
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from hexterra.cameras.paths.shots import Shot
from hexterra.export.batch.job import Job, PickledJob
from hexterra.export.batch.machine import useful_processes, worker_variables
from hexterra.export.batch.schedule import in_order
from hexterra.export.batch.worker import Worker, WorkerError, start_worker
from hexterra.files.memory import memory_bytes


def draw_locally(processes: int | None, job: Job, shots: Sequence[Shot]) -> Generator[Any, None, None]:
    """Yield the shots' results. Whatever worker processes cannot draw is drawn in this one."""
    count = min(processes or useful_processes(job, len(shots)), len(shots))
    done, problem = 0, None
    if count > 1:
        try:
            pickled = _for_workers(job, count)
        except Exception as error:  # Pickling runs the objects' own code, which can raise anything.
            count = 1
            if processes is not None:
                problem = f"Only one process was used: {error}."
    while count > 1 and done < len(shots):
        try:
            with closing(_draw_in_workers(job, pickled, shots[done:], count)) as results:
                for result in results:
                    yield result
                    done += 1
        except (WorkerError, OSError) as error:
            # Memory may have run out. An error in the job itself comes again in this process, and is raised.
            count //= 2
            problem = f"A worker process stopped ({error}), so fewer drew the remaining frames."
    if done < len(shots):
        yield from _draw_here(job, shots[done:])
    if problem:
        warnings.warn(problem, stacklevel=2)


def _for_workers(job: Job, count: int) -> PickledJob:
    # Inside a program such as QGIS, or a frozen one, sys.executable would start that program again.
    if getattr(sys, "frozen", False) or not Path(sys.executable or "").name.lower().startswith("python"):
        raise WorkerError(f"{sys.executable} is not a Python interpreter")
    # A worker holds the bytes and the scene at once, and prepares as much again from it.
    return PickledJob.of(job, most_bytes=memory_bytes() / 4 / (3 * count))


def _draw_here(job: Job, shots: Sequence[Shot]) -> Iterator[Any]:
    """One thread encodes a frame while the other draws the next, and the caller writes the one before."""
    with job.renderer() as renderer:
        threads = ThreadPoolExecutor(2, "hexterra-shots")
        try:
            pending: list[Future] = []
            for shot in shots:
                pending.append(threads.submit(job.result, renderer, shot))
                if len(pending) == 3:
                    yield pending.pop(0).result()
            yield from (future.result() for future in pending)
        finally:
            threads.shutdown(cancel_futures=True)


def _draw_in_workers(
    job: Job, pickled: PickledJob, shots: Sequence[Shot], count: int
) -> Generator[Any, None, None]:
    """A thread for each worker takes the next run, and queues its results as they arrive."""
    idle = SimpleQueue[Worker]()

    def draw(run: Sequence[Shot], results: SimpleQueue) -> None:
        worker = idle.get()
        try:
            for result in worker.draw(run):
                results.put(result)
        except WorkerError as error:
            results.put(error)
        finally:
            idle.put(worker)

    def collect(results: SimpleQueue, length: int) -> Iterator[Any]:
        for _ in range(length):
            result = results.get()
            if isinstance(result, WorkerError):
                raise result
            yield result

    def submit(run: Sequence[Shot]) -> Iterable[Any]:
        results = SimpleQueue[Any]()
        threads.submit(draw, run, results)
        return collect(results, len(run))

    with ExitStack() as stack:
        threads = ThreadPoolExecutor(count, "hexterra-workers")
        stack.callback(threads.shutdown, cancel_futures=True)  # After the workers are killed.
        for variables in worker_variables(count):
            idle.put(stack.enter_context(start_worker(pickled, variables)))
        yield from in_order(job, shots, submit, lambda: count)
