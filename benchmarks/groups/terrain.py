"""Frames, the first picture and memory against PyVista's full mesh.

hexterra always casts shadows; PyVista casts none unless the row says so. A first picture runs from the start
of a process until the PNG is on disk, and for the command until it exits. Cold is one run with hexterra's
cache and the driver's empty. Warm, as the command always is, is the median of three, taken in turns.
"""

from collections.abc import Iterator
from functools import partial

from benchmarks.contenders import Hexterra, PyVista
from benchmarks.harness import Bench, Row, medians
from benchmarks.race import frame_row, full_mesh_row, race
from benchmarks.terrains import FOV, Ground, ground

_WARM_RUNS = 3


def _command_s(bench: Bench, terrain: Ground, supersample: int, caches: str) -> float:
    eye, target = (",".join(map(str, point)) for point in terrain.view())
    camera = f"--eye={eye}", f"--target={target}", f"--fov={FOV}"
    picture = "--size={}x{}".format(*bench.size), f"--supersample={supersample}"
    output = bench.pictures / f"command-{supersample}.png"
    return bench.command_s("render", terrain.path, "-o", output, *camera, *picture, caches=caches)


def _everest(bench: Bench, posts: int) -> Iterator[Row]:
    terrain, is_cold = ground(bench, "everest.tif", posts), posts > 400
    case, size = terrain.name, bench.size
    caches = f"cold-{posts if is_cold else 2049}"  # The smallest terrain finds them warm.
    run = partial(race, bench, f"everest-{posts}", caches=caches)
    pair = {"hexterra": partial(Hexterra, terrain, size), "pyvista": partial(PyVista, terrain, size)}
    others = {"pyvista-shadows": partial(PyVista, terrain, size, shadows=True)} if posts == 400 else {}

    # The library's picture has one sample a pixel, like PyVista's. The command's default is 2 × 2.
    supersamples = (1, 2) if posts == 2049 else ()

    cold_s = tuple(result.first_s for result in run(pair, terrain.flight(0))) if is_cold else ()
    rounds = []
    for is_last in [False] * (0 if bench.small else _WARM_RUNS - 1) + [True]:
        results = (
            run(pair | others, terrain.flight(bench.frames)) if is_last else run(pair, terrain.flight(0))
        )
        ours, theirs, *other = results
        rounds.append(
            [ours.first_s, theirs.first_s, *(_command_s(bench, terrain, n, caches) for n in supersamples)]
        )

    yield frame_row("Frame", case, "PyVista", ours, theirs)
    if posts == 400:
        yield frame_row("Frame", case, "PyVista with shadows", ours, *other)
    our_s, their_s, *commands_s = medians(rounds)
    yield Row("First picture, warm", case, "PyVista", (our_s, their_s), "s")
    for n, seconds in zip(supersamples, commands_s, strict=True):
        yield Row(f"First picture, command, {n} × {n} samples", case, "PyVista", (seconds, their_s), "s")
    if is_cold:
        yield Row("First picture, cold", case, "PyVista", cold_s, "s")
    yield Row("Peak memory", case, "PyVista", (ours.peak_mb, theirs.peak_mb), "MB")


def rows(bench: Bench) -> Iterator[Row]:
    for posts in (2049, 400) if bench.small else (2049, 4097, 400):
        yield from _everest(bench, posts)
    for source in () if bench.small else ("N27E086.hgt", 7):
        yield full_mesh_row(bench, ground(bench, source))
