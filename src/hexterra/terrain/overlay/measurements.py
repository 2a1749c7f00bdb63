"""One band of a raster as numbers on a terrain: a measured quantity, or classes."""

from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from hexterra.errors import InputError
from hexterra.terrain.overlay.placing import Overlay, place
from hexterra.terrain.overlay.window import Window
from hexterra.terrain.reading.dataset import Band, SourceDataset
from hexterra.terrain.terrain import Terrain

# What programs write for no data, often without declaring it.
USUAL_NODATA = (
    -9999.0,
    -99999.0,
    -32768.0,
    float(np.finfo(np.float32).min),
    float(np.finfo(np.float32).max),
)


@dataclass(frozen=True, slots=True, eq=False)
class Measurements(Overlay):
    """Its texels are float32, with NaN for no data.

    Attributes:
        label: What the file calls the values, with their unit.
        palette: The file's own colour for each class, if it has them.
    """

    label: str
    is_classes: bool
    palette: np.ndarray | None


def place_measurements(
    source: Any,
    terrain: Terrain,
    max_side: int,
    *,
    band: int | str | None,
    nodata: float | None,
    crs: str | None,
    is_classes: bool | None,
) -> Measurements:
    """As `place`. Classes are never averaged. With `is_classes` None, a raster with a palette holds them."""
    opened: list[tuple[SourceDataset, Band]] = []

    def holds_classes(dataset: SourceDataset) -> bool:
        return dataset.palette is not None if is_classes is None else is_classes

    def decode(window: Window) -> np.ndarray:
        dataset, index = window.dataset, _band_index(window.dataset, band)
        stated = dataset.bands[index]
        opened.append((dataset, stated))
        marks = (stated.nodata or USUAL_NODATA) if nodata is None else (nodata,)
        if nodata is not None and not np.isnan(nodata):
            marks += stated.nodata
        marked = replace(dataset, bands=(replace(stated, nodata=marks),) * len(dataset.bands))
        if marks != stated.nodata:  # The file's reduced copies have averaged those values in.
            marked = replace(marked, read_overview=None)
        alpha = dataset.alpha if dataset.alpha != index else None
        stored, known = replace(window, dataset=marked).read(
            [index], alpha, average=not holds_classes(dataset)
        )
        with np.errstate(over="ignore", invalid="ignore"):
            values = stored[:1].astype(np.float32)
            values *= stated.scale
            values += stated.offset
        values[:, (known < 128) | (False if alpha is None else stored[-1] == 0)] = np.nan
        values[np.isinf(values)] = np.nan
        return values

    def resampling(dataset: SourceDataset) -> str:
        return "nearest" if holds_classes(dataset) else "bilinear"  # A cubic would overshoot the data.

    placed = place(source, terrain, decode, max_side, band=band, crs=crs, resampling=resampling)
    ((dataset, stated),) = opened
    name = getattr(source, "name", None) if not isinstance(source, Path) else source.stem
    name = stated.name or (PurePath(name).name if isinstance(name, str) else "")
    label = f"{name} ({stated.unit})" if name and stated.unit else name or stated.unit or ""
    return Measurements(placed.texels, placed.bounds, label, holds_classes(dataset), dataset.palette)


def _band_index(dataset: SourceDataset, band: int | str | None) -> int:
    if band is not None and not dataset.is_chosen:
        return dataset.band_index(band)
    if (count := len(dataset.bands) - (dataset.alpha is not None)) > 1:
        listed = dataset.band_names and f" ({dataset.band_names})"
        raise InputError(
            f"{dataset.name} has {count} bands{listed}. Choose one with --data-band (band=), "
            "or give a picture as the drape."
        )
    return 0
