"""Tell a surveyed lake bed from land."""

import numpy as np

from hexterra.terrain.analysis.lookups import CoarseGrid
from hexterra.terrain.grids import pool
from hexterra.terrain.terrain import Terrain


def is_lake_bed(terrain: Terrain) -> bool:
    """Whether the data is a hollow with no outlet, and ends at its rim, as a survey by boat does."""
    if not terrain.pyramid.missing:
        return False
    z = CoarseGrid.of(terrain, 256**2).z
    has_data = ~np.isnan(z)
    is_inland = pool(np.pad(has_data, 1), 3, 1, np.minimum)
    if has_data.mean() > 0.9 or is_inland.sum() < 100:
        return False
    return bool(z[has_data & ~is_inland].min() > np.median(z[is_inland]))
