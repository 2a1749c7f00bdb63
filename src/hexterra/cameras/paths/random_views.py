"""Seeded views of a scene, from many heights and in varied light."""

import numpy as np

from hexterra.cameras.paths.clearance import surface_z
from hexterra.cameras.paths.shots import Shot
from hexterra.errors import InputError
from hexterra.scene.camera import Camera
from hexterra.scene.directions import direction
from hexterra.scene.scene import Scene
from hexterra.scene.sun import Sun

_TRIES, _ROUNDS = 8, 500
_SIGHT = np.linspace(0, 1, 12)[:, None]  # Samples from the target to the eye.
_STRICT_ROUNDS = 4  # These keep the target and the eye away from the border.


def random_shots(scene: Scene, count: int, seed: int, fov: float = 50.0) -> list[Shot]:
    """Each shot depends on the seed and its own number alone, so a longer list begins with a shorter one."""
    return [_shot(scene, np.random.default_rng([seed, index]), fov) for index in range(count)]


def _shot(scene: Scene, random: np.random.Generator, fov: float) -> Shot:
    """Look down on a model or on some ground, from an eye with a clear line of sight."""
    terrain = scene.terrain
    sun = Sun(random.uniform(0, 360), random.uniform(10, 65))
    farthest_m = 0.3 * min(max(terrain.size), 4 * min(terrain.size))
    nearest_m = min(40 * max(terrain.cell_size), farthest_m / 3)
    for attempt in range(_ROUNDS):
        places = (
            random.uniform(-0.5, 0.5, (_TRIES, 2)) * terrain.size * (0.7 if attempt < _STRICT_ROUNDS else 1)
        )
        targets = np.column_stack([places, surface_z(scene, places)])
        distances_m = nearest_m * (farthest_m / nearest_m) ** random.random(_TRIES)
        # Under models, a level floor is only a backdrop.
        if scene.models and terrain.height_range[0] == terrain.height_range[1]:
            targets[:], radius_m = scene.model_spheres[int(random.integers(len(scene.models)))]
            distances_m = radius_m * random.uniform(1.1, 1.8, _TRIES) / np.sin(np.radians(fov) / 2)
        heading, pitch = random.uniform((0, 0.2), (2 * np.pi, 1.05), (_TRIES, 2)).T
        away = direction(heading, pitch)
        sight = targets + _SIGHT[..., None] * away * distances_m[:, None]
        above_m = sight[..., 2] - surface_z(scene, sight)
        is_clear = ~(above_m < 0.08 * _SIGHT * distances_m - 1e-6).any(axis=0) & np.isfinite(targets[:, 2])
        if attempt < _STRICT_ROUNDS:  # From beyond the border the ground's cut edge would show.
            is_clear &= np.isfinite(above_m[-1])
        if is_clear.any():
            return Shot(Camera(sight[-1, is_clear.argmax()], targets[is_clear.argmax()], fov), sun)
    raise InputError(f"{terrain.name} has too little open ground for random views; crop it, or give poses.")
