"""The G-buffer, the images that are shaded from it, and the pass that shades one kind of pixel.

| Image   | Format  | Holds                                                              |
|---------|---------|--------------------------------------------------------------------|
| depth   | R32F    | Metres along the view axis, or `SKY_DEPTH_M`                       |
| surface | RGBA8   | The `Kind`, and three bytes for the shader of that kind            |
| normal  | RGBA32F | Models only: see shaders/models/normals.glsl                       |
| color   | RGBA8   | Objects only: the square root of the albedo, and one more byte     |
| numbers | R32UI   | Objects only: each one's number                                    |
"""

from enum import IntEnum
from functools import cache, cached_property

import numpy as np

from hexterra.gpu.blocks import Block, Blocks, Define, Float, Sampler, UintSampler, glsl_enum
from hexterra.gpu.drawing import draw_fullscreen
from hexterra.gpu.fences import flush
from hexterra.gpu.llvmpipe import profile
from hexterra.gpu.textures import (
    Target,
    Texture,
    blank_texture,
    clear,
    depth_buffer,
    read,
    read_texture,
    scissored,
    target,
)

SKY_DEPTH_M = 1e30  # OpenGL does not promise to store an infinity.


@glsl_enum
class Kind(IntEnum):
    """What the geometry pass found at a pixel."""

    FAR_GROUND = 1  # Too far off for any material's texture to show.
    NEAR_GROUND = 2
    WALL = 3
    WATER = 4
    SCATTER = 7  # This and the models are objects, which have numbers.
    MODEL = 8  # And one more for each further material.
    SKY = 255


class GBufferBlock(Block):
    gbuffer_depth: Sampler
    gbuffer_surface: Sampler


class ModelGBufferBlock(Block):
    gbuffer_normal: Sampler
    gbuffer_color: Sampler


class ObjectGBufferBlock(Block):
    object_colors: Sampler
    object_numbers: UintSampler


class KindBlock(Block):
    shaded_kind: Float


class OutputBlock(Block):
    SHOW: Define
    HDR: Define  # Write linear light, and leave tone mapping to a later pass.
    WITH_DATA: Define  # Write normals and labels too.
    sky_opacity: Float


