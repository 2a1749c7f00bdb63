"""Tileable maps of crowns from above, for plants that are too far off to draw one by one."""

import numpy as np

from hexterra.interpolation import smoothstep
from hexterra.materials.maps import quantize, slopes
from hexterra.materials.procedural.noise import blur, fractal_noise

CROWNS_SIDE, CROWNS_ACROSS = 256, 40
_REACH = 6  # A crown's radius in texels.
LONE_COVER = 0.03
"""The share of the map of lone crowns that they cover."""


def crown_map() -> np.ndarray:
    """The slope along x and y, each crown's rank, and its brightness. The mean of each is 128."""
    rng, count = np.random.default_rng(6), CROWNS_ACROSS**2
    jittered = np.indices((CROWNS_ACROSS,) * 2).reshape(2, -1) + rng.random((2, count))
    centres = jittered * CROWNS_SIDE / CROWNS_ACROSS
    around = np.mgrid[-_REACH : _REACH + 1, -_REACH : _REACH + 1].reshape(2, 1, -1)
    texels = centres.astype(int)[..., None] + around
    heights = rng.normal(0, 1.5, (count, 1)) - 0.7 * np.hypot(*(texels - centres[..., None])) ** 1.3
    # Written from the lowest up, the highest crown is the one that stays.
    order = heights.argsort(axis=None)
    rows, columns = texels.reshape(2, -1)[:, order] % CROWNS_SIDE
    height, owners = np.full((CROWNS_SIDE,) * 2, heights.min(), np.float32), np.zeros((CROWNS_SIDE,) * 2, int)
    height[rows, columns], owners[rows, columns] = heights.ravel()[order], order // heights.shape[1]

    groves = fractal_noise(rng, CROWNS_SIDE, 90, 6, hurst=0.2)
    hollows = height - blur(height, 3)
    scores = rng.normal(size=count)[owners] + 0.8 * groves - 0.5 * hollows
    rank = scores.argsort(axis=None).argsort().reshape(height.shape)
    tone = 0.7 * hollows / hollows.std() + 0.7 * rng.normal(size=count)[owners]
    tone += 0.35 * fractal_noise(rng, CROWNS_SIDE, 40, 8, hurst=0.0)
    # Groves of taller and shorter trees keep the canopy uneven once single crowns are filtered away.
    rise = np.array(slopes(height + 1.3 * fractal_noise(rng, CROWNS_SIDE, 30, 8, hurst=0.5)))
    channels = [*rise * (0.7 / 5 / rise.std()), rank / rank.size - 0.5, (tone - tone.mean()) / 8]
    return quantize(np.dstack(channels) + 128 / 255)


def lone_crown_map() -> np.ndarray:
    """The same channels for plants that stand apart.

    The rank is -0.5 on a crown and about 0 between them. The brightness is that of stones and tufts.
    """
    rng, radius = np.random.default_rng(7), 0.45 * CROWNS_SIDE / CROWNS_ACROSS
    # They gather in drifts, which still show once single plants are filtered away.
    odds = np.exp(0.9 * fractal_noise(rng, CROWNS_SIDE, 120, 14, hurst=0.3).ravel().astype(float))
    seeds = np.zeros((CROWNS_SIDE,) * 2, np.float32)
    places = rng.choice(seeds.size, round(LONE_COVER * seeds.size / (np.pi * radius**2)), p=odds / odds.sum())
    seeds.flat[places] = rng.uniform(0.4, 1, len(places))
    height = blur(seeds, 0.7 * radius)
    height /= np.quantile(height, 1 - LONE_COVER)
    cover = smoothstep(0.75, 1.25, height)
    rise = np.array(slopes(height)) * cover
    stony = fractal_noise(rng, CROWNS_SIDE, 100, 20) + 2.5 * fractal_noise(rng, CROWNS_SIDE, 9, 2.5)
    stones = smoothstep(2, 5, stony)
    channels = [*(0.4 * rise), 0.5 * (cover.mean() - cover), 0.5 * (stones.mean() - stones)]
    return quantize(np.dstack(channels) + 128 / 255)
