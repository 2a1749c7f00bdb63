"""A scene that shows one model."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from hexterra.cameras.framing import model_camera, surface_points
from hexterra.errors import InputError, check_keywords
from hexterra.materials.material import Material
from hexterra.meshes.io.names import ICOSAHEDRON
from hexterra.scene.camera import Camera
from hexterra.scene.layer import Layer
from hexterra.scene.model import Model
from hexterra.scene.scene import Scene, StudioFloor
from hexterra.scene.sun import Sun

if TYPE_CHECKING:
    from hexterra.meshes.prepared import MeshSource

MODEL_OPTIONS = ("position", "scale", "rotation", "material", "smooth", "crease", "texture", "subdivisions")
_CELL_RADII = 60


def model_scene(
    source: "MeshSource", *, subdivisions: int | None = None, **model_options: Any
) -> tuple[Scene, Camera]:
    """A model standing on a grey floor, and a camera that frames it, which is also the scene's first.

    `model_options` are those of `Model`. Unless they give a scale, the model is made 2 m across.
    `subdivisions` is for "icosahedron".
    """
    from hexterra.meshes.shapes import icosahedron  # It imports trimesh.

    check_keywords(model_options, MODEL_OPTIONS)
    if subdivisions is not None:
        if str(source) != ICOSAHEDRON:
            raise InputError(f"Leave out subdivisions: only the built-in {ICOSAHEDRON} has them.")
        source = icosahedron(subdivisions)
    model = Model(source, **model_options)
    model = replace(model, scale=model_options.get("scale", 1 / model.shape.radius))
    points = surface_points(model)
    low, high = points.min(axis=0), points.max(axis=0)
    radius_m = model.scale * model.shape.radius
    if "position" not in model_options:
        shift = -np.append((low + high)[:2] / 2, low[2] - 1e-3 * radius_m)
        model = replace(model, position=tuple(shift))

    camera = model_camera(model)
    floor = StudioFloor(np.zeros((6, 6)), cell_size=_CELL_RADII * radius_m)
    # Occlusion trades blue sky for warm bounced light, which leaves the shadows grey.
    grey, occlusion = np.full((4, 4, 3), (138, 142, 148), np.uint8), np.full((4, 4), 70, np.uint8)
    paint = Material(grey, tile_size=1e-6, tiling=None, occlusion=occlusion)
    scene = Scene(floor, [Layer(paint)], Sun(205, 42), models=[model], haze=0, cameras={"studio": camera})
    return scene, camera
