"""Boulders: blocks that fractures have cut from a ball, with their edges worn."""

import numpy as np

from hexterra.meshes.vectors import unit
from hexterra.scenery.kinds import Traits
from hexterra.scenery.parts import UP, Variant, batched, grid_faces, vertex_colors

_SIDE, _CUTS = 10, 22


def boulder(rng: "np.random.Generator", traits: Traits, number: int) -> Variant:
    """An angular block, a slab and a rounded stone. Each is a cube's six grids, pushed out to the surface."""
    steps = np.tan(np.linspace(-np.pi / 4, np.pi / 4, _SIDE))
    face = np.stack([*np.meshgrid(steps, steps), np.ones((_SIDE, _SIDE))], axis=-1).reshape(-1, 3)
    cube = np.array([np.roll(face * (sign, 1, sign), axis, 1) for axis in range(3) for sign in (1, -1)])
    directions = unit(cube)
    planes = unit(rng.normal(size=(_CUTS, 3))) / rng.uniform(0.55, 0.95, (_CUTS, 1))
    waves, phases = rng.normal(0, 4, (12, 3)), rng.uniform(0, 7, 12)
    sharpness = (40, 28, 12)[number]
    half_m = np.array([1, 0.82, (0.8, 0.55, 0.72)[number]]) * traits.radius_m

    def surface(toward: np.ndarray) -> np.ndarray:
        """Where each direction meets the nearest plane. The p-norm rounds the edges between planes."""
        nearness = (1 + (np.maximum(toward @ planes.T, 0) ** sharpness).sum(axis=-1)) ** (1 / sharpness)
        bumps = 1 + 0.012 * np.sin(toward @ waves.T + phases).sum(axis=-1)
        return toward * half_m * (bumps / nearness)[..., None]

    first = unit(np.cross(directions, (0.31, 0.52, 0.8)))
    tangents = [
        surface(unit(directions + 0.04 * step)) - surface(unit(directions - 0.04 * step))
        for step in (first, np.cross(directions, first))
    ]
    positions = surface(directions) + UP * 0.3 * half_m[2]
    occlusion = np.clip(0.55 + 1.3 * positions[..., 2] / half_m[2], 0.3, 1)
    uvs = 0.22 * face[:, :2] + rng.random((6, 1, 2))
    colors = vertex_colors(np.ones(3), occlusion)
    return {"rock": batched(positions, np.cross(*tangents), uvs, colors, grid_faces(_SIDE, _SIDE))}
