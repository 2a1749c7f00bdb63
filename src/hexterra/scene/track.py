"""A route on the ground."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from hexterra.errors import InputError
from hexterra.files.atomic import StrPath
from hexterra.files.paths import as_path
from hexterra.options import Option, check_fields, with_options
from hexterra.scene.vector import Width
from hexterra.terrain.overlay.features import LINES, POLYGONS
from hexterra.terrain.overlay.lines import clipped_lines, distances_along
from hexterra.terrain.overlay.vectors import read_features, vector_files
from hexterra.terrain.terrain import Terrain, check_terrain

_ORANGE, _WIDTH_PX = (255.0, 84.0, 32.0), 4.0


@with_options
@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Track:
    """Lines that are drawn on the ground, and that a flight can follow.

    Attributes:
        lines: Arrays of (N, 2) world x and y, in the order travelled; or one such array.
        marker: World x and y of a dot.
    """

    lines: Sequence[np.ndarray]
    _: KW_ONLY
    color: Annotated[tuple[float, float, float], Option("sRGB, from 0 to 255.", 0, 255)] = _ORANGE
    width: Width = _WIDTH_PX
    marker: Annotated[tuple[float, float] | None, Option()] = None
    walked: Annotated[float, Option("The share of its length that is drawn.", 0, 1)] = 1.0
    source: Annotated[Path | None, Option("The vector file that it was read from.")] = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "lines", _checked_lines(self.lines))
        check_fields(self)

    def __repr__(self) -> str:
        return f"<Track: {sum(map(len, self.lines)):,} points, {self.length_m:.0f} m>"

    @staticmethod
    @with_options
    def open(
        path: StrPath,
        terrain: Terrain,
        *,
        color: tuple[float, float, float] = _ORANGE,
        width: float = _WIDTH_PX,
        marker: tuple[float, float] | None = None,
        walked: float = 1.0,
    ) -> "Track":
        """Read the lines and outlines of a GPX, KML, GeoJSON or other vector file, ignoring its heights."""
        import shapely

        features = read_features(as_path(path), check_terrain(terrain))
        parts = [*features.parts(LINES)[0], *shapely.get_rings(features.parts(POLYGONS)[0])]
        if not (lines := clipped_lines([shapely.get_coordinates(part) for part in parts], terrain)):
            raise InputError(f"{path} holds no line on the terrain; give a track, a route or a LineString.")
        return Track(
            lines, color=color, width=width, marker=marker, walked=walked, source=as_path(path).absolute()
        )

    @property
    def files(self) -> tuple[Path, ...]:
        """Those that it was read from."""
        return vector_files(self.source)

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
    # A frozen array is shared, so the renderer need not upload it again when only the marker moves.
    lines = [line.copy() if line.flags.writeable else line for line in lines]
    for line in lines:
        line.flags.writeable = False
    return tuple(lines)
