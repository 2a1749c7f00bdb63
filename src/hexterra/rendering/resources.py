"""The one cache of what a renderer keeps between frames."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import wraps
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from hexterra.files.memory import return_freed_memory
from hexterra.gpu.device import collect_garbage

Value = TypeVar("Value")

_IDLE_FRAMES = 8


@dataclass(slots=True)
class _Result:
    value: Any
    last_frame: int = 0  # The last that asked for it.


_Results = dict[tuple[Hashable, ...], _Result]  # One function's, by their arguments.


class Resources:
    """Results of functions, kept for as long as frames go on asking for them with the same arguments."""

    def __init__(self) -> None:
        self._frame = 0
        self._held: dict[Callable[..., Any], _Results] = {}

    def get(self, build: Callable[..., Value], *arguments: Hashable) -> Value:
        """`build(*arguments)`. What `build` made for earlier frames is freed before it runs again."""
        results = self._held.setdefault(build, {})
        if (result := results.get(arguments)) is None:
            self._drop(results, before=self._frame)
            result = results[arguments] = _Result(build(*arguments))
        result.last_frame = self._frame
        return result.value

    def next_frame(self) -> None:
        """Start a frame, and free whatever has not been asked for lately."""
        self._frame += 1
        for results in self._held.values():
            self._drop(results, before=self._frame - _IDLE_FRAMES)

    def discard(self, build: Callable[..., Any]) -> None:
        """Free all that `build` has made."""
        if self._held.pop(build, None):
            collect_garbage()
            return_freed_memory()

    def clear(self) -> None:
        """Free everything."""
        self._held.clear()

    @staticmethod
    def _drop(results: _Results, before: int) -> None:
        stale = [arguments for arguments, result in results.items() if result.last_frame < before]
        for arguments in stale:
            del results[arguments]
        if stale:
            collect_garbage()


QUERY_RESOURCES = Resources()
"""For questions about a scene that are asked outside any renderer. Closing a renderer frees them too."""


def shared(build: Callable[..., Value]) -> Callable[..., Value]:
    """Let all `Resources` share a costly result that never changes, for as long as any of them keeps it."""
    results: WeakValueDictionary[tuple[Hashable, ...], Value] = WeakValueDictionary()

    @wraps(build)
    def find_or_build(*arguments: Hashable) -> Value:
        return results.get(arguments) or results.setdefault(arguments, build(*arguments))

    return find_or_build
