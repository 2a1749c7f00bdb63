"""From a raster's stored values to a picture's colours, or a mask's weights."""

import numpy as np

from hexterra.errors import InputError
from hexterra.terrain.overlay.placing import Pixels

_COLORS = ("red", "green", "blue")
_CLIPPED_PERCENT = 0.5  # Of a survey's values, at each end of the stretch.
_SURVEY_GAMMA = 1.5  # Reflectance is linear. The whole of sRGB's 2.2 would look washed out.


def picture(pixels: Pixels) -> np.ndarray:
    """(4, rows, columns) sRGB bytes times alpha, and alpha."""
    bands = _color_bands(pixels)
    values = pixels.values[bands]
    alpha = np.minimum(_known(pixels, values), _alpha(pixels))
    if pixels.palette is not None:
        rgba = pixels.palette.T[:, values[0]]
        values, alpha = rgba[:3], np.minimum(alpha, rgba[3])
    elif values.dtype != np.uint8:
        white = None if pixels.is_survey else _white(values[:, alpha > 0], full_range=True)
        if white is None:
            alpha[~values.any(axis=0)] = 0  # Satellite scenes fill their collars with 0, often undeclared.
        values = _stretched(values, alpha > 0) if white is None else _bytes(values, white)
    rgba = np.concatenate([np.broadcast_to(values, (3, *alpha.shape)), alpha[None]])
    partial = alpha < 255
    rgba[:3, partial] = (rgba[:3, partial].astype(np.uint16) * alpha[partial] + 127) // 255
    return rgba


def weights(pixels: Pixels, band: int | str | None, classes: tuple[int, ...] | None) -> np.ndarray:
    """(1, rows, columns) bytes: a band's weights, or 255 where it holds one of the `classes`."""
    bands = _color_bands(pixels) if band is None else [_band(pixels, band)]
    values = pixels.values[bands]
    known = _known(pixels, values)
    if band is None:  # Otherwise alpha may be a splat map's fourth weight.
        known = np.minimum(known, _alpha(pixels))
    if pixels.palette is not None and classes is None:
        rgba = pixels.palette.T[:, values[0]]
        values, known = rgba[:3], np.minimum(known, rgba[3])
    seen = values[:, known > 0] if known.min() == 0 else values.reshape(len(values), -1)
    if classes is None and known.min() < known.max() and "alpha" in pixels.labels and _is_one_color(seen):
        return known[None]  # Brush strokes on a clear sheet.
    if len(seen) > 1 and np.ptp(seen, axis=0).max(initial=0) > 0.03 * seen.max(initial=0):
        advice = "its classes" if pixels.palette is not None else 'its band, such as "red"'
        raise InputError(f"{pixels.name} is in colour, so it is no plain mask. Name {advice}.")
    if classes is not None:
        return np.isin(values[:1], classes) * known
    white = _white(seen, full_range=False)
    if white is None:
        raise InputError(
            f"{pixels.name} holds values from {seen.min():g} to {seen.max():g}, which are no weights. "
            "Scale them from 0 to 1, or name its classes."
        )
    return ((_bytes(values[:1], white).astype(np.uint16) * known + 127) // 255).astype(np.uint8)


def _is_one_color(seen: np.ndarray) -> bool:
    return bool((seen == seen[:, :1]).all())


def _color_bands(pixels: Pixels) -> list[int]:
    if set(_COLORS) <= set(pixels.labels):
        return [pixels.labels.index(color) for color in _COLORS]
    others = [number for number, label in enumerate(pixels.labels) if label != "alpha"] or [0]
    return others[: 3 if len(others) >= 3 else 1]


def _band(pixels: Pixels, band: int | str) -> int:
    count = len(pixels.values)
    if isinstance(band, int) and band <= count:
        return band - 1
    if isinstance(band, str) and band in pixels.labels:
        return pixels.labels.index(band)
    raise InputError(f"{pixels.name} has no band {band!r}; give a number from 1 to {count}.")


def _known(pixels: Pixels, values: np.ndarray) -> np.ndarray:
    """255 where a pixel has data. Pure red is no hole in a picture whose no-data value is 0."""
    known = np.full(values.shape[1:], 255, np.uint8) if pixels.valid is None else pixels.valid.copy()
    if pixels.nodata is not None:
        known[(values == pixels.nodata).all(axis=0)] = 0
    if values.dtype.kind == "f":
        known[~np.isfinite(values).all(axis=0)] = 0
    return known


def _alpha(pixels: Pixels) -> np.ndarray:
    if "alpha" not in pixels.labels:
        return np.array(255, np.uint8)
    alpha = pixels.values[pixels.labels.index("alpha")]
    return alpha if alpha.dtype == np.uint8 else _bytes(alpha, _white(alpha, full_range=False) or 65535)


def _white(values: np.ndarray, *, full_range: bool) -> float | None:
    """The value that stands for all, if that is plain. With `full_range`, 16 bits must use their top one."""
    least, most = float(values.min(initial=0)), float(values.max(initial=0))
    if least < -0.01:
        return None
    if most <= 1.01:
        return 1
    if values.dtype == np.uint16 and most > (32767 if full_range else 255):
        return 65535
    return 255 if most <= 255 and (full_range or values.dtype.kind != "f") else None


def _bytes(values: np.ndarray, white: float) -> np.ndarray:
    if values.dtype == np.uint8 and white == 255:
        return values
    return (np.fmin(np.fmax(values / np.float32(white), 0), 1) * 255 + 0.5).astype(np.uint8)


def _stretched(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """One stretch for all bands, which keeps their balance."""
    sample = values[:, known]
    sample = sample[:, :: sample.shape[1] // 500_000 + 1] if sample.size else np.zeros(1)
    low, high = np.percentile(sample, [_CLIPPED_PERCENT, 100 - _CLIPPED_PERCENT])
    # The darkest ground is not black. A picture of one value comes out mid-grey.
    low, high = (low - 0.02 * (high - low), high) if high > low else (low - 1, low + 2)
    shares = (np.fmax(np.clip(band, low, high).astype(np.float32) - np.float32(low), 0) for band in values)
    return np.array([_bytes((share / np.float32(high - low)) ** (1 / _SURVEY_GAMMA), 1) for share in shares])
