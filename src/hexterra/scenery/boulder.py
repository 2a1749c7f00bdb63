"""Boulders: blocks that fractures have cut from a ball, with their edges worn."""

import numpy as np

from hexterra.meshes.vectors import unit
from hexterra.scenery.kinds import Traits
from hexterra.scenery.parts import UP, Variant, batched, grid_faces, vertex_colors

_SIDE, _CUTS = 10, 14


def boulder(rng: "np.random.Generator", traits: Traits, number: int) -> Variant:
    """An angular block, a slab and a rounded stone. Each is a cube's six grids, pushed out to the surface."""
    steps = np.tan(np.linspace(-np.pi / 4, np.pi / 4, _SIDE))
    face = np.stack([*np.meshgrid(steps, steps), np.ones((_SIDE, _SIDE))], axis=-1).reshape(-1, 3)
    cube = np.array([np.roll(face * (sign, 1, sign), axis, 1) for axis in range(3) for sign in (1, -1)])
    directions = unit(cube)
    # Three sets of joints cut the block, and the other planes chip its corners.
    joints = np.concatenate([np.eye(3), -np.eye(3), rng.normal(size=(_CUTS - 6, 3))])
    planes = unit(joints + rng.normal(0, 0.24, (_CUTS, 3))) / rng.uniform(0.56, 0.8, (_CUTS, 1))
    waves, phases = rng.normal(0, 4, (12, 3)), rng.uniform(0, 7, 12)
    sharpness = (60, 60, 18)[number]
    half_m = np.array([1, 0.82, (0.85, 0.6, 0.75)[number]]) * 1.15 * traits.radius_m

    def surface(toward: np.ndarray) -> np.ndarray:
        """Where each direction meets the nearest plane. The p-norm rounds the edges between planes."""
        nearness = (1 + (np.maximum(toward @ planes.T, 0) ** sharpness).sum(axis=-1)) ** (1 / sharpness)
        bumps = 1 + 0.007 * np.sin(toward @ waves.T + phases).sum(axis=-1)
        return toward * half_m * (bumps / nearness)[..., None]

    first = unit(np.cross(directions, (0.31, 0.52, 0.8)))
    tangents = [
        surface(unit(directions + 0.04 * step)) - surface(unit(directions - 0.04 * step))
        for step in (first, np.cross(directions, first))
    ]
    positions = surface(directions) + UP * 0.2 * half_m[2]
    occlusion = np.clip(0.55 + 1.3 * positions[..., 2] / half_m[2], 0.3, 1)
    uvs = 0.22 * face[:, :2] + rng.random((6, 1, 2))
    # Each fracture has weathered for its own time, and soil stains the foot.
    tones = rng.lognormal(0, 0.16, _CUTS)[(directions @ planes.T).argmax(axis=-1)] * (0.45 + 0.55 * occlusion)
    colors = vertex_colors(tones[..., None], occlusion)
    return {"rock": batched(positions, np.cross(*tangents), uvs, colors, grid_faces(_SIDE, _SIDE))}
