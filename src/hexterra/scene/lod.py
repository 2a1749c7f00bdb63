"""The rules that decide where triangles go."""

from dataclasses import dataclass

from hexterra.errors import check_integer, check_number


@dataclass(frozen=True, slots=True)
class ErrorLod:
    """Nothing drawn lies more than `pixels` on screen from the true surface."""

    pixels: float = 2.0

    def __post_init__(self) -> None:
        check_number("The pixel error", self.pixels, 0.05, 1000)


@dataclass(frozen=True, slots=True)
class DistanceLod:
    """A `grid` × `grid` of patches whose edges are cut by their distance from the camera.

    An edge has `max_factor` segments within `near` metres and `min_factor` beyond `far`.
    """

    near: float
    far: float
    min_factor: float = 2.0
    max_factor: float = 64.0
    grid: int = 20

    def __post_init__(self) -> None:
        check_number("DistanceLod near", self.near, 0)
        check_number("DistanceLod far", self.far, above=self.near)
        check_number("DistanceLod min_factor", self.min_factor, 1, 64)
        check_number("DistanceLod max_factor", self.max_factor, self.min_factor, 64)
        check_integer("DistanceLod grid", self.grid, 1, 256)


Lod = ErrorLod | DistanceLod


def tolerance_px(lod: Lod) -> float:
    """The error to allow for in what is drawn beside the ground. The distance rule promises none."""
    return (lod if isinstance(lod, ErrorLod) else ErrorLod()).pixels
