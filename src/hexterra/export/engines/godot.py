"""Godot's Terrain3D. x is east, y up and z south, and the first row lies at the least z."""

import math
from typing import Any

import numpy as np

from hexterra.errors import InputError
from hexterra.export.engines.engine import EAST, SOUTH, UP, Engine, nearest
from hexterra.export.engines.folder import ExportFolder
from hexterra.export.engines.grid import PostGrid, height_strips, weight_strips
from hexterra.export.engines.rasters import ExrWriter
from hexterra.materials.maps import resize
from hexterra.materials.packing import map_or_default
from hexterra.scene.scene import Scene
from hexterra.terrain.terrain import Terrain

_CLOSEST_M, _FARTHEST_M = 0.25, 100  # The limits of its vertex spacing.
_REGIONS = 16  # It has room for this many east and south of its origin.
_ROUNDING = 1e-6


class Godot(Engine):
    """Cells are square, so the shorter side may lose up to one cell."""

    title = "Terrain3D"
    sizes = range(2, 16384 + 1)
    size_rule = "2 to 16384"
    axes = (EAST, UP, SOUTH)

    def grid(self, terrain: Terrain, posts: int | None) -> PostGrid:
        longer_m = max(terrain.size)
        fewest = math.ceil(longer_m / _FARTHEST_M - _ROUNDING) + 1
        most = min(math.floor(longer_m / _CLOSEST_M + _ROUNDING) + 1, self.sizes[-1])
        sizes = range(max(fewest, 2), most + 1)
        if not sizes or (posts and posts not in sizes):
            advice = f"Give {sizes[0]} to {sizes[-1]} posts." if sizes else "Change --bounds or --cell-size."
            raise InputError(
                f"Terrain3D takes up to {self.sizes[-1]} posts a side, from {_CLOSEST_M} to {_FARTHEST_M} m "
                f"apart, and the terrain is {longer_m:,.1f} m across. {advice}"
            )
        own = terrain.shape[1] if terrain.size[0] == longer_m else terrain.shape[0]
        cell_m = longer_m / ((posts or nearest(sizes, own)) - 1)
        across, down = (math.floor(side_m / cell_m + _ROUNDING) for side_m in terrain.size)
        if min(across, down) < 1:
            raise InputError(f"The terrain is narrower than one cell of {cell_m:.3g} m. Give more posts.")
        width_m, depth_m = np.minimum([across * cell_m, down * cell_m], terrain.size).tolist()
        return PostGrid((down + 1, across + 1), (width_m, depth_m))

    def origin(self, grid: PostGrid) -> tuple[float, float, float]:
        """The north-west corner."""
        return -grid.size[0] / 2, grid.size[1] / 2, 0

    def textures(self, maps: dict[str, np.ndarray], scene: Scene) -> dict[str, np.ndarray]:
        """Two packed textures. They go into texture arrays, so those of all layers have one size."""
        shape = max((layer.material.color.shape[:2] for layer in scene.layers), key=math.prod)
        maps = {kind: resize(texels, shape) for kind, texels in maps.items()}
        normal = maps.get("normal", np.full((*shape, 3), (128, 128, 255), np.uint8))
        # Godot drops an alpha that is 255 all over, and all layers must have one format too.
        height, roughness = (np.minimum(map_or_default(maps, kind), 254) for kind in ("height", "roughness"))
        return {
            "AlbedoHeight": np.dstack([maps["color"], height]),
            "NormalRoughness": np.dstack([normal, roughness]),
        }

    def import_figures(self, grid: PostGrid, height_range: tuple[float, float]) -> dict[str, Any]:
        return {
            "Region Size": max(256, 2 ** math.ceil(math.log2(max(grid.shape) / _REGIONS))),
            "Vertex Spacing": grid.cell_size[0],
            "R 16 Range": list(height_range),
            "R 16 Size": list(grid.shape[::-1]),
        }

    def write_layer_maps(self, folder: ExportFolder, scene: Scene, grid: PostGrid) -> None:
        """The control map."""
        writer = ExrWriter(folder.open(name := "control.exr"), grid.shape)
        strips = zip(weight_strips(scene, grid), height_strips(scene.terrain, grid), strict=True)
        for weights, (_, holes) in strips:
            writer.write(_control(weights, holes).view(np.float32))
        folder.summary["control_map"] = name


def _control(weights: np.ndarray, holes: np.ndarray) -> np.ndarray:
    """Terrain3D's bit field, which holds each post's two strongest layers.

    | Bits     | Hold                                       |
    |----------|--------------------------------------------|
    | 27 to 31 | The base layer                             |
    | 22 to 26 | The overlay layer                          |
    | 14 to 21 | The overlay's share of the two, out of 255 |
    | 2        | 1 in a hole                                |
    """
    base = weights.argmax(axis=2)
    others = np.where(np.arange(weights.shape[2]) == base[..., None], 0, weights)
    second = others.max(axis=2).astype(np.float32)
    overlay = np.where(second > 0, others.argmax(axis=2), base)
    blend = np.rint(255 * second / (second + weights.max(axis=2))).astype(int)
    return (base << 27 | overlay << 22 | blend << 14 | holes << 2).astype(np.uint32)
