"""Two tileable maps of the landforms that are too small for a heightmap: one of level ground, one of faces.

The channels are the slope along x, the slope along y, the height and the brightness. The mean of each is
128, and height and brightness span four standard deviations either way.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from itertools import product

import numpy as np

from hexterra.files.cache import cached_arrays
from hexterra.interpolation import smoothstep
from hexterra.materials.maps import quantize, slopes
from hexterra.materials.procedural import CACHE_FORMAT
from hexterra.materials.procedural.noise import blur, fractal_noise, warp

RELIEF_SIDE = 1024
_STRIP_ROWS = 96  # Few enough that a strip's arrays stay in the processor's cache.
SLOPE_SPAN = 5.0
"""The slope that the range from 0 to 1 stands for."""


def relief_maps() -> tuple[np.ndarray, np.ndarray]:
    """The (side, side, 4) uint8 maps of level ground and of faces."""

    def make() -> dict[str, np.ndarray]:
        with ThreadPoolExecutor(1) as thread:
            face = thread.submit(_face, np.random.default_rng(4))
            return {"level": _level(np.random.default_rng(3)), "face": face.result()}

    maps = cached_arrays(f"materials/relief-{CACHE_FORMAT:08}", make)
    return maps["level"], maps["face"]


def _facets(rng: "np.random.Generator", across: int, up: int) -> np.ndarray:
    """Overlapping pyramids on a jittered grid, each with its own faces: planes that meet in sharp creases."""
    steps = np.arange(RELIEF_SIDE, dtype=np.float32)
    rows, y = np.divmod(steps * up / RELIEF_SIDE, 1)
    columns, x = np.divmod(steps * across / RELIEF_SIDE, 1)
    rows, columns = rows.astype(int), columns.astype(int)
    apex = rng.random((3, up, across), np.float32)
    bearings = rng.random((up, across)) * 2 * np.pi + rng.normal(0, 0.3, (3, up, across))
    bearings += np.arange(3)[:, None, None] * 2 * np.pi / 3
    falls = np.array([np.cos(bearings), np.sin(bearings)]) * rng.uniform(0.7, 1.5, bearings.shape)
    pyramids = np.concatenate([apex, falls.reshape(6, up, across)], dtype=np.float32)

    # Texels are indexed by (row of cells, row within the cell, column), so a cell's values broadcast down it.
    within = np.arange(RELIEF_SIDE) - np.searchsorted(rows, rows)
    cell_y = np.zeros((up, within.max() + 1, 1), np.float32)
    cell_y[rows, within, 0] = y
    height = np.full((*cell_y.shape[:2], RELIEF_SIDE), -np.inf, np.float32)
    strip_cells = max(_STRIP_ROWS * up // RELIEF_SIDE, 1)
    for right in (-1, 0, 1):
        by_column = pyramids.take(columns + right, axis=2, mode="wrap")
        for top, down in product(range(0, up, strip_cells), (-1, 0, 1)):
            strip = slice(top, top + strip_cells)
            near = by_column.take(np.arange(up)[strip] + down, axis=1, mode="wrap")[:, :, None]
            np.maximum(height[strip], _pyramid(near, x - right, cell_y[strip] - down), out=height[strip])
    height = height[rows, within]
    return height - height.mean()


def _pyramid(values: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The height at x and y within its cell. `values` are the apex, then three faces' falls along x and y."""
    apex_x, apex_y, peak = values[:3]
    dx, dy = x - apex_x, y - apex_y
    drops = (fall_x * dx + fall_y * dy for fall_x, fall_y in zip(values[3:6], values[6:], strict=True))
    # The quadratic term keeps each pyramid within the 3 × 3 cells that are searched.
    return 0.35 * peak - reduce(np.maximum, drops) - 0.35 * (dx * dx + dy * dy)


def _crags(
    rng: "np.random.Generator", counts: tuple[int, ...], stretch: float, roughness: float
) -> np.ndarray:
    """Facets of several sizes, `stretch` times taller than wide. With a `roughness` of 1 all are as steep."""
    height = sum(
        _facets(rng, count, round(count / stretch ** (1 - octave / len(counts)))) / count ** (2 - roughness)
        for octave, count in enumerate(counts)
    )
    return _standard(np.asarray(height))


def _standard(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / values.std()


def _level(rng: "np.random.Generator") -> np.ndarray:
    """Hummocks, with outcrops and boulders between smoother flats."""
    stony = smoothstep(-0.6, 1.2, fractal_noise(rng, RELIEF_SIDE, 260, 12))
    hummocks = fractal_noise(rng, RELIEF_SIDE, 260, 5, hurst=1.0)
    outcrops = _crags(rng, (23, 53, 127, 290), 1.0, 1.15) * (0.2 + 0.8 * stony)
    patches = fractal_noise(rng, RELIEF_SIDE, 400, 1.5, hurst=0.12)
    return _packed(hummocks + 0.42 * outcrops, patches, 0.22)


def _face(rng: "np.random.Generator") -> np.ndarray:
    """Buttresses and couloirs down the fall line, crossed by the ledges of gently folded strata."""
    drift = [2.5 * fractal_noise(rng, RELIEF_SIDE, 120, 6, hurst=0.9) for _ in range(2)]
    ribs = warp(_crags(rng, (11, 25, 57, 130, 290), 2.6, 1.0), *drift)
    folds = 7 * fractal_noise(rng, RELIEF_SIDE, 400, 10, hurst=1.1) + 3 * ribs
    beds, hues = (
        warp(fractal_noise(rng, RELIEF_SIDE, 70, 2, hurst=hurst, stretch=9), 0 * folds, folds)
        for hurst in (0.6, 0.2)
    )
    bedded = smoothstep(-1.0, 1.2, fractal_noise(rng, RELIEF_SIDE, 300, 40))
    patches = fractal_noise(rng, RELIEF_SIDE, 400, 1.5, hurst=0.2, stretch=0.6)
    return _packed(ribs + 0.2 * beds * bedded, 0.75 * patches + 0.9 * hues * bedded, 0.6)


def _packed(height: np.ndarray, patches: np.ndarray, rms_slope: float) -> np.ndarray:
    """Encode a height field. The brightness is `patches`, darkened in crevices and lightened on edges."""
    rise = np.array(slopes(height))
    rise *= rms_slope / rise.std()
    tone = _standard(patches) + 0.7 * _standard(height - blur(height, 3))
    # A high-pass filter, so that the layer borders that this height perturbs are ragged and not rounded.
    ragged = height - 0.75 * blur(height, 14)
    return quantize(np.dstack([*rise / SLOPE_SPAN, _standard(ragged) / 8, _standard(tone) / 8]) + 128 / 255)
