"""Where a scene's layer of clouds lies."""

from typing import NamedTuple

import numpy as np

from hexterra.scene.scene import Scene

MAP_KM = 51.2
"""The width of the pattern of clouds, at a scale of 1."""

_ABOVE_SUMMIT_M, _ABOVE_VALLEY_M, _RELIEF_M = 250.0, 1400.0, 3000.0
_MOST_WIDTHS = 2  # Seen from within the landscape, larger clouds would stand higher than any cumulus does.


class CloudLayer(NamedTuple):
    """How many times their usual size the clouds are, and the world z of their base."""

    scale: float
    base_z: float


def cloud_layer(scene: Scene, *, orthographic: bool = False) -> CloudLayer:
    """Clouds grow with high mountains, which hold them far above the valleys.

    They also grow with a terrain that is wider than their pattern, so that they do not repeat over it.
    """
    low, high = np.maximum(scene.terrain.height_range, scene.sea_z).tolist()
    widths = max(scene.terrain.size) / (1000 * MAP_KM)
    if not (scene.block or orthographic):
        widths = min(widths, _MOST_WIDTHS)
    scale = max(widths, (high - low) / _RELIEF_M, 1)
    return CloudLayer(scale, max(high + _ABOVE_SUMMIT_M * scale, low + _ABOVE_VALLEY_M * scale))
