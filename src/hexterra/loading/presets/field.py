"""A field that shows one material: level ground, a few rocks, and hills far off."""

import numpy as np

from hexterra.materials.material import Material
from hexterra.scene.camera import Camera
from hexterra.scene.layer import Layer
from hexterra.scene.model import Model
from hexterra.scene.scene import Scene
from hexterra.scene.sun import Sun
from hexterra.terrain.terrain import Terrain

# Lengths are in tiles, so that the picture is the same at any tile size.
_POSTS = 513
_CELL = 2.5
_EYE_LEVEL, _HIGHEST = 0.57, 3.0
_ROCKS = [  # x, y and radius.
    (-0.7, 2.65, 0.16), (-0.42, 2.5, 0.06), (1.15, 3.3, 0.22), (1.55, 3.15, 0.08), (-2.6, 6.0, 0.26),
    (3.4, 7.8, 0.33), (2.85, 7.5, 0.12), (-6.0, 13.0, 0.4), (4.5, 17.0, 0.38), (-3.5, 24.0, 0.45),
]  # fmt: skip


def field_scene(material: Material) -> Scene:
    """The material is the first layer, without the large-scale relief that would mask its repeat."""
    tile_m, random = material.tile_size, np.random.default_rng(4)
    terrain = Terrain(tile_m * _heights(random), cell_size=tile_m * _CELL)
    stone = Material.builtin("rock", 0.8 * tile_m).changed(relief=0)
    rocks = [_rock(random, terrain, stone, *(tile_m * np.array(place))) for place in _ROCKS]
    layers = [
        Layer(material.changed(relief=0)),
        Layer(Material.builtin("grass", tile_m), height=(3.5 * tile_m, None)),
        Layer(Material.builtin("rock", tile_m), slope=(27, None)),
    ]
    return Scene(terrain, layers, Sun(250, 36), detail=0, haze=min(20 / tile_m, 100), models=rocks)


def field_camera(scene: Scene, rise: float) -> Camera:
    """Looking north along the tiles: from eye level at 0, to where a repeat is plainest at 1."""
    tile_m = scene.layers[0].material.tile_size
    eye = tile_m * np.array([0, -1.6 * rise, _EYE_LEVEL * (_HIGHEST / _EYE_LEVEL) ** rise])
    x, y, z = eye.tolist()
    return Camera((x, y, z), (x, y + 1, z - np.tan(np.radians(12 + 3 * rise))), fov=50)


def _heights(random: np.random.Generator) -> np.ndarray:
    """Ridged multifractal noise: octaves of band-passed white noise, each scaled by the sum so far."""
    frequencies = np.hypot(np.fft.fftfreq(_POSTS)[:, None], np.fft.rfftfreq(_POSTS))
    white = np.fft.rfft2(random.normal(size=(_POSTS, _POSTS)))
    hills = np.ones((_POSTS, _POSTS))
    for octave in range(6):
        band = np.fft.irfft2(white * np.exp(-((frequencies * 130 / 2**octave - 1) ** 2) * 3), hills.shape)
        ridges = (1 - np.abs(band) / band.std()).clip(-1.2)
        hills += hills * 0.52**octave * 0.5 * ridges
    across = (np.arange(_POSTS) - _POSTS // 2) * _CELL
    # The ground is level around the camera, and the hills grow with distance.
    return hills / hills.max() * 62 * np.clip((np.hypot(across, across[:, None]) - 30) / 420, 0, 1) ** 1.6


def _rock(
    random: np.random.Generator, terrain: Terrain, stone: Material, x: float, y: float, radius_m: float
) -> Model:
    import trimesh  # It is slow to import.

    from hexterra.meshes.shapes import icosahedron

    ball = icosahedron()
    corners = ball.vertices * random.uniform(0.75, 1.15, (12, 1)) * (1.2, 0.9, 0.72)
    position = (x, y, float(terrain.height_at(x, y)) + 0.25 * radius_m)
    mesh = trimesh.Trimesh(corners, ball.faces, process=False)
    return Model(mesh, position, radius_m, random.uniform(0, 360), stone, crease=180)
