"""A model as a list of parts: plain arrays in one frame, each part with one material."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import trimesh
from PIL import Image
from trimesh.visual import ColorVisuals, TextureVisuals
from trimesh.visual.color import to_rgba
from trimesh.visual.material import Material, PBRMaterial, SimpleMaterial

from hexterra.errors import InputError
from hexterra.meshes.trimesh_workarounds import stored_normals
from hexterra.meshes.vectors import unit

MAX_INPUT_TRIANGLES = 5_000_000


class Sampler(NamedTuple):
    """How a texture is read: "repeat", "clamp" or "mirror" along u and v, and whether it is unfiltered."""

    wrap: tuple[str, str] = ("repeat", "repeat")
    nearest: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Part:
    """Triangles with one material. `normals`, `uvs` (v up) and `colors` (RGBA, 0 to 255) go by vertex."""

    name: str
    vertices: np.ndarray
    faces: np.ndarray
    normals: np.ndarray | None = None
    uvs: np.ndarray | None = None
    colors: np.ndarray | None = None
    tangents: np.ndarray | None = None  # Along u, for a normal map. Only glTF holds them.
    material: Material | None = None
    sampler: Sampler = Sampler()  # noqa: RUF009 (immutable)

    @property
    def image(self) -> Image.Image | None:
        """The colour texture, if the part has one and UVs to place it by."""
        name = "baseColorTexture" if isinstance(self.material, PBRMaterial) else "image"
        return None if self.uvs is None else getattr(self.material, name, None)

    def to_trimesh(self) -> trimesh.Trimesh:
        """The part as a mesh that shares its arrays."""
        visual: ColorVisuals | TextureVisuals = ColorVisuals(vertex_colors=self.colors)
        if self.material is not None:
            visual = TextureVisuals(uv=self.uvs, material=self.material)
            if self.colors is not None:
                visual.vertex_attributes["color"] = self.colors
        mesh = trimesh.Trimesh(
            self.vertices, self.faces, vertex_normals=self.normals, visual=visual, process=False
        )
        if self.tangents is not None:
            right_handed = np.ones((len(self.tangents), 1))
            mesh.vertex_attributes["TANGENT"] = np.hstack([self.tangents, right_handed], dtype=np.float32)
        return mesh


def scene_of(parts: list[Part]) -> trimesh.Scene:
    """The parts side by side in one scene."""
    scene = trimesh.Scene()
    for part in parts:
        scene.add_geometry(part.to_trimesh(), geom_name=part.name)
    return scene


def joined(parts: list[Part]) -> trimesh.Trimesh:
    """The parts' triangles alone, as one mesh."""
    vertices, faces = trimesh.util.append_faces([p.vertices for p in parts], [p.faces for p in parts])
    return trimesh.Trimesh(vertices, faces, process=False)


def image_material(image: Image.Image | None, part: Part) -> SimpleMaterial:
    """A white material, so that the image or the vertex colours show as they are. Grey with neither."""
    level = 204 if image is None and part.colors is None else 255
    return SimpleMaterial(image=image, diffuse=(level, level, level, 255))


def is_cut_out(material: Material | None) -> bool:
    """Whether it is left out where its image is transparent."""
    return getattr(material, "alphaMode", None) in ("MASK", "BLEND")


def cut_out(material: SimpleMaterial) -> SimpleMaterial:
    """A copy for which `is_cut_out` holds. glTF's word for that serves every format."""
    masked: Any = copy(material)
    masked.alphaMode = "MASK"
    return masked


def parts_of(model: trimesh.Trimesh | trimesh.Scene, name: str = "The model") -> list[Part]:
    """The model's triangle meshes, each placed by its node. `name` is what messages call the model."""
    if isinstance(model, trimesh.Scene):
        nodes = [model.graph[node] for node in model.graph.nodes_geometry]
        meshes = [(str(key), model.geometry[key], matrix) for matrix, key in nodes]
    elif isinstance(model, trimesh.Trimesh):
        meshes = [("mesh", model, np.eye(4))]
    else:
        raise InputError(f"{name} is a {type(model).__name__}; give a path, a trimesh.Trimesh or a Scene.")
    meshes = [entry for entry in meshes if isinstance(entry[1], trimesh.Trimesh)]
    check_triangle_count(sum(len(mesh.faces) for _, mesh, _ in meshes), name)
    return checked([placed(_part(key, mesh), matrix) for key, mesh, matrix in meshes], name)


