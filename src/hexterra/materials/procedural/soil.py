"""Bare soil with moss, one wet patch and 36 pebbles. Its large features make a repeat easy to see."""

import numpy as np

from hexterra.interpolation import smoothstep
from hexterra.materials.procedural.blades import Blades, headings, places, value_at
from hexterra.materials.procedural.noise import blur, fractal_noise
from hexterra.materials.procedural.stones import scatter_clods, scatter_stones
from hexterra.materials.procedural.surface import SIZE, Surface, grain, tinted

_WET_PATCH = 690 + 330j
_BIG_PEBBLES = {250 + 260j: 52.0, 620 + 790j: 46.0}  # Place and radius.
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
    height = 2.2 * lumps + (0.12 + 0.2 * loose) * crumbs + 0.1 * grains
    shade = np.exp(0.14 * mottle + 0.06 * crumbs + 0.15 * grains - 0.15 * loose)
    for radius, count in ((1.3, 26_000), (2.2, 6000), (3.6, 1100), (6.0, 130)):
        clods, tone = scatter_clods(rng, loose, radius, count)
        height += clods * (1 + 0.15 * crumbs)
        shade *= np.exp(0.25 * tone)
    surface = Surface(height * (1 - 0.7 * wet) - 3 * damp, tinted((0.185, 0.132, 0.083), shade))
    grit, tone = scatter_clods(rng, loose, 1.7, 2600)
    surface.paint(0.8 * smoothstep(0.1, 0.6, grit), (0.25, 0.215, 0.165), np.exp(0.4 * tone))
    surface.height += grit
    surface.albedo *= 1 - 0.5 * damp - 0.17 * wet
    surface.paint(0.4 * wet, (0.05, 0.038, 0.026))

    growth = fractal_noise(rng, SIZE, 480, 12, hurst=0.9) + 0.25 * mottle - 3 * damp
    moss = smoothstep(0.3, 1.2, growth + 0.15 * crumbs + 0.25 * grains)
    cushions = blur(np.abs(fractal_noise(rng, SIZE, 60, 18)), 1.0)
    fronds = np.exp(0.3 * grain(rng) + 0.12 * crumbs + 0.18 * cushions)
    surface.paint(moss, (0.105, 0.10, 0.03), fronds)
    surface.paint(0.9 * smoothstep(0.7, 2.0, growth + 0.3 * lumps), (0.056, 0.074, 0.022), fronds)
    thick = smoothstep(0.6, 1.6, growth)
    surface.height += thick * (
        blur(surface.height, 4.0) - surface.height + 2 + 1.1 * cushions + 0.3 * grains + 0.3 * crumbs
    )

    litter = Blades()
    roots = places(rng, 700)
    roots = roots[value_at(wet, roots) < 0.1]
    count = len(roots)
    level, reach = np.ones(count), headings(rng, count) * rng.lognormal(2.5, 0.5, count)
    litter.draw(
        rng, roots, reach, (level, level), rng.uniform(0.1, 1.3, (count, 1)) * (0.36, 0.27, 0.15), width=2
    )
    cover, lift, albedo = litter.resolve()
    surface.paint(cover, albedo)
    surface.height += cover * lift

    pebbles = _pebbles(rng)
    stones = scatter_stones(rng, surface, np.array(list(pebbles)), np.array(list(pebbles.values())), wear=0.6)
    surface.albedo *= 1 - 0.9 * blur(stones, 3.0) * (1 - stones)
    surface.darken_hollows(3, 0.9)
    surface.darken_hollows(14, 1.0)
    surface.roughness = 0.92 - (0.2 * damp + 0.35 * wet) * (1 - stones) - 0.22 * stones + 0.02 * crumbs
    return surface
