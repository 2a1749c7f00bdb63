"""A scene that shows one model."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from hexterra.errors import InputError, check_keywords
from hexterra.materials.material import Material
from hexterra.meshes.io.names import ICOSAHEDRON
from hexterra.scene.camera import Camera
from hexterra.scene.layer import Layer
from hexterra.scene.model import Model
from hexterra.scene.scene import Scene
from hexterra.scene.sight import nearest_eye
from hexterra.scene.sun import Sun
from hexterra.terrain.terrain import Terrain

if TYPE_CHECKING:
    from hexterra.meshes.prepared import MeshSource

MODEL_OPTIONS = ("position", "scale", "rotation", "material", "smooth", "crease", "texture", "subdivisions")
STUDIO = "studio"
_FOV = 30
_TOWARD_EYE = np.array([0.48, -0.8, 0.36])  # From the front, the right and above.
_FILL = 0.8  # Of the picture's height, or of a 4:3 picture's width.
_CELL_RADII = 60


def model_scene(
    source: "MeshSource", *, subdivisions: int | None = None, **model_options: Any
) -> tuple[Scene, Camera]:
    """A model standing on a grey floor, and a camera that frames it, which is also the scene's first.

    `model_options` are those of `Model`. Unless they give a scale, the model is made 2 m across.
    `subdivisions` is for "icosahedron".
    """
    from hexterra.meshes.shapes import icosahedron
    from hexterra.meshes.smoothing import tessellate

    check_keywords(model_options, MODEL_OPTIONS)
    if subdivisions is not None:
        if str(source) != ICOSAHEDRON:
            raise InputError(f"Leave out subdivisions: only the built-in {ICOSAHEDRON} has them.")
        source = icosahedron(subdivisions)
    model = Model(source, **model_options)
    model = replace(model, scale=model_options.get("scale", 1 / model.shape.radius))
    # The curved surface bulges past the mesh's own vertices.
    triangles = sum(len(patches.faces) for patches in model.shape.patches)
    level = int(np.clip(np.sqrt(50_000 / triangles), 1, 12)) if model.smooth else 1
    points = model.place(
        np.concatenate(
            [
                tessellate(p, level).vertices if level > 1 else p.positions.reshape(-1, 3)
                for p in model.shape.patches
            ]
        )
    )
    low, high = points.min(axis=0), points.max(axis=0)
    radius_m = model.scale * model.shape.radius
    if "position" not in model_options:
        shift = -np.append((low + high)[:2] / 2, low[2] - 1e-3 * radius_m)
        model, points = replace(model, position=tuple(shift)), points + shift

    camera = _framing(points)
    floor = Terrain(np.zeros((6, 6)), cell_size=_CELL_RADII * radius_m)
    # Occlusion trades blue sky for warm bounced light, which leaves the shadows grey.
    grey, occlusion = np.full((4, 4, 3), (138, 142, 148), np.uint8), np.full((4, 4), 70, np.uint8)
    paint = Material(grey, tile_size=1e-6, tiling=None, occlusion=occlusion)
    scene = Scene(floor, [Layer(paint)], Sun(205, 42), models=[model], haze=0, cameras={STUDIO: camera})
    return scene, camera


def is_studio(scene: Scene) -> bool:
    """Whether the scene is `model_scene`'s, in which the ground is only a backdrop."""
    return STUDIO in scene.cameras and len(scene.models) == 1 and np.ptp(scene.terrain.height_range) == 0


def _framing(points: np.ndarray) -> Camera:
    """The nearest camera that holds all of the points, with them in the middle."""
    axes = Camera(tuple(_TOWARD_EYE), (0, 0, 0)).axes
    right, down, depth = axes @ points.T
    slope = _FILL * np.tan(np.radians(_FOV) / 2)
    (x, first), (y, second) = nearest_eye(right, depth, slope * 4 / 3), nearest_eye(down, depth, slope)
    eye = np.array([x, y, min(first, second)])
    return Camera(tuple(eye @ axes), tuple(np.array([x, y, depth.mean()]) @ axes), _FOV)
