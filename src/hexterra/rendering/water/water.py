"""Water as a feature. It is drawn after all that is solid, whose depths and colours it reads.

| Pass       | What it does                                                                         |
|------------|--------------------------------------------------------------------------------------|
| candidates | Meets each ray with the sea's plane and the other bodies' quads                      |
| shoreline  | Keeps those that are over lower ground, and puts their depth in the G-buffer         |
| hide_bed   | Spares the ground under opaque water from being shaded                               |
| shade      | Adds the water to the picture, with the bed that shows through and the reflections   |

Under clear water the G-buffer keeps its kind, so the ground below the surface is shaded as usual.
"""

from enum import IntEnum
from functools import cached_property

import numpy as np

from hexterra.gpu.blocks import Block, Blocks, Define, Sampler, glsl_enum
from hexterra.gpu.drawing import draw_fullscreen, draw_strips
from hexterra.gpu.llvmpipe import profile
from hexterra.gpu.textures import (
    Target,
    Texture,
    blank_texture,
    clear,
    copy,
    depth_buffer,
    read,
    scissored,
    target,
)
from hexterra.rendering.feature import Feature, FrameState
from hexterra.rendering.gbuffer import Kind, OutputBlock
from hexterra.rendering.settings import Show
from hexterra.rendering.water.banks import draw_banks
from hexterra.rendering.water.culling import water_in_view
from hexterra.rendering.water.far_shore import far_shore_block
from hexterra.rendering.water.reflections import trace_reflections
from hexterra.scene.scene import Scene

_LARGE_SHARE = 0.15  # Of the picture. Less water is not worth a kind of its own in the G-buffer.
_SPECK_SHARE = 5e-5  # In a flight, less water reflects only a coarse map of the land.
_CANDIDATE_DEPTH = 0.75  # Above any that candidates.frag writes.


@glsl_enum
class WaterPixel(IntEnum):
    """What the shoreline pass found at a pixel."""

    NONE = 0
    CLEAR = 1
    OPAQUE = 2
    SIDE = 3
    WALL = 4  # Of the block, under a hole.


class CandidateBlock(Block):
    QUADS: Define


class CandidateImageBlock(Block):
    # The depth, which is negative on a cut side; and the G-buffer's depth behind it.
    water_candidates: Sampler


class WaterImageBlock(Block):
    # The `WaterPixel`; and the bed's true depth, or on a side the point's own. An estimate is negative.
    water_pixels: Sampler


class ShadedPictureBlock(Block):
    shaded_picture: Sampler


_QUADS = CandidateBlock(QUADS=True)


class WaterImages:
    """The water's own images for one (width, height). Their depth buffer marks the candidates."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.size, self.depth_test = size, depth_buffer(size)
        self.candidates, self.pixels = blank_texture(size, 2, "float32"), blank_texture(size, 2, "float16")
        self.blocks = (
            CandidateImageBlock(water_candidates=self.candidates),
            WaterImageBlock(water_pixels=self.pixels),
        )
        self.candidate_target = target(self.candidates, depth=self.depth_test)
        self.cleared = target(self.pixels, depth=self.depth_test)

    def on_candidates(self, *images: Texture) -> Target:
        """Draws into these, and leaves the depth buffer as it is."""
        masked = target(*images, depth=self.depth_test)
        masked.depth_mask = False
        return masked

    @cached_property
    def shaded(self) -> Texture:
        """For a copy of the picture."""
        return blank_texture(self.size, 4, "uint8")

    @cached_property
    def shaded_hdr(self) -> Texture:
        """For a copy of the image in linear light."""
        return blank_texture(self.size, 4, "float16")


class WaterBodies(Feature):
    """Water that is out of view costs nothing."""

    @staticmethod
    def is_in(scene: Scene) -> bool:
        return scene.water_surface is not None

    def __init__(self, frame: FrameState) -> None:
        super().__init__(frame)
        self._seen = water_in_view(frame.scene, frame.view, frame.settings, frame.resources)
        if self._seen is None:
            return
        self._images = frame.resources.get(WaterImages, frame.view.size)
        self._blocks = *self._seen.blocks, *self._images.blocks
        frame.blocks.add(*self._images.blocks)  # The clouds find their reflection by these.
        is_large = np.prod(self._seen.bounds[2:]) > _LARGE_SHARE * np.prod(frame.view.size)
        self._hides_bed = frame.scene.block or is_large
        if self._hides_bed:
            frame.gbuffer.kinds.add(Kind.WATER)

    def draw_geometry(self) -> None:
        if self._seen is None:
            return
        images = self._images
        blocks = self.frame.blocks.plus(*self._blocks)
        gbuffer = self.frame.gbuffer.block
        draw_banks(self.frame, self._seen.surface)
        clear(images.cleared)
        if self._seen.has_plane:
            with scissored(images.candidate_target, self._seen.bounds) as canvas:
                draw_fullscreen(canvas, "water/candidates.frag", blocks, depth_test="<")
        if len(self._seen.quads):
            stages = "water/quad.vert", "water/candidates.frag"
            draw_strips(
                images.candidate_target, stages, blocks.plus(_QUADS), self._seen.quads, depth_test="<"
            )
        self._draw("water/shoreline.frag", blocks, gbuffer.gbuffer_depth, images.pixels)
        if self._hides_bed:
            self._draw("water/hide_bed.frag", blocks, gbuffer.gbuffer_surface)

    def prepare_lighting(self) -> None:
        """In a flight, count the pixels of far lakes, which are mostly hidden."""
        self._is_speck = False
        if self._seen and not self._hides_bed and self.frame.settings.is_flight and profile().FEW_PIXELS:
            pixels = read(self._images.cleared, 2, "float16", bounds=self._seen.bounds)[..., 0]
            self._is_speck = bool(np.count_nonzero(pixels) < _SPECK_SHARE * np.prod(self.frame.view.size))
            if not pixels.any():
                self._seen = None

    def shade(self) -> None:
        if self._seen is None:
            return
        frame, gbuffer, output = self.frame, self.frame.gbuffer, self.frame.blocks[OutputBlock]
        picture, blocks = gbuffer.hdr if output.HDR else gbuffer.picture, frame.blocks.plus(*self._blocks)
        if output.SHOW == Show.SHADED:
            copy(picture, shaded := self._images.shaded_hdr if output.HDR else self._images.shaded)
            blocks.add(
                ShadedPictureBlock(shaded_picture=shaded), far_shore_block(frame.scene, frame.resources)
            )
            blocks.add(*trace_reflections(frame, blocks, self._seen.bounds, is_speck=self._is_speck))
        data = [gbuffer.data] if output.WITH_DATA else []
        self._draw("water/shade.frag", blocks, picture, *data, vertex="lighting/shade.vert")

    def _draw(
        self, fragment: str, blocks: Blocks, *images: Texture, vertex: str = "common/fullscreen.vert"
    ) -> None:
        """Run a pass on the candidates."""
        assert self._seen is not None
        with scissored(self._images.on_candidates(*images), self._seen.bounds) as masked:
            draw_fullscreen(masked, fragment, blocks, vertex=vertex, depth_test=">", depth=_CANDIDATE_DEPTH)
