"""`hexterra fly`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from hexterra.cli.groups import CameraOptions, PictureOptions, SceneOptions, Scheduler, Source
from hexterra.cli.options import option_panel, parse_numbers
from hexterra.cli.source import SourceOptions
from hexterra.errors import InputError, check_choice

_flight = option_panel("Flight")
Processes = Annotated[
    int | None, typer.Option(help="Draw in this many processes. By default as many as help.", metavar="N")
]


def fly(
    source: Source = None,
    *,
    output: Annotated[
        Path,
        typer.Option("--output", "-o", help=".mp4, .webm, .gif or .webp; or .png for numbered pictures."),
    ],
    follow: Annotated[
        str | None, _flight("keyframes, track, orbit or still. By default the first that fits.", "PATH")
    ] = None,
    frames: Annotated[int | None, _flight("The length in frames.", "N")] = None,
    seconds: Annotated[float | None, _flight("The length in seconds; an orbit takes 12.", "S")] = None,
    fps: Annotated[float | None, _flight("Frames a second: 30, or 25 for .gif and .webp.", "N")] = None,
    sun_to: Annotated[str | None, _flight("Move the sun to here by the end.", "AZ,EL")] = None,
    time_to: Annotated[str | None, _flight("Run the clock from --time to this.", "TIME")] = None,
    processes: Processes = None,
    scheduler: Scheduler = None,
    picture: PictureOptions,
    framing: CameraOptions,
    look: SceneOptions,
    reading: SourceOptions,
) -> None:
    """Film an orbit, the scene file's keyframes, or a flight along a GPX, KML or GeoJSON track."""
    from hexterra.cameras.paths.flight import FLIGHTS
    from hexterra.export.video import fly as video
    from hexterra.export.video.movie import Movie
    from hexterra.files.outputs import check_outputs
    from hexterra.scene.sun import Sun, check_time

    Movie.at(output, picture.pixels, fps)
    check_outputs([output], source or ())
    if follow is not None:
        check_choice("--follow", follow, FLIGHTS)
    if time_to is not None and (look.time is None or sun_to is not None):
        raise InputError("--time-to needs --time for its start, and no --sun-to.")
    last_sun = None if sun_to is None else Sun(*parse_numbers("--sun-to", sun_to, "AZIMUTH,ELEVATION"))
    times: Any = None if time_to is None else (look.time, check_time(time_to))

    scene = look.open(source, reading)
    made = video.fly(
        scene,
        output,
        framing.chosen(scene),
        follow=follow,
        frames=frames,
        seconds=seconds,
        fps=fps,
        sun=times if last_sun is None else (scene.sun, last_sun),
        view=framing.view,
        size=picture.pixels,
        fov=framing.fov,
        supersample=picture.supersample or 1,
        lod=picture.lod,
        show=picture.show,
        processes=processes,
        scheduler=scheduler,
    )
    names = made.files[0] if len(made.files) == 1 else f"{made.files[0]} to {made.files[-1].name}"
    typer.echo(
        f"Wrote {names}: {made.frames} frames of {made.size[0]} × {made.size[1]}, {made.fps:g} a second"
    )
