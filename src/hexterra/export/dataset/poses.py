"""Where a dataset's cameras stand."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from hexterra.cameras.paths.flight import flight_shots
from hexterra.cameras.paths.random_views import random_shots
from hexterra.cameras.paths.rigs import Range, Rig
from hexterra.cameras.paths.shots import Shot
from hexterra.cameras.paths.survey import survey_shots
from hexterra.cameras.views import Size, closed_for
from hexterra.errors import InputError, check_integer
from hexterra.export.dataset.transforms import Pose
from hexterra.rendering.scatter.queries import is_in_object
from hexterra.scene.camera import WIDEST_FOV, Camera
from hexterra.scene.scene import Scene
from hexterra.scene.surface import surface_z

POSES = ("random", "survey", "cameras", "orbit", "keyframes", "track")
_VIEWS, _FOV = 100, 50.0
_SURVEY_ALTITUDE, _SURVEY_PITCH, _SURVEY_OVERLAP = (100.0, 100.0), (-90.0, -90.0), (0.8, 0.7)
_MARGIN_M = 0.5  # Between an eye and any object.


@dataclass(frozen=True, slots=True)
class Plan:
    """The arguments of `dataset` that place its cameras.

    Attributes:
        poses: One of `POSES`, or those given.
        had_walls: Whether a dataset that is replayed was drawn as a block.
    """

    poses: str | list[Pose]
    views: int | None
    seed: int
    size: Size
    fov: float | None
    altitude: Range | None
    pitch: Range | None
    overlap: tuple[float, float] | None
    had_walls: bool | None = None

    def __post_init__(self) -> None:
        if (self.altitude or self.pitch) and self.poses not in ("random", "survey"):
            raise InputError("Only random and survey poses take an altitude or a pitch; leave them out.")
        if self.overlap and self.poses != "survey":
            raise InputError("Only a survey takes an overlap; give --poses survey.")

    def shots(self, scene: Scene, rig: Rig) -> tuple[Scene, list[Shot]]:
        """The scene to draw, and a shot for each pose of the rig."""
        count = self.views or _VIEWS
        # Poses are found with pinhole cameras, which the rig's lens then replaces.
        fov = min(rig.lens.fov, WIDEST_FOV["pinhole"]) if rig.lens else self.fov or _FOV
        if self.poses == "random":
            accept = partial(has_room, scene, rig)
            return scene, random_shots(scene, count, self.seed, fov, self.altitude, self.pitch, accept)
        if self.poses == "survey":
            return scene, self._survey(scene, rig, count, fov)
        if isinstance(self.poses, str) and self.poses != "cameras":
            scene, shots = flight_shots(scene, self.poses, count, self.size, fov=self.fov)
            shots = [replace(shot, marker=None) for shot in shots]
        else:
            shots = self._given(scene)
            if self.had_walls is None:
                scene = closed_for(scene, (shot.camera for shot in shots))
            elif self.had_walls:
                scene = replace(scene, block=True)
        _refuse_buried(scene, _eyes(rig, [shot.camera for shot in shots]))
        return scene, shots

    def _survey(self, scene: Scene, rig: Rig, count: int, fov: float) -> list[Shot]:
        focal_px, _ = (rig.lens or Camera((0, 0, 1), (0, 0, 0), fov)).intrinsics(self.size)
        altitude, pitch = self.altitude or _SURVEY_ALTITUDE, self.pitch or _SURVEY_PITCH
        shots = survey_shots(
            scene,
            count,
            self.seed,
            fov,
            self.size / focal_px,
            altitude,
            pitch,
            self.overlap or _SURVEY_OVERLAP,
        )
        if not has_room(scene, rig, [shot.camera for shot in shots]).all():
            raise InputError(
                f"A survey at {altitude[0]:g} m would hit a tree, a boulder or a slope; give more altitude."
            )
        return shots

    def _given(self, scene: Scene) -> list[Shot]:
        poses = list(map(Pose, scene.cameras.values())) if isinstance(self.poses, str) else self.poses
        if not poses:
            raise InputError(
                "There are no cameras to draw; give a list of Camera, or name some in the scene file."
            )
        if self.views is not None:
            poses = poses[: check_integer("views", self.views, 1, len(poses))]
        return [
            Shot(scene.aimed(pose.camera).with_fov(self.fov), pose.sun or scene.sun, changes=pose.changes)
            for pose in poses
        ]


def has_room(scene: Scene, rig: Rig, poses: list[Camera]) -> np.ndarray:
    """At which poses the rig is clear of scattered objects, and its second eye of the ground."""
    eyes = _eyes(rig, poses)
    is_blocked = is_in_object(scene, eyes.reshape(-1, 3), _MARGIN_M).reshape(eyes.shape[:2]).any(axis=1)
    if rig.baseline_m is not None:
        left_m, right_m = (eyes[..., 2] - surface_z(scene, eyes, stones=True)).T
        is_blocked |= right_m < left_m / 4
    return np.logical_not(is_blocked)


def _eyes(rig: Rig, poses: list[Camera]) -> np.ndarray:
    """(poses, cameras, 3) world places."""
    return np.array([[camera.eye for camera in rig.cameras(pose)] for pose in poses])


def _refuse_buried(scene: Scene, eyes: np.ndarray) -> None:
    is_buried = eyes[..., 2] < surface_z(scene, eyes)
    if is_buried.any():  # They may lie in hollows between the stones, which are slow to load.
        is_buried = eyes[..., 2] < surface_z(scene, eyes, stones=True)
    if is_buried.any():
        pose, camera = np.argwhere(is_buried)[0]
        raise InputError(
            f"Pose {pose} is under the surface, at {tuple(eyes[pose, camera].tolist())}. "
            "Give metres east and north of the terrain's centre, and the elevation."
        )
