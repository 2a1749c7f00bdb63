"""Read OBJ, glTF, PLY and STL files."""

import io
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import trimesh

from hexterra.errors import HexterraError, InputError
from hexterra.files.atomic import StrPath
from hexterra.files.paths import as_path, utf8_path
from hexterra.meshes.io.gltf import read_gltf
from hexterra.meshes.io.obj import read_obj
from hexterra.meshes.io.pack import Pack, decode_image
from hexterra.meshes.io.ply import read_ply
from hexterra.meshes.parts import (
    Part,
    Sampler,
    checked,
    cut_out,
    image_material,
    is_cut_out,
    parts_of,
    placed,
)

_Y_UP = (".glb", ".gltf", ".obj")  # glTF by its specification, OBJ by custom.
_Z_UP_FROM_Y_UP = np.array([[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]], float)


def _read_stl(content: bytes, pack: Pack) -> list[Part]:
    return parts_of(trimesh.load_scene(io.BytesIO(content), "stl", process=False), "it")


_READERS = {".obj": read_obj, ".glb": read_gltf, ".gltf": read_gltf, ".ply": read_ply, ".stl": _read_stl}


def read_model(
    path: StrPath, *, texture: StrPath | None = None, z_up: bool = False, files: list[Path] | None = None
) -> list[Part]:
    """The parts of a model file, placed by their nodes.

    Args:
        path: The file.
        texture: An image for the model's UVs, in place of its own materials.
        z_up: Turn glTF and OBJ models, whose y is up, to stand in hexterra's world.
        files: Gains the paths of the model, and of the materials, images and buffers that it names.
    """
    file = utf8_path(path)
    suffix, pack = file.suffix.lower(), Pack(file)
    if suffix not in _READERS:
        raise InputError(f"Cannot read {path} as a model; give a file that ends in {', '.join(_READERS)}.")
    try:
        parts = checked(_READERS[suffix](file.read_bytes(), pack), "it")
    except OSError as error:
        raise InputError(
            f"Cannot read {error.filename or path}: {error.strerror}. Check the path."
        ) from error
    except HexterraError as error:
        raise type(error)(f"Cannot read {path}: {error}") from None
    except MemoryError:
        raise
    except Exception as error:  # A parser raises whatever the damage leads to.
        raise InputError(
            f"Cannot read {path} as {suffix[1:].upper()}: it is damaged, cut short or in another format. "
            "Export it again."
        ) from error
    if files is not None:
        files += dict.fromkeys(pack.files)
    if z_up and suffix in _Y_UP:
        parts = [placed(part, _Z_UP_FROM_Y_UP) for part in parts]
    if texture is not None:
        return with_texture(parts, path, texture)
    for name in dict.fromkeys(pack.missing):
        warnings.warn(f"{path} names {name}, which is not beside it, so that is left out.", stacklevel=2)
    return parts


def upright_for(path: StrPath, parts: list[Part]) -> list[Part]:
    """Parts that have z up, turned to stand in the format of `path`."""
    is_y_up = as_path(path).suffix.lower() in _Y_UP
    return [placed(part, _Z_UP_FROM_Y_UP.T) for part in parts] if is_y_up else parts


def with_texture(parts: list[Part], path: StrPath, texture: StrPath) -> list[Part]:
    """The parts, with an image in place of the materials of those that have UVs."""
    if all(part.uvs is None for part in parts):
        raise InputError(f"{path} has no UVs to place {texture} by; unwrap it, or leave the texture out.")
    try:
        image = decode_image(as_path(texture).read_bytes(), str(texture))
    except OSError as error:
        raise InputError(f"Cannot read the texture {texture}: {error.strerror}. Check the path.") from error
    material = image_material(image, parts[0])
    if any(is_cut_out(part.material) for part in parts):
        material = cut_out(material)
    return [p if p.uvs is None else replace(p, material=material, sampler=Sampler()) for p in parts]
