"""The wet shore, as shaders/water/shore.glsl reads it."""

from hexterra.gpu.blocks import Block, Define, Float


class ShoreBlock(Block):
    SHORE: Define
    shore_level_m: Float


def shore_block(level_m: float) -> ShoreBlock:
    """For water at this elevation."""
    return ShoreBlock(SHORE=True, shore_level_m=level_m)
