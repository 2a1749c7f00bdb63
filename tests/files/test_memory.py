"""Freed memory goes back to the system."""

import platform
import subprocess
import sys

import pytest

_WORK_IN_THREADS = """
import numpy as np
from hexterra.files.memory import worker_threads

def resident_mb():
    return int(open("/proc/self/status").read().split("RssAnon:")[1].split()[0]) / 1000

np.empty(30_000_000, np.uint8)  # Once this is freed, glibc takes smaller arrays from its heaps.
before = resident_mb()
with worker_threads(2) as threads:
    list(threads.map(lambda _: np.ones(25_000_000, np.uint8).sum(), range(4)))
print(resident_mb() - before)
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="Only glibc's heaps are trimmed.")
def test_worker_threads_leave_no_freed_memory_resident():
    done = subprocess.run(
        [sys.executable, "-c", _WORK_IN_THREADS], capture_output=True, text=True, check=True
    )
    assert float(done.stdout) < 10
