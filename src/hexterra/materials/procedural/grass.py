"""Alpine turf."""

import numpy as np

from hexterra.interpolation import smoothstep
from hexterra.materials.procedural.blades import Blades, headings, places, value_at
from hexterra.materials.procedural.noise import blur, fractal_noise
from hexterra.materials.procedural.stones import scatter_stones
from hexterra.materials.procedural.surface import SIZE, Surface, grain, tinted

_LUSH = np.array((0.09, 0.115, 0.036))
_OLIVE = np.array((0.17, 0.162, 0.056))
_HERB = np.array((0.055, 0.1, 0.04))
_STRAW = np.array((0.36, 0.29, 0.135))


def _blade_albedo(rng: np.random.Generator, dryness: np.ndarray) -> np.ndarray:
    """Blades yellow as the ground dries, and more of them are dead."""
    living = _LUSH + (_OLIVE - _LUSH) * smoothstep(-1.8, 1.8, rng.normal(dryness, 0.5))[:, None]
    dead = rng.normal(0.8 * dryness, 1.0) > 1.5
    return np.where(dead[:, None], _STRAW, living) * rng.lognormal(0, 0.33, (len(dryness), 1))


def grass(rng: np.random.Generator) -> Surface:
    dryness = fractal_noise(rng, SIZE, 360, 25, hurst=0.6)
    vigour = fractal_noise(rng, SIZE, 200, 20, hurst=0.4)
    wind = fractal_noise(rng, SIZE, 300, 70) + 1j * fractal_noise(rng, SIZE, 300, 70)
    surface = Surface(
        0.3 * grain(rng), tinted((0.05, 0.042, 0.025), np.exp(0.5 * fractal_noise(rng, SIZE, 20, hurst=0.1)))
    )
    stones = scatter_stones(rng, surface, places(rng, 18), 5 + 16 * rng.random(18) ** 3, wear=0.0)
    clear = blur(stones, 5.0)
    blades = Blades()

    def rooted(points: np.ndarray) -> np.ndarray:
        return value_at(clear, points) < 0.18

    # Dead blades lie flat under short living grass.
    roots = places(rng, 26_000)
    roots = roots[rooted(roots)]
    count = len(roots)
    level = rng.uniform(0.5, 4, count)
    thatch = _STRAW * rng.uniform(0.3, 0.9, (count, 1))
    blades.draw(rng, roots, headings(rng, count) * rng.uniform(8, 26, count), (level, level), thatch)

    roots = places(rng, 130_000)
    roots = roots[rooted(roots) & (value_at(vigour, roots) > rng.normal(-1.0, 0.5, len(roots)))]
    count = len(roots)
    reach = (headings(rng, count) + 0.3 * value_at(wind, roots)) * rng.uniform(4, 18, count)
    heights = (np.full(count, 2.0), rng.uniform(5, 13, count))
    blades.draw(rng, roots, reach, heights, _blade_albedo(rng, value_at(dryness, roots)), width=2)

    # Tufts fan out from their crowns: upright in the middle, and leaning further toward the rim.
    crowns = places(rng, 2300)
    crowns = crowns[value_at(vigour, crowns) > rng.normal(-0.2, 0.6, len(crowns))]
    sizes = np.clip(rng.lognormal(2.8, 0.33, len(crowns)), 8, 36)
    tuft = np.repeat(np.arange(len(crowns)), (0.16 * sizes**2).astype(int))
    count, size, crown = len(tuft), sizes[tuft], crowns[tuft]
    lean = rng.random(count) ** 0.6
    outward = headings(rng, count) * lean
    roots = crown + size * (0.15 * outward + 0.5 * headings(rng, count) * rng.random(count))
    reach = (
        size
        * (0.85 * outward + 0.3 * headings(rng, count) + 0.35 * value_at(wind, crown))
        * rng.uniform(0.7, 1.4, count)
    )
    tips = 6 + size * (0.9 - 0.5 * lean) * rng.uniform(0.6, 1.2, count)
    albedo = _blade_albedo(
        rng, 0.8 * value_at(dryness, crown) + rng.normal(0, 0.5, len(crowns))[tuft] + lean - 0.7
    )
    keep = rooted(roots) & rooted(roots + 0.6 * reach)
    blades.draw(rng, roots[keep], reach[keep], (0.35 * tips[keep], tips[keep]), albedo[keep], width=2)

    # Mats of clover and other low herbs grow where it is damp.
    roots = places(rng, 40_000)
    roots = roots[
        value_at(fractal_noise(rng, SIZE, 170, 30) - 0.5 * dryness, roots) > rng.normal(1.3, 0.25, len(roots))
    ]
    level, albedo = rng.uniform(8, 22, len(roots)), _HERB * rng.lognormal(0, 0.3, (len(roots), 1))
    blades.draw(rng, roots, 6 * headings(rng, len(roots)), (level, level), albedo, width=10)

    cover, height, albedo = blades.resolve()
    surface.paint(cover, albedo)
    surface.height += cover * height
    surface.darken_hollows(2.5, 1.2)
    surface.darken_hollows(12, 1.6)
    # Light scatters through grass, so its normals are much smoother than its blades.
    surface.height = 0.13 * surface.height + 0.4 * blur(surface.height, 4.0) + 1.2 * blur(vigour, 12.0)
    return surface
