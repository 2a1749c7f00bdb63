"""Moss, lichen and dwarf shrubs: the tundra, and the floor of the northern forest."""

import numpy as np

from hexterra.interpolation import smoothstep
from hexterra.materials.procedural.blades import Blades, headings, places, value_at
from hexterra.materials.procedural.noise import blur, fractal_noise
from hexterra.materials.procedural.stones import scatter_stones
from hexterra.materials.procedural.surface import SIZE, Surface, grain, tinted

_LEAVES = np.array([(0.075, 0.1, 0.035), (0.12, 0.13, 0.04), (0.15, 0.1, 0.05)])  # From green to russet.


def heath(rng: np.random.Generator) -> Surface:
    hummocks = fractal_noise(rng, SIZE, 230, 50, hurst=0.8)
    cushions = np.abs(fractal_noise(rng, SIZE, 50, 12))
    fronds = fractal_noise(rng, SIZE, 9, hurst=0.2)
    shade = np.exp(0.25 * fronds + 0.15 * grain(rng) + 0.15 * cushions)
    surface = Surface(6 * hummocks + 1.5 * cushions + 0.4 * fronds, tinted((0.1, 0.115, 0.035), shade))
    surface.paint(0.8 * smoothstep(-0.5, 1.5, fractal_noise(rng, SIZE, 200, 8)), (0.17, 0.145, 0.055), shade)
    lichen = fractal_noise(rng, SIZE, 110, 3, hurst=0.35) + 0.4 * hummocks
    surface.paint(0.75 * smoothstep(1.0, 1.7, lichen), (0.26, 0.27, 0.19), shade)
    stones = scatter_stones(rng, surface, places(rng, 22), 6 + 26 * rng.random(22) ** 3, wear=0.5)

    # Shrubs are mats of short sprigs, which stand highest in the middle.
    growth = fractal_noise(rng, SIZE, 150, 16, hurst=0.5) - 4 * blur(stones, 4.0)
    autumn = fractal_noise(rng, SIZE, 170, 30)
    roots = places(rng, 150_000)
    roots = roots[value_at(growth, roots) > rng.normal(0.35, 0.4, len(roots))]
    count = len(roots)
    kinds = np.clip(rng.normal(0.55 * value_at(autumn, roots) + 1.2, 0.5), 0, 2).astype(int)
    tips = np.clip(6 + 5 * value_at(growth, roots), 2, 20) * rng.uniform(0.5, 1.2, count)
    blades = Blades()
    albedo = _LEAVES[kinds] * rng.lognormal(0, 0.35, (count, 1))
    blades.draw(
        rng, roots, headings(rng, count) * rng.uniform(2, 6, count), (0.7 * tips, tips), albedo, width=4
    )

    roots = places(rng, 260).repeat(22)  # Sedges.
    count = len(roots)
    tips, albedo = rng.uniform(8, 18, count), rng.uniform(0.5, 1.2, (count, 1)) * (0.27, 0.23, 0.1)
    blades.draw(rng, roots, headings(rng, count) * rng.uniform(6, 24, count), (0.4 * tips, tips), albedo)

    blades.lay_on(surface)
    return surface
