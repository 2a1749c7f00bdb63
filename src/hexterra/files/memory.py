"""The machine's memory."""

import ctypes
import math
import mmap
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_MAPPING_THREADS = 4  # Each may take about 100 MB.
_BLOCK_BYTES, _BLOCKS = 2**22, 32  # Together twice the most that glibc keeps at the end of a thread's heap.


def memory_bytes() -> float:
    """How much the machine has, or a container's share of it. Windows is taken to have 8 GB."""
    total = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") if hasattr(os, "sysconf") else 8e9
    share = math.inf
    with suppress(OSError, ValueError):
        share = int(Path("/sys/fs/cgroup/memory.max").read_text())
    return min(total, share)


def return_freed_memory() -> None:
    """Release the memory that glibc keeps after NumPy frees it: over 100 MB, after preparing a scene."""
    if glibc := _glibc():
        _release_own_heap()
        glibc.malloc_trim(0)


@contextmanager
def worker_threads(most: int) -> Iterator[ThreadPoolExecutor]:
    """A thread for each core, up to `most`. At the end they release the memory that they have freed."""
    count = min(os.cpu_count() or 1, most)
    everyone = threading.Barrier(count, timeout=1)

    def finish() -> None:
        everyone.wait()  # So that no thread takes two of these tasks.
        _release_own_heap()

    with ThreadPoolExecutor(count) as threads:
        yield threads
        for _ in range(count):
            threads.submit(finish)


def map_in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """For work on large arrays, which NumPy lets run side by side."""
    with worker_threads(_MOST_MAPPING_THREADS) as threads:
        return list(threads.map(work, items))


def _release_own_heap() -> None:
    """`malloc_trim` leaves the end of each thread's heap. So take that, discard its pages, and free it."""
    if glibc := _glibc():
        blocks = list(filter(None, (glibc.malloc(_BLOCK_BYTES) for _ in range(_BLOCKS))))
        for block in blocks:
            glibc.madvise(block + -block % mmap.PAGESIZE, _BLOCK_BYTES - mmap.PAGESIZE, mmap.MADV_DONTNEED)
            glibc.free(block)


@cache
def _glibc() -> ctypes.CDLL | None:
    if sys.platform != "linux" or not hasattr(library := ctypes.CDLL(None), "malloc_trim"):
        return None
    library.malloc.argtypes, library.malloc.restype = [ctypes.c_size_t], ctypes.c_void_p
    library.madvise.argtypes = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int
    library.free.argtypes, library.free.restype = [ctypes.c_void_p], None
    return library
