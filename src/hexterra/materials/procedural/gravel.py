"""Desert pavement: pebbles that the wind has left lying on dust."""

import numpy as np

from hexterra.materials.procedural.blades import places, value_at
from hexterra.materials.procedural.noise import fractal_noise
from hexterra.materials.procedural.stones import gritty_earth, scatter_stones
from hexterra.materials.procedural.surface import SIZE, Surface

_STONES = {4.5: 1100, 8.0: 260, 15.0: 36, 28.0: 5}  # Radius and count.


def gravel(rng: np.random.Generator) -> Surface:
    surface = gritty_earth(rng, (0.3, 0.235, 0.16))
    stony = fractal_noise(rng, SIZE, 320, 60)
    for radius, count in _STONES.items():
        spots = places(rng, 2 * count)
        spots = spots[value_at(stony, spots) > rng.normal(0, 0.9, len(spots))]
        scatter_stones(rng, surface, spots, radius * rng.uniform(0.7, 1.3, len(spots)), wear=0.35)
    surface.darken_hollows(3, 0.9)
    surface.darken_hollows(12, 0.8)
    return surface
