"""Tell the surveyed bed of a lake or a river from land."""

import numpy as np

from hexterra.terrain.analysis.lookups import CoarseGrid
from hexterra.terrain.grids import pool
from hexterra.terrain.terrain import Terrain
from hexterra.terrain.water.means import mean_around

# A wider or a deeper strip may well be a flood plain or a valley.
_WIDEST_CHANNEL_M, _DEEPEST_CHANNEL_M = 400, 30
_LEAST_WIDTHS_LONG = 10
_REACH_M, _REACH_POSTS = 4000, 384  # A reach of this length is looked at, with about this many posts.


def is_surveyed_bed(terrain: Terrain) -> bool:
    """Whether the data is a basin or a channel that ends at its rim, as a survey by boat does."""
    return is_basin(terrain) or _is_channel(terrain)


def is_basin(terrain: Terrain) -> bool:
    """Whether the data is a hollow with no outlet, and ends at its rim."""
    if (ground := _outlined(terrain)) is None:
        return False
    has_data, is_inland = _data_and_inland(z := ground.z)
    return bool(is_inland.sum() >= 100 and z[has_data & ~is_inland].min() > np.median(z[is_inland]))


def _outlined(terrain: Terrain) -> CoarseGrid | None:
    """A coarse level, if the data has an outline of its own."""
    if not terrain.pyramid.missing:
        return None
    ground = CoarseGrid.of(terrain, 256**2)
    return ground if 0.1 <= np.isnan(ground.z).mean() < 1 else None


def _is_channel(terrain: Terrain) -> bool:
    """Whether the data is a long, narrow strip whose edges stand above its middle."""
    if (ground := _outlined(terrain)) is None:
        return False
    rows, columns = np.nonzero(~np.isnan(ground.z))
    middle = terrain.post_at(ground.x[columns[len(rows) // 2]], ground.y[rows[len(rows) // 2]])[::-1]
    reach_posts = min(_REACH_M / min(terrain.cell_size), max(terrain.shape))
    level = min(round(np.log2(max(reach_posts / _REACH_POSTS, 1))), len(terrain.pyramid.heights) - 1)
    spacing_m = float(np.mean(terrain.cell_size)) * 2**level
    around = [
        (int(at / 2**level) - _REACH_POSTS // 2, int(at / 2**level) + _REACH_POSTS // 2) for at in middle
    ]
    has_data, is_inland = _data_and_inland(z := terrain.pyramid.known(level, *around))
    is_rim = has_data & ~is_inland
    width = 2.5 * has_data.sum() / max(is_rim.sum(), 1)  # In posts. A slanting rim is over one post thick.
    if width * spacing_m > _WIDEST_CHANNEL_M or has_data.sum() <= _LEAST_WIDTHS_LONG * width**2:
        return False
    # A river falls along its length, so each post of the rim is compared with the ground beside it.
    beside_m = mean_around(np.where(is_inland, z, np.nan), int(width / 2) + 1)
    banks_m = np.nan_to_num(z - beside_m)[is_rim]
    return bool(np.mean(banks_m > 0) > 0.8 and np.median(banks_m) < _DEEPEST_CHANNEL_M)


def _data_and_inland(z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    has_data = ~np.isnan(z)
    return has_data, pool(np.pad(has_data, 1), 3, 1, np.minimum)
