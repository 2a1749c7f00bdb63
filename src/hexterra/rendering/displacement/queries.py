"""The displacement at any place, for `Scene.height_at`. It exists in GLSL alone, so the device is asked."""

import numpy as np

from hexterra.gpu.device import run
from hexterra.rendering.displacement.amplitudes import Displacement, stone_blocks
from hexterra.rendering.displacement.points import HEIGHT_SHADER, GroundSampler
from hexterra.rendering.resources import QUERY_RESOURCES
from hexterra.rendering.terrain.tiles import QUERY_TILES, TileAtlas
from hexterra.scene.scene import Scene


def displacement_at(scene: Scene, x: np.ndarray, y: np.ndarray, *, stones: bool) -> np.ndarray:
    """World metres above the measured surface, at N places that lie on the terrain."""
    displacement, resources, terrain = Displacement.of(scene), QUERY_RESOURCES, scene.terrain
    if displacement is None or not len(x):
        return np.zeros(len(x))

    def sample() -> np.ndarray:
        resources.next_frame()
        ground = GroundSampler.of(scene, resources, resources.get(TileAtlas, terrain, QUERY_TILES))
        more = stone_blocks(displacement, resources) if stones else []
        return ground.sample(HEIGHT_SHADER, x, y, *more)[:, 0]

    return run(sample)
