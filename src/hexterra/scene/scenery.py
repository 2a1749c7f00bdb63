"""The plants and stones of each natural style."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from hexterra.materials.packing import means
from hexterra.scene.cover import Cover, Style
from hexterra.scene.layer import Layer
from hexterra.scene.scatter import Scatter
from hexterra.scenery.kinds import KINDS, Color, KindName


class _Plants(NamedTuple):
    kind: KindName
    density: float
    stands: float = 1.0
    scale: tuple[float, float] = (0.6, 1.25)
    tint: Color = (1, 1, 1)


_DRY, _SAGE = (1.25, 0.95, 1.2), (2.3, 1.6, 2.7)
_TUFTS, _DRY_TUFTS = _Plants("grass", 46_000, scale=(0.75, 1.35)), _Plants("grass", 14_000, scale=(0.6, 1.5))
_TALL_GRASS = _Plants("grass", 2400, scale=(1.3, 2.1), tint=(4, 2.8, 3.6))  # Paler than the turf.
_PLANTS: dict[Style, list[_Plants]] = {
    "tundra": [_Plants("shrub", 160, 0.5, (0.25, 0.7), _DRY), _Plants("grass", 16_000, scale=(0.4, 0.9))],
    "boreal": [
        _Plants("conifer", 320, 0.78, (0.45, 1.05)),
        _Plants("broadleaf", 25, 0.6, (0.45, 0.8), (1.35, 1.2, 1)),
        _Plants("shrub", 120, scale=(0.3, 0.9)),
        _Plants("grass", 22_000, scale=(0.5, 1.1)),
    ],
    "temperate": [
        _Plants("broadleaf", 150, 0.52, (0.4, 1.35)),
        _Plants("conifer", 60, 0.12),
        _Plants("shrub", 300, 0.76, (0.7, 3.2)),
        _TUFTS,
        _TALL_GRASS,
    ],
    "alpine": [_Plants("grass", 36_000, scale=(0.55, 1.1))],
    "rainforest": [
        _Plants("broadleaf", 110, 0.97, (0.7, 1.9), (0.72, 0.88, 0.85)),
        _Plants("shrub", 500, scale=(0.5, 2)),
        _TUFTS,
    ],
    "mediterranean": [
        _Plants("broadleaf", 150, 0.4, (0.25, 0.6), (0.95, 0.75, 1.2)),
        _Plants("shrub", 420, 0.75, (0.4, 1.6), _DRY),
        _DRY_TUFTS,
    ],
    "savanna": [
        _Plants("broadleaf", 14, 0.85, (0.3, 0.75), _DRY),
        _Plants("shrub", 45, 0.7, (0.5, 1.7), _DRY),
        _Plants("grass", 24_000, scale=(0.9, 1.9)),
    ],
    "steppe": [_Plants("shrub", 260, 0.6, (0.25, 0.8), _SAGE), _DRY_TUFTS],
    "desert": [_Plants("shrub", 130, scale=(0.65, 2.1), tint=_SAGE), _Plants("grass", 2600, 0.8, (0.5, 1.4))],
}
_MOUNTAIN_FOREST = [
    _Plants("conifer", 290, 0.56, (0.42, 1.4)),
    _Plants("shrub", 70, scale=(0.7, 2.6)),
    _TUFTS,
    _TALL_GRASS,
]
_MOUNTAIN_RELIEF_M = 900  # A temperate forest that comes this near its tree line is of conifers.
_PLANTED_SHARES = {"gravel": 1.0, "scree": 0.8, "sand": 0.25}  # In a desert.
_STEEPEST_PLANTS, _STEEPEST_STONES = 42, 38


@lru_cache(maxsize=4)
def style_scatter(
    cover: Cover, layers: Sequence[Layer], highest_m: float, amount: float
) -> tuple[Scatter, ...]:
    """For a style's layers, on ground that reaches `highest_m`. `amount` is the scene's `detail`."""
    if not cover.is_natural:
        return ()
    return *_plants(cover, highest_m, amount), *_stones(cover, layers, highest_m, amount)


def _plants(cover: Cover, highest_m: float, amount: float) -> Iterator[Scatter]:
    for number, (zone, role) in enumerate(zip(cover.zones, cover.roles, strict=True)):
        is_mountain = zone == "temperate" and highest_m > cover.tree_line_m - _MOUNTAIN_RELIEF_M
        share = _PLANTED_SHARES.get(role, 0) if zone == "desert" else role == "vegetated"
        for plants in (_MOUNTAIN_FOREST if is_mountain else _PLANTS.get(zone, [])) if share else []:
            is_tree = plants.kind in ("conifer", "broadleaf")
            if is_tree and cover.tree_line_m == -np.inf:
                continue
            yield Scatter(
                plants.kind,
                amount * share * plants.density,
                layer=number,
                height=(None, cover.tree_line_m if is_tree and cover.tree_line_m < highest_m else None),
                slope=(None, _STEEPEST_PLANTS),
                scale=plants.scale,
                stands=plants.stands,
                tint=plants.tint,
                seed=number,
            )


def _stones(cover: Cover, layers: Sequence[Layer], highest_m: float, amount: float) -> Iterator[Scatter]:
    """Rubble on bare ground, and boulders there and on the slopes under cliffs."""
    roles = np.array(cover.roles)
    if "rock" not in roles:
        return
    rock = layers[cover.roles.index("rock")]
    tint = tuple((1.7 * means(rock.material)[:3] * rock.tint / KINDS["boulder"].color).round(2).tolist())
    bare, planted = (
        np.flatnonzero(np.isin(roles, wanted)).tolist() for wanted in (("scree", "gravel"), "vegetated")
    )
    gentle = None, _STEEPEST_STONES
    if bare:
        yield Scatter("boulder", amount * 600, layer=bare, slope=gentle, scale=(0.22, 0.9), tint=tint)
        yield Scatter("boulder", amount * 32, layer=bare, slope=gentle, scale=(1.1, 5), tint=tint, seed=1)
    if cover.zones[0] == "desert" and "sand" in roles:
        yield Scatter(
            "boulder",
            amount * 250,
            layer=cover.roles.index("sand"),
            slope=(4, _STEEPEST_STONES),
            scale=(0.15, 1.5),
            stands=0.6,
            tint=tint,
            seed=3,
        )
    if planted:
        yield Scatter(
            "boulder",
            amount * 45,
            layer=planted,
            slope=(2 if cover.tree_line_m < highest_m else 17, _STEEPEST_STONES),
            scale=(0.35, 3),
            tint=tint,
            seed=2,
        )
