"""From a raster's stored values to a picture's colours, or a mask's weights."""

from collections.abc import Sequence

import numpy as np

from hexterra.errors import InputError
from hexterra.terrain.overlay.bands import alpha_band, color_bands, is_infrared
from hexterra.terrain.overlay.window import Window

_CLIPPED_PERCENT = 0.5  # Of a sensor's values, at each end of the stretch.
_STRETCH_GAMMA = 1.5  # Reflectance is linear. The whole of sRGB's 2.2 would look washed out.


def picture(window: Window, bands: Sequence[int | str] | None) -> np.ndarray:
    """(4, rows, columns) bytes: sRGB times alpha, and alpha. `bands` are grey, RGB or RGBA."""
    dataset = window.dataset
    if bands:
        chosen = [dataset.band_index(band) for band in bands]
        colors, alpha_index = chosen[:3], next(iter(chosen[3:]), None)
    else:
        colors = color_bands(dataset)
        alpha_index = alpha_band(dataset, colors)
    values, alpha = window.read(colors, alpha_index, average=dataset.palette is None)
    if alpha_index is not None:
        values, stored_alpha = values[:-1], values[-1]
        if bands or not (dataset.is_measured and is_infrared(stored_alpha, values)):
            alpha = np.minimum(alpha, _opacity(stored_alpha))
    if dataset.palette is not None:
        rgba = dataset.palette.T[:, values[0]]
        values, alpha = rgba[:3], np.minimum(alpha, rgba[3])
    elif values.dtype != np.uint8:
        white = None if dataset.is_measured else _white(values[:, alpha > 0], full_range=True)
        if white is None:
            alpha[~values.any(axis=0)] = 0  # Satellite scenes fill their collars with 0, often undeclared.
        values = _stretched(values, alpha > 0) if white is None else _bytes(values, white)
    rgba = np.concatenate([np.broadcast_to(values, (3, *alpha.shape)), alpha[None]])
    partial = alpha < 255
    rgba[:3, partial] = (rgba[:3, partial].astype(np.uint16) * alpha[partial] + 127) // 255
    return rgba


def weights(window: Window, band: int | str | None, classes: tuple[int, ...] | None) -> np.ndarray:
    """(1, rows, columns) bytes: a band's weights, or 255 where it holds one of the `classes`."""
    dataset = window.dataset
    bands = color_bands(dataset) if band is None else [dataset.band_index(band)]
    # Once a band is named, alpha may be a splat map's fourth weight.
    alpha_index = alpha_band(dataset, bands) if band is None else None
    values, known = window.read(bands, alpha_index, average=classes is None and dataset.palette is None)
    if alpha_index is not None:
        values, known = values[:-1], np.minimum(known, _opacity(values[-1]))
    if dataset.palette is not None and classes is None:
        rgba = dataset.palette.T[:, values[0]]
        values, known = rgba[:3], np.minimum(known, rgba[3])
    if classes is None and (stated := dataset.bands[bands[0]]).scale != 1:
        values = values * np.float32(stated.scale) + np.float32(stated.offset)
    seen = values[:, known > 0] if known.min() == 0 else values.reshape(len(values), -1)
    if (
        classes is None
        and alpha_index is not None
        and known.min() < known.max()
        and (seen == seen[:, :1]).all()
    ):
        return known[None]  # Brush strokes of one colour on a clear sheet.
    if len(seen) > 1 and np.ptp(seen, axis=0).max(initial=0) > 0.03 * seen.max(initial=0):
        advice = "its classes" if dataset.palette is not None else 'its band, such as "red"'
        raise InputError(f"{dataset.name} is in colour, so it is no plain mask. Name {advice}.")
    if classes is not None:
        return np.isin(values[:1], classes) * known
    white = _white(seen, full_range=False)
    if white is None:
        raise InputError(
            f"{dataset.name} holds values from {seen.min():g} to {seen.max():g}, which are no weights. "
            "Scale them from 0 to 1, or name its classes."
        )
    return ((_bytes(values[:1], white).astype(np.uint16) * known + 127) // 255).astype(np.uint8)


def _opacity(alpha: np.ndarray) -> np.ndarray:
    return alpha if alpha.dtype == np.uint8 else _bytes(alpha, _white(alpha, full_range=False) or 65535)


def _white(values: np.ndarray, *, full_range: bool) -> float | None:
    """The value of white, if that is plain. With `full_range`, 16 bits must use their top one."""
    least, most = (float(extreme.reduce(values, None, initial=0)) for extreme in (np.fmin, np.fmax))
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
    low, high = np.nanpercentile(sample, [_CLIPPED_PERCENT, 100 - _CLIPPED_PERCENT])
    # The darkest ground is not black. A picture of one value comes out mid-grey.
    low, high = (low - 0.02 * (high - low), high) if high > low else (low - 1, low + 2)
    levels = (np.fmax(np.clip(band, low, high).astype(np.float32) - np.float32(low), 0) for band in values)
    return np.array([_bytes((level / np.float32(high - low)) ** (1 / _STRETCH_GAMMA), 1) for level in levels])
