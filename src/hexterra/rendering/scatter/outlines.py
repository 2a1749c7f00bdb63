"""The part of an impostor's card that is worth drawing. Most of each baked view is clear."""

import numpy as np

_POINTED_SLOPE = -0.45  # Of the sides. Any less steep would meet far above the card.


def card_outlines(is_covered: np.ndarray, *, is_pointed: bool) -> np.ndarray:
    """A trapezoid around the views of each ring, with one between them for each two rings together.

    Args:
        is_covered: (rings, rows, azimuths, columns) the texels of one variant's views.
        is_pointed: Whether the sides must close in toward the top, so that they can make a triangle.

    Returns:
        (2 · rings - 1, 4) the bottom, the top, and the half width at each. A view reaches from -1 to 1.
    """
    columns = is_covered.shape[3]
    reaches = np.abs(np.linspace(1 - columns, columns - 1, columns)) + 1
    widths = (is_covered.any(axis=2) * reaches).max(axis=2).repeat(2, axis=0) / columns
    slopes = np.linspace(-1, _POINTED_SLOPE if is_pointed else 1, 81)
    return np.array([_least_trapezoid(each, slopes) for each in np.maximum(widths[:-1], widths[1:])])


def _least_trapezoid(widths: np.ndarray, slopes: np.ndarray) -> tuple[float, ...]:
    """From each row's half width. The area is least where the sides are nearest at half the height."""
    rows = np.flatnonzero(widths)
    if not len(rows):
        return 0, 0, 0, 0
    heights = 2 * np.append(rows, rows + 1) / len(widths) - 1
    bottom, top = heights.min(), heights.max()
    middles = (np.tile(widths[rows], 2) - slopes[:, None] * (heights - (bottom + top) / 2)).max(axis=1)
    half_width, flare = middles.min(), slopes[middles.argmin()] * (top - bottom) / 2
    return bottom, top, half_width - flare, half_width + flare
