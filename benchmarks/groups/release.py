"""Today's code against release 0.1, which is unpacked from the repository's history.

Flights are the mean of all their frames, page filling included. A drone flies 100 m up at 20 m/s, and a walk
goes at 1.4 m/s. Rows have `detail=0` unless they say "full look"; 0.1 has only bare ground. A flight through
forest starts where a map of the labels shows the most trees.

The CPU's share is what is left of a frame without its draw calls, each of which is waited for.
Commands run from start to exit, in turns, and each keeps the median of three. Cold has every cache empty.
"""

import os
import subprocess
import sys
import tarfile
import time
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from benchmarks.contenders import Hexterra
from benchmarks.harness import Bench, Row, medians, time_ms
from benchmarks.race import frame_row, race
from benchmarks.terrains import EYE_LEVEL_M, Ground, View, ground, lowland

_COMMIT, _NAME = "93a188c", "0.1"
_HEIGHTS_AND_SPEEDS = {"drone": (100.0, 20.0), "walk": (EYE_LEVEL_M, 1.4)}
_TREE_LABELS = 240, 241


def _unpack(bench: Bench) -> Path:
    archive = bench.scratch / "release.tar"
    subprocess.run(
        ["git", "archive", "-o", archive, _COMMIT, "src"], cwd=Path(__file__).parents[2], check=True
    )
    with tarfile.open(archive) as files:
        files.extractall(bench.scratch / "release", filter="data")
    source = bench.scratch / "release" / "src"
    bench.python_s("-m", "compileall", "-q", source)
    return source


def _use_release(source: Path) -> None:
    """Make this process import the release, with a cache of its own."""
    sys.path.insert(0, str(source))
    os.environ["HEXTERRA_CACHE"] += f"-{_NAME}"


def released(source: Path, *arguments: Any, **options: Any) -> Hexterra:
    _use_release(source)
    return Hexterra(*arguments, **options)


def low_flight(terrain_file: Ground, kind: str, frames: int, in_forest: bool) -> list[View]:
    import numpy as np
    from PIL import Image

    import hexterra as ht

    terrain, (height_m, speed) = ht.Terrain.open(terrain_file.path), _HEIGHTS_AND_SPEEDS[kind]
    x = y = -0.2 * terrain_file.width_m
    if in_forest:
        frame = ht.render(terrain, view="top", size=(512, 512), outputs=("layer",))
        trees = np.asarray(Image.fromarray(np.isin(frame.layer, _TREE_LABELS) * np.float32(1)).reduce(32))
        row, column = np.add(np.unravel_index(trees[4:12, 4:12].argmax(), (8, 8)), 4.5) / 16 - 0.5
        x, y = column * terrain.size[0], -row * terrain.size[1]
    places = [(x, y + speed * frame / 30) for frame in range(frames + 1)]
    eyes = [(*place, terrain.height_at(*place) + height_m) for place in places]
    return [(eye, (eye[0] + 300, eye[1] + 1000, eye[2] - 60 - 2 * height_m)) for eye in eyes]


def cpu_share_ms(source: Path | None, terrain: Ground, size: tuple[int, int], views: list[View]) -> float:
    import moderngl

    contender = released(source, terrain, size) if source else Hexterra(terrain, size, detail=0)
    render, drawing_s = moderngl.VertexArray.render, []

    def waited_for(array: Any, *arguments: Any, **keywords: Any) -> None:
        started = time.perf_counter()
        render(array, *arguments, **keywords)
        array.ctx.finish()
        drawing_s.append(time.perf_counter() - started)

    contender.draw(views[0])
    moderngl.VertexArray.render = waited_for  # type: ignore[method-assign, assignment]
    total_ms = sum(time_ms(contender.draw, view) for view in views[1:])
    return (total_ms - 1000 * sum(drawing_s)) / len(views[1:])


