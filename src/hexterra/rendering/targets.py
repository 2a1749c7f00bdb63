"""The images that one frame's passes draw into."""

from enum import IntEnum
from functools import cached_property

from hexterra.gpu.textures import Target, Texture, blank_texture, depth_buffer, target


class Kind(IntEnum):
    """What the geometry pass found at a pixel. Its twin is shaders/surface_kinds.glsl."""

    SKY = 0
    FAR_GROUND = 1
    NEAR_GROUND = 2
    WALL = 3
    WATER = 4
    MODEL = 8  # And one more for each further material.

    def depth(self, further: int = 0) -> float:
        """What shaders/sort_pixels.frag puts in the depth buffer for this kind, or one further on."""
        return (self + further) / 32


class Targets:
    """The images for one (width, height)."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.size = size
        self._depth_test = depth_buffer(size)
        self.depths = blank_texture(size, 1, "float32")
        self.surfaces = blank_texture(size, 4, "uint8")
        self.picture = blank_texture(size, 4, "uint8", smooth=True)
        self.geometry = target(self.depths, self.surfaces, depth=self._depth_test)
        self.sorting = target(depth=self._depth_test)
        self.shaded = target(self.picture, depth=self._depth_test)
        self._surfaces_alone = target(self.surfaces)
        self.maps: dict[str, Target] = {}

    def keep_apart(self, shows: tuple[str, ...]) -> None:
        """Give each of these, and no other, a target of its own in `maps`."""
        self.maps = {
            show: self.maps.get(show) or target(blank_texture(self.size, 4, "uint8"), depth=self._depth_test)
            for show in shows
        }

    @cached_property
    def data(self) -> Target:
        """The normal and the layer, as floats."""
        return target(blank_texture(self.size, 4, "float32"), depth=self._depth_test)

    @cached_property
    def finished(self) -> Target:
        """The picture once its edges are smooth."""
        return target(blank_texture(self.size, 4, "uint8"), depth=self._depth_test)

    @cached_property
    def model_textures(self) -> dict[str, Texture]:
        """What only models write in the geometry pass."""
        return {
            "model_normals": blank_texture(self.size, 4, "float32"),
            "model_colors": blank_texture(self.size, 4, "uint8"),
        }

    @cached_property
    def models(self) -> Target:
        """`geometry`, with those as well."""
        return target(self.depths, self.surfaces, *self.model_textures.values(), depth=self._depth_test)

    @cached_property
    def model_shade(self) -> Target:
        """The shares of the sun and of the sky that models hide."""
        return target(blank_texture(self.size, 2, "uint8"))

    def clear(self) -> None:
        """Make every pixel sky, infinitely far away."""
        self.geometry.clear(float("inf"))
        self._surfaces_alone.clear()
