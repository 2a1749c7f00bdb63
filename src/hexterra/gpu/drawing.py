"""Draw calls."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

import moderngl
import numpy as np

from hexterra.gpu import llvmpipe
from hexterra.gpu.blocks import Block, Blocks, Define, Float, UintSampler
from hexterra.gpu.device import context
from hexterra.gpu.fences import change_target, flush
from hexterra.gpu.programs import Program, use_program
from hexterra.gpu.textures import Target, Texture, blank_texture, write

BLOCK_PIXELS = 4
"""The side of the blocks of pixels that a full-screen pass can be confined to."""

Faces = tuple[tuple[int, int, int], ...]
TRIANGLE: Faces = ((0, 1, 2),)
QUAD: Faces = ((0, 1, 2), (1, 3, 2))
FAN: Faces = tuple((4, first, second) for first, second in pairwise([0, 1, 2, 5, 8, 7, 6, 3, 0]))
"""What the tessellator makes of a quad with factors of 2, on 3 × 3 vertices."""

_BATCHES_TO_FLUSH = 16
_MOST_RECORDS, _RECORDS_ACROSS, _COPIES_TO_FLUSH = 2**15, 256, 2048
_BLOCK = np.dtype([("block_centre", "f4", 2)])


class FullscreenBlock(Block):
    BLOCK_PIXELS: Define = BLOCK_PIXELS
    SOME_BLOCKS: Define
    fullscreen_depth: Float  # From 0 to 1, for the depth test.


class RecordBlock(Block):
    RECORDS_ACROSS: Define = _RECORDS_ACROSS
    RECORDS_DOWN: Define = _MOST_RECORDS // _RECORDS_ACROSS
    records: UintSampler


class VertexBuffer:
    """A record array on the GPU. Each field feeds the attribute of the same name.

    With `faces` it is indexed. Without, each three records are a triangle.
    """

    def __init__(self, records: np.ndarray, faces: np.ndarray | None = None) -> None:
        self.indices = None if faces is None else context().buffer(faces.astype(np.uint32))
        self.triangles = (len(records) if faces is None else faces.size) // 3
        self.fields = records.dtype
        self.buffer = context().buffer(np.ascontiguousarray(records).view(np.uint8))
        self.vertex_arrays: dict[Any, moderngl.VertexArray] = {}


class TriangleCounter:
    """Counts the triangles of one frame. Asking for the total waits for the GPU, so that comes last."""

    def __init__(self) -> None:
        self._queries: list[moderngl.Query] = []

    @contextmanager
    def counting(self) -> Iterator[None]:
        """Count what is drawn meanwhile."""
        self._queries.append(query := _query(len(self._queries)))
        with query:
            yield

    def total(self) -> int:
        """How many the vertex stages and the tessellator made."""
        return sum(query.primitives for query in self._queries)


def draw_fullscreen(
    target: Target,
    fragment: str,
    blocks: Blocks,
    *,
    vertex: str = "common/fullscreen.vert",
    depth_test: str | None = None,
    depth: float = 0.0,
    where: np.ndarray | None = None,
) -> None:
    """Run a fragment stage on every pixel that passes `depth_test`, such as "<", at this depth.

    Args:
        where: Confines it to the blocks of pixels that are true in this array.
    """
    blocks = blocks.plus(_fullscreen_at(depth, where is not None))
    if where is None:
        program = use_program((vertex, fragment), blocks, large_triangles=True)
        _set_state(target, depth_test)
        _vertex_array(program, None, None).render(moderngl.TRIANGLES, vertices=3)
    elif where.any():
        centres = _block_centres(target.size).take(np.flatnonzero(where))
        program = use_program((vertex, fragment), blocks)
        _set_state(target, depth_test, moderngl.PROGRAM_POINT_SIZE)
        _vertex_array(program, None, centres, rate="").render(
            moderngl.POINTS, vertices=len(centres), instances=1
        )


def block_counts(size: tuple[int, int]) -> tuple[int, int]:
    """How many blocks of pixels cover a picture, across and down."""
    return math.ceil(size[0] / BLOCK_PIXELS), math.ceil(size[1] / BLOCK_PIXELS)


@lru_cache(maxsize=2)
def _block_centres(size: tuple[int, int]) -> np.ndarray:
    """In clip space. A driver drops a point whose centre is outside, so the last blocks move inward."""
    across, down = (
        (2 * np.minimum(BLOCK_PIXELS * np.arange(count), side - BLOCK_PIXELS) + BLOCK_PIXELS) / side - 1
        for count, side in zip(block_counts(size), size, strict=True)
    )
    centres = np.empty((len(down), len(across)), _BLOCK)
    centres["block_centre"][..., 0], centres["block_centre"][..., 1] = across, down[:, None]
    return centres


def draw_strips(
    target: Target,
    stages: tuple[str, ...],
    blocks: Blocks,
    instances: np.ndarray,
    *,
    vertices: int = 4,
    depth_test: str | None = None,
    flags: int = 0,
) -> None:
    """Draw a triangle strip, by default a quad, for each record. `flags` are `CULL` and `ADD`."""
    program = use_program(stages, blocks, large_triangles=True)
    _set_state(target, depth_test, flags)
    _vertex_array(program, None, instances).render(
        moderngl.TRIANGLE_STRIP, vertices=vertices, instances=len(instances)
    )


def draw_squares(target: Target, stages: tuple[str, ...], blocks: Blocks, squares: np.ndarray) -> None:
    """Draw a square for each record. The vertex stage places it with shaders/common/square.glsl."""
    if not llvmpipe.profile().SQUARES_AS_POINTS:
        draw_strips(target, stages, blocks, squares)
        return
    program = use_program(stages, blocks, large_triangles=True)
    _set_state(target, None, moderngl.PROGRAM_POINT_SIZE)
    _vertex_array(program, None, squares, rate="").render(moderngl.POINTS, vertices=len(squares), instances=1)
    flush()


def draw_patches(
    target: Target, stages: tuple[str, ...], blocks: Blocks, patches: np.ndarray, triangles: np.ndarray
) -> None:
    """Tessellate one patch for each record. `triangles` is about how many each will make."""
    program = use_program(stages, blocks)
    _set_state(target, "<", CULL)
    context().patch_vertices = 1
    array = _vertex_array(program, None, patches, rate="")
    for number, (start, stop) in enumerate(llvmpipe.batches(triangles), 1):
        array.render(moderngl.PATCHES, vertices=stop - start, first=start, instances=1)
        if number % _BATCHES_TO_FLUSH == 0:
            flush()


def draw_copies(
    target: Target, stages: tuple[str, ...], blocks: Blocks, records: np.ndarray, faces: Faces, flags: int = 0
) -> None:
    """Draw a small mesh for each record of 12 numbers, as one mesh. That is much quicker than instancing.

    The vertex stage finds its copy from its index, and the copy's record with shaders/common/records.glsl.
    """
    texture, indices, corners = _record_texture(), _copied_faces(faces), 3 * len(faces)
    for start in range(0, len(records), _MOST_RECORDS):
        numbers = records[start : start + _MOST_RECORDS].view(np.uint32).ravel()
        texels = np.zeros((math.ceil(len(numbers) / 12 / _RECORDS_ACROSS), 3 * _RECORDS_ACROSS, 4), np.uint32)
        texels.ravel()[: len(numbers)] = numbers
        write(texture, texels)
        program = use_program(stages, blocks.plus(RecordBlock(records=texture)))
        _set_state(target, "<", flags)
        if indices not in program.vertex_arrays:
            program.vertex_arrays[indices] = context().vertex_array(program.linked, [], indices)
        # The first batch is small, so that llvmpipe's threads start soon.
        count = len(numbers) // 12
        for first, stop in pairwise([0, *range(_COPIES_TO_FLUSH // 4, count, _COPIES_TO_FLUSH), count]):
            program.vertex_arrays[indices].render(
                moderngl.TRIANGLES, corners * (stop - first), corners * first
            )
            flush()


@cache
def _record_texture() -> Texture:
    return blank_texture((3 * _RECORDS_ACROSS, _MOST_RECORDS // _RECORDS_ACROSS), 4, "uint32")


@cache
def _copied_faces(faces: Faces) -> moderngl.Buffer:
    firsts = (np.max(faces) + 1) * np.arange(_MOST_RECORDS)
    return context().buffer((firsts[:, None] + np.ravel(faces)).astype(np.uint32))


def draw_mesh(
    target: Target,
    stages: tuple[str, ...],
    blocks: Blocks,
    corners: VertexBuffer,
    instances: np.ndarray,
    ranges: Sequence[tuple[int, int]] = (),
    flags: int = 0,
) -> None:
    """Draw all or (start, stop) ranges of triangles for each instance. A stage may tessellate."""
    program = use_program(stages, blocks)
    _set_state(target, "<", flags)
    context().patch_vertices = 3
    mode = moderngl.PATCHES if any(name.endswith(".tese") for name in stages) else moderngl.TRIANGLES
    array = _vertex_array(program, corners, instances)
    for start, stop in ranges or [(0, corners.triangles)]:
        array.render(mode, vertices=3 * (stop - start), first=3 * start, instances=len(instances))


CULL, ADD = moderngl.CULL_FACE, moderngl.BLEND


def _set_state(target: Target, depth_test: str | None, flags: int = 0) -> None:
    gl = context()
    change_target(target)
    target.use()
    gl.enable_only(flags | (moderngl.DEPTH_TEST if depth_test else moderngl.NOTHING))
    gl.depth_func = depth_test or "<"
    if flags & ADD:
        gl.blend_func = moderngl.ONE, moderngl.ONE


def _vertex_array(
    program: Program, mesh: VertexBuffer | None, streamed: np.ndarray | None, rate: str = "/i"
) -> moderngl.VertexArray:
    """It reads a mesh that stays on the GPU, and records that are uploaded now into one shared buffer."""
    bindings = [] if mesh is None else [(mesh.buffer, mesh.fields, "")]
    if streamed is not None:
        _stream().orphan(streamed.nbytes)
        _stream().write(np.ascontiguousarray(streamed).view(np.uint8))
        bindings.append((_stream(), streamed.dtype, rate))
    # The array is kept by the mesh if there is one, so that the two are freed together.
    arrays, key = (mesh or program).vertex_arrays, (mesh and program, streamed is not None and streamed.dtype)
    if key not in arrays:
        content = [(buffer, *_layout(fields, step, program)) for buffer, fields, step in bindings]
        arrays[key] = context().vertex_array(program.linked, content, mesh and mesh.indices)
    return arrays[key]


def _layout(fields: np.dtype, rate: str, program: Program) -> tuple[str, ...]:
    """moderngl's format, and the attributes' names. A field that the program does not read is padding."""
    names = fields.names or ()
    used = [name for name in names if program.linked.get(name, None) is not None]
    kinds = (
        f"{fields[name].itemsize // 4}{fields[name].base.kind if name in used else 'x'}4" for name in names
    )
    return " ".join(kinds) + rate, *used


@cache
def _stream() -> moderngl.Buffer:
    return context().buffer(reserve=4, dynamic=True)


@cache
def _fullscreen_at(depth: float, some_blocks: bool) -> FullscreenBlock:
    return FullscreenBlock(SOME_BLOCKS=some_blocks, fullscreen_depth=depth)


@cache
def _query(number: int) -> moderngl.Query:
    """moderngl never frees a query, so every frame uses the same ones."""
    return context().query(primitives=True)
