"""Matt, even and nearly grey, so that only the form of the ground shows."""

import numpy as np

from hexterra.materials.procedural.surface import Surface, tinted


def clay(rng: np.random.Generator) -> Surface:
    level = np.zeros((4, 4), np.float32)
    return Surface(level, tinted((0.36, 0.345, 0.32), level + 1))
