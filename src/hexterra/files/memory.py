"""The machine's memory."""

import ctypes
import math
import os
import sys
from contextlib import suppress
from pathlib import Path


def memory_bytes() -> float:
    """How much the machine has, or a container's share of it. Windows is taken to have 8 GB."""
    total = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") if hasattr(os, "sysconf") else 8e9
    share = math.inf
    with suppress(OSError, ValueError):
        share = int(Path("/sys/fs/cgroup/memory.max").read_text())
    return min(total, share)


def return_freed_memory() -> None:
    """Release the memory that glibc keeps after NumPy frees it: over 100 MB, after preparing a scene."""
    if sys.platform == "linux":
        with suppress(AttributeError):  # Another C library.
            ctypes.CDLL(None).malloc_trim(0)
