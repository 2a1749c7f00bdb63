"""What the renderer's shaders are given for a scene, read back for a page. Runs on the context's thread."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from hexterra.export.web.packing import packed_texture
from hexterra.gpu.programs import program
from hexterra.gpu.textures import Texture, blank_texture, read, target
from hexterra.materials.maps import resize, shrunk
from hexterra.materials.material import Material
from hexterra.rendering.ground_looks import GroundLooks
from hexterra.rendering.quadtree import TILE_LEVELS
from hexterra.rendering.targets import Targets
from hexterra.rendering.tile_atlas import TileAtlas
from hexterra.rendering.view import View
from hexterra.rendering.water_pass import Water
from hexterra.scene.camera import Camera
from hexterra.scene.lod import ErrorLod
from hexterra.scene.scene import Scene
from hexterra.terrain.grids import pool
from hexterra.terrain.shadows import Sweep
from hexterra.terrain.survey import patch_count

MAX_TEXTURE_SIDE = 4096  # What nearly every phone takes.
_MATERIAL_SIDE = 512
_SHALLOWEST_HOLE_M = 0.3
_SRGB = ("color_atlas", "drape", "colormap")
_MASKS = ("first_masks", "last_masks")
_GL_LINEAR = 0x2601


@dataclass
class Looks:
    """Uniforms, with the textures apart and packed, and the switches of the ground's shader."""

    uniforms: dict[str, Any] = field(default_factory=dict)
    textures: dict[str, Any] = field(default_factory=dict)
    switches: dict[str, int] = field(default_factory=dict)

    def add(self, uniforms: dict[str, Any]) -> None:
        """Take these on, reading each texture back from the GPU."""
        for name, value in uniforms.items():
            if not isinstance(value, Texture):
                self.uniforms[name] = value
        for name, value in uniforms.items():
            if isinstance(value, Texture) and name not in self.textures:
                self.textures[name] = self._packed(name, value)

    def _packed(self, name: str, texture: Texture) -> dict[str, Any]:
        dtype = {"f1": np.uint8, "f2": np.float16, "f4": np.float32}[texture.dtype]
        texels = np.frombuffer(texture.read(), dtype).reshape(texture.height, texture.width, -1)
        shrink = -(-max(texture.size) // MAX_TEXTURE_SIDE)
        if shrink > 1 and name in ("drape", *_MASKS):
            shape = max(texture.height // shrink, 1), max(texture.width // shrink, 1)
            texels = np.dstack([resize(texels[..., channel], shape) for channel in range(4)])
            if name == "drape":
                self.uniforms["drape_texel"] = np.multiply(self.uniforms["drape_texel"], [shrink] * 3 + [1])
            else:
                self.uniforms["mask_side"] = np.sqrt(np.prod(shape))
        mipmaps = texture.filter[0] > _GL_LINEAR
        return packed_texture(texels, srgb=name in _SRGB, mipmaps=mipmaps, exact=name in _MASKS)


def inner_view(scene: Scene) -> View:
    """From the terrain's middle, where the haze is not thinned. A page sets all that depends on its eye."""
    z = sum(scene.terrain.height_range) / 2
    return View.of(Camera((0, 0, z), (0, 1, z)), (1, 1))


def terrain_looks(scene: Scene, level: int, heights: np.ndarray) -> Looks:
    """For the ground, sky, walls and water. `heights` are the posts of that level of the pyramid."""
    terrain, view, looks = scene.terrain, inner_view(scene), Looks()
    smaller = {id(layer.material.color): _shrunk_maps(layer.material) for layer in scene.layers}
    layers = [
        replace(layer, material=replace(layer.material, **smaller[id(layer.material.color)]))
        for layer in scene.layers
    ]
    uniforms, looks.switches = GroundLooks().update(
        replace(scene, layers=layers), view, with_maps=True, shadows_from_m=None
    )
    looks.add(uniforms)

    atlas = _loaded_atlas(scene, level)
    looks.add({name: atlas.uniforms[name] for name in ("last_post", "cell_m", "exaggeration")})
    looks.add(
        {
            "map_step": 2**level,
            "block_floor_z": scene.floor_z,
            "block_height_m": terrain.height_range[1] - scene.floor_z,
        }
    )
    slopes = target(blank_texture((heights.shape[1], heights.shape[0]), 4, "float32"))
    program("cover.vert", "gather_slopes.frag").cover(slopes, atlas.uniforms | {"map_level": level})
    looks.textures["slope_map"] = packed_texture(read(slopes, 4, "float32"), mipmaps=True)

    if scene.shadows and scene.sun.elevation > 0:
        _add_shadows(looks, scene, level, heights)
    if scene.water is not None:
        eye = {"eye_cell": (0, 0), "eye_in_cell": (0, 0), "posts_per_px": 1}
        looks.add(
            Water().draw(Targets(view.size), scene, view, ErrorLod(), view.uniforms | atlas.uniforms | eye)
        )
        bed_m = scene.water - np.asarray(terrain.pyramid.heights[level])
        bed_m = np.where(np.isnan(heights), np.maximum(bed_m, _SHALLOWEST_HOLE_M), bed_m)
        looks.textures["bed_map"] = packed_texture(bed_m[..., None])
    return looks


def _shrunk_maps(material: Material) -> dict[str, Any]:
    return {kind: shrunk(texels, _MATERIAL_SIDE) for kind, texels in material.maps.items()}


def _loaded_atlas(scene: Scene, finest: int) -> TileAtlas:
    """With every tile down to this level."""
    terrain = scene.terrain
    tiles = [
        (level, *place)
        for level in reversed(range(finest, len(terrain.pyramid.heights)))
        for place in np.ndindex(*(patch_count(posts, level + TILE_LEVELS) for posts in terrain.shape))
    ]
    atlas = TileAtlas(terrain)
    atlas.load(np.array(tiles), np.empty((0, 3), int))
    return atlas


def _add_shadows(looks: Looks, scene: Scene, level: int, heights: np.ndarray) -> None:
    sweep = Sweep.along(scene.sun.azimuth, scene.sun.elevation, scene.terrain.cell_size)
    clear = sweep.unturned(sweep.clearance(sweep.turned(heights), 2**level, scene.terrain.exaggeration))
    # Only the sign matters away from a shadow's edge, and equal values pack small.
    clear[~pool(np.pad(clear.imag <= 0, 1), 3, 1)] = 1 + 1j
    looks.textures["shadow_map"] = packed_texture(np.dstack([clear.real, clear.imag]))
    looks.switches["SHADOWS"] = 1
    looks.add(
        {
            "shadow_texel": 1 / np.array(heights.shape[::-1]),
            "shadow_axes": np.eye(2),
            "shadow_whole": (0.5, 0.5, 0.5**level),
        }
    )
