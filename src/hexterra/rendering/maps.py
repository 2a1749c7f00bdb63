"""Maps for a GIS: on the terrain's own grid, and as single bands."""

import warnings
from dataclasses import replace

import numpy as np

from hexterra.cameras.views import check_size, top_camera
from hexterra.rendering.frame import Frame
from hexterra.scene.camera import Camera
from hexterra.scene.scene import Scene
from hexterra.scene.styles import style_layers
from hexterra.terrain.analysis.hillshade import hillshade, sunlight


def native_view(scene: Scene) -> tuple[Camera, tuple[int, int]]:
    """The camera and the size that put a pixel's centre on each post."""
    if any("resampled" in note for note in scene.terrain.notes):
        warnings.warn(
            f"{scene.terrain.name} was resampled, so the map is not on its file's grid.", stacklevel=2
        )
    (dx, dy), size = scene.terrain.cell_size, check_size(scene.terrain.shape[::-1])
    return replace(top_camera(scene, size), ortho_height=size[1] * dy, pixel_aspect=dy / dx), size


def measured_only(scene: Scene) -> Scene:
    """The scene without any scenery that its style would invent."""
    return replace(scene.with_map_sun(), layers=style_layers(scene.terrain, "plain"), drape=None)


def computed_band(scene: Scene, camera: Camera, show: str, *, transparent: bool) -> Frame:
    """A native view's hillshade or shadow, straight from the posts. Drawing it would take far longer."""
    terrain, sun = scene.terrain, scene.sun
    heights = terrain.heights
    band, is_unknown = hillshade(heights, terrain, sun.direction)
    if show == "shadow":
        is_facing = (band > 0) & (sun.elevation > 0)
        light = sunlight(heights, terrain, sun.azimuth, sun.elevation) if scene.shadows else np.uint8(255)
        band = is_facing * light
    depth = heights * np.float32(-terrain.exaggeration)
    depth += camera.eye[2]
    depth[is_unknown], band[is_unknown] = np.inf, 0
    return Frame(
        np.broadcast_to(band[..., None], (*band.shape, 3)),
        depth,
        0,
        alpha=np.uint8(255) * ~is_unknown if transparent else None,
        camera=camera,
        georeference=terrain.georeference,
        inputs=scene.files,
        scene=scene,
        is_band=True,
    )
