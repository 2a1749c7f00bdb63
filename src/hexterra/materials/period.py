"""Find how often a pattern, such as bricks or planks, repeats within one tile."""

from collections.abc import Mapping

import numpy as np
from PIL import Image

_SIDE = 512  # Larger maps are reduced to this.
_MIN_CORRELATION = 0.12
_MIN_SIGMAS = 6.0  # Standard deviations above the correlation of noise.
_NEARLY = 0.9  # A finer period wins if it correlates this nearly as well as the best.


def period_of_maps(maps: Mapping[str, np.ndarray]) -> tuple[int, int] | None:
    """That of a material's colour, or else of its height."""
    periods = (find_period(maps[kind]) for kind in ("color", "height") if kind in maps)
    return next(filter(None, periods), None)


def find_period(texels: np.ndarray) -> tuple[int, int] | None:
    """Repeats (across, up) a uint8 colour or height map: 0 for an axis with none, None for neither."""
    image = Image.fromarray(texels).convert("F")
    grey = np.asarray(image.resize((min(image.width, _SIDE), min(image.height, _SIDE)), Image.Resampling.BOX))
    rows, columns = grey.shape
    squared = np.fft.fftfreq(columns) ** 2 + np.fft.fftfreq(rows)[:, None] ** 2
    # A band-pass filter keeps the joints, and removes broad stains and fine grain.
    power = np.abs(np.fft.fft2(grey - grey.mean())) ** 2 * squared**0.5 * np.exp(-150 * squared)
    if power.sum() < 1e-3 * grey.size:
        return None
    period = _repeats(power / power.sum()), _repeats(power.T / power.sum())
    return period if any(period) else None


def _repeats(power: np.ndarray) -> int:
    """The most repeats n along axis 1 for which shifts by k/n of the tile match the image with itself.

    The autocorrelation is the transform of the power spectrum, so its mean over those shifts follows from
    the share of the power that lies at multiples of n cycles.
    """
    side = power.shape[1]
    cycles = np.minimum(np.arange(side), side - np.arange(side))
    share, spread = power.sum(axis=0), (power**2).sum(axis=0)
    matches = {}
    for count in range(2, side // 6 + 1):
        comb = cycles % count == 0
        correlation = (count * share[comb].sum() - 1) / (count - 1)
        chance = np.sqrt(2 * spread[~comb].sum() * count) / (count - 1)
        # What is constant along the axis matches at every shift, and is no evidence of a period.
        varying = (correlation - share[0]) / max(1 - share[0], 0.01)
        # Few repeats need a closer match: scans are often patched with copies of themselves.
        if varying > _MIN_CORRELATION + 2.8 / count**2 and correlation - share[0] > _MIN_SIGMAS * chance:
            matches[count] = varying
    return max(
        (count for count, match in matches.items() if match >= _NEARLY * max(matches.values())), default=0
    )
