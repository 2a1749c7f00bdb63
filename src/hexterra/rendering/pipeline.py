"""One view, from scene to arrays. Everything here runs on the context's thread."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hexterra.gpu.textures import Target, read
from hexterra.gpu.timing import timed
from hexterra.rendering.edge_pass import resolve_samples, smooth_silhouettes
from hexterra.rendering.geometry_pass import draw_terrain
from hexterra.rendering.ground_looks import GroundLooks
from hexterra.rendering.model_set import ModelSet
from hexterra.rendering.patches import Patches, patches_by_distance, patches_by_error
from hexterra.rendering.quadtree import Quadtree
from hexterra.rendering.shading_pass import DATA, shade, sort_pixels
from hexterra.rendering.targets import Kind, Targets
from hexterra.rendering.tile_atlas import MAX_TILES, TileAtlas
from hexterra.rendering.track_pass import TrackPass
from hexterra.rendering.view import View
from hexterra.rendering.water_pass import Water
from hexterra.scene.lod import ErrorLod, Lod
from hexterra.scene.scene import Scene

_SPARE_TILES = 200  # Left free of shading's tiles, for patches that need finer ones.
_SHADING_TILES, _SAMPLES_PER_TILE = 900, 4096  # Only a large picture may take more than these tiles.
_LEAST_TILE_PX = 2.5  # shaders/material_maps.glsl has faded a texture out by this size.


@dataclass(frozen=True, slots=True)
class Request:
    """What to make of a view."""

    lod: Lod
    supersample: int
    show: str
    outputs: tuple[str, ...]
    transparent: bool
    maps: tuple[str, ...] = ()
    lod_view: View | None = None


class Pipeline:
    """Keeps on the GPU what the last scene needed."""

    def __init__(self) -> None:
        self._targets: dict[tuple[int, int], Targets] = {}
        self._atlas: TileAtlas | None = None
        self._looks = GroundLooks()
        self._models = ModelSet()
        self._track = TrackPass()
        self._water = Water()

    def draw(self, scene: Scene, view: View, request: Request) -> tuple[dict[str, np.ndarray], int]:
        """The frame's arrays by name, and its triangles."""
        with timed("choose patches"):
            patches = _patches(scene, request.lod_view or view, request.lod)
        samples = view.magnified(request.supersample)
        self._targets = {size: self._targets.get(size) or Targets(size) for size in (view.size, samples.size)}
        targets = self._targets[view.size]

        # Depth, normal and layer are taken at the pixels' centres, never averaged.
        shows = [DATA] * bool(request.outputs) + [request.show] * (request.supersample == 1)
        targets.keep_apart(request.maps)
        triangles = self._draw_and_shade(scene, view, patches, list(request.maps) or shows, request)
        if request.maps:
            return {show: read(drawn, 4, "uint8") for show, drawn in targets.maps.items()}, triangles
        if request.supersample > 1:
            self._draw_and_shade(scene, samples, patches, [request.show], request)

        with timed("edges"):
            picture = targets.finished
            if request.supersample > 1:
                resolve_samples(self._targets[samples.size], targets)
            elif request.show == "shaded":
                smooth_silhouettes(targets)
            else:
                picture = targets.shaded
            picture = self._track.draw(picture, targets, scene, view, request.lod)
        with timed("read back"):
            return _arrays(picture, targets, request), triangles

    def _draw_and_shade(
        self, scene: Scene, view: View, patches: Patches, shows: list[str], request: Request
    ) -> int:
        terrain, targets = scene.terrain, self._targets[view.size]
        with timed("geometry"):
            if self._atlas is None or self._atlas.terrain is not terrain:
                self._atlas = None  # Free the old one first.
                self._atlas = TileAtlas(terrain)
            tiles, posts_per_px, nearest_m = _shading_tiles(Quadtree(terrain, view), patches, view)
            near_ground_m = _near_ground_m(scene, view, request.show)
            is_near = nearest_m < near_ground_m
            uniforms = _place_uniforms(scene, view)
            uniforms |= {"posts_per_px": posts_per_px, "near_ground_m": near_ground_m * is_near}

            targets.clear()
            wireframe = request.show in shows and request.show in ("wireframe", "lod")
            triangles = draw_terrain(
                targets,
                self._atlas,
                tiles,
                patches,
                uniforms,
                walls=scene.block,
                wireframe=wireframe,
                is_map=view.is_map and request.lod_view is None,
            )
            uniforms |= self._atlas.uniforms
            uniforms |= self._water.draw(targets, scene, view, request.lod, uniforms)
            triangles += self._models.draw(targets, scene, view, request.lod, wireframe=wireframe)
        if not shows:
            return triangles

        with timed("materials and shadows"):
            shadows_from_m = nearest_m if request.show in ("shaded", "shadow") else None
            looks, switches = self._looks.update(
                scene, view, with_maps=is_near, shadows_from_m=shadows_from_m
            )
            uniforms |= looks | {"sky_opacity": not request.transparent}
            if self._models.cast_shadows(targets, scene, view, shows):
                uniforms["model_shade"] = targets.model_shade.color_attachments[0]
                switches["MODEL_SHADOWS"] = 1
        with timed("shading"):
            kinds = [Kind.SKY, Kind.FAR_GROUND] + [Kind.NEAR_GROUND] * is_near + [Kind.WALL] * scene.block
            kinds += [Kind.WATER] * (scene.water is not None)
            sort_pixels(targets)
            for show in shows:
                shade(targets, kinds, show, uniforms, switches)
                self._models.shade(targets, view, show, uniforms, switches)
        return triangles


