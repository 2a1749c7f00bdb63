"""Share shots out among workers, and collect their results in order, in bounded memory."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from hexterra.cameras.paths.shots import Shot
from hexterra.export.batch.job import Job
from hexterra.files.memory import memory_bytes

_LONGEST_RUN = 60  # Frames. Longer runs save little, and their results wait longer in memory.
_RUNS_PER_WORKER = 2  # One that it is drawing, and one to go on with while the first is written.
_MOST_WAITING_BYTES = 2e9

Submit = Callable[[Sequence[Shot]], Iterable[Any]]
"""Starts a run of consecutive shots on one worker. Iterating over what it returns waits for their results."""


def in_order(job: Job, shots: Sequence[Shot], submit: Submit, workers: Callable[[], int]) -> Iterator[Any]:
    """Yield each shot's result. `workers` gives their number, which on a cluster may change."""
    most_waiting = int(min(_MOST_WAITING_BYTES, memory_bytes() / 8) / job.result_bytes)
    runs, start = deque[Iterable[Any]](), 0
    while runs or start < len(shots):
        count = max(workers(), 1)
        most_runs = max(min(_RUNS_PER_WORKER * count + 1, most_waiting), 2)
        # Shots that are alike share what the renderer has cached, so they go to one worker.
        longest = min(max(most_waiting // most_runs, 1), _LONGEST_RUN if job.cache else job.shots_per_pose)
        rounds = math.ceil(len(shots) / (count * longest))
        length = math.ceil(len(shots) / (count * rounds))  # Equal runs, so that the workers end together.
        while len(runs) < most_runs and start < len(shots):
            runs.append(submit(shots[start : start + length]))
            start += length
        yield from runs.popleft()
