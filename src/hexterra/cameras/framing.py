"""Fit points, or a model, into a picture."""

import numpy as np

from hexterra.scene.camera import Camera
from hexterra.scene.model import Model

_MODEL_FOV = 30
_TOWARD_EYE = (0.48, -0.8, 0.36)  # From the front, the right and above.
_FILL = 0.8  # Of the picture's height, or of a 4:3 picture's width.


def nearest_eye(across: np.ndarray, depth: np.ndarray, slope: float) -> tuple[float, float]:
    """Across and depth of the nearest eye that sees these points, `slope` being the tangent of half its view.

    The view's two sides, moved in until they touch the points, meet there.
    """
    upper, lower = (across - slope * depth).max(), (across + slope * depth).min()
    return (upper + lower) / 2, (lower - upper) / (2 * slope)


def model_camera(model: Model) -> Camera:
    """The nearest camera that holds all of a model, with the model in the middle."""
    axes = Camera(_TOWARD_EYE, (0, 0, 0)).axes
    right, down, depth = axes @ surface_points(model).T
    slope = _FILL * np.tan(np.radians(_MODEL_FOV) / 2)
    (x, first), (y, second) = nearest_eye(right, depth, slope * 4 / 3), nearest_eye(down, depth, slope)
    eye = np.array([x, y, min(first, second)])
    return Camera(tuple(eye @ axes), tuple(np.array([x, y, depth.mean()]) @ axes), _MODEL_FOV)


def surface_points(model: Model) -> np.ndarray:
    """(N, 3) world points on a model. Its curved surface bulges past the mesh's own vertices."""
    from hexterra.meshes.smoothing import tessellate  # It imports trimesh.

    parts = model.shape.patches
    triangles = sum(len(part.faces) for part in parts)
    level = int(np.clip(np.sqrt(50_000 / triangles), 1, 12)) if model.smooth else 1
    points = [tessellate(p, level).vertices if level > 1 else p.positions.reshape(-1, 3) for p in parts]
    return model.place(np.concatenate(points))
