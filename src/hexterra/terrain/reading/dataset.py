"""What every format opens as: bands of stored values, and their place."""

import difflib
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from hexterra.errors import InputError

if TYPE_CHECKING:
    from affine import Affine


@dataclass(frozen=True, slots=True, kw_only=True)
class Band:
    """What a file says of one band. A stored value means value × `scale` + `offset`, in `unit`.

    Attributes:
        name: Its description, or the name of its variable, channel or column.
        color: How the format marks it: "red", "green", "blue", "alpha", or another word.
        nodata: The stored values that mark a pixel with none.
        positive: "up" or "down", if the file says which way its values count.
    """

    name: str = ""
    color: str = ""
    nodata: tuple[float, ...] = ()
    scale: float = 1.0
    offset: float = 0.0
    unit: str | None = None
    positive: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class SourceDataset:
    """A raster whose columns count along the map's x and whose rows count along its y, unless it is rotated.

    Attributes:
        name: What to call it in messages.
        shape: Rows and columns.
        read: Gives (bands, rows, columns) of stored values, from band indices and two slices. The array may
            be masked, and must not be changed.
        read_overview: The same, averaged to a given (rows, columns), if the file holds reduced copies.
        transform: Map coordinates from (column, row), where the first pixel's centre is (0.5, 0.5).
        crs: WKT. `open_dataset` leaves only the horizontal part here.
        coordinate_unit_m: Metres in one unit of `transform`, if the file states that apart from its CRS.
        upward_m: Metres upward in one unit of the CRS's vertical axis, if it has one.
        palette: (entries, 4) RGBA bytes, if the values are indices.
        white: The value of white, if the values may be a picture's levels.
        has_variables: Whether the bands are separate quantities, of which the first is no likelier.
        is_chosen: Whether the `band` option has served already, to choose a container's raster or a column.
        is_measured: Whether colours in it are a sensor's counts, and not ready for display.
        lossy: Whether compression has disturbed the values.
        sequential: Whether reading one window can cost as much as reading all that comes before it.
        orientation: EXIF's, from 1 to 8.
    """

    name: str
    shape: tuple[int, int]
    read: Callable[[list[int], slice, slice], np.ndarray]
    bands: tuple[Band, ...] = (Band(),)
    dtype: np.dtype = np.dtype(np.float32)  # noqa: RUF009 (a dtype is immutable)
    read_overview: Callable[[list[int], slice, slice, tuple[int, int]], np.ndarray] | None = None
    transform: "Affine | None" = None
    crs: str | None = None
    coordinate_unit_m: float | None = None
    upward_m: float | None = None
    palette: np.ndarray | None = None
    white: int | None = None
    has_variables: bool = False
    is_chosen: bool = False
    is_measured: bool = False
    lossy: bool = False
    sequential: bool = False
    orientation: str = "1"

    @property
    def affine(self) -> "Affine":
        """`transform`, for the stages that only see datasets with one."""
        assert self.transform is not None
        return self.transform

    @property
    def alpha(self) -> int | None:
        """The index of the band that is marked as alpha."""
        return next((index for index, band in enumerate(self.bands) if band.color == "alpha"), None)

    def band_index(self, wanted: int | str) -> int:
        """The index of the band with this number from 1, name or colour."""
        if isinstance(wanted, int) and wanted <= len(self.bands):
            return wanted - 1
        for labels in ([band.name.lower() for band in self.bands], [band.color for band in self.bands]):
            if str(wanted).lower() in labels:
                return labels.index(str(wanted).lower())
        choices = f"a number from 1 to {len(self.bands)}" + (
            self.band_names and f", or one of {self.band_names}"
        )
        labels = [label for band in self.bands for label in (band.name, band.color) if label]
        nearest = difflib.get_close_matches(str(wanted), labels, n=1)
        hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
        raise InputError(f"{self.name} has no band {wanted!r}; give {choices}.{hint}")

    @property
    def band_names(self) -> str:
        """Listed for a message."""
        return ", ".join(list(dict.fromkeys(band.name for band in self.bands if band.name))[:30])
