"""`ht.triangulate` against bare pydelatin on the same heights, and what keeping holes costs."""

from collections.abc import Iterator

from benchmarks.harness import Bench, Row, medians_ms
from benchmarks.terrains import Ground, ground

_CASES = (("everest.tif", 5.0), ("N27E086.hgt", 20.0))
_RUNS = 3


def compare(terrain_file: Ground, max_error: float, holes: bool) -> tuple[tuple[float, ...], tuple[int, ...]]:
    """Milliseconds and triangles, from heights in memory to vertices and faces."""
    import numpy as np
    import trimesh  # noqa: F401  Neither side's imports are timed.
    from pydelatin import Delatin

    import hexterra as ht

    heights = np.array(ht.Terrain.open(terrain_file.path, fill_voids=True).heights)
    land = np.where(heights < np.percentile(heights, 20), np.nan, heights) if holes else heights
    terrain = ht.Terrain(land, terrain_file.cell_size)

    triangles = [0, 0]

    def ours(_: object) -> None:
        triangles[0] = len(ht.triangulate(terrain, max_error).faces)

    def theirs(_: object) -> None:
        made = Delatin(heights, max_error=max_error)
        triangles[1] = len((made.vertices, made.triangles)[1])

    return medians_ms([ours, theirs], range(_RUNS)), tuple(triangles)


def rows(bench: Bench) -> Iterator[Row]:
    for file, max_error in _CASES:
        terrain = ground(bench, file)
        times, triangles = bench.run(compare, terrain, max_error, False)
        yield Row(f"Mesh within {max_error:g} m", terrain.name, "bare pydelatin", times, "ms", triangles)
    times, triangles = bench.run(compare, terrain, max_error, True)
    case = f"{terrain.name}, lowest fifth missing"
    yield Row(f"Mesh within {max_error:g} m", case, "bare pydelatin, no holes", times, "ms", triangles)
