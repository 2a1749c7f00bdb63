"""`hexterra info`."""

from pathlib import Path
from typing import Annotated

import typer

from hexterra.cli.source import SourceOptions
from hexterra.errors import InputError


def info(
    source: Annotated[
        list[Path], typer.Argument(help="An elevation file, several tiles, or a folder of them.")
    ],
    reading: SourceOptions,
) -> None:
    """Say what an elevation file holds, and what was assumed about it."""
    from hexterra.loading.sources import is_scene_file
    from hexterra.meshes.io.names import names_model
    from hexterra.terrain.reading import open_raster
    from hexterra.terrain.summary import summarise

    if other := next((path for path in source if is_scene_file(path) or names_model(path)), None):
        raise InputError(f"{other} is a scene or a model; give an elevation file, or use `hexterra render`.")
    options = reading.keywords()
    # These two change how a terrain is drawn, not what its file holds.
    options.pop("exaggeration", None)
    options.pop("fill_voids", None)
    for label, text in summarise(open_raster(source, **options)):
        typer.echo(f"{label:<9}{text}")
