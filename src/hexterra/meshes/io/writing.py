"""Write OBJ, glTF, PLY and STL files."""

import io
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from trimesh.exchange import gltf, obj, ply, stl
from trimesh.visual.color import ColorVisuals, linear_to_srgb, srgb_to_linear, to_rgba, uv_to_color
from trimesh.visual.material import Material, PBRMaterial, SimpleMaterial

from hexterra.errors import InputError
from hexterra.files.atomic import StrPath, write_files
from hexterra.files.outputs import check_outputs
from hexterra.files.paths import as_path
from hexterra.meshes.io.names import SUFFIXES
from hexterra.meshes.parts import Part, recoded, scene_of


def check_model_name(path: StrPath) -> str:
    """The suffix of `path`, if a model can be written in that format."""
    suffix = as_path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"Cannot write a model to {path}; end the name in {', '.join(SUFFIXES)}.")
    return suffix


def write_model(path: StrPath, parts: list[Part], keep: Sequence[StrPath] = ()) -> None:
    """Save the parts as they stand, replacing no file in `keep`. OBJ and PLY put their textures beside it."""
    write_beside(path, model_files(path, parts), keep)


def write_beside(path: StrPath, files: dict[str, bytes], keep: Iterable[StrPath]) -> tuple[Path, ...]:
    """Write named files in the folder of `path`, replacing none in `keep`. Returns their paths."""
    paths = tuple(Path(path).with_name(name) for name in files)
    check_outputs(paths, keep)
    write_files(zip(paths, files.values(), strict=True))
    return paths


def model_files(
    path: StrPath,
    parts: list[Part],
    *,
    comments: Sequence[str] = (),
    finish_gltf: Callable[[dict], None] | None = None,
) -> dict[str, bytes]:
    """The model and the files that go with it, by name.

    `comments` are lines for the header of an OBJ or PLY file. `finish_gltf` may edit a glTF document.
    """
    suffix = check_model_name(path)
    parts = [_with_colors_for(part, gltf=suffix in (".glb", ".gltf")) for part in parts]
    beside: dict[str, bytes] = {}
    if suffix == ".obj":
        content, beside = _obj(parts, side_stem(path))
        content = "".join(f"# {line}\n" for line in comments).encode() + content
    elif suffix == ".ply":
        content, beside = _ply(parts, side_stem(path))
        content = _with_ply_comments(content, comments)
    elif suffix == ".stl":
        content = stl.export_stl(_joined(parts))
    else:
        scene = scene_of(_with_materials(parts, lambda material, _: _as_pbr(material)))
        options: dict = {
            "include_normals": True,
            "tree_postprocessor": partial(_finish_gltf, finish=finish_gltf),
        }
        if suffix == ".glb":
            content = gltf.export_glb(scene, **options)
        else:
            content = gltf.export_gltf(scene, **options, embed_buffers=True)["model.gltf"]
    return {Path(path).name: content} | beside


def side_stem(path: StrPath) -> str:
    """How the names of the files that go with a model start."""
    return re.sub(r"[^\w.-]", "_", Path(path).stem)  # Other programs end a name at a space.


def _finish_gltf(tree: dict, finish: Callable[[dict], None] | None) -> None:
    for mesh in tree["meshes"]:
        attributes = mesh["primitives"][0]["attributes"]
        if "_TANGENT" in attributes:  # trimesh takes it for an attribute of our own.
            attributes["TANGENT"] = attributes.pop("_TANGENT")
    if finish is not None:
        finish(tree)


class _ObjMaterial(SimpleMaterial):
    # trimesh merges materials by a hash in which equal ambient and diffuse colours cancel.
    def __hash__(self) -> int:
        return id(self)


class _ObjScene(trimesh.Scene):
    # trimesh would export copies, which lose their normals and no longer share their materials.
    def dump(self, concatenate: bool = False) -> list[Any]:
        for name, mesh in self.geometry.items():
            mesh.metadata["name"] = name
        return list(self.geometry.values())


def _with_materials(parts: list[Part], convert: Callable[[Material, int], Material]) -> list[Part]:
    """Convert and number each material once, however many parts share it."""
    distinct = {id(part.material): part.material for part in parts if part.material is not None}
    converted = {key: convert(material, index) for index, (key, material) in enumerate(distinct.items())}
    return [replace(part, material=converted.get(id(part.material))) for part in parts]


def _with_colors_for(part: Part, *, gltf: bool) -> Part:
    if part.colors is None or isinstance(part.material, PBRMaterial) == gltf:
        return part
    return replace(part, colors=recoded(part.colors, srgb_to_linear if gltf else linear_to_srgb))


