"""The places that a flight passes through."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated

from hexterra.errors import InputError
from hexterra.options import Option, check_fields, with_options
from hexterra.scene.camera import Camera
from hexterra.scene.sun import Sun


@with_options
@dataclass(frozen=True, slots=True)
class Keyframe:
    """One moment of a flight."""

    camera: Annotated[Camera, Option()]
    sun: Annotated[
        Sun | None, Option("With none, it is interpolated between other keyframes' suns, or is the scene's.")
    ] = None
    seconds: Annotated[
        float | None, Option("The time from the flight's start. With none, distance sets the pace.", 0)
    ] = None

    def __post_init__(self) -> None:
        check_fields(self)


def check_order(keyframes: Sequence[Keyframe]) -> None:
    """Refuse keyframes whose times do not rise."""
    timed = [(index, key.seconds) for index, key in enumerate(keyframes) if key.seconds is not None]
    if timed and timed[0][0] > 0:
        timed.insert(0, (0, 0.0))
    for (_, before), (index, seconds) in pairwise(timed):
        if seconds <= before:
            raise InputError(f"keyframes[{index}] is at {seconds:g} seconds; give more than {before:g}.")
