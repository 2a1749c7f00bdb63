"""Fractured alpine rock."""

import numpy as np

from hexterra.materials.noise import blur, fractal_noise, smoothstep
from hexterra.materials.procedural.surface import SIZE, Surface, grain, tinted

_SPLITS = 9


def _blocks(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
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
    """Height, crack cover and tone, from splitting each piece in two, again and again.

    A crack so ends at an older one, as joints do. Each split leaves a step, a crease or no trace.
    """
    piece, x, y, edge = _blocks(rng)
    count = 9
    strike = rng.normal(0.5, 0.35, count)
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
        joint = rng.choice((1.57, 0.45, 2.5), count, p=(0.5, 0.27, 0.23))
        angle = strike + joint + rng.normal(0, 0.17, count)
        line = np.stack([np.cos(angle), np.sin(angle), width * rng.normal(0, 0.16, count)], axis=1)
        line[:, 2] -= line[:, 0] * middle_x + line[:, 1] * middle_y
        a, b, c = line.T.astype(np.float32)
        distance = a.take(piece) * x + b.take(piece) * y + c.take(piece)
        if level < 5:
            gape = rng.normal(0.1 - 0.35 * level, 0.6, count).astype(np.float32).take(piece)
            crack = np.maximum(crack, np.minimum(gape + 0.8 * openings[level] - np.abs(distance), 1))
        active = rng.random(count) < 1.0 - 0.075 * level
        bend = line * (active * rng.normal(0.08, 0.15, count))[:, None]
        bend[:, 2] += active * (rng.random(count) < 0.6) * rng.normal(0, 0.10, count) * width**0.7
        plane = np.stack([plane + bend, plane - bend], axis=1).reshape(-1, 3)
        tone = tone.repeat(2) + active.repeat(2) * rng.normal(0, 0.36, 2 * count)
        piece, strike, count = 2 * piece + (distance > 0), strike.repeat(2), 2 * count
    a, b, c = plane.T.astype(np.float32)
    height = a.take(piece) * x + b.take(piece) * y + c.take(piece)
    return height, crack, tone.astype(np.float32).take(piece)


def rock(rng: np.random.Generator) -> Surface:
    height, crack, tone = _fracture(rng)
    rough = fractal_noise(rng, SIZE, 120, hurst=0.75)
    mottle = fractal_noise(rng, SIZE, 160, hurst=0.2)
    stain = fractal_noise(rng, SIZE, 300, 3, hurst=0.5)
    speckle = grain(rng)

    # Thin sheets flake off along the contours of a noise, which restarts on every facet.
    sheets = 1.3 * fractal_noise(rng, SIZE, 170, 3, hurst=0.85, stretch=2.0) + 1.5 * tone
    sheet = np.floor(sheets)
    flakes = sheet + smoothstep(0.8, 1.0, sheets - sheet) - sheets
    height = blur(height, 0.8) + 1.5 * rough + 1.7 * flakes - 7 * blur(crack, 1.6) + 0.12 * speckle

    shade = np.exp(0.10 * tone + 0.17 * mottle + 0.07 * np.sin(2.4 * sheet) + 0.11 * speckle)
    surface = Surface(height, tinted((0.185, 0.175, 0.162), shade))
    surface.paint(0.65 * smoothstep(-0.2, 2.2, stain + 0.5 * tone), (0.23, 0.16, 0.10), shade)
    surface.paint(0.6 * smoothstep(0.4, 2.0, 0.3 * mottle - stain), (0.085, 0.085, 0.085), shade)

    colonies = fractal_noise(rng, SIZE, 260, 60)
    crust = fractal_noise(rng, SIZE, 36, 2.5, hurst=0.6)
    surface.paint(0.7 * smoothstep(2.2, 2.6, crust + 0.6 * colonies), (0.36, 0.37, 0.31), np.sqrt(shade))
    surface.paint(0.7 * smoothstep(2.9, 3.2, -crust - 0.6 * colonies), (0.27, 0.28, 0.09), shade)

    proud = np.clip(height - blur(height, 2.5), -2.5, 1.5)  # Edges wear pale; dirt gathers beside them.
    surface.albedo *= np.exp(0.2 * proud) * (1 - 0.7 * crack)
    surface.darken_hollows(12, 1.3)
    return surface
