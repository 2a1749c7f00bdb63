"""The one cache of what a renderer keeps between frames."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from hexterra.files.memory import return_freed_memory
from hexterra.gpu.device import collect_garbage

Value = TypeVar("Value")

_IDLE_FRAMES = 8


class Resources:
    """Results of functions, kept for as long as frames go on asking for them with the same arguments."""

    def __init__(self) -> None:
        self._frame = 0
        # For each function and its arguments: the result, and the last frame that asked for it.
        self._held: dict[Callable[..., Any], dict[tuple[Hashable, ...], tuple[Any, int]]] = {}

    def get(self, build: Callable[..., Value], *arguments: Hashable) -> Value:
        """`build(*arguments)`. What `build` made for earlier frames is freed before it runs again."""
        results = self._held.setdefault(build, {})
        if arguments in results:
            value = results[arguments][0]
        else:
            self._drop(results, before=self._frame)
            value = build(*arguments)
        results[arguments] = value, self._frame
        return value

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
    def _drop(results: dict[tuple[Hashable, ...], tuple[Any, int]], before: int) -> None:
        stale = [arguments for arguments, (_, frame) in results.items() if frame < before]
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
