"""Bare soil with moss, one wet patch and 36 pebbles. Its large features show up a repeat, on purpose."""

import numpy as np

from hexterra.materials.noise import blur, fractal_noise, smoothstep
from hexterra.materials.procedural.blades import Blades, headings, places, value_at
from hexterra.materials.procedural.stones import scatter_stones
from hexterra.materials.procedural.surface import SIZE, Surface, grain, tinted

_WET_PATCH = 690 + 330j
_BIG_PEBBLES = {250 + 260j: 58.0, 620 + 790j: 46.0}  # Place and radius.
_SMALL_PEBBLES = 34


def _pebbles(rng: np.random.Generator) -> dict[complex, float]:
    """Places and radii, such that no two touch."""
    pebbles = dict(_BIG_PEBBLES)
    while len(pebbles) < len(_BIG_PEBBLES) + _SMALL_PEBBLES:
        place, radius = complex(*rng.uniform(20, SIZE - 20, 2)), 8 + 14 * rng.random() ** 2
        if all(abs(place - other) > 1.6 * (radius + size) for other, size in pebbles.items()):
            pebbles[place] = radius
    return pebbles


def soil(rng: np.random.Generator) -> Surface:
    lumps = fractal_noise(rng, SIZE, 260, 3, hurst=0.8)
    crumbs = fractal_noise(rng, SIZE, 14, 2.5, hurst=0.5)
    mottle = fractal_noise(rng, SIZE, 300, hurst=0.3)
    grains = grain(rng)
    steps = np.arange(SIZE, dtype=np.float32)
    away = np.hypot((steps - _WET_PATCH.real) / 190, (steps[:, None] - _WET_PATCH.imag) / 140) + 0.13 * lumps
    damp, wet = smoothstep(1.3, 0.8, away + 0.04 * mottle), smoothstep(0.85, 0.55, away)

    loose = smoothstep(-1.5, 1.5, fractal_noise(rng, SIZE, 160, 20))
    clods = smoothstep(0.9, 2.0, fractal_noise(rng, SIZE, 26, 5, hurst=0.7) + 0.6 * loose - 0.3)
    height = (2.6 * lumps + (0.25 + 0.4 * loose) * crumbs + 2.2 * clods + 0.1 * grains) * (
        1 - 0.8 * wet
    ) - 4 * damp
    shade = np.exp(0.11 * mottle + 0.07 * crumbs + 0.13 * grains + 0.15 * clods - 0.15 * loose)
    surface = Surface(height, tinted((0.19, 0.13, 0.08), shade))
    surface.paint(0.6 * smoothstep(2.4, 3.0, fractal_noise(rng, SIZE, 8, 4)), (0.33, 0.28, 0.21))  # Grit.
    surface.paint(0.9 * damp, (0.075, 0.05, 0.031), shade)
    surface.paint(0.7 * wet, (0.042, 0.031, 0.022))

    growth = fractal_noise(rng, SIZE, 480, 12, hurst=0.9) + 0.25 * mottle - 3 * damp
    moss = smoothstep(0.55, 1.0, growth + 0.16 * crumbs)
    cushions = np.abs(fractal_noise(rng, SIZE, 40, 12))
    fronds = np.exp(0.25 * grains + 0.16 * crumbs + 0.2 * cushions)
    surface.paint(moss, (0.105, 0.115, 0.026), fronds)
    surface.paint(0.85 * smoothstep(0.8, 2.0, growth + 0.3 * lumps), (0.048, 0.085, 0.017), fronds)
    surface.height += moss * (1.5 + 1.2 * cushions + 0.25 * grains)

    litter = Blades()
    roots = places(rng, 700)
    roots = roots[value_at(wet, roots) < 0.1]
    count = len(roots)
    level, reach = np.ones(count), headings(rng, count) * rng.lognormal(2.2, 0.5, count)
    litter.draw(
        rng, roots, reach, (level, level), rng.uniform(0.15, 1.1, (count, 1)) * (0.36, 0.27, 0.15), width=2
    )
    cover, lift, albedo = litter.resolve()
    surface.paint(cover, albedo)
    surface.height += cover * lift

    pebbles = _pebbles(rng)
    stones = scatter_stones(rng, surface, np.array(list(pebbles)), np.array(list(pebbles.values())), wear=0.7)
    surface.albedo *= 1 - 0.9 * blur(stones, 3.0) * (1 - stones)
    surface.darken_hollows(3, 0.9)
    surface.darken_hollows(14, 1.0)
    surface.roughness = 0.92 - (0.2 * damp + 0.35 * wet) * (1 - stones) - 0.22 * stones + 0.02 * crumbs
    return surface
