"""A flight that follows a marker along the scene's track."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hexterra.cameras.paths.curves import smoothed, upper_envelope
from hexterra.cameras.paths.shots import Shot
from hexterra.errors import InputError
from hexterra.scene.camera import Camera
from hexterra.scene.scene import Scene
from hexterra.scene.surface import surface_z
from hexterra.terrain.overlay.lines import clipped_lines, distances_along, points_along

_SAMPLES = 2001
_RISE = 0.42  # The eye's height over the marker, as a share of its distance behind.
_RAMP = 0.08  # The share of the flight spent speeding up, and again slowing down.


def track_shots(scene: Scene, count: int) -> list[Shot]:
    """From behind and above, high enough that no ground hides the marker, and over any trees."""
    terrain = scene.terrain
    lines = [] if scene.track is None else clipped_lines(scene.track.lines, terrain)
    if not lines:
        raise InputError("The scene has no track on its terrain to follow; give one with --track.")
    points = np.concatenate(lines)
    extent_m = float(np.hypot(*np.ptp(points, axis=0)))
    fractions, shares = _route_fractions(points, extent_m / 200), np.linspace(0, 1, _SAMPLES)
    route = points_along(points, fractions, _progress(shares))
    over_trees_m = 2 * scene.tallest_scatter_m
    usual_m = min(60 * max(terrain.cell_size), 0.15 * max(terrain.size))
    behind_m = max(0.25 * extent_m, usual_m, over_trees_m)

    ground_z = surface_z(scene, route)
    if not (known := np.isfinite(ground_z)).any():
        raise InputError(f"The track lies wholly in holes of {terrain.name}; fill them with --fill-voids.")
    ground_z = np.interp(shares, shares[known], ground_z[known])
    targets = np.column_stack([smoothed(axis, _SAMPLES // 25) for axis in (*route.T, ground_z)])
    course = np.gradient([smoothed(axis, _SAMPLES // 8) for axis in route.T], axis=1)
    heading = smoothed(np.unwrap(np.arctan2(*course)), _SAMPLES // 6)
    eyes = targets[:, :2] - behind_m * np.column_stack([np.sin(heading), np.cos(heading)])

    # The line of sight must clear the ground between the marker and the eye.
    toward = np.geomspace(0.03, 1, 50)
    between_z = surface_z(scene, route[:, None] + (eyes - route)[:, None] * toward[:, None])
    seeing_z = ground_z + np.fmax.reduce((between_z - ground_z[:, None]) / toward, axis=1) + 0.15 * behind_m
    least_z = np.fmax(seeing_z, np.fmax(between_z[:, -1], ground_z) + over_trees_m)
    eye_z = upper_envelope(np.fmax(targets[:, 2] + _RISE * behind_m, least_z), _SAMPLES // 12)

    at = np.linspace(0, 1, count)
    poses = points_along(np.column_stack([eyes, eye_z, targets]), shares, at)
    markers = points_along(np.column_stack([points, _walked_shares(lines)]), fractions, _progress(at))
    return [
        Shot(Camera(pose[:3], pose[3:]), scene.sun, (x, y), min(walked, 1))
        for pose, (x, y, walked) in zip(poses, markers.tolist(), strict=True)
    ]


def with_growing_track(scene: Scene, shots: Sequence[Shot]) -> list[Shot]:
    """In which the track ends at the marker. If the shots have none, it moves at an even pace."""
    lines = clipped_lines(scene.track.lines, scene.terrain)
    if lines and shots[0].marker is None:
        shares = np.linspace(0, 1, len(shots))
        markers = points_along(np.concatenate(lines), _walked_shares(lines), shares).tolist()
        shots = [
            replace(shot, marker=(x, y), walked=share)
            for shot, (x, y), share in zip(shots, markers, shares.tolist(), strict=True)
        ]
    return [replace(shot, grows=True) for shot in shots]


def _walked_shares(lines: Sequence[np.ndarray]) -> np.ndarray:
    """For each point of the lines, the share of their length that lies before it. Gaps do not count."""
    along_m = np.cumsum(np.concatenate([np.diff(distances_along(line), prepend=0) for line in lines]))
    return along_m / along_m[-1]


def _route_fractions(points: np.ndarray, stride_m: float) -> np.ndarray:
    """Each point's fraction of the route's length. GPS jitter under `stride_m` does not count."""
    kept, last = [0], points[0].tolist()
    for index, (x, y) in enumerate(points.tolist()):
        if (x - last[0]) ** 2 + (y - last[1]) ** 2 > stride_m**2 or index == len(points) - 1:
            kept += [index - 1, index]
            last = [x, y]
    along_m, strides_m = distances_along(points), distances_along(points[kept])
    return np.interp(along_m, along_m[kept], strides_m / strides_m[-1])


def _progress(shares: np.ndarray) -> np.ndarray:
    """The fraction of the route covered at fractions of the time: speed up, cruise, and slow down."""
    starting, stopping = np.minimum(shares, _RAMP), np.maximum(shares - 1 + _RAMP, 0)
    return (shares - starting + (starting**2 - stopping**2) / (2 * _RAMP)) / (1 - _RAMP)
