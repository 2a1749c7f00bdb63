"""Compiled shaders, and the calls that draw with them."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import moderngl
import numpy as np

from hexterra.errors import DeviceError
from hexterra.gpu.device import context, device
from hexterra.gpu.relay import relay_uniforms
from hexterra.gpu.sources import stage_source
from hexterra.gpu.textures import Target

Uniforms = Mapping[str, Any]
"""Textures, numbers and arrays by name. A matrix is given by rows. A program takes those it uses."""

_STAGES = {
    "vert": "vertex_shader",
    "tesc": "tess_control_shader",
    "tese": "tess_evaluation_shader",
    "geom": "geometry_shader",
    "frag": "fragment_shader",
}
_BATCHES_TO_FLUSH = 16
_UNIFORM_TYPES = {"f": np.float32, "i": np.int32, "I": np.uint32}


class Records:
    """A record array on the GPU. Each field feeds the attribute of the same name."""

    def __init__(self, records: np.ndarray) -> None:
        self._fields = records.dtype
        self._buffer = context().buffer(np.ascontiguousarray(records).view(np.uint8))

    def binding(self, rate: str = "") -> tuple[Any, ...]:
        """What a vertex array takes. The rate "/i" gives one record to each instance."""
        fields, names = self._fields, self._fields.names or ()
        layout = " ".join(f"{fields[name].itemsize // 4}{fields[name].base.kind}4" for name in names)
        return self._buffer, layout + rate, *names


class Program:
    """Linked stages. Get one from `program`."""

    def __init__(self, stages: tuple[str, ...], defines: Mapping[str, int]) -> None:
        sources = {name: stage_source(name, defines) for name in stages}
        texts = {_STAGES[name.rpartition(".")[2]]: text for name, (text, _) in sources.items()}
        try:
            self._link(texts)
            if stages[0] == "cover.vert" and device().is_software:
                self._relay(texts["vertex_shader"], texts["fragment_shader"])
        except moderngl.Error as error:
            legend = "; ".join(str(dict(enumerate(included))) for _, included in sources.values())
            raise DeviceError(f"The driver refused a shader (files by number: {legend}): {error}") from error
        self._no_vertices = context().vertex_array(self._linked, [])

    def _link(self, texts: dict[str, Any]) -> None:
        self._linked = context().program(**texts)
        members = [self._linked[name] for name in self._linked]
        self._uniforms: list[Any] = [member for member in members if isinstance(member, moderngl.Uniform)]

    def _relay(self, vertex: str, fragment: str) -> None:
        """Link again, now that the first link has told which uniforms are in use."""
        sizes = {uniform.name: (uniform.array_length, uniform.dimension) for uniform in self._uniforms}
        if sum(elements * numbers for elements, numbers in sizes.values()) > 8:
            vertex, fragment = relay_uniforms(vertex, fragment, sizes)
            self._link({"vertex_shader": vertex, "fragment_shader": fragment})

    def cover(self, target: Target, uniforms: Uniforms, *, where_depth: float | None = None) -> None:
        """Run the fragment stage on all of the viewport, or only where the depth buffer holds a value."""
        self._cover(target, uniforms, None if where_depth is None else "==", where_depth or 0.0)

    def cover_depth(self, target: Target, uniforms: Uniforms) -> None:
        """Run a fragment stage that fills the depth buffer."""
        self._cover(target, uniforms, "1")

    def cover_solid(self, target: Target, uniforms: Uniforms) -> None:
        """Run a fragment stage that gives its own depth, which is tested."""
        self._cover(target, uniforms, "<")

    def draw_quads(
        self, target: Target, uniforms: Uniforms, instances: np.ndarray, *, solid: bool = False
    ) -> None:
        """Draw a four-vertex strip for each record. `solid` ones are depth-tested."""
        self._begin(target, uniforms, "<" if solid else None)
        self._vertices(instances, "/i").render(moderngl.TRIANGLE_STRIP, vertices=4, instances=len(instances))

    def draw_patches(
        self, target: Target, uniforms: Uniforms, patches: np.ndarray, batches: Iterable[tuple[int, int]]
    ) -> int:
        """Tessellate each (start, stop) run of records, one patch each. Returns the triangles made."""
        gl = context()
        self._begin(target, uniforms, "<")
        gl.enable(moderngl.CULL_FACE)
        gl.patch_vertices = 1
        vertices = self._vertices(patches)
        with (query := _triangle_counter()):
            for number, (start, stop) in enumerate(batches, 1):
                vertices.render(moderngl.PATCHES, vertices=stop - start, first=start)
                if number % _BATCHES_TO_FLUSH == 0:
                    _flush(target)
        return query.primitives

    def draw_mesh(
        self,
        target: Target,
        uniforms: Uniforms,
        corners: Records,
        instances: np.ndarray,
        batches: Iterable[tuple[int, int]],
        *,
        tessellate: bool,
    ) -> int:
        """Draw each (start, stop) run of two-sided triangles for each instance. Returns how many."""
        self._begin(target, uniforms, "<")
        context().patch_vertices = 3
        bindings = [corners.binding(), Records(instances).binding("/i")]
        vertices = context().vertex_array(self._linked, bindings, skip_errors=True)
        mode = moderngl.PATCHES if tessellate else moderngl.TRIANGLES
        with (query := _triangle_counter()):
            for start, stop in batches:
                vertices.render(mode, vertices=3 * (stop - start), first=3 * start, instances=len(instances))
        return query.primitives

    def add_boxes(self, target: Target, uniforms: Uniforms, instances: np.ndarray) -> None:
        """Draw the far faces of a 14-vertex strip for each record, adding to what the target holds."""
        gl = context()
        self._begin(target, uniforms, None)
        gl.enable(moderngl.BLEND | moderngl.CULL_FACE)
        gl.blend_func = moderngl.ONE, moderngl.ONE
        self._vertices(instances, "/i").render(moderngl.TRIANGLE_STRIP, vertices=14, instances=len(instances))

    def _cover(self, target: Target, uniforms: Uniforms, depth_test: str | None, depth: float = 0.0) -> None:
        self._begin(target, {**uniforms, "cover_depth": depth}, depth_test)
        self._no_vertices.render(moderngl.TRIANGLES, vertices=3)

    def _vertices(self, records: np.ndarray, rate: str = "") -> moderngl.VertexArray:
        return context().vertex_array(self._linked, [Records(records).binding(rate)], skip_errors=True)

    def _begin(self, target: Target, uniforms: Uniforms, depth_test: str | None) -> None:
        gl = context()
        target.use()
        gl.enable_only(moderngl.DEPTH_TEST if depth_test else moderngl.NOTHING)
        gl.depth_func = depth_test or "<"
        unit = 0
        for uniform in self._uniforms:
            value = uniforms[uniform.name]
            if isinstance(value, moderngl.Texture):
                value.use(unit)
                value, unit = unit, unit + 1
            values = np.asarray(value, _UNIFORM_TYPES[uniform.fmt[-1]])
            # A driver may drop the unused end of an array.
            flat = (values.T if uniform.matrix else values).ravel()
            uniform.write(flat[: uniform.array_length * uniform.dimension].tobytes())


@lru_cache(maxsize=128)
def program(*stages: str, **defines: int) -> Program:
    """The program made of these files, whose suffixes name their stages, with these switches."""
    return Program(stages, defines)


def _flush(target: Target) -> None:
    """Let llvmpipe's threads fill in what is queued while this one tessellates more.

    moderngl has no glFlush, but drawing somewhere else has the same effect.
    """
    _elsewhere().clear()
    target.use()


@lru_cache(maxsize=1)
def _elsewhere() -> Target:
    return context().simple_framebuffer((1, 1))


@lru_cache(maxsize=1)
def _triangle_counter() -> moderngl.Query:
    return context().query(primitives=True)  # moderngl never frees a query, so there is one.
