"""Dry bunch grass with bare earth between: steppe, savanna and the ground of Mediterranean scrub."""

import numpy as np

from hexterra.materials.procedural.blades import Blades, headings, places, value_at
from hexterra.materials.procedural.noise import fractal_noise
from hexterra.materials.procedural.stones import gritty_earth, scatter_stones
from hexterra.materials.procedural.surface import SIZE, Surface

_SAGE, _STRAW = np.array((0.17, 0.19, 0.08)), np.array((0.42, 0.34, 0.165))


def tussock(rng: np.random.Generator) -> Surface:
    surface = gritty_earth(rng, (0.23, 0.175, 0.11))
    scatter_stones(rng, surface, places(rng, 90), 4 + 13 * rng.random(90) ** 4, wear=0.3)
    vigour = fractal_noise(rng, SIZE, 260, 30, hurst=0.4)
    blades = Blades()

    roots = places(rng, 46_000)
    roots = roots[value_at(vigour, roots) > rng.normal(-0.2, 0.9, len(roots))]
    count = len(roots)
    level, litter = rng.uniform(0.5, 4, count), _STRAW * rng.uniform(0.45, 1.0, (count, 1))
    blades.draw(rng, roots, headings(rng, count) * rng.uniform(6, 24, count), (level, level), litter)

    crowns = places(rng, 900)
    crowns = crowns[value_at(vigour, crowns) > rng.normal(-0.1, 0.9, len(crowns))]
    radii = np.clip(rng.lognormal(3.15, 0.4, len(crowns)), 10, 52)
    tuft = np.repeat(np.arange(len(crowns)), (0.3 * radii**2).astype(int))
    count, radius = len(tuft), radii[tuft]
    lean = rng.random(count) ** 0.7
    outward = radius * lean * headings(rng, count)
    # A tussock is green at its heart, and its outer blades are dead.
    dryness = np.clip(rng.normal(0.15 + 0.5 * lean + rng.normal(0, 0.25, len(crowns))[tuft], 0.2), 0, 1)
    albedo = (_SAGE + (_STRAW - _SAGE) * dryness[:, None]) * rng.lognormal(0, 0.25, (count, 1))
    tips = 5 + radius * (0.8 - 0.5 * lean) * rng.uniform(0.6, 1.1, count)
    reach = outward + radius * (0.3 * headings(rng, count) + 0.25)
    blades.draw(rng, crowns[tuft] + 0.3 * outward, reach, (0.4 * tips, tips), albedo, width=2)

    blades.lay_on(surface)
    return surface