def _patches(scene: Scene, view: View, lod: Lod) -> Patches:
    tree = Quadtree(scene.terrain, view)
    if isinstance(lod, ErrorLod):
        return patches_by_error(scene.terrain, tree, lod)
    return patches_by_distance(scene.terrain, tree, view, lod)


def _place_uniforms(scene: Scene, view: View) -> dict[str, Any]:
    """The view, the eye's place among the posts, and the block's heights."""
    eye_cell, eye_in_cell = np.divmod(scene.terrain.post_at(view.eye[0], view.eye[1]), 1)
    return view.uniforms | {
        "eye_cell": np.clip(eye_cell, -(2**30), 2**30),
        "eye_in_cell": eye_in_cell,
        "block_floor_z": scene.floor_z,
        "block_height_m": scene.terrain.height_range[1] - scene.floor_z,
    }


def _arrays(picture: Target, targets: Targets, request: Request) -> dict[str, np.ndarray]:
    arrays = {"depth": read(targets.geometry, 1, "float32")[..., 0], "color": read(picture, 3, "uint8")}
    if request.transparent:
        arrays["alpha"] = read(picture, 4, "uint8")[..., 3].copy()
    if request.outputs:
        data = read(targets.data, 4, "float32")
        wanted = {"normal": (data[..., :3], np.float32), "layer": (data[..., 3], np.uint8)}
        arrays |= {name: wanted[name][0].astype(wanted[name][1]) for name in request.outputs}
    return arrays


def _shading_tiles(tree: Quadtree, patches: Patches, view: View) -> tuple[np.ndarray, float, float]:
    """The tiles that give each pixel a post, or as near to that as the budget allows; and the least depth."""
    most = max(_SHADING_TILES, view.size[0] * view.size[1] // _SAMPLES_PER_TILE)
    posts_per_px = 1.0
    while True:
        tiles, nearest_m = tree.tiles(posts_per_px)
        if len(tiles) <= min(most, MAX_TILES - _SPARE_TILES - len(patches.paged_tiles)):
            return np.concatenate([tiles, patches.paged_tiles]), posts_per_px, nearest_m
        posts_per_px *= 0.7


def _near_ground_m(scene: Scene, view: View, show: str) -> float:
    """The depth within which some layer's texture can be made out."""
    pixel_m = max(layer.material.tile_size for layer in scene.layers) / _LEAST_TILE_PX
    if show == "hex" or view.orthographic:
        return 1e30 if show == "hex" or view.pixel_m(0.0) < pixel_m else 0.0
    return float(pixel_m / view.pixel_m(1.0))
