"""A terrain mesh with its scene's baked maps, as the parts of a model with z up."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image
from trimesh.visual.color import uv_to_color
from trimesh.visual.material import PBRMaterial, SimpleMaterial

from hexterra.export.texture.tangent_map import east_tangents, tangent_map
from hexterra.export.texture.top_maps import TopMaps
from hexterra.files.images import picture_bytes
from hexterra.meshes.parts import Part, Sampler
from hexterra.meshes.trimesh_workarounds import EncodedImage
from hexterra.meshes.vectors import unit
from hexterra.scene.scene import Scene
from hexterra.terrain.water.meshes import water_mesh
from hexterra.terrain.water.surface import WaterSurface

_WALL_LINEAR, _WALL_SRGB = (24, 20, 16, 255), (86, 79, 71, 255)
_WATER_LINEAR = (6, 26, 42, 225)


def ground_part(scene: Scene, vertices: np.ndarray, faces: np.ndarray) -> Part:
    """The mesh with area-weighted vertex normals, and UVs for the top maps."""
    face_normals = _area_normals(vertices[faces])
    sums = [np.bincount(faces.ravel(), np.repeat(axis, 3), len(vertices)) for axis in face_normals.T]
    uvs = np.clip(vertices[:, :2] / scene.terrain.size + 0.5, 0, 1)
    return Part(name="terrain", vertices=vertices, faces=faces, normals=unit(np.column_stack(sums)), uvs=uvs)


def gltf_ground(ground: Part, maps: TopMaps) -> Part:
    """The ground with colour, normal and occlusion maps. The occlusion map's green is the roughness."""
    assert ground.uvs is not None and ground.normals is not None
    orm = np.dstack([maps.ambient_occlusion, maps.roughness, np.zeros_like(maps.ambient_occlusion)])
    with ThreadPoolExecutor() as pool:
        color, occlusion = (pool.submit(_encoded, pixels, "JPEG") for pixels in (maps.albedo, orm))
        normal = _encoded(tangent_map(maps.normal, ground.faces, ground.uvs, ground.normals), "PNG")
    material = PBRMaterial(
        name="terrain",
        baseColorTexture=color.result(),
        normalTexture=normal,
        occlusionTexture=occlusion.result(),
        metallicFactor=0.0,
    )
    return replace(
        ground, material=material, sampler=Sampler(("clamp", "clamp")), tangents=east_tangents(ground.normals)
    )


def finish_gltf(tree: dict[str, Any], origin: dict[str, Any]) -> None:
    """Record the origin, and let the occlusion map serve as the roughness map too."""
    tree["asset"] |= {"generator": "hexterra", "extras": {"origin": origin}}
    tree["scenes"][0]["extras"] = {"origin": origin}
    material = tree["materials"][0]
    material["pbrMetallicRoughness"]["metallicRoughnessTexture"] = material["occlusionTexture"]


def textured_ground(ground: Part, maps: TopMaps) -> Part:
    """The ground with the colour map alone."""
    white, black = (255, 255, 255, 255), (0, 0, 0, 255)
    material = SimpleMaterial(Image.fromarray(maps.albedo), white, white, black)
    return replace(ground, material=material)


def with_vertex_colors(part: Part, scene: Scene, maps: TopMaps) -> Part:
    """The ground or its block, with the colour map sampled at its vertices."""
    # trimesh puts u = 0 and 1 at the centres of the outer pixels, and the maps at their edges.
    size = np.array(maps.albedo.shape[1::-1])
    texels = np.clip((part.vertices[:, :2] / scene.terrain.size + 0.5) * size - 0.5, 0, size - 1)
    colors = uv_to_color(texels / np.maximum(size - 1, 1), Image.fromarray(maps.albedo))
    colors[part.vertices[:, 2] <= scene.floor_z] = _WALL_SRGB
    return replace(part, colors=colors)


def sides_part(block: Part, ground_faces: int) -> Part:
    """A block's walls and base, flat-shaded."""
    corners = block.vertices[block.faces[ground_faces:]]
    return Part(
        name="sides",
        vertices=corners.reshape(-1, 3),
        faces=np.arange(3 * len(corners)).reshape(-1, 3),
        normals=np.repeat(unit(_area_normals(corners)), 3, axis=0),
        material=PBRMaterial(name="sides", baseColorFactor=_WALL_LINEAR, metallicFactor=0.0),
    )


def water_part(surface: WaterSurface) -> Part:
    """The water as a glossy sheet."""
    vertices, faces = water_mesh(surface)
    return Part(
        name="water",
        vertices=vertices,
        faces=faces,
        normals=np.tile([0.0, 0, 1], (len(vertices), 1)),
        material=PBRMaterial(
            name="water",
            baseColorFactor=_WATER_LINEAR,
            metallicFactor=0.0,
            roughnessFactor=0.2,
            alphaMode="BLEND",
        ),
    )


def _encoded(pixels: np.ndarray, format: str) -> EncodedImage:
    return EncodedImage(format, picture_bytes(pixels, f".{format}"))


def _area_normals(corners: np.ndarray) -> np.ndarray:
    """Each triangle's normal, times twice its area."""
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
