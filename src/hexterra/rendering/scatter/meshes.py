"""The meshes of one kind of scattered object, on the GPU."""

from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hexterra.gpu.drawing import VertexBuffer
from hexterra.gpu.llvmpipe import profile
from hexterra.gpu.textures import TextureSource
from hexterra.rendering.models.looks import ModelPartBlock, look_block, mesh_texture
from hexterra.scenery.parts import VERTEX
from hexterra.scenery.variants import texture_maps, variants

if TYPE_CHECKING:
    from hexterra.meshes.prepared import Shape

_CUTOFFS = {"bough": 0.45, "leaves": 0.45}  # Under a half, or mip levels would thin them.
_CLOSED = "bark", "grey_bark", "rock"


class MeshPart(NamedTuple):
    """Triangles with one look."""

    vertices: VertexBuffer
    look: ModelPartBlock
    is_closed: bool = False  # Then its back faces never show.


def upload_variants(source: "str | Shape") -> list[list[MeshPart]]:
    """The parts of each variant of a built-in kind, or of the user's one mesh."""
    if not isinstance(source, str):
        return [_own_parts(source)]
    look = cache(_builtin_look)
    return [
        [
            # The projection turns the picture upside down, which reverses the winding.
            MeshPart(VertexBuffer(vertices, faces[:, ::-1].copy()), look(name), name in _CLOSED)
            for name, (vertices, faces) in variant.items()
        ]
        for variant in variants(source)
    ]


def _builtin_look(name: str) -> ModelPartBlock:
    maps = texture_maps(name) if name else {}
    colors = mesh_texture(partial(maps.__getitem__, "color"), srgb=False)
    return ModelPartBlock(
        HAS_TEXTURE=bool(maps),
        HAS_NORMAL_MAP="normal" in maps,
        CUT_OUT=name in _CUTOFFS,
        # Reading one mip level is quicker. Only on a boulder's broad faces would the steps between them show.
        model_texture=replace(colors, blend_levels=not (profile().MIP_ATLAS and name != "rock")),
        model_normal_map=mesh_texture(partial(maps.__getitem__, "normal"), srgb=False),
        model_tint=np.ones(4),
        model_roughness=1,
        model_cutoff=_CUTOFFS.get(name, 0),
    )


def _own_parts(shape: "Shape") -> list[MeshPart]:
    from hexterra.meshes.looks import look_of  # It imports trimesh.

    textures: dict[int, TextureSource] = {}
    parts = []
    for patches in shape.patches:
        look = look_of(patches.part)
        # Corners share a vertex unless a crease or a seam lies between them.
        keys = (patches.faces.astype(np.int64) << 32) | patches.fans
        _, firsts, faces = np.unique(keys.ravel(), return_index=True, return_inverse=True)
        vertices = np.zeros(len(firsts), VERTEX)
        for name, values in (
            ("position", patches.positions),
            ("normal", patches.normals),
            ("uv", patches.uvs),
        ):
            vertices[name] = values[np.divmod(firsts, 3)]
        vertices["color"] = np.insert(look.colors[patches.faces.ravel()[firsts], :3], 3, 1, axis=1)
        parts.append(MeshPart(VertexBuffer(vertices, faces), look_block(look, textures)))
    return parts