def _as_pbr(material: Material) -> Material:
    if not isinstance(material, SimpleMaterial):
        return material
    converted = material.to_pbr()
    converted.name, converted.metallicFactor = material.name, 0.0  # glTF takes silence to mean metal.
    converted.baseColorFactor = recoded(material.diffuse, srgb_to_linear)
    return converted


def _as_simple(material: Material | None, name: str = "") -> SimpleMaterial:
    simple = material.to_simple() if isinstance(material, PBRMaterial) else material
    converted = _ObjMaterial()  # type: ignore[no-untyped-call]
    if isinstance(simple, SimpleMaterial):
        vars(converted).update(vars(simple))
    converted.name = name
    if isinstance(material, PBRMaterial):
        linear = material.baseColorFactor
        converted.diffuse = np.full(4, 255, np.uint8) if linear is None else recoded(linear, linear_to_srgb)
    return converted


def _obj(parts: list[Part], stem: str) -> tuple[bytes, dict[str, bytes]]:
    parts = _with_materials(parts, lambda material, index: _as_simple(material, f"{stem}_material_{index}"))
    # A material holds until the next is named, so parts with none go first.
    parts = sorted(parts, key=lambda part: part.material is not None)
    scene = scene_of([replace(part, name=re.sub(r"[\s\\#]", "_", part.name)) for part in parts])
    size = max(np.ptp(part.vertices, axis=0).max() for part in parts)
    text, beside = obj.export_obj(
        _ObjScene(scene.geometry),
        return_texture=True,
        mtl_name=f"{stem}.mtl",
        header=None,
        digits=max(8, 7 - int(np.log10(size))),
    )
    if any(part.colors is not None and part.material is not None for part in parts):
        text = _add_vertex_colors(text, parts)
    return text.encode(), beside


def _add_vertex_colors(text: str, parts: list[Part]) -> str:
    """trimesh writes a part's material or its vertex colours, but not both."""
    by_part = (np.full((len(p.vertices), 4), 255) if p.colors is None else p.colors for p in parts)
    colors = iter((np.concatenate(list(by_part))[:, :3] / 255).round(4).tolist())
    return re.sub(r"(?m)^(v \S+ \S+ \S+).*", lambda line: " ".join(map(str, [line[1], *next(colors)])), text)


def _ply(parts: list[Part], stem: str) -> tuple[bytes, dict[str, bytes]]:
    """PLY has no materials. It can name one texture; other looks become vertex colours."""
    mesh = _joined(parts)
    normals = [part.normals for part in parts if part.normals is not None]
    if len(normals) == len(parts):
        mesh.vertex_normals = np.concatenate(normals)  # type: ignore[method-assign]
    uvs = [part.uvs for part in parts if part.uvs is not None]
    texture = None
    if len(uvs) == len(parts):
        mesh.vertex_attributes.update(zip("st", np.concatenate(uvs, dtype=np.float32).T, strict=True))
        images = [_as_simple(part.material).image for part in parts]
        texture = images[0] if all(image is images[0] for image in images) else None
    if any(part.colors is not None or (part.material is not None and texture is None) for part in parts):
        mesh.visual = ColorVisuals(mesh, vertex_colors=np.concatenate([_vertex_colors(p) for p in parts]))
    content = ply.export_ply(mesh)
    if texture is None:
        return content, {}
    name, png = f"{stem}_material_0.png", io.BytesIO()
    texture.convert("RGBA").save(png, "PNG")
    return _with_ply_comments(content, [f"TextureFile {name}"]), {name: png.getvalue()}


def _with_ply_comments(content: bytes, comments: Sequence[str]) -> bytes:
    lines = "".join(f"\ncomment {line}" for line in comments)
    return content.replace(b"\nelement vertex", f"{lines}\nelement vertex".encode(), 1)


def _vertex_colors(part: Part) -> np.ndarray:
    if part.colors is not None:
        return part.colors
    material = _as_simple(part.material)
    if material.image is not None and part.uvs is not None:
        return uv_to_color(part.uvs, material.image)
    return np.tile(to_rgba(material.diffuse[:3]), (len(part.vertices), 1))


def _joined(parts: list[Part]) -> trimesh.Trimesh:
    vertices, faces = trimesh.util.append_faces([p.vertices for p in parts], [p.faces for p in parts])
    return trimesh.Trimesh(vertices, faces, process=False)
