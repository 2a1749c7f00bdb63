"""The places that a flight passes through."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from hexterra.errors import InputError, check_list, check_number, check_type
from hexterra.scene.camera import Camera
from hexterra.scene.sun import Sun


@dataclass(frozen=True, slots=True)
class Keyframe:
    """One moment of a flight.

    Attributes:
        sun: With none, the sun is on its way between the keyframes that have one, or is the scene's.
        seconds: When the camera is here, from the flight's start. With none, distance sets the pace.
    """

    camera: Camera
    sun: Sun | None = None
    seconds: float | None = None

    def __post_init__(self) -> None:
        check_type("Keyframe camera", self.camera, Camera, "a Camera")
        check_type("Keyframe sun", self.sun, Sun | None, "a Sun, or None")
        if self.seconds is not None:
            object.__setattr__(self, "seconds", check_number("Keyframe seconds", self.seconds, 0))


def check_keyframes(keyframes: Sequence[Keyframe]) -> tuple[Keyframe, ...]:
    """Return keyframes as a tuple if their times are in order."""
    keyframes = check_list("keyframes", keyframes, Keyframe, "Keyframe")
    timed = [(index, key.seconds) for index, key in enumerate(keyframes) if key.seconds is not None]
    if timed and timed[0][0] > 0:
        timed.insert(0, (0, 0.0))
    for (_, before), (index, seconds) in pairwise(timed):
        if seconds <= before:
            raise InputError(f"keyframes[{index}] is at {seconds:g} seconds; give more than {before:g}.")
    return tuple(keyframes)
