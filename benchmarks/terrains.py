"""The elevation files that the groups draw, and the view of them."""

import cmath
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from benchmarks.harness import Bench

Point = tuple[float, float, float]
View = tuple[Point, Point]  # An eye and its target.
FOV = 50
EYE_LEVEL_M = 2.0
_SMALL_POSTS = 129
_STAND_INS = {
    "everest.tif": (1, 1025),
    "N27E086.hgt": (2, 2049),
    "greenriver.tif": (3, 513),
    "N42E001.hgt.zip": (4, 1025),
    "Everest_COP30.tif": (5, 513),
}  # Seed and posts.


@dataclass(frozen=True)
class Ground:
    """An elevation file, with what a peer needs to know to draw it in true proportions."""

    name: str
    path: Path
    cell_size: tuple[float, float]
    width_m: float
    height_range: tuple[float, float]

    def view(self) -> View:
        """An eye over the south edge, and its target."""
        width, (low, top) = self.width_m, self.height_range
        y = -0.42 * width
        return (-0.05 * width, y, top + 0.035 * width), (0.0, y + 0.35 * width, top - 0.55 * (top - low))

    def flight(self, frames: int) -> list[View]:
        """That view and the frames that follow it, on an orbit of ten seconds at 30 frames a second."""
        turns = [cmath.exp(2j * cmath.pi * frame / 300) for frame in range(frames + 1)]
        eye, target = self.view()
        return [(_turned(eye, turn), _turned(target, turn)) for turn in turns]


def _turned(point: Point, turn: complex) -> Point:
    place = complex(*point[:2]) * turn
    return place.real, place.imag, point[2]


@cache
def ground(bench: Bench, source: str | int, posts: int | None = None) -> Ground:
    """A real file or a seed's generated landscape, resampled to `posts` a side if that is given."""
    return bench.run(_prepare, bench, source, _SMALL_POSTS if bench.small else posts)


def _prepare(bench: Bench, source: str | int, posts: int | None) -> Ground:
    from hexterra.terrain.generation.landscape import save_landscape

    if isinstance(source, str) and bench.data.is_dir():
        name, path = source, bench.data / "dems" / source
    else:
        seed, own_posts = _STAND_INS[source] if isinstance(source, str) else (source, 1025)
        name, path = f"generated (seed {seed})", bench.scratch / f"generated-{seed}.tif"
        if not path.exists():
            save_landscape(path, seed, _SMALL_POSTS if bench.small else own_posts)
    if posts is not None:
        path = _resampled(path, posts, bench.scratch / f"{path.stem}-{posts}.tif")
    return _described(name, path)


def lowland(bench: Bench) -> Ground:
    """Low hills in northern France's climate, which gives them broadleaf woods."""
    return bench.run(_prepare_lowland, bench)


def _prepare_lowland(bench: Bench) -> Ground:
    import rasterio

    import hexterra as ht

    heights = 0.2 * ht.generate(posts=_SMALL_POSTS if bench.small else 513).heights
    place = {"crs": "EPSG:32631", "transform": rasterio.Affine(40, 0, 500_000, 0, -40, 5_300_000)}
    path = bench.scratch / "lowland.tif"
    with rasterio.open(path, "w", "GTiff", *heights.shape, 1, dtype="float32", **place) as file:
        file.write(heights, 1)
    return _described("generated lowland", path)


def _described(name: str, path: Path) -> Ground:
    import hexterra as ht

    terrain = ht.Terrain.open(path)
    name += f", {terrain.shape[1]} × {terrain.shape[0]}"
    return Ground(name, path, terrain.cell_size, terrain.size[0], terrain.height_range)


def _resampled(source: Path, posts: int, path: Path) -> Path:
    import rasterio
    from rasterio.enums import Resampling

    with rasterio.open(source) as file:
        heights = file.read(1, out_shape=(posts, posts), out_dtype="float32", resampling=Resampling.cubic)
        transform = file.transform * file.transform.scale(file.width / posts, file.height / posts)
        place = {"crs": file.crs, "transform": transform, "nodata": file.nodata}
    with rasterio.open(path, "w", "GTiff", posts, posts, 1, dtype="float32", **place) as file:
        file.write(heights, 1)
    return path
