"""Small tileable textures, and what is measured on tiled pictures."""

import numpy as np

from hexterra.materials.color import linear_from_srgb
from hexterra.materials.maps import quantize

REPEATS = np.array([2 * np.sqrt(3), 2])


def noise(shape=(128, 128), grain=1.5, seed=0, deviation=0.1):
    """Grey noise about 128, blurred by `grain` texels."""
    squared = np.fft.fftfreq(shape[0])[:, None] ** 2 + np.fft.fftfreq(shape[1]) ** 2
    white = np.fft.fft2(np.random.default_rng(seed).normal(size=shape))
    field = np.fft.ifft2(white * np.exp(-2 * np.pi**2 * grain**2 * squared)).real
    return quantize(0.5 + deviation * (field - field.mean()) / field.std())


def dome(side=64):
    """The heights of one round dome, from 0 to 1."""
    across = (np.arange(side) + 0.5) / side - 0.5
    return np.cos(np.pi * np.minimum(np.hypot(across, across[:, None]), 0.5)) ** 2


def linear(pixels):
    return linear_from_srgb(np.arange(256) / 255).astype(np.float32)[pixels]


def correlation(first, second):
    return np.corrcoef(np.ravel(first), np.ravel(second))[0, 1]


def correlation_at(image, lag, axis):
    image = np.moveaxis(image, axis, 0)
    return correlation(image[lag:], image[:-lag])


def on_border(s, t, repeats=REPEATS):
    """Where the two nearest cells' shares differ by less than 0.1. Positions are in tiles."""
    a, b = (s * repeats[0] - t * repeats[1]) % 1, 2 * t * repeats[1] % 1 + 0 * s
    a, b = np.where(a + b < 1, [a, b], [1 - a, 1 - b])
    shares = np.sort([1 - a - b, a, b], axis=0)
    return shares[2] - shares[1] < 0.1
