"""Spruces and firs: a trunk, and whorls of drooping boughs."""

import numpy as np

from hexterra.meshes.vectors import unit
from hexterra.scenery.kinds import Traits
from hexterra.scenery.parts import GOLDEN_ANGLE, UP, Variant, batched, horizontal, tube, vertex_colors

_BOUGHS = 132
# A bough is a kite whose sides hang down: its root, its left and right, and its tip.
_ALONG, _ACROSS = np.array([0, 0.55, 0.55, 1]), np.array([0, -1, 1, 0])
_KITE = np.array([[0, 1, 3], [0, 3, 2]])


def conifer(rng: "np.random.Generator", traits: Traits, number: int) -> Variant:
    """The variants carry their crowns higher and higher, as trees do in a closer stand."""
    top_m, first_m = traits.top_m, traits.top_m * (0.08, 0.17, 0.3)[number]
    up_crown = ((np.arange(_BOUGHS) + rng.random(_BOUGHS)) / _BOUGHS) ** 0.66
    outline = (1 - up_crown) ** (0.85, 0.75, 0.65)[number] * np.minimum(0.7 + 2.5 * up_crown, 1)
    lengths_m = 0.5 + outline * (1.05, 1.0, 0.85)[number] * traits.radius_m
    lengths_m *= rng.uniform(0.68, 1.08, _BOUGHS)
    outward = horizontal(GOLDEN_ANGLE * np.arange(_BOUGHS) + rng.normal(0, 0.35, _BOUGHS))
    # Low boughs droop, and the top ones reach up.
    pitch = -0.5 + 0.65 * up_crown**2 + 1.0 * up_crown**14 + rng.normal(0, 0.11, _BOUGHS)
    along = outward * np.cos(pitch)[:, None] + UP * np.sin(pitch)[:, None]
    sideways = unit(np.cross(UP, outward) + UP * rng.normal(0, 0.22, (_BOUGHS, 1)))
    sag = np.array([0, -0.25, -0.25, 0.01])
    kites = along[:, None] * _ALONG[:, None] + 0.29 * sideways[:, None] * _ACROSS[:, None] + UP * sag[:, None]
    roots = UP * (first_m + up_crown * (top_m - 0.5 - first_m))[:, None]
    positions = roots[:, None] + lengths_m[:, None, None] * kites

    # Normals that lean outward light the crown as one soft body.
    normals = 0.8 * outward[:, None] + 0.7 * UP + 0.45 * sideways[:, None] * _ACROSS[:, None]
    occlusion = np.array([0.25, 0.66, 0.66, 1]) * (0.55 + 0.45 * up_crown[:, None] ** 0.7)
    tints = np.exp(rng.normal(-0.02, 0.2, (_BOUGHS, 1, 1)) * (1.3, 1, 0.7))
    uvs = np.column_stack([0.5 + 0.5 * _ACROSS, _ALONG])
    heights_m = np.array([traits.bottom_m, 0.15, 0.7, 3, 8, 14, top_m - 0.4])
    radii_m = np.array([0.46, 0.33, 0.24, 0.2, 0.145, 0.07, 0.01])
    return {
        "bough": batched(positions, normals, uvs, vertex_colors(tints, occlusion), _KITE),
        "bark": tube(UP * heights_m[:, None], radii_m, 7, np.array([0.5, 0.7, 0.9, 0.7, 0.15, 0.1, 0.3])),
    }
