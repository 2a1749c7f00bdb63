"""Ground that is hard to draw, and cameras to see it from."""

import numpy as np

import hexterra as ht


def rough(shape, random, relief_m=300.0, falloff=1.7):
    """Fractal hills, which are smoother with a greater `falloff`."""
    frequency = np.hypot(np.fft.fftfreq(shape[0])[:, None], np.fft.rfftfreq(shape[1]))
    heights = np.fft.irfft2(np.fft.rfft2(random.normal(size=shape)) / (frequency + 0.01) ** falloff, shape)
    return (heights - heights.min()) * (relief_m / np.ptp(heights))


def _buildings(shape, random):
    heights = np.zeros(shape)
    for row, column, rows, columns in random.integers([0, 0, 1, 1], [*shape, 9, 9], (25, 4)):
        heights[row : row + rows, column : column + columns] = random.uniform(10, 120)
    return heights


def _saddle(shape, random):
    rows, columns = np.indices(shape)
    return (rows - shape[0] / 2) * (columns - shape[1] / 2) * random.uniform(0.05, 0.5)


def _steps(shape, random):
    rows, columns = np.indices(shape)
    return 60.0 * ((rows + columns * random.uniform(-1, 1)) // 11)


def _masts_on_cliffs(shape, random):
    return 4 * _steps(shape, random) + (random.random(shape) < 0.003) * random.uniform(-400, 400, shape)


def _with_holes(shape, random):
    heights = rough(shape, random)
    heights[(rough(shape, random) > 210) | (random.random(shape) < 0.005)] = np.nan
    return heights


GROUNDS = {
    "hills": rough,
    "white noise": lambda shape, random: random.normal(0, 15, shape),
    "ripples": lambda shape, random: random.normal(0, 1.5, shape),
    "chequers": lambda shape, random: np.indices(shape).sum(axis=0) % 2 * random.uniform(2, 30),
    "steps": _steps,
    "buildings": _buildings,
    "saddle": _saddle,
    "spikes": lambda shape, random: (random.random(shape) < 0.004) * random.uniform(-200, 200, shape),
    "masts on cliffs": _masts_on_cliffs,
    "steep": lambda shape, random: rough(shape, random, 120) + 25.0 * np.arange(shape[1]),
    "holes": _with_holes,
}


def hostile(name, seed):
    """One of `GROUNDS`, of any shape, with oblong cells and exaggeration in turn."""
    random = np.random.default_rng(seed)
    heights = GROUNDS[name](tuple(random.integers(30, 90, 2)), random)
    cell_size, exaggeration = [((10, 10), 1), ((6, 25), 1), ((30, 12), 4)][seed % 3]
    return ht.Terrain(heights - 100, cell_size, exaggeration=exaggeration)


def any_camera(terrain, random):
    """From eye level to far off, looking at some of the ground. One in five is orthographic."""
    span_m = max(terrain.size)
    eye, target = random.uniform(-0.5, 0.5, (2, 2)) * terrain.size
    eye_z, target_z = (
        np.nan_to_num(terrain.height_at(*p), nan=terrain.height_range[1]) for p in (eye, target)
    )
    lift_m = 2 * (1.5 * span_m) ** random.random()
    eye, target = np.append(eye, eye_z + lift_m), np.append(target, target_z)
    if random.random() < 0.2:
        eye[2] = terrain.height_range[1] + lift_m
        return ht.Camera(3 * eye - 2 * target, target, ortho_height=span_m * random.uniform(0.05, 2))
    return ht.Camera(eye, target, random.uniform(20, 90), roll=random.uniform(-20, 20))
