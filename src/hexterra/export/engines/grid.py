"""The posts of an export, and the heights and layer weights at them. Memory is bounded by using strips."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from hexterra.cameras.views import top_camera
from hexterra.export.texture.top_maps import bare_ground, layer_weights
from hexterra.files.progress import counted
from hexterra.rendering.renderer import Renderer
from hexterra.scene.scene import Scene
from hexterra.terrain.grids import Span, spans
from hexterra.terrain.terrain import Terrain

MOST_OBLONG_CELL = 50  # Length over width. A camera's pixels can be little more oblong than this.
_STRIP_POSTS = 2**20
_INSET_CELLS = 0.02  # A pixel whose centre is exactly on the terrain's edge may not be drawn.


@dataclass(frozen=True, slots=True)
class PostGrid:
    """Posts centred on x = y = 0, with row 0 north.

    Attributes:
        shape: Rows and columns.
        size: Width and depth in metres, from the first post to the last.
    """

    shape: tuple[int, int]
    size: tuple[float, float]

    @property
    def cell_size(self) -> tuple[float, float]:
        """Metres between posts, east and north."""
        return self.size[0] / (self.shape[1] - 1), self.size[1] / (self.shape[0] - 1)

    @property
    def strip_rows(self) -> int:
        """The rows in each strip. The last may have fewer."""
        return math.ceil(self.shape[0] / math.ceil(math.prod(self.shape) / _STRIP_POSTS))

    @property
    def strips(self) -> list[Span]:
        """Each strip's first row, and the row after its last."""
        return list(spans(self.shape[0], self.strip_rows))


def height_strips(terrain: Terrain, grid: PostGrid) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """World z of the measured surface, and whether each post is in a hole. Holes are spanned."""
    (rows, columns), (width_m, depth_m) = grid.shape, grid.size
    east, north = np.linspace(-0.5, 0.5, columns) * width_m, np.linspace(0.5, -0.5, rows) * depth_m
    for top, bottom in grid.strips:
        yield _post_z(terrain, *np.meshgrid(east, north[top:bottom]))


def heightmap_z(terrain: Terrain, grid: PostGrid, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """World z at N places within the grid, on its triangles.

    An engine may cut a cell along either diagonal. This is the lower of the two, so that nothing floats.
    """
    half_m, cell_m = np.divide(grid.size, 2)[:, None], np.array(grid.cell_size)[:, None]
    cells = (np.array([x, y]) + half_m) / cell_m
    first, (east, north) = np.divmod(cells, 1)
    south_west, north_west, south_east, north_east = (
        _post_z(terrain, *np.minimum((first + np.array(corner)[:, None]) * cell_m - half_m, half_m))[0]
        for corner in np.ndindex(2, 2)
    )
    plane = south_west + east * (south_east - south_west) + north * (north_west - south_west)
    twist = north_east - north_west - south_east + south_west
    return plane + np.minimum(twist * np.minimum(east, north), twist * np.maximum(east + north - 1, 0))


def weight_strips(scene: Scene, grid: PostGrid) -> Iterator[np.ndarray]:
    """(rows, columns, layers) uint8 that sum to 255, drawn from above with a pixel centred on each post."""
    ground = replace(bare_ground(scene), shadows=False, occlusion=False)
    (rows, columns), size = grid.shape, (grid.shape[1], grid.strip_rows)
    across_m = grid.cell_size[0] * (1 - 2 * _INSET_CELLS / (columns - 1))
    down_m = grid.cell_size[1] * (1 - 2 * _INSET_CELLS / (rows - 1))
    above = replace(top_camera(ground, size), ortho_height=down_m * size[1], pixel_aspect=down_m / across_m)
    with (
        Renderer(size, cache=False) as renderer,
        counted("Drawing the layers", grid.strips, len(grid.strips)) as strips,
    ):
        for top, bottom in strips:
            y = ((rows - size[1]) / 2 - top) * down_m
            camera = replace(above, eye=(0, y, above.eye[2]), target=(0, y, above.target[2]))
            yield layer_weights(renderer, ground, camera)[: bottom - top]


def _post_z(terrain: Terrain, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    z = terrain.height_at(x, y)
    holes = np.isnan(z)
    if holes.any():
        z[holes] = _spanning_z(terrain, x[holes], y[holes])
    return z, holes


def _spanning_z(terrain: Terrain, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """World z between the smooth stand-ins that the pyramid holds in holes."""
    column, row = terrain.post_at(x, y)
    left = np.clip(column.astype(int), 0, terrain.shape[1] - 2)
    top = np.clip(row.astype(int), 0, terrain.shape[0] - 2)
    heights, across, down = terrain.pyramid.heights[0], column - left, row - top
    upper, lower = (heights[r, left] * (1 - across) + heights[r, left + 1] * across for r in (top, top + 1))
    return (upper * (1 - down) + lower * down) * terrain.exaggeration
