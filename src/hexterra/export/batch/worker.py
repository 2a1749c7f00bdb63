"""A worker process: the program that it runs, and the parent's handle on it.

It is started with `subprocess`, because `multiprocessing` would import the user's main module again, and
refuses to start a child from a daemonic process. Pickles go both ways over its standard input and output.
"""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, Any

from hexterra.cameras.paths.shots import Shot
from hexterra.export.batch.job import PickledJob


class WorkerError(Exception):
    """A worker could not start, failed or was killed."""


class Worker:
    """Get one from `start_worker`."""

    def __init__(self, job: PickledJob, process: subprocess.Popen[bytes], log: IO[bytes]) -> None:
        self._unsent: list[Any] = [job]
        self._process, self._log = process, log

    def draw(self, shots: Sequence[Shot]) -> Iterator[Any]:
        """Yield the shots' results as they arrive."""
        process = self._process
        assert process.stdin and process.stdout
        try:
            for message in (*self._unsent, shots):
                _send(message, process.stdin)
            self._unsent = []
            for _ in shots:
                yield pickle.load(process.stdout)
        except Exception as error:  # Unpickling a broken stream can raise anything.
            with suppress(subprocess.TimeoutExpired):
                process.wait(1)
            self._log.seek(0)
            last_line = self._log.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise WorkerError(last_line or f"exit status {process.returncode}") from error


@contextmanager
def start_worker(job: PickledJob, variables: dict[str, str]) -> Iterator[Worker]:
    """Yield a new worker with these environment variables, and kill it at the end."""
    # With -P and this path, it imports the same modules as this process, and none from the working folder.
    command = [sys.executable, "-P", "-m", __name__]
    environment = os.environ | variables | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    environment["OPENBLAS_NUM_THREADS"] = "1"  # The other cores are the other workers'.
    with tempfile.TemporaryFile() as log:
        pipe = subprocess.PIPE
        process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=log, env=environment)
        try:
            yield Worker(job, process, log)
        finally:
            process.kill()
            with suppress(OSError):  # Closing its input fails if some is still unsent.
                process.__exit__(None, None, None)


def _send(message: Any, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def _serve() -> None:
    """Read a job, then draw each run of shots that follows. If the parent dies, the pipes' errors end it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides what Ctrl-C does.
    requests, results = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a driver prints must stay out of the results.
    job = pickle.load(requests).load()
    renderer = job.renderer()
    while True:
        for shot in pickle.load(requests):
            _send(job.result(renderer, shot), results)


if __name__ == "__main__":
    _serve()
