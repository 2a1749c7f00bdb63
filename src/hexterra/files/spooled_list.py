"""A list that moves from memory to a temporary file as it grows, for large data that is used in batches."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, Generic, TypeVar

import numpy as np

from hexterra.files.cache import cache_folder
from hexterra.files.file_grid import SharedFile

_MEMORY_BYTES = 64_000_000

Value = TypeVar("Value")


class SpooledList(Generic[Value]):
    """Values that can be pickled. Each comes back as a new one, whose arrays of numbers are read-only.

    The file has no name, and is deleted with the list. With no room for it, the values stay in memory.
    """

    def __init__(self, values: Iterable[Value] = ()) -> None:
        # For each value, its pickle and then its arrays: as bytes, or as an offset and a size in the file.
        self._records: list[list[bytes | tuple[int, int]]] = []
        self._file: SharedFile | None = None
        self._bytes = self._filed_bytes = self._filed = 0
        for value in values:
            self.append(value)

    def __len__(self) -> int:
        return len(self._records)

    def __getitem__(self, index: int) -> Value:
        pickled, *arrays = (
            part if isinstance(part, bytes) else self._read(*part) for part in self._records[index]
        )
        return pickle.loads(pickled, buffers=arrays)

    def __iter__(self) -> Iterator[Value]:
        return map(self.__getitem__, range(len(self)))

    def __reduce__(self) -> tuple[Any, ...]:
        return SpooledList, (), None, iter(self)

    def append(self, value: Value) -> None:
        """Add a copy."""
        arrays: list[pickle.PickleBuffer] = []
        parts = [
            pickle.dumps(value, 5, buffer_callback=arrays.append),
            *(bytes(each.raw()) for each in arrays),
        ]
        self._records.append([*parts])
        self._bytes += sum(map(len, parts))
        if self._bytes > _MEMORY_BYTES:
            with suppress(OSError):
                self._move_to_file()

    def _move_to_file(self) -> None:
        if self._file is None:
            # The system's temporary folder may itself be in memory.
            cache_folder().mkdir(parents=True, exist_ok=True)
            self._file = SharedFile(tempfile.TemporaryFile(buffering=0, dir=cache_folder()))  # noqa: SIM115
        for record in self._records[self._filed :]:
            for number, part in enumerate(record):
                if isinstance(part, bytes):
                    self._file.write(self._filed_bytes, np.frombuffer(part, np.uint8))
                    record[number] = self._filed_bytes, len(part)
                    self._filed_bytes += len(part)
            self._filed += 1

    def _read(self, offset: int, size: int) -> bytes:
        assert self._file is not None
        return self._file.read(offset, size)
