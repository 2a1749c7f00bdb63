"""Turn either level-of-detail rule into patches for the tessellator."""

from dataclasses import dataclass, field, replace

import numpy as np

from hexterra.gpu.llvmpipe import profile
from hexterra.interpolation import smoothstep
from hexterra.rendering.terrain.level_of_detail import find_leaves
from hexterra.rendering.terrain.quadtree import Quadtree
from hexterra.rendering.terrain.tiles import TILE_CELLS, tile_counts
from hexterra.rendering.view import View
from hexterra.scene.lod import DistanceLod, ErrorLod, Lod
from hexterra.terrain.pyramid.error_pyramid import AROUND_HALF_Z, AROUND_MIDDLE_Z

PATCH = np.dtype(
    [
        ("patch_place", "i4", 4),
        ("patch_tile", "i4", 2),
        ("patch_morph", "f4"),
        ("patch_corner", "f4"),
        ("patch_edges", "f4", 4),
    ]
)
"""The attributes of shaders/terrain/patch.vert. A place is a level, column, row, and wall side or -1."""

_GRID_TILES = 1100  # The fixed grid reads the finest level that has no more tiles than this.


@dataclass(frozen=True, slots=True)
class GroundPatches:
    """What to tessellate.

    Attributes:
        records: One `PATCH` each.
        groups, owners: As in `Leaves`. None if the patches find their own tiles, among `table_tiles`.
        triangles: About how many each will make.
    """

    records: np.ndarray
    groups: np.ndarray | None
    owners: np.ndarray
    triangles: np.ndarray
    table_tiles: np.ndarray = field(default_factory=lambda: np.empty((0, 3), int))
    patch_posts: tuple[float, float] = (0, 0)

    def with_walls(self, outer_sides: np.ndarray) -> "GroundPatches":
        """The same, with a wall under each west, north, east or south edge that is set in (N, 4)."""
        patches, sides = np.nonzero(outer_sides)
        walls = self.records[patches]
        walls["patch_place"][:, 3] = sides
        return replace(
            self,
            records=np.append(self.records, walls),
            owners=np.append(self.owners, self.owners[patches]),
            triangles=np.append(self.triangles, self.triangles[patches] // 4),
        )


def choose_patches(tree: Quadtree, view: View, lod: Lod) -> GroundPatches:
    """The patches in view under either rule, with walls if the tree has a floor for them to reach."""
    if isinstance(lod, ErrorLod):
        return patches_by_error(tree, view, lod)
    return patches_by_distance(tree, view, lod)


def patches_by_error(tree: Quadtree, view: View, lod: ErrorLod) -> GroundPatches:
    """The quadtree's leaves. A GPU draws hidden ones in less time than it takes to find them."""
    leaves = find_leaves(tree, view, lod.pixels, cull_hidden=bool(profile().CULL_HIDDEN))
    levels, firsts = leaves.groups[:, 0].take(leaves.owners), leaves.firsts
    # Filling the records as plain integers is quicker than field by field.
    numbers = np.empty((len(levels), PATCH.itemsize // 4), np.int32)
    numbers[:, 0], numbers[:, 1], numbers[:, 2], numbers[:, 3] = levels, *firsts, -1
    numbers[:, 6:] = leaves.morphs.view(np.int32)
    patches = GroundPatches(numbers.view(PATCH)[:, 0], leaves.groups, leaves.owners, np.full(len(levels), 8))
    if tree.floor_z is None:
        return patches
    return patches.with_walls(np.concatenate([firsts == 0, np.ldexp(firsts + 2, levels) >= tree.last_post]).T)


def distance_factors(distances_m: np.ndarray, lod: DistanceLod) -> np.ndarray:
    """Segments for edges at these distances. A smooth step spreads the halvings from near to far."""
    return lod.max_factor * (lod.min_factor / lod.max_factor) ** smoothstep(lod.near, lod.far, distances_m)


def patches_by_distance(tree: Quadtree, view: View, lod: DistanceLod) -> GroundPatches:
    """The fixed grid's patches that are in view."""
    terrain = tree.terrain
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

    seen = _sees_ground(tree, view, rows * 2**level, columns * 2**level)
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
    patches = GroundPatches(records, None, 0 * row, 2 * inner.prod(axis=1), tiles, (columns[1], rows[1]))
    return patches if tree.floor_z is None else patches.with_walls(outer)


def _sees_ground(tree: Quadtree, view: View, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Whether each piece of ground between these evenly spaced lines of posts may be in view."""
    level = int(np.clip(np.ceil(np.log2(max(rows[1], columns[1]) / 4)), 1, tree.top))
    middles = np.array(np.meshgrid((columns[:-1] + columns[1:]) / 2, (rows[:-1] + rows[1:]) / 2))
    posts = middles.reshape(2, -1)
    # A piece lies within the surroundings of the node that holds its middle.
    column, row = (np.minimum(posts, tree.last_post - 0.5) // (2 << level)).astype(int)
    # The cubic through a coarse level's posts may pass a little outside the full surface's bounds.
    z = tree.bounds.lookup(level, row, column)[[AROUND_MIDDLE_Z, AROUND_HALF_Z]] * [[1], [1.2]]
    boxes = tree.boxes(view, np.array(-1), posts, 0.55 * np.array([[columns[1]], [rows[1]]]), z)
    return tree.sees(view, boxes).reshape(middles.shape[1:])
