"""Where the light comes from."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated

import numpy as np

from hexterra.errors import InputError, check_number
from hexterra.options import Option, Slider, check_fields, with_options
from hexterra.scene.directions import direction
from hexterra.terrain.terrain import Terrain, check_terrain


def check_time(time: datetime | str) -> datetime:
    """Return a moment in UTC, if `time` has a zone."""
    advice = "such as 2025-06-21T18:30+02:00, or 2025-06-21T16:30Z for UTC"
    try:
        moment = time if isinstance(time, datetime) else datetime.fromisoformat(time.strip())
        if moment.utcoffset() is not None:
            return moment.astimezone(UTC)
    except (AttributeError, OverflowError, TypeError, ValueError):
        raise InputError(f"The time is '{time}'; give a date, a time and a zone, {advice}.") from None
    raise InputError(f"The time '{time}' has no zone, so it is ambiguous; give one, {advice}.")


@with_options
@dataclass(frozen=True, slots=True)
class Sun:
    """The direction toward the sun."""

    azimuth: Annotated[float, Option("Degrees clockwise from north.", control=Slider(0, 360, "°"))] = 245.0
    elevation: Annotated[
        float, Option("Degrees above the horizon.", -90, 90, control=Slider(-10, 90, "°"))
    ] = 20.0

    def __post_init__(self) -> None:
        check_fields(self)

    @classmethod
    def at(cls, time: datetime | str, lon: float, lat: float) -> "Sun":
        """The sun as it is seen at a time and place, with its azimuth from true north.

        `time` needs a zone: an aware datetime, or text such as "2025-06-21T18:30+02:00".
        """
        from astral import Observer
        from astral.sun import zenith_and_azimuth

        lon, lat = check_number("The longitude", lon, -360, 360), check_number("The latitude", lat, -90, 90)
        zenith, azimuth = zenith_and_azimuth(Observer(lat, (lon + 180) % 360 - 180), check_time(time))
        return cls(azimuth, 90 - zenith)

    @classmethod
    def over(cls, terrain: Terrain, time: datetime | str) -> "Sun":
        """The sun at a time over a terrain's centre, with its azimuth from the terrain's grid north."""
        place = check_terrain(terrain).georeference
        if place is None or not place.on_earth:
            raise InputError(
                f"{terrain.name} has no known place on Earth, so a time does not tell where its sun is. "
                "Give the sun's azimuth and elevation, or the file's crs."
            )
        lon, lat = map(float, place.lon_lat(0, 0))
        lat = min(max(lat, -89.8), 89.8)  # North is undefined at a pole.
        sun = cls.at(time, lon, lat)
        east_m, north_m = np.subtract(place.locate(lon, lat + 0.001), place.locate(lon, lat))
        return cls((sun.azimuth + np.degrees(np.arctan2(east_m, north_m))) % 360, sun.elevation)

    @property
    def direction(self) -> np.ndarray:
        """The world unit vector toward the sun."""
        return direction(*np.radians([self.azimuth, self.elevation]))
