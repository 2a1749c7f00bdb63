"""The rules that decide where triangles go."""

from dataclasses import dataclass
from typing import Annotated

from hexterra.errors import check_number
from hexterra.options import Option, check_fields, with_options


@dataclass(frozen=True, slots=True)
class ErrorLod:
    """Nothing drawn lies more than `pixels` on screen from the true surface."""

    pixels: float = 2.0

    def __post_init__(self) -> None:
        check_number("The pixel error", self.pixels, 0.05, 1000)


@with_options
@dataclass(frozen=True, slots=True)
class DistanceLod:
    """A `grid` × `grid` of patches whose edges are cut by their distance from the camera.

    An edge has `max_factor` segments within `near` metres and `min_factor` beyond `far`.
    """

    near: Annotated[float, Option(low=0)]
    far: float
    min_factor: Annotated[float, Option(low=1, high=64)] = 2.0
    max_factor: float = 64.0
    grid: Annotated[int, Option(low=1, high=256)] = 20

    def __post_init__(self) -> None:
        check_fields(self)
        check_number("DistanceLod far", self.far, above=self.near)
        check_number("DistanceLod max_factor", self.max_factor, self.min_factor, 64)


Lod = ErrorLod | DistanceLod
TWO_PIXELS = ErrorLod()


def tolerance_px(lod: Lod) -> float:
    """The error to allow for in what is drawn beside the ground. The distance rule bounds none."""
    return (lod if isinstance(lod, ErrorLod) else ErrorLod()).pixels
