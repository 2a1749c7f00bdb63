"""From the HDR image to the picture."""

from hexterra.gpu.blocks import Block, Blocks, Define, Sampler
from hexterra.gpu.drawing import draw_fullscreen
from hexterra.rendering.gbuffer import GBuffer


class PictureBlock(Block):
    """The image that a post-processing pass reads."""

    SAMPLES: Define = 1  # Its pixels along each side of one that is written.
    picture: Sampler


def tonemap(gbuffer: GBuffer, blocks: Blocks) -> None:
    """Fill `gbuffer.picture` from `gbuffer.hdr`."""
    blocks = blocks.plus(PictureBlock(picture=gbuffer.hdr))
    draw_fullscreen(gbuffer.target(gbuffer.picture), "post/tonemap.frag", blocks)
