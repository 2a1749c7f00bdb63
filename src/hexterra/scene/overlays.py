"""Rasters that lie on the ground: a drape, data, and the masks of layers."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from PIL import Image

from hexterra.errors import InputError, check_integer
from hexterra.files.paths import utf8_path
from hexterra.options import Option, check_fields, with_options
from hexterra.scene.color_scale import ColorOptions, KnownValues
from hexterra.terrain.overlay.decoding import picture, weights
from hexterra.terrain.overlay.measurements import Measurements, place_measurements
from hexterra.terrain.overlay.placing import Overlay, place
from hexterra.terrain.reading import files_read
from hexterra.terrain.reading.formats.arrays import as_array, is_data_array, is_rasterio_dataset
from hexterra.terrain.reading.options import CRS, NODATA, check_bands
from hexterra.terrain.terrain import Terrain, check_terrain

MAX_DRAPE_SIDE = 8192
MAX_MASK_SIDE = 4096
MAX_DATA_SIDE = 5000
_MOST_COPIED_BYTES = 2**28  # A larger array is read where it is, when the scene is made.


DRAPE_BANDS = Option(
    "The numbers from 1, or names, of the drape's grey band; of red, green and blue; or of those and alpha.",
    takes=Sequence[int | str] | None,
    check=lambda bands: check_bands("Drape bands", bands, 1, 3, 4),
    flag="--drape-bands R,G,B[,A]",
)


def _check_classes(classes: Any) -> tuple[int, ...]:
    is_list = isinstance(classes, Iterable) and getattr(classes, "ndim", 1) > 0
    given = list(classes) if is_list else [classes]
    if not given:
        raise InputError("Mask classes is empty; give the stored values that the layer lies on.")
    return tuple(check_integer("A mask's class", value, -(2**31), 2**32) for value in given)


@dataclass(frozen=True, eq=False)
class GroundRaster:
    """A raster to lay on a terrain. One with coordinates is placed by them, and any other is stretched."""

    # fmt: off
    source: Annotated[Any, Option(
        "A path, an open rasterio dataset, a DataArray, an array or a Pillow image.", takes=Path | Any
    )] = field(repr=False)
    files: tuple[Path, ...] = field(default=(), init=False, repr=False)
    _placed: dict[Any, Overlay] = field(default_factory=dict, init=False, repr=False)
    # fmt: on

    def __post_init__(self) -> None:
        check_fields(self)
        object.__setattr__(self, "source", _checked_source(self.source, type(self).__name__.lower()))
        object.__setattr__(self, "files", files_read(self.source))

    @classmethod
    def of(cls, value: Any) -> Self:
        """`value` if it is of this class, or else one with that source."""
        return value if isinstance(value, cls) else cls(value)

    def __getstate__(self) -> dict[str, Any]:
        """An open dataset cannot be pickled, so only what was placed from it is."""
        return vars(self) | {"source": None} if is_rasterio_dataset(self.source) else vars(self)

    def on(self, terrain: Terrain) -> Overlay:
        """The raster in a terrain's frame. It is kept, so a changed scene does not read it again."""
        frame = check_terrain(terrain).map_frame, terrain.shape, terrain.size
        if frame not in self._placed and self.source is None:
            raise InputError(
                "The raster came from an open dataset in another process; give its path instead."
            )
        overlay = self._placed.get(frame) or self._place(terrain)
        object.__setattr__(self, "_placed", {frame: overlay})
        return overlay

    def _place(self, terrain: Terrain) -> Overlay:
        raise NotImplementedError


@with_options
@dataclass(frozen=True, eq=False)
class Drape(GroundRaster):
    """A picture that colours the ground. `Scene` makes one of any source."""

    _: KW_ONLY
    bands: Annotated[Sequence[int | str] | None, DRAPE_BANDS] = None

    def _place(self, terrain: Terrain) -> Overlay:
        first = self.bands[0] if self.bands else None
        overlay = place(self.source, terrain, partial(picture, bands=self.bands), MAX_DRAPE_SIDE, band=first)
        if not isinstance(self.source, np.ndarray) and not overlay.texels[..., 3].any():
            name = self.source if isinstance(self.source, Path) else "The drape"
            raise InputError(
                f"{name} has no data where it overlaps {terrain.name}. Give a picture of that place."
            )
        return overlay


