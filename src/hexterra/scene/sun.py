"""Where the light comes from."""

from dataclasses import dataclass

import numpy as np

from hexterra.errors import check_number


@dataclass(frozen=True, slots=True)
class Sun:
    """Degrees: `azimuth` clockwise from north toward the sun, `elevation` above the horizon."""

    azimuth: float = 245.0
    elevation: float = 24.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "azimuth", check_number("Sun azimuth", self.azimuth))
        object.__setattr__(self, "elevation", check_number("Sun elevation", self.elevation, -90, 90))

    @property
    def direction(self) -> np.ndarray:
        """The world unit vector toward the sun."""
        azimuth, elevation = np.radians([self.azimuth, self.elevation])
        return np.array([np.sin(azimuth), np.cos(azimuth), np.tan(elevation)]) * np.cos(elevation)
