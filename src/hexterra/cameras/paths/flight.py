"""Choose a flight, and make the shot for each of its frames."""

from dataclasses import replace
from typing import Literal

from hexterra.cameras.paths.keyframes import keyframe_shots, keyframe_times
from hexterra.cameras.paths.orbit import orbit_shots, turntable_camera
from hexterra.cameras.paths.shots import MAX_SHOTS, Shot
from hexterra.cameras.paths.tracking import track_shots
from hexterra.cameras.views import Size, ViewName, closed_for, compose, is_overview
from hexterra.errors import InputError, check_integer
from hexterra.scene.camera import Camera
from hexterra.scene.scene import Scene

Flight = Literal["orbit", "keyframes", "track", "still"]
_SECONDS = {"orbit": 12.0, "track": 20.0, "still": 8.0}


def choose_flight(scene: Scene, follow: str | None, *, is_framed: bool) -> str:
    """A `Flight`. `is_framed` says whether a camera or a view was given."""
    if follow is None:
        if not is_framed and scene.keyframes:
            return "keyframes"
        return "orbit" if is_framed or scene.track is None else "track"
    if follow in ("keyframes", "track") and is_framed:
        raise InputError(f"Following the {follow} places the camera; leave out the camera or the view.")
    return follow


def flight_seconds(scene: Scene, follow: str) -> float:
    """How long a flight lasts unless a length is given."""
    return float(keyframe_times(scene)[-1]) if follow == "keyframes" else _SECONDS[follow]


def flight_shots(
    scene: Scene,
    follow: str,
    count: int,
    size: Size,
    camera: Camera | str | None = None,
    *,
    view: ViewName | None = None,
    fov: float | None = None,
) -> tuple[Scene, list[Shot]]:
    """The scene to draw and `count` shots of it. The last three arguments are those of `render`."""
    count = check_integer("The number of frames", count, 1, MAX_SHOTS)
    if follow in ("keyframes", "track"):
        shots = (keyframe_shots if follow == "keyframes" else track_shots)(scene, count)
        shots = [replace(shot, camera=shot.camera.with_fov(fov)) for shot in shots]
        return closed_for(scene, (shot.camera for shot in shots)) if follow == "keyframes" else scene, shots
    is_turntable = is_overview(scene, camera, view) and scene.subject is None
    scene, start, _ = compose(scene, camera, view=view, size=size, fov=fov)
    if follow == "still":
        return scene, [Shot(start, scene.sun)] * count
    if is_turntable:
        start = turntable_camera(scene, start, size[0] / size[1])
    return scene, orbit_shots(scene, start, count)
