"""Seeded views of a scene, from many places and in varied light."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from hexterra.cameras.paths.rigs import Range, aimed_camera
from hexterra.cameras.paths.shots import Shot
from hexterra.errors import InputError
from hexterra.scene.camera import Camera
from hexterra.scene.directions import direction
from hexterra.scene.scene import Scene
from hexterra.scene.sun import Sun
from hexterra.scene.surface import surface_z
from hexterra.terrain.grids import spans

_AT_ONCE = 128  # Shots that share each question to the device.
_TRIES, _ROUNDS = 8, 500
_SIGHT = np.linspace(0, 1, 12)[:, None]  # Samples from the target to the eye.
_AROUND = direction(np.radians(np.arange(0, 360, 45)), np.zeros(8))[:, :2]
_ROOM_M = 1.5  # The ground should be lower than the eye at this distance plus its altitude, all round.
_INNER_SHARE = 0.7  # Of the terrain's sides. From near the border, the ground's cut edge would show.
_TARGET_ROUNDS, _EYE_ROUNDS = 4, 20  # So many rounds hold out for a good place, and then any will do.
_DRY_ROUNDS = 40  # Islands may be a small share of a terrain.
_TARGET_PITCH, _EYE_PITCH = (-np.degrees(1.05), -np.degrees(0.2)), (-40.0, -5.0)
_HIGHEST_TARGET_PITCH = -5  # A flatter line of sight would never clear the ground by enough.

Randoms = Sequence[np.random.Generator]


def random_shots(
    scene: Scene,
    count: int,
    seed: int,
    fov: float = 50.0,
    altitude: Range | None = None,
    pitch: Range | None = None,
    has_room: Callable[[list[Camera]], np.ndarray] = lambda cameras: np.ones(len(cameras), bool),
) -> list[Shot]:
    """Each shot depends on the seed and its own number alone, so a longer list begins with a shorter one.

    Args:
        altitude: Metres above the drawn ground. With none, each eye is placed by a target that it can see.
        pitch: Degrees above level.
        has_room: Which of some cameras may be used.
    """
    if altitude is not None:
        if scene.subject:
            raise InputError("Views of a model keep it in frame; leave out the altitude, and give a pitch.")
        propose = partial(_over_ground, scene, fov, altitude, pitch or _EYE_PITCH)
    elif pitch and pitch[1] > _HIGHEST_TARGET_PITCH:
        raise InputError(
            f"The pitch reaches {pitch[1]:g}°, but views with no altitude look down on a target. "
            f"Keep it at {_HIGHEST_TARGET_PITCH} or under, or give an altitude."
        )
    else:
        propose = partial(_toward_targets, scene, fov, pitch or _TARGET_PITCH)
    shots: dict[int, Shot] = {}
    for start, stop in spans(count, _AT_ONCE):
        pending = {index: np.random.default_rng([seed, index]) for index in range(start, stop)}
        suns = {index: random_sun(each) for index, each in pending.items()}
        for attempt in range(_ROUNDS):
            proposed = zip(pending, propose(list(pending.values()), attempt), strict=True)
            cameras = {index: camera for index, camera in proposed if camera}
            for index, is_free in zip(cameras, has_room([*cameras.values()]) if cameras else (), strict=True):
                if is_free:
                    shots[index] = Shot(cameras[index], suns[index])
                    del pending[index]
            if not pending:
                break
        else:
            raise InputError(
                f"{scene.terrain.name} has too little open ground for random views; "
                "crop it, or give another altitude or poses."
            )
    return [shots[index] for index in range(count)]


def random_sun(random: np.random.Generator) -> Sun:
    """From any side, by day."""
    return Sun(random.uniform(0, 360), random.uniform(10, 65))


def _places(scene: Scene, randoms: Randoms, is_strict: bool) -> np.ndarray:
    """(shots, tries, 2) world x and y."""
    shares = np.array([random.uniform(-0.5, 0.5, (_TRIES, 2)) for random in randoms])
    return shares * scene.terrain.size * (_INNER_SHARE if is_strict else 1)


def _over_ground(
    scene: Scene, fov: float, altitude: Range, pitch: Range, randoms: Randoms, attempt: int
) -> list[Camera | None]:
    """Look any way from above dry ground, and if possible not from beside a steep face."""
    places = _places(scene, randoms, attempt < _EYE_ROUNDS)
    low, high = np.transpose([altitude, (0, 360), pitch])
    poses = np.array([random.uniform(low, high) for random in randoms])
    altitudes_m = poses[:, :1]
    x, y = places[..., 0], places[..., 1]
    ground_z = scene.height_at(x, y)
    eyes = np.dstack([places, ground_z + altitudes_m])
    is_clear = ground_z > scene.water_at(x, y)
    if attempt < _EYE_ROUNDS:
        around = places + _AROUND[:, None, None] * (altitudes_m[..., None] + _ROOM_M)
        is_clear &= ~(surface_z(scene, around) > eyes[..., 2]).any(axis=0)
    return [
        aimed_camera(tries[clear.argmax()], pose[1], pose[2], fov) if clear.any() else None
        for tries, pose, clear in zip(eyes, poses, is_clear, strict=True)
    ]


def _toward_targets(
    scene: Scene, fov: float, pitch: Range, randoms: Randoms, attempt: int
) -> list[Camera | None]:
    """Look down on a model or on some ground, from an eye with a clear line of sight."""
    terrain, places = scene.terrain, _places(scene, randoms, attempt < _TARGET_ROUNDS)
    targets = np.dstack([places, surface_z(scene, places)])
    farthest_m = 0.3 * min(max(terrain.size), 4 * min(terrain.size))
    nearest_m = min(40 * max(terrain.cell_size), farthest_m / 3)
    distances_m = nearest_m * (farthest_m / nearest_m) ** np.array([each.random(_TRIES) for each in randoms])
    # Under models, a level floor is only a backdrop.
    if scene.models and terrain.height_range[0] == terrain.height_range[1]:
        spheres = scene.model_spheres
        for number, random in enumerate(randoms):
            targets[number], radius_m = spheres[int(random.integers(len(spheres)))]
            distances_m[number] = radius_m * random.uniform(1.1, 1.8, _TRIES) / np.sin(np.radians(fov) / 2)
    # The bearing and the elevation of each eye from its target.
    angles = np.array([each.uniform((0, -pitch[1]), (360, -pitch[0]), (_TRIES, 2)) for each in randoms])
    along_m = _SIGHT[..., None] * distances_m
    sight = targets + along_m[..., None] * direction(*np.radians(np.moveaxis(angles, 2, 0)))
    above_m = sight[..., 2] - surface_z(scene, sight)
    is_clear = ~(above_m < 0.08 * along_m - 1e-6).any(axis=0) & np.isfinite(targets[..., 2])
    if attempt < _TARGET_ROUNDS:
        is_clear &= np.isfinite(above_m[-1])
    if attempt < _DRY_ROUNDS:
        is_clear &= targets[..., 2] > scene.water_at(targets[..., 0], targets[..., 1])
    rolls = angles[..., 0] * (angles[..., 1] == 90)  # Straight down, a camera turns by rolling.
    return [
        Camera(sight[-1, shot, best], targets[shot, best], fov, roll=rolls[shot, best])
        if is_clear[shot, best]
        else None
        for shot, best in enumerate(is_clear.argmax(axis=1))
    ]
