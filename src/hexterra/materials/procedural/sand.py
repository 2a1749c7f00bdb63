"""Sand with wind ripples, whose crests run across the image."""

import numpy as np

from hexterra.materials.noise import fractal_noise, smoothstep
from hexterra.materials.procedural.surface import SIZE, Surface, grain, tinted

_RIPPLES = 27  # To a tile: 11 cm apart.


def _ripples(rng: np.random.Generator) -> np.ndarray:
    """A complex wave of unit power. It is narrow-band noise, so a crest forks where its amplitude is 0."""
    cycles = np.fft.fftfreq(SIZE, 1 / SIZE).astype(np.float32)
    band = np.exp(-((cycles / 5.0) ** 2) - ((cycles[:, None] - _RIPPLES) / 4.0) ** 2)
    wave = np.fft.ifft2(band * (grain(rng) + 1j * grain(rng)))
    return wave / wave.std()


def sand(rng: np.random.Generator) -> Surface:
    wave = _ripples(rng)
    dunes = fractal_noise(rng, SIZE, 320, 70, hurst=1.0)
    phase = np.angle(wave) + 0.4 * fractal_noise(rng, SIZE, 130, 4, hurst=0.95)
    # The harmonics make a long windward slope, a sharp crest and a short lee.
    profile = np.cos(phase) - 0.25 * np.sin(2 * phase) + 0.12 * np.cos(2 * phase) - 0.06 * np.sin(3 * phase)
    profile *= np.tanh(2.5 * np.abs(wave)) * (1 + 0.2 * dunes)
    grains = grain(rng)
    lumps = fractal_noise(rng, SIZE, 30, hurst=0.4)
    height = 1.25 * profile + 2.2 * dunes + 0.12 * lumps + 0.09 * grains

    sorting = fractal_noise(rng, SIZE, 280, 6, hurst=0.6)
    shade = np.exp(0.085 * grains + 0.02 * lumps + 0.035 * profile + 0.03 * sorting)
    surface = Surface(height, tinted((0.46, 0.335, 0.195), shade))
    surface.paint(0.35 * smoothstep(0.2, 2.6, -profile - 0.6 * sorting), (0.27, 0.21, 0.15), shade)
    coarse = grain(rng) + 0.3 * profile  # Coarse grains gather on the crests.
    surface.paint(0.7 * smoothstep(2.4, 3.2, coarse), (0.13, 0.10, 0.08))
    surface.paint(0.7 * smoothstep(2.5, 3.2, -coarse), (0.70, 0.64, 0.52))
    return surface
