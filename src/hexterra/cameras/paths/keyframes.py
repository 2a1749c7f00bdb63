"""A flight through a scene's keyframes."""

from dataclasses import replace

import numpy as np

from hexterra.cameras.paths.clearance import lifts_m
from hexterra.cameras.paths.curves import monotone_spline
from hexterra.cameras.paths.shots import Shot, sun_angles
from hexterra.errors import InputError
from hexterra.scene.directions import direction
from hexterra.scene.scene import Scene
from hexterra.scene.sun import Sun
from hexterra.scene.surface import surface_z
from hexterra.terrain.overlay.lines import distances_along

_LEG_S, _LEAST_S = 3.0, 8.0
_STEEPEST = np.pi / 2 - 1e-6  # Just short of vertical, where the heading is undefined.


def keyframe_times(scene: Scene) -> np.ndarray:
    """Each keyframe's seconds. An untimed leg lasts in proportion to how far it moves and turns."""
    keys = scene.keyframes
    if len(keys) < 2:
        raise InputError(f"A flight needs two keyframes or more, and the scene has {len(keys)}; add some.")
    moved = distances_along(np.array([key.camera.eye for key in keys]))
    turned = distances_along(np.array([key.camera.axes[2] for key in keys]))
    # The last term gives a leg some time even if the camera stays still.
    progress = moved / max(moved[-1], 1e-9) + turned / (2 * np.pi) + np.linspace(0, 0.25, len(keys))
    timed = {0: 0.0} | {index: key.seconds for index, key in enumerate(keys) if key.seconds is not None}
    if (last := max(timed)) < len(keys) - 1:
        default_s = max(_LEG_S * (len(keys) - 1), _LEAST_S)
        pace = (timed[last] - timed[0]) / progress[last] if last else default_s / progress[-1]
        timed[len(keys) - 1] = timed[last] + pace * (progress[-1] - progress[last])
    return np.interp(progress, progress[list(timed)], list(timed.values()))


def keyframe_shots(scene: Scene, count: int) -> list[Shot]:
    """From the first keyframe to the last. If all look at one point, the camera orbits it."""
    knots, cameras = keyframe_times(scene), [key.camera for key in scene.keyframes]
    if len({camera.ortho_height is None for camera in cameras}) > 1:
        raise InputError(
            "Only some keyframes are orthographic; give ortho_height to all of them, or to none."
        )
    if len({(camera.lens, camera.distortion) for camera in cameras}) > 1:
        raise InputError("The keyframes differ in their lens or its distortion; give all of them the same.")
    eyes, targets = np.array([c.eye for c in cameras]), np.array([c.target for c in cameras])
    if len(buried := np.flatnonzero(eyes[:, 2] < surface_z(scene, eyes))):
        raise InputError(f"The eye of keyframes[{buried[0]}] is under the surface; raise it.")
    aims, has_one_target = _to_spherical(targets - eyes), (targets == targets[0]).all()

    def eyes_at(times: np.ndarray) -> np.ndarray:
        return (
            targets[0] - _from_spherical(monotone_spline(knots, aims, times))
            if has_one_target
            else monotone_spline(knots, eyes, times)
        )

    times = np.linspace(0, knots[-1], count)
    path, lifts, aimed = (
        eyes_at(times),
        lifts_m(scene, eyes_at, knots, times),
        monotone_spline(knots, aims, times),
    )
    path[:, 2] += lifts
    # A lifted camera pitches down to keep its subject in view. A minimum distance limits that pitch.
    reach_m = np.maximum(np.exp(aimed[:, 2]), 2 * lifts.max())
    aimed[:, 1] = np.maximum(aimed[:, 1] - np.arctan(lifts / reach_m), -_STEEPEST)
    path_targets = np.tile(targets[0], (count, 1)) if has_one_target else path + _from_spherical(aimed)
    rolls = np.unwrap([camera.roll for camera in cameras], period=360)
    lenses = np.array([(c.fov, c.ortho_height or 0, c.pixel_aspect, *c.shift) for c in cameras])
    shots = []
    for eye, target, (roll, fov, ortho_m, aspect, right, down), sun in zip(
        path,
        path_targets,
        monotone_spline(knots, np.column_stack([rolls, lenses]), times),
        _suns(scene, knots, times),
        strict=True,
    ):
        lens = {"roll": roll, "ortho_height": ortho_m or None, "pixel_aspect": aspect, "shift": (right, down)}
        shots.append(Shot(replace(cameras[0], eye=eye, target=target, fov=fov, **lens), sun))
    return shots


def _to_spherical(offsets: np.ndarray) -> np.ndarray:
    """(N, 3) heading, pitch and log of length."""
    level = np.hypot(offsets[:, 0], offsets[:, 1])
    heading = np.unwrap(np.arctan2(offsets[:, 0], offsets[:, 1]))
    pitch = np.arctan2(offsets[:, 2], level).clip(-_STEEPEST, _STEEPEST)
    return np.column_stack([heading, pitch, np.log(np.hypot(level, offsets[:, 2]))])


def _from_spherical(aims: np.ndarray) -> np.ndarray:
    heading, pitch, log_length = aims.T
    return direction(heading, pitch) * np.exp(log_length)[:, None]


def _suns(scene: Scene, knots: np.ndarray, times: np.ndarray) -> list[Sun]:
    suns = {knot: key.sun for knot, key in zip(knots, scene.keyframes, strict=True) if key.sun is not None}
    if not suns:
        return [scene.sun] * len(times)
    return [
        Sun(*angles)
        for angles in monotone_spline(np.array(list(suns)), sun_angles(list(suns.values())), times)
    ]
