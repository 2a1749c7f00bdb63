"""The zone of vegetation at any longitude and latitude, from a table with cells of five arc minutes.

scripts/derive_zones.py makes the table from a Köppen-Geiger map. CREDIT.txt gives its source and licence.
"""

from pathlib import Path
from typing import Literal, get_args

import numpy as np

Zone = Literal[
    "ice", "tundra", "boreal", "temperate", "mediterranean", "steppe", "savanna", "desert", "rainforest"
]
ZONES: tuple[Zone, ...] = get_args(Zone)

TABLE = Path(__file__).with_name("zones.npz")
CELLS_PER_DEGREE = 12
BAND_ROWS = 60  # Bands of latitude are compressed apart, so that a terrain reads only its own.
SEA = 16  # Added to a cell's zone at sea, where the zone is that of any island that the map lacks.


def zones_at(lon: np.ndarray, lat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each place's index into `ZONES`, and whether the map has land there."""
    rows = np.clip((90 - lat) * CELLS_PER_DEGREE, 0, 180 * CELLS_PER_DEGREE - 1).astype(int)
    columns = ((lon + 180) * CELLS_PER_DEGREE).astype(int) % (360 * CELLS_PER_DEGREE)
    first, last = rows.min() // BAND_ROWS, rows.max() // BAND_ROWS
    with np.load(TABLE) as bands:
        table = np.concatenate([bands[f"arr_{band}"] for band in range(first, last + 1)])
    cells = table[rows - first * BAND_ROWS, columns]
    return cells % SEA, cells < SEA
