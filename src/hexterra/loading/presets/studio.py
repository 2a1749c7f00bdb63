"""A scene that shows one model."""

from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from hexterra.cameras.framing import model_camera, surface_points
from hexterra.errors import InputError
from hexterra.loading.keywords import ModelKeywords
from hexterra.materials.material import Material
from hexterra.meshes.io.names import ICOSAHEDRON
from hexterra.options import with_options
from hexterra.scene.camera import Camera
from hexterra.scene.layer import Layer
from hexterra.scene.model import MeshSource, Model
from hexterra.scene.scene import Scene, StudioFloor
from hexterra.scene.sun import Sun

_CELL_RADII = 60


@with_options
def model_scene(source: MeshSource, **options: Unpack[ModelKeywords]) -> tuple[Scene, Camera]:
    """A model standing on a grey floor, and a camera that frames it, which is also the scene's first.

    Unless a `scale` is given, the model is made 2 m across.
    """
    from hexterra.meshes.shapes import icosahedron  # It imports trimesh.

    given: dict[str, Any] = dict(options)
    if (subdivisions := given.pop("subdivisions", None)) is not None:
        if str(source) != ICOSAHEDRON:
            raise InputError(f"Leave out subdivisions: only the built-in {ICOSAHEDRON} has them.")
        source = icosahedron(subdivisions)
    model = Model(source, **given)
    model = replace(model, scale=given.get("scale", 1 / model.shape.radius))
    points = surface_points(model)
    low, high = points.min(axis=0), points.max(axis=0)
    radius_m = model.radius_m
    if "position" not in given:
        shift = -np.append((low + high)[:2] / 2, low[2] - 1e-3 * radius_m)
        model = replace(model, position=tuple(shift))

    camera = model_camera(model)
    floor = StudioFloor(np.zeros((6, 6)), cell_size=_CELL_RADII * radius_m)
    # Low ambient occlusion values replace blue sky light with warm bounced light, so shadows are grey.
    grey, occlusion = np.full((4, 4, 3), (138, 142, 148), np.uint8), np.full((4, 4), 70, np.uint8)
    paint = Material(grey, tile_size=1e-6, tiling=None, occlusion=occlusion)
    scene = Scene(floor, [Layer(paint)], Sun(205, 42), models=[model], haze=0, cameras={"studio": camera})
    return scene, camera