@with_options
@dataclass(frozen=True, eq=False)
class Mask(GroundRaster):
    """Where a layer lies: weights from 0 to 1, or some classes of a land-cover raster."""

    _: KW_ONLY
    band: Annotated[
        int | str | None,
        Option('Its number from 1, its name, or "red", "green", "blue" or "alpha".', 1, 65535),
    ] = None
    classes: Annotated[
        Any,
        Option("The stored values that it lies on.", takes=int | Sequence[int] | None, check=_check_classes),
    ] = None

    def shares_source(self, other: "Mask") -> bool:
        """Whether both are parts of one splat map or land-cover raster."""
        if (self.band, self.classes) == (other.band, other.classes):
            return False
        if self.files and not is_data_array(self.source):
            return self.files == other.files
        return self.source is other.source or np.array_equal(self.source, other.source)

    def _place(self, terrain: Terrain) -> Overlay:
        decode = partial(weights, band=self.band, classes=self.classes)
        return place(self.source, terrain, decode, MAX_MASK_SIDE, band=self.band)


@with_options
@dataclass(frozen=True, eq=False)
class Raster(GroundRaster, ColorOptions):
    """Data that colours the ground, with a colour bar. Where it has none, the ground shows."""

    _: KW_ONLY
    label: Annotated[str | None, Option("The colour bar's title. By default the file's unit or name.")] = None
    band: Annotated[int | str | None, Option("Its number from 1, or its name.", 1, 65535)] = None
    nodata: Annotated[float | None, NODATA] = None
    crs: Annotated[str | None, CRS] = None

    def __post_init__(self) -> None:
        self._unpack_classes()
        super().__post_init__()
        self._check_colors()

    def known_values(self, terrain: Terrain) -> KnownValues:
        placed = self.on(terrain)
        assert isinstance(placed, Measurements)
        values = placed.texels[np.isfinite(placed.texels)]
        # One of a series may well be empty. Then it is an array, or its colours are stated.
        if not len(values) and self.files and not self.classes and None in (self.vmin, self.vmax):
            raise InputError(
                f"{self.files[0]} has no data where it overlaps {terrain.name}. Give data of that place."
            )
        return KnownValues(
            values, placed.label if self.label is None else self.label, placed.is_classes, placed.palette
        )

    def _place(self, terrain: Terrain) -> Overlay:
        is_classes = bool(self.classes) if self.classes is not None or self._has_range else None
        return place_measurements(
            self.source,
            terrain,
            MAX_DATA_SIDE,
            band=self.band,
            nodata=self.nodata,
            crs=self.crs,
            is_classes=is_classes,
        )


def _checked_source(source: Any, role: str) -> Any:
    """A path; a dataset or DataArray as it is; or a read-only (rows, columns, bands) copy."""
    if isinstance(source, str | os.PathLike):
        return utf8_path(source)
    if is_rasterio_dataset(source) or is_data_array(source):
        return source
    if isinstance(source, Image.Image) and role == "drape" and source.mode not in ("I", "I;16", "F"):
        source = source.convert("RGBA")
    if isinstance(source, list | tuple):
        raise InputError(f"The {role} is a {type(source).__name__}; give one path or an image array.")
    values = as_array(source, f"The {role}")
    if values.ndim == 3 and values.shape[0] <= 4 < values.shape[2]:  # Bands first, as rasterio reads them.
        values = values.transpose(1, 2, 0)
    dtype = np.float32 if values.dtype == bool else values.dtype
    values = np.atleast_3d(values.astype(dtype, copy=values.nbytes <= _MOST_COPIED_BYTES)).view()
    if values.ndim > 3 or values.shape[2] > 4 or not values.size:
        raise InputError(f"The {role} has the shape {values.shape}; give (rows, columns) or up to 4 bands.")
    values.flags.writeable = False
    return values
