"""Broken stones of every size in grit, with the odd tuft: the ground between the last grass and the snow."""

import numpy as np

from hexterra.materials.procedural.blades import Blades, headings, places, value_at
from hexterra.materials.procedural.noise import blur, fractal_noise
from hexterra.materials.procedural.stones import scatter_stones
from hexterra.materials.procedural.surface import SIZE, Surface, grain, tinted

_STONES = {4.5: 1300, 9.0: 800, 18.0: 250, 34.0: 50, 56.0: 8}  # Radius and count. The largest lie on top.


def scree(rng: np.random.Generator) -> Surface:
    grit, grains = fractal_noise(rng, SIZE, 10, hurst=0.3), grain(rng)
    shade = np.exp(0.12 * fractal_noise(rng, SIZE, 300, hurst=0.3) + 0.2 * grit + 0.15 * grains)
    height = 3 * fractal_noise(rng, SIZE, 260, 20, hurst=0.9) + 0.5 * grit
    surface = Surface(height, tinted((0.17, 0.143, 0.105), shade))
    heaps = fractal_noise(rng, SIZE, 300, 60)
    for radius, count in _STONES.items():
        spots = places(rng, 2 * count)
        spots = spots[value_at(heaps, spots) > rng.normal(0, 1.2, len(spots))]
        stones = scatter_stones(rng, surface, spots, radius * rng.uniform(0.7, 1.3, len(spots)), wear=0.0)
        surface.albedo *= 1 - 0.7 * blur(stones, 0.25 * radius) * (1 - stones)
    surface.albedo += 0.45 * (surface.albedo.mean(axis=0) - surface.albedo)

    tufts, centres = Blades(), places(rng, 40)
    roots = centres[value_at(heaps, centres) < -0.2].repeat(260)
    outward = headings(rng, len(roots))
    colors = rng.uniform(0.5, 1.3, (len(roots), 1)) * rng.uniform(
        (0.11, 0.11, 0.05), (0.2, 0.17, 0.08), (len(roots), 3)
    )
    reach, lift = outward * rng.lognormal(2.7, 0.4, len(roots)), rng.uniform(2, 12, len(roots))
    tufts.draw(
        rng, roots + outward * rng.uniform(0, 10, len(roots)), reach, (0 * lift + 1, lift), colors, width=2
    )
    cover, lift, albedo = tufts.resolve()
    surface.paint(cover, albedo)
    surface.height += 0.5 * cover * lift

    surface.darken_hollows(3, 0.8)
    surface.darken_hollows(16, 1.0)
    return surface
