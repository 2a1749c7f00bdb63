"""Small landforms, added one scale at a time: crags, rock bands, gullies, scree and streams."""

import numpy as np

from hexterra.interpolation import smoothstep
from hexterra.terrain.generation.drainage import Drainage, fill_pits
from hexterra.terrain.generation.grids import blur, gradient, noise, warp

_REPOSE = 0.62  # Scree comes to rest at about 32°.


def weather(heights_m: np.ndarray, cell_m: float, rng: np.random.Generator) -> np.ndarray:
    """Add the landforms that are a few cells wide, without moving the larger ones."""
    posts = len(heights_m)
    slope = blur(gradient(heights_m, cell_m), 4)
    bare = smoothstep(0.45, 1.0, slope)
    heights_m = warp(heights_m, rng, cells=0.4, period=5)
    # Interpolation from the coarser grid has rounded the crests.
    crest = smoothstep(0.2, 0.55, slope) * np.clip((heights_m - blur(heights_m, 2)) / cell_m, 0, 0.4)
    heights_m += 0.85 * cell_m * crest

    # Detail is reduced under firn, and for cells under 15 m, where it would turn every slope into cliffs.
    firn = smoothstep(1900, 2300, heights_m) * smoothstep(1.15, 0.7, slope)
    fade = min(1.0, cell_m / 15) ** 0.6 * (1 - 0.65 * firn)
    roughness = 0.02 + 0.11 * np.minimum(slope, 0.6) + 0.1 * bare * np.exp(0.35 * noise(rng, posts, 20))
    crags = noise(rng, posts, posts // 4) + 2.2 * (0.8 - abs(noise(rng, posts, posts // 10)))
    carved_m = heights_m + cell_m * fade * (roughness + 0.55 * crest) * crags
    if cell_m < 60:
        carved_m += bare * _rock_bands(heights_m, cell_m, rng)
    softness = fade * (0.14 + 0.06 * bare) * max(1, cell_m / 33) * np.exp(0.4 * noise(rng, posts, 14))
    change_m = _cut_gullies(carved_m, softness, rng) - heights_m
    heights_m += 0.75 * change_m + 0.25 * blur(change_m) - blur(change_m, 16)

    if cell_m == 30:
        heights_m = _shed_scree(heights_m, 9 * bare * smoothstep(0.12, 0, crest), cell_m)
        heights_m = _cut_streams(heights_m, cell_m, rng)
    return heights_m


def _rock_bands(heights_m: np.ndarray, cell_m: float, rng: np.random.Generator) -> np.ndarray:
    """The change in height that steps a slope into cliffs and ledges along folded beds."""
    posts = len(heights_m)
    period_m = 7 * cell_m
    beds = (heights_m + 280 * noise(rng, posts, 6) + 18 * noise(rng, posts, 50)) * (2 * np.pi / period_m)
    # The amplitude stays below that which would make the ledges level, and varies from place to place.
    amplitude_m = 0.55 * period_m / (2 * np.pi) * smoothstep(-0.5, 1.0, noise(rng, posts, 12))
    return amplitude_m * np.sin(beds + 1.2 * np.sin(0.37 * beds))


def _cut_gullies(heights_m: np.ndarray, softness: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Stream-power erosion in implicit steps, which cannot cut below the next post downstream."""
    steps = 6
    for _ in range(steps):
        drainage = Drainage.of(heights_m, rng)
        power = softness / steps * np.sqrt(drainage.area(jumps=4)) / drainage.length
        share = power / (1 + power)
        heights_m = drainage.solve(heights_m * (1 - share), share, heights_m, jumps=2)
    return heights_m


def _shed_scree(heights_m: np.ndarray, loose_m: np.ndarray, cell_m: float) -> np.ndarray:
    """Thermal erosion: let the top `loose_m` of the ground slide until it lies at its angle of repose."""
    rock_m, loose_m = heights_m - loose_m, loose_m.copy()
    for _ in range(60):
        surface_m = rock_m + loose_m
        mobility = 0.005 + 0.25 * smoothstep(0.6 * _REPOSE, 1.4 * _REPOSE, gradient(surface_m, cell_m))
        for surface, loose, mobile in ((surface_m, loose_m, mobility), (surface_m.T, loose_m.T, mobility.T)):
            slide_m = (surface[:-1] - surface[1:]) * (mobile[:-1] + mobile[1:]) * 0.4
            slide_m = np.clip(slide_m, -0.5 * loose[1:], 0.5 * loose[:-1])
            loose[:-1] -= slide_m
            loose[1:] += slide_m
    return rock_m + loose_m


def _cut_streams(heights_m: np.ndarray, cell_m: float, rng: np.random.Generator) -> np.ndarray:
    """Fill the depressions, and carve a bed along each stream."""
    heights_m = fill_pits(heights_m, cell_m, rng)
    area_km2 = Drainage.of(heights_m, rng).area(jumps=11) * (cell_m / 1000) ** 2
    return heights_m - blur(9 * smoothstep(-2, 3, np.log(area_km2)))
