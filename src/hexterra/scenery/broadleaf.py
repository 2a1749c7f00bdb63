"""Broadleaf trees and shrubs: limbs that end in rounded masses of leafy twigs."""

from collections.abc import Iterator

import numpy as np

from hexterra.meshes.vectors import unit
from hexterra.scenery.kinds import Traits
from hexterra.scenery.parts import (
    GOLDEN_ANGLE,
    UP,
    Submesh,
    Variant,
    batched,
    grid_faces,
    horizontal,
    joined,
    tube,
    vertex_colors,
)

_MASSES = 26
_CORNERS = np.array([[-1, -1], [1, -1], [-1, 1], [1, 1]])  # Of a twig's card.


def broadleaf(rng: "np.random.Generator", traits: Traits, number: int) -> Variant:
    """A spreading crown, a round one and a tall one."""
    width, start = (1.05, 0.98, 0.8)[number], (0.1, 0.03, 0.12)[number]
    middle = UP * traits.top_m * (1 + start) / 2
    radii_m = np.array([width * traits.radius_m, width * traits.radius_m, traits.top_m - middle[2]])
    masses = middle + 0.74 * radii_m * _spread(rng, _MASSES, -0.85) * rng.uniform(0.68, 1.05, (_MASSES, 1))
    leaves = _foliage(rng, masses, 0.17 * radii_m.mean(), 7, 0.98, middle, radii_m)

    heights_m = np.array([traits.bottom_m, 0.1, 0.6, 1.5, (2.6, 2.2, 3.4)[number]])
    spine = UP * heights_m[:, None] + np.cumsum(rng.normal(0, 0.05, (5, 3)), axis=0) * (1, 1, 0)
    widths = _limb_radius_m(_MASSES) * np.array([2, 1.5, 1.12, 1, 0.88, 0])  # The last ring closes the fork.
    trunk = tube(np.vstack([spine, spine[-1] + 0.25 * UP]), widths, 7, np.linspace(0.6, 0.4, 6))
    return {"leaves": leaves, "grey_bark": joined([trunk, *_limbs(rng, spine[-1], masses)])}


def _limbs(rng: "np.random.Generator", fork: np.ndarray, masses: np.ndarray) -> Iterator[Submesh]:
    """Two limbs from a fork, each toward some of the masses, and all that branches from them."""
    offsets = unit(masses - fork)
    widest = np.linalg.svd(offsets - offsets.mean(axis=0))[2][0]
    count = max(round(len(masses) * rng.uniform(0.3, 0.5)), 1)
    for own in np.split(masses[np.argsort(offsets @ widest)], [count]):
        nearest_m = np.linalg.norm(own - fork, axis=1).min()
        reach = unit(own.mean(axis=0) - fork) * nearest_m * (0.5 if len(own) > 1 else 1)
        bend = rng.normal(0, 0.07, 3) * np.linalg.norm(reach)
        # It starts inside its parent, so that the joint has no gap.
        spine = fork + np.array([-0.08 * reach, 0.5 * reach + bend, 1.04 * reach])
        radii_m = _limb_radius_m(len(own)) * np.array([1.2, 1, 0.9 if len(own) > 1 else 0.3])
        yield tube(spine, radii_m, 5, 0.35) if len(own) > 3 else tube(spine[::2], radii_m[::2], 3, 0.3)
        if len(own) > 1:
            yield from _limbs(rng, fork + reach, own)


def _limb_radius_m(masses: int) -> float:
    """Its cross-section grows with the foliage that it bears."""
    return 0.06 * masses**0.55


def shrub(rng: "np.random.Generator", traits: Traits, number: int) -> Variant:
    """A sprawling mat, a lopsided bush and a low mound."""
    middle = UP * 0.12 * traits.top_m
    depth, height = (1.0, 0.8, 0.6)[number], (0.36, 0.8, 0.55)[number]
    radii_m = np.array([traits.radius_m, depth * traits.radius_m, height * traits.top_m])
    masses = middle + 0.62 * radii_m * _spread(rng, 7, lowest=-0.1) * rng.uniform(0.55, 1.3, (7, 1))
    return {"leaves": _foliage(rng, masses, 0.18, 5, 0.24, middle, radii_m)}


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
    return batched(
        positions, normals, 0.5 + 0.5 * _CORNERS, vertex_colors(tints, occlusion), grid_faces(2, 2)
    )
