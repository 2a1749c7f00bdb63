"""The places that a flight passes through."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from hexterra.errors import InputError, check_number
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
        if not isinstance(self.camera, Camera):
            raise InputError(f"Keyframe camera is {self.camera!r}; give a Camera.")
        if not isinstance(self.sun, Sun | None):
            raise InputError(f"Keyframe sun is {self.sun!r}; give a Sun, or None.")
        if self.seconds is not None:
            object.__setattr__(self, "seconds", check_number("Keyframe seconds", self.seconds, 0))


def check_keyframes(keyframes: Sequence[Keyframe]) -> tuple[Keyframe, ...]:
    """Return keyframes as a tuple if their times are in order."""
    if not isinstance(keyframes, Sequence) or not all(isinstance(key, Keyframe) for key in keyframes):
        raise InputError("keyframes holds something else than Keyframe; give a list of Keyframe(camera).")
    timed = [(index, key.seconds) for index, key in enumerate(keyframes) if key.seconds is not None]
    if timed and timed[0][0] > 0:
        timed.insert(0, (0, 0.0))
    for (_, before), (index, seconds) in pairwise(timed):
        if seconds <= before:
            raise InputError(f"keyframes[{index}] is at {seconds:g} seconds; give more than {before:g}.")
    return tuple(keyframes)
