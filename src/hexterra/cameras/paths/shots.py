"""The frames of a flight or a dataset, and the sun's movement through them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

import numpy as np

from hexterra.errors import InputError
from hexterra.scene.camera import Camera
from hexterra.scene.scene import Scene
from hexterra.scene.sun import Sun, check_time
from hexterra.terrain.terrain import Terrain

MAX_SHOTS = 1_000_000

SunEnd = Sun | datetime | str


@dataclass(frozen=True, slots=True)
class Shot:
    """One picture of a scene: its camera, its sun, and the place reached on its track.

    Attributes:
        walked: The share of the track's length that lies before the marker.
        grows: Whether only that share is drawn.
        seconds: Its time in a film, for which the clouds have drifted.
        changes: Options of the scene that have other values in this shot.
    """

    camera: Camera
    sun: Sun
    marker: tuple[float, float] | None = None
    walked: float = 1.0
    grows: bool = False
    seconds: float = 0.0
    changes: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def staged(self, scene: Scene) -> Scene:
        """The scene as it is in this shot."""
        if self.changes:
            scene = replace(scene, **self.changes)
        if scene.clouds and self.seconds:
            scene = replace(scene, cloud_time=scene.cloud_time + self.seconds)
        if scene.track is not None and self.marker is not None:
            walked = self.walked if self.grows else scene.track.walked
            return replace(scene, sun=self.sun, track=replace(scene.track, marker=self.marker, walked=walked))
        return scene if scene.sun == self.sun else replace(scene, sun=self.sun)


def sun_angles(suns: Sequence[Sun]) -> np.ndarray:
    """(N, 2) azimuths and elevations, such that each sun is reached from the last the shorter way round."""
    return np.column_stack(
        [np.unwrap([sun.azimuth for sun in suns], period=360), [s.elevation for s in suns]]
    )


def moving_sun(terrain: Terrain, ends: tuple[SunEnd, SunEnd], count: int) -> list[Sun]:
    """Suns from one `Sun` to another, or on the true path from one time to another."""
    if not isinstance(ends, tuple | list) or len(ends) != 2 or len({isinstance(e, Sun) for e in ends}) != 1:
        raise InputError(f"sun is {ends!r}; give its start and its end, as two Suns or as two times.")
    start, end = ends
    if isinstance(start, Sun) or isinstance(end, Sun):
        first, last = sun_angles([sun for sun in ends if isinstance(sun, Sun)])
        return [Sun(*angles) for angles in np.linspace(first, last, count)]
    start, end = check_time(start), check_time(end)
    return [Sun.over(terrain, start + (end - start) * share) for share in np.linspace(0, 1, count).tolist()]
