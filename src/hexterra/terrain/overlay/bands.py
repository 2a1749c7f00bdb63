"""Which bands of a raster are red, green, blue and alpha."""

import re

import numpy as np

from hexterra.errors import InputError
from hexterra.terrain.reading.dataset import SourceDataset
from hexterra.terrain.reading.names import words

_COLORS = ("red", "green", "blue")
_INFRARED = re.compile(r"\b(nir|ir|swir|infra ?red|edge|n$)")
_SATELLITE_BAND = re.compile(r"(?i)(?:.*_)?B(\d\d?)A?(?:_\w+)?")


def color_bands(dataset: SourceDataset) -> list[int]:
    """The indices of red, green and blue, or of grey. Names beat the format's marks, often mere defaults."""
    names = [words(band.name) for band in dataset.bands]
    named = [
        [
            index
            for index, name in enumerate(names)
            if (color in name.split() or name == color[0]) and not _INFRARED.search(name)
        ]
        for color in _COLORS
    ]
    if all(named):
        return [indices[0] for indices in named]
    if by_number := _satellite_bands(dataset):
        return by_number
    marks = [band.color for band in dataset.bands]
    if set(_COLORS) <= set(marks):
        return [marks.index(color) for color in _COLORS]
    others = [index for index in range(len(marks)) if index != dataset.alpha] or [0]
    is_generic = all(name in ("", "band") for name in names)
    # Sensors store blue first as often as red. Aerial photographs, in bytes, have red first.
    if (len(others) > 3 and dataset.dtype != np.uint8) or (dataset.has_variables and not is_generic):
        listed = dataset.band_names and f" ({dataset.band_names})"
        raise InputError(
            f"{dataset.name} has {len(marks)} bands{listed}, and does not say "
            "which are red, green and blue. Name them with --drape-bands, or a mask's with its band."
        )
    return others[: 3 if len(others) >= 3 else 1]


def alpha_band(dataset: SourceDataset, colors: list[int]) -> int | None:
    """The band that is marked or named as alpha, unless its name says that it is a measurement."""
    for index, band in enumerate(dataset.bands):
        is_measurement = _INFRARED.search(words(band.name)) or _SATELLITE_BAND.fullmatch(band.name)
        if "alpha" in (band.color, band.name.lower()) and not is_measurement and index not in colors:
            return index
    return None


def is_infrared(alpha: np.ndarray, colors: np.ndarray) -> bool:
    """Whether a fourth band that is marked as alpha is imagery. GDAL marks it so unless it is told not to.

    Real alpha is mostly clear or opaque, or one opacity throughout, or fades whatever the picture shows.
    """
    stride = max(len(alpha) // 512, 1)
    alpha, colors = alpha[::stride, ::stride], colors[:, ::stride, ::stride]
    opaque = np.iinfo(alpha.dtype).max if alpha.dtype.kind in "iu" else 1
    seen = alpha > 0
    partial = alpha[seen & (alpha < opaque)]
    if len(colors) < 3 or len(partial) <= 0.1 * seen.sum():
        return False
    if np.ptp(partial) == 0 and not (alpha == opaque).any():
        return False
    if alpha.max() < opaque:
        return True
    pairs = seen[:, 1:] & seen[:, :-1], seen[1:] & seen[:-1]
    steps = [
        np.concatenate(
            [
                np.abs(np.diff(planes.astype(np.float32), axis=axis)).sum(axis=0)[where]
                for axis, where in zip((2, 1), pairs, strict=True)
            ]
        )
        for planes in (alpha[None], colors)
    ]
    return bool(
        all(step.size and np.ptp(step) > 0 for step in steps) and np.corrcoef(steps[0], steps[1])[0, 1] > 0.2
    )


def _satellite_bands(dataset: SourceDataset) -> list[int] | None:
    """Red, green and blue among names such as B04 or SR_B4.

    They are bands 4, 3 and 2 of Sentinel-2 and of Landsat 8 and 9, and 3, 2 and 1 of earlier Landsats.
    """
    found = [_SATELLITE_BAND.fullmatch(band.name) for band in dataset.bands]
    numbers = [int(match[1]) if match else 0 for match in found]
    if sum(map(bool, numbers)) <= 3 and (numbers[:3] == [1, 2, 3] or not {2, 3, 4} <= set(numbers)):
        return None  # A composite in the order that its maker chose, or bands that are merely numbered.
    names = {band.name.upper() for band in dataset.bands}
    is_later = 1 not in numbers or max(numbers) > 8 or bool(names & {"B01", "SR_B6"})
    is_earlier = 7 in numbers and not names & {"B6", "SR_B6"}
    wanted = (4, 3, 2) if is_later else (3, 2, 1) if is_earlier else ()
    return [numbers.index(number) for number in wanted] if set(wanted) <= set(numbers) else None
