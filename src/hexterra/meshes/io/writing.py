"""Write OBJ, glTF, PLY and STL files."""

import glob
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from trimesh.exchange import gltf, stl
from trimesh.visual.color import linear_to_srgb, srgb_to_linear
from trimesh.visual.material import Material, PBRMaterial, SimpleMaterial

from hexterra.errors import InputError
from hexterra.files.atomic import StrPath
from hexterra.files.outputs import write_outputs
from hexterra.files.paths import as_path
from hexterra.meshes.io.gltf import LINEAR, NEAREST, TRILINEAR, WRAP_MODES
from hexterra.meshes.io.names import GLTF_SUFFIXES, SUFFIXES
from hexterra.meshes.io.obj import obj_files
from hexterra.meshes.io.ply import ply_files
from hexterra.meshes.parts import Part, Sampler, cut_out, is_cut_out, joined, recoded, scene_of
from hexterra.meshes.sampling import with_repeating_textures
from hexterra.meshes.trimesh_workarounds import restore_tangents

Finish = Callable[[dict[str, Any]], None]


def check_model_name(path: StrPath) -> str:
    """The suffix of `path`, if a model can be written in that format."""
    suffix = as_path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"Cannot write a model to {path}; end the name in {', '.join(SUFFIXES)}.")
    return suffix


def write_model(
    path: StrPath,
    parts: list[Part],
    inputs: Iterable[StrPath] = (),
    *,
    comments: Iterable[str] = (),
    finish_gltf: Finish | None = None,
    splat_files: dict[str, bytes] | None = None,
) -> tuple[Path, ...]:
    """Save the parts as they stand, replacing none of the `inputs`. Returns the model and its side files.

    Args:
        comments: Lines for the header of an OBJ or PLY file.
        finish_gltf: May edit a glTF document.
        splat_files: More files to write beside it, by name.
    """
    path, suffix = as_path(path), check_model_name(path)
    if suffix != ".obj":
        _check_precision(path, parts)
    parts = [_with_colors_for(part, is_gltf=suffix in GLTF_SUFFIXES) for part in parts]
    stem, series = side_stem(path), []
    side_files: dict[str, bytes] = {}
    if suffix in GLTF_SUFFIXES:
        content = _gltf(_with_materials(parts, _as_pbr), suffix, finish_gltf)
    elif suffix == ".stl":
        content = stl.export_stl(joined(parts))
    else:
        parts, texture_stem = _with_materials(with_repeating_textures(parts), _as_simple), _texture_stem(path)
        series.append(f"{texture_stem}_material_")
        if suffix == ".obj":
            content, side_files = obj_files(parts, stem, texture_stem, list(comments))
        else:
            content, side_files = ply_files(parts, texture_stem, list(comments))
    if splat_files:
        side_files |= splat_files
        series.append(f"{stem}_splat_")
    # An earlier run may have written more numbered files than this one.
    earlier = [
        file
        for start in series
        for file in path.parent.glob(f"{glob.escape(start)}*")
        if file.stem.removeprefix(start).isdigit()
    ]
    derived = {path.with_name(name): data for name, data in side_files.items()}
    write_outputs({path: content}, inputs, derived, outdated=earlier)
    return path, *derived


def _check_precision(path: Path, parts: list[Part]) -> None:
    """Only OBJ is written in more than single precision."""
    corners = np.vstack([(part.vertices.min(axis=0), part.vertices.max(axis=0)) for part in parts])
    if (step := np.spacing(np.abs(corners).max(), dtype="f4")) > 1e-3 * np.ptp(corners, axis=0).max():
        raise InputError(
            f"The model lies so far from its origin that {path} would round it to steps of {step:.2g}. "
            "Write an .obj file, or move the model to the origin."
        )


def side_stem(path: StrPath) -> str:
    """How the names of the files that go with a model start."""
    return re.sub(r"[^\w.-]", "_", Path(path).stem)  # Other programs end a name at a space.


def _texture_stem(path: Path) -> str:
    """`side_stem`, with the format added if NAME.obj and NAME.ply would otherwise share a texture."""
    stem, suffix = side_stem(path), path.suffix.lower()
    other = path.with_suffix(".ply") if suffix == ".obj" else path.with_name(f"{stem}.mtl")
    with suppress(OSError), other.open("rb") as file:
        if f" {stem}_material_".encode() in file.read(4096):
            return f"{stem}_{suffix[1:]}"
    return stem


def _gltf(parts: list[Part], suffix: str, finish: Finish | None) -> bytes:
    def edit(document: dict[str, Any]) -> None:
        restore_tangents(document)
        for part, mesh in zip(parts, document["meshes"], strict=True):
            if part.sampler != Sampler():
                _set_sampler(document, document["materials"][mesh["primitives"][0]["material"]], part.sampler)
        if finish is not None:
            finish(document)

    options: dict[str, Any] = {"include_normals": True, "tree_postprocessor": edit}
    if suffix == ".glb":
        return gltf.export_glb(scene_of(parts), **options)
    return gltf.export_gltf(scene_of(parts), **options, embed_buffers=True)["model.gltf"]


def _set_sampler(document: dict[str, Any], material: dict[str, Any], sampler: Sampler) -> None:
    codes = {mode: code for code, mode in WRAP_MODES.items()}
    entry = {"wrapS": codes[sampler.wrap[0]], "wrapT": codes[sampler.wrap[1]], "minFilter": TRILINEAR}
    entry["magFilter"] = NEAREST if sampler.nearest else LINEAR
    if entry not in document.setdefault("samplers", []):
        document["samplers"].append(entry)
    for key, reference in (material | material.get("pbrMetallicRoughness", {})).items():
        if key.endswith("Texture"):
            document["textures"][reference["index"]]["sampler"] = document["samplers"].index(entry)


def _with_materials(parts: list[Part], convert: Callable[[Any], Material]) -> list[Part]:
    """Convert each material once, however many parts share it."""
    distinct = {id(part.material): part.material for part in parts if part.material is not None}
    converted = {key: convert(material) for key, material in distinct.items()}
    return [replace(part, material=converted.get(id(part.material))) for part in parts]


def _with_colors_for(part: Part, *, is_gltf: bool) -> Part:
    if part.colors is None or isinstance(part.material, PBRMaterial) == is_gltf:
        return part
    return replace(part, colors=recoded(part.colors, srgb_to_linear if is_gltf else linear_to_srgb))


def _as_pbr(material: Material) -> Material:
    if not isinstance(material, SimpleMaterial):
        return material
    converted = material.to_pbr()
    converted.name, converted.metallicFactor = material.name, 0.0  # glTF's default is metal.
    converted.alphaMode = getattr(material, "alphaMode", None)
    converted.baseColorFactor = recoded(material.diffuse, srgb_to_linear)
    return converted


def _as_simple(material: Material) -> Material:
    if not isinstance(material, PBRMaterial):
        return material
    converted, linear = material.to_simple(), material.baseColorFactor
    converted.diffuse = np.full(4, 255, np.uint8) if linear is None else recoded(linear, linear_to_srgb)
    return cut_out(converted) if is_cut_out(material) else converted
