"""Tufts of grass. Each blade is two triangles, which cost less to draw than a mostly clear card would."""

import numpy as np

from hexterra.scenery.kinds import Traits
from hexterra.scenery.parts import (
    UP,
    Submesh,
    Variant,
    batched,
    grid_faces,
    horizontal,
    joined,
    vertex_colors,
)
from hexterra.scenery.textures import MEAN_ALBEDO

_BLADES = 30
# A blade's root, the two sides of its bend, and its tip.
_ACROSS, _UP, _OUT = np.array([[0, -1, 1, 0], [0, 0.62, 0.62, 1], [0, 0.32, 0.32, 1]])[..., None]
_SHADES = np.array([(0.2, 0.24, 0.25), (0.75, 0.8, 0.75), (1.1, 1.08, 0.95), (1.7, 1.5, 1.4)])
_STRAW, _PETAL = (2.1, 1.55, 2.0), (5.5, 4.4, 7.0)  # Times the colour of grass.


def grass(rng: "np.random.Generator", traits: Traits, number: int) -> Variant:
    """A tussock that has gone to seed, a lush clump, and short turf with flowers."""
    bunches, stalks = (1, 2, 4)[number], (3, 0, 2)[number]
    count = _BLADES - 2 * stalks
    middles = horizontal(2.4 * np.arange(bunches) + rng.uniform(0, 7))
    middles *= 0.6 * traits.radius_m * np.sqrt(np.arange(bunches) / bunches)[:, None]
    bearings = rng.uniform(0, 2 * np.pi, count)
    roots = middles[np.arange(count) % bunches] + horizontal(bearings) * rng.uniform(0, 0.09, (count, 1))
    roots += UP * traits.bottom_m
    # The blades in the middle of a bunch stand upright, and the outer ones arch over.
    lean = rng.uniform(0.1, 1.0, (count, 1))
    lengths_m = traits.top_m * (0.9, 0.85, 0.6)[number] * rng.uniform(0.6, 1, (count, 1))
    reach = lengths_m * (UP * np.cos(lean) + horizontal(bearings) * np.sin(lean))
    tints = np.exp(rng.normal(0, 0.2, (count, 1)) * (1.25, 1, 0.7))
    tints *= np.where(
        rng.random((count, 1)) < (0.3, 0, 0.08)[number], _STRAW, (1, (0.8, 0.9, 0.85), 1)[number]
    )
    parts = [_blades(rng, roots, reach, 0.0125, tints[:, None] * _SHADES)]

    rise = traits.top_m * (0.88, 0, 0.55)[number] * (UP + rng.normal(0, (0.2, 0.2, 0.05), (stalks, 3)))
    head, half_width_m, color = (0.2, 0.009, _STRAW) if number == 0 else (0.11, 0.018, _PETAL)
    parts.append(_blades(rng, roots[:stalks], rise, 0.004, _SHADES))
    parts.append(_blades(rng, roots[:stalks] + 0.94 * rise, head * rise, half_width_m, np.array(color)))
    return {"": joined(parts)}


def _blades(
    rng: "np.random.Generator", roots: np.ndarray, reach: np.ndarray, half_width_m: float, tints: np.ndarray
) -> Submesh:
    """From (N, 3) roots to `roots + reach`."""
    bearings = np.arctan2(reach[:, 1:2], reach[:, :1])
    across = horizontal(bearings + np.pi / 2 + rng.normal(0, 0.6, bearings.shape)) * _ACROSS
    positions = roots[:, None] + reach[:, None] * np.hstack([_OUT, _OUT, _UP]) + half_width_m * across
    # Nearly upright normals light a tuft like the ground that it stands on.
    normals = UP + 0.55 * horizontal(bearings) * _UP + 0.25 * across
    occlusion = np.broadcast_to(0.55 + 0.45 * _UP[:, 0], (len(roots), 4))
    colors = vertex_colors(MEAN_ALBEDO * tints, occlusion)
    return batched(positions, normals, np.zeros(2), colors, grid_faces(2, 2))
