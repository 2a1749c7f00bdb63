"""Film a flight."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Unpack, cast

from hexterra.cameras.paths.flight import Flight, choose_flight, flight_seconds, flight_shots
from hexterra.cameras.paths.shots import MAX_SHOTS, SunEnd, moving_sun
from hexterra.cameras.paths.tracking import with_growing_track
from hexterra.cameras.views import Fov, PictureSize, ReadyView, Size, Viewpoint
from hexterra.errors import InputError
from hexterra.export.batch.job import Job
from hexterra.export.batch.runner import Processes, Scheduler, open_runner
from hexterra.export.video.changing import ChangingScene
from hexterra.export.video.movie import Movie
from hexterra.files.atomic import StrPath
from hexterra.files.progress import counted
from hexterra.loading.keywords import FlightKeywords
from hexterra.loading.sources import SceneSource, as_scene
from hexterra.options import Option, with_options
from hexterra.rendering.settings import Cache
from hexterra.rendering.still import Legend, LodRule, ShowMode, Supersample
from hexterra.scene.lod import TWO_PIXELS
from hexterra.scene.scene import Scene
from hexterra.scene.sun import Sun


@dataclass(frozen=True, slots=True)
class Video:
    """What `fly` wrote: one file, or one for each frame."""

    files: tuple[Path, ...]
    frames: int
    size: Size
    fps: float


@with_options
def fly(
    source: SceneSource | Callable[[float], Scene],
    path: StrPath,
    camera: Viewpoint = None,
    *,
    follow: Annotated[
        Flight | None,
        Option("By default the scene's keyframes, or its track, or an orbit.", flag="--follow PATH"),
    ] = None,
    frames: Annotated[int | None, Option("The length in frames.", 1, MAX_SHOTS, flag="--frames N")] = None,
    seconds: Annotated[
        float | None,
        Option("The length in seconds; an orbit takes 12.", high=1e9, above=0, flag="--seconds S"),
    ] = None,
    fps: Annotated[
        float | None, Option("Frames a second: 30, or 25 for .gif and .webp.", flag="--fps N")
    ] = None,
    sun: Sun | tuple[SunEnd, SunEnd] | None = None,
    view: ReadyView = None,
    size: PictureSize = None,
    fov: Fov = None,
    supersample: Supersample = 1,
    lod: LodRule = TWO_PIXELS,
    show: ShowMode = "shaded",
    legend: Legend = True,
    grow: Annotated[bool, Option("Draw the track only as far as it has been walked.", flag="--grow")] = False,
    processes: Processes = None,
    scheduler: Scheduler = None,
    **options: Unpack[FlightKeywords],
) -> Video:
    """Film a flight. An orbit starts at the `camera` or the `view`.

    Args:
        source: As for `render`; or a function from seconds to a `Scene`, whose colour ranges are then fixed.
        path: .mp4, .mov, .mkv, .webm, .gif or .webp; or .png or .jpg for numbered pictures.
        sun: A `Sun`; or where it starts and ends, as two `Sun` or two times.
    """
    movie = Movie.at(path, size, fps)
    changes: dict[str, Any] = dict(options)
    if isinstance(sun, Sun):
        changes["sun"], sun = sun, None
    elif sun is not None and options.get("time") is not None:
        raise InputError("sun and time both place the sun; give only one.")
    if frames is not None and seconds is not None:
        raise InputError("frames and seconds both give the flight's length; give only one.")
    if callable(source) and (scheduler is not None or (processes or 1) > 1):
        raise InputError("A function is called in this process alone; leave out processes and scheduler.")
    with open_runner(processes, scheduler) as draw:
        changing = ChangingScene(source, changes) if callable(source) else None
        scene = changing.first if changing else as_scene(cast(SceneSource, source), **changes)
        if grow and scene.track is None:
            raise InputError("grow draws a track bit by bit, and the scene has none; give one with --track.")
        flight = choose_flight(scene, follow, is_framed=camera is not None or view is not None)
        if frames is None:
            if seconds is None:
                seconds = flight_seconds(scene, flight)
            frames = max(round(seconds * movie.fps), 1)
        scene, shots = flight_shots(scene, flight, frames, movie.size, camera, view=view, fov=fov)
        if sun is not None:
            suns = moving_sun(scene.terrain, sun, frames)
            shots = [replace(shot, sun=moved) for shot, moved in zip(shots, suns, strict=True)]
        if grow:
            shots = with_growing_track(scene, shots)
        shots = [replace(shot, seconds=index / movie.fps) for index, shot in enumerate(shots)]
        files = movie.files(frames, scene.files)
        # A scene that changes, such as a rising flood, would refill the page cache for every frame.
        cache: Cache = False if changing else "unlit" if len({shot.sun for shot in shots}) > 1 else True
        job = Job(
            scene, movie.size, lod, supersample, show, movie.encode, cache=cache, legend=legend, is_video=True
        )
        results = changing.results(job, shots, movie.fps) if changing else draw(job, shots)
        with counted(f"Drawing {frames} frames", results, frames) as each:
            movie.write(each)
    return Video(tuple(files), frames, movie.size, movie.fps)
