"""The split-screen study: a three.js material tiled plainly, beside the same one through the module."""

from pathlib import Path
from typing import Any

import numpy as np

from hexterra.errors import InputError, check_type
from hexterra.export.texture.top_maps import top_maps
from hexterra.export.web.packing import packed_mesh, packed_texture
from hexterra.export.web.page import page_path, three_sources, write_page
from hexterra.export.web.shader_inputs import shader_inputs, sky_blocks
from hexterra.files.atomic import StrPath
from hexterra.gpu.blocks import Block, Sampler, Vec2
from hexterra.gpu.textures import TextureSource
from hexterra.loading.presets.field import field_camera, field_scene
from hexterra.materials.maps import shrunk
from hexterra.materials.material import HEX_TILING, Material
from hexterra.materials.packing import packed_size
from hexterra.materials.period import period_of_maps
from hexterra.scene.scene import Scene
from hexterra.terrain.terrain import Terrain

_HILL_STEP = 2
_HILL_TEXELS = 1200
_SEEN = 0.51  # The camera looks north from the middle, so only this share of the field's rows is kept.
_RISES = np.linspace(0, 1.3, 40)  # Past 1, the repeat is seen from higher than in the animation.


class HillsBlock(Block):
    hill_colors: Sampler  # Albedo, and the share that the material does not cover.
    hill_normals: Sampler  # World normal, and the sun's visibility.
    hill_uv_scale: Vec2  # From world x and y.
    hill_uv_offset: Vec2


def compare_page(
    material: Material, path: StrPath, *, title: str | None = None, three: StrPath | None = None
) -> Path:
    """Write one HTML file with plain tiling beside hex-tiling, and return its path.

    Args:
        material: The controls start at its tiling.
        path: An .html file, or a folder for index.html.
        three: An installed three.js to embed, for a page that needs no network.
    """
    if not isinstance(material, Material):
        raise InputError(f"Cannot compare {material!r}; give a Material, such as Material.open(path).")
    check_type("The title", title, str | None, "text")
    target, library = page_path(path), three_sources(three)
    scene, tiling = field_scene(material), material.tiling or HEX_TILING
    shaders = {"vertex": "mesh.vert", "sky": "mesh_sky.frag", "field": "field.glsl"}
    rows, columns = material.color.shape[:2]
    cameras = [field_camera(scene, rise) for rise in _RISES]
    data = shader_inputs(shaders, [*sky_blocks(scene), _hills_block(scene)]) | {
        "mesh": _hills(scene.terrain),
        "maps": _maps(material),
        "tile": (material.tile_size, material.tile_size * rows / columns),
        "rise": [{"eye": camera.eye, "target": camera.target, "fov": camera.fov} for camera in cameras],
        "tiling": {
            "rotation": tiling.rotation,
            "exponent": tiling.exponent,
            "contrast": tiling.contrast,
            "keepVariance": tiling.keep_variance,
            "period": tiling.period or (0, 0),
        },
        "unrotatedPeriod": tiling.period or period_of_maps(material.maps) or (0, 0),
    }
    title = f"Hex-tiling: {material.name}" if title is None else title
    write_page(target, "compare", title, data, library, material.files)
    return target


def _hills_block(scene: Scene) -> HillsBlock:
    maps, rows = top_maps(scene, _HILL_TEXELS), round(_SEEN * _HILL_TEXELS)
    assert maps.weights is not None
    colors = np.dstack([maps.albedo, 255 - maps.weights[..., 0]])
    normals = np.dstack([maps.normal, maps.sun_visibility])
    width_m, depth_m = scene.terrain.size
    return HillsBlock(
        hill_colors=TextureSource(lambda: colors[:rows], srgb=True),
        hill_normals=TextureSource(lambda: normals[:rows]),
        hill_uv_scale=(1 / width_m, -1 / (_SEEN * depth_m)),
        hill_uv_offset=(0.5, 0.5 / _SEEN),
    )


def _hills(terrain: Terrain) -> dict[str, Any]:
    """A regular grid, so that this page needs no mesh simplifier."""
    heights = terrain.heights[: round(_SEEN * terrain.shape[0]) : _HILL_STEP, ::_HILL_STEP]
    rows, columns = np.indices(heights.shape) * _HILL_STEP
    vertices = np.dstack([*terrain.place_of(columns, rows), heights]).reshape(-1, 3)
    across = heights.shape[1]
    top_lefts = np.arange(heights.size).reshape(heights.shape)[:-1, :-1, None]
    faces = (top_lefts + np.array([0, across, 1, 1, across, across + 1])).reshape(-1, 3)
    return packed_mesh(vertices, faces, terrain.cell_size)


def _maps(material: Material) -> dict[str, Any]:
    """By their names in three.js, with row 0 at the bottom. One grey channel is read as all three."""
    names = {"color": "map", "normal": "normalMap", "roughness": "roughnessMap", "occlusion": "aoMap"}
    longest = max(packed_size(material))
    return {
        names[kind]: packed_texture(
            np.atleast_3d(shrunk(texels, longest))[::-1], srgb=kind == "color", mipmaps=True
        )
        for kind, texels in material.maps.items()
        if kind in names
    }
