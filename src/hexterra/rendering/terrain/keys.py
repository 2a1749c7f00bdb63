"""One integer for each square of a pyramid, so that squares can be sorted and searched for in arrays."""

import numpy as np

KEY_BITS = 28  # For each of a square's column and row.


def pack_keys(depths: np.ndarray, places: np.ndarray) -> np.ndarray:
    """They sort by depth, which counts levels from 0, and then by row. `places` are (2, ...) column, row."""
    return (((depths << KEY_BITS) + places[1]) << KEY_BITS) + places[0]


def unpack_keys(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The depths and the places."""
    return keys >> (2 * KEY_BITS), np.array([keys, keys >> KEY_BITS]) & ((1 << KEY_BITS) - 1)
