"""Where the terrain's posts lie, as shaders/terrain/grid.glsl reads it."""

import numpy as np

from hexterra.gpu.blocks import Block, Define, Float, IVec2, Vec2
from hexterra.rendering.view import View
from hexterra.terrain.terrain import Terrain


class GridBlock(Block):
    HOLES: Define
    BLOCK: Define  # Whether walls close the sides.
    last_post: IVec2
    cell_m: Vec2  # World x and y of a step along columns and rows, so y is negative.
    exaggeration: Float
    half_size_m: Vec2
    block_floor_z: Float
    block_height_m: Float


class GridViewBlock(Block):
    eye_cell: IVec2
    eye_in_cell: Vec2
    posts_per_px: Float  # 1, unless the tiles for that would not fit.


def grid_block(terrain: Terrain, block: bool, floor_z: float) -> GridBlock:
    """`floor_z` is the underside of the block."""
    return GridBlock(
        HOLES=bool(terrain.pyramid.missing),
        BLOCK=block,
        last_post=(terrain.shape[1] - 1, terrain.shape[0] - 1),
        cell_m=(terrain.cell_size[0], -terrain.cell_size[1]),
        exaggeration=terrain.exaggeration,
        half_size_m=np.array(terrain.size) / 2,
        block_floor_z=floor_z,
        block_height_m=terrain.height_range[1] - floor_z,
    )


def grid_view_block(terrain: Terrain, view: View, posts_per_px: float) -> GridViewBlock:
    """The eye's place among the posts, split while it is float64."""
    cell, in_cell = np.divmod(terrain.post_at(view.eye[0], view.eye[1]), 1)
    return GridViewBlock(
        eye_cell=np.clip(cell, -(2**30), 2**30), eye_in_cell=in_cell, posts_per_px=posts_per_px
    )
