"""Seeded noise and filters on square float32 images that wrap round at their edges.

Lengths are in texels. Filters work on the spectrum, so they tile exactly and any radius costs the same.
"""

import numpy as np


def _frequencies(size: int) -> tuple[np.ndarray, np.ndarray]:
    """Cycles per texel along x and y, laid out to broadcast over a real FFT."""
    return np.fft.rfftfreq(size).astype(np.float32), np.fft.fftfreq(size).astype(np.float32)[:, None]


def fractal_noise(
    rng: "np.random.Generator",
    size: int,
    longest: float,
    shortest: float = 2.0,
    *,
    hurst: float = 0.5,
    stretch: float = 1.0,
) -> np.ndarray:
    """Gaussian noise of mean 0 and standard deviation 1, with wavelengths from about `shortest` to `longest`.

    An octave's amplitude goes as its wavelength to the power `hurst`. Features are `stretch` times
    longer along x than along y.
    """
    along_x, along_y = _frequencies(size)
    # Only the frequencies that carry power are generated, which makes smooth noise cheap.
    rows = np.flatnonzero(np.abs(along_y) * shortest < 2)
    along_x = along_x[along_x * stretch * shortest < 2] * stretch
    squared = np.maximum(along_x**2 + along_y[rows] ** 2, 1e-12)
    gain = squared ** (-(hurst + 1) / 2) * np.exp(-squared * shortest**2)
    gain *= -np.expm1(-((squared * longest**2) ** 2))
    spectrum = np.zeros((size, len(along_x)), np.complex64)
    spectrum[rows] = gain * rng.standard_normal((*gain.shape, 2), np.float32).view(np.complex64)[..., 0]
    spectrum[0, 0] = 0
    noise = np.fft.irfft2(spectrum, (size, size))
    return noise / noise.std()


def blur(image: np.ndarray, sigma: float) -> np.ndarray:
    """A Gaussian blur."""
    along_x, along_y = (np.exp(-2 * (np.pi * sigma * f) ** 2) for f in _frequencies(len(image)))
    return np.fft.irfft2(np.fft.rfft2(image, norm="ortho") * (along_x * along_y), image.shape, norm="ortho")


def warp(image: np.ndarray, right: np.ndarray, down: np.ndarray) -> np.ndarray:
    """Read each texel from an offset position, bilinearly."""
    size = len(image)
    steps = np.arange(size, dtype=np.float32)
    x, y = steps + right, steps[:, None] + down
    left, top = np.floor(x), np.floor(y)
    x, y = x - left, y - top
    padded = np.pad(image, (0, 1), mode="wrap").ravel()
    at = top.astype(np.int32) % size * (size + 1) + left.astype(np.int32) % size
    a, b, c, d = (padded[step:].take(at) for step in (0, 1, size + 1, size + 2))
    upper = a + (b - a) * x
    return upper + (c + (d - c) * x - upper) * y
