"""The workarounds for Mesa's llvmpipe, and the device profile that turns them on.

docs/how-it-works.md lists the traits of llvmpipe that each one answers.
"""

import os
import re
from collections.abc import Mapping
from functools import cache
from itertools import pairwise

import numpy as np

from hexterra.errors import check_choice
from hexterra.gpu.blocks import Block, Define, Uniform
from hexterra.gpu.device import context, device
from hexterra.gpu.fences import flush
from hexterra.gpu.textures import Target, clear

_BATCH_TRIANGLES = 1024
_CYCLED_SCENES = 60  # Once llvmpipe has made 64, it only ever uses the first, and no work overlaps.
_SLOW_CLEARS = 4
_VARYINGS = 32  # Each holds four numbers. They are packed here, because llvmpipe's linker leaves gaps.
_BUILT_IN_VARYINGS = 3  # NVIDIA's driver counts the position and the point size among them.
_OUTPUTS = re.compile(r"^(?:flat )?out \w+ ([^;]+);", re.MULTILINE)


class Profile(Block):
    """Which workarounds are on. Shaders can include it too."""

    MIP_ATLAS: Define  # Mip levels lie side by side in one texture, in place of native, anisotropic mipmaps.
    DEPTH_MASKS: Define  # A full-screen shader keeps to its own pixels by the depth test, not by `discard`.
    FUSE_PASSES: Define  # Shading passes do their own tone mapping, if nothing reads the HDR image.
    RELAY_UNIFORMS: Define  # See `relay_uniforms`.
    FEW_PIXELS: Define  # A pass that changes few pixels runs only on the blocks that the CPU lists.
    CULL_HIDDEN: Define  # Ground and objects behind nearer ones are found on the CPU, and left out.
    FANS_AS_MESH: Define  # The smallest patches skip the tessellator, which costs as much as their triangles.
    SQUARES_AS_POINTS: Define  # The pixels along a quad's diagonal would be shaded twice.
    PAGE_CACHE: Define  # A GPU shades the ground directly in the same time, with anisotropic filtering.
    SWEEP_ON_CPU: Define  # NumPy sweeps for shadows in a fraction of the time that a parallel scan takes.
    SMALL_BATCHES: Define  # See `batches`.


PROFILES = {
    "llvmpipe": Profile(**dict.fromkeys(Profile.default_defines, True)),
    "gpu": Profile(**dict.fromkeys(Profile.default_defines, False)),
}


def profile() -> Profile:
    """The device's profile, or the one that `HEXTERRA_PROFILE` names."""
    if name := os.environ.get("HEXTERRA_PROFILE"):
        return PROFILES[check_choice("HEXTERRA_PROFILE", name, PROFILES)]
    return PROFILES["llvmpipe" if device().is_software else "gpu"]


def batches(triangles: np.ndarray) -> list[tuple[int, int]]:
    """The (start, stop) ranges in which to draw patches that make these numbers of triangles.

    On llvmpipe a call's cost grows with the square of the triangles that it makes. A GPU gets one call.
    """
    if not profile().SMALL_BATCHES:
        return [(0, len(triangles))]
    batch_numbers = (np.cumsum(triangles) - 1) // _BATCH_TRIANGLES
    starts = np.flatnonzero(np.diff(batch_numbers, prepend=-1))
    return list(pairwise([*starts.tolist(), len(triangles)]))


def drain() -> None:
    """Wait for llvmpipe's threads. Triangles take far more memory while they are queued than as records."""
    if profile().SMALL_BATCHES:
        context().finish()


def release_scenes(scratch: Target) -> None:
    """Make llvmpipe let go of the textures and the triangles of work that is done. It clears `scratch`.

    Each flush takes a scene, which holds those until it is taken again, and the first free one is taken. So
    the later ones are reached only by queueing many behind a slow one.
    """
    if profile().SMALL_BATCHES:
        drain()
        for number in range(_CYCLED_SCENES):
            clear(scratch if number < _SLOW_CLEARS else _spare_target())
            flush()


@cache
def _spare_target() -> Target:
    return context().simple_framebuffer((1, 1))


def relay_uniforms(vertex: str, fragment: str, used: Mapping[Uniform, tuple[int, int]]) -> tuple[str, str]:
    """Both stages' text, changed so that the fragment stage gets uniforms as flat varyings, as many as fit.

    llvmpipe 22 loads each uniform number afresh for every eight pixels, behind a bounds check, which is a
    third of the cost of shading. It reads a flat varying for next to nothing.

    Args:
        used: For each uniform in use, its count of elements, and of numbers in each.
    """
    taken = sum(len(names.split(",")) for names in _OUTPUTS.findall(vertex))
    room = 4 * (_VARYINGS - taken - (0 if device().is_software else _BUILT_IN_VARYINGS)) - 1
    relayed, packing, unpacking = 0, "", ""
    for uniform, (elements, numbers) in sorted(used.items(), key=lambda item: item[1][0] * item[1][1]):
        declaration = f"uniform {uniform.declaration}"
        if declaration not in fragment or "sampler" in uniform.kind.lower():
            continue
        if (uniform.array and uniform.array.indexed) or relayed + elements * numbers > room:
            continue
        fragment = fragment.replace(declaration, uniform.declaration)
        if declaration not in vertex:
            vertex += declaration.replace(f"[{uniform.array and uniform.array.length}]", f"[{elements}]")
        to_bits, from_bits = (
            ("", "") if uniform.kind.startswith("i") else ("floatBitsToInt", "intBitsToFloat")
        )
        for number in _numbers(uniform, elements, numbers):
            slot = f"relayed[{relayed // 4}][{relayed % 4}]"
            packing += f"{slot} = {to_bits}({number});"
            unpacking += f"{number} = {from_bits}({slot});"
            relayed += 1
    varying = f"ivec4 relayed[{relayed // 4 + 1}];"
    return _before_main(vertex, f"flat out {varying}", packing), _before_main(
        fragment, f"flat in {varying}", unpacking
    )


def _numbers(uniform: Uniform, elements: int, numbers: int) -> list[str]:
    """A GLSL expression for each number in a uniform."""
    values = [f"{uniform.name}[{index}]" for index in range(elements)] if uniform.array else [uniform.name]
    if uniform.kind.startswith("mat"):
        side = int(uniform.kind[-1])
        return [f"{value}[{column}][{row}]" for value in values for column, row in np.ndindex(side, side)]
    return values if numbers == 1 else [f"{value}[{index}]" for value in values for index in range(numbers)]


def _before_main(source: str, declaration: str, statements: str) -> str:
    renamed = source.replace("void main()", "void own_main()")
    return f"{renamed}\n{declaration} void main() {{ {statements} own_main(); }}\n"
