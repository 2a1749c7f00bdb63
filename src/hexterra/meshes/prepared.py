"""A model's parts, measured and prepared once for every copy of it in a scene."""

import os
from collections.abc import Hashable
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias
from weakref import WeakValueDictionary

import numpy as np
import trimesh
from trimesh.visual.material import PBRMaterial

from hexterra.files.atomic import StrPath
from hexterra.files.paths import as_path
from hexterra.meshes.io.names import ICOSAHEDRON
from hexterra.meshes.io.reading import read_model, with_texture
from hexterra.meshes.parts import Part, parts_of
from hexterra.meshes.patches import prepare
from hexterra.meshes.sampling import with_repeating_textures
from hexterra.meshes.shapes import icosahedron
from hexterra.meshes.trimesh_workarounds import shallow_copy

MeshSource: TypeAlias = StrPath | trimesh.Trimesh | trimesh.Scene


class Shape:
    """Parts with z up, in the model's own unit. Get one from `shape_of`.

    Attributes:
        bounds: (2, 3) the lowest and the highest corner of the box around the triangles.
        centre: The middle of that box.
        radius: The distance from there to the furthest corner of a triangle.
        files: The model's file, and the materials, images and buffers that it names.
    """

    def __init__(self, source: MeshSource, parts: list[Part], crease: float, files: list[Path]) -> None:
        self.files = tuple(filter(os.path.isfile, files))
        self.versions = {file: _identity(file) for file in files}  # Of missing files too, which may appear.
        self._source = source  # The cache key holds the mesh's id, which must not be reused.
        self.patches = prepare([_with_gltf_defaults(part) for part in with_repeating_textures(parts)], crease)
        points = np.concatenate([patches.positions.reshape(-1, 3) for patches in self.patches])
        self.bounds = np.array([points.min(axis=0), points.max(axis=0)])
        self.centre = self.bounds.mean(axis=0)
        self.radius = float(np.linalg.norm(points - self.centre, axis=1).max())


_IN_USE: WeakValueDictionary[Hashable, Shape] = WeakValueDictionary()


def shape_of(source: MeshSource, crease: float, texture: StrPath | None = None) -> Shape:
    """A cached shape: the same object for as long as it is in use and its source has not changed."""
    key = (_identity(source), crease, _identity(texture))
    shape = _IN_USE.get(key)
    if shape is None or any(_identity(file) != version for file, version in shape.versions.items()):
        files = [] if texture is None else [as_path(texture).absolute()]
        if isinstance(source, str | os.PathLike) and str(source) != ICOSAHEDRON:
            parts = read_model(source, texture=texture, z_up=True, files=files)
        else:
            parts = parts_of(icosahedron() if isinstance(source, str | os.PathLike) else source, "Model mesh")
            parts = parts if texture is None else with_texture(parts, "Model mesh", texture)
        shape = _IN_USE[key] = Shape(source, parts, crease, files)
    return shape


def _with_gltf_defaults(part: Part) -> Part:
    """glTF's roughness is 1 unless it is given, and a cut-off of 0 cuts nothing out."""
    if not isinstance(part.material, PBRMaterial):
        return part
    material = shallow_copy(part.material)
    if material.roughnessFactor is None:
        material.roughnessFactor = 1.0
    if material.alphaMode == "MASK" and material.alphaCutoff == 0:
        material.alphaMode = "OPAQUE"
    return replace(part, material=material)


def _identity(source: object) -> Hashable:
    if isinstance(source, str | os.PathLike):
        file = as_path(source).resolve()
        return str(source), file, os.path.isfile(file) and (file.stat().st_mtime_ns, file.stat().st_size)  # noqa: PTH113
    if isinstance(source, trimesh.Scene):
        return id(source), hash(source), *map(_identity, source.geometry.values())
    if isinstance(source, trimesh.Trimesh):
        material = getattr(source.visual, "material", None)
        # Images are compared by id, since hashing one for each of many models would be slow.
        look = [getattr(material, name, None) for name in ("image", "baseColorTexture")]
        color = None if material is None else material.main_color.tobytes()
        return (
            id(source),
            hash(source),
            hash(source.visual),
            color,
            *map(id, [source.visual, material, *look]),
        )
    return id(source)
