"""Unreal's Landscape. In centimetres, x is east, y south and z up, and the first row lies at the least y."""

from typing import Any, NamedTuple

import numpy as np

from hexterra.export.engines.engine import EAST, SOUTH, UP, Engine, enough, nearest, scaled_cells
from hexterra.export.engines.grid import PostGrid
from hexterra.export.engines.rasters import WHITE
from hexterra.materials.io.writing import ENDINGS
from hexterra.materials.maps import flip_green
from hexterra.scene.scene import Scene
from hexterra.terrain.terrain import Terrain


class _Component(NamedTuple):
    """A square piece of a landscape, of `sections` × `sections` sections that each have `quads` a side."""

    quads: int
    sections: int

    @property
    def cells(self) -> int:
        return self.quads * self.sections

    @property
    def sizes(self) -> range:
        """The posts along a whole number of components. The dialog allows 32, and 8191 cells."""
        return range(self.cells + 1, min(32 * self.cells, 8191) + 2, self.cells)


# The best come first. Epic's recommended sizes have sections of 63 quads, or of 127 past 4033 posts.
_COMPONENTS = [_Component(quads, sections) for quads in (63, 127, 255, 31, 15, 7) for sections in (2, 1)]
_RECOMMENDED = sorted({*_Component(63, 1).sizes, *_Component(63, 2).sizes, *_Component(127, 2).sizes[16:]})


class Unreal(Engine):
    """A side is a whole number of components, and one more post."""

    title = "Unreal"
    sizes = tuple(sorted({size for component in _COMPONENTS for size in component.sizes}))
    size_rule = "whole components plus one, such as 127, 253, 505, 1009, 2017, 4033 or 8129"
    axes = (EAST, SOUTH, UP)
    units_per_m = 100

    def grid(self, terrain: Terrain, posts: int | None) -> PostGrid:
        own = max(terrain.shape)
        longer = posts or (own if own in self.sizes else enough(_RECOMMENDED, own))
        wanted = [round(cells) + 1 for cells in scaled_cells(terrain, longer)]
        fitting = [component for component in _COMPONENTS if longer in component.sizes]
        shapes = [(nearest(each.sizes, wanted[0]), nearest(each.sizes, wanted[1])) for each in fitting]
        keeps_posts = terrain.shape in shapes
        return PostGrid(terrain.shape if keeps_posts else shapes[0], terrain.size)

    def textures(self, maps: dict[str, np.ndarray], scene: Scene) -> dict[str, np.ndarray]:
        textures = super().textures(maps, scene)
        if "normal" in maps:
            textures[ENDINGS["directx"]] = flip_green(textures.pop(ENDINGS["opengl"]))
        return textures

    def import_figures(self, grid: PostGrid, height_range: tuple[float, float]) -> dict[str, Any]:
        """A level stands (level − 32768) / 128 times the z scale above the location."""
        component = next(each for each in _COMPONENTS if all(side in each.sizes for side in grid.shape))
        (rows, columns), (low, high) = grid.shape, height_range
        level_cm = 100 * (high - low) / WHITE
        return {
            "Flip Y Axis": False,
            "Location": [0, 0, 100 * low + 32768 * level_cm],
            "Scale": [100 * grid.cell_size[0], 100 * grid.cell_size[1], 128 * level_cm],
            "Section Size": f"{component.quads}x{component.quads} Quads",
            "Sections Per Component": f"{component.sections}x{component.sections}",
            "Number of Components": [(columns - 1) // component.cells, (rows - 1) // component.cells],
            "Overall Resolution": [columns, rows],
        }