def _part(name: str, mesh: trimesh.Trimesh) -> Part:
    visual = mesh.visual
    vertices, faces = np.asarray(mesh.vertices), np.asarray(mesh.faces)
    part = Part(name=name, vertices=vertices, faces=faces, normals=stored_normals(mesh))
    if isinstance(visual, TextureVisuals):
        colors = visual.vertex_attributes.get("color", mesh.vertex_attributes.get("color"))
        return replace(part, material=visual.material, uvs=visual.uv, colors=colors)
    if visual is not None and visual.kind == "vertex":
        return replace(part, colors=visual.vertex_colors)
    if visual is not None and visual.kind == "face":
        corners, colors = np.arange(faces.size).reshape(-1, 3), np.repeat(visual.face_colors, 3, axis=0)
        return Part(name=name, vertices=vertices[faces.ravel()], faces=corners, colors=colors)
    return part


def placed(part: Part, matrix: np.ndarray) -> Part:
    """The part moved by a 4 × 4 transform. A mirrored part still faces outward."""
    linear = np.nan_to_num(matrix[:3, :3], posinf=0, neginf=0)
    if part.vertices.shape[1:] != (3,):
        return part
    with np.errstate(invalid="ignore"):  # `checked` reports what is not finite.
        return replace(
            part,
            vertices=part.vertices @ matrix[:3, :3].T + matrix[:3, 3],
            faces=part.faces[:, ::-1] if np.linalg.det(linear) < 0 else part.faces,
            normals=None if part.normals is None else unit(part.normals @ np.linalg.pinv(linear)),
        )


def check_triangle_count(triangles: int, name: str) -> None:
    """Refuse a model that is too large."""
    if triangles > MAX_INPUT_TRIANGLES:
        raise InputError(
            f"{name} has {triangles:,} triangles or more; decimate it to {MAX_INPUT_TRIANGLES:,}."
        )


def checked(parts: list[Part], name: str) -> list[Part]:
    """The parts that have triangles, if they are sound, with their arrays in the forms that `Part` states."""
    parts = [part for part in parts if len(part.faces)]
    if not parts:
        raise InputError(f"{name} has no triangles; export it as a mesh with faces, not as points or lines.")
    check_triangle_count(sum(len(part.faces) for part in parts), name)
    return [_checked(part, name) for part in parts]


def _checked(part: Part, name: str) -> Part:
    count = len(part.vertices)
    if part.faces.min() < -count or part.faces.max() >= count:
        raise InputError(f"{name} has a face that names a vertex it lacks; export it again.")
    if part.vertices.shape[1] != 3 or not np.isfinite(part.vertices).all():
        raise InputError(f"{name} has a vertex that is not three finite numbers; export it again.")
    normals, uvs, colors = (
        None if values is None or len(values) != count else np.nan_to_num(values, posinf=0, neginf=0)
        for values in (part.normals, part.uvs, part.colors)
    )
    return replace(
        part,
        vertices=np.asarray(part.vertices, np.float64),
        faces=part.faces % count,
        normals=None if normals is None else unit(np.asarray(normals, np.float64)),
        uvs=None if uvs is None else np.asarray(uvs[:, :2], np.float64),
        colors=None if colors is None else to_rgba(colors),
    )


def recoded(rgba: np.ndarray, curve: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Colours through a transfer curve. They are linear in and beside a glTF material, and otherwise sRGB."""
    result = np.array(rgba, np.uint8)
    result[..., :3] = np.rint(255 * curve(result[..., :3].ravel() / 255)).reshape(result[..., :3].shape)
    return result
