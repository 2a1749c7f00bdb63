"""A synthetic GeoTIFF of up to a billion posts, written a strip at a time."""

from pathlib import Path

import numpy as np

import hexterra as ht

WIDTH_M = 32768
_BASE_POSTS = 1025
_STEP_M = 0.1
_STRIP_ROWS = 256
_NOISE = np.random.default_rng(5).standard_normal((1021, 1031), np.float32)
_ROUGHNESS = 0.07  # Metres of random height for each metre between posts.


def write_terrain(path: Path, posts: int) -> None:
    """The built-in landscape, 33 km wide, with noise added at each halving of its cells.

    Sides are 2ⁿ or 2ⁿ + 1, from 2048 up. Each is the same land, sampled more finely.
    """
    import rasterio

    base = ht.generate().heights
    base = np.pad((base - base.min()) * np.float32(1.6), 4, "reflect", reflect_type="odd")
    halvings = round(np.log2(posts / _BASE_POSTS))
    cell_m = WIDTH_M / ((_BASE_POSTS - 1) << halvings)
    profile = {"driver": "GTiff", "width": posts, "height": posts, "count": 1, "dtype": "int16"}
    profile |= {"crs": "EPSG:32632", "transform": rasterio.Affine(cell_m, 0, 483_600, 0, -cell_m, 5_150_000)}
    profile |= {"tiled": True, "compress": "deflate", "predictor": 2, "zlevel": 1, "bigtiff": "if_safer"}
    with rasterio.Env(GDAL_CACHEMAX=2**26), rasterio.open(path, "w", num_threads=2, **profile) as file:
        file.scales, file.offsets = [_STEP_M], [3400.0]
        for start in range(0, posts, _STRIP_ROWS):
            stop = min(start + _STRIP_ROWS, posts)
            steps = _rows(base, halvings, start, stop)[:, 4 : posts + 4] / _STEP_M - 25_000
            file.write(np.rint(steps).astype(np.int16), 1, window=((start, stop), (0, posts)))


def _rows(base: np.ndarray, halvings: int, start: int, stop: int) -> np.ndarray:
    """Rows of the land after some halvings, with four spare columns on each side."""
    if not halvings:
        return base[start + 4 : stop + 4]
    first = start // 2 - 1
    heights = _doubled(_doubled(_rows(base, halvings - 1, first, stop // 2 + 3).T).T)
    heights = heights[start % 2 :][: stop - start, 2:-2]
    noise = _NOISE.take(np.arange(start, stop) + 97 * halvings, 0, mode="wrap")
    noise = noise[:, np.arange(heights.shape[1]) % noise.shape[1]]
    return heights + noise * np.float32(_ROUGHNESS * WIDTH_M / ((_BASE_POSTS - 1) << halvings) / 2)


def _doubled(rows: np.ndarray) -> np.ndarray:
    """All but the outermost rows, with a cubic's midpoint between each two."""
    fine = np.empty_like(rows, shape=(2 * len(rows) - 5, rows.shape[1]))
    fine[::2], fine[1::2] = rows[1:-1], (9 * (rows[1:-2] + rows[2:-1]) - rows[:-3] - rows[3:]) / 16
    return fine
