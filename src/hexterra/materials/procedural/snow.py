"""Wind-packed snow."""

import numpy as np

from hexterra.interpolation import smoothstep
from hexterra.materials.procedural.noise import blur, fractal_noise, warp
from hexterra.materials.procedural.surface import SIZE, Surface, grain, tinted


def _trail(height: np.ndarray, slope: float) -> np.ndarray:
    """Fill in downwind of every rise, with a tail that falls at `slope`."""
    fall = slope * np.arange(2 * SIZE, dtype=np.float32)
    return (np.maximum.accumulate(np.tile(height, 2) + fall, axis=1) - fall)[:, SIZE:]


def snow(rng: np.random.Generator) -> Surface:
    drifts = fractal_noise(rng, SIZE, 320, 50, hurst=1.1, stretch=1.6)
    scour = smoothstep(-1.5, 1.5, fractal_noise(rng, SIZE, 300, 60, stretch=1.5))
    crust = fractal_noise(rng, SIZE, 20, hurst=0.4)
    crystals = grain(rng)

    # Sastrugi: hard lumps with a steep windward face and a long leeward tail.
    lumps = fractal_noise(rng, SIZE, 130, 7, hurst=1.05, stretch=1.7)
    sastrugi = blur(_trail(lumps, 0.02), 1.0)
    ripples = blur(_trail(fractal_noise(rng, SIZE, 30, 5, hurst=0.9), 0.07), 0.8)
    # The wind cuts back through thin layers, and leaves each a low scarp.
    layers = 1.1 * sastrugi + 0.25 * ripples + 0.5 * drifts
    phase = layers - np.floor(layers)
    scarps = blur(smoothstep(0.0, 0.35, phase) - phase, 0.8)
    height = (
        2.6 * drifts
        + sastrugi * (1.3 + 2.0 * scour)
        + 1.1 * scarps * scour**2
        + 0.4 * ripples * (1.2 - scour)
    )
    height = warp(height, np.zeros_like(height), 8 * fractal_noise(rng, SIZE, 400, 110, hurst=1.0))
    height += crust * (0.11 - 0.05 * scour) + 0.06 * crystals

    surface = Surface(height, tinted((0.83, 0.845, 0.865), 1 + 0.022 * crystals + 0.008 * crust))
    surface.paint(0.3 * scour * smoothstep(1.2, -1.5, drifts), (0.68, 0.73, 0.80))  # Old, glazed snow.
    surface.paint(0.4 * smoothstep(0.0, 2.0, blur(height, 7.0) - height), (0.64, 0.70, 0.79))
    surface.roughness = 0.72 - 0.15 * scour + 0.06 * crystals
    return surface
