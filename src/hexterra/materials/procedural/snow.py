"""Wind-packed snow."""

import numpy as np

from hexterra.materials.noise import blur, fractal_noise, smoothstep, warp
from hexterra.materials.procedural.surface import SIZE, Surface, grain, tinted


def snow(rng: np.random.Generator) -> Surface:
    drifts = fractal_noise(rng, SIZE, 300, 40, hurst=1.1, stretch=1.8)
    scour = smoothstep(-1.2, 1.2, fractal_noise(rng, SIZE, 300, 80, stretch=1.5))
    crust = fractal_noise(rng, SIZE, 24, 2.5, hurst=0.6, stretch=1.4)
    crystals = grain(rng)

    # Sastrugi: the wind cuts back through thin layers, and leaves each a small scarp.
    layers = 1.0 * fractal_noise(rng, SIZE, 170, 6, hurst=1.15, stretch=2.6) + 0.4 * drifts
    layers += np.arange(SIZE, dtype=np.float32) * (9 / SIZE)  # A whole number of layers, so it tiles.
    phase = layers - np.floor(layers)
    scarps = smoothstep(0.0, 0.2, phase) - phase
    fluting = fractal_noise(rng, SIZE, 36, 6, hurst=0.9, stretch=4.0)
    height = 3.0 * drifts + blur(scarps, 0.9) * (0.3 + 3.2 * scour) + 0.3 * fluting * scour
    height = warp(height, np.zeros_like(height), 9 * fractal_noise(rng, SIZE, 400, 160))
    height += crust * (0.26 - 0.12 * scour) + 0.07 * crystals

    surface = Surface(height, tinted((0.83, 0.845, 0.865), 1 + 0.016 * crystals + 0.008 * crust))
    surface.paint(0.3 * scour * smoothstep(1.2, -1.5, drifts), (0.68, 0.73, 0.80))  # Old, glazed snow.
    surface.paint(0.4 * smoothstep(0.0, 2.0, blur(height, 7.0) - height), (0.64, 0.70, 0.79))
    surface.roughness = 0.72 - 0.15 * scour + 0.06 * crystals
    return surface
