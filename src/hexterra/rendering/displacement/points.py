"""Run a shader at many places on the drawn ground, and read back what it finds."""

import math
from dataclasses import dataclass, field

import numpy as np

from hexterra.gpu.blocks import Block, Blocks, Sampler, UintSampler
from hexterra.gpu.device import collect_garbage
from hexterra.gpu.drawing import draw_fullscreen
from hexterra.gpu.textures import blank_texture, read, target, texture_from
from hexterra.rendering.displacement.amplitudes import Displacement, displacement_blocks
from hexterra.rendering.materials.canopy import CanopyBlock
from hexterra.rendering.materials.material import material_key
from hexterra.rendering.resources import Resources
from hexterra.rendering.terrain.grid import grid_block
from hexterra.rendering.terrain.tiles import TILE_SHIFT, TileAtlas
from hexterra.scene.scene import Scene
from hexterra.terrain.grids import spans
from hexterra.terrain.terrain import Terrain

HEIGHT_SHADER = "displacement/point_height.frag"

_ACROSS, _AT_ONCE = 512, 2**18
_TILES_AT_ONCE = 64  # Each is read once, so the atlas need not grow for them.


class PointBlock(Block):
    point_cells: UintSampler  # Each place's cell, and the offset of the tile that holds it.
    point_fractions: Sampler  # Where in the cell it lies.


@dataclass(frozen=True, slots=True)
class GroundSampler:
    """Two are equal if they find the same ground.

    Attributes:
        content: Changes whenever the ground does.
    """

    terrain: Terrain
    atlas: TileAtlas
    content: tuple[object, ...]
    blocks: Blocks = field(compare=False)

    @classmethod
    def of(cls, scene: Scene, resources: Resources, atlas: TileAtlas) -> "GroundSampler":
        """It leaves the stones out, unless `sample` is given their blocks."""
        ground = displacement_blocks(scene, Displacement.of(scene), resources)
        blocks = [
            resources.get(grid_block, scene.terrain, False, 0),
            *(block for block in ground if not isinstance(block, CanopyBlock)),
        ]
        return cls(scene.terrain, atlas, material_key(scene, blocks), Blocks(*blocks))

    def sample(self, fragment: str, x: np.ndarray, y: np.ndarray, *more: Block) -> np.ndarray:
        """(N, 4) what a fragment stage writes for these world places, which lie on the terrain."""
        posts, last = np.column_stack(self.terrain.post_at(x, y)), np.array(self.terrain.shape[::-1]) - 1
        cells, blocks = np.clip(np.floor(posts), 0, last - 1).astype(int), self.blocks.plus(*more)
        tiles = np.insert(cells[:, ::-1] >> TILE_SHIFT, 0, 0, axis=1)
        found = np.empty((len(posts), 4), np.float32)
        for chosen, offsets in self.atlas.load_in_turns(tiles, blocks, _TILES_AT_ONCE):
            for start, stop in spans(len(chosen), _AT_ONCE):
                collect_garbage()  # Or the textures of every batch would last until the frame is done.
                part = chosen[start:stop]
                places = np.hstack([cells[part], offsets[start:stop]])
                found[part] = _run(fragment, blocks, places, posts[part] - cells[part])
        return found


def _run(fragment: str, blocks: Blocks, places: np.ndarray, fractions: np.ndarray) -> np.ndarray:
    shape = math.ceil(len(places) / _ACROSS), min(len(places), _ACROSS)
    block = PointBlock(
        point_cells=texture_from(np.resize(places.astype(np.uint32), (*shape, 4)), bilinear=False),
        point_fractions=texture_from(np.resize(fractions.astype(np.float32), (*shape, 2))),
    )
    results = target(blank_texture(shape[::-1], 4, "float32"))
    draw_fullscreen(results, fragment, blocks.plus(block))
    return read(results, 4, "float32").reshape(-1, 4)[: len(places)]
