"""Frame the whole terrain from above and to one side."""

from itertools import product

import numpy as np

from hexterra.scene.camera import WIDEST_FOV, Camera
from hexterra.scene.directions import direction
from hexterra.scene.scene import Scene
from hexterra.terrain.analysis.lookups import CoarseGrid, summit
from hexterra.terrain.grids import pool

_FILL = 0.93  # The share of the picture's width or height that the terrain spans.
# North stays up the picture, two walls show, and the default sun comes from the left.
_HEADINGS, _BEST_HEADING = (-12, -24, -36, -50, -66), -24
_PITCHES, _BEST_PITCH = (26, 31, 36, 42, 50), 26
# Points on the unit sphere, for a model's bounds.
_SPHERE = np.array([side for side in product((-1, 0, 1), repeat=3) if any(side)], float)
_SPHERE /= np.linalg.norm(_SPHERE, axis=1, keepdims=True)
_POSTS = 100**2


def overview_camera(
    scene: Scene,
    aspect: float,
    fov: float | None = None,
    heading: float | None = None,
    pitch: float | None = None,
) -> Camera:
    """A camera whose picture, `aspect` times as wide as high, is filled by the ground that has data.

    It chooses the angles that are not given.
    """
    if fov is None:  # A narrow field of view keeps the far side from looking much smaller than the near one.
        fov = min(2 * np.degrees(np.arctan(0.25 * max(aspect**-0.5, 0.75 / aspect))), WIDEST_FOV["pinhole"])
    points = outline(scene)
    half = _FILL * np.tan(np.radians(fov) / 2) * np.array([aspect, 1])

    # Steep land is seen from higher up, or its near wall would hide it.
    best_pitch = _BEST_PITCH + min(45 * np.ptp(scene.terrain.height_range) / max(scene.terrain.size), 20)

    def score(angles: tuple[float, float]) -> float:
        heading, pitch = angles
        _, spans = _fit(points @ _axes(heading, pitch).T, half)
        return spans.prod() * np.exp(-abs(heading - _BEST_HEADING) / 110 - abs(pitch - best_pitch) / 50)

    headings = _HEADINGS if heading is None else (heading,)
    axes = _axes(*max(product(headings, _PITCHES if pitch is None else (min(-pitch, 89.999),)), key=score))
    eye = _fit(points @ axes.T, half)[0] @ axes
    return Camera(eye, eye + axes[2] * np.mean((points - eye) @ axes[2]), fov)


def outline(scene: Scene) -> np.ndarray:
    """(N, 3) world points that the picture must hold."""
    terrain = scene.terrain
    grid = CoarseGrid.of(terrain, _POSTS)
    x, y = np.meshgrid(grid.x, grid.y)
    known = ~np.isnan(grid.z)
    if known.sum() < 16:  # The coarse posts have missed nearly all of the data.
        known[:] = True
    ground = np.column_stack([x[known], y[known], np.nan_to_num(grid.z[known], nan=terrain.height_range[0])])
    points = [ground, summit(terrain)[None]]
    if scene.tallest_scatter_m > 0.02 * max(terrain.size):  # On a small plot, trees would leave the picture.
        points.append(np.add(ground, (0, 0, 0.7 * scene.tallest_scatter_m)))
    if scene.sea_z > -np.inf:  # It fills the grid, holes and all.
        heights = [max(scene.sea_z, scene.floor_z)]
        if scene.block:
            heights.append(scene.floor_z)
        points.append(np.array(list(product(*np.outer(terrain.size, (-0.5, 0.5)), heights))))
    points += [centre + radius_m * _SPHERE for centre, radius_m in scene.model_spheres]
    if scene.block:
        known &= ~pool(np.pad(known, 1), 3, 1, np.minimum)
        points.append(np.column_stack([x[known], y[known], np.full(known.sum(), scene.floor_z)]))
    return np.concatenate(points)


def _axes(heading: float, pitch: float) -> np.ndarray:
    return Camera((0, 0, 0), tuple(direction(*np.radians([heading, -pitch])))).axes


def _fit(points: np.ndarray, half: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The nearest eye that sees all `points`, centred, and their spans over depth. All in the camera's axes.

    `half` holds the tangents of half the horizontal and the vertical field of view.
    """
    across, depth = points[:, :2].T, points[:, 2]

    def edges(slopes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where the two planes of these slopes that touch the points cross depth 0, on each axis."""
        spread = slopes[:, None] * depth
        return (across + spread).min(axis=1), (across - spread).max(axis=1)

    low, high = edges(half)
    eye_depth = min(((low - high) / (2 * half)).min(), depth.min() - 0.05 * np.ptp(depth))
    # The axis with room to spare is centred by narrowing its planes onto the points.
    for _ in range(4):
        spans = np.ptp((across - ((low + high) / 2)[:, None]) / (depth - eye_depth), axis=1)
        low, high = edges(spans / 2)
    return np.append((low + high) / 2, eye_depth), spans
