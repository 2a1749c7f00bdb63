"""What the stages of reading one source share: its options, its notes, its open files and its limits."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from hexterra.errors import InputError
from hexterra.terrain.reading.options import ReadOptions

MAX_POSTS = 2**32
MAX_SIDE = 2**17
_MAX_OPEN_FILES = 64  # macOS gives a process 256.


@dataclass(slots=True)
class Job:
    """One source being read.

    Attributes:
        name: What to call the source in messages.
        notes: What had to be assumed, a sentence each.
    """

    name: str
    options: ReadOptions
    notes: list[str] = field(default_factory=list)
    _handles: dict[str, Any] = field(default_factory=dict)
    _scratch: dict[object, Any] = field(default_factory=dict)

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

    def scratch(self, key: object, make: Callable[[], Any]) -> Any:
        """The temporary file known as `key`, made on first use and kept until `close`."""
        if key not in self._scratch:
            self._scratch[key] = make()
        return self._scratch[key]

    def close(self) -> None:
        """Close every file. A later read opens what it needs again."""
        for files in (self._handles, self._scratch):
            while files:
                files.popitem()[1].close()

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
