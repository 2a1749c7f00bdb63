"""Average a picture's samples or, with one for each pixel, smooth its silhouettes."""

import math

import numpy as np

from hexterra.gpu.blocks import Block, Blocks, Define
from hexterra.gpu.drawing import block_counts, draw_fullscreen
from hexterra.gpu.llvmpipe import profile
from hexterra.gpu.textures import Target, Texture, blank_texture, copy, read_texture, target
from hexterra.rendering.feature import FrameState
from hexterra.rendering.gbuffer import GBuffer
from hexterra.rendering.post.tone_mapping import PictureBlock

_MOST_LISTED = 0.45  # With more than this share of the blocks, as in a forest, one full pass is quicker.
_FEW_ENOUGH_PX = 160**2  # In a picture this small, one full pass is quicker too.


class SilhouetteBlock(Block):
    AMONG_PLANTS: Define


def resolve_samples(samples: GBuffer, gbuffer: GBuffer) -> Texture:
    """The picture of `samples`, averaged down to the size of `gbuffer`."""
    picture = PictureBlock(picture=samples.picture, SAMPLES=samples.size[0] // gbuffer.size[0])
    draw_fullscreen(gbuffer.target(gbuffer.antialiased), "post/resolve.frag", Blocks(picture))
    return gbuffer.antialiased


def mark_silhouettes(frame: FrameState) -> Texture | None:
    """An image of which blocks of pixels to smooth. None for all, which is quickest on a GPU."""
    if not profile().FEW_PIXELS or math.prod(frame.view.size) <= _FEW_ENOUGH_PX:
        return None
    marks, canvas = frame.resources.get(_marks, frame.view.size)
    draw_fullscreen(canvas, "post/find_silhouettes.frag", frame.blocks)
    return marks


def smooth_silhouettes(frame: FrameState, marks: Texture | None) -> Texture:
    """The picture, blended only where the depth jumps."""
    gbuffer, where = frame.gbuffer, None
    if marks and _is_sparse(marked := read_texture(marks, "uint8")[..., 0] > 0):
        where = marked
        copy(gbuffer.picture, gbuffer.antialiased)
    blocks = frame.blocks.plus(PictureBlock(picture=gbuffer.picture))
    draw_fullscreen(gbuffer.target(gbuffer.antialiased), "post/smooth_silhouettes.frag", blocks, where=where)
    return gbuffer.antialiased


def _is_sparse(marked: np.ndarray) -> bool:
    return bool(np.count_nonzero(marked) < _MOST_LISTED * marked.size)


def _marks(size: tuple[int, int]) -> tuple[Texture, Target]:
    marks = blank_texture(block_counts(size), 1, "uint8")
    return marks, target(marks)