class GBuffer:
    """The images for one (width, height). Those that a frame does not need are never made.

    Attributes:
        kinds: Those other than the sky that it may hold. A feature adds its own when it is made.
        needs_surface: Set by a feature that adds its kind only once it draws, or whose shader reads the
            surface image's other bytes.
        geometry: What the geometry pass draws into.
    """

    def __init__(self, size: tuple[int, int]) -> None:
        self.size = size
        self.depth_test = depth_buffer(size)
        self.block = GBufferBlock(
            gbuffer_depth=blank_texture(size, 1, "float32"), gbuffer_surface=blank_texture(size, 4, "uint8")
        )
        depths, surfaces = self.block.gbuffer_depth, self.block.gbuffer_surface
        self._both = target(depths, surfaces, depth=self.depth_test)
        self._depths = target(depths, depth=self.depth_test)
        self._surfaces, self._depth_test_only = target(surfaces), target(depth=self.depth_test)
        self.geometry = self._both
        self.picture = blank_texture(size, 4, "uint8", bilinear=True)
        self.kinds: set[int] = set()
        self.needs_surface, self._sky_rows = False, range(size[1])
        self._targets: dict[tuple[Texture, ...], Target] = {}

    @cached_property
    def model_block(self) -> ModelGBufferBlock:
        """What only models write."""
        return ModelGBufferBlock(
            gbuffer_normal=blank_texture(self.size, 4, "float32"),
            gbuffer_color=self.colors,
        )

    @cached_property
    def colors(self) -> Texture:
        """The albedo of models and scattered objects."""
        return blank_texture(self.size, 4, "uint8")

    @cached_property
    def numbers(self) -> Texture:
        """Their numbers."""
        return blank_texture(self.size, 1, "uint32")

    def object_block(self, *, numbers: bool) -> ObjectGBufferBlock:
        """What scattered objects write."""
        return ObjectGBufferBlock(object_colors=self.colors, object_numbers=self.numbers if numbers else None)

    def object_geometry(self, *, numbers: bool) -> Target:
        """`geometry`, with those images as well."""
        return self._geometry_with(self.colors, numbers=numbers)

    def model_geometry(self, *, numbers: bool) -> Target:
        """`geometry`, with the images that models write as well."""
        return self._geometry_with(self.model_block.gbuffer_normal, self.colors, numbers=numbers)

    def _geometry_with(self, *extra: Texture, numbers: bool) -> Target:
        images = (
            self.block.gbuffer_depth,
            self.block.gbuffer_surface,
            *extra,
            *([self.numbers] if numbers else []),
        )
        if images not in self._targets:
            self._targets[images] = target(*images, depth=self.depth_test)
        return self._targets[images]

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
        """Draws into some of this G-buffer's own images. Its depth test is read, and left as it is."""
        if images not in self._targets:
            self._targets[images] = target(*images, depth=self.depth_test)
            self._targets[images].depth_mask = False
        return self._targets[images]

    def clear(self) -> None:
        """Make every pixel sky. The driver can get on with that while the features are made."""
        clear(self._depths, SKY_DEPTH_M)
        self.kinds.clear()
        self.needs_surface, self._sky_rows = False, range(self.size[1])
        flush()

    def start_geometry(self) -> None:
        """With the features made, leave the surface image out if the depth alone tells all."""
        self.geometry = self._depths
        if len(self.kinds) > 1 or self.needs_surface or not profile().DEPTH_MASKS:
            clear(self._surfaces, Kind.SKY / 255)
            self.geometry = self._both

    def classify(self, blocks: Blocks) -> None:
        """Get ready for `shade`. It spoils the depth test for any further geometry."""
        if profile().DEPTH_MASKS and len(self.kinds) > 1:
            draw_fullscreen(self._depth_test_only, "common/classify.frag", blocks, depth_test="1")

    def find_sky(self, depth: np.ndarray) -> None:
        """From the final depths, note which rows show any sky, so that its passes can skip the others."""
        rows = np.flatnonzero(depth.max(axis=1) == np.inf).tolist()
        self._sky_rows = range(rows[0], rows[-1] + 1) if rows else range(0)

    def shade(
        self,
        kind: int,
        fragment: str,
        blocks: Blocks,
        where: np.ndarray | None = None,
        *,
        rows: range | None = None,
    ) -> None:
        """Run a shading pass on the pixels of one kind, into the images that the `OutputBlock` asks for.

        Args:
            where, rows: Confine it to these blocks of pixels, and to these rows.
        """
        rows = rows or range(self.size[1])
        if kind == Kind.SKY:
            rows = range(max(rows.start, self._sky_rows.start), min(rows.stop, self._sky_rows.stop))
        if not rows:
            return
        output = blocks[OutputBlock]
        images = [self.hdr if output.HDR else self.picture]
        if output.WITH_DATA:
            images.append(self.data)
        depth_test, depth = "==", kind / 256
        if len(self.kinds) <= 1:  # The geometry's own depth then tells the sky from the rest.
            depth_test, depth = "<=" if kind == Kind.SKY else ">", 1.0
        with scissored(self.target(*images), (0, rows.start, self.size[0], len(rows))) as canvas:
            draw_fullscreen(
                canvas,
                fragment,
                blocks.plus(_kind_block(kind)),
                vertex="lighting/shade.vert",
                depth_test=depth_test if profile().DEPTH_MASKS else None,
                depth=depth,
                where=where,
            )

    def read_numbers(self) -> np.ndarray:
        """The number of the object at each pixel, or 0."""
        if max(self.kinds, default=0) < Kind.SCATTER:
            return np.zeros(self.size[::-1], np.uint32)
        kinds = read(self._surfaces, 1, "uint8")
        is_object = (kinds >= Kind.SCATTER) & (kinds != Kind.SKY)
        return (read(target(self.numbers), 1, "uint32") * is_object)[..., 0]

    def read_depth(self) -> np.ndarray:
        """Metres along the view axis, and inf for the sky."""
        depth = read_texture(self.block.gbuffer_depth, "float32")[..., 0]
        np.copyto(depth, np.inf, where=depth >= 0.5 * SKY_DEPTH_M)
        return depth


@cache
def _kind_block(kind: int) -> KindBlock:
    return KindBlock(shaded_kind=kind)
