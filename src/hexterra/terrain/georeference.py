"""Where a grid lies on its planet."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Georeference:
    """A north-up grid's place.

    Attributes:
        crs: The coordinate system, as WKT.
        centre: The CRS coordinates of the world's origin.
        units_per_m: CRS units for each metre of world x and of world y.
    """

    crs: str
    centre: tuple[float, float]
    units_per_m: tuple[float, float]
