"""Start-up against its budget, and each command from start to exit: a large job against a small one.

The two jobs run twice in turns, and each keeps its quicker time, since the first run may fill a cache.
`view` is in the group `viewer`, and `fetch` is left out since it would time the network.
"""

from collections.abc import Iterator

from benchmarks.harness import Bench, Row, medians
from benchmarks.terrains import ground

_BUDGET_S = 0.3
_STARTS = 7
# The command, its output's suffix, its other arguments, and the options of the small job and of the large.
_JOBS = [
    ("generate", ".tif", "--seed=23", "--posts=129", "--posts=513"),
    ("render", ".png", "TERRAIN", "--size=640x360", "--size=1920x1080"),
    ("mesh", ".glb", "TERRAIN", "--max-triangles=10000 --texture-size=256", "--texture-size=1024"),
    ("smooth", ".glb", "MODEL", "--level=2", "--level=16"),
    ("bake", "", "TEXTURE", "--size=256", "--size=2048"),
    ("compare", ".png", "TEXTURE", "--size=640x360", "--size=1920x1080"),
    ("web", ".html", "TERRAIN", "--posts=129", "--posts=1500"),
    ("fly", ".mp4", "TERRAIN", "--frames=4 --size=320x180", "--frames=16 --size=1280x720"),
    ("dataset", "", "TERRAIN", "--views=2 --size=320x180", "--views=4 --size=1280x720"),
]


def _inputs(bench: Bench) -> dict[str, object]:
    if bench.data.is_dir():
        texture, model = bench.data / "textures" / "Rock030_1K-JPG", bench.data / "meshes" / "suzanne.obj"
    else:
        texture, model = "rock", bench.scratch / "ball.ply"
        bench.python_s("-c", "import trimesh; trimesh.creation.icosphere(3).export('ball.ply')")
    return {"TERRAIN": ground(bench, "Everest_COP30.tif").path, "TEXTURE": texture, "MODEL": model}


def rows(bench: Bench) -> Iterator[Row]:
    starts = medians(
        (bench.python_s("-c", "import hexterra"), bench.command_s("--help")) for _ in range(_STARTS)
    )
    for measure, seconds in zip(("import hexterra", "hexterra --help"), starts, strict=True):
        yield Row(f"`{measure}`", "with Python's own start", "its budget", (seconds, _BUDGET_S), "s")

    large, small = ground(bench, "everest.tif", 4097), ground(bench, "Everest_COP30.tif")
    infos_s = medians([bench.command_s("info", terrain.path) for terrain in (large, small)] for _ in range(3))
    yield Row("`hexterra info`", large.name, small.name, infos_s, "s")

    inputs = _inputs(bench)
    for command, suffix, argument, small_job, large_job in _JOBS:
        subject, large_job = inputs.get(argument, argument), small_job if bench.small else large_job
        times_s = [
            bench.command_s(command, subject, "-o", f"{command}-{run}{suffix}", *job.split())
            for run, job in enumerate([large_job, small_job] * (1 if bench.small else 2))
        ]
        case = f"{getattr(subject, 'name', subject)} {large_job}"
        yield Row(f"`hexterra {command}`", case, small_job, (min(times_s[::2]), min(times_s[1::2])), "s")
