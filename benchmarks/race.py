"""Contenders draw the same views, each in a process of its own.

They take turns of three frames, so that a burst of load falls on all of them. Only one works at a time.
"""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.contenders import Hexterra, PyVista
from benchmarks.harness import Bench, Row, peak_mb, time_ms
from benchmarks.terrains import Ground, View

_TURN_FRAMES = 3
_contender: Any = None  # That of this process.


@dataclass
class Result:
    """`first_s` runs from the start of the process until the first view is on disk."""

    first_s: float
    frames_ms: list[float] = field(default_factory=list)
    triangles: list[int] = field(default_factory=list)
    peak_mb: float = 0.0


def race(
    bench: Bench,
    label: str,
    contenders: Mapping[str, Callable[[], Any]],
    views: Sequence[View],
    caches: str = "common",
) -> list[Result]:
    """Each contender saves the first view as LABEL-NAME.png, and then draws the others."""
    with ExitStack() as stack:
        calls, results = [], []
        for name, make in contenders.items():
            started = time.perf_counter()
            calls.append(stack.enter_context(bench.process(caches)))
            calls[-1](_start, make, views[0], bench.pictures / f"{label}-{name}.png")
            results.append(Result(time.perf_counter() - started))
        for first in range(1, len(views), _TURN_FRAMES):
            for call, result in zip(calls, results, strict=True):
                for frame_ms, triangles in call(_draw, views[first : first + _TURN_FRAMES]):
                    result.frames_ms.append(frame_ms)
                    result.triangles.append(triangles)
                result.peak_mb = call(peak_mb)
    return results


def frame_row(measure: str, case: str, against: str, ours: Result, theirs: Result) -> Row:
    """The mean of each one's frames, so that those which fill pages or load tiles count in full."""
    triangles = tuple(round(mean(result.triangles)) for result in (ours, theirs))
    return Row(measure, case, against, (mean(ours.frames_ms), mean(theirs.frames_ms)), "ms", triangles)


def full_mesh_row(bench: Bench, terrain: Ground) -> Row:
    """A frame from the air, against PyVista without shadows."""
    pair = {
        "hexterra": partial(Hexterra, terrain, bench.size),
        "pyvista": partial(PyVista, terrain, bench.size),
    }
    return frame_row(
        "Frame", terrain.name, "PyVista", *race(bench, terrain.path.stem, pair, terrain.flight(bench.frames))
    )


def _start(make: Callable[[], Any], view: View, picture: Path) -> None:
    global _contender
    _contender = make()
    _contender.draw(view)
    _contender.save(picture)


def _draw(views: Sequence[View]) -> list[tuple[float, int]]:
    return [(time_ms(_contender.draw, view), _contender.triangles) for view in views]
