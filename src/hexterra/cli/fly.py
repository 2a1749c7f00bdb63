"""`hexterra fly`."""

from pathlib import Path
from typing import Annotated

import typer

from hexterra.cli.options import Given, parse_numbers
from hexterra.cli.source import CameraFlags, SceneFlags, Source, open_source, own_flags
from hexterra.errors import InputError
from hexterra.export.video import fly as video
from hexterra.export.video.movie import Movie
from hexterra.files.outputs import check_outputs
from hexterra.scene.sun import Sun, check_time


def fly(
    source: Source = None,
    *,
    output: Annotated[
        Path,
        typer.Option("--output", "-o", help=".mp4, .webm, .gif or .webp; or .png for numbered pictures."),
    ],
    sun_to: Annotated[
        str | None, typer.Option(help="Move the sun to here by the end.", metavar="AZ,EL")
    ] = None,
    time_to: Annotated[
        str | None, typer.Option(help="Run the clock from --time to this.", metavar="TIME")
    ] = None,
    flight: Annotated[Given, own_flags("Flight", video.fly)],
    framing: CameraFlags,
    options: SceneFlags,
) -> None:
    Movie.at(output, flight.get("size"), flight.get("fps"))
    check_outputs([output], source or ())
    if time_to is not None:
        if "time" not in options or sun_to is not None:
            raise InputError("--time-to needs --time for its start, and no --sun-to.")
        flight["sun"] = options["time"], check_time(time_to)
    last_sun = None if sun_to is None else Sun(*parse_numbers("--sun-to", sun_to, "AZ,EL"))

    scene = open_source(source, options)
    if last_sun is not None:
        flight["sun"] = scene.sun, last_sun
    made = video.fly(scene, output, **framing, **flight)
    names = made.files[0] if len(made.files) == 1 else f"{made.files[0]} to {made.files[-1].name}"
    typer.echo(
        f"Wrote {names}: {made.frames} frames of {made.size[0]} × {made.size[1]}, {made.fps:g} a second"
    )
