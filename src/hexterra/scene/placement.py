"""A camera's place as people give it: in metres, or on the map."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from hexterra.errors import InputError, check_number, check_numbers
from hexterra.scene.camera import Camera
from hexterra.scene.ground import check_eye, summit, top_z
from hexterra.terrain.terrain import Terrain

EYE_LEVEL_M = 2.0


@dataclass(frozen=True, slots=True, kw_only=True)
class Placement:
    """An eye, and what it looks at: by default the summit.

    Attributes:
        eye: World x, y and z in metres; so is `target`.
        stand: Instead of `eye`: longitude, latitude and, if not 2, metres above the ground.
        look_at: Instead of `target`: longitude, latitude and, if not 0, metres above the ground.
    """

    eye: Sequence[float] | None = None
    target: Sequence[float] | None = None
    stand: Sequence[float] | None = None
    look_at: Sequence[float] | None = None

    def __post_init__(self) -> None:
        if (self.eye is None) == (self.stand is None):
            raise InputError("A camera needs one place: give eye, in metres, or stand, in degrees.")
        if self.target is not None and self.look_at is not None:
            raise InputError("target and look_at both say what to look at; give only one.")
        for name, height_m in (("stand", EYE_LEVEL_M), ("look_at", 0.0)):
            if (place := getattr(self, name)) is not None:
                is_pair = hasattr(place, "__len__") and len(place) == 2
                place = check_numbers(name, (*place, height_m) if is_pair else place, 3)
                check_number(f"The latitude of {name}, which follows the longitude,", place[1], -90, 90)
                check_number(f"The height of {name} above the ground", place[2], 0)
                object.__setattr__(self, name, place)
        for name in ("eye", "target"):
            if getattr(self, name) is not None:
                object.__setattr__(self, name, check_numbers(f"Camera {name}", getattr(self, name), 3))

    def camera(self, terrain: Terrain, water: float | None, **lens: Any) -> Camera:
        """The camera on this terrain and its water. `lens` holds `Camera`'s other arguments."""
        eye: Any = self.eye if self.stand is None else _above_ground(terrain, water, *self.stand)
        target: Any = self.target if self.look_at is None else _above_ground(terrain, water, *self.look_at)
        check_eye(terrain, water, eye)
        if target is None:
            target = summit(terrain)
            if math.dist(eye[:2], target[:2]) < max(terrain.cell_size):  # On the summit: look north.
                target = (eye[0], eye[1] + 1000, eye[2] - 100)
        return Camera(eye, target, **lens)


def _above_ground(
    terrain: Terrain, water: float | None, lon: float, lat: float, height_m: float
) -> tuple[float, float, float]:
    x, y = map(float, terrain.locate(lon, lat))
    z = float(top_z(terrain, water, x, y))
    if math.isnan(z):
        assert terrain.georeference is not None
        centre_lon, centre_lat = terrain.georeference.lon_lat(0, 0)
        raise InputError(
            f"{terrain.name} has no ground at longitude {lon:g}, latitude {lat:g}. "
            f"Its centre is at {centre_lon:.4f}, {centre_lat:.4f}; give the longitude first."
        )
    return x, y, z + height_m
