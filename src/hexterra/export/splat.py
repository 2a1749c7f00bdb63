"""Layer weights as splat maps, for an engine's own terrain."""

import io
import json
from typing import Any

import numpy as np
from PIL import Image

from hexterra.scene.scene import Scene


def splat_files(scene: Scene, weights: np.ndarray, stem: str, origin: dict[str, Any]) -> dict[str, bytes]:
    """An RGBA PNG for each four layers, and a JSON note of which channel holds which, by file name."""
    files, layers = {}, []
    for first in range(0, len(scene.layers), 4):
        name, four, png = f"{stem}_splat_{first // 4}.png", weights[..., first : first + 4], io.BytesIO()
        Image.fromarray(np.pad(four, ((0, 0), (0, 0), (0, 4 - four.shape[2])))).save(
            png, "PNG", compress_level=1
        )
        files[name] = png.getvalue()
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
