"""Build the landscape from coarse to fine, and sample it at the size asked for."""

import numpy as np

from hexterra.errors import check_integer
from hexterra.files.atomic import StrPath, write_files
from hexterra.files.cache import cached_arrays
from hexterra.files.geotiff import MapGrid, geotiff_bytes
from hexterra.files.outputs import check_outputs
from hexterra.terrain.generation.grids import resample
from hexterra.terrain.generation.ranges import CELL_M, MARGIN, WIDTH_M, mountain_ranges
from hexterra.terrain.generation.weathering import weather
from hexterra.terrain.terrain import Terrain

MAX_POSTS = 4097
_DEFAULT_SEED, _DEFAULT_POSTS = 7, 1025
_BORDER = 16  # Extra cells on each side at each scale, cropped later with the filters' edge effects.
_CACHE_FORMAT = 1  # Raise it whenever the default landscape changes.
_LOCAL_METRES = 'LOCAL_CS["Local",UNIT["metre",1],AXIS["Easting",EAST],AXIS["Northing",NORTH]]'


def generate(seed: int = _DEFAULT_SEED, posts: int = _DEFAULT_POSTS) -> Terrain:
    """An alpine landscape 15.36 km square, with about 2,400 m of relief.

    Args:
        seed: Chooses the landscape.
        posts: Heights along each side. More posts show the same land in finer detail.
    """
    heights_m, cell_m = landscape_heights(seed, posts)
    return Terrain(heights_m, cell_size=cell_m)


def save_landscape(path: StrPath, seed: int, posts: int) -> None:
    """Write the heights of `generate(seed, posts)` as a GeoTIFF."""
    check_outputs([path])
    heights_m, cell_m = landscape_heights(seed, posts)
    half_m = cell_m * posts / 2
    grid = MapGrid(_LOCAL_METRES, (cell_m, 0, -half_m, 0, -cell_m, half_m))
    write_files([(path, geotiff_bytes(heights_m, grid, "metre"))])


def landscape_heights(seed: int, posts: int) -> tuple[np.ndarray, float]:
    """Heights and cell size in metres. Only the default is cached, so the cache stays small."""
    seed = check_integer("seed", seed, 0, 2**64 - 1)
    posts = check_integer("posts", posts, 2, MAX_POSTS)
    cell_m = WIDTH_M / (posts - 1)
    if (seed, posts) != (_DEFAULT_SEED, _DEFAULT_POSTS):
        return _heights(seed, posts), cell_m
    stored = cached_arrays(f"landscape-{_CACHE_FORMAT:08}", lambda: {"heights": _heights(seed, posts)})
    return stored["heights"], cell_m


def _heights(seed: int, posts: int) -> np.ndarray:
    # Each scale draws its random numbers after the coarser ones, so those do not depend on `posts`.
    rng = np.random.default_rng(seed)
    spare = MARGIN - _BORDER
    cell_m = CELL_M
    heights_m = weather(mountain_ranges(rng)[spare:-spare, spare:-spare], cell_m, rng)
    while cell_m > WIDTH_M / (posts - 1):
        cell_m /= 2
        finer_m = resample(heights_m, round(WIDTH_M / cell_m) + 2 * _BORDER + 1, margin=_BORDER / 2)
        heights_m = weather(finer_m, cell_m, rng)
    return resample(heights_m, posts, margin=_BORDER)
