"""A grid in a file that is indexed like an array, and holds only a few megabytes in memory.

It uses reads, and not np.memmap. Each touch of a map makes up to 2 MB around it resident, so a terrain of
16,384² posts took 3 GB to prepare. With the pages released after each access, scattered points took 1 GB.
"""

import math
import os
import threading
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from hexterra.files.sparse import lengthen

PANEL_COLUMNS = 64
"""The file holds vertical panels this wide, one after another, so that a window takes few reads."""

_PAGE_ROWS = 16
_MOST_PAGES = 512


class SharedFile:
    """An open file that threads and forked processes can use at once. It closes with its last user."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.stream = stream
        self.close = weakref.finalize(self, stream.close)
        self._lock = threading.Lock()

    @classmethod
    def open(cls, path: Path, mode: str) -> "SharedFile":
        """The file at `path`, unbuffered."""
        return cls(path.open(mode, buffering=0))

    def read(self, offset: int, size: int) -> bytes:
        """`size` bytes from `offset`."""
        if hasattr(os, "pread"):
            return os.pread(self.stream.fileno(), size, offset)
        with self._lock:  # Windows has no pread, but nothing forks there, so a lock is enough.
            self.stream.seek(offset)
            return self.stream.read(size)

    def lengthen(self, size: int) -> None:
        """Add zeros up to `size` bytes."""
        with self._lock:
            lengthen(self.stream, size)

    def write(self, offset: int, values: np.ndarray) -> None:
        """Put the bytes of `values` at `offset`."""
        data = np.ascontiguousarray(values).reshape(-1).view(np.uint8)
        with self._lock:
            self.stream.seek(offset)
            while len(data):
                data = data[self.stream.write(data.data) :]


class FileGrid:
    """Rows and columns of values, or of vectors. Index it with slices and integers, or with two arrays."""

    def __init__(self, file: SharedFile, offset: int, shape: tuple[int, ...], dtype: DTypeLike) -> None:
        self.offset, self.shape, self.dtype = offset, shape, np.dtype(dtype)
        self.size, self.ndim = math.prod(shape), len(shape)
        self._file = file
        # Indexing these validates an index as NumPy does.
        self._lines = [np.arange(count) for count in shape[:2]]
        self._row_shape = (PANEL_COLUMNS, *shape[2:])
        self._row_bytes = math.prod(self._row_shape) * self.dtype.itemsize
        self._panel_pages = math.ceil(shape[0] / _PAGE_ROWS)
        page_count = self._panel_pages * math.ceil(shape[1] / PANEL_COLUMNS)
        self.file_bytes = page_count * _PAGE_ROWS * self._row_bytes
        # The pages that scattered reads have needed. Slot 0 stands for one that is not loaded.
        self._slots = np.zeros(page_count, np.int16)
        self._pages = np.empty((_MOST_PAGES + 1, _PAGE_ROWS, *self._row_shape), self.dtype)
        self._loaded: list[int] = []
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return self.shape[0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self[:, :], dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return np.asarray, (self[:, :],)

    def __getitem__(self, index: Any) -> np.ndarray:
        rows, columns = index if isinstance(index, tuple) else (index, slice(None))
        if not isinstance(rows, slice) and not isinstance(columns, slice):
            return self._gather(self._lines[0][rows], self._lines[1][columns])
        (top, bottom, down), (left, right, across) = (
            _extent(part, count) for part, count in zip((rows, columns), self.shape, strict=False)
        )
        values = np.empty((bottom - top, right - left, *self.shape[2:]), self.dtype)
        for panel, within, part in _panels(left, right):
            first_row = panel * self._panel_pages * _PAGE_ROWS + top
            values[:, part] = self._read(first_row, bottom - top)[:, within]
        return values[down, across]

    def __setitem__(self, index: tuple[slice, slice], values: np.ndarray) -> None:
        top, left = (part.start for part in index)
        for panel, within, part in _panels(left, left + values.shape[1]):
            row, piece = panel * self._panel_pages * _PAGE_ROWS + top, values[:, part]
            if piece.shape[1] < PANEL_COLUMNS:
                piece = self._read(row, len(values)).copy()
                piece[:, within] = values[:, part]
            self._file.write(self.offset + row * self._row_bytes, piece.astype(self.dtype, copy=False))
        self._forget()

    def _read(self, row: int, count: int) -> np.ndarray:
        """Rows of the panels, numbered on from one panel to the next."""
        data = self._file.read(self.offset + row * self._row_bytes, count * self._row_bytes)
        return np.frombuffer(data, self.dtype).reshape(count, *self._row_shape)

    def _gather(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        pages = columns // PANEL_COLUMNS * self._panel_pages + rows // _PAGE_ROWS
        with self._lock:
            if self._slots[pages].all() or self._load(wanted := np.unique(pages)):
                return self._pages[self._slots[pages], rows % _PAGE_ROWS, columns % PANEL_COLUMNS].copy()
        # The points span more pages than fit in memory, so read them in batches.
        rows, columns = (part.ravel() for part in np.broadcast_arrays(rows, columns))
        order = np.argsort(pages, axis=None, kind="stable")
        starts = np.searchsorted(pages.ravel()[order], wanted[_MOST_PAGES::_MOST_PAGES])
        values = np.empty((len(order), *self.shape[2:]), self.dtype)
        for turn in np.split(order, starts):
            values[turn] = self._gather(rows[turn], columns[turn])
        return values.reshape(*pages.shape, *self.shape[2:])

    def _load(self, pages: np.ndarray) -> bool:
        """Bring all of `pages` into memory, if they fit."""
        if len(pages) > _MOST_PAGES:
            return False
        if len(self._loaded) + np.count_nonzero(self._slots[pages] == 0) > _MOST_PAGES:
            self._forget()
        for page in pages[self._slots[pages] == 0].tolist():
            self._pages[len(self._loaded) + 1] = self._read(page * _PAGE_ROWS, _PAGE_ROWS)
            self._loaded.append(page)
            self._slots[page] = len(self._loaded)
        return True

    def _forget(self) -> None:
        if self._loaded:
            self._slots[self._loaded], self._loaded = 0, []


AnyGrid: TypeAlias = np.ndarray | FileGrid


def _extent(part: Any, count: int) -> tuple[int, int, Any]:
    """The first and the end of the lines that an integer or a slice spans, and its index among those."""
    lines = range(count)[part]
    if isinstance(lines, int):
        return lines, lines + 1, 0
    first, last = sorted((lines[0], lines[-1])) if lines else (0, -1)
    return first, last + 1, slice(None, None, lines.step)


def _panels(left: int, right: int) -> Iterator[tuple[int, slice, slice]]:
    """Each panel that holds some of these columns, and where those lie in it and among the columns."""
    for first in range(left - left % PANEL_COLUMNS, right, PANEL_COLUMNS):
        start, stop = max(first, left), min(first + PANEL_COLUMNS, right)
        yield first // PANEL_COLUMNS, slice(start - first, stop - first), slice(start - left, stop - left)
