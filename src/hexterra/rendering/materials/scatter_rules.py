"""Where each scatter stands, as shaders/scatter/rules.glsl reads it, and how far off it is drawn."""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import Annotated

import numpy as np

from hexterra.gpu.blocks import Array, Block, Define, Float, Int, Vec2, Vec3, Vec4
from hexterra.interpolation import smoothstep
from hexterra.rendering.view import View
from hexterra.scene.layer import MAX_LAYERS
from hexterra.scene.scatter import Scatter
from hexterra.terrain.terrain import Terrain

EACH = Array("SCATTERS")
CANOPY_SHADE = 0.62
"""Crowns shade each other, so a canopy has this share of its leaves' albedo."""
FIRST_TO_GO = 0.6
"""Objects start to thin out at this share of their reach."""

_OPEN = 1e9
_STAND_M = 150.0
_MAP_CROWDING = 0.5  # From straight above, objects do not hide each other, so more of them are worth drawing.
_USUAL_SPREAD = 0.6  # A tangent, from a picture's middle to its corner. A narrower view sees further.


class ScatterRulesBlock(Block):
    SCATTERS: Define = 1
    scatter_layers: Annotated[Int, EACH]  # Bit n is set if it stands on layer n.
    scatter_limits: Annotated[Vec4, EACH]  # The lowest and highest elevation, and rise over run.
    scatter_stands: Annotated[Vec3, EACH]  # The two noises' weights, and the sum above which it stands.
    scatter_thinning_per_m: Float
    stand_gentleness: Float  # 1 on rolling land, and 0 on a plain or in mountains.
    stand_per_typical_rise: Float
    stand_texels_per_m: Float
    stand_texels_per_post: Vec2


def rules_block(terrain: Terrain, scatters: Sequence[Scatter]) -> ScatterRulesBlock:
    """For these scatters, in order."""
    rise = terrain.statistics.slope
    return ScatterRulesBlock(
        SCATTERS=len(scatters),
        scatter_layers=[
            sum(1 << n for n in set(scatter.layers or range(MAX_LAYERS))) for scatter in scatters
        ],
        scatter_limits=[_limits(scatter) for scatter in scatters],
        scatter_stands=[_stands(scatter) for scatter in scatters],
        scatter_thinning_per_m=1 / np.clip(0.06 * np.ptp(terrain.pyramid.height_range), 1, 160),
        stand_gentleness=smoothstep(0.008, 0.03, rise) - smoothstep(0.12, 0.35, rise),
        stand_per_typical_rise=1 / max(rise, 0.008),
        stand_texels_per_m=1 / _STAND_M,
        stand_texels_per_post=np.divide(terrain.cell_size, _STAND_M),
    )


def last_pixel_m(scatter: Scatter) -> float:
    """Its objects are drawn one by one while a pixel spans less than this.

    That keeps them a few pixels apart, so their number on screen has a bound, whatever their density.
    """
    spacing_m, traits = 1 / math.sqrt(max(scatter.per_m2, 1e-12)), scatter.traits
    return min(scatter.size_m / traits.least_px / FIRST_TO_GO, spacing_m / traits.least_spacing_px)


def crowding(view: View) -> float:
    """How much sooner this view stops drawing objects, because it looks through more of them."""
    if view.orthographic:
        return _MAP_CROWDING * max(-view.view_from_world[2, 2], 1e-3) ** -0.5
    return max(_USUAL_SPREAD / math.sqrt(max(view.least_cosine**-2 - 1, 1e-12)), 1) ** 0.5


def _limits(scatter: Scatter) -> list[float]:
    """Level and sheer are the ends of the range of slopes, so they are no limits."""
    rises = [
        None if slope is None or slope in (0, 90) else math.tan(math.radians(slope))
        for slope in scatter.slope
    ]
    return [
        sign * _OPEN if limit is None else limit
        for limit, sign in zip((*scatter.height, *rises), (-1, 1, -1, 1), strict=True)
    ]


def _stands(scatter: Scatter) -> tuple[float, float, float]:
    """Kinds mix the two noises differently, so their stands overlap only in part."""
    angle = {"conifer": -0.35, "broadleaf": 0.35, "shrub": 0.9}.get(str(scatter.kind), 1.5)
    share = scatter.stands
    threshold = -_OPEN if share == 1 else _OPEN if share == 0 else NormalDist().inv_cdf(1 - share)
    return math.cos(angle), math.sin(angle), threshold
