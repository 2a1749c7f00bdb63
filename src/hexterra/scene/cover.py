"""What a scene's ready-made layers stand for."""

from dataclasses import dataclass
from typing import Literal

Style = Literal[
    "ice",
    "tundra",
    "boreal",
    "temperate",
    "mediterranean",
    "steppe",
    "savanna",
    "desert",
    "rainforest",
    "alpine",
    "regolith",
    "plain",
]
Role = Literal["vegetated", "gravel", "sand", "salt", "scree", "rock", "snow", "clay"]


@dataclass(frozen=True, slots=True)
class Cover:
    """The ground cover that a style gave a scene.

    Attributes:
        style: The one that was asked for, or else the zone that covers most of the land.
        zones: For each layer, the zone whose ground it is. Meadow and scree above the trees are "alpine".
        roles: For each layer, what kind of ground it is. "gravel" is the bare floor of a desert or a planet.
        tree_line_m: The true elevation above which no tree grows. It may be infinite.
    """

    style: Style
    zones: tuple[Style, ...]
    roles: tuple[Role, ...]
    tree_line_m: float

    @property
    def is_natural(self) -> bool:
        """Whether scenery may be invented."""
        return self.style != "plain"
