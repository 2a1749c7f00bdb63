"""What a reader hands to a terrain: heights in metres on a north-up grid, read by window."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hexterra.terrain.georeference import Georeference, MapFrame


@dataclass(frozen=True, slots=True, kw_only=True)
class SourceGrid:
    """Where a source's own posts lie, once its tiles are joined and cropped.

    Attributes:
        shape: Rows and columns.
        transform: Two rows of the matrix that takes (column, row, 1) of a pixel's corner to the map.
        crs: As WKT.
        is_resampled: Whether the terrain has other posts. If not, it has these, perhaps in reverse order.
    """

    shape: tuple[int, int]
    transform: tuple[float, ...]
    crs: str | None
    is_resampled: bool

    @property
    def matches_terrain(self) -> bool:
        """Whether the terrain has the same rows and columns."""
        return not self.is_resampled and self.transform[0] > 0 > self.transform[4]


@dataclass(frozen=True, slots=True, kw_only=True)
class HeightRaster:
    """A grid of posts whose row 0 is north.

    Attributes:
        shape: Rows and columns.
        cell_size: Ground metres between columns and between rows.
        read_rows: Gives rows `start` to `stop` as float32 metres, with NaN for no data.
        map_frame: Where the grid lies, if it has coordinates.
        source_grid: The source's own, likewise.
        read_source: Gives all the heights on that.
        fingerprint: Changes whenever the heights would. None for heights that are not from files.
        name: What to call the source in messages.
        notes: What had to be assumed, a sentence each.
        files: Every local file that the heights are read from.
    """

    shape: tuple[int, int]
    cell_size: tuple[float, float]
    read_rows: Callable[[int, int], np.ndarray]
    map_frame: MapFrame | None = None
    source_grid: SourceGrid | None = None
    read_source: Callable[[], np.ndarray | None] = lambda: None
    fingerprint: str | None = None
    name: str = "the height array"
    notes: tuple[str, ...] = ()
    files: tuple[Path, ...] = ()

    @property
    def georeference(self) -> Georeference | None:
        """Where the grid lies on its planet, if that is known."""
        return self.map_frame if isinstance(self.map_frame, Georeference) else None
