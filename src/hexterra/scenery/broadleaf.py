"""Broadleaf trees and shrubs: limbs that end in rounded masses of leafy twigs."""

import numpy as np

from hexterra.meshes.vectors import unit
from hexterra.scenery.kinds import Traits
from hexterra.scenery.parts import (
    GOLDEN_ANGLE,
    UP,
    Submesh,
    Variant,
    batched,
    horizontal,
    joined,
    tube,
    vertex_colors,
)

# A twig is a hexagon, which wastes less of its texture than a square would.
_CORNERS = horizontal(np.arange(6) * np.pi / 3)[:, :2]
_HEXAGON = np.array([[0, 1, 2], [0, 2, 3], [0, 3, 5], [3, 4, 5]])


def broadleaf(rng: "np.random.Generator", traits: Traits, number: int) -> Variant:
    """A spreading crown, a round one and a tall one."""
    width, start = (1.0, 0.88, 0.72)[number], (0.16, 0.08, 0.2)[number]
    middle = UP * traits.top_m * (1 + start) / 2
    radii_m = np.array([width * traits.radius_m, width * traits.radius_m, traits.top_m - middle[2]])
    masses = middle + 0.66 * radii_m * _spread(rng, 16, lowest=-0.7) * rng.uniform(0.62, 1.2, (16, 1))
    leaves = _foliage(rng, masses, 0.23 * radii_m.mean(), 8, 1.4, middle, radii_m)

    top_m = traits.top_m
    heights_m = np.array([traits.bottom_m, 0.1, 0.7, 2.0, start * top_m + 2, middle[2], 0.85 * top_m])
    wander_m = np.cumsum(rng.normal(0, 0.07, (7, 3)) * np.abs(heights_m[:, None]) ** 0.5, axis=0)
    spine = UP * heights_m[:, None] + wander_m * (1, 1, 0)
    wood = [tube(spine, np.array([0.6, 0.42, 0.29, 0.25, 0.22, 0.13, 0.03]), 7, np.linspace(0.6, 0.25, 7))]
    for mass in masses[masses[:, 2].argsort()[:9]]:
        fork_z = max(mass[2] - 0.9 * np.hypot(*mass[:2]), start * traits.top_m + 1)
        fork = np.array([np.interp(fork_z, heights_m, axis) for axis in spine.T])
        elbow = (fork + mass) / 2 + rng.normal(0, 0.35, 3)
        wood.append(tube(np.array([fork, elbow, mass]), np.array([0.13, 0.08, 0.025]), 3, 0.3))
    return {"leaves": leaves, "grey_bark": joined(wood)}


def shrub(rng: "np.random.Generator", traits: Traits, number: int) -> Variant:
    """A sprawling mat, a lopsided bush and a low mound."""
    middle = UP * 0.12 * traits.top_m
    depth, height = (1.0, 0.8, 0.6)[number], (0.36, 0.8, 0.55)[number]
    radii_m = np.array([traits.radius_m, depth * traits.radius_m, height * traits.top_m])
    masses = middle + 0.62 * radii_m * _spread(rng, 7, lowest=-0.1) * rng.uniform(0.55, 1.3, (7, 1))
    return {"leaves": _foliage(rng, masses, 0.16, 5, 0.33, middle, radii_m)}


def _spread(rng: "np.random.Generator", count: int, lowest: float) -> np.ndarray:
    """Directions spread evenly over the part of a sphere whose z is above `lowest`."""
    z = 1 - (1 - lowest) * (np.arange(count) + 0.3) / count
    bearings = GOLDEN_ANGLE * np.arange(count) + rng.normal(0, 0.3, count) + rng.uniform(0, 7)
    return horizontal(bearings) * np.sqrt(1 - z * z)[:, None] + UP * z[:, None]


def _foliage(
    rng: "np.random.Generator",
    masses: np.ndarray,
    mass_m: float,
    twigs: int,
    twig_m: float,
    middle: np.ndarray,
    radii_m: np.ndarray,
) -> Submesh:
    """So many twigs around each mass, in a crown with this middle and these radii."""
    owners = masses.repeat(twigs, axis=0)
    outward = unit(np.concatenate([_spread(rng, twigs, -0.7) for _ in masses]) + 0.45 * unit(owners - middle))
    centres = owners + mass_m * outward * rng.uniform(0.6, 1.15, (len(owners), 1))
    facing = unit(outward + 0.25 * UP + rng.normal(0, 0.45, owners.shape))
    across = unit(np.cross(facing, rng.normal(size=owners.shape)))
    scales = rng.uniform(0.8, 1.15, (len(owners), 1, 1))
    axes = np.stack([across, np.cross(facing, across)], axis=1) * twig_m * scales
    positions = centres[:, None] + _CORNERS @ axes

    # Each mass is lit as a soft ball, and so is the crown that they make.
    in_crown, in_mass = (positions - middle) / radii_m, unit(positions - owners[:, None])
    normals = 0.7 * in_mass + 0.6 * unit(in_crown) + 0.7 * facing[:, None] + 0.35 * UP
    depth = np.clip(np.linalg.norm(in_crown, axis=-1), 0, 1) ** 1.5
    occlusion = np.clip(depth * (0.64 + 0.32 * in_crown[..., 2] + 0.34 * in_mass[..., 2]), 0.12, 1)
    tints = np.exp(rng.normal(0, 0.09, (len(masses), 1, 1)).repeat(twigs, axis=0) * (1.4, 1, 0.6))
    tints = tints * rng.lognormal(-0.03, 0.3, (len(owners), 1, 1))
    tints = tints * (0.3 + 1.15 * occlusion[..., None])  # The inner leaves lie in the outer ones' shadows.
    return batched(positions, normals, 0.5 + 0.5 * _CORNERS, vertex_colors(tints, occlusion), _HEXAGON)
