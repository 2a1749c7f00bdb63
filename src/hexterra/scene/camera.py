"""Where the picture is taken from."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from hexterra.errors import InputError, check_number, check_numbers

if TYPE_CHECKING:
    from hexterra.terrain.terrain import Terrain

_FARTHEST_M = 1e9


def check_fov(fov: float) -> float:
    """Return a vertical field of view in degrees if a camera can have it."""
    return check_number("Camera fov", fov, 0.01, 170)


@dataclass(frozen=True, slots=True)
class Camera:
    """A pose and a projection. z is up; looking straight down, north is up.

    Attributes:
        eye: World x, y and z in metres.
        target: A point on the view axis.
        fov: The vertical field of view in degrees.
        roll: Degrees that the camera turns clockwise about its axis, seen from behind.
        ortho_height: Makes the view orthographic: the metres that the picture spans from top to bottom.
        shift: Where the view axis meets the picture, right and down from the middle, as shares of its size.
        pixel_aspect: The horizontal focal length over the vertical one.
    """

    eye: tuple[float, float, float]
    target: tuple[float, float, float]
    fov: float = 50.0
    _: KW_ONLY
    roll: float = 0.0
    ortho_height: float | None = None
    shift: tuple[float, float] = (0.0, 0.0)
    pixel_aspect: float = 1.0

    def __post_init__(self) -> None:
        checked: dict[str, Any] = {
            "eye": check_numbers("Camera eye", self.eye, 3),
            "target": check_numbers("Camera target", self.target, 3),
            "fov": check_fov(self.fov),
            "roll": check_number("Camera roll", self.roll),
            "shift": check_numbers("Camera shift", self.shift, 2),
            "pixel_aspect": check_number("Camera pixel_aspect", self.pixel_aspect, 0.01, 100),
        }
        if self.ortho_height is not None:
            checked["ortho_height"] = check_number(
                "Camera ortho_height", self.ortho_height, 1e-3, _FARTHEST_M
            )
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        if np.abs([self.eye, self.target]).max() > _FARTHEST_M:
            raise InputError(f"Camera eye {self.eye} or target {self.target} is over {_FARTHEST_M:g} m away.")
        if np.allclose(self.eye, self.target, rtol=0, atol=1e-9):
            raise InputError(f"Camera eye and target are both {self.eye}; give a target to look toward.")

    @staticmethod
    def standing(
        terrain: "Terrain", place: Sequence[float], look_at: Sequence[float] | None = None, **lens: Any
    ) -> "Camera":
        """A camera placed on the map.

        Args:
            place: Longitude, latitude and, if not 2, metres above the ground.
            look_at: Longitude, latitude and, if not 0, metres above the ground. By default the summit.
            lens: `fov` and the other attributes.
        """
        from hexterra.scene.placement import Placement

        return Placement(stand=place, look_at=look_at).camera(terrain, **lens)

    @property
    def axes(self) -> np.ndarray:
        """The world directions of the picture's right, its down and the view axis, as rows."""
        forward = np.subtract(self.target, self.eye)
        forward /= np.linalg.norm(forward)
        level = np.hypot(forward[0], forward[1])
        right = np.array([forward[1], -forward[0], 0]) / level if level > 1e-9 else np.array([1.0, 0, 0])
        down = np.cross(forward, right)
        cos, sin = np.cos(np.radians(self.roll)), np.sin(np.radians(self.roll))
        return np.array([cos * right + sin * down, cos * down - sin * right, forward])
