"""Fractured alpine rock."""

import numpy as np

from hexterra.interpolation import smoothstep
from hexterra.materials.procedural.noise import blur, fractal_noise, warp
from hexterra.materials.procedural.surface import SIZE, Surface, grain, tinted

_SPLITS = 8


def ragged_blocks(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Nine ragged blocks: each texel's block, its x and y within it, and its distance from the edge."""
    steps = np.arange(SIZE, dtype=np.float32)
    x, y = (axis + 3.2 * fractal_noise(rng, SIZE, 260, 3, hurst=0.85) for axis in (steps, steps[:, None]))
    seeds = ((np.indices((3, 3)).reshape(2, -1) + rng.random((2, 9))) * SIZE / 3).astype(np.float32)

    def offset(position: np.ndarray, seed: np.ndarray) -> np.ndarray:
        difference = position - seed
        return difference - SIZE * np.rint(difference / SIZE)

    block = np.zeros((SIZE, SIZE), np.intp)
    nearest, second = np.full((2, SIZE, SIZE), np.inf, np.float32)
    for index, (seed_x, seed_y) in enumerate(seeds.T):
        squared = offset(x, seed_x) ** 2 + offset(y, seed_y) ** 2
        block[squared < nearest] = index
        second = np.minimum(second, np.maximum(squared, nearest))
        nearest = np.minimum(nearest, squared)
    edge = (np.sqrt(second) - np.sqrt(nearest)) / 2
    return block, offset(x, seeds[0, block]), offset(y, seeds[1, block]), edge


def _fracture(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Height, crack coverage and brightness, from splitting each piece in two recursively.

    Each crack ends at an older one, as rock joints do. Each split leaves a step, a crease or no trace.
    """
    piece, x, y, edge = ragged_blocks(rng)
    count = 9
    strike = rng.normal(0.25, 0.15, count)
    opening = fractal_noise(rng, SIZE, 200, 6, hurst=0.7)
    openings = [np.roll(opening, shift, (0, 1)) for shift in rng.integers(SIZE, size=(_SPLITS, 2))]
    crack = np.clip(0.3 + 1.1 * opening - edge, 0, 1)
    plane = rng.normal(0, (0.07, 0.07, 4.0), (count, 3))
    tone = rng.normal(0, 0.25, count)
    for level in range(_SPLITS):
        sample, sample_x, sample_y = (image[::4, ::4].ravel() for image in (piece, x, y))
        area = np.maximum(np.bincount(sample, minlength=count), 1)
        width = 4 * np.sqrt(area)
        middle_x, middle_y = (np.bincount(sample, axis, count) / area for axis in (sample_x, sample_y))
        joint = rng.choice((1.57, 0.15, 2.4), count, p=(0.52, 0.33, 0.15))
        angle = strike + joint + rng.normal(0, 0.17, count)
        line = np.stack([np.cos(angle), np.sin(angle), width * rng.normal(0, 0.16, count)], axis=1)
        line[:, 2] -= line[:, 0] * middle_x + line[:, 1] * middle_y
        a, b, c = line.T.astype(np.float32)
        distance = a.take(piece) * x + b.take(piece) * y + c.take(piece)
        if level < 5:
            gape = rng.normal(0.6 - 0.35 * level, 0.6, count).astype(np.float32).take(piece)
            crack = np.maximum(crack, np.minimum(gape + 0.8 * openings[level] - np.abs(distance), 1))
        active = rng.random(count) < 1.0 - 0.1 * level
        bend = line * (active * rng.normal(0.04, 0.13, count))[:, None]
        bend[:, 2] += active * (rng.random(count) < 0.6) * rng.normal(0, 0.10, count) * width**0.7
        plane = np.stack([plane + bend, plane - bend], axis=1).reshape(-1, 3)
        tone = tone.repeat(2) + active.repeat(2) * rng.normal(0, 0.36, 2 * count)
        piece, strike, count = 2 * piece + (distance > 0), strike.repeat(2), 2 * count
    a, b, c = plane.T.astype(np.float32)
    height = a.take(piece) * x + b.take(piece) * y + c.take(piece)
    return height, crack, tone.astype(np.float32).take(piece)


def _shrunk(image: np.ndarray, scale: tuple[int, int], shift: np.ndarray) -> np.ndarray:
    """A smaller, rotated copy that still tiles, with each facet shifted by its own amount so none repeats."""
    x, y = np.arange(SIZE, dtype=np.int32), np.arange(SIZE, dtype=np.int32)[:, None]
    offset = (997 * shift).astype(np.int32)
    rows, columns = scale[0] * y - scale[1] * x + offset, scale[0] * x + scale[1] * y + 7 * offset
    return image.take((rows & SIZE - 1) * SIZE + (columns & SIZE - 1))


def _limit_steps(height: np.ndarray, limit: np.ndarray) -> np.ndarray:
    """The surface nearest in slope to `height` with its steps cut down to `limit` (a Poisson solve)."""
    rises = [limit * np.tanh((np.roll(height, -1, axis) - height) / limit) for axis in (0, 1)]
    divergence = sum(rise - np.roll(rise, 1, axis) for axis, rise in enumerate(rises))
    bend = 4 * np.sin(np.pi / SIZE * np.arange(SIZE, dtype=np.float32)) ** 2
    laplacian = -bend[:, None] - bend[: SIZE // 2 + 1] - 5e-5  # The constant levels off the longest waves.
    return np.fft.irfft2(np.fft.rfft2(divergence) / laplacian)


def _chamfer(height: np.ndarray, slope: float) -> np.ndarray:
    """Cut each step back to a face no steeper than `slope`."""
    for reach in (4, 2, 1):
        for down, right in ((0, 1), (1, 1), (1, 0), (1, -1)):
            shift = np.array((down, right)) * reach
            lowest = np.minimum(np.roll(height, shift, (0, 1)), np.roll(height, -shift, (0, 1)))
            height = np.minimum(height, lowest + slope * float(np.hypot(*shift)))
    return height


def rock(rng: np.random.Generator) -> Surface:
    # Two fractured bodies cut through each other, so that no block's outline closes.
    first, second = np.stack(_fracture(rng)), np.stack(_fracture(rng))
    for body in (first, second):
        body[0] -= blur(body[0], 110)
    height, crack, tone = np.where(first[0] > second[0], first, second)

    # The same fracture, smaller, chips the faces and notches their edges.
    chips, hairlines, chip_tone = (_shrunk(image, (2, 1), np.round(tone)) for image in first)
    flakes, flake_tone = (_shrunk(image, (5, 1), np.round(tone)) for image in second[::2])
    notch = 1.5 * chip_tone + 0.5 * flake_tone
    height, crack, tone = (warp(image, 0.5 * notch, notch) for image in (height, crack, tone))

    # Sound slabs lie between shattered zones.
    weakness = fractal_noise(rng, SIZE, 300, 50, hurst=0.8)
    shattered = smoothstep(-0.7, 1.8, weakness + 0.6 * tone)
    height = _limit_steps(height, 4.2 * np.exp(0.85 * np.minimum(weakness, 1.7)))
    worn = smoothstep(-1.6, 1.2, fractal_noise(rng, SIZE, 160, 30))
    steep = _chamfer(height, 2.2)
    height = steep + worn * (_chamfer(steep, 0.9) - steep)
    height += (0.02 + 0.15 * shattered) * _chamfer(chips, 7.0) + (0.025 + 0.025 * shattered) * flakes

    mottle = fractal_noise(rng, SIZE, 160, hurst=0.15)
    stain = fractal_noise(rng, SIZE, 340, 3, hurst=0.5)
    speckle = grain(rng)
    crack = np.maximum(crack * smoothstep(-2.2, 0.3, weakness), 0.6 * hairlines * shattered)
    height += 3.0 * fractal_noise(rng, SIZE, 340, 70, hurst=1.0)
    height += 1.2 * fractal_noise(rng, SIZE, 200, hurst=0.7) - 4 * blur(crack, 1.2) + 0.12 * speckle

    shade = np.exp(0.24 * tone + 0.05 * chip_tone + 0.04 * flake_tone + 0.1 * mottle + 0.1 * speckle)
    shade *= 1 - 0.2 * shattered
    surface = Surface(height, tinted((0.185, 0.172, 0.155), shade))
    surface.paint(0.6 * smoothstep(-0.8, 2.4, stain + 0.4 * tone), (0.20, 0.15, 0.095), shade)
    surface.paint(0.6 * smoothstep(0.4, 2.0, 0.3 * mottle - stain), (0.085, 0.083, 0.08), shade)

    colonies = fractal_noise(rng, SIZE, 260, 60)
    crust = fractal_noise(rng, SIZE, 36, 2.5, hurst=0.5)
    surface.paint(0.7 * smoothstep(2.0, 2.5, crust + 0.7 * colonies), (0.36, 0.37, 0.31), np.sqrt(shade))
    surface.paint(0.6 * smoothstep(2.6, 3.0, -crust - 0.7 * colonies), (0.25, 0.25, 0.10), shade)

    proud = np.clip(height - blur(height, 2.5), -2.0, 1.5)  # Convex edges are lighter, concave ones darker.
    surface.albedo *= np.exp(0.22 * proud) * (1 - 0.85 * np.minimum(2 * blur(crack, 1.3), 1))
    surface.darken_hollows(7, 1.8)
    surface.darken_hollows(36, 2.0)
    return surface
