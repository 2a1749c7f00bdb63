"""What an export looks like with no engine. Each engine overrides what it needs otherwise."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hexterra.errors import InputError
from hexterra.export.engines.folder import ExportFolder
from hexterra.export.engines.grid import PostGrid
from hexterra.materials.io.writing import ENDINGS
from hexterra.scene.scene import Scene
from hexterra.terrain.terrain import Terrain

EAST, NORTH, SOUTH, UP = (1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1)
_MOST_POSTS = 32768  # The side of the largest picture that can be drawn.


class Engine:
    """The sizes, row order, textures and import figures of one engine's terrain.

    Attributes:
        sizes: The posts that it takes along the longer side, in rising order.
        size_rule: The same in words.
        raw_names: The heightmap without a header is written under each of these.
        raw_starts_south: Whether that file's first row is the southern one.
        axes: Its x, y and z, each as east, north and up.
        units_per_m: Of its positions.
    """

    title = "An export"
    sizes: Sequence[int] = range(2, _MOST_POSTS + 1)
    size_rule = f"2 to {_MOST_POSTS}"
    raw_names: Sequence[str] = ("heightmap.r16",)
    raw_starts_south = False
    axes: tuple[tuple[int, int, int], ...] = (EAST, NORTH, UP)
    units_per_m = 1

    def check_posts(self, posts: int) -> None:
        """Refuse a size that the engine does not take."""
        if posts not in self.sizes:
            raise InputError(
                f"{self.title} cannot take {posts} posts a side; it takes {self.size_rule}. "
                f"The nearest is {nearest(self.sizes, posts)}."
            )

    def grid(self, terrain: Terrain, posts: int | None) -> PostGrid:
        """The posts to write: `posts` along the longer side, or else as near the terrain's own as may be."""
        longer = posts or nearest(self.sizes, max(terrain.shape))
        rows, columns = (max(round(cells), 1) + 1 for cells in scaled_cells(terrain, longer))
        return PostGrid((rows, columns), terrain.size)

    def origin(self, grid: PostGrid) -> tuple[float, float, float]:
        """The world point that is the engine's origin, once the terrain is imported by its figures."""
        return 0, 0, 0

    def textures(self, maps: dict[str, np.ndarray], scene: Scene) -> dict[str, np.ndarray]:
        """The pictures for the maps of one of the scene's materials, by the ends of their names."""
        return {ENDINGS["opengl" if kind == "normal" else kind]: texels for kind, texels in maps.items()}

    def import_figures(self, grid: PostGrid, height_range: tuple[float, float]) -> dict[str, Any]:
        """What to type, by the labels in the engine's dialog."""
        return {}

    def write_layer_maps(self, folder: ExportFolder, scene: Scene, grid: PostGrid) -> None:
        """Write the layers' weights again, if the engine wants them packed together."""


def nearest(sizes: Sequence[int], posts: int) -> int:
    """The nearest of `sizes`, and of two the larger."""
    return min(reversed(sizes), key=lambda size: abs(size - posts))


def enough(sizes: Sequence[int], posts: int) -> int:
    """The least of `sizes` that loses next to none of these posts, or else the largest."""
    return next((size for size in sizes if size >= 0.97 * posts), sizes[-1])


def scaled_cells(terrain: Terrain, posts: int) -> tuple[float, float]:
    """The terrain's rows and columns of cells, if its longer side had `posts`."""
    scale = (posts - 1) / (max(terrain.shape) - 1)
    return (terrain.shape[0] - 1) * scale, (terrain.shape[1] - 1) * scale
