"""Compile and link shaders, and set their uniforms from blocks."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

import moderngl
import numpy as np

from hexterra.errors import DeviceError
from hexterra.gpu import llvmpipe
from hexterra.gpu.blocks import Block, Blocks
from hexterra.gpu.device import context
from hexterra.gpu.fences import wait_for_draws
from hexterra.gpu.sources import load_source
from hexterra.gpu.textures import TextureSource

_STAGES = {
    "vert": "vertex_shader",
    "tesc": "tess_control_shader",
    "tese": "tess_evaluation_shader",
    "geom": "geometry_shader",
    "frag": "fragment_shader",
}
_NUMBER_TYPES = {"f": np.float32, "i": np.int32, "I": np.uint32}


class Program:
    """One variant of some linked stages. Get it from `use_program`."""

    def __init__(self, stages: tuple[str, ...], defines: Mapping[str, int], relay: bool) -> None:
        sources = {_STAGES[name.rpartition(".")[2]]: load_source(name) for name in stages}
        texts = {stage: "#version 410 core\n" + source.variant(defines) for stage, source in sources.items()}
        owners = {name: block for block in _block_types(stages) for name in block.uniforms}
        try:
            used = self._link(texts)
            if relay:  # The first link has told which uniforms are in use.
                sizes = {owners[u.name].uniforms[u.name]: (u.array_length, u.dimension) for u in used}
                relayed = llvmpipe.relay_uniforms(texts["vertex_shader"], texts["fragment_shader"], sizes)
                used = self._link(dict(zip(texts, relayed, strict=True)))
        except moderngl.Error as error:
            legend = "; ".join(str(dict(enumerate(source.names))) for source in sources.values())
            raise DeviceError(f"The driver refused a shader (files by number: {legend}): {error}") from error

        self.vertex_arrays: dict[Any, moderngl.VertexArray] = {}
        self._samplers: list[tuple[type[Block], str]] = []
        self._numbers: dict[type[Block], list[Any]] = defaultdict(list)
        self._held: dict[type[Block], int] = {}
        # llvmpipe runs fragment stages in the order of its queue, but the stages before them at once.
        early_text = "".join(text for stage, text in texts.items() if stage != "fragment_shader")
        self._read_early = {uniform.name for uniform in used if uniform.name in early_text}
        for uniform in used:
            block = owners[uniform.name]
            if "sampler" in block.uniforms[uniform.name].kind.lower():
                uniform.value = len(self._samplers)
                self._samplers.append((block, uniform.name))
            else:
                self._numbers[block].append(uniform)

    def _link(self, texts: dict[str, Any]) -> list[Any]:
        self.linked = context().program(**texts)
        members = [self.linked[name] for name in self.linked]
        return [member for member in members if isinstance(member, moderngl.Uniform)]

    def bind(self, blocks: Blocks) -> None:
        """Bind the textures, and write the numbers of each block that has changed since the last call."""
        for unit, (kind, name) in enumerate(self._samplers):
            given = getattr(blocks[kind], name)
            texture = given.texture if isinstance(given, TextureSource) else given
            if name in self._read_early:
                wait_for_draws(texture)
            texture.use(unit)
        for kind, uniforms in self._numbers.items():
            block = blocks[kind]
            if self._held.get(kind) == block.serial_number:
                continue
            for uniform in uniforms:
                values = np.asarray(getattr(block, uniform.name), _NUMBER_TYPES[uniform.fmt[-1]])
                numbers = (values.T if uniform.matrix else values).ravel()
                # A driver may drop the unused end of an array.
                uniform.write(numbers[: uniform.array_length * uniform.dimension].tobytes())
            self._held[kind] = block.serial_number


def use_program(stages: tuple[str, ...], blocks: Blocks, *, large_triangles: bool = False) -> Program:
    """The variant of these files that `blocks` selects, with its uniforms set. Suffixes name the stages.

    Args:
        large_triangles: Whether vertices are so few that it pays to pass uniforms through them.
    """
    profile = llvmpipe.profile()
    given: dict[type[Block], Block] = {llvmpipe.Profile: profile, **blocks.by_type}
    defines = tuple(given[kind].defines for kind in _block_types(stages) if kind in given)
    program = _program(stages, defines, large_triangles and bool(profile.RELAY_UNIFORMS))
    program.bind(blocks)
    return program


@cache
def _block_types(stages: tuple[str, ...]) -> list[type[Block]]:
    return list(dict.fromkeys(kind for name in stages for kind in load_source(name).block_types))


@lru_cache(maxsize=128)
def _program(
    stages: tuple[str, ...], defines: tuple[tuple[tuple[str, int], ...], ...], relay: bool
) -> Program:
    return Program(stages, dict(pair for block in defines for pair in block), relay)
