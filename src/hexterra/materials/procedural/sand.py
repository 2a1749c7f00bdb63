"""Sand with wind ripples, whose crests run across the image."""

import numpy as np

from hexterra.interpolation import smoothstep
from hexterra.materials.procedural.noise import fractal_noise
from hexterra.materials.procedural.surface import SIZE, Surface, grain, tinted

_RIPPLES = 27  # To a tile: 11 cm apart.


def _ripples(rng: np.random.Generator) -> np.ndarray:
    """A complex wave of unit power. It is narrow-band noise, so a crest forks where its amplitude is 0."""
    cycles = np.fft.fftfreq(SIZE, 1 / SIZE).astype(np.float32)
    band = np.exp(-((cycles / 6.0) ** 2) - ((cycles[:, None] - _RIPPLES) / 4.0) ** 2)
    wave = np.fft.ifft2(band * (grain(rng) + 1j * grain(rng)))
    return wave / wave.std()


def sand(rng: np.random.Generator) -> Surface:
    wave = _ripples(rng)
    dunes = fractal_noise(rng, SIZE, 320, 70, hurst=1.0)
    phase = np.angle(wave) + 0.9 * fractal_noise(rng, SIZE, 220, 6, hurst=1.5)
    # A sharp crest between round troughs, skewed into a long windward slope and a short lee.
    profile = 1.5 - 2.4 * np.sqrt(0.51 - 0.5 * np.cos(phase + 0.45 * (np.cos(phase) - 1)))
    profile *= np.tanh(3.5 * np.abs(wave)) * (1 + 0.13 * dunes)
    grains = grain(rng)
    lumps = fractal_noise(rng, SIZE, 30, hurst=0.4)
    height = 2.1 * profile + 1.4 * dunes + 0.09 * lumps + 0.07 * grains

    sorting = fractal_noise(rng, SIZE, 280, 6, hurst=0.6)
    shade = np.exp(0.085 * grains + 0.02 * lumps + 0.05 * profile + 0.03 * sorting)
    surface = Surface(height, tinted((0.46, 0.35, 0.225), shade))
    surface.paint(0.35 * smoothstep(0.2, 2.6, -profile - 0.6 * sorting), (0.27, 0.21, 0.15), shade)
    coarse = grain(rng) + 0.3 * profile  # Coarse grains gather on the crests.
    surface.paint(0.7 * smoothstep(2.4, 3.2, coarse), (0.13, 0.10, 0.08))
    surface.paint(0.7 * smoothstep(2.5, 3.2, -coarse), (0.70, 0.64, 0.52))
    return surface