def _flights(bench: Bench, source: Path) -> Iterator[Row]:
    def rows_for(
        measure: str,
        terrain: Ground,
        views: list[View] | None = None,
        size: tuple[int, int] = bench.size,
        ours: dict[str, Any] | None = None,
        memory: bool = False,
        **both: Any,
    ) -> Iterator[Row]:
        pair = {
            "hexterra": partial(Hexterra, terrain, size, **both, **{"detail": 0} | (ours or {})),
            _NAME: partial(released, source, terrain, size, **both),
        }
        views = views or terrain.flight(bench.frames)
        race(bench, "release", pair, views)  # Compiles the shaders, some of which only a few frames use.
        new, old = race(bench, "release", pair, views)
        yield frame_row(measure, terrain.name, _NAME, new, old)
        if memory:
            yield Row(f"Peak memory: {measure}", terrain.name, _NAME, (new.peak_mb, old.peak_mb), "MB")

    everest, pyrenees = ground(bench, "everest.tif", 2049), ground(bench, "N42E001.hgt.zip")
    full, landscape = {"detail": None}, ground(bench, 23)
    yield from rows_for("From the air", everest, memory=True)
    others = ground(bench, "everest.tif", 400), ground(bench, "everest.tif", 4097)
    for terrain in (*others, ground(bench, "N27E086.hgt"), pyrenees):
        yield from rows_for("From the air", terrain)
    for kind in _HEIGHTS_AND_SPEEDS:
        yield from rows_for(kind.title(), everest, bench.run(low_flight, everest, kind, bench.frames, False))
    yield from rows_for("Moving sun", everest, sun_step=0.5)
    yield from rows_for('Moving sun, `cache="unlit"`', everest, ours={"cache": "unlit"}, sun_step=0.5)
    yield from rows_for("Colour map", everest, colormap="viridis")
    yield from rows_for("Drape", everest, drape=bench.pictures / f"release-{_NAME}.png")
    yield from rows_for("128 × 128", everest, size=(128, 128))
    for terrain in (everest, pyrenees):
        yield from rows_for("From the air, full look", terrain, ours=full)
    for terrain, kind in product((landscape, pyrenees, lowland(bench)), _HEIGHTS_AND_SPEEDS):
        views = bench.run(low_flight, terrain, kind, bench.frames, True)
        yield from rows_for(f"{kind.title()} through forest, full look", terrain, views, ours=full)
    views = everest.flight(bench.frames)
    shares_ms = tuple(bench.run(cpu_share_ms, each, everest, bench.size, views) for each in (None, source))
    yield Row("The CPU's share of a frame", everest.name, _NAME, shares_ms, "ms")


def _commands(bench: Bench, source: Path) -> Iterator[Row]:
    terrain, runs = ground(bench, "everest.tif"), 1 if bench.small else 3
    views = ["--views=2", "--size=64x48"] if bench.small else []
    jobs = {
        "First picture, cold": ("render", "-o", "first-{}.png"),
        "Still": ("render", "-o", "still-{}.png"),
        "Scenic still": ("render", "-o", "scenic-{}.png", "--view=scenic"),
        "`hexterra dataset`": ("dataset", "-o", "dataset-{}", *views),
    }
    for number, (measure, (command, *words)) in enumerate(jobs.items()):
        rounds: list[list[float]] = []
        for run in range(runs + 1):
            rounds.append([])
            for name, path, more in (("bare", None, ["--detail=0"]), ("full", None, []), (_NAME, source, [])):
                tag = f"{number}-{run}-{name}".replace(".", "")
                caches = f"release-{tag if 'cold' in measure else name}"
                arguments = command, terrain.path, *(word.format(tag) for word in words), *more
                rounds[-1].append(bench.command_s(*arguments, caches=caches, path=path))
        bare_s, full_s, old_s = medians(rounds[1:])
        yield Row(measure, terrain.name, _NAME, (bare_s, old_s), "s")
        yield Row(f"{measure}, full look", terrain.name, _NAME, (full_s, old_s), "s")


def rows(bench: Bench) -> Iterator[Row]:
    source = _unpack(bench)
    yield from _flights(bench, source)
    yield from _commands(bench, source)
