"""A model as a list of parts: plain arrays in one frame, each part with one material."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import trimesh
from trimesh.visual import ColorVisuals, TextureVisuals
from trimesh.visual.color import to_rgba
from trimesh.visual.material import Material

from hexterra.errors import InputError
from hexterra.meshes.vectors import unit

MAX_INPUT_TRIANGLES = 5_000_000


@dataclass(frozen=True, slots=True, kw_only=True)
class Part:
    """Triangles with one material. `normals`, `uvs` (v up) and `colors` (RGBA, 0 to 255) go by vertex."""

    name: str
    vertices: np.ndarray
    faces: np.ndarray
    normals: np.ndarray | None = None
    uvs: np.ndarray | None = None
    colors: np.ndarray | None = None
    tangents: np.ndarray | None = None  # Where u grows, for a normal map. Only glTF holds them.
    material: Material | None = None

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


def parts_of(model: trimesh.Trimesh | trimesh.Scene, name: str = "The model") -> list[Part]:
    """The model's triangle meshes, each placed by its node. `name` is what messages call the model."""
    if isinstance(model, trimesh.Scene):
        nodes = [model.graph[node] for node in model.graph.nodes_geometry]
        placed = [(str(key), model.geometry[key], matrix) for matrix, key in nodes]
    elif isinstance(model, trimesh.Trimesh):
        placed = [("mesh", model, np.eye(4))]
    else:
        raise InputError(f"{name} is a {type(model).__name__}; give a path, a trimesh.Trimesh or a Scene.")
    placed = [entry for entry in placed if isinstance(entry[1], trimesh.Trimesh) and len(entry[1].faces)]
    triangles = sum(len(mesh.faces) for _, mesh, _ in placed)
    if triangles == 0:
        raise InputError(f"{name} has no triangles; export it as a mesh with faces, not as points or lines.")
    if triangles > MAX_INPUT_TRIANGLES:
        raise InputError(f"{name} has {triangles:,} triangles; decimate it to {MAX_INPUT_TRIANGLES:,}.")
    for _, mesh, matrix in placed:
        if mesh.faces.min() < -len(mesh.vertices) or mesh.faces.max() >= len(mesh.vertices):
            raise InputError(f"{name} has a face that names a vertex it lacks; export it again.")
        if mesh.vertices.shape[1] != 3 or not (
            np.isfinite(mesh.vertices).all() and np.isfinite(matrix).all()
        ):
            raise InputError(f"{name} has a vertex that is not three finite numbers; export it again.")
    return [_part(*entry) for entry in placed]


def _part(name: str, mesh: trimesh.Trimesh, matrix: np.ndarray) -> Part:
    visual, linear = mesh.visual, matrix[:3, :3]
    vertices, faces = np.asarray(mesh.vertices), np.asarray(mesh.faces) % len(mesh.vertices)
    # Asking for `vertex_normals` would compute some where the file gave none.
    normals = mesh._cache["vertex_normals"]
    colors = uvs = material = None
    if isinstance(visual, TextureVisuals):
        material, uvs = visual.material, visual.uv
        colors = visual.vertex_attributes.get("color", mesh.vertex_attributes.get("color"))
    elif visual is not None and visual.kind == "vertex":
        colors = visual.vertex_colors
    elif visual is not None and visual.kind == "face":
        vertices, faces = vertices[faces.ravel()], np.arange(faces.size).reshape(-1, 3)
        colors, normals = np.repeat(visual.face_colors, 3, axis=0), None

    def by_vertex(values: np.ndarray | None) -> np.ndarray | None:
        return None if values is None or len(values) != len(vertices) else np.nan_to_num(np.asarray(values))

    normals, uvs, colors = by_vertex(normals), by_vertex(uvs), by_vertex(colors)
    return Part(
        name=name,
        vertices=vertices @ linear.T + matrix[:3, 3],
        faces=faces[:, ::-1] if np.linalg.det(linear) < 0 else faces,
        normals=None if normals is None else unit(normals @ np.linalg.pinv(linear)),
        uvs=None if uvs is None else uvs[:, :2],
        colors=None if colors is None else to_rgba(colors),
        material=material,
    )


def recoded(rgba: np.ndarray, curve: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Colours through a transfer curve. They are linear in and beside a glTF material, and otherwise sRGB."""
    result = np.array(rgba, np.uint8)
    result[..., :3] = np.rint(255 * curve(result[..., :3].ravel() / 255)).reshape(result[..., :3].shape)
    return result
