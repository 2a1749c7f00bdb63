"""Turn either level-of-detail rule into patches for the tessellator."""

from dataclasses import dataclass, field, replace

import numpy as np

from hexterra.gpu.llvmpipe import profile
from hexterra.interpolation import smoothstep
from hexterra.rendering.terrain.level_of_detail import TILE_SHIFT, Quadtree
from hexterra.rendering.terrain.tiles import TILE_CELLS, tile_counts
from hexterra.rendering.view import View
from hexterra.scene.lod import DistanceLod, ErrorLod, Lod
from hexterra.terrain.terrain import Terrain

PATCH = np.dtype(
    [
        ("patch_place", "i4", 4),
        ("patch_tile", "i4", 2),
        ("patch_morph", "f4"),
        ("patch_spare", "f4"),
        ("patch_edges", "f4", 4),
    ]
)
"""The attributes of shaders/terrain/patch.vert."""

_GRID_TILES = 1100  # The fixed grid reads the finest level that has no more tiles than this.


@dataclass(frozen=True, slots=True)
class Patches:
    """What to tessellate.

    Attributes:
        records: One `PATCH` each.
        tiles: (N, 3) the tile that each reads. None if they find their own among `table_tiles`.
        triangles: About how many each will make.
        outer_sides: (N, 4) whether its west, north, east and south edges are the terrain's.
    """

    records: np.ndarray
    tiles: np.ndarray | None
    triangles: np.ndarray
    outer_sides: np.ndarray
    table_tiles: np.ndarray = field(default_factory=lambda: np.empty((0, 3), int))
    patch_posts: tuple[float, float] = (0, 0)

    def with_walls(self) -> "Patches":
        """The same, followed by a patch that hangs down from each outer edge."""
        owners, sides = np.nonzero(self.outer_sides)
        walls = self.records[owners]
        walls["patch_place"][:, 3] = sides
        return replace(
            self,
            records=np.append(self.records, walls),
            tiles=None if self.tiles is None else np.append(self.tiles, self.tiles[owners], axis=0),
            triangles=np.append(self.triangles, self.triangles[owners] // 4),
        )


def choose_patches(terrain: Terrain, view: View, lod: Lod, floor_z: float | None) -> Patches:
    """The patches in view under either rule, with walls if there is a `floor_z` for them to reach."""
    tree = Quadtree(terrain, view, floor_z)
    if isinstance(lod, ErrorLod):
        patches = patches_by_error(terrain, tree, lod)
    else:
        patches = patches_by_distance(terrain, tree, view, lod)
    return patches if floor_z is None else patches.with_walls()


def patches_by_error(terrain: Terrain, tree: Quadtree, lod: ErrorLod) -> Patches:
    """The quadtree's leaves. A GPU draws hidden ones in less time than it takes to find them."""
    leaves = tree.leaves(lod.pixels, cull_hidden=bool(profile().CULL_HIDDEN))
    levels, firsts = leaves.levels, leaves.firsts
    records = np.empty(len(levels), PATCH)
    place = records["patch_place"]
    place[:, 0], place[:, 1:3], place[:, 3] = levels, firsts.T, -1
    records["patch_morph"] = leaves.morphs
    records["patch_edges"] = leaves.edge_morphs.T
    columns, rows = firsts >> TILE_SHIFT - np.minimum(levels, 0)
    is_last = (firsts + 2) * 2.0**levels >= np.array(terrain.shape[::-1])[:, None] - 1
    tiles = np.column_stack([np.maximum(levels, 0), rows, columns])
    return Patches(records, tiles, np.full(len(levels), 8), np.concatenate([firsts == 0, is_last]).T)


def distance_factors(distances_m: np.ndarray, lod: DistanceLod) -> np.ndarray:
    """Segments for edges at these distances. A smooth step spreads the halvings from near to far."""
    return lod.max_factor * (lod.min_factor / lod.max_factor) ** smoothstep(lod.near, lod.far, distances_m)


def patches_by_distance(terrain: Terrain, tree: Quadtree, view: View, lod: DistanceLod) -> Patches:
    """The fixed grid's patches that are in view."""
    level = next(
        level
        for level in range(len(terrain.pyramid.heights))
        if np.prod(tile_counts(terrain, level)) <= _GRID_TILES
    )
    heights = terrain.pyramid.heights[level]
    rows, columns = (np.linspace(0, posts - 1, lod.grid + 1) for posts in heights.shape)
    z = heights[np.ix_(rows.round().astype(int), columns.round().astype(int))] * terrain.exaggeration
    x, y = terrain.place_of(*np.meshgrid(*(np.linspace(0, n - 1, lod.grid + 1) for n in terrain.shape[::-1])))
    distance_m = np.linalg.norm(np.dstack([x, y, z]) - view.eye, axis=2)
    # Each edge's factor is worked out once, and both of its patches get that number.
    down = distance_factors((distance_m[:-1] + distance_m[1:]) / 2, lod)
    across = distance_factors((distance_m[:, :-1] + distance_m[:, 1:]) / 2, lod)
    edges = np.dstack([down[:, :-1], across[:-1], down[:, 1:], across[1:]])

    seen = tree.sees_ground(rows * 2**level, columns * 2**level)
    row, column = np.nonzero(seen)
    records = np.zeros(len(row), PATCH)
    records["patch_place"] = np.column_stack([np.full(len(row), level), column, row, np.full(len(row), -1)])
    records["patch_edges"] = edges = edges[seen]
    inner = 2 * np.ceil(np.maximum(edges[:, :2], edges[:, 2:]) / 2)
    outer = np.column_stack([column == 0, row == 0, column == lod.grid - 1, row == lod.grid - 1])

    needed = np.zeros(tile_counts(terrain, level), bool)
    firsts, lasts = (
        [(np.clip(line + margin, 0, line[-1] - 0.5) // TILE_CELLS).astype(int) for line in (rows, columns)]
        for margin in (-1, 1)
    )
    for r, c in zip(row, column, strict=True):
        needed[firsts[0][r] : lasts[0][r + 1] + 1, firsts[1][c] : lasts[1][c + 1] + 1] = True
    tiles = np.insert(np.argwhere(needed), 0, level, axis=1)
    return Patches(records, None, 2 * inner.prod(axis=1), outer, tiles, (columns[1], rows[1]))
