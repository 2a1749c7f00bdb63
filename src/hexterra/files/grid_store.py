"""Where grids live: in memory, or in one file that also describes the dataclass that holds them.

The file has the grids, then the fields as JSON, then that text's offset in eight bytes.
"""

import json
import math
import mmap
import os
import tempfile
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from hexterra.files.file_grid import AnyGrid, FileGrid, SharedFile

_ARRAY_BYTES = 20 * 2**20  # A grid up to this size is a plain array, and a larger one a FileGrid.
_READ_BYTES = 2**21  # A file up to this size is read whole, so that many small terrains hold no file open.
_ALIGNMENT = 4096

Value = TypeVar("Value")


class GridStore:
    """Allocates grids. With no file, they are all arrays."""

    def __init__(self, file: SharedFile | None = None, folder: Path | None = None) -> None:
        self._file, self._folder, self._end = file, folder, 0

    @classmethod
    def temporary(cls, folder: Path) -> "GridStore":
        """A store in an unnamed file, which is deleted with the last of its grids, or with the process."""
        return cls(SharedFile(tempfile.TemporaryFile(buffering=0, dir=folder)), folder)

    def scratch(self) -> "GridStore":
        """Another store in the same place, for grids that will not be kept."""
        return GridStore() if self._folder is None else GridStore.temporary(self._folder)

    def zeros(self, shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> AnyGrid:
        """A new grid."""
        if self._file is None or math.prod(shape) * np.dtype(dtype).itemsize <= _ARRAY_BYTES:
            return np.zeros(shape, dtype)
        grid = FileGrid(self._file, self._end, shape, dtype)
        self._reserve(grid.file_bytes)
        self._file.lengthen(self._end)
        return grid

    def save(self, value: Any) -> None:
        """Finish the file with a dataclass of numbers, this store's grids, arrays, and tuples of those."""
        file = self._file
        assert file is not None

        def placed(grid: AnyGrid) -> dict[str, Any]:
            if isinstance(grid, FileGrid):
                offset = grid.offset
            else:
                file.write(offset := self._reserve(grid.nbytes), grid)
            return {"grid": (offset, grid.shape, grid.dtype.str, isinstance(grid, FileGrid))}

        text = json.dumps({field.name: getattr(value, field.name) for field in fields(value)}, default=placed)
        # The grids must reach the disk before the footer that vouches for them.
        os.fsync(file.stream.fileno())
        file.write(self._end, np.frombuffer(text.encode() + self._end.to_bytes(8), np.uint8))

    def _reserve(self, size: int) -> int:
        start, self._end = self._end, self._end + size + -size % _ALIGNMENT
        return start


def load(kind: type[Value], path: Path) -> Value | None:
    """The dataclass that was saved at `path`, or None if it is missing or cut short.

    It keeps the file open, so it still works after the file is deleted or replaced.
    """

    def grid(entry: dict[str, Any]) -> Any:
        if "grid" not in entry:
            return kind(**{name: tuple(v) if isinstance(v, list) else v for name, v in entry.items()})
        offset, shape, dtype, in_panels = entry["grid"]
        if in_panels:
            return FileGrid(file, offset, tuple(shape), dtype)
        return np.frombuffer(whole, dtype, math.prod(shape), offset).reshape(shape)

    try:
        file = SharedFile.open(path, "rb")
        size = os.fstat(file.stream.fileno()).st_size
        start = int.from_bytes(file.read(size - 8, 8))
        if not 0 < size - start < _READ_BYTES:
            return None
        whole: Any = (
            file.read(0, size)
            if size <= _READ_BYTES
            else mmap.mmap(file.stream.fileno(), size, access=mmap.ACCESS_READ)
        )
        value = json.loads(file.read(start, size - 8 - start), object_hook=grid)
    except (OSError, ValueError, TypeError):
        return None
    return value if isinstance(value, kind) else None
