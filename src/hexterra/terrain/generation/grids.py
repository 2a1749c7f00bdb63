"""Smoothing, resampling and noise on square grids of posts."""

import numpy as np

from hexterra.interpolation import catmull_rom_weights


def resample(grid: np.ndarray, posts: int, margin: float = 0.0) -> np.ndarray:
    """A Catmull-Rom resampling to `posts` a side, which leaves out `margin` cells at each border."""
    last = len(grid) - 1
    at = np.linspace(margin, last - margin, posts)
    below = np.floor(at).astype(np.intp)
    t = (at - below).astype(np.float32)[:, None]
    for _ in range(2):
        rows = np.ascontiguousarray(grid.T)
        grid = np.zeros((posts, rows.shape[1]), np.float32)
        for step, weight in enumerate(catmull_rom_weights(t), start=-1):
            grid += weight * rows[np.clip(below + step, 0, last)]
    return grid


def warp(grid: np.ndarray, rng: np.random.Generator, cells: float, period: int) -> np.ndarray:
    """Domain warping: displace the grid by about `cells`, with noise of wavelength `period` cells."""
    side = len(grid)
    south, east = (cells * noise(rng, side, side // period) for _ in range(2))
    index = np.arange(side, dtype=np.float32)
    padded = np.pad(grid, (1, 2), mode="edge").ravel()
    warped = np.zeros_like(grid)
    for start in range(0, side, 32):  # One strip at a time fits the CPU's cache.
        band = slice(start, start + 32)
        down, row = np.modf(np.clip(index[band, None] + south[band], 0, side - 1))
        across, column = np.modf(np.clip(index + east[band], 0, side - 1))
        corner = row.astype(np.intp) * (side + 3) + column.astype(np.intp)
        column_weights = catmull_rom_weights(across)
        for i, row_weight in enumerate(catmull_rom_weights(down)):
            for j, column_weight in enumerate(column_weights):
                warped[band] += row_weight * column_weight * padded[i * (side + 3) + j :].take(corner)
    return warped


def blur(grid: np.ndarray, passes: int = 1) -> np.ndarray:
    """A binomial blur whose variance is `passes` / 2 cells². It leaves a plane as it is."""
    grid = grid.astype(np.float32)
    for _ in range(passes):
        grid[1:-1] = (grid[:-2] + grid[2:]) * 0.25 + grid[1:-1] * 0.5
        grid[:, 1:-1] = (grid[:, :-2] + grid[:, 2:]) * 0.25 + grid[:, 1:-1] * 0.5
    return grid


def noise(rng: np.random.Generator, posts: int, features: int) -> np.ndarray:
    """Smooth noise with a standard deviation near 1, and about `features` bumps and hollows across."""
    # Blurring the lattice first hides its rows and columns.
    lattice = blur(rng.standard_normal((2 * features + 5,) * 2, np.float32), 2)
    return resample(lattice * 3.7, posts, margin=2)


def gradient(heights_m: np.ndarray, cell_m: float) -> np.ndarray:
    """Rise over run, in the steepest direction."""
    south, east = np.gradient(heights_m, cell_m)
    return np.sqrt(south * south + east * east)
