"""Wavefront OBJ and MTL.

trimesh misreads concave faces, relative indices, several material libraries and a texture's options, and it
cannot write vertex colours together with materials. So this format is handled here.
"""

import io
import itertools
import re
from array import array
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image
from trimesh.util import array_to_string
from trimesh.visual.material import SimpleMaterial

from hexterra.errors import InputError
from hexterra.meshes.io.pack import Pack
from hexterra.meshes.parts import Part, Sampler, cut_out, image_material, is_cut_out
from hexterra.meshes.polygons import triangulate_polygons

_COLORS = {"kd": "diffuse", "ka": "ambient", "ks": "specular"}
_MAP_OPTION = re.compile(r"-(\w+)((?:\s+(?:on|off|[rgbmlz]|[-+]?[\d.]+(?:e[-+]?\d+)?)(?=\s))+)\s+")


def read_obj(content: bytes, pack: Pack) -> list[Part]:
    """One part for each material."""
    positions, colors, uvs, normals = (array("d") for _ in range(4))
    # Each distinct corner, such as "7/3/1", gets the next number when it is first looked up.
    corner_numbers: dict[str, int] = defaultdict(itertools.count().__next__)
    faces: dict[str, tuple[array, array]] = defaultdict(lambda: (array("q"), array("q")))
    materials: dict[str, dict[str, Any]] = {}
    material, is_painted = "", False
    for number, keyword, rest in _statements(content):
        words = rest.partition("#")[0].split()
        try:
            if keyword == "v":
                x, y, z, *more = map(float, words)
                positions.fromlist([x, y, z])
                colors.fromlist(more[:3] if len(more) >= 3 else [1, 1, 1])
                is_painted |= len(more) >= 3
            elif keyword == "vt":
                u, v, *_ = *map(float, words), 0
                uvs.fromlist([u, v])
            elif keyword == "vn":
                x, y, z = map(float, words)
                normals.fromlist([x, y, z])
            elif keyword == "f":
                if "-" in rest:
                    counts = len(positions) // 3, len(uvs) // 2, len(normals) // 3
                    words = [_absolute(word, counts) for word in words]
                sizes, corners = faces[material]
                sizes.append(len(words))
                corners.fromlist([*map(corner_numbers.__getitem__, words)])
        except ValueError:
            raise InputError(f"line {number} is `{keyword} {rest[:60]}`; correct its numbers.") from None
        if keyword == "usemtl":
            material = rest
        elif keyword == "mtllib":  # A name may hold spaces, and a line may hold several names.
            for name in re.split(r"(?i)(?<=\.mtl)\s+", rest):
                if not name.startswith("#") and (path := pack.find(name, (".mtl",))):
                    materials |= _read_mtl(path.read_bytes())

    triples = [int(index or 0) for text in corner_numbers for index in f"{text}//".split("/")[:3]]
    indices = np.array(triples, np.int64).reshape(-1, 3) - 1
    if ((indices[:, 0] < 0) | (indices[:, 0] >= len(positions) // 3)).any():
        raise InputError("a face names a vertex that it lacks. Export it again.")
    rgb = np.reshape(colors, (-1, 3))
    rgb = rgb / 255 if rgb.max(initial=0) > 2 else rgb.clip(0, 1)  # Some scanners write bytes.
    parts = []
    for name, (sizes, corners) in faces.items():
        used, numbers = np.unique(corners, return_inverse=True)
        at_position, at_uv, at_normal = indices[used].T
        vertices = np.reshape(positions, (-1, 3))[at_position]
        part = Part(
            name=name or "mesh",
            vertices=vertices,
            faces=numbers[triangulate_polygons(vertices[numbers], np.asarray(sizes))],
            normals=_gathered(np.reshape(normals, (-1, 3)), at_normal),
            uvs=_gathered(np.reshape(uvs, (-1, 2)), at_uv),
            colors=rgb[at_position] if is_painted else None,
        )
        parts.append(_with_material(part, materials.get(name), pack))
    return parts


def _statements(content: bytes) -> Iterator[tuple[int, str, str]]:
    """Each line's number, its keyword and the rest. A backslash continues a line of numbers."""
    text = re.sub(r"\\\r?\n(?=[ \t]*[-+.\d])", " ", content.decode("utf-8-sig", errors="replace"))
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if words := line.split(maxsplit=1):
            yield number, words[0].lower(), words[1].rstrip() if len(words) > 1 else ""


def _absolute(corner: str, counts: tuple[int, ...]) -> str:
    """A negative index counts back from its own line."""
    indices = zip(corner.split("/"), counts, strict=False)
    return "/".join(str(count + 1 + int(index)) if "-" in index else index for index, count in indices)


def _gathered(values: np.ndarray, indices: np.ndarray) -> np.ndarray | None:
    """Zero for a corner that has no such value, and None if no corner has one."""
    is_given = (indices >= 0) & (indices < len(values))
    return values.take(indices, axis=0, mode="clip") * is_given[:, None] if is_given.any() else None


def _read_mtl(content: bytes) -> dict[str, dict[str, str]]:
    """Each material's statements, by keyword."""
    materials: dict[str, dict[str, str]] = {}
    statements: dict[str, str] = {}
    for _, keyword, rest in _statements(content):
        if keyword == "newmtl":
            statements = materials[rest] = {}
        statements[keyword] = rest
    return materials


def _with_material(part: Part, statements: dict[str, str] | None, pack: Pack) -> Part:
    if statements is None:
        return part if part.uvs is None else replace(part, material=image_material(None, part))
    image, options = None, dict[str, list[str]]()
    if part.uvs is not None and (name := statements.get("map_kd")):
        name, options = _map_options(name)
        image = pack.image(name)
        scale, offset = (
            np.array([*options.get(key, ()), n, n][:2], float) for key, n in (("s", 1), ("o", 0))
        )
        part = replace(part, uvs=part.uvs * scale + offset)
    material = image_material(image, part)
    material.name = part.name
    for keyword, text in statements.items():
        if keyword in (*_COLORS, "ns") and not text[:1].isalpha():  # Spectral colours are not read.
            values = np.array(text.partition("#")[0].replace(",", ".").split(), float)
            if keyword == "ns":
                material.glossiness = values[0]
            elif values.any() or image is None:  # Maya writes a black Kd beside a texture.
                rgb = np.rint(255 * np.resize(values, 3).clip(0, 1))
                setattr(material, _COLORS[keyword], np.append(rgb, 255).astype(np.uint8))
    if image is not None and (name := statements.get("map_d")):
        if (opacity := _map_options(name)[0]) != _map_options(statements["map_kd"])[0]:
            material.image = _with_opacity(image, pack.image(opacity))
        material = cut_out(material)
    wrap = "clamp" if options.get("clamp") == ["on"] else "repeat"
    return replace(part, material=material, sampler=Sampler((wrap, wrap)))


def _map_options(text: str) -> tuple[str, dict[str, list[str]]]:
    """The name of a map's file, and the options that come before it."""
    options = {}
    while found := _MAP_OPTION.match(text):
        options[found[1]], text = found[2].split(), text[found.end() :]
    return text, options


def _with_opacity(image: Image.Image, opacity: Image.Image | None) -> Image.Image:
    """An opacity map holds its values in its alpha, or else as grey."""
    if opacity is None:
        return image
    alpha, image = opacity.convert("RGBA").getchannel("A"), image.convert("RGBA")
    image.putalpha((alpha if np.asarray(alpha).min() < 255 else opacity.convert("L")).resize(image.size))
    return image


def obj_files(
    parts: list[Part], stem: str, texture_stem: str, comments: list[str]
) -> tuple[bytes, dict[str, bytes]]:
    """The OBJ file of parts with simple materials, and its MTL file and textures by name."""
    lines = [f"# {line}" for line in comments]
    materials: dict[int, str] = {}
    side_files: dict[str, bytes] = {}
    library = []
    if any(part.material is not None for part in parts):
        lines.append(f"mtllib {stem}.mtl")
    digits = max(8, 7 - int(np.log10(max(np.ptp(part.vertices, axis=0).max() for part in parts))))
    is_painted, written = any(part.colors is not None for part in parts), np.zeros(3, np.int64)
    # A material holds until the next is named, so parts with none go first.
    for part in sorted(parts, key=lambda part: part.material is not None):
        lines.append("o " + re.sub(r"[\s\\#]", "_", part.name))
        if isinstance(part.material, SimpleMaterial):
            if id(part.material) not in materials:
                files, name = part.material.to_obj(f"{texture_stem}_material_{len(materials)}")
                materials[id(part.material)] = name
                statements = files.pop(f"{name}.mtl")
                if files and is_cut_out(part.material):
                    statements += f"\nmap_d {next(iter(files))}".encode()
                library.append(statements)
                side_files |= files
            lines.append(f"usemtl {materials[id(part.material)]}")
        colors = np.ones((len(part.vertices), 3)) if part.colors is None else part.colors[:, :3] / 255
        vertices = np.hstack([part.vertices, colors]) if is_painted else part.vertices
        tables = {"v": vertices, "vt": part.uvs, "vn": part.normals}
        for keyword, rows in tables.items():
            if rows is not None:
                lines.append(f"{keyword} " + array_to_string(rows, row_delim=f"\n{keyword} ", digits=digits))
        is_present = np.array([rows is not None for rows in tables.values()])
        corner = "/".join(np.where(is_present, "{}", "")).rstrip("/")
        indices = part.faces[..., None] + 1 + written[is_present]
        lines.append((f"f {corner} {corner} {corner}\n" * len(indices)).format(*indices.ravel().tolist()))
        written += is_present * len(vertices)
    if library:
        side_files = {f"{stem}.mtl": b"\n\n".join(library) + b"\n"} | side_files
    return "\n".join(lines).encode(), side_files
