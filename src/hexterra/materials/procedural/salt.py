"""The crust of a salt pan: polygons with raised edges."""

import numpy as np

from hexterra.interpolation import smoothstep
from hexterra.materials.procedural.noise import fractal_noise
from hexterra.materials.procedural.rock import ragged_blocks
from hexterra.materials.procedural.surface import SIZE, Surface, grain, tinted


def salt(rng: np.random.Generator) -> Surface:
    *_, from_edge = ragged_blocks(rng)
    crust, dust = fractal_noise(rng, SIZE, 24, hurst=0.5), fractal_noise(rng, SIZE, 240, 4, hurst=0.4)
    ridges = np.exp(-from_edge / 7) * (1 + 0.25 * fractal_noise(rng, SIZE, 60, 6))
    shade = np.exp(0.03 * crust + 0.03 * grain(rng))
    surface = Surface(9 * ridges + 0.45 * crust + 0.6 * dust, tinted((0.72, 0.7, 0.66), shade))
    surface.paint(0.45 * smoothstep(-1, 2, dust - 4 * ridges), (0.5, 0.44, 0.35), shade)
    surface.darken_hollows(4, 0.8)
    return surface
