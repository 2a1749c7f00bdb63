"""The walls of a block around voids and ragged edges, and the floor that shows through its voids."""

import numpy as np

from hexterra.gpu.blocks import Block, Define, Sampler
from hexterra.gpu.drawing import draw_strips
from hexterra.gpu.textures import TextureSource
from hexterra.rendering.feature import Feature, FrameState
from hexterra.scene.scene import Scene
from hexterra.terrain.outline import Outline
from hexterra.terrain.terrain import Terrain
from hexterra.terrain.water.sheet import Sheet
from hexterra.terrain.water.surface import WaterSurface

_QUAD = np.dtype([("quad_start", "f4", 3), ("quad_end", "f4", 3), ("quad_normal", "f4", 3)])
"""The attributes of shaders/terrain/hole_wall.vert."""


class BaseBlock(Block):
    RAGGED_BASE: Define  # Whether the block's underside is other than the terrain's rectangle.
    base_distance_map: Sampler  # From the underside, in shares of the terrain's half width.


class HoleWalls(Feature):
    """They are shaded with the block's straight walls, which the ground draws."""

    def __init__(self, frame: FrameState) -> None:
        super().__init__(frame)
        water = frame.scene.water_surface
        self._quads, base = frame.resources.get(
            hole_walls, frame.scene.terrain, water.sheets if water else ()
        )
        if has_own_base(frame.scene):
            frame.blocks.add(base)

    @staticmethod
    def is_in(scene: Scene) -> bool:
        return scene.block and bool(scene.terrain.pyramid.missing)

    def draw_geometry(self) -> None:
        frame = self.frame
        if len(self._quads) and not frame.view.is_map:  # In a map, holes stay empty.
            stages = ("terrain/hole_wall.vert", "terrain/hole_wall.frag")
            draw_strips(frame.gbuffer.geometry, stages, frame.blocks, self._quads, depth_test="<")


def has_own_base(scene: Scene) -> bool:
    """Whether the block's underside follows the data's outline. A flood fills the rest of the rectangle."""
    return not scene.water_surface or scene.water_surface.level_m == -np.inf


def hole_walls(terrain: Terrain, sheets: tuple[Sheet, ...] = ()) -> tuple[np.ndarray, BaseBlock]:
    """A `_QUAD` for each piece of wall and of floor, and the block for their shadow and the water's."""
    outline = Outline.of(terrain)
    (ends, normals), strips = outline.edges(), outline.base_strips()
    quads = np.zeros(len(ends) + len(strips), _QUAD)
    walls, floor = quads[: len(ends)], quads[len(ends) :]
    walls["quad_start"], walls["quad_end"], walls["quad_normal"][:, :2] = ends[:, 0], ends[:, 1], normals
    floor["quad_start"][:, :2], floor["quad_end"][:, :2] = strips[:, :2], strips[:, 2:]
    floor["quad_normal"][:, 2] = 1
    water = WaterSurface(terrain, -np.inf, sheets)
    distances = TextureSource(lambda: outline.distances_m(water)[..., None] / np.float32(terrain.size[0] / 2))
    return quads, BaseBlock(RAGGED_BASE=not outline.base.all(), base_distance_map=distances)
