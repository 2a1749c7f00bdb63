"""The user's cache of things that are slow to make and can be made again."""

import os
import re
import shutil
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from hexterra.errors import OutputError, check_number
from hexterra.files.atomic import atomic_write
from hexterra.files.paths import as_path
from hexterra.files.progress import progress

_DEFAULT_LIMIT_GB = 20
_MOST_FILES = 4000  # So that looking through them stays quick.
_OUR_NAMES = re.compile(r".*[0-9a-f]{8}\.(npz|json|grids|building)")


def cache_folder() -> Path:
    """The platform's cache folder for this user, or a folder of our own within `HEXTERRA_CACHE`."""
    if chosen := os.environ.get("HEXTERRA_CACHE"):
        return as_path(chosen) / "hexterra-cache"
    return Path(platformdirs.user_cache_dir("hexterra"))


def cache_limit() -> float:
    """The most bytes that the cache keeps: `HEXTERRA_CACHE_GB`."""
    gigabytes: Any = os.environ.get("HEXTERRA_CACHE_GB") or _DEFAULT_LIMIT_GB
    with suppress(ValueError):
        gigabytes = float(gigabytes)
    return check_number("HEXTERRA_CACHE_GB", gigabytes, 0) * 1e9


def cached_arrays(name: str, make: Callable[[], dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    """The arrays stored under `name`, made and stored first if they are missing or damaged.

    `name` ends in a checksum, of eight hex digits or more, that changes whenever the result of `make` would.
    """
    path = cache_folder() / f"{name}.npz"
    with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile), np.load(path) as stored:
        mark_used(path)
        return dict(stored)
    arrays = make()
    keep(path, lambda partial: np.savez(partial, allow_pickle=False, **arrays))
    return arrays


def keep(path: Path, write: Callable[[Path], object]) -> None:
    """Add a small file. A read-only or full cache costs time, not the result."""
    with suppress(OutputError, OSError):
        with atomic_write(path) as partial:
            write(partial)
        make_room(0)


def mark_used(path: Path) -> None:
    """Mark a file as recently used, so that it is deleted last."""
    with suppress(OSError):
        os.utime(path)


@contextmanager
def claim(path: Path, waiting_for: str | None = None) -> Iterator[None]:
    """Hold the lock for building or deleting a `.grids` file. The lock is released if the process dies.

    If it is taken, wait with a progress bar that names `waiting_for`; without that, raise TimeoutError.
    """
    from filelock import FileLock

    # Files share a fixed set of locks, since a lock file cannot safely be deleted.
    lock = FileLock(path.parent / "locks" / f"{path.stem[-2:]}.lock")
    if waiting_for is None:
        lock.acquire(timeout=0)
    with progress(f"Waiting for another process to prepare {waiting_for}", None) as advance:
        while not lock.is_locked:
            with suppress(TimeoutError):
                lock.acquire(timeout=0.25)
            advance(0)
    try:
        yield
    finally:
        lock.release()


def make_room(kept_bytes: float, disk_bytes: float = 0) -> bool:
    """Delete the least recently used files until `kept_bytes` more fit the limit and `disk_bytes` the disk.

    Returns whether the disk has that room. If deleting could not make enough, nothing is deleted for it.
    """
    # A .building file was left by a killed process, unless `_delete` finds it claimed.
    files = sorted(
        (file for file in _our_files() if not (file[0].suffix == ".building" and _delete(file[0]))),
        key=lambda file: file[1].st_mtime_ns,
    )
    total, spare_files = sum(status.st_size for _, status in files), _MOST_FILES - len(files)
    excess, lacking = total + kept_bytes - cache_limit(), disk_bytes - free_bytes()
    if lacking <= total:
        excess = max(excess, lacking)
    for path, status in files:
        if excess <= 0 and spare_files >= 0:
            break
        if _delete(path):
            excess, spare_files = excess - status.st_size, spare_files + 1
    return free_bytes() >= disk_bytes


def free_bytes() -> int:
    """The room on the cache's disk."""
    return shutil.disk_usage(cache_folder()).free


def _our_files() -> Iterator[tuple[Path, os.stat_result]]:
    for folder, _, names in os.walk(cache_folder()):
        for name in filter(_OUR_NAMES.fullmatch, names):
            with suppress(OSError):  # Another process has just deleted it.
                yield (path := Path(folder, name)), path.lstat()


def _delete(path: Path) -> bool:
    """A process that has the file open goes on reading it; Windows refuses instead."""
    with suppress(OSError):
        with claim(path) if path.suffix in (".grids", ".building") else nullcontext():
            path.unlink(missing_ok=True)
        return True
    return False
