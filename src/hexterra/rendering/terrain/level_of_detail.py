"""Walk a terrain's quadtree for one view: which patches to draw, and which tiles to shade from.

A node is drawn as a patch of 4 × 4 cells or, once it has split, of 8 × 8. It is *divided* when one of
its children needs to split too; each child is then a patch of its own. How far a node has split depends
on that node and the view alone, so the two sides of an edge agree.

Boxes are (6, N): the centre's x, y and z from the eye, then half the size along each.
"""

from dataclasses import dataclass

import numpy as np

from hexterra.rendering.terrain.occlusion_culling import hidden_boxes
from hexterra.rendering.view import View
from hexterra.terrain.pyramid.error_pyramid import (
    AROUND_ERROR,
    AROUND_MIDDLE_Z,
    DIVIDE_ERROR,
    ERROR,
    MIDDLE_Z,
    MORPH_RANGE,
    node_count,
)
from hexterra.terrain.pyramid.heights import NODE_CELLS
from hexterra.terrain.terrain import Terrain

TILE_SHIFT = 7
"""A tile has 2 to this power cells along each side."""
TILE_LEVELS = 5
"""A tile of level n covers the same ground as a node of level n + 5."""

_FINEST_LEVEL = -11
_CLOSEST = 12.5  # Ground nearer than this many times the near plane is drawn as if it were that far.
# Flat ground is given this error for each metre of node, because a rasteriser's depth is not exact
# across a triangle that reaches from under the camera to the horizon.
_FLAT_ERROR = 2e-5
_FLAT_ERRORS = np.array([[1], [MORPH_RANGE / 2], [0.501]])  # Its own, around it, and to divide it.

_CHILDREN = np.array([[0, 1, 0, 1], [0, 0, 1, 1]])[:, None]  # Column and row.
# West, north, east and south: OpenGL's order of a quad's edges, with u east and v south.
_SIDES = np.array([[-1, 0, 1, 0], [0, -1, 0, 1]])[..., None]
_KEY_BITS = 28  # For each of a node's column and row.


@dataclass(frozen=True, slots=True)
class Leaves:
    """The patches to draw, nearest first.

    Attributes:
        levels: Of their vertices.
        firsts: (2, N) the column and the row of the first vertex, in that level's posts.
        cells: Along each side: 4 or 8.
        morphs: How far each has moved from the coarser level's surface to its own, above 0 and up to 1.
        edge_morphs: (4, N) the same for each edge. 0 means that the neighbour is a level coarser.
    """

    levels: np.ndarray
    firsts: np.ndarray
    cells: np.ndarray
    morphs: np.ndarray
    edge_morphs: np.ndarray


