"""The G-buffer, the images that are shaded from it, and the pass that shades one kind of pixel.

| Image   | Format  | Holds                                                              |
|---------|---------|--------------------------------------------------------------------|
| depth   | R32F    | Metres along the view axis, or `SKY_DEPTH_M`                       |
| surface | RGBA8   | The `Kind`, and two bytes for the shader of that kind              |
| normal  | RGBA32F | Models only: the normal, and how far the surface may stand off it  |
| color   | RGBA8   | Models only: the square root of the albedo, and the roughness      |
"""

from enum import IntEnum
from functools import cache, cached_property

import numpy as np

from hexterra.gpu.blocks import Block, Blocks, Define, Float, Sampler, glsl_enum
from hexterra.gpu.drawing import draw_fullscreen
from hexterra.gpu.llvmpipe import profile
from hexterra.gpu.textures import Target, Texture, blank_texture, depth_buffer, read, target

SKY_DEPTH_M = 1e30  # OpenGL does not promise to store an infinity.


@glsl_enum
class Kind(IntEnum):
    """What the geometry pass found at a pixel."""

    FAR_GROUND = 1  # Too far off for any material's texture to show.
    NEAR_GROUND = 2
    WALL = 3
    WATER = 4
    MODEL = 8  # And one more for each further material.
    SKY = 255


class GBufferBlock(Block):
    gbuffer_depth: Sampler
    gbuffer_surface: Sampler


class ModelGBufferBlock(Block):
    gbuffer_normal: Sampler
    gbuffer_color: Sampler


class KindBlock(Block):
    shaded_kind: Float


class OutputBlock(Block):
    SHOW: Define
    HDR: Define  # Write linear light, and leave tone mapping to a later pass.
    WITH_DATA: Define  # Write normals and labels too.
    sky_opacity: Float


class GBuffer:
    """The images for one (width, height). Those that a frame does not need are never made."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.size = size
        self.depth_test = depth_buffer(size)
        self.block = GBufferBlock(
            gbuffer_depth=blank_texture(size, 1, "float32"), gbuffer_surface=blank_texture(size, 4, "uint8")
        )
        self.geometry = target(self.block.gbuffer_depth, self.block.gbuffer_surface, depth=self.depth_test)
        self.depth_test_only = target(depth=self.depth_test)
        self.picture = blank_texture(size, 4, "uint8", bilinear=True)
        self._targets: dict[tuple[Texture, ...], Target] = {}

    @cached_property
    def model_block(self) -> ModelGBufferBlock:
        """What only models write."""
        return ModelGBufferBlock(
            gbuffer_normal=blank_texture(self.size, 4, "float32"),
            gbuffer_color=blank_texture(self.size, 4, "uint8"),
        )

    @property
    def model_geometry(self) -> Target:
        """`geometry`, with those images as well."""
        extra = self.model_block.gbuffer_normal, self.model_block.gbuffer_color
        return self.target(self.block.gbuffer_depth, self.block.gbuffer_surface, *extra)

    @cached_property
    def hdr(self) -> Texture:
        """The shaded image in linear light."""
        return blank_texture(self.size, 4, "float16")

    @cached_property
    def data(self) -> Texture:
        """Each pixel's geometric normal and label."""
        return blank_texture(self.size, 4, "float32")

    @cached_property
    def antialiased(self) -> Texture:
        """The picture once its edges are smooth."""
        return blank_texture(self.size, 4, "uint8")

    def target(self, *images: Texture) -> Target:
        """Draws into some of this G-buffer's own images, with its depth test."""
        if images not in self._targets:
            self._targets[images] = target(*images, depth=self.depth_test)
        return self._targets[images]

    def clear(self) -> None:
        """Make every pixel sky. In the image of bytes, the value is clamped to `Kind.SKY`."""
        self.geometry.clear(SKY_DEPTH_M)

    def classify(self) -> None:
        """Get ready for `shade`. It spoils the depth test for any further geometry."""
        if profile().DEPTH_MASKS:
            draw_fullscreen(self.depth_test_only, "common/classify.frag", Blocks(self.block), depth_test="1")

    def shade(self, kind: int, fragment: str, blocks: Blocks) -> None:
        """Run a shading pass on the pixels of one kind, into the images that the `OutputBlock` asks for."""
        output = blocks[OutputBlock]
        images = [self.hdr if output.HDR else self.picture]
        if output.WITH_DATA:
            images.append(self.data)
        draw_fullscreen(
            self.target(*images),
            fragment,
            blocks.plus(_kind_block(kind)),
            vertex="lighting/shade.vert",
            depth_test="==" if profile().DEPTH_MASKS else None,
            depth=kind / 256,
        )

    def read_depth(self) -> np.ndarray:
        """Metres along the view axis, and inf for the sky."""
        depth = read(self.geometry, 1, "float32")[..., 0]
        np.putmask(depth, depth >= 0.5 * SKY_DEPTH_M, np.inf)
        return depth


@cache
def _kind_block(kind: int) -> KindBlock:
    return KindBlock(shaded_kind=kind)
