"""Keep out of a page the textures and masks that it would never show."""

from dataclasses import replace
from typing import Any

import numpy as np

from hexterra.export.texture.top_maps import top_maps
from hexterra.materials.color import srgb_from_linear
from hexterra.materials.maps import quantize
from hexterra.materials.material import Material
from hexterra.materials.packing import means
from hexterra.scene.scene import Scene

_LEAST_SIDE, _MOST_POSTS = 512, 2048


def without_unseen_layers(scene: Scene) -> Scene:
    """The scene, in which a layer that lies on no ground keeps only its limits and its mean colour.

    Someone else's scene file can name any picture on this machine as such a layer's material or mask.
    """
    is_seen: Any
    if scene.colormap is not None:
        is_seen = np.zeros(len(scene.layers), bool)
    elif any(layer.material.files or layer.mask for layer in scene.layers):
        masks = [max(layer.mask.on(scene.terrain).texels.shape) for layer in scene.layers if layer.mask]
        posts = min(max(scene.terrain.shape), _MOST_POSTS)
        weights = top_maps(scene, max(_LEAST_SIDE, posts, *masks)).weights
        assert weights is not None
        is_seen = weights.any(axis=(0, 1))
        if mask := scene.layers[0].mask:  # Bare ground counts as the first layer's.
            is_seen[0] &= mask.on(scene.terrain).texels.any()
    else:
        return scene
    layers = list(scene.layers)
    for number in np.flatnonzero(~is_seen):
        layer = layers[number]
        color = quantize(srgb_from_linear(means(layer.material)[None, None, :3]))
        plain = Material(color, tiling=None, relief=layer.material.relief)
        layers[number] = replace(layer, material=plain, mask=layer.mask and np.zeros((2, 2)))
    return replace(scene, layers=layers)
