"""What a reader hands to a terrain: heights in metres on a north-up grid, read by window."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hexterra.terrain.georeference import Georeference, MapFrame


@dataclass(frozen=True, slots=True, kw_only=True)
class HeightRaster:
    """A grid of posts whose row 0 is north.

    Attributes:
        shape: Rows and columns.
        cell_size: Ground metres between columns and between rows.
        read_rows: Gives rows `start` to `stop` as float32 metres, with NaN for no data.
        map_frame: Where the grid lies, if it has coordinates.
        fingerprint: Changes whenever the heights would. None for heights that are not from files.
        name: What to call the source in messages.
        notes: What had to be assumed, a sentence each.
        files: Every local file that the heights are read from.
    """

    shape: tuple[int, int]
    cell_size: tuple[float, float]
    read_rows: Callable[[int, int], np.ndarray]
    map_frame: MapFrame | None = None
    fingerprint: str | None = None
    name: str = "the height array"
    notes: tuple[str, ...] = ()
    files: tuple[Path, ...] = ()

    @property
    def georeference(self) -> Georeference | None:
        """Where the grid lies on its planet, if that is known."""
        return self.map_frame if isinstance(self.map_frame, Georeference) else None
