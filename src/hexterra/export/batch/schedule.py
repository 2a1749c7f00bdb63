"""Hand out shots a few at a time, and collect their results in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from hexterra.cameras.paths.shots import Shot


def in_order(submit: Callable[[Shot], Any], shots: Iterable[Shot], ahead: Callable[[], int]) -> Iterator[Any]:
    """Keep only `ahead()` shots under way, so that memory does not grow with their number."""
    waiting, futures = iter(shots), deque[Any]()
    while True:
        futures.extend(map(submit, islice(waiting, max(ahead() - len(futures), 0))))
        if not futures:
            return
        yield futures.popleft().result()
