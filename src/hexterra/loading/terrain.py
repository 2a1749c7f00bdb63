"""A scene's terrain: from files, or the built-in landscape."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Any

from hexterra.files.atomic import StrPath
from hexterra.terrain.raster import Raster
from hexterra.terrain.reading import open_raster
from hexterra.terrain.reading.options import ReadOptions
from hexterra.terrain.terrain import Terrain

RasterCheck = Callable[[Raster], None]


def open_terrain(paths: Sequence[StrPath], options: dict[str, Any], check: RasterCheck | None) -> Terrain:
    """`Terrain.open`, once `check` has seen the header."""
    if check is not None:
        check(
            open_raster(paths, **{f.name: options[f.name] for f in fields(ReadOptions) if f.name in options})
        )
    return Terrain.open(paths, **options)


def generated_terrain(landscape: dict[str, int], options: dict[str, Any]) -> Terrain:
    """`generate(**landscape)`, changed by the options of `Terrain`."""
    from hexterra.terrain.generation.landscape import generate

    terrain = generate(**landscape)
    own: dict[str, Any] = {"cell_size": terrain.cell_size}
    return Terrain(terrain.heights, **own | options) if options else terrain
