"""The viewer's window while a drag orbits the terrain, against the time that 20 frames a second allow."""

import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from benchmarks.harness import Bench, Row
from benchmarks.terrains import ground
from tests.displays import virtual_display

_TURNS_PER_S = 0.15


def orbit(path: Path, size: tuple[int, int], view: str, seconds: float) -> tuple[float, tuple[int, int], int]:
    """The mean milliseconds from one picture on the screen to the next, their median size and triangles."""
    import glfw

    from hexterra.cameras.views import compose
    from hexterra.loading.sources import as_scene
    from hexterra.viewer.frontends.window import GlfwWindow
    from hexterra.viewer.session import Session

    session = Session(*compose(as_scene(path), view=view, size=size))
    with ExitStack() as stack:
        if sys.platform == "linux" and "DISPLAY" not in os.environ:
            os.environ["DISPLAY"] = stack.enter_context(virtual_display(*size))
        stack.callback(glfw.terminate)
        window = stack.enter_context(GlfwWindow(session))
        while window.shown is None:
            window.step()
        window.controls.press((0.5, 0.5))
        for duration_s in (seconds / 3, seconds):  # The first lets the resolution settle.
            shown, started = {}, time.perf_counter()
            now = started
            while now < started + duration_s:
                before, now = now, time.perf_counter()
                session.controller.turn(360 * _TURNS_PER_S * (now - before), 0)
                last = window.shown
                window.step()
                if window.shown is not last:
                    shown[now] = window.shown.size, window.shown.frame.triangles
        sizes, triangles = (sorted(values) for values in zip(*shown.values(), strict=True))
        middle = len(shown) // 2
        return 1000 * (time.perf_counter() - started) / len(shown), sizes[middle], triangles[middle]


def rows(bench: Bench) -> Iterator[Row]:
    if sys.platform == "linux" and "DISPLAY" not in os.environ and not shutil.which("Xvfb"):
        print("The viewer's rows need a display or Xvfb.", file=sys.stderr)
        return
    everest = ground(bench, "everest.tif")
    for view in ("overview",) if bench.small else ("overview", "scenic"):
        frame_ms, size, triangles = bench.run(orbit, everest.path, bench.size, view, 2 if bench.small else 7)
        case = f"{everest.name}, {view}, drawn at {size[0]} × {size[1]}"
        yield Row("Viewer, orbiting", case, "20 frames a second", (frame_ms, 50), "ms", (triangles,))
