"""Local means of a grid that has gaps."""

import numpy as np

from hexterra.terrain.grids import pool


def mean_around(values: np.ndarray, reach: int, step: int = 1) -> np.ndarray:
    """For every `step`th post, the mean of the values within `reach` posts that are not NaN; or else NaN."""
    padded = np.pad(values, reach, "edge")
    totals, counts = (
        pool(each, 2 * reach + 1, step, np.add)
        for each in (np.nan_to_num(padded), np.isfinite(padded).astype(np.float32))
    )
    return totals / np.where(counts > 0, counts, np.nan)
