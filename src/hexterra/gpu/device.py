"""The process's one OpenGL context, and the thread that owns it.

A context is current on one thread at a time, and drivers do not report misuse. So every call runs
on the context's own thread: renderers may then be used from any thread, and beside a window's context.
"""

import ctypes
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from ctypes import wintypes
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

import moderngl
import numpy as np
from threadpoolctl import ThreadpoolController

from hexterra.errors import DeviceError

Result = TypeVar("Result")

_LINUX_ADVICE = (
    "Install Mesa: `sudo apt-get install --no-install-recommends libegl1 libgl1 libgl1-mesa-dri` on Debian "
    "or Ubuntu, `sudo dnf install mesa-libEGL mesa-libGL mesa-dri-drivers` on Fedora, or "
    "`conda install -c conda-forge mesalib libegl libgl` without root."
)
_OTHER_ADVICE = "Install or update the graphics driver; without a GPU, use Mesa's llvmpipe."
_MOST_DEVICES = 32
_MESSAGE_INTERVAL_S = 0.1
_PM_REMOVE = 1
# NumPy copies rows that are shorter than its buffer, to join them. For a grid's rows that costs more than it
# saves. Each thread has its own setting.
_NUMPY_BUFFER = 1024

_thread = ThreadPoolExecutor(1, "hexterra-gl", initializer=lambda: np.setbufsize(_NUMPY_BUFFER))
_owner: dict[str, int] = {}


@dataclass(frozen=True, slots=True)
class Device:
    """The driver that draws."""

    name: str
    version: str
    max_texture_size: int

    @property
    def is_software(self) -> bool:
        """Whether the processor does the drawing."""
        return "llvmpipe" in self.name


def run(work: Callable[[], Result]) -> Result:
    """Do `work` on the context's thread, and wait for its result."""
    if _owner.setdefault("process", os.getpid()) != os.getpid():
        raise DeviceError(
            "This process was forked after OpenGL started, and a context does not survive that. "
            "Start workers with multiprocessing.get_context('spawn'), or fork before the first render."
        )
    if _owner.get("thread") == threading.get_ident():
        return work()
    return _thread.submit(_run_and_collect, work).result()


def _run_and_collect(work: Callable[[], Result]) -> Result:
    _owner["thread"] = threading.get_ident()
    gl = context()
    try:
        # After a matrix product, OpenBLAS's threads spin for a while, on the cores that llvmpipe needs.
        with _blas_threads().limit(limits=1):
            return work()
    finally:
        gl.gc()


@cache
def _blas_threads() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@cache
def context() -> moderngl.Context:
    """The first usable device's context, or that of the one `HEXTERRA_DEVICE` names. Use it inside `run`."""
    wanted = os.environ.get("HEXTERRA_DEVICE", "").strip()
    found: list[str] = []
    failures: list[Exception] = []
    for number, gl in _device_contexts(failures):
        name = gl.info["GL_RENDERER"]
        if wanted == str(number) or (not wanted.isdigit() and wanted.lower() in name.lower()):
            # Objects that Python drops, on any thread, wait in a queue until `run` frees them.
            gl.gc_mode = "context_gc"
            if sys.platform == "win32":
                threading.Thread(
                    target=_answer_window_messages, args=[ctypes.windll.user32], daemon=True
                ).start()
            return gl
        found.append(f"{number} is {name}")
        gl.release()
    if found:
        raise DeviceError(
            f"HEXTERRA_DEVICE is {wanted!r}; give a number or part of a name: {'; '.join(found)}."
        )
    advice = _LINUX_ADVICE if sys.platform == "linux" else _OTHER_ADVICE
    raise DeviceError(f"OpenGL 4.1 is not available ({failures[0]}). {advice}") from failures[0]


def _device_contexts(failures: list[Exception]) -> Iterator[tuple[int, moderngl.Context]]:
    """A context on each device that gives one, in turn. EGL lists GPUs first, and llvmpipe last."""
    choices: list[dict[str, Any]] = [{}]
    if sys.platform == "linux":
        choices = [{"backend": "egl", "device_index": number} for number in range(_MOST_DEVICES)]
    for number, settings in enumerate(choices):
        try:
            with _batch_scheduling():
                gl = moderngl.create_context(require=410, standalone=True, **settings)
        except Exception as error:  # The loader raises nothing more specific.
            failures.append(error)
        else:
            yield number, gl


@contextmanager
def _batch_scheduling() -> Iterator[None]:
    """Threads that start meanwhile get Linux's `SCHED_BATCH`, so they do not pre-empt others on waking.

    Otherwise llvmpipe's threads take the core from the thread that makes their work.
    """
    if sys.platform != "linux":
        yield
        return
    _change_policy(os.SCHED_OTHER, os.SCHED_BATCH)
    try:
        yield
    finally:
        _change_policy(os.SCHED_BATCH, os.SCHED_OTHER)


def _change_policy(old: int, new: int) -> None:
    with suppress(OSError):  # A sandbox may forbid it.
        if os.sched_getscheduler(0) == old:
            os.sched_setscheduler(0, new, os.sched_param(0))


def _answer_window_messages(user32: Any) -> None:
    """On Windows the context has a hidden window. A program that sends to all windows waits for it."""

    def answer() -> None:
        message = ctypes.pointer(wintypes.MSG())
        while user32.PeekMessageW(message, None, 0, 0, _PM_REMOVE):
            user32.DispatchMessageW(message)

    with suppress(RuntimeError):  # At exit the thread takes no more work.
        while True:
            _thread.submit(answer).result()
            time.sleep(_MESSAGE_INTERVAL_S)


@cache
def device_names() -> dict[int, str]:
    """Each usable device's name, by the number that `HEXTERRA_DEVICE` takes."""

    def names() -> dict[int, str]:
        found = {}
        for number, gl in _device_contexts([]):
            found[number] = gl.info["GL_RENDERER"]
            gl.release()
        return found

    with ThreadPoolExecutor(1) as thread:  # A new context replaces its thread's current one.
        return thread.submit(names).result()


@cache
def device() -> Device:
    """Describe the driver, starting it if need be."""
    info = run(lambda: context().info)
    return Device(info["GL_RENDERER"], info["GL_VERSION"], info["GL_MAX_TEXTURE_SIZE"])


def collect_garbage() -> None:
    """Free at once the objects that Python has dropped. `run` does so when its work ends."""
    if _owner.get("thread") == threading.get_ident():
        context().gc()
