"""The meshes and textures of each built-in kind."""

from functools import cache

import numpy as np

from hexterra.files.cache import cached_arrays
from hexterra.scenery import textures
from hexterra.scenery.boulder import boulder
from hexterra.scenery.broadleaf import broadleaf, shrub
from hexterra.scenery.conifer import conifer
from hexterra.scenery.grass import grass
from hexterra.scenery.kinds import KINDS
from hexterra.scenery.parts import Variant, mark_cards

CACHE_FORMAT = 12
"""Raise it whenever a texture or a mesh here changes."""

VARIANTS = 3
_GENERATORS = {"conifer": conifer, "broadleaf": broadleaf, "shrub": shrub, "boulder": boulder, "grass": grass}
_WOOD_COLORS = {"bark": (0.092, 0.066, 0.038), "grey_bark": (0.092, 0.083, 0.056)}


@cache
def variants(name: str) -> list[Variant]:
    """Each within the kind's bounds, and with its colour in its vertices."""
    traits, rng = KINDS[name], np.random.default_rng(list(KINDS).index(name))
    made = [_GENERATORS[name](rng, traits, number) for number in range(VARIANTS)]
    for variant in made:
        positions = np.concatenate([submesh.vertices["position"] for submesh in variant.values()])
        across = min(traits.radius_m / np.hypot(*positions.T[:2]).max(), 1)
        for texture, (vertices, _) in variant.items():
            vertices["position"] *= across, across, min(traits.top_m / positions[:, 2].max(), 1)
            vertices["position"][:, 2] = np.maximum(vertices["position"][:, 2], traits.bottom_m)
            color = _WOOD_COLORS.get(texture, traits.color)
            vertices["color"][:, :3] *= np.divide(color, textures.MEAN_ALBEDO)
        if "leaves" in variant:
            mark_cards(variant["leaves"].vertices)
    return made


def texture_maps(name: str) -> dict[str, np.ndarray]:
    """A texture's `color`, and its `normal` if it has one."""

    def make() -> dict[str, np.ndarray]:
        color = textures.TEXTURES[name](np.random.default_rng(list(textures.TEXTURES).index(name)))
        return {"color": color} | ({"normal": textures.rock_normals()} if name == "rock" else {})

    return cached_arrays(f"materials/{name}-texture-{CACHE_FORMAT:08}", make)
