"""The part of a dataset that lies on a terrain, read at no more than a given size."""

import math
from dataclasses import dataclass

import numpy as np
from PIL import Image

from hexterra.terrain.reading.dataset import SourceDataset
from hexterra.terrain.reading.grid import length, shifted, slices

_STRIP_PIXELS = 2**22


@dataclass(frozen=True, slots=True)
class Window:
    """Some rows and columns of a dataset, and the `shape` that they are reduced to."""

    dataset: SourceDataset
    rows: slice
    columns: slice
    shape: tuple[int, int]

    def read(
        self, bands: list[int], alpha: int | None = None, *, average: bool = True
    ) -> tuple[np.ndarray, np.ndarray]:
        """The stored values of `bands` and then of `alpha`, and how much of each pixel has data, up to 255.

        Pixels with no data, or with an alpha of 0, do not count in an average. Without `average`, the nearest
        pixel is taken, as classes need. The source is read a strip at a time.
        """
        indices = bands if alpha is None else [*bands, alpha]
        size = length(self.rows), length(self.columns)
        if self.shape == size:
            return self._known(self.dataset.read(indices, self.rows, self.columns), bands)
        if average and self.dataset.read_overview:
            return self._known(
                self.dataset.read_overview(indices, self.rows, self.columns, self.shape), bands
            )

        dtype = self.dataset.dtype
        values, known = np.empty((len(indices), *self.shape), dtype), np.empty(self.shape, np.uint8)
        step = size[0] / self.shape[0]
        for part in slices(self.shape[0], max(int(_STRIP_PIXELS / size[1] / step), 1)):
            top, bottom = part.start * step, min(part.stop * step, size[0])
            rows = slice(int(top), math.ceil(bottom))
            strip, weights = self._known(
                self.dataset.read(indices, shifted(rows, self.rows.start), self.columns), bands
            )
            box = 0, top - rows.start, size[1], bottom - rows.start
            if average:
                values[:, part], known[part] = _averaged(
                    strip, weights, alpha is not None, box, known[part].shape
                )
            else:
                row, column = np.ix_(
                    ((np.arange(part.start, part.stop) + 0.5) * step - rows.start).astype(int),
                    ((np.arange(self.shape[1]) + 0.5) * size[1] / self.shape[1]).astype(int),
                )
                values[:, part], known[part] = strip[:, row, column], weights[row, column]
        return values, known

    def _known(self, stored: np.ndarray, bands: list[int]) -> tuple[np.ndarray, np.ndarray]:
        """A pixel has no data only if all its bands say so: pure red is no hole where no data is 0."""
        values = np.ma.getdata(stored)
        missing = np.ones(values.shape[1:], bool)
        for plane, mask, band in zip(values, np.ma.getmaskarray(stored), bands, strict=False):
            for mark in self.dataset.bands[band].nodata:
                with np.errstate(over="ignore"):
                    mask = mask | (plane == mark)
            missing &= mask | ~np.isfinite(plane) if values.dtype.kind == "f" else mask
        return values, np.where(missing, np.uint8(0), np.uint8(255))


def _averaged(
    strip: np.ndarray, known: np.ndarray, has_alpha: bool, box: tuple[float, ...], shape: tuple[int, ...]
) -> tuple[np.ndarray, np.ndarray]:
    def shrunk(plane: np.ndarray) -> np.ndarray:
        image = Image.fromarray(plane if plane.dtype == np.uint8 else plane.astype(np.float32))
        return np.asarray(image.resize(shape[::-1], Image.Resampling.BOX, box))  # type: ignore[arg-type]

    counts = (known > 0) & (strip[-1] > 0) if has_alpha else known > 0
    if counts.all():
        planes = [shrunk(plane) for plane in strip]
    else:
        # What is transparent keeps a trace of weight, since the band may turn out not to be alpha.
        weights = np.where(counts, np.float32(1), np.float32(1e-6) * (known > 0))
        total = np.maximum(shrunk(weights), 1e-12)
        planes = [
            shrunk(np.where(known, plane, 0) * weights) / total for plane in strip[: len(strip) - has_alpha]
        ]
        planes += [shrunk(strip[-1])] if has_alpha else []
    values = np.array(planes)
    return values if strip.dtype.kind == "f" or values.dtype == np.uint8 else np.rint(values), shrunk(known)
