"""Rasters that lie on the ground: a drape, and the masks of layers."""

import os
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from hexterra.errors import InputError, check_choice, check_integer
from hexterra.files.paths import as_path
from hexterra.terrain.overlay.decoding import picture, weights
from hexterra.terrain.overlay.placing import Overlay, place
from hexterra.terrain.reading import files_read
from hexterra.terrain.terrain import Terrain

MAX_DRAPE_SIDE = 8192
MAX_MASK_SIDE = 4096
BAND_NAMES = ("red", "green", "blue", "alpha")


@dataclass(frozen=True, eq=False)
class _Source:
    source: Any = field(repr=False)
    files: tuple[Path, ...] = field(default=(), init=False, repr=False)
    _placed: dict[Any, Overlay] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "files", files_read(self.source))
        object.__setattr__(self, "source", _path_or_array(self.source, type(self).__name__.lower()))

    def on(self, terrain: Terrain) -> Overlay:
        """The raster in a terrain's frame. It is kept, so a changed scene does not read it again."""
        frame = terrain.georeference, terrain.shape, terrain.size
        overlay = self._placed.get(frame) or self._place(terrain)
        object.__setattr__(self, "_placed", {frame: overlay})
        return overlay

    def _place(self, terrain: Terrain) -> Overlay:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Drape(_Source):
    """A picture that colours the ground. `Scene` makes one of a path or an array."""

    def _place(self, terrain: Terrain) -> Overlay:
        overlay = place(self.source, terrain, picture, MAX_DRAPE_SIDE)
        if isinstance(self.source, Path) and not overlay.texels[..., 3].any():
            raise InputError(
                f"{self.source} has no data where it overlaps {terrain.name}. Give a picture of that place."
            )
        return overlay


@dataclass(frozen=True, eq=False)
class Mask(_Source):
    """Where a layer lies: weights from 0 to 1, or some classes of a land-cover raster.

    Attributes:
        source: A path or an array. A file with coordinates is placed by them; all else is stretched.
        band: Its number from 1, or "red", "green", "blue" or "alpha", as for a splat map.
        classes: The stored values on which the layer lies.
    """

    _: KW_ONLY
    band: int | str | None = None
    classes: Any = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.band, str):
            check_choice("Mask band", self.band, BAND_NAMES)
        elif self.band is not None:
            object.__setattr__(self, "band", check_integer("Mask band", self.band, 1, 65535))
        if self.classes is not None:
            given = list(self.classes) if isinstance(self.classes, Iterable) else [self.classes]
            if not given:
                raise InputError("Mask classes is empty; give the stored values that the layer lies on.")
            classes = tuple(check_integer("A mask's class", value, -(2**31), 2**32) for value in given)
            object.__setattr__(self, "classes", classes)

    def shares_source(self, other: "Mask") -> bool:
        """Whether both are parts of one splat map or land-cover raster."""
        differ = (self.band, self.classes) != (other.band, other.classes)
        return differ and np.array_equal(self.source, other.source)

    def _place(self, terrain: Terrain) -> Overlay:
        decode = partial(weights, band=self.band, classes=self.classes)
        return place(self.source, terrain, decode, MAX_MASK_SIDE, indices=self.classes is not None)


def _path_or_array(source: Any, role: str) -> Path | np.ndarray:
    """A path, or a read-only (rows, columns, bands) copy."""
    if isinstance(source, str | os.PathLike):
        return as_path(source)
    if isinstance(source, Image.Image) and role == "drape" and source.mode not in ("I", "I;16", "F"):
        source = source.convert("RGBA")
    if np.ma.is_masked(source):
        source = source.astype(np.float32).filled(np.nan)
    values = np.array(source if hasattr(source, "shape") or isinstance(source, Image.Image) else None)
    if values.ndim == 3 and values.shape[0] <= 4 < values.shape[2]:  # Bands first, as rasterio reads them.
        values = values.transpose(1, 2, 0)
    if values.ndim not in (2, 3) or values.dtype.kind not in "buif" or not values.size:
        raise InputError(
            f"The {role} is a {type(source).__name__} of shape {values.shape}; give a path or an image array."
        )
    values = np.atleast_3d(values.astype(np.int8) if values.dtype == bool else values)
    if values.shape[2] > 4:
        raise InputError(f"The {role} has the shape {values.shape}; give (rows, columns) or up to 4 bands.")
    values.flags.writeable = False
    return values
