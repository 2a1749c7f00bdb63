"""What the stages of reading one source share: its options, its notes, its open files and its limits."""

import tempfile
import weakref
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import numpy as np

from hexterra.errors import InputError, OutputError
from hexterra.files.cache import cache_folder
from hexterra.terrain.reading.options import ReadOptions
from hexterra.terrain.reading.raster_file import close_archives

MAX_POSTS = 2**32
MAX_SIDE = 2**17
_MAX_OPEN_FILES = 64  # macOS gives a process 256.
_SCRATCH_MEMORY_BYTES = 2**26


class ReadJob:
    """One source being read.

    Attributes:
        name: What to call the source in messages.
        notes: What had to be assumed, a sentence each.
        folders: The listings that `sidecars` has made.
    """

    def __init__(self, name: str, options: ReadOptions) -> None:
        self.name, self.options = name, options
        self.notes: list[str] = []
        self.folders: dict = {}
        self._handles: dict[str, Any] = {}
        self._scratch: Any = None
        self._scratch_bytes = 0

    def note(self, sentence: str) -> None:
        """Record an assumption, once however many tiles lead to it."""
        if sentence not in self.notes:
            self.notes.append(sentence)

    def handle(self, key: str, opener: Callable[[], Any]) -> Any:
        """The open file known as `key`. It stays open until `close`, or until too many others are."""
        handle = self._handles.pop(key) if key in self._handles else opener()
        self._handles[key] = handle
        if len(self._handles) > _MAX_OPEN_FILES:
            self._handles.pop(next(iter(self._handles))).close()
        return handle

    def close(self) -> None:
        """Close the source's files. A later read opens what it needs again."""
        while self._handles:
            self._handles.popitem()[1].close()
        close_archives()

    def store(
        self, shape: tuple[int, int], pieces: Iterable[np.ndarray]
    ) -> Callable[[slice, slice], np.ndarray]:
        """Keep a working copy of a grid that arrives in row order, and return a reader of its windows.

        All of a job's copies share one temporary file, which stays in memory while it is small.
        """
        if self._scratch is None:
            with suppress(OSError):  # The folder is not needed until the file outgrows memory.
                cache_folder().mkdir(parents=True, exist_ok=True)
            self._scratch = tempfile.SpooledTemporaryFile(_SCRATCH_MEMORY_BYTES, dir=str(cache_folder()))  # noqa: SIM115
            weakref.finalize(self, self._scratch.close)
        # The room is reserved first, because making the pieces may store other grids.
        start = position = self._scratch_bytes
        self._scratch_bytes += 4 * shape[0] * shape[1]
        for piece in pieces:
            try:
                if self._scratch_bytes > _SCRATCH_MEMORY_BYTES:
                    self._scratch.rollover()
                self._scratch.seek(position)
                position += self._scratch.write(np.ascontiguousarray(piece, np.float32).tobytes())
                self._scratch.flush()
            except OSError as error:
                raise OutputError(
                    f"Cannot keep a working copy of {self.name} in {cache_folder()}: {error.strerror}. "
                    "Make room there, or set HEXTERRA_CACHE."
                ) from error

        def read(rows: slice, columns: slice) -> np.ndarray:
            values = np.empty((rows.stop - rows.start, columns.stop - columns.start), np.float32)
            for index, row in enumerate(values, rows.start):
                self._scratch.seek(start + 4 * (index * shape[1] + columns.start))
                self._scratch.readinto(row)
            return values

        return read

    def check_size(self, shape: tuple[int, int]) -> None:
        """Refuse a grid that has no cell, or is past the limits."""
        size = f"{self.name} has {shape[0]:,} × {shape[1]:,} posts"
        if min(shape) < 2:
            raise InputError(f"{size}; a terrain needs at least 2 × 2.")
        if max(shape) > MAX_SIDE or shape[0] * shape[1] > MAX_POSTS:
            raise InputError(
                f"{size}, and the limit is {MAX_POSTS:,} in all and {MAX_SIDE:,} a side. "
                "If the header is not damaged, choose a part with --bounds."
            )
