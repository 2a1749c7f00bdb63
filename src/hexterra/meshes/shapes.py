"""The built-in model."""

import trimesh

from hexterra.errors import check_integer


def icosahedron(subdivisions: int = 0) -> trimesh.Trimesh:
    """20 · 4**`subdivisions` triangles with their corners on the unit sphere, and that sphere's normals."""
    sphere = trimesh.creation.icosphere(check_integer("subdivisions", subdivisions, 0, 8))
    return trimesh.Trimesh(sphere.vertices, sphere.faces, vertex_normals=sphere.vertices, process=False)
