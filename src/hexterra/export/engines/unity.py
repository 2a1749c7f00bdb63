"""Unity's Terrain. x is east, y up and z north, and the first row of a RAW file lies at the least z."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from hexterra.export.engines.engine import EAST, NORTH, UP, Engine, enough
from hexterra.export.engines.folder import ExportFolder
from hexterra.export.engines.grid import PostGrid, weight_strips
from hexterra.export.engines.rasters import WHITE
from hexterra.files.png import PngWriter
from hexterra.materials.packing import map_or_default
from hexterra.scene.scene import Scene
from hexterra.terrain.terrain import Terrain

_WIDEST_M, _HIGHEST_M = 100_000, 10_000


class Unity(Engine):
    """Its PNGs keep north at the top, since Unity puts a texture's bottom row at the least z."""

    title = "Unity"
    sizes = tuple(2**power + 1 for power in range(5, 13))
    size_rule = ", ".join(map(str, sizes))
    raw_names = ("heightmap.r16", "heightmap.raw")  # The dialog lists only .raw files.
    raw_starts_south = True
    axes = (EAST, UP, NORTH)

    def grid(self, terrain: Terrain, posts: int | None) -> PostGrid:
        """A heightmap is square, whatever the terrain's width and length."""
        if max(terrain.size) > _WIDEST_M or np.ptp(terrain.height_range) > _HIGHEST_M:
            warnings.warn(
                "Unity's terrain settings cut a terrain down to 100 km across and 10 km high when they are "
                "edited, and this one is larger. Crop it with --bounds, or exaggerate it less.",
                stacklevel=4,
            )
        side = posts or enough(self.sizes, max(terrain.shape))
        return PostGrid((side, side), terrain.size)

    def textures(self, maps: dict[str, np.ndarray], scene: Scene) -> dict[str, np.ndarray]:
        occlusion, height, roughness = (
            map_or_default(maps, kind) for kind in ("occlusion", "height", "roughness")
        )
        mask = np.dstack([np.zeros_like(height), occlusion, height, 255 - roughness])  # Red is metallic.
        kept = {kind: texels for kind, texels in maps.items() if kind in ("color", "normal")}
        return super().textures(kept, scene) | {"MaskMap": mask}

    def import_figures(self, grid: PostGrid, height_range: tuple[float, float]) -> dict[str, Any]:
        (width_m, depth_m), (low, high) = grid.size, height_range
        return {
            "Depth": "Bit 16",
            "Resolution": grid.shape[0],
            "Byte Order": "Windows",
            "Flip Vertically": False,
            "Terrain Size": [width_m, (high - low) * 65536 / WHITE, depth_m],  # It divides levels by 65536.
            "Position": [-width_m / 2, low, -depth_m / 2],
        }

    def write_layer_maps(self, folder: ExportFolder, scene: Scene, grid: PostGrid) -> None:
        """RGBA splat maps. Unity wants a power of two, and puts the outer texels' centres on the edges."""
        side = grid.shape[0] - 1
        names = [f"splatmap_{number}.png" for number in range((len(scene.layers) + 3) // 4)]
        writers = [PngWriter(folder.open(name), side) for name in names]
        for weights in weight_strips(scene, replace(grid, shape=(side, side))):
            padded = np.pad(weights, ((0, 0), (0, 0), (0, -len(scene.layers) % 4)))
            for writer, four in zip(writers, np.dsplit(padded, len(writers)), strict=True):
                writer.write(four)
        folder.summary["splatmaps"] = names
