"""Film a flight."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from hexterra.cameras.paths.flight import choose_flight, flight_seconds, flight_shots
from hexterra.cameras.paths.shots import SunEnd, moving_sun
from hexterra.cameras.views import Size
from hexterra.errors import InputError, check_list, check_number
from hexterra.export.batch.job import Job
from hexterra.export.batch.runner import open_runner
from hexterra.export.video.movie import Movie
from hexterra.files.atomic import StrPath
from hexterra.files.progress import counted
from hexterra.loading.sources import as_scene, check_options
from hexterra.rendering.renderer import TWO_PIXELS
from hexterra.scene.camera import Camera
from hexterra.scene.lod import Lod
from hexterra.scene.sun import Sun


@dataclass(frozen=True, slots=True)
class Video:
    """What `fly` wrote: one file, or one for each frame."""

    files: tuple[Path, ...]
    frames: int
    size: Size
    fps: float


def fly(
    source: Any,
    path: StrPath,
    camera: Camera | str | None = None,
    *,
    follow: str | None = None,
    frames: int | None = None,
    seconds: float | None = None,
    fps: float | None = None,
    sun: Sun | tuple[SunEnd, SunEnd] | None = None,
    view: str | None = None,
    size: Size | None = None,
    fov: float | None = None,
    supersample: int = 1,
    lod: Lod = TWO_PIXELS,
    show: str = "shaded",
    processes: int | None = None,
    scheduler: str | None = None,
    keep: Sequence[StrPath] = (),
    **options: Any,
) -> Video:
    """Film a flight. `render` describes the arguments that are not listed here.

    Args:
        path: .mp4, .mov, .mkv, .webm, .gif or .webp; or .png or .jpg for numbered pictures.
        camera: Where an orbit starts; so does `view`.
        follow: `orbit`, `keyframes`, `track` or `still`. By default the scene's keyframes, or else its
            track, or else an orbit.
        frames: The flight's length; so is `seconds`.
        fps: By default 30, or 25 for .gif and .webp.
        sun: A `Sun`; or where it starts and ends, as two `Sun` or two times.
        processes: How many draw on this machine. By default as many as make the work faster.
        scheduler: The address of a Dask scheduler whose workers will draw the frames.
        keep: Files that must not be replaced.
    """
    check_options(options, fly)
    movie = Movie.at(path, size, fps)
    if isinstance(sun, Sun):
        options["sun"], sun = sun, None
    elif sun is not None and options.get("time") is not None:
        raise InputError("sun and time both place the sun; give only one.")
    keep = check_list("keep", keep, str | os.PathLike, "paths")
    if frames is not None and seconds is not None:
        raise InputError("frames and seconds both give the flight's length; give only one.")
    if seconds is not None:
        check_number("seconds", seconds, high=1e9, above=0)
    with open_runner(processes, scheduler) as draw:
        scene = as_scene(source, **options)
        follow = choose_flight(scene, follow, is_framed=camera is not None or view is not None)
        if frames is None:
            if seconds is None:
                seconds = flight_seconds(scene, follow)
            frames = max(round(seconds * movie.fps), 1)
        scene, shots = flight_shots(scene, follow, frames, movie.size, camera, view=view, fov=fov)
        if sun is not None:
            suns = moving_sun(scene.terrain, sun, frames)
            shots = [replace(shot, sun=moved) for shot, moved in zip(shots, suns, strict=True)]
        files = movie.files(frames, [*keep, *scene.files])
        job = Job(scene, movie.size, lod, supersample, show, movie.encode, is_flight=True)
        with counted(f"Drawing {frames} frames", draw(job, shots), frames) as each:
            movie.write(each)
    return Video(tuple(files), frames, movie.size, movie.fps)
