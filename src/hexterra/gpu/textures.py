"""Textures and the targets that draw into them. Row 0 of an array is row 0 of its texture."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from itertools import chain
from typing import Any, TypeAlias

import moderngl
import numpy as np

from hexterra.errors import DeviceError
from hexterra.files.memory import return_freed_memory
from hexterra.gpu.device import context, device
from hexterra.gpu.fences import change_target, flush, wait_for_draws

Texture: TypeAlias = moderngl.Texture
Target: TypeAlias = moderngl.Framebuffer
Rectangle = tuple[int, int, int, int]
"""Left, top, width and height in pixels."""

_FORMATS = {"uint8": "f1", "float16": "f2", "float32": "f4", "uint32": "u4"}
_LARGE_BYTES = 8 << 20
_STRIP_WORDS = 1 << 20
_GL_SRGB8_ALPHA8 = 0x8C43


@dataclass(frozen=True, eq=False)
class TextureSource:
    """A texture as the CPU describes it. It is made and uploaded when a shader first reads it.

    Attributes:
        texels: Makes a (rows, columns, channels) array, or (layers, rows, columns, channels) for an array
            texture. Reads are bilinear, except of uint32.
        upload: Makes the same texture, ready to use, without having all the texels in memory at once.
    """

    texels: Callable[[], np.ndarray]
    _: KW_ONLY
    srgb: bool = False
    mipmaps: bool = False
    blend_levels: bool = True
    repeat: bool = False
    anisotropic: bool = False
    upload: Callable[[], Texture] | None = None

    @cached_property
    def texture(self) -> Texture:
        """The copy on the GPU."""
        if self.upload:
            return self.upload()
        texels = self.texels()
        texture: Any
        if texels.ndim == 4:
            layers, rows, columns, channels = texels.shape
            texture = context().texture_array(
                (columns, rows, layers),
                channels,
                np.ascontiguousarray(texels),
                dtype=_FORMATS[texels.dtype.name],
            )
        else:
            texture = texture_from(texels, bilinear=texels.dtype != np.uint32, srgb=self.srgb)
        if texels.nbytes > _LARGE_BYTES:
            del texels
            return_freed_memory()
        texture.repeat_x = texture.repeat_y = self.repeat
        if self.mipmaps:
            flush()
            texture.build_mipmaps()
            flush()
        if not self.blend_levels:
            texture.filter = moderngl.LINEAR_MIPMAP_NEAREST, moderngl.LINEAR
        if self.anisotropic:
            # On llvmpipe, which gets here only under HEXTERRA_PROFILE=gpu, that filter can take minutes.
            texture.anisotropy = 1 if device().is_software else 16
        return texture


def word_source(parts: Sequence[Iterable[np.ndarray]], count: int, width: int) -> TextureSource:
    """A texture that holds `count` uint32 words in rows of `width`. Each part is some arrays of them."""

    def strips() -> Iterator[np.ndarray]:
        rest = np.empty(0, np.uint32)
        for words in chain(*parts, [np.zeros(-count % width, np.uint32)]):
            for start in range(0, len(words), _STRIP_WORDS):
                joined = np.append(rest, words[start : start + _STRIP_WORDS])
                whole, rest = np.split(joined, [len(joined) - len(joined) % width])
                if len(whole):
                    yield whole.reshape(-1, width, 1)

    def upload() -> Texture:
        texture, row = blank_texture((width, -(-count // width)), 1, "uint32"), 0
        for strip in strips():
            write(texture, strip, (0, row))
            row += len(strip)
        return texture

    return TextureSource(lambda: np.concatenate(list(strips())), upload=upload)


def blank_texture(
    size: tuple[int, int], channels: int, dtype: str, *, bilinear: bool = False, srgb: bool = False
) -> Texture:
    """A (width, height) texture that clamps at its edges."""
    limit = device().max_texture_size
    if max(size) > limit:  # The driver would fail silently.
        raise DeviceError(f"A {size[0]} × {size[1]} texture is past this driver's limit of {limit} a side.")
    if size[0] * size[1] * channels * np.dtype(dtype).itemsize > _LARGE_BYTES:
        return_freed_memory()
    texture = context().texture(
        size, channels, dtype=_FORMATS[dtype], internal_format=_GL_SRGB8_ALPHA8 if srgb else None
    )
    texture.filter = (moderngl.LINEAR if bilinear else moderngl.NEAREST,) * 2
    texture.repeat_x = texture.repeat_y = False
    return texture


def texture_from(texels: np.ndarray, *, bilinear: bool = True, srgb: bool = False) -> Texture:
    """A texture that holds a (rows, columns) or (rows, columns, channels) array."""
    rows, columns, channels = np.atleast_3d(texels).shape
    texture = blank_texture((columns, rows), channels, texels.dtype.name, bilinear=bilinear, srgb=srgb)
    write(texture, texels)
    return texture


def write(texture: Texture, texels: np.ndarray, corner: tuple[int, int] = (0, 0)) -> None:
    """Copy an array into a texture, with its first texel at `corner` (x, y)."""
    texture.write(np.ascontiguousarray(texels), viewport=(*corner, texels.shape[1], texels.shape[0]))


def depth_buffer(size: tuple[int, int]) -> moderngl.Renderbuffer:
    """A 24-bit buffer for the depth test, which targets can share."""
    return context().depth_renderbuffer(size)


def shadow_texture(size: tuple[int, int]) -> Texture:
    """A depth texture. A read gives the share of four texels that are no nearer than a given depth."""
    return context().depth_texture(size)


def target(*colors: Texture, depth: moderngl.Renderbuffer | Texture | None = None) -> Target:
    """Somewhere to draw."""
    return context().framebuffer(colors, depth)


def copy(source: Texture, destination: Texture) -> None:
    """Copy a texture to one of the same size and format."""
    flush()
    wait_for_draws(source)
    context().copy_framebuffer(target(destination), target(source))
    flush()


def clear(
    images: Target,
    red: float = 0,
    green: float = 0,
    blue: float = 0,
    *,
    bounds: Rectangle | None = None,
) -> None:
    """Fill all or a (left, top, width, height) part with a colour of no opacity, and with the far depth."""
    change_target(images)
    images.clear(red, green, blue, viewport=bounds)


def read(
    source: Target,
    channels: int,
    dtype: str,
    attachment: int = 0,
    bounds: Rectangle | None = None,
) -> np.ndarray:
    """A new (rows, columns, channels) array of what was drawn, or of a (left, top, width, height) part."""
    bounds = bounds or (0, 0, *source.size)
    _, _, width, height = bounds
    texels = np.empty((height, width, channels), dtype)
    change_target(source)
    source.read_into(texels, bounds, components=channels, attachment=attachment, dtype=_FORMATS[dtype])
    return texels


@contextmanager
def scissored(target: Target, bounds: Rectangle) -> Iterator[Target]:
    """The scissor test is lifted afterwards, since moderngl would apply it to the next clear or copy."""
    target.scissor = bounds
    yield target
    target.scissor = None  # type: ignore[assignment]


@contextmanager
def unfiltered(*textures: Texture) -> Iterator[None]:
    """Meanwhile, these bilinear textures can be read with shaders/common/texels.glsl."""
    for texture in textures:
        texture.filter = moderngl.NEAREST, moderngl.NEAREST
    try:
        yield
    finally:
        for texture in textures:
            texture.filter = moderngl.LINEAR, moderngl.LINEAR


def read_texture(texture: Texture, dtype: str) -> np.ndarray:
    """As `read`, for all of a texture. On llvmpipe this does not wait for draws that only sample it."""
    texels = np.empty((texture.height, texture.width, texture.components), dtype)
    flush()
    wait_for_draws(texture)
    texture.read_into(texels)
    return texels
