"""A route on the ground."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from hexterra.errors import InputError, check_keywords, check_number, check_numbers, check_type
from hexterra.files.atomic import StrPath
from hexterra.files.paths import as_path
from hexterra.terrain.overlay.lines import distances_along
from hexterra.terrain.overlay.track_files import read_lines
from hexterra.terrain.terrain import Terrain, check_terrain


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Track:
    """Lines that are drawn on the ground, and that a flight can follow.

    Attributes:
        lines: Arrays of (N, 2) world x and y, in the order travelled; or one such array.
        color: sRGB, from 0 to 255.
        width: In pixels.
        marker: World x and y of a dot.
        source: The file that it was read from.
    """

    lines: Sequence[np.ndarray]
    _: KW_ONLY
    color: tuple[float, float, float] = (255, 84, 32)
    width: float = 4.0
    marker: tuple[float, float] | None = None
    source: Path | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "lines", _checked_lines(self.lines))
        check_type("Track source", self.source, Path | None, "a Path, or None")
        color = check_numbers("Track color", self.color, 3)
        object.__setattr__(self, "color", tuple(check_number("Track color", part, 0, 255) for part in color))
        object.__setattr__(self, "width", check_number("Track width", self.width, 0, 100))
        if self.marker is not None:
            object.__setattr__(self, "marker", check_numbers("Track marker", self.marker, 2))

    def __repr__(self) -> str:
        return f"<Track: {sum(map(len, self.lines)):,} points, {self.length_m:.0f} m>"

    @staticmethod
    def open(path: StrPath, terrain: Terrain, **look: Any) -> "Track":
        """Read a GPX, KML or GeoJSON file, ignoring its heights. `look` holds `color` and `width`."""
        check_keywords(look, ("color", "width", "marker"))
        return Track(read_lines(path, check_terrain(terrain)), source=as_path(path).absolute(), **look)

    @property
    def length_m(self) -> float:
        """Along the map, without the gaps between lines."""
        return sum(float(distances_along(line)[-1]) for line in self.lines)


def _checked_lines(given: Any) -> tuple[np.ndarray, ...]:
    try:
        lines = [np.asarray(line, float) for line in ([given] if np.ndim(given[0][0]) == 0 else given)]
    except (LookupError, TypeError, ValueError):
        lines = []
    if not lines or not all(
        line.shape[1:] == (2,) and len(line) > 1 and np.isfinite(line).all() for line in lines
    ):
        raise InputError(
            "Track lines must be (N, 2) finite x and y, two points or more; for a file, use Track.open."
        )
    # A frozen array is shared, so that a track with its marker moved is known for the same one.
    lines = [line.copy() if line.flags.writeable else line for line in lines]
    for line in lines:
        line.flags.writeable = False
    return tuple(lines)
