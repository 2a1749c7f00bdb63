"""A normal map that gives a coarse terrain mesh the normals of the full terrain and its materials."""

from functools import partial

import numpy as np

from hexterra.gpu.blocks import Block, Blocks, Sampler
from hexterra.gpu.device import run
from hexterra.gpu.drawing import VertexBuffer, draw_mesh
from hexterra.gpu.textures import blank_texture, clear, read, target, texture_from
from hexterra.meshes.vectors import unit
from hexterra.terrain.grids import spans

_CORNER = np.dtype([("uv", "f4", 2), ("normal", "f4", 3), ("tangent", "f4", 3)])
_FACES_AT_ONCE = 200_000


class TangentMapBlock(Block):
    world_normals: Sampler


def east_tangents(normals: np.ndarray) -> np.ndarray:
    """The directions in which u grows on ground with these normals, when u runs east."""
    return unit(np.cross((0, 1, 0), normals))


def tangent_map(world_map: np.ndarray, faces: np.ndarray, uvs: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """A uint8 map of world normals, rewritten in the tangent space of a mesh with z up. Green is up."""
    vertices = np.hstack([uvs, normals, east_tangents(normals)], dtype=np.float32).view(_CORNER)[:, 0]
    return run(partial(_draw, world_map, faces, vertices))


def _draw(world_map: np.ndarray, faces: np.ndarray, vertices: np.ndarray) -> np.ndarray:
    size = world_map.shape[1], world_map.shape[0]
    drawn = target(blank_texture(size, 4, "uint8"))
    clear(drawn, 0.5, 0.5, 1.0)
    blocks = Blocks(TangentMapBlock(world_normals=texture_from(world_map, bilinear=False)))
    stages = "models/tangent_map.vert", "models/tangent_map.frag"
    instance = np.array([(size,)], [("map_size", "f4", 2)])
    for start, stop in spans(len(faces), _FACES_AT_ONCE):
        corners = VertexBuffer(vertices[faces[start:stop].ravel()])
        draw_mesh(drawn, stages, blocks, corners, instance, [(0, stop - start)])
    return read(drawn, 3, "uint8")
