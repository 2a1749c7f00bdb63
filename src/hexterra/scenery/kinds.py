"""The built-in kinds. To add one, write its generator in this folder, and list it here."""

from dataclasses import dataclass
from typing import Literal

KindName = Literal["conifer", "broadleaf", "shrub", "boulder", "grass"]
Color = tuple[float, float, float]


@dataclass(frozen=True, slots=True)
class Traits:
    """What is known of a kind of object without making its meshes. Sizes are for a scale of 1.

    Attributes:
        label: Its value in `Frame.layer`.
        bottom_m, top_m: From the point where it meets the ground.
        radius_m: Around its upright axis.
        color: Its mean linear albedo.
        density: For each hectare, unless another is given.
        follows_slope: From 0, for something that grows upright, to 1, for something that lies on the ground.
        lean: The most that it leans besides, as a tangent.
        variety: How much its colour varies from one to the next.
        ground_color: How much of the ground's own colour it takes.
        least_px: It is left out, or left to the canopy, once its size is fewer pixels than this.
        least_spacing_px: So it is once it lies fewer pixels than this from the next.
        tile_px: The width and height of one view in its impostor. Anything larger on screen is a mesh.
        azimuths: How many views its impostor has on each ring.
        is_pointed: Whether, seen from the side, it fits a triangle of little more than its own area.
        has_straight_edges: Whether a gradual change between two views would visibly tear it.
    """

    label: int
    bottom_m: float
    top_m: float
    radius_m: float
    color: Color
    density: float
    is_foliage: bool = False
    has_canopy: bool = True
    casts_shadow: bool = True
    follows_slope: float = 0.0
    lean: float = 0.0
    variety: float = 0.0
    ground_color: float = 0.0
    least_px: float = 2.0
    least_spacing_px: float = 3.6
    tile_px: tuple[int, int] = (64, 64)
    azimuths: int = 8
    is_pointed: bool = False
    has_straight_edges: bool = False

    @property
    def size_m(self) -> float:
        """Its height or its width, whichever is greater."""
        return max(self.top_m - self.bottom_m, 2 * self.radius_m)


# fmt: off
KINDS: dict[str, Traits] = {
    "conifer": Traits(
        240, -1.0, 21.0, 4.2, (0.04, 0.068, 0.026), 300, is_foliage=True, follows_slope=0.03, lean=0.035,
        variety=0.27, tile_px=(96, 192), azimuths=4, is_pointed=True,
    ),
    "broadleaf": Traits(
        241, -1.0, 17.0, 6.5, (0.058, 0.092, 0.025), 150, is_foliage=True, follows_slope=0.08, lean=0.06,
        variety=0.22, tile_px=(160, 160), azimuths=4,
    ),
    "shrub": Traits(
        242, -0.15, 1.25, 1.0, (0.055, 0.082, 0.028), 200, is_foliage=True, follows_slope=0.4, lean=0.12,
        variety=0.2, ground_color=0.18, tile_px=(96, 96), azimuths=4,
    ),
    "boulder": Traits(
        243, -0.4, 0.62, 0.75, (0.17, 0.155, 0.13), 40, has_canopy=False, follows_slope=0.9, lean=0.3,
        variety=0.14, ground_color=0.15,
    ),
    "grass": Traits(
        244, -0.03, 0.46, 0.4, (0.12, 0.145, 0.045), 40_000, is_foliage=True, has_canopy=False,
        casts_shadow=False, follows_slope=0.5, lean=0.2, variety=0.1, ground_color=0.9, least_px=7,
        least_spacing_px=7.5, tile_px=(64, 64), azimuths=4,
    ),
}
# fmt: on
