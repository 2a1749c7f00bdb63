"""A raster's values as shaders/materials/rasters.glsl reads them.

The words are the offset of each mip level, and then the levels: float32 rows, with `NO_DATA` for none.
"""

import numpy as np

from hexterra.scene.color_scale import ColorScale
from hexterra.terrain.grids import spans
from hexterra.terrain.overlay.placing import Overlay

NO_DATA = 0xFFFFFFFF
_STRIP_ROWS = 256


def raster_words(values: np.ndarray, scale: ColorScale) -> list[np.ndarray]:
    """For (rows, columns) values with NaN for none. Classes become their indices, and are never averaged."""
    levels = [values]
    if scale.classes:
        levels = [np.empty_like(values)]
        for top, bottom in spans(len(values), _STRIP_ROWS):
            indices = scale.indices(values[top:bottom])
            levels[0][top:bottom] = np.where(indices < 0, np.nan, indices)
    for _ in range(top_level(values.shape)):
        levels.append(levels[-1][::2, ::2] if scale.classes else _halved(levels[-1]))
    offsets = len(levels) + np.cumsum([0, *(level.size for level in levels[:-1])])
    words = [np.where(np.isnan(level), np.uint32(NO_DATA), level.view(np.uint32)) for level in levels]
    return [offsets.astype(np.uint32), *(level.ravel() for level in words)]


def reduced(placed: Overlay, scale: ColorScale, side: int) -> Overlay:
    """Halved until it has at most `side` texels a side, and rounded to what shows, so that it compresses."""
    values, texel_m = placed.texels[..., 0], placed.texel_m
    while max(values.shape) > side:
        values, texel_m = values[::2, ::2] if scale.classes else _halved(values), 2 * texel_m
    if not scale.classes:
        step = np.float32(2 ** np.floor(np.log2(1 / max(scale.steps_per_unit))))
        values = np.rint(values / step) * step
    (west, _, _, north), (width_m, depth_m) = placed.bounds, texel_m * values.shape[::-1]
    return Overlay(values[..., None], (west, north - depth_m, west + width_m, north))


def top_level(shape: tuple[int, ...]) -> int:
    """The level that has a single texel."""
    return (max(shape) - 1).bit_length()


def _halved(values: np.ndarray) -> np.ndarray:
    """The mean of each 2 × 2 values, where at least two are known."""
    padded = np.pad(values, [(0, side % 2) for side in values.shape], "edge")
    total, count = (np.zeros(padded[::2, ::2].shape, np.float32) for _ in range(2))
    for row, column in np.ndindex(2, 2):
        quarter = padded[row::2, column::2]
        is_known = ~np.isnan(quarter)
        np.add(total, quarter, out=total, where=is_known)
        count += is_known
    return np.where(count >= 2, total / np.maximum(count, 1), np.float32(np.nan))
