"""A scene for models alone. Tests that share it share its compiled shaders too."""

from dataclasses import replace

import numpy as np

import hexterra as ht

GREY = ht.Material(np.full((4, 4, 3), 128, np.uint8), tiling=None)
LAYERS = [ht.Layer(GREY.changed(tile_size=1e-6))]  # Too fine for its texture to be read.
# One cell of ground, far out of the way.
VOID = ht.Scene(ht.Terrain(np.full((2, 2), -1e5), cell_size=1.0), LAYERS, haze=0, detail=0)


def draw_with(renderer, models, camera, show="albedo", **options):
    scene = replace(VOID, models=models, **options)
    return renderer.render(scene, camera, show=show, outputs=("normal", "layer"))
