"""`hexterra info`."""

from pathlib import Path
from typing import Annotated

import typer

from hexterra.cli.options import Flags, Given
from hexterra.errors import InputError
from hexterra.loading.scene_file import is_scene_file
from hexterra.meshes.io.names import names_model
from hexterra.options import options_of
from hexterra.terrain.reading import open_raster
from hexterra.terrain.reading.options import ReadOptions
from hexterra.terrain.summary import summarise


def info(
    source: Annotated[
        list[Path], typer.Argument(help="An elevation file, several tiles, or a folder of them.")
    ],
    options: Annotated[Given, Flags({"Reading elevation": options_of(ReadOptions)})],
) -> None:

    if other := next((path for path in source if is_scene_file(path) or names_model(path)), None):
        raise InputError(f"{other} is a scene or a model; give an elevation file, or use `hexterra render`.")
    for label, text in summarise(open_raster(source, **options)):
        typer.echo(f"{label:<9}{text}")
