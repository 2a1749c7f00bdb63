"""Grey dust, pitted by small craters and strewn with chips of rock."""

import numpy as np

from hexterra.materials.procedural.blades import places
from hexterra.materials.procedural.stones import gritty_earth, scatter_stones
from hexterra.materials.procedural.surface import SIZE, Surface

_CRATERS = 150


def regolith(rng: np.random.Generator) -> Surface:
    surface = gritty_earth(rng, (0.17, 0.165, 0.155))
    # The number wider than a given size falls as its square. Most are old and shallow.
    radii = np.minimum(10 / np.sqrt(rng.random(_CRATERS)), 110)
    for place, radius in zip(places(rng, _CRATERS), radii, strict=True):
        steps = np.arange(-int(2.2 * radius), int(2.2 * radius) + 1)
        away = np.hypot(steps, steps[:, None]) / radius
        bowl, rim = np.exp(-((away / 0.75) ** 3)), np.exp(-(((away - 1) / 0.45) ** 2))
        texels = np.ix_((int(place.imag) + steps) % SIZE, (int(place.real) + steps) % SIZE)
        surface.height[texels] += radius * rng.uniform(0.06, 0.24) * (0.2 * rim - bowl)
    scatter_stones(rng, surface, places(rng, 260), 2.5 + 16 * rng.random(260) ** 9, wear=0.1)
    surface.albedo += 0.85 * (surface.albedo.mean(axis=0) - surface.albedo)
    surface.darken_hollows(3, 0.6)
    return surface
