"""Layer weights as splat maps, for an engine's own terrain."""

import json
from typing import Any

import numpy as np

from hexterra.files.images import picture_bytes
from hexterra.scene.scene import Scene


def splat_files(scene: Scene, weights: np.ndarray, stem: str, origin: dict[str, Any]) -> dict[str, bytes]:
    """An RGBA PNG for each four layers, and a JSON file that lists their channels, by file name."""
    files, layers = {}, []
    for first in range(0, len(scene.layers), 4):
        name, four = f"{stem}_splat_{first // 4}.png", weights[..., first : first + 4]
        files[name] = picture_bytes(np.pad(four, ((0, 0), (0, 0), (0, 4 - four.shape[2]))), ".png")
        layers += [
            {
                "file": name,
                "channel": channel,
                "material": layer.material.name,
                "tile_size_m": layer.material.tile_size,
                "tint": layer.tint,
            }
            for channel, layer in zip("RGBA", scene.layers[first:], strict=False)
        ]
    note = {"layers": layers, "size_m": scene.terrain.size, "origin": origin}
    return files | {f"{stem}_splat.json": json.dumps(note, indent=2).encode()}