class Quadtree:
    """A terrain's nodes as one view sees them."""

    def __init__(self, terrain: Terrain, view: View, floor_z: float | None = None) -> None:
        """`floor_z` is the foot of the walls, if there are any."""
        self._terrain, self._view, self._floor_z = terrain, view, floor_z
        self._errors = terrain.error_pyramid
        self._top = len(self._errors.levels) - 1
        self._eye_post = np.array(terrain.post_at(view.eye[0], view.eye[1]))[:, None]
        self._cell_m = np.array(terrain.cell_size)[:, None]
        self._post_m = self._cell_m * [[1], [-1]]
        self._last_post = np.array(terrain.shape[::-1])[:, None] - 1

    def leaves(self, tolerance_px: float, *, cull_hidden: bool) -> Leaves:
        """The coarsest patches in view that keep within the tolerance."""
        levels, places, boxes, spare, is_divided, parents = self._descend(tolerance_px)
        # Linear in distance, which is just quick enough to keep the morphing error within the tolerance.
        splits = (1 - spare) * (MORPH_RANGE / (MORPH_RANGE - 1))
        splits = np.where(splits > 0.9999, 1, np.maximum(splits, 0))
        edges = self._edge_splits(levels, places, splits)

        drawn = np.flatnonzero(~is_divided)
        drawn = drawn[self._sees(boxes[:, drawn])]
        if cull_hidden and self._ground_is_opaque():
            drawn = drawn[~hidden_boxes(boxes[:, drawn])]
        drawn = drawn[np.argsort(np.hypot(boxes[0, drawn], boxes[1, drawn]))]

        # A node that has not split shows its parent's split. Its outer edges are halves of the parent's.
        levels, places, parents, is_split = levels[drawn], places[:, drawn], parents[drawn], splits[drawn] > 0
        splits, edges = (
            np.append(splits, 1),
            np.append(edges, np.ones((4, 1)), axis=1),
        )  # For the root's parent.
        owners = np.where(is_split, drawn, parents)
        is_odd = (places & 1).astype(bool)
        is_owners_edge = np.concatenate([~is_odd, is_odd]) | is_split
        morphs, cells = splits[owners], NODE_CELLS << is_split
        edge_morphs = np.where(is_owners_edge, edges[:, owners], morphs)
        return Leaves(levels - is_split, places * cells, cells, morphs, edge_morphs)

    def tiles(self, posts_per_px: float) -> tuple[np.ndarray, float]:
        """(N, 3) level, row and column of the tiles in view, down to `posts_per_px` posts for each pixel.

        Also returns the least depth of any ground in view.
        """
        # Coarse levels have one tile each, which is always loaded.
        single = max(self._top - TILE_LEVELS, 0)
        found = [np.arange(self._top, single, -1)[:, None] * [1, 0, 0]]
        places, nearest_m = np.zeros((2, 1), int), np.inf
        for level in range(single, -1, -1):
            node_level = min(level + TILE_LEVELS, self._top)
            if level < single:
                places, _ = self._children(node_level, places)
            values = self._errors.lookup(node_level, places[1], places[0]).T
            boxes = self._boxes(node_level, places, values[MIDDLE_Z : MIDDLE_Z + 2], 0.5)
            depth_m, is_seen = self._view.least_depth(boxes), self._sees(boxes)
            spacing_m = max(self._terrain.cell_size) * 2.0**level
            is_needed = is_seen & (self._view.pixel_m(depth_m) < 2 * spacing_m * posts_per_px)
            is_needed |= level == single
            nearest_m = depth_m.min(where=is_seen & (~is_needed | (level == 0)), initial=nearest_m)
            places = places[:, is_needed]
            found.append(np.column_stack([np.full(places.shape[1], level), places[1], places[0]]))
        return np.concatenate(found), float(nearest_m)

    def sees_ground(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Whether each piece of ground between these evenly spaced lines of posts may be in view."""
        level = int(np.clip(np.ceil(np.log2(max(rows[1], columns[1]) / NODE_CELLS / 2)), 0, self._top))
        middles = np.array(np.meshgrid((columns[:-1] + columns[1:]) / 2, (rows[:-1] + rows[1:]) / 2))
        posts = middles.reshape(2, -1)
        # A piece lies within the surroundings of the node that holds its middle.
        column, row = (np.minimum(posts, self._last_post - 0.5) // (NODE_CELLS << level)).astype(int)
        middle_z, half_z = self._errors.lookup(level, row, column).T[AROUND_MIDDLE_Z:]
        boxes = np.empty((6, posts.shape[1]))
        boxes[:2], boxes[2] = (posts - self._eye_post) * self._post_m, middle_z - self._view.eye[2]
        # The cubic through a coarse level's posts may pass a little outside the full surface's bounds.
        boxes[3:5], boxes[5] = 0.55 * self._cell_m * [[columns[1]], [rows[1]]], 1.2 * half_z
        return self._sees(boxes).reshape(middles.shape[1:])

    def _descend(self, tolerance_px: float) -> tuple[np.ndarray, ...]:
        """Every node that is reached: its level, place and box, the error allowed there over its own, whether
        it is divided, and its parent.

        A node is divided if its surroundings are in view, so the neighbours of every patch are reached too.
        """
        view, found, reached = self._view, [], 0
        level, places, parents = self._top, np.zeros((2, 1), int), np.array([-1])

        def allowed_m(boxes: np.ndarray) -> np.ndarray | float:
            w = 1.0 if view.orthographic else np.maximum(view.least_depth(boxes), _CLOSEST * view.near_m)
            return w * (tolerance_px / view.pixels_per_m)

        while len(parents):
            values = self._errors.lookup(level, places[1], places[0]).T
            least_m = _FLAT_ERROR * NODE_CELLS * 2.0**level * min(self._terrain.cell_size)
            errors_m = np.maximum(values[: DIVIDE_ERROR + 1], least_m * _FLAT_ERRORS)
            own = self._boxes(level, places, values[MIDDLE_Z:AROUND_MIDDLE_Z], 0.5)
            around = self._boxes(level, places, values[AROUND_MIDDLE_Z:], 1.5)
            own_m, around_m = allowed_m(own), allowed_m(around)
            spare = np.minimum(own_m / errors_m[ERROR], around_m / errors_m[AROUND_ERROR])
            is_divided = (spare < 1) & (errors_m[DIVIDE_ERROR] > around_m) & self._sees(around)
            if level == _FINEST_LEVEL:
                is_divided[:] = False
            found.append((np.full(len(parents), level), places, own, spare, is_divided, parents))
            divided = np.flatnonzero(is_divided)
            level -= 1
            places, exists = self._children(level, places[:, divided])
            parents, reached = (divided + reached).repeat(4)[exists], reached + len(parents)
        return tuple(np.concatenate(parts, axis=-1) for parts in zip(*found, strict=True))

    def _edge_splits(self, levels: np.ndarray, places: np.ndarray, splits: np.ndarray) -> np.ndarray:
        """(4, N) for each edge, the lesser split of the two nodes that share it."""
        split = np.flatnonzero(splits > 0)
        keys = (levels[split] << _KEY_BITS | places[1, split]) << _KEY_BITS | places[0, split]
        order = np.argsort(keys)
        split, keys = split[order], keys[order]
        wanted = keys + (_SIDES[0] + (_SIDES[1] << _KEY_BITS))
        found = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
        neighbours = np.where(keys[found] == wanted, splits[split[found]], 0)
        # The terrain's own edge has no neighbour to hold it back.
        own = places[:, split]
        is_outer = np.concatenate(
            [own == 0, (own + 1) * NODE_CELLS * 2.0 ** levels[split] >= self._last_post]
        )
        edges = np.zeros((4, len(splits)))
        edges[:, split] = np.minimum(np.maximum(neighbours, is_outer), splits[split])
        return edges

    def _children(self, level: int, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The nodes of `level` within the given ones, and which of each four lie on the terrain."""
        places = (2 * places[..., None] + _CHILDREN).reshape(2, -1)
        columns, rows = places < node_count(self._last_post + 1, level)
        exists = columns & rows
        return places.compress(exists, axis=1), exists

    def _boxes(
        self, levels: np.ndarray | int, places: np.ndarray, heights: np.ndarray, reach: float
    ) -> np.ndarray:
        """`heights` are the middle and half the range of z. `reach` is half the width, in nodes."""
        cells = NODE_CELLS * 2.0**levels
        boxes = np.empty((6, places.shape[1]))
        boxes[:2] = ((places + 0.5) * cells - self._eye_post) * self._post_m
        boxes[3:5] = (reach * cells) * self._cell_m
        boxes[2::3] = heights
        boxes[2] -= self._view.eye[2]
        return boxes

    def _sees(self, boxes: np.ndarray) -> np.ndarray:
        """Whether each box of ground, or any wall that hangs from it, may reach into the picture."""
        if self._floor_z is None:
            return self._view.sees(boxes)
        eye = self._view.eye
        reach_m = np.abs(boxes[:2] + eye[:2, None]) + 1.001 * boxes[3:5]
        on_border = (2 * reach_m >= self._last_post * self._cell_m).any(axis=0)
        drop_m = np.maximum(boxes[2] + eye[2] - boxes[5] - self._floor_z, 0) * on_border
        return self._view.sees(boxes + np.outer([0, 0, -0.5, 0, 0, 0.5], drop_m))

    def _ground_is_opaque(self) -> bool:
        """False if a ray can get under the ground, through a hole or a side, and so out beyond a ridge."""
        return not (self._view.orthographic or self._terrain.pyramid.missing) and self._view.clearance_m > 0
