"""From the HDR image to the picture."""

import numpy as np

from hexterra.gpu.blocks import Block, Blocks, Define, Sampler
from hexterra.gpu.drawing import draw_fullscreen
from hexterra.gpu.textures import read, target
from hexterra.materials.color import linear_from_srgb
from hexterra.rendering.feature import FrameState
from hexterra.rendering.gbuffer import GBuffer, OutputBlock
from hexterra.rendering.lighting.daylight import ExposureBlock


class PictureBlock(Block):
    """The image that a post-processing pass reads."""

    SAMPLES: Define = 1  # Its pixels along each side of one that is written.
    picture: Sampler


def tonemap(gbuffer: GBuffer, blocks: Blocks) -> None:
    """Fill `gbuffer.picture` from `gbuffer.hdr`."""
    blocks = blocks.plus(PictureBlock(picture=gbuffer.hdr))
    draw_fullscreen(gbuffer.target(gbuffer.picture), "post/tonemap.frag", blocks)


def read_linear(frame: FrameState, size: tuple[int, int]) -> np.ndarray:
    """The exposed light that the tone curve is given, with its samples averaged down to a (width, height)."""
    if frame.blocks[OutputBlock].HDR:
        light = read(target(frame.gbuffer.hdr), 3, "float32") * frame.blocks[ExposureBlock].exposure_gain
    else:  # A debug view has no tone curve.
        light = linear_from_srgb(read(target(frame.gbuffer.picture), 3, "float32"))
    samples = len(light) // size[1]
    return light.reshape(size[1], samples, size[0], samples, 3).mean(axis=(1, 3), dtype=np.float32)
