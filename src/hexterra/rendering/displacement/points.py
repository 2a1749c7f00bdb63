"""Run a shader at many places on the drawn ground, and read back what it finds."""

import math

import numpy as np

from hexterra.gpu.blocks import Block, Blocks, Sampler, UintSampler
from hexterra.gpu.drawing import draw_fullscreen
from hexterra.gpu.textures import blank_texture, read, target, texture_from
from hexterra.rendering.terrain.tiles import TILE_SHIFT, TileAtlas
from hexterra.terrain.grids import spans
from hexterra.terrain.terrain import Terrain

_ACROSS, _AT_ONCE = 512, 2**18
_TILES_AT_ONCE = 64  # Each is read once, so the atlas need not grow for them.


class PointBlock(Block):
    point_cells: UintSampler  # Each place's cell, and the offset of the tile that holds it.
    point_fractions: Sampler  # Where in the cell it lies.


def sample_points(
    fragment: str, terrain: Terrain, x: np.ndarray, y: np.ndarray, atlas: TileAtlas, blocks: Blocks
) -> np.ndarray:
    """(N, 4) what a fragment stage writes for these world places, which lie on the terrain."""
    posts, last = np.column_stack(terrain.post_at(x, y)), np.array(terrain.shape[::-1]) - 1
    cells, found = np.clip(np.floor(posts), 0, last - 1).astype(int), np.empty((len(posts), 4), np.float32)
    tiles = np.insert(cells[:, ::-1] >> TILE_SHIFT, 0, 0, axis=1)
    for chosen, offsets in atlas.load_in_turns(tiles, blocks, _TILES_AT_ONCE):
        for start, stop in spans(len(chosen), _AT_ONCE):
            part = chosen[start:stop]
            shape = math.ceil(len(part) / _ACROSS), min(len(part), _ACROSS)
            places = np.resize(np.hstack([cells[part], offsets[start:stop]]).astype(np.uint32), (*shape, 4))
            fractions = np.resize((posts[part] - cells[part]).astype(np.float32), (*shape, 2))
            block = PointBlock(
                point_cells=texture_from(places, bilinear=False), point_fractions=texture_from(fractions)
            )
            results = target(blank_texture(shape[::-1], 4, "float32"))
            draw_fullscreen(results, fragment, blocks.plus(block))
            found[part] = read(results, 4, "float32").reshape(-1, 4)[: len(part)]
    return found
