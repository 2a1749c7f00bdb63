"""Loose stones, bedded in a surface."""

import numpy as np

from hexterra.interpolation import smoothstep
from hexterra.materials.procedural.noise import fractal_noise
from hexterra.materials.procedural.surface import SIZE, Surface

_ALBEDOS = np.array([(0.23, 0.205, 0.165), (0.24, 0.19, 0.13), (0.16, 0.145, 0.125), (0.27, 0.235, 0.18)])
_FACES = 22
_TILTS = np.append(np.linspace(1.4, 0.45, _FACES)[:-1], 0.12)  # Radians, from the sides to the top.


def scatter_stones(
    rng: np.random.Generator, surface: Surface, places: np.ndarray, radii: np.ndarray, wear: float = 0.5
) -> np.ndarray:
    """Set a stone at each x + iy of `places`, and return their coverage of each texel.

    A stone is the smooth minimum of planes tangent to a dome. `wear`, from 0 to 1, rounds its edges.
    """
    covered = np.zeros((SIZE, SIZE), np.float32)
    mottle = fractal_noise(rng, SIZE, 60, hurst=0.1)
    pits = fractal_noise(rng, SIZE, 50, hurst=0.8)
    sharpness = 40 - 32 * wear
    for place, radius in zip(places, radii, strict=True):
        steps = np.arange(-int(1.7 * radius) - 1, int(1.7 * radius) + 2)
        rows, columns = np.ix_((int(place.imag) + steps) % SIZE, (int(place.real) + steps) % SIZE)
        offset = (steps + 1j * steps[:, None]) * np.exp(1j * rng.uniform(0, np.pi)) / radius
        x, y = offset.real, offset.imag * rng.uniform(1.05, 1.6)
        dome = _dome(rng, x, y, sharpness)
        ground, spots = surface.height[rows, columns], mottle[rows, columns]
        top = (
            ground.mean()
            + 0.8 * radius * np.minimum(dome, 4 * (1.5 - np.hypot(x, y)))
            + 0.5 * pits[rows, columns]
        )
        cover = smoothstep(-0.5, 1.0, top - ground)
        albedo = _ALBEDOS[rng.integers(len(_ALBEDOS)), :, None, None] * rng.uniform(0.7, 1.15)
        dust = 0.55 + 0.45 * smoothstep(0.0, 0.45 * radius, top - ground)
        under = surface.albedo[:, rows, columns]
        surface.albedo[:, rows, columns] = under + cover * dust * (albedo * np.exp(0.24 * spots) - under)
        surface.height[rows, columns] = np.maximum(ground, top)
        covered[rows, columns] = np.maximum(covered[rows, columns], cover)
    return covered


def _dome(rng: np.random.Generator, x: np.ndarray, y: np.ndarray, sharpness: float) -> np.ndarray:
    """One stone's height at x and y, all in radii: the log-sum-exp minimum of its faces' planes."""
    # Steps of the golden angle spread the steep faces all round the stone.
    facing = 2.4 * np.arange(_FACES) + rng.normal(0, 0.25, _FACES)
    middle = rng.uniform(0.9, 1.15, _FACES) * (0.62 + 0.3 * _TILTS) / np.cos(_TILTS)
    planes = np.array([-np.tan(_TILTS) * np.cos(facing), np.tan(_TILTS) * np.sin(facing), middle])
    points = np.array([x.ravel(), y.ravel(), np.ones(x.size)])
    exponents = np.einsum("kf,kp->fp", -sharpness * np.cos(_TILTS) ** 0.5 * planes, points)
    return -np.log(np.exp(exponents).sum(axis=0)).reshape(x.shape) / sharpness
