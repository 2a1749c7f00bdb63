"""Screen-space reflections: a reduced copy of the shaded picture, and rays that are traced through it.

A picture that is drawn in parts mirrors a smaller drawing of the whole, so that the parts agree.
"""

import math
from dataclasses import replace

from hexterra.gpu.blocks import Block, Blocks, Define, Int, IVec2, Mat4, Sampler
from hexterra.gpu.drawing import draw_fullscreen
from hexterra.gpu.textures import Rectangle, Target, blank_texture, clear, scissored, target
from hexterra.rendering.feature import FrameState
from hexterra.rendering.view import View

_TRACE_PIXELS = 4  # One ray is traced for each block of this side.
_WHOLE_SIDE = 2560


class MirrorBlock(Block):
    mirror_land: Sampler  # The radiance of all but the sky, times its share of the texel; and that share.
    mirror_depths: Sampler  # Negative for water and the sky.
    mirror_clip_from_eye: Mat4
    mirror_samples: Int  # Of the picture, along a texel's side.


class TraceBlock(Block):
    TRACE_PIXELS: Define = _TRACE_PIXELS
    MIRRORED: Define  # Whether rays are traced through the picture, and not only through the coarse map.
    trace_offset: IVec2  # Aligns the blocks with the whole picture.
    # The ray's progress times its weight; that weight; the same if it met land, or else 0; and 1 for water.
    traced_hits: Sampler
    traced_far_shore: Sampler  # As `reflected_far_shore`, times the share that the picture could not give.


class ReflectionBlock(Block):
    REFLECTIONS: Define


def reduced_view(whole: View, supersample: int) -> View:
    """The view in which a picture that is drawn in parts is drawn for its mirror."""
    scale = min(max(supersample / 2, 0.5), _WHOLE_SIDE / max(whole.size))
    width, height = (max(round(side * scale), 1) for side in whole.size)
    scales = width / whole.size[0], height / whole.size[1]
    return replace(
        whole,
        size=(width, height),
        focal=whole.focal * scales,
        centre=whole.centre * scales,
        pixels_per_m=whole.pixels_per_m * min(scale, 1),
    )


def trace_reflections(frame: FrameState, blocks: Blocks, bounds: Rectangle, *, is_speck: bool) -> list[Block]:
    """The blocks that shade reflections within `bounds`. All but the water must be shaded already.

    Args:
        is_speck: Whether the water covers too few pixels to be worth a mirror.
    """
    view, settings = frame.view, frame.settings
    mirror = settings.mirror
    if mirror is None and not (view.orthographic or is_speck):
        samples = 1 if settings.supersample == 1 and not settings.is_flight else 2
        reduced = frame.resources.get(_mirror_target, tuple(math.ceil(side / samples) for side in view.size))
        land, depths = reduced.color_attachments
        # The last texel may reach past the picture.
        padded = replace(view, size=(land.width * samples, land.height * samples))
        mirror = MirrorBlock(
            mirror_land=land,
            mirror_depths=depths,
            mirror_clip_from_eye=padded.clip_from_eye,
            mirror_samples=samples,
        )
        draw_fullscreen(reduced, "water/mirror.frag", blocks.plus(mirror))
        frame.blocks.add(mirror)

    traced = frame.resources.get(_trace_target, tuple(side // _TRACE_PIXELS + 2 for side in view.size))
    hits, far_shore = traced.color_attachments
    offset = [corner % _TRACE_PIXELS for corner in view.corner]
    result = [
        TraceBlock(
            MIRRORED=mirror is not None, trace_offset=offset, traced_hits=hits, traced_far_shore=far_shore
        ),
        *filter(None, [mirror]),
    ]
    left, top, width, height = (pixels // _TRACE_PIXELS for pixels in bounds)
    clear(traced)
    with scissored(traced, (max(left - 1, 0), max(top - 1, 0), width + 5, height + 5)):
        draw_fullscreen(traced, "water/trace.frag", blocks.plus(*result), vertex="lighting/shade.vert")
    return [*result, ReflectionBlock(REFLECTIONS=True)]


def _mirror_target(size: tuple[int, int]) -> Target:
    return target(blank_texture(size, 4, "float16", bilinear=True), blank_texture(size, 1, "float32"))


def _trace_target(size: tuple[int, int]) -> Target:
    return target(
        blank_texture(size, 4, "float32", bilinear=True), blank_texture(size, 4, "float16", bilinear=True)
    )
