"""Smooth motion: through given values, and over obstacles."""

import numpy as np

from hexterra.interpolation import smoothstep


def monotone_spline(knots: np.ndarray, values: np.ndarray, at: np.ndarray) -> np.ndarray:
    """A curve through (N, D) values at rising `knots`, which starts and ends at rest and never overshoots.

    Hermite cubics, with slopes limited to three times the neighbouring secants (Fritsch and Carlson 1980,
    "Monotone Piecewise Cubic Interpolation").
    """
    if len(knots) == 1:
        return np.repeat(values, len(at), axis=0)
    spans = np.diff(knots)[:, None]
    secants = np.pad(np.diff(values, axis=0) / spans, ((1, 1), (0, 0)))
    before, after = secants[:-1], secants[1:]
    limit = 3 * np.minimum(np.abs(before), np.abs(after)) * (before * after > 0)
    slopes = np.clip(np.gradient(values, knots, axis=0), -limit, limit)
    leg = np.clip(np.searchsorted(knots, at, "right") - 1, 0, len(knots) - 2)
    t = np.clip((at - knots[leg])[:, None] / spans[leg], 0, 1)
    bend = spans[leg] * t * (1 - t) * (slopes[leg] * (1 - t) - slopes[leg + 1] * t)
    return values[leg] + (values[leg + 1] - values[leg]) * smoothstep(0, 1, t) + bend


def arch(at: np.ndarray, needed: np.ndarray) -> np.ndarray:
    """A smooth curve that is at least `needed` at each rising `at`, but is level and 0 at both ends."""
    lift = np.zeros(len(at))
    # Add a bump that peaks where the curve falls shortest, until it falls short nowhere.
    while len(at) > 2 and (shortfall := (needed - lift)[1:-1]).max() > 0:
        top = at[1 + shortfall.argmax()]
        bump = smoothstep(at[0], top, at) * smoothstep(at[-1], top, at)
        lift += (1.1 * shortfall.max() + 1e-3) * bump
    return lift


def smoothed(values: np.ndarray, reach: int) -> np.ndarray:
    """A moving average under a Hann window, `reach` to each side. The end values are repeated."""
    window = np.hanning(2 * reach + 3)[1:-1]
    return np.convolve(np.pad(values, reach, "edge"), window / window.sum(), "valid")


def upper_envelope(values: np.ndarray, reach: int) -> np.ndarray:
    """A smooth curve that is nowhere below the values."""
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(values, reach, "edge"), 2 * reach + 1)
    return smoothed(windows.max(axis=1), reach)
