"""The shapes of cumulus clouds, as two textures that repeat. Lengths are kilometres.

The *map* holds the signed distance to heaps of spheres, at four heights above the clouds' base. The *billows*
are a 3D noise of smaller spheres, which displaces that surface.
"""

from functools import cache, lru_cache

import numpy as np

from hexterra.scene.clouds import MAP_KM

SIDE = 512
SLICES_KM = np.array([0.0, 0.3, 0.72, 1.35])
LAYER_STEP = (178, 37)
"""Each layer of the billows is the one below, moved by these texels. So one 2D texture holds a volume."""

_CLOUDS = 720
_DISTANCES_KM = -0.45, 1.15  # The map holds none beyond these.
_FLATTENING = 1.25  # The spheres' width over their height.
_BILLOW_RADII = (15, 7, 3)  # Texels.
_BILLOW_WEIGHTS = (0.56, 0.3, 0.14)


@lru_cache(maxsize=2)
def cloud_map(seed: int) -> np.ndarray:
    """(SIDE, SIDE, 4) float32. llvmpipe filters bytes to whole bytes, and edges would move in jumps."""
    random, texel_km, (least_km, most_km) = np.random.default_rng(seed), MAP_KM / SIDE, _DISTANCES_KM
    distances = np.full((4, 2 * SIDE, 2 * SIDE), most_km, np.float32)  # With a margin, which wraps round.
    spheres = _spheres(random)
    spheres[:, :2] = spheres[:, :2] % MAP_KM / texel_km + SIDE // 2
    texels = np.arange(2 * SIDE, dtype=np.float32)
    above = np.square(_FLATTENING * (SLICES_KM - spheres[:, 2:3])).astype(np.float32)[..., None, None]
    for (x, y, _, radius), squares in zip(spheres.tolist(), above, strict=True):
        reach = (radius + most_km) / texel_km
        rows, columns = (slice(int(middle - reach), int(middle + reach) + 1) for middle in (y, x))
        level = ((texels[rows, None] - y) ** 2 + (texels[columns] - x) ** 2) * texel_km**2
        window = distances[:, rows, columns]
        np.minimum(window, np.sqrt(level + squares) - radius, out=window)
    wrapped = distances.reshape(4, 2, SIDE, 2, SIDE).min(axis=(1, 3))
    wrapped += 0.035 * _ragged(random)
    return np.ascontiguousarray(np.clip(wrapped, least_km, most_km).transpose(1, 2, 0))


def growth_km(seed: int, cover: float) -> float:
    """How far the surface must move outward, for the clouds to lie over this share of the ground."""
    return float(np.quantile(cloud_map(seed)[::2, ::2, :2].min(axis=2), cover))


def _spheres(random: "np.random.Generator") -> np.ndarray:
    """(N, 4) centres and radii. Small clouds are the commonest."""
    sizes = np.minimum(0.5 * random.uniform(0, 1, _CLOUDS) ** -0.5, 1.8)
    places = random.uniform(0, MAP_KM, (_CLOUDS, 2))
    counts = (4 + 9 * sizes**1.5).astype(int)
    size, place = sizes.repeat(counts), places.repeat(counts, axis=0)
    # Spheres keep within an ellipse, since a stray one would be a ball of its own.
    outward, bearing = np.sqrt(random.uniform(0, 1, len(size))), random.uniform(0, 2 * np.pi, len(size))
    offsets = outward[:, None] * np.column_stack([np.cos(bearing), 0.65 * np.sin(bearing)])
    inward = 1 - outward**2
    radii = np.minimum(0.5 * size**0.7, 0.7) * random.uniform(0.65, 1, len(size)) * (0.55 + 0.55 * inward)
    # Most are sunk in the base, so a cloud is widest there. A few near its middle rise as towers.
    towers = random.uniform(0, 1, len(size)) ** 2 * inward * np.minimum(0.8 * size - 0.2, 0.7)
    heights = np.minimum(towers - 0.04, radii + 0.1)
    # Most clouds are shrunk, and only form as the cover grows. So a low cover is a few whole clouds, and not
    # the cores of many.
    shrunk_km = np.interp(np.arange(_CLOUDS) / _CLOUDS, (0.17, 0.2, 1), (0, 0.28, 0.5)).repeat(counts)
    return np.column_stack([place + offsets * size[:, None], heights, radii - shrunk_km])


def _ragged(random: "np.random.Generator") -> np.ndarray:
    """Noise with a standard deviation of 1, which keeps outlines and their shadows from being round."""
    frequency = np.hypot(np.fft.fftfreq(SIDE)[:, None], np.fft.rfftfreq(SIDE))
    noise = np.fft.irfft2(np.fft.rfft2(random.normal(size=(SIDE, SIDE))) / (frequency**2 + 0.006) ** 1.2)
    return (noise / noise.std()).astype(np.float32)


@cache
def billows() -> np.ndarray:
    """(SIDE, SIDE, 4) uint8: a layer and the next one up; and the same without the smallest billows.

    It is three octaves of the distance to the nearest of many points: Worley 1996, "A Cellular Texture Basis
    Function". Billows are low, and creases high.
    """
    random, octaves = np.random.default_rng(0), []
    for radius, weight in zip(_BILLOW_RADII, _BILLOW_WEIGHTS, strict=True):
        offsets = np.indices((2 * radius + 1,) * 3, np.int32).reshape(3, -1) - radius
        squares = np.square(offsets).sum(axis=0, dtype=np.float32) / radius**2
        (x, y, z), squares = offsets[:, squares < 1], squares[squares < 1]
        columns, rows = random.integers(0, SIDE, (2, 4 * SIDE * SIDE // len(squares), 1), np.int32)
        texels = (rows + y + LAYER_STEP[1] * z) % SIDE * SIDE + (columns + x + LAYER_STEP[0] * z) % SIDE
        nearest = np.ones(SIDE * SIDE, np.float32)
        np.minimum.at(nearest, texels.ravel(), np.tile(squares, len(rows)))
        octaves.append(weight * nearest.reshape(SIDE, SIDE))
    large, middle, small = octaves
    layers = np.rint(255 * (large + middle + [small, np.full_like(small, small.mean())])).astype(np.uint8)
    above = np.roll(layers, np.negative(LAYER_STEP), axis=(2, 1))
    return np.dstack([layers[0], above[0], layers[1], above[1]])
