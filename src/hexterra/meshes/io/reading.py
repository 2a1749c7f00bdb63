"""Read OBJ, glTF, PLY and STL files."""

import io
import os
import warnings
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import trimesh
from PIL import Image
from trimesh.resolvers import FilePathResolver
from trimesh.visual.color import linear_to_srgb
from trimesh.visual.material import SimpleMaterial

from hexterra.errors import InputError
from hexterra.files.atomic import StrPath
from hexterra.files.paths import as_path, utf8_path
from hexterra.meshes.io.names import SUFFIXES
from hexterra.meshes.io.obj_text import tidy_obj
from hexterra.meshes.parts import Part, parts_of, recoded

_Y_UP = (".glb", ".gltf", ".obj")  # glTF by its specification, OBJ by custom.
_Z_UP_FROM_Y_UP = np.array([[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]], float)
_WHITE, _GREY = (255, 255, 255, 255), (204, 204, 204, 255)


def read_model(
    path: StrPath, *, texture: StrPath | None = None, z_up: bool = False, files: list[Path] | None = None
) -> list[Part]:
    """The parts of a model file, placed by their nodes.

    Args:
        path: The file.
        texture: An image for the model's UVs, in place of its own materials.
        z_up: Turn glTF and OBJ models, whose y is up, to stand in hexterra's world.
        files: Gains the paths of the materials, images and buffers that the model names.
    """
    file = utf8_path(path)
    suffix = file.suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"Cannot read {path} as a model; give a file that ends in {', '.join(SUFFIXES)}.")
    try:
        content = file.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if suffix == ".obj":
        content = tidy_obj(content.decode("utf-8-sig", errors="replace")).encode()
    # trimesh's mending of PLY UVs reorders the vertices without their normals and colours.
    corner_uvs = suffix == ".ply" and b"texcoord" in content.partition(b"end_header")[0]
    beside = _SideFiles(file, [] if files is None else files)
    try:
        scene = trimesh.load_scene(
            io.BytesIO(content), suffix[1:], resolver=beside, process=False, fix_texture=corner_uvs
        )
    except Exception as error:  # trimesh's parsers raise whatever the damage leads to.
        # It looks for model.gltf when the file it was given is not JSON.
        missing = [name for name in beside.missing if name != "model.gltf"]
        cause = (
            f"{missing[0]} is not beside it" if missing else "it is damaged, cut short or in another format"
        )
        raise InputError(f"Cannot read {path} as {suffix[1:].upper()}: {cause}. Export it again.") from error
    if z_up and suffix in _Y_UP and scene.geometry:
        scene.apply_transform(_Z_UP_FROM_Y_UP)
    parts = parts_of(scene, str(path))
    if corner_uvs:
        parts = [replace(part, normals=None, colors=None) for part in parts]
    if suffix in (".glb", ".gltf"):
        parts = [_with_srgb_colors(part) if part.material is None else part for part in parts]
    if texture is not None:
        return with_texture(parts, path, texture)
    for name in dict.fromkeys(beside.missing):
        warnings.warn(f"{path} names {name}, which is not beside it, so that is left out.", stacklevel=2)
    for part in parts:
        if isinstance(part.material, SimpleMaterial):
            _mend_defaults(part.material, is_painted=part.colors is not None)
    return parts


def _with_srgb_colors(part: Part) -> Part:
    return part if part.colors is None else replace(part, colors=recoded(part.colors, linear_to_srgb))


class _SideFiles(FilePathResolver):
    """Finds the materials, images and buffers that a model names, and lists those that are missing."""

    def __init__(self, model: Path, sought: list[Path]) -> None:
        super().__init__(str(model))
        self.missing: list[str] = []
        self._sought = sought

    def absolute(self, name: str) -> Path:
        self._sought.append(path := super().absolute(name))
        return path

    def get(self, name: str) -> bytes:
        name = name.strip().replace("\\", "/")
        is_image = Path(name).suffix.lower() in (".png", ".jpg", ".jpeg", ".tga", ".bmp", ".webp")
        # A name may be a URI, follow options such as "-s 1 1 1", or be a path on the author's machine.
        for spelling in (name, unquote(name), name.rpartition(" ")[2], name.rpartition("/")[2]):
            # Textures often lie in a sibling folder. Nothing else may come from outside the model's own,
            # or a stranger's model could have any picture on this machine embedded in the output.
            folder = Path(self.parent).resolve()
            self.allow_anywhere = is_image and Path(os.path.normpath(folder / spelling)).is_relative_to(
                folder.parent
            )
            try:
                content = super().get(spelling)
            except (OSError, ValueError):
                continue
            is_text = name.lower().endswith(".mtl")
            return content.decode("utf-8-sig", errors="replace").encode() if is_text else content
        self.missing.append(name)
        raise FileNotFoundError(name)


def _mend_defaults(material: SimpleMaterial, *, is_painted: bool) -> None:
    """Where a file is silent trimesh supplies a grey texture, or a grey that would darken real colours."""
    if material.image is not None and material.image.format is None:
        material.image = None
    if "kd" not in material.kwargs:
        material.diffuse = np.array(_GREY if material.image is None and not is_painted else _WHITE, np.uint8)


def with_texture(parts: list[Part], path: StrPath, texture: StrPath) -> list[Part]:
    """The parts, with an image in place of the materials of those that have UVs."""
    if all(part.uvs is None for part in parts):
        raise InputError(f"{path} has no UVs to place {texture} by; unwrap it, or leave the texture out.")
    try:
        image = Image.open(io.BytesIO(as_path(texture).read_bytes()))
        image.load()
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError(f"Cannot read the texture {texture}; give a PNG or JPEG file.") from error
    material = SimpleMaterial(image=image, diffuse=_WHITE)
    return [part if part.uvs is None else replace(part, material=material) for part in parts]
