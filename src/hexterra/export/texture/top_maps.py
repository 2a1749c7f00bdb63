"""A scene's ground as maps, drawn from straight above by the renderer's own shaders."""

from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from hexterra.cameras.views import top_camera
from hexterra.errors import check_integer
from hexterra.rendering.renderer import Renderer
from hexterra.rendering.settings import Show
from hexterra.scene.camera import Camera
from hexterra.scene.scene import Scene
from hexterra.scene.styles import StyleLayers
from hexterra.terrain.terrain import Terrain

MAX_MAP_SIDE = 16384  # The largest texture that engines commonly take.


@dataclass(frozen=True, slots=True, kw_only=True)
class TopMaps:
    """uint8 maps with row 0 north, whose outer edges lie on the outermost posts: u = x / width + 1/2.

    Holes hold the values around them, so that filtering leaves no fringe.

    Attributes:
        albedo: (H, W, 3) unlit sRGB.
        normal: (H, W, 3) world x, y and z with the materials' bumps, from −1 at 0 to 1 at 255.
        weights: (H, W, layers), which sum to 255. None unless asked for.
        sun_visibility: (H, W) cast shadows alone, without the cosine of the slope to the sun.
        ambient_occlusion: (H, W) the fraction of the sky's light that arrives.
        roughness: (H, W).
    """

    albedo: np.ndarray
    normal: np.ndarray
    weights: np.ndarray | None
    sun_visibility: np.ndarray
    ambient_occlusion: np.ndarray
    roughness: np.ndarray


def top_maps(scene: Scene, size: int = 2048, *, weights: bool = True) -> TopMaps:
    """The ground's maps, with `size` pixels along the longer side. Models and water are left out."""
    ground = bare_ground(scene)
    pixels = map_size(scene.terrain, size)
    groups = _weight_shows(scene) if weights else ()
    (width_m, depth_m), (width, height) = scene.terrain.size, pixels
    # A terrain far narrower than one pixel would exceed the camera's limit of 50 on the pixel aspect.
    across_m = width_m / width
    down_m = max(depth_m / height, across_m / 50)
    aspect = min(down_m / across_m, 50)
    camera = replace(top_camera(ground, pixels), ortho_height=down_m * height, pixel_aspect=aspect)
    with Renderer(pixels, cache=False) as renderer:
        drawn = renderer.render_maps(ground, camera, (Show.ALBEDO, Show.NORMALS, Show.LIGHT, *groups))
    known = drawn[Show.ALBEDO][..., 3] > 0
    if not known.all():
        nearest = _nearby_known(known)
        drawn = {name: values.reshape(-1, 4).take(nearest, axis=0) for name, values in drawn.items()}
    layers = [drawn[group] for group in groups]
    return TopMaps(
        albedo=drawn[Show.ALBEDO][..., :3],
        normal=drawn[Show.NORMALS][..., :3],
        weights=_summing_to_255(np.dstack(layers)[..., : len(scene.layers)]) if weights else None,
        sun_visibility=drawn[Show.LIGHT][..., 0],
        ambient_occlusion=drawn[Show.LIGHT][..., 1],
        roughness=drawn[Show.LIGHT][..., 2],
    )


def bare_ground(scene: Scene) -> Scene:
    """The scene without anything that would hide its ground from above."""
    layers = copy(scene.layers)
    if isinstance(layers, StyleLayers):
        layers.water = None  # Or the dry scene would have its style make other layers.
    return replace(scene, layers=layers, models=(), water=False, block=False, track=None)


def layer_weights(renderer: Renderer, ground: Scene, camera: Camera) -> np.ndarray:
    """The weights of `TopMaps` alone, through any camera."""
    drawn = renderer.render_maps(ground, camera, _weight_shows(ground))
    weights = np.dstack(list(drawn.values()))[..., : len(ground.layers)]
    nearest = _nearby_known(weights.max(axis=2) > 0)
    return _summing_to_255(weights.reshape(-1, weights.shape[2]).take(nearest, axis=0))


def check_map_side(size: int) -> int:
    """Return the pixels along a map's longer side, if it can have that many."""
    return check_integer("The texture's size", size, 2, MAX_MAP_SIDE)


def map_size(terrain: Terrain, size: int) -> tuple[int, int]:
    """The width and height of the terrain's maps."""
    pixels_per_m = check_map_side(size) / max(terrain.size)
    width, height = (max(round(side_m * pixels_per_m), 1) for side_m in terrain.size)
    return width, height


def _weight_shows(scene: Scene) -> tuple[Show, ...]:
    """Each holds four layers."""
    return (Show.FIRST_WEIGHTS, Show.LAST_WEIGHTS) if len(scene.layers) > 4 else (Show.FIRST_WEIGHTS,)


def _nearby_known(known: np.ndarray) -> np.ndarray:
    """For each pixel, the flat index of a known one close by: its own, if it is known."""
    # Indices spread into the holes from all four sides, twice as far in each round.
    index = np.where(known, np.arange(known.size, dtype=np.int32).reshape(known.shape), -1)
    reach = 1
    while reach < max(known.shape) and index.min() < 0:
        for lines in (index, index[::-1], index.T, index.T[::-1]):
            np.copyto(lines[reach:], lines[:-reach], where=lines[reach:] < 0)
        reach *= 2
    return index


def _summing_to_255(weights: np.ndarray) -> np.ndarray:
    """Add each pixel's rounding error to its strongest layer."""
    flat = weights.reshape(-1, weights.shape[2])
    lost = 255 - np.einsum("ij->i", flat, dtype=np.int16)
    (off,) = np.nonzero(lost)
    strongest = flat[off].argmax(axis=1)
    flat[off, strongest] = flat[off, strongest] + lost[off]
    return flat.reshape(weights.shape)
