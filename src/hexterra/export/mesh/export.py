"""Write a scene's terrain as a glTF, OBJ, PLY or STL file."""

import json
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Unpack

import numpy as np

from hexterra.errors import InputError, check_number
from hexterra.export.mesh import parts
from hexterra.export.mesh.splat import splat_files
from hexterra.export.origin import map_origin
from hexterra.export.texture.top_maps import TopMaps, check_map_side, top_maps
from hexterra.files.atomic import StrPath
from hexterra.files.outputs import check_outputs
from hexterra.loading.keywords import MeshKeywords
from hexterra.loading.sources import SceneSource, as_scene, refuse_models
from hexterra.meshes.block import closed_block
from hexterra.meshes.io.writing import check_model_name, side_stem, write_model
from hexterra.meshes.parts import Part
from hexterra.options import Option, with_options
from hexterra.scene.scene import Scene
from hexterra.terrain.triangulation import check_limits, check_post_count, triangulate

_GLTF = (".glb", ".gltf")
_Y_UP_FROM_WORLD = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])


@dataclass(frozen=True, slots=True, kw_only=True)
class MeshExport:
    """What `export_mesh` wrote.

    Attributes:
        files: The model, then the files beside it.
        triangles: Those of the ground, without walls and base.
        max_error: How far the furthest post lies above or below the mesh, in metres of world z.
        origin: Where the file's (0, 0, 0) lies on the map.
        sources: The files that it was made from.
    """

    files: tuple[Path, ...]
    triangles: int
    max_error: float
    origin: dict[str, Any]
    sources: tuple[Path, ...]


def check_export(
    path: StrPath,
    max_error: float | None,
    max_triangles: int | None,
    texture_size: int | None,
    fit: float | None,
    splat: bool,
    options: Iterable[str],
) -> str:
    """Refuse what can be refused before the terrain is read. Returns the suffix of `path`."""
    suffix = check_model_name(path)
    unused = {"sun", "time", "haze", "shadows", "cameras", "keyframes"}
    unused |= {"light", "title", "caption", "credit", "font", "north_arrow", "scale_bar"}
    if suffix == ".stl":
        unused |= {"drape", "colormap", "overlays", "data", "vector", "contours"}
        unused |= set() if splat else {"style", "layers"}
    if given := sorted(unused.intersection(options)):
        raise InputError(f"Leave out {' and '.join(given)}: a {suffix} mesh would not show that.")
    check_limits(max_error, max_triangles)
    if texture_size is not None:
        check_map_side(texture_size)
    if fit is not None:
        check_number("fit", fit, 1e-3, 1e9)
    return suffix


@with_options
def export_mesh(
    source: SceneSource,
    path: StrPath,
    *,
    max_error: float | None = None,
    max_triangles: int | None = None,
    texture_size: int | None = None,
    block: Annotated[bool | None, Option()] = None,
    fit: float | None = None,
    splat: Annotated[bool, Option()] = False,
    **options: Unpack[MeshKeywords],
) -> MeshExport:
    """Write the terrain, centred and standing on height 0. glTF and OBJ have y up; PLY and STL have z up.

    Args:
        source: An elevation file, a scene file, a `Terrain` or a `Scene`. None is the built-in landscape.
        max_error: With `max_triangles`, as for `triangulate`.
        texture_size: Pixels along the maps' longer side. By default 2048, or 4096 past 1025 posts.
        block: Close the mesh with walls and a base. By default for STL, or if the scene is a block.
        fit: Scale the longer side to this many units, such as millimetres for printing, instead of metres.
        splat: Also write the layers' weights.
    """
    refuse_models(source)
    suffix = check_export(path, max_error, max_triangles, texture_size, fit, splat, options)
    check_outputs([path])
    scene = as_scene(source, check_post_count, **options)
    check_outputs([path], inputs := scene.files)
    terrain = scene.terrain
    if block is None:
        block = scene.block or suffix == ".stl"
    _warn_of_omissions(scene, suffix)
    if suffix == ".stl" and texture_size is not None and not splat:
        warnings.warn("An STL file has no textures, so their size is not used.", stacklevel=3)

    mesh = triangulate(terrain, max_error, max_triangles)
    side = texture_size or (2048 if max(terrain.shape) <= 1025 else 4096)
    maps = top_maps(scene, side, weights=splat) if splat or suffix != ".stl" else None
    model = _parts(scene, np.asarray(mesh.vertices), np.asarray(mesh.faces), suffix, maps, block=block)

    base_z = scene.floor_z if block else terrain.height_range[0]
    scale = 1.0 if fit is None else fit / float(np.ptp(mesh.vertices, axis=0)[:2].max())
    axes = _Y_UP_FROM_WORLD if suffix in (*_GLTF, ".obj") else np.eye(3)
    origin = map_origin(terrain, base_z, scale)
    weights = None if maps is None else maps.weights
    paths = write_model(
        path,
        [_transformed(part, base_z, scale, axes) for part in model],
        inputs,
        # Some readers of PLY fail on a line as long as the WKT.
        comments=[f"origin {key} {json.dumps(value)}" for key, value in origin.items() if key != "crs_wkt"],
        finish_gltf=partial(parts.finish_gltf, origin=origin),
        splat_files=None if weights is None else splat_files(scene, weights, side_stem(path), origin),
    )
    return MeshExport(
        files=paths,
        triangles=len(mesh.faces),
        max_error=mesh.metadata["max_error"],
        origin=origin,
        sources=terrain.files if maps is None else scene.ground_files,
    )


def _warn_of_omissions(scene: Scene, suffix: str) -> None:
    if scene.models:
        warnings.warn("The scene's models are left out of the mesh.", stacklevel=4)
    if scene.scatter or scene.detail:
        warnings.warn(
            "Displacement and scattered objects are left out of the mesh; plants show as canopy colour.",
            stacklevel=4,
        )
    if scene.track is not None:
        warnings.warn("The scene's track is left out of the mesh.", stacklevel=4)
    if scene.water is not None and scene.water_surface and suffix not in _GLTF:
        warnings.warn("The water is left out; only glTF files hold it.", stacklevel=4)


def _parts(
    scene: Scene, vertices: np.ndarray, faces: np.ndarray, suffix: str, maps: TopMaps | None, *, block: bool
) -> list[Part]:
    solid = closed_block(vertices, faces, scene.floor_z) if block else None
    if maps is None or suffix == ".stl":
        return [solid or Part(name="terrain", vertices=vertices, faces=faces)]
    ground = parts.ground_part(scene, vertices, faces)
    if suffix == ".ply":
        return [parts.with_vertex_colors(solid or parts.textured_ground(ground, maps), scene, maps)]
    sides = [parts.sides_part(solid, len(faces))] if solid else []
    if suffix == ".obj":
        return [parts.textured_ground(ground, maps), *sides]
    water = [parts.water_part(scene.water_surface)] if scene.water_surface else []
    return [parts.gltf_ground(ground, maps), *sides, *water]


def _transformed(part: Part, base_z: float, scale: float, axes: np.ndarray) -> Part:
    normals, tangents = (None if each is None else each @ axes.T for each in (part.normals, part.tangents))
    vertices = (part.vertices - (0, 0, base_z)) * scale @ axes.T
    return replace(part, vertices=vertices, normals=normals, tangents=tangents)
