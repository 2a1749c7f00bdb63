"""Tufts of grass. Each blade is two triangles, which cost less to draw than a mostly clear card would."""

import numpy as np

from hexterra.scenery.kinds import Traits
from hexterra.scenery.parts import UP, Variant, batched, grid_faces, horizontal, vertex_colors
from hexterra.scenery.textures import MEAN_ALBEDO

_BLADES, _BUNCHES = 30, 5
# A blade's root, the two sides of its bend, and its tip.
_ACROSS, _UP, _OUT = np.array([[0, -1, 1, 0], [0, 0.55, 0.55, 1], [0, 0.25, 0.25, 1]])[..., None]
_SHADES = np.array([0.4, 0.8, 0.95, 1.25])[:, None]


def grass(rng: "np.random.Generator", traits: Traits, number: int) -> Variant:
    """The variants are shorter and shorter."""
    bunches = horizontal(2.4 * np.arange(_BUNCHES) + rng.uniform(0, 7))
    bunches *= np.sqrt(np.arange(0.3, _BUNCHES) / _BUNCHES)[:, None]
    bearings = rng.uniform(0, 2 * np.pi, (_BLADES, 1))
    outward = horizontal(bearings)
    across = horizontal(bearings + np.pi / 2 + rng.normal(0, 0.6, (_BLADES, 1)))
    roots = 0.6 * traits.radius_m * bunches.repeat(_BLADES // _BUNCHES, axis=0)[:, None] + 0.025 * outward
    heights_m = traits.top_m * (1.0, 0.75, 0.55)[number] * rng.uniform(0.45, 1, (_BLADES, 1, 1))
    spread = heights_m * rng.uniform(0.15, 0.85, (_BLADES, 1, 1))
    positions = (
        roots + UP * (traits.bottom_m + _UP * heights_m) + outward * _OUT * spread + 0.009 * across * _ACROSS
    )
    # Nearly upright normals light a tuft like the ground that it stands on.
    normals = UP + 0.55 * outward * _UP + 0.25 * across * _ACROSS
    is_dry = rng.random((_BLADES, 1, 1)) < 0.09
    tints = np.exp(rng.normal(0, 0.2, (_BLADES, 1, 1)) * (1.25, 1, 0.7))
    tints *= np.where(is_dry, (1.8, 1.35, 1.7), 1)
    occlusion = np.broadcast_to(0.55 + 0.45 * _UP[:, 0], (_BLADES, 4))
    colors = vertex_colors(MEAN_ALBEDO * tints * _SHADES, occlusion)
    return {"": batched(positions, normals, np.zeros(2), colors, grid_faces(2, 2))}
