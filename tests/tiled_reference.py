"""A material, and the renderer's pictures of it, for the exported shaders to match."""

from functools import cache

import numpy as np
from textures import noise

import hexterra as ht

SIDE = 192  # Pixels.
CORNER, TILES = (-1.3, 0.6), 1.5  # The picture's bottom left corner and its width, in tile widths.


@cache
def material(shape=(128, 128), **tiling):
    color = np.dstack([noise(shape, seed=seed, deviation=0.15) for seed in range(3)])
    return ht.Material(color, height=noise(shape, 2.5, seed=3, deviation=0.15), tiling=ht.Tiling(**tiling))


@cache
def rendered(material):
    """Its unlit sRGB colour and its normals, on level ground seen from above."""
    x, y = (np.add(CORNER, TILES / 2) * material.tile_size).tolist()
    scene = ht.Scene(ht.Terrain(np.zeros((3, 3)), cell_size=100), [ht.Layer(material)], detail=0)
    camera = ht.Camera((x, y, 10), (x, y, 0), ortho_height=TILES * material.tile_size)
    with ht.Renderer((SIDE, SIDE), cache=False) as renderer:
        return [renderer.render(scene, camera, show=show).color for show in ("albedo", "normals")]


def mean_error(picture, expected):
    """In 8-bit levels."""
    return np.abs(picture.astype(float) - expected).mean()
