"""Ferns and herbs over fallen leaves: the floor of a rainforest."""

import numpy as np

from hexterra.materials.procedural.blades import Blades, headings, places, value_at
from hexterra.materials.procedural.noise import fractal_noise
from hexterra.materials.procedural.surface import SIZE, Surface, grain, tinted

_DARK, _FRESH = np.array((0.04, 0.095, 0.028)), np.array((0.12, 0.18, 0.04))
_FRONDS, _LEAFLETS = 8, 18  # To a fern, and to each side of a frond.


def undergrowth(rng: np.random.Generator) -> Surface:
    lumps = fractal_noise(rng, SIZE, 260, 20, hurst=0.9)
    surface = Surface(3 * lumps, tinted((0.052, 0.045, 0.023), np.exp(0.2 * grain(rng))))
    vigour = fractal_noise(rng, SIZE, 220, 30)
    blades = Blades()

    def greens(count: int) -> np.ndarray:
        return _DARK + (_FRESH - _DARK) * rng.random((count, 1))

    def draw_leaves(roots: np.ndarray, length: float, top: float, albedo: np.ndarray, width: int) -> None:
        count = len(roots)
        reach = headings(rng, count) * length * rng.uniform(0.6, 1.3, count)
        level = rng.uniform(1, top, count)
        blades.draw(rng, roots, reach, (0.8 * level, level), albedo, width)

    draw_leaves(places(rng, 7000), 20, 4, rng.uniform(0.35, 1.1, (7000, 1)) * (0.14, 0.11, 0.045), 16)
    herbs = places(rng, 7000)
    herbs = herbs[value_at(vigour, herbs) > rng.normal(-0.4, 0.7, len(herbs))]
    albedo = greens(len(herbs)).repeat(5, axis=0) * rng.lognormal(0, 0.2, (5 * len(herbs), 1))
    draw_leaves(herbs.repeat(5), 11, 16, albedo, 10)

    # Arrays run over (fronds, leaflets, sides). Leaflets shorten toward the tip of their frond.
    crowns = places(rng, 60)
    count = len(crowns) * _FRONDS
    spans = headings(rng, count) * rng.uniform(45, 95, len(crowns)).repeat(_FRONDS)
    along = np.linspace(0.15, 1, _LEAFLETS)[:, None]
    stalks = spans[:, None, None] * np.exp(1j * rng.normal(0, 0.35, (count, 1, 1)) * along)
    roots = crowns.repeat(_FRONDS)[:, None, None] + stalks * along
    reach = stalks * np.exp([1.2j, -1.2j]) * 0.45 * along**0.5 * (1.08 - along)
    level = rng.uniform(20, 40, (count, 1, 1)) * (0.5 + 0.5 * np.sin(2.4 * along))
    roots, reach, level = (each.ravel() for each in np.broadcast_arrays(roots, reach, level))
    albedo = greens(len(crowns)).repeat(_FRONDS, axis=0) * rng.lognormal(0.15, 0.2, (count, 1))
    blades.draw(rng, roots, reach, (level, level), albedo.repeat(2 * _LEAFLETS, axis=0), width=6)

    blades.lay_on(surface)
    return surface
