"""Loose stones and clods, bedded in a surface."""

import numpy as np

from hexterra.interpolation import smoothstep
from hexterra.materials.procedural.noise import blur, fractal_noise
from hexterra.materials.procedural.surface import SIZE, Surface, grain, tinted

_ALBEDOS = np.array([(0.23, 0.205, 0.165), (0.24, 0.19, 0.13), (0.16, 0.145, 0.125), (0.27, 0.235, 0.18)])


def scatter_stones(
    rng: np.random.Generator, surface: Surface, places: np.ndarray, radii: np.ndarray, wear: float = 0.5
) -> np.ndarray:
    """Set a stone at each x + iy of `places`, and return their coverage of each texel.

    A stone is the smooth minimum of planes tangent to a dome. `wear`, from 0 to 1, rounds its edges.
    """
    covered = np.zeros((SIZE, SIZE), np.float32)
    mottle = fractal_noise(rng, SIZE, 60, hurst=0.1)
    pits = fractal_noise(rng, SIZE, 50, hurst=0.8)
    for place, radius in zip(places, radii, strict=True):
        steps = np.arange(-int(1.7 * radius) - 1, int(1.7 * radius) + 2)
        rows, columns = np.ix_((int(place.imag) + steps) % SIZE, (int(place.real) + steps) % SIZE)
        offset = (steps + 1j * steps[:, None]) * np.exp(1j * rng.uniform(0, np.pi)) / radius
        x, y = offset.real, offset.imag * rng.uniform(1.05, 1.6)
        dome = _dome(rng, x, y, wear)
        ground, spots = surface.height[rows, columns], mottle[rows, columns]
        top = (
            ground.mean()
            + 0.8 * radius * np.minimum(dome, 4 * (1.5 - np.hypot(x, y)))
            + 0.5 * pits[rows, columns]
        )
        cover = smoothstep(-0.5, 1.0, top - ground)
        albedo = _ALBEDOS[rng.integers(len(_ALBEDOS)), :, None, None] * rng.uniform(0.6, 1.3)
        dust = 0.55 + 0.45 * smoothstep(0.0, 0.45 * radius, top - ground)
        under = surface.albedo[:, rows, columns]
        surface.albedo[:, rows, columns] = under + cover * dust * (albedo * np.exp(0.24 * spots) - under)
        surface.height[rows, columns] = np.maximum(ground, top)
        covered[rows, columns] = np.maximum(covered[rows, columns], cover)
    return covered


def scatter_clods(
    rng: np.random.Generator, chance: np.ndarray, radius: float, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """The height of up to `count` small lumps, which lie where `chance` is high, and a tone for each."""
    texels = rng.integers(SIZE * SIZE, size=count)
    texels = texels[rng.random(count) < 0.15 + chance.take(texels)]
    mass, tone = np.zeros((2, SIZE, SIZE), np.float32)
    mass.put(texels, rng.uniform(0.4, 1.3, len(texels)))
    tone.put(texels, rng.normal(0.3, 1.0, len(texels)))
    sigma = 0.7 * radius
    mass, tone = (blur(image, sigma) * (2 * np.pi * sigma**2) for image in (mass, tone))
    ragged = mass * (1 + 0.25 * fractal_noise(rng, SIZE, 4 * radius, max(2.0, radius)))
    return radius * np.tanh(1.3 * np.maximum(ragged - 0.25, 0.0)), np.clip(tone, -2.0, 2.0)


def gritty_earth(rng: np.random.Generator, albedo: tuple[float, float, float]) -> Surface:
    """Dry, bare ground with patches of grit."""
    crumbs, grains = fractal_noise(rng, SIZE, 14, 2.5), grain(rng)
    loose = smoothstep(-1.5, 1.5, fractal_noise(rng, SIZE, 220, 20))
    height = 2.2 * fractal_noise(rng, SIZE, 280, 4, hurst=0.9) + 0.2 * crumbs + 0.08 * grains
    shade = np.exp(
        0.07 * fractal_noise(rng, SIZE, 300, hurst=0.3) + 0.05 * crumbs + 0.1 * grains - 0.15 * loose
    )
    for radius, count in ((1.4, 22_000), (2.6, 5000)):
        grit, tone = scatter_clods(rng, loose, radius, count)
        height += grit
        shade *= np.exp(-0.3 * tone)
    return Surface(height, tinted(albedo, shade))


def _dome(rng: np.random.Generator, x: np.ndarray, y: np.ndarray, wear: float) -> np.ndarray:
    """One stone's height at x and y, all in radii: the log-sum-exp minimum of its faces' planes."""
    # A freshly broken stone has a few sheer sides and a tilted top. A worn one has faces at every angle.
    faces, sharpness = int(6 + 30 * wear), 40 - 32 * wear
    tilts = np.append(np.linspace(1.35, max(1.05 - 1.2 * wear, 0.45), faces - 1), rng.uniform(0.1, 0.45))
    # Steps of the golden angle spread the steep faces all round the stone.
    facing = 2.4 * np.arange(faces) + rng.normal(0, 0.25, faces)
    middle = rng.uniform(0.9, 1.15, faces) * (0.45 + 0.4 * tilts) / np.cos(tilts)
    planes = np.array([-np.tan(tilts) * np.cos(facing), np.tan(tilts) * np.sin(facing), middle])
    points = np.array([x.ravel(), y.ravel(), np.ones(x.size)])
    exponents = np.einsum("kf,kp->fp", -sharpness * np.cos(tilts) ** 0.5 * planes, points)
    return -np.log(np.exp(exponents).sum(axis=0)).reshape(x.shape) / sharpness
