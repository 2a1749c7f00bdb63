"""Many views of a scene, each with its ground truth."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Unpack

import numpy as np

from hexterra.cameras.paths.rigs import Range, Rig
from hexterra.cameras.paths.shots import MAX_SHOTS, Shot
from hexterra.cameras.views import DEFAULT_SIZE, Fov, PictureSize, Size, named_camera
from hexterra.errors import InputError, check_choice
from hexterra.export.batch.job import Job, renderer_version
from hexterra.export.batch.runner import Processes, Scheduler, open_runner
from hexterra.export.dataset.checksum import checksum
from hexterra.export.dataset.folder import claim_folder
from hexterra.export.dataset.poses import POSES, Plan
from hexterra.export.dataset.transforms import Pose, read_transforms, transforms
from hexterra.export.dataset.variation import VARIED, varied_shots
from hexterra.files.atomic import StrPath
from hexterra.files.images import array_bytes
from hexterra.files.paths import as_path
from hexterra.files.png import png_bytes
from hexterra.files.progress import counted
from hexterra.loading.keywords import SourceKeywords
from hexterra.loading.sources import SceneSource, as_scene
from hexterra.options import Option, with_options
from hexterra.rendering.frame import Frame
from hexterra.rendering.scatter.placement import NUMBER_BITS
from hexterra.rendering.settings import Label
from hexterra.rendering.still import LodRule, ShowMode, Supersample
from hexterra.scene.camera import Camera
from hexterra.scene.lod import ErrorLod
from hexterra.scene.model import MeshSource
from hexterra.scene.scene import Scene
from hexterra.scene.sun import Sun

HALF_A_PIXEL = ErrorLod(0.5)
_OTHER_LABELS = {label.value: label.name.lower() for label in Label}

OneOrTwo = float | tuple[float, float] | None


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
            "random, survey, cameras, orbit, keyframes, track, or a transforms.json. In Python, `Camera`s.",
            takes=str | Path | Sequence[Camera],
            advice="a list of Camera, a name or a path",
            flag="--poses NAME|FILE",
        ),
    ] = "random",
    *,
    views: Annotated[
        int | None, Option("How many poses: 100, or all of those listed.", 1, MAX_SHOTS, flag="--views N")
    ] = None,
    seed: Annotated[
        int | None, Option("Of random poses and of what is varied; 0 by default.", 0, 2**63, flag="--seed S")
    ] = None,
    altitude: Annotated[
        OneOrTwo,
        Option(
            "Metres above the drawn ground, for random or survey poses.",
            0.1,
            1e6,
            flag="--altitude LOW[,HIGH]",
        ),
    ] = None,
    pitch: Annotated[
        OneOrTwo,
        Option("Their degrees above level; -90 is straight down.", -90, 90, flag="--pitch LOW[,HIGH]"),
    ] = None,
    overlap: Annotated[
        OneOrTwo,
        Option(
            "The share of a survey's picture that the next one shows, and the next line: by default 0.8,0.7.",
            0,
            0.99,
            flag="--overlap FORWARD[,SIDE]",
        ),
    ] = None,
    stereo: Annotated[
        float | None,
        Option(
            "Follow each view with one from this many metres to its right.",
            0.001,
            1e6,
            flag="--stereo BASELINE",
        ),
    ] = None,
    lens_of: Annotated[
        str | Camera | None,
        Option(
            "Give every view the lens of one of the scene's cameras, or in Python of a `Camera`.",
            flag="--lens-of NAME",
        ),
    ] = None,
    vary: Annotated[
        Sequence[str] | None,
        Option(
            "What to choose anew for each pose: any of sun,haze,clouds,scenery.", flag="--vary NAME[,NAME]"
        ),
    ] = None,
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
    """Write colour, depth, normals, labels, instances and cameras, or finish a run that stopped."""
    vary_sun = vary_sun and options.get("sun") is None and options.get("time") is None
    vary = [check_choice("vary", name, VARIED) for name in vary or ()]
    if "sun" in vary and not vary_sun:
        raise InputError("The sun is both given and varied; leave out one of the two.")
    if seed is not None and not vary and poses not in ("random", "survey"):
        raise InputError("These poses are not random, and nothing is varied; leave out the seed.")
    inputs, had_walls = [], None
    chosen: str | list[Pose]
    if isinstance(poses, os.PathLike) or (isinstance(poses, str) and poses.lower().endswith(".json")):
        inputs.append(as_path(poses))
        chosen, size, had_walls = read_transforms(poses, size, DEFAULT_SIZE, left_out=options)
    elif isinstance(poses, str):
        chosen = check_choice("poses, if not a .json file,", poses, POSES)
    else:
        chosen = list(map(Pose, poses))
    size, seed = size or DEFAULT_SIZE, seed or 0
    plan = Plan(chosen, views, seed, size, fov, _range(altitude), _range(pitch), _both(overlap), had_walls)
    with open_runner(processes, scheduler) as draw:
        scene = as_scene(source, **options).flat_by_default()
        lens = named_camera(scene, lens_of) if isinstance(lens_of, str) else lens_of
        rig = Rig(lens and lens.with_fov(fov), stereo)
        scene, shots = plan.shots(scene, rig)
        shots = [
            replace(shot, camera=camera, sun=shot.sun if vary_sun else scene.sun)
            for shot in varied_shots(scene, rig, shots, vary, seed)
            for camera in rig.cameras(shot.camera)
        ]
        shots[0].staged(scene)  # It refuses clouds in a scene that has no air.
        has_objects = bool(scene.drawn_scatter or scene.models)
        outputs = ("normal", "layer", "instance") if has_objects else ("normal", "layer")
        job = Job(scene, size, lod, supersample, show, _encoded, outputs, shots_per_pose=2 if stereo else 1)
        settings, cameras = _settings(job, shots), transforms(shots, size)
        with claim_folder(folder, has_instances=has_objects) as files:
            checksums = [checksum(shot, scene.terrain) for shot in shots]
            missing = files.begin(settings, checksums, [*inputs, *scene.files], overwrite=overwrite)
            results = draw(job, [shots[index] for index in missing])
            with counted(f"Drawing {len(missing)} views", results, len(missing)) as each:
                for index, contents in zip(missing, each, strict=True):
                    files.write_view(index, contents)
            files.finish({"hexterra": settings | _metadata(scene)} | cameras)
    return Dataset(as_path(folder), len(shots), len(missing), size)


def _both(value: OneOrTwo) -> tuple[float, float] | None:
    return value if value is None or isinstance(value, tuple) else (value, value)


def _range(value: OneOrTwo) -> Range | None:
    """The two ends may come in either order, as in a pitch from -10 to -30."""
    ends = _both(value)
    return ends and (min(ends), max(ends))


def _settings(job: Job, shots: list[Shot]) -> dict[str, Any]:
    """Everything but the shots that decides what the views look like."""
    always_changed = set.intersection(*(set(shot.changes) for shot in shots))
    replaced: dict[str, Any] = dict.fromkeys(always_changed, 0)
    return {
        "version": renderer_version(),
        "scene": checksum(replace(job.scene, sun=Sun(), **replaced), job.scene.terrain),
        "size": list(job.size),
        "pixel_error": job.lod.pixels if isinstance(job.lod, ErrorLod) else None,
        "distance_lod": None if isinstance(job.lod, ErrorLod) else asdict(job.lod),
        "supersample": job.supersample,
        "show": job.show,
    }


def _metadata(scene: Scene) -> dict[str, Any]:
    """What a reader needs to interpret the depths, labels and poses."""
    place, scatters = scene.terrain.georeference, scene.drawn_scatter
    kinds = {each.traits.label: each.kind for each in scatters if each.shape is None}
    return {
        "depth": "metres along the view axis, or in a panorama from the eye; 0 is the sky",
        "labels": dict(enumerate(layer.material.name for layer in scene.layers)) | kinds | _OTHER_LABELS,
        "instances": f"0 is no object; number >> {NUMBER_BITS} is a key of instance_classes",
        "instance_classes": dict(enumerate(["model", *(_name(each.kind) for each in scatters)])),
        "models": dict(enumerate((_name(model.mesh) for model in scene.models), 1)),
        "block": scene.block,
        "exaggeration": scene.terrain.exaggeration,
        "georeference": place and asdict(place),
    }


def _name(source: MeshSource) -> str:
    return Path(source).stem if isinstance(source, str | os.PathLike) else "mesh"


def _encoded(frame: Frame) -> tuple[bytes, ...]:
    """The contents of a view's files. The tools that read these depths take 0, not inf, for unknown."""
    assert frame.normal is not None and frame.layer is not None
    return (
        png_bytes(frame.color),
        array_bytes(np.where(frame.depth < np.inf, frame.depth, np.float32(0))),
        array_bytes(frame.normal.astype(np.float16)),
        png_bytes(frame.layer),
        *([] if frame.instance is None else [array_bytes(frame.instance)]),
    )
