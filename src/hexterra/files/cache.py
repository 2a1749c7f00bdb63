"""The user's cache of things that are slow to make and can be made again."""

import os
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
import platformdirs

from hexterra.errors import OutputError
from hexterra.files.atomic import atomic_write


def cache_folder() -> Path:
    """`HEXTERRA_CACHE`, or the platform's cache folder for this user."""
    return Path(os.environ.get("HEXTERRA_CACHE") or platformdirs.user_cache_dir("hexterra"))


def cached_arrays(name: str, make: Callable[[], dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    """The arrays stored under `name`, made and stored first if they are missing or damaged.

    `name` must change whenever the result of `make` would.
    """
    path = cache_folder() / f"{name}.npz"
    with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile), np.load(path) as stored:
        return dict(stored)
    arrays = make()
    # A read-only or full cache costs time, not the result.
    with suppress(OutputError), atomic_write(path) as partial:
        np.savez(partial, allow_pickle=False, **arrays)
    return arrays
