"""A camera's place as people give it: in metres, or on the map."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike

from hexterra.errors import InputError, as_items, check_number, check_numbers
from hexterra.options import Option, check_fields, with_options
from hexterra.scene.directions import direction
from hexterra.terrain.analysis.lookups import summit
from hexterra.terrain.overlay.lines import extent_text
from hexterra.terrain.terrain import Terrain
from hexterra.terrain.water.surface import WaterSurface

EYE_LEVEL_M = 2.0
TARGET_M = 1000.0
"""The distance to the target of a pose that gives only a direction."""
_STEEPEST = 89.9999  # Just short of vertical, where the heading would be lost.
_ONE_PLACE = "A camera needs one place: give eye, or stand for a place on the ground."

Position = tuple[float, float, float]
Heights = Callable[[ArrayLike, ArrayLike], Any]
"""World z at world x and y."""


def _check_map_place(name: str, usual_height_m: float, place: Any) -> tuple[float, ...]:
    place = check_numbers(name, (*place, usual_height_m) if len(as_items(place)) == 2 else place, 3)
    check_number(f"The height of {name} above the ground", place[2], 0)
    return place


@with_options
@dataclass(frozen=True, slots=True, kw_only=True)
class Placement:
    """An eye and what it looks at, each in world metres or on the map."""

    # fmt: off
    eye: Annotated[Position | None, Option(
        "Metres east and north of the centre, and elevation.", flag="--eye X,Y,Z"
    )] = None
    target: Annotated[Position | None, Option(
        "A point to look at; by default the summit.", flag="--target X,Y,Z"
    )] = None
    stand: Annotated[Sequence[float] | None, Option(
        "The eye in degrees (X,Y without a CRS), and metres above the ground, 2 by default.",
        check=partial(_check_map_place, "stand", EYE_LEVEL_M), flag="--stand LON,LAT[,H]",
    )] = None
    look_at: Annotated[Sequence[float] | None, Option(
        "The target, likewise; by default 0 m above the ground.",
        check=partial(_check_map_place, "look_at", 0.0), flag="--look-at LON,LAT[,H]",
    )] = None
    heading: Annotated[float | None, Option(
        "Instead of a target: degrees clockwise from north.", flag="--heading DEGREES"
    )] = None
    pitch: Annotated[float | None, Option(
        "Likewise, degrees above level; -90 is straight down.", -90, 90, flag="--pitch DEGREES"
    )] = None
    # fmt: on

    def __post_init__(self) -> None:
        check_fields(self, "Camera ")
        aims = [name for name in ("target", "look_at", "heading", "pitch") if getattr(self, name) is not None]
        if len(aims) > 1 and aims[0] != "heading":
            raise InputError(f"{aims[0]} and {aims[1]} both say what to look at; give only one.")
        if (self.eye and self.stand) or not (self.has_place or self.has_angles):
            raise InputError(_ONE_PLACE)

    @property
    def has_place(self) -> bool:
        """Without one, it only turns a ready-made view."""
        return bool(self.eye or self.stand)

    @property
    def has_angles(self) -> bool:
        """Whether it is aimed by a heading or a pitch."""
        return self.heading is not None or self.pitch is not None

    @property
    def looks_at_place(self) -> bool:
        """Whether it is aimed at `look_at` or the summit, wherever the planet's curve draws that."""
        return self.target is None and not self.has_angles

    def aimed(self, eye: Sequence[float], target: Sequence[float], usual_pitch: float = 0.0) -> Any:
        """The target at its angles from an eye. With no heading, it keeps that of `target`."""
        heading = (
            np.arctan2(target[0] - eye[0], target[1] - eye[1])
            if self.heading is None
            else np.radians(self.heading)
        )
        pitch = np.clip(usual_pitch if self.pitch is None else self.pitch, -_STEEPEST, _STEEPEST)
        return eye + TARGET_M * direction(heading, np.radians(pitch))

    def pose(
        self, terrain: Terrain, water: WaterSurface | None, ground: Heights | None = None
    ) -> tuple[Any, Any]:
        """The eye and the target in world metres, on this terrain and its water, or on its drawn `ground`."""
        if not self.has_place:
            raise InputError(_ONE_PLACE)
        ground = ground or terrain.height_at
        eye: Any = self.eye if self.stand is None else _above_ground(terrain, ground, water, *self.stand)
        target: Any = self.target
        if self.look_at is not None:
            target = _above_ground(terrain, terrain.height_at, water, *self.look_at)
        if self.stand is not None and self.stand[2] <= 0:
            raise InputError(f"An eye {self.stand[2]:g} m above the surface sees nothing; stand higher.")
        check_eye(terrain, ground, water, eye)
        if target is None:
            target = summit(terrain)
            if math.dist(eye[:2], target[:2]) < max(terrain.cell_size):  # On the summit: look north.
                target = (eye[0], eye[1] + 1000, eye[2] - 100)
        return eye, self.aimed(eye, target) if self.has_angles else target


def _above_ground(
    terrain: Terrain, ground: Heights, water: WaterSurface | None, east: float, north: float, height_m: float
) -> tuple[float, float, float]:
    if terrain.georeference and max(abs(east), abs(north)) > 360:
        raise InputError(
            f"{east:.10g}, {north:.10g} is no longitude and latitude; give the place in degrees."
        )
    x, y = world_place(terrain, east, north)
    if not math.isnan(z := float(top_z(ground, water, x, y))):
        return x, y, z + height_m
    place, half_m = terrain.georeference, np.divide(terrain.size, 2)
    first, second = ("x", "y") if place is None else ("longitude", "latitude")
    where = f"{first} {east:.10g}, {second} {north:.10g}"
    if (np.abs([x, y]) <= half_m).all():
        raise InputError(
            f"{terrain.name} has no ground at {where}, which is in a hole. Move, or fill the voids."
        )
    is_swapped = place is not None and (np.abs(world_place(terrain, north, east)) <= half_m).all()
    advice = "Give the longitude first." if is_swapped else "Give a place within that."
    raise InputError(f"{terrain.name} has no ground at {where}: it spans {extent_text(terrain)}. {advice}")


def world_place(terrain: Terrain, east: float, north: float) -> tuple[float, float]:
    """World x and y. They are NaN for a latitude past the pole."""
    if terrain.georeference is None:
        return east, north
    x, y = terrain.locate(east, north) if abs(north) <= 90 else (math.nan, math.nan)
    return float(x), float(y)


def top_z(ground: Heights, water: WaterSurface | None, x: ArrayLike, y: ArrayLike) -> np.ndarray:
    """World z of the ground, or of the water that covers it or a hole. NaN where there is neither."""
    ground_z = ground(x, y)
    if water is None:
        return ground_z
    water_z = water.height_at(x, y, ground_z)
    return np.fmax(ground_z, np.where(water_z > -np.inf, water_z, np.nan))


def check_eye(terrain: Terrain, ground: Heights, water: WaterSurface | None, eye: Sequence[float]) -> None:
    """Refuse an eye that is not above the ground and the water: neither is drawn from below.

    One that is above the measured surface passes, so the drawn `ground` is seldom asked.
    """
    x, y, z = eye
    if z <= top_z(terrain.height_at, water, x, y) and z <= (top := top_z(ground, water, x, y)):
        what = "ground" if top == ground(x, y) else "water"
        raise InputError(
            f"The eye at z = {z:g} m is {'under' if z < top else 'level with'} the {what}, "
            f"which is at {top:.1f} m there. z is an elevation; raise it."
        )
