"""Walk a terrain's quadtree for one view: which patches to draw, and which tiles to shade from.

A node whose error is too large on screen is split into four, and those that are not split are the patches.
How far a node has split depends on that node and the view alone, so the two sides of an edge agree.

Boxes are (6, N): the centre's x, y and z from the eye, then half the size along each.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hexterra.rendering.terrain.occlusion_culling import hidden_boxes
from hexterra.rendering.view import View
from hexterra.terrain.pyramid.error_pyramid import (
    AROUND_ERROR,
    AROUND_HALF_Z,
    AROUND_MIDDLE_Z,
    ERROR,
    HALF_Z,
    MIDDLE_Z,
    MORPH_RANGE,
    node_count,
)
from hexterra.terrain.terrain import Terrain

TILE_SHIFT = 7
"""A tile has 2 to this power cells along each side."""
TILE_LEVELS = TILE_SHIFT - 1
"""A tile of level n covers the same ground as a node of level n + this."""

_FINEST_LEVEL = -11
_CLOSEST = 12.5  # Ground nearer than this many times the near plane is drawn as if it were that far.
# Flat ground is given this error for each metre of node, because a rasteriser's depth is not exact
# across a triangle that reaches from under the camera to the horizon.
_FLAT_ERROR = 4e-5
_FLAT_ERRORS = _FLAT_ERROR * np.array([[1], [MORPH_RANGE / 2]])  # Its own, and that of its surroundings.
# A fan's triangles sag below the planet's curve by bend · (the node's diagonal)² / 16. That counts 16 times,
# because vertices do not morph onto the curve. It still adds few triangles.
_SAG_ERRORS = np.array([[1], [MORPH_RANGE / 4]])
_REACH = np.array([[0.5], [1.5]])  # Half the width of the same two, in nodes.

_CHILDREN = np.array([[0, 1, 0, 1], [0, 0, 1, 1]])[:, None]  # Column and row.
# West, north, east and south: OpenGL's order of a quad's edges, with u east and v south.
_SIDES = np.array([[-1, 0, 1, 0], [0, -1, 0, 1]])[..., None]
_CHILD_ON_SIDE = np.array([[1, 0, 1, 0], [1, 1, 0, 0], [0, 1, 0, 1], [0, 0, 1, 1]], bool)
_KEY_BITS = 28  # For each of a node's column and row.


@dataclass(frozen=True, slots=True)
class Leaves:
    """The patches to draw, nearest first.

    Attributes:
        levels: Of their vertices.
        firsts: (2, N) the column and the row of the first vertex, in that level's posts.
        morphs: How far each has moved from the coarser level's surface to its own, above 0 and up to 1.
        edge_morphs: (4, N) the same for each edge. 0 means that the neighbour is a level coarser.
    """

    levels: np.ndarray
    firsts: np.ndarray
    morphs: np.ndarray
    edge_morphs: np.ndarray


class Quadtree:
    """A terrain's nodes as one view sees them."""

    def __init__(self, terrain: Terrain, view: View, floor_z: float | None = None) -> None:
        """`floor_z` is the foot of the walls, if there are any."""
        self._terrain, self._view, self._floor_z = terrain, view, floor_z
        self._errors = terrain.error_pyramid
        self._top = len(self._errors.levels)
        self._eye_post = np.array(terrain.post_at(view.eye[0], view.eye[1]))[:, None]
        self._cell_m = np.array(terrain.cell_size)[:, None]
        self._post_m = self._cell_m * [[1], [-1]]
        self._last_post = np.array(terrain.shape[::-1])[:, None] - 1

    def leaves(self, tolerance_px: float, *, cull_hidden: bool) -> Leaves:
        """The coarsest patches in view that keep within the tolerance."""
        levels, places, boxes, splits, parents, child_numbers = self._split_nodes(tolerance_px)
        edges = self._edge_splits(levels, places, splits)
        children = 2 * places[..., None] + _CHILDREN
        is_leaf = (children * 2.0 ** levels[:, None] < self._last_post[..., None]).all(axis=0)
        is_leaf[parents[1:], child_numbers[1:]] = False

        shown = np.flatnonzero(is_leaf.any(axis=1) & self._sees(boxes))
        # From high above, too little is hidden to repay the search.
        low, high = self._terrain.height_range
        if cull_hidden and self._view.eye[2] < high + 0.25 * (high - low) and self._ground_is_opaque():
            shown = shown[~hidden_boxes(self._view.bent_boxes(boxes[:, shown]))]
        shown = shown[np.argsort(boxes[0, shown] ** 2 + boxes[1, shown] ** 2)]
        owners, numbers = np.nonzero(is_leaf[shown])
        owners = shown[owners]
        # A child's outer edges are halves of its parent's.
        morphs = splits[owners]
        edge_morphs = np.where(_CHILD_ON_SIDE.take(numbers, axis=1), edges.take(owners, axis=1), morphs)
        firsts = 2 * children.reshape(2, -1).take(4 * owners + numbers, axis=1)
        return Leaves(levels[owners] - 1, firsts, morphs, edge_morphs)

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
            boxes = self._boxes(node_level, places, self._errors.lookup(node_level, places[1], places[0]))[
                :, 0
            ]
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
        level = int(np.clip(np.ceil(np.log2(max(rows[1], columns[1]) / 4)), 1, self._top))
        middles = np.array(np.meshgrid((columns[:-1] + columns[1:]) / 2, (rows[:-1] + rows[1:]) / 2))
        posts = middles.reshape(2, -1)
        # A piece lies within the surroundings of the node that holds its middle.
        column, row = (np.minimum(posts, self._last_post - 0.5) // (2 << level)).astype(int)
        middle_z, half_z = self._errors.lookup(level, row, column)[[AROUND_MIDDLE_Z, AROUND_HALF_Z]]
        boxes = np.empty((6, posts.shape[1]))
        boxes[:2], boxes[2] = (posts - self._eye_post) * self._post_m, middle_z - self._view.eye[2]
        # The cubic through a coarse level's posts may pass a little outside the full surface's bounds.
        boxes[3:5], boxes[5] = 0.55 * self._cell_m * [[columns[1]], [rows[1]]], 1.2 * half_z
        return self._sees(boxes).reshape(middles.shape[1:])

    def _split_nodes(self, tolerance_px: float) -> tuple[np.ndarray, ...]:
        """The nodes that have split: their levels, places and boxes, how far, their parents, and which child
        each is. The root comes first.

        A node counts if its surroundings are in view, so the neighbours of every patch are among these.
        """
        view, found, count = self._view, [], 0
        level, places, parents, numbers = self._top, np.zeros((2, 1), int), np.array([-1]), np.array([0])
        while len(parents) and level >= _FINEST_LEVEL:
            values = self._errors.lookup(level, places[1], places[0])
            boxes = self._boxes(level, places, values)
            errors_m = np.maximum(
                values[[ERROR, AROUND_ERROR]], _FLAT_ERRORS * (2.0 ** (level + 1) * self._cell_m.min())
            )
            errors_m += _SAG_ERRORS * (view.bend * 4.0 ** (level + 1) * np.sum(self._cell_m**2))
            w: Any = 1.0
            if not view.orthographic:
                w = np.maximum(view.least_depth(boxes.reshape(6, -1)), _CLOSEST * view.near_m).reshape(2, -1)
            # The error that is allowed over the error that there is, for each node and for its surroundings.
            spare = w / errors_m * (tolerance_px / view.pixels_per_m)
            least = spare.min(axis=0) if level < self._top else np.zeros(1)
            split = np.flatnonzero((least < 1) & self._sees(boxes[:, 1]))
            places = places.take(split, axis=1)
            found.append(
                (
                    np.full(len(split), level),
                    places,
                    boxes[:, 0, split],
                    least[split],
                    parents[split],
                    numbers[split],
                )
            )

            # No child can split before its parent's surroundings have finished morphing.
            deeper = np.flatnonzero(spare[1, split] < 1.001 / MORPH_RANGE)
            level -= 1
            places, existing = self._children(level, places.take(deeper, axis=1))
            parents, numbers, count = deeper[existing >> 2] + count, existing & 3, count + len(split)
        levels, places, boxes, least, parents, numbers = (
            np.concatenate(parts, axis=-1) for parts in zip(*found, strict=True)
        )
        # Linear in distance, which is just quick enough to keep the morphing error within the tolerance.
        splits = (1 - least) * (MORPH_RANGE / (MORPH_RANGE - 1))
        return levels, places, boxes, np.where(splits > 0.9999, 1, splits), parents, numbers

    def _edge_splits(self, levels: np.ndarray, places: np.ndarray, splits: np.ndarray) -> np.ndarray:
        """(4, N) for each edge of these nodes, the lesser split of the two that share it."""
        keys = (levels << _KEY_BITS | places[1]) << _KEY_BITS | places[0]
        order = np.argsort(keys)
        keys, sorted_splits = keys[order], splits[order]
        wanted = keys + (_SIDES[0] + (_SIDES[1] << _KEY_BITS))
        found = np.searchsorted(keys, wanted)
        neighbours = np.empty((4, len(keys)))
        neighbours[:, order] = sorted_splits.take(found, mode="clip") * (
            keys.take(found, mode="clip") == wanted
        )
        # The terrain's own edge has no neighbour to hold it back.
        is_outer = np.concatenate([places == 0, (places + 1) * 2.0 ** (levels + 1) >= self._last_post])
        return np.minimum(np.maximum(neighbours, is_outer), splits)

    def _children(self, level: int, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The nodes of `level` within the given ones, and the number of each among all their children."""
        places = (2 * places[..., None] + _CHILDREN).reshape(2, -1)
        columns, rows = places < node_count(self._last_post + 1, level)
        existing = np.flatnonzero(columns & rows)
        return places.take(existing, axis=1), existing

    def _boxes(self, level: int, places: np.ndarray, values: np.ndarray) -> np.ndarray:
        """(6, 2, N) the box of each node, and that of its surroundings."""
        cells = 2.0 ** (level + 1)
        boxes = np.empty((6, 2, places.shape[1]))
        boxes[:2] = ((places + (0.5 - self._eye_post / cells)) * (cells * self._post_m))[:, None]
        boxes[2] = values[MIDDLE_Z : AROUND_MIDDLE_Z + 1] - self._view.eye[2]
        boxes[3:5] = _REACH * (cells * self._cell_m[:, None])
        boxes[5] = values[HALF_Z : AROUND_HALF_Z + 1]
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
