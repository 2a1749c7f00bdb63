"""Many views of a scene, each with its ground truth."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Unpack

import numpy as np

from hexterra.cameras.paths.clearance import surface_z
from hexterra.cameras.paths.flight import flight_shots
from hexterra.cameras.paths.random_views import random_shots
from hexterra.cameras.paths.shots import MAX_SHOTS, Shot
from hexterra.cameras.views import DEFAULT_SIZE, Fov, PictureSize, Size
from hexterra.errors import InputError, check_choice, check_integer
from hexterra.export.batch.job import Job, renderer_version
from hexterra.export.batch.runner import Processes, Scheduler, open_runner
from hexterra.export.dataset.checksum import checksum
from hexterra.export.dataset.folder import claim_folder, view_files
from hexterra.export.dataset.transforms import read_transforms, transforms
from hexterra.export.png import png_bytes
from hexterra.files.atomic import StrPath
from hexterra.files.images import array_bytes
from hexterra.files.paths import as_path
from hexterra.files.progress import counted
from hexterra.loading.keywords import SourceKeywords
from hexterra.loading.sources import SceneSource, as_scene
from hexterra.options import Option, with_options
from hexterra.rendering.frame import Frame
from hexterra.rendering.still import LodRule, ShowMode, Supersample
from hexterra.scene.camera import Camera
from hexterra.scene.keyframe import Keyframe
from hexterra.scene.lod import ErrorLod
from hexterra.scene.scene import Scene

POSES = ("random", "cameras", "orbit", "keyframes", "track")
HALF_A_PIXEL = ErrorLod(0.5)
_VIEWS = 100
_OTHER_LABELS = {252: "wall", 253: "model", 254: "water", 255: "sky"}


@dataclass(frozen=True, slots=True)
class Dataset:
    """What `dataset` wrote: how many views, and how many of them it had to draw."""

    folder: Path
    views: int
    drawn: int
    size: Size


@with_options
def dataset(
    source: SceneSource,
    folder: StrPath,
    poses: Annotated[
        Sequence[Camera] | StrPath,
        Option(
            "random, cameras, orbit, keyframes, track, or a transforms.json; in Python also `Camera`s.",
            takes=str | Path | Sequence[Camera],
            advice="a list of Camera, a name or a path",
            flag="--poses NAME|FILE",
        ),
    ] = "random",
    *,
    views: Annotated[
        int | None, Option("How many: 100, or all of those listed.", 1, MAX_SHOTS, flag="--views N")
    ] = None,
    seed: Annotated[int | None, Option("Of random views; 0 by default.", 0, 2**63, flag="--seed S")] = None,
    vary_sun: Annotated[
        bool, Option("False lights every view with the scene's sun. So does a `sun`.")
    ] = True,
    size: PictureSize = None,
    fov: Fov = None,
    supersample: Supersample = 1,
    lod: LodRule = HALF_A_PIXEL,
    show: ShowMode = "shaded",
    processes: Processes = None,
    scheduler: Scheduler = None,
    overwrite: Annotated[bool, Option("Delete an earlier run's views.", flag="--overwrite")] = False,
    **options: Unpack[SourceKeywords],
) -> Dataset:
    """Write colour, depth, normals, labels and cameras, or finish a run that stopped."""
    vary_sun = vary_sun and options.get("sun") is None and options.get("time") is None
    if seed is not None and not (isinstance(poses, str) and poses == "random"):
        raise InputError("Only random poses take a seed; leave it out.")
    inputs = []
    chosen: str | list[Keyframe]
    if isinstance(poses, os.PathLike) or (isinstance(poses, str) and poses.lower().endswith(".json")):
        inputs.append(as_path(poses))
        chosen, size = read_transforms(poses, size, DEFAULT_SIZE)
    elif isinstance(poses, str):
        chosen = check_choice("poses, if not a .json file,", poses, POSES)
    else:
        chosen = list(map(Keyframe, poses))
    size = size or DEFAULT_SIZE
    with open_runner(processes, scheduler) as draw:
        scene, shots = _shots(
            as_scene(source, **options).flat_by_default(),
            chosen,
            views,
            0 if seed is None else seed,
            size,
            fov,
        )
        if not vary_sun:
            shots = [replace(shot, sun=scene.sun) for shot in shots]
        cameras = transforms(shots, size, [view_files(index) for index in range(len(shots))])
        job = Job(scene, size, lod, supersample, show, _encoded, ("normal", "layer"))
        settings = _settings(job)
        with claim_folder(folder) as files:
            checksums = [checksum(shot, scene.terrain) for shot in shots]
            missing = files.begin(settings, checksums, [*inputs, *scene.files], overwrite=overwrite)
            results = draw(job, [shots[index] for index in missing])
            with counted(f"Drawing {len(missing)} views", results, len(missing)) as each:
                for index, contents in zip(missing, each, strict=True):
                    files.write_view(index, contents)
            files.finish({"hexterra": settings | _metadata(scene)} | cameras)
    return Dataset(as_path(folder), len(shots), len(missing), size)


def _shots(
    scene: Scene, poses: str | list[Keyframe], views: int | None, seed: int, size: Size, fov: float | None
) -> tuple[Scene, list[Shot]]:
    if isinstance(poses, str) and poses != "cameras":
        count = _VIEWS if views is None else views
        if poses == "random":
            return scene, random_shots(scene, count, seed, 50.0 if fov is None else fov)
        scene, shots = flight_shots(scene, poses, count, size, fov=fov)
        return scene, [replace(shot, marker=None) for shot in shots]
    keys = list(map(Keyframe, scene.cameras.values())) if isinstance(poses, str) else poses
    if not keys:
        raise InputError(
            "There are no cameras to draw; give a list of Camera, or name some in the scene file."
        )
    if views is not None:
        keys = keys[: check_integer("views", views, 1, len(keys))]
    eyes = np.array([key.camera.eye for key in keys])
    buried = np.flatnonzero(eyes[:, 2] < surface_z(scene, eyes))
    if len(buried):
        raise InputError(
            f"Pose {buried[0]} is under the surface, at {keys[buried[0]].camera.eye}. "
            "Give metres east and north of the terrain's centre, and the elevation."
        )
    return scene, [Shot(key.camera.with_fov(fov), key.sun or scene.sun) for key in keys]


def _settings(job: Job) -> dict[str, Any]:
    """Everything but the camera and the sun that decides what a view looks like."""
    return {
        "version": renderer_version(),
        "scene": checksum(job.scene, job.scene.terrain),
        "size": list(job.size),
        "pixel_error": job.lod.pixels if isinstance(job.lod, ErrorLod) else None,
        "distance_lod": None if isinstance(job.lod, ErrorLod) else asdict(job.lod),
        "supersample": job.supersample,
        "show": job.show,
    }


def _metadata(scene: Scene) -> dict[str, Any]:
    """What a reader needs to interpret the depths, labels and poses."""
    place = scene.terrain.georeference
    return {
        "depth": "metres along the view axis; 0 is the sky",
        "labels": dict(enumerate(layer.material.name for layer in scene.layers)) | _OTHER_LABELS,
        "exaggeration": scene.terrain.exaggeration,
        "georeference": place and asdict(place),
    }


def _encoded(frame: Frame) -> tuple[bytes, ...]:
    """The contents of `view_files`. The tools that read these depths take 0, not inf, for unknown."""
    assert frame.normal is not None and frame.layer is not None
    return (
        png_bytes(frame.color),
        array_bytes(np.where(frame.depth < np.inf, frame.depth, np.float32(0))),
        array_bytes(frame.normal.astype(np.float16)),
        png_bytes(frame.layer),
    )
