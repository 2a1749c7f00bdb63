"""A progress bar, shown only on a terminal, and only once the work has taken a second."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

_PATIENCE_S = 1.0

Advance = Callable[[float], None]


@contextmanager
def progress(label: str, total: float | None) -> Iterator[Advance]:
    """Yield a function to call with each amount of work done. With no `total`, the bar only pulses."""
    due = time.monotonic() + _PATIENCE_S
    is_watched = sys.stderr is not None and sys.stderr.isatty()
    done, bar = 0.0, None

    def advance(amount: float) -> None:
        nonlocal done, bar
        done += amount
        if bar is None and is_watched and time.monotonic() >= due:
            bar = stack.enter_context(_bar(label, total))
        if bar is not None:
            bar.update(bar.task_ids[0], completed=done)

    with ExitStack() as stack:
        yield advance


@contextmanager
def counted(label: str, items: Iterable[Any], total: int) -> Iterator[Iterator[Any]]:
    """Yield an iterator over the items, which advances a progress bar."""

    def each() -> Iterator[Any]:
        for item in items:
            yield item
            advance(1)

    with progress(label, total) as advance:
        yield each()


def _bar(label: str, total: float | None) -> Any:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    bar.add_task(escape(label), total=total)
    return bar
