"""A scene's terrain: from files, or the built-in landscape."""

from collections.abc import Callable, Sequence
from typing import Any

from hexterra.errors import InputError
from hexterra.files.atomic import StrPath
from hexterra.options import options_of, take
from hexterra.terrain.raster import HeightRaster
from hexterra.terrain.reading import open_raster
from hexterra.terrain.reading.options import ReadOptions
from hexterra.terrain.terrain import Terrain

RasterCheck = Callable[[HeightRaster], None]


def load_terrain(
    paths: Sequence[StrPath] | None, options: dict[str, Any], check: RasterCheck | None, **landscape: int
) -> Terrain:
    """`Terrain.open`, once `check` has seen the header. With no paths, `generate(**landscape)`."""
    if paths is None:
        from hexterra.terrain.generation.landscape import generate  # Most scenes never need it.

        terrain = generate(**landscape)
        own: dict[str, Any] = {"cell_size": terrain.cell_size}
        return Terrain(terrain.heights, **own | options) if options else terrain
    if landscape:
        raise InputError("seed and posts are for the built-in landscape; leave them out, or the source.")
    if check is not None:
        check(open_raster(paths, **take(dict(options), options_of(ReadOptions))))
    return Terrain.open(paths, **options)
