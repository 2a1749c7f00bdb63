"""Other light, air, clouds and scenery for each pose of a dataset."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from hexterra.cameras.paths.random_views import random_sun
from hexterra.cameras.paths.rigs import Rig
from hexterra.cameras.paths.shots import Shot
from hexterra.export.dataset.poses import has_room
from hexterra.scene.clouds import cloud_layer
from hexterra.scene.scene import Scene

VARIED = ("sun", "haze", "clouds", "scenery")
_HAZE_FACTOR, _MOST_HAZE = 4.0, 100.0
_MOST_CLOUDS = 0.8
_DRIFT_S = 1e6  # Drifting shows other clouds, and unlike another seed needs no new map of them.
_SCENERY_TRIES = 50


def varied_shots(scene: Scene, rig: Rig, shots: list[Shot], names: Collection[str], seed: int) -> list[Shot]:
    """Each shot's values depend on the seed and its own number, and not on what else is varied."""
    if not names:
        return shots
    varied = []
    for index, shot in enumerate(shots):
        random = np.random.default_rng([seed, index, 1])
        haze, clouds, drift = random.random(3).tolist()
        sun = random_sun(random)
        changes: dict[str, Any] = dict(shot.changes)
        if "haze" in names:
            changes["haze"] = min(scene.haze * _HAZE_FACTOR ** (2 * haze - 1), _MOST_HAZE)
        if "clouds" in names:
            # Clouds in front of the ground would hide what the depths and labels describe.
            is_below = shot.camera.eye[2] < cloud_layer(scene).base_z
            changes |= {
                "clouds": (1 - clouds) * (scene.clouds or _MOST_CLOUDS) * is_below,
                "cloud_time": _DRIFT_S * drift,
            }
        if "scenery" in names:
            changes["scenery_seed"] = _scenery_seed(scene, rig, shot, random)
        varied.append(replace(shot, sun=sun if "sun" in names else shot.sun, changes=changes))
    return varied


def _scenery_seed(scene: Scene, rig: Rig, shot: Shot, random: np.random.Generator) -> int:
    """One that puts no object at the eyes, or else the one that the pose was chosen under."""
    for seed in random.integers(2**32, size=_SCENERY_TRIES).tolist():
        if has_room(replace(scene, scenery_seed=seed), rig, [shot.camera])[0]:
            return seed
    return shot.staged(scene).scenery_seed
