"""PLY, which holds one mesh and can name textures."""

from dataclasses import replace
from typing import Any

import numpy as np
import trimesh
from trimesh.exchange.ply import export_ply
from trimesh.visual.color import ColorVisuals, to_rgba, uv_to_color

from hexterra.files.images import picture_bytes
from hexterra.meshes.io.pack import Pack
from hexterra.meshes.parts import Part, image_material, joined
from hexterra.meshes.polygons import triangulate_polygons
from hexterra.meshes.trimesh_workarounds import ply_elements, with_ply_comments

_COLOR_NAMES = ("red green blue alpha", "red green blue", "diffuse_red diffuse_green diffuse_blue")


def read_ply(content: bytes, pack: Pack) -> list[Part]:
    """One part for each texture, if the file has faces."""
    elements, textures = ply_elements(content)
    vertex, face = elements["vertex"], elements.get("face", {})
    polygons = face.get("vertex_indices", face.get("vertex_index", ()))
    if len(polygons) == 0:
        return []
    sizes, corners = np.fromiter(map(len, polygons), np.int64), _flat(polygons).astype(np.int64)
    by_vertex: dict[str, Any] = {
        "vertices": _columns(vertex, "x y z"),
        "normals": _columns(vertex, "nx ny nz"),
        "uvs": _columns(vertex, "s t", "u v", "texture_u texture_v"),
        "colors": _columns(vertex, *_COLOR_NAMES),
    }
    triangles = triangulate_polygons(by_vertex["vertices"][corners].astype(np.float64), sizes)
    by_corner = {}
    if "texcoord" in face and len(uvs := _flat(face["texcoord"])) == 2 * len(corners):
        by_corner["uvs"] = uvs.reshape(-1, 2)
    if by_vertex["colors"] is None and (colors := _columns(face, *_COLOR_NAMES)) is not None:
        by_corner["colors"] = np.repeat(colors, sizes, axis=0)
    for table in (by_vertex, by_corner):
        if table.get("colors") is not None:
            table["colors"] = _bytes_if_meant(table["colors"])
    if by_corner:
        by_vertex = {name: rows[corners] for name, rows in by_vertex.items() if rows is not None} | by_corner
    part = Part(name="mesh", faces=triangles if by_corner else corners[triangles], **by_vertex)
    if part.uvs is None:
        return [part]
    if len(textures) < 2 or "texnumber" not in face:
        return [replace(part, material=image_material(pack.image(textures[0]) if textures else None, part))]
    numbers = np.repeat(np.ravel(face["texnumber"]), sizes)[triangles[:, 0]].clip(0, len(textures) - 1)
    return [
        replace(_with_faces(part, numbers == number), material=image_material(pack.image(name), part))
        for number, name in enumerate(textures)
    ]


def _bytes_if_meant(colors: np.ndarray) -> np.ndarray:
    """Some programs write bytes as floats."""
    are_bytes = colors.dtype.kind == "f" and colors.max() > 2 and not (colors % 1).any()
    return colors.clip(0, 255).astype(np.uint8) if are_bytes else colors


def _with_faces(part: Part, is_kept: np.ndarray) -> Part:
    used, faces = np.unique(part.faces[is_kept], return_inverse=True)
    arrays = {name: getattr(part, name) for name in ("vertices", "normals", "uvs", "colors")}
    kept = {name: rows[used] for name, rows in arrays.items() if rows is not None}
    return replace(part, faces=faces.reshape(-1, 3), **kept)


def _flat(lists: np.ndarray) -> np.ndarray:
    return np.concatenate(lists) if lists.dtype == object else lists.ravel()


def _columns(properties: dict[str, np.ndarray], *choices: str) -> np.ndarray | None:
    """The first set of properties that the element has."""
    for names in map(str.split, choices):
        if all(name in properties for name in names):
            return np.column_stack([properties[name] for name in names])
    return None


def ply_files(parts: list[Part], stem: str, comments: list[str]) -> tuple[bytes, dict[str, bytes]]:
    """The PLY file of parts with simple materials, and its texture by name.

    Materials become vertex colours, unless all parts have the same texture.
    """
    mesh: trimesh.Trimesh = joined(parts)
    normals = [part.normals for part in parts if part.normals is not None]
    if len(normals) == len(parts):
        mesh.vertex_normals = np.concatenate(normals)  # type: ignore[method-assign]
    uvs = [part.uvs for part in parts if part.uvs is not None]
    if len(uvs) == len(parts):
        mesh.vertex_attributes.update(zip("st", np.concatenate(uvs, dtype=np.float32).T, strict=True))
    texture = parts[0].image if all(part.image is parts[0].image for part in parts) else None
    if any(part.colors is not None or (part.material is not None and texture is None) for part in parts):
        mesh.visual = ColorVisuals(mesh, vertex_colors=np.concatenate([_vertex_colors(p) for p in parts]))
    side_files = {}
    if texture is not None:
        side_files[f"{stem}_material_0.png"] = picture_bytes(np.asarray(texture.convert("RGBA")), ".png")
    comments = [*comments, *(f"TextureFile {name}" for name in side_files)]
    return with_ply_comments(export_ply(mesh), comments), side_files


def _vertex_colors(part: Part) -> np.ndarray:
    if part.colors is not None:
        return part.colors
    if part.image is not None and part.uvs is not None:
        return uv_to_color(part.uvs, part.image)
    return np.tile(to_rgba(getattr(part.material, "diffuse", (102, 102, 102))[:3]), (len(part.vertices), 1))
