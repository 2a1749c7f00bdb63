"""The displacement at any place, for `Scene.height_at`. It exists in GLSL alone, so the device is asked."""

import numpy as np

from hexterra.gpu.blocks import Blocks
from hexterra.gpu.device import run
from hexterra.rendering.displacement.amplitudes import Displacement, displacement_blocks, stone_blocks
from hexterra.rendering.displacement.points import sample_points
from hexterra.rendering.resources import QUERY_RESOURCES
from hexterra.rendering.terrain.grid import grid_block
from hexterra.rendering.terrain.tiles import QUERY_TILES, TileAtlas
from hexterra.scene.scene import Scene


def displacement_at(scene: Scene, x: np.ndarray, y: np.ndarray, *, stones: bool) -> np.ndarray:
    """World metres above the measured surface, at N places that lie on the terrain."""
    displacement, resources, terrain = Displacement.of(scene), QUERY_RESOURCES, scene.terrain
    if displacement is None or not len(x):
        return np.zeros(len(x))

    def sample() -> np.ndarray:
        resources.next_frame()
        blocks = Blocks(
            resources.get(grid_block, terrain, False, 0), *displacement_blocks(scene, displacement, resources)
        )
        if stones:
            blocks.add(*stone_blocks(displacement, resources))
        atlas = resources.get(TileAtlas, terrain, QUERY_TILES)
        return sample_points("displacement/point_height.frag", terrain, x, y, atlas, blocks)[:, 0]

    return run(sample)
