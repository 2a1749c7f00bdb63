"""A view of a block, whose walls hang below the patches on its border."""

from dataclasses import dataclass, fields

import numpy as np

from hexterra.rendering.view import View
from hexterra.scene.scene import Scene


@dataclass(frozen=True, kw_only=True)
class BlockView(View):
    """Keeps a patch whose wall is in the picture, even if its ground is not."""

    terrain_size: tuple[float, float]
    floor_z: float

    def sees(self, centres_m: np.ndarray, halves_m: np.ndarray) -> np.ndarray:
        reach_m = np.abs(centres_m + self.eye)[..., :2] + 1.001 * halves_m[..., :2]
        on_border = (2 * reach_m >= self.terrain_size).any(axis=-1, keepdims=True)
        drop_m = np.maximum(centres_m + self.eye - halves_m - self.floor_z, 0) * (0, 0, 1) * on_border
        return super().sees(centres_m - drop_m / 2, halves_m + drop_m / 2)


def with_walls(view: View, scene: Scene) -> View:
    """The view, made aware of the scene's walls if it has any."""
    if not scene.block:
        return view
    values = {field.name: getattr(view, field.name) for field in fields(view)}
    return BlockView(**values, terrain_size=scene.terrain.size, floor_z=scene.floor_z)
