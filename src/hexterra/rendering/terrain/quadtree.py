"""A terrain's quadtree, and how far each node has split in a view.

A node whose error is too large on screen is split into four. That depends on the node and the view alone, so
the two sides of an edge agree. Nodes are tested in square blocks, all levels at once.
"""

from typing import NamedTuple, Protocol

import numpy as np

from hexterra.rendering.terrain.holes import HoleTable
from hexterra.rendering.terrain.keys import pack_keys, unpack_keys
from hexterra.rendering.view import View
from hexterra.terrain.pyramid.error_pyramid import (
    AROUND_HALF_Z,
    AROUND_MIDDLE_Z,
    ERRORS,
    FINEST_LEVEL,
    HALVES,
    MIDDLES,
    MORPH_RANGE,
    node_count,
)
from hexterra.terrain.terrain import Terrain

BLOCK_SHIFT = 3
BLOCK_NODES = 1 << BLOCK_SHIFT
CHILDREN = np.array([[0, 1, 0, 1], [0, 0, 1, 1]])
"""The column and the row of each child, in a node or in a block."""
FULLY_SPLIT = 255
"""A node's split is a byte: 0 if it is whole, and this once its children have finished morphing."""

_CLOSEST = 12.5  # Ground nearer than this many times the near plane is drawn as if it were that far.
# The next three hold a value for a node and one for its surroundings.
# Flat ground is given this error for each metre of node, because a rasteriser's depth is not exact
# across a triangle that reaches from under the camera to the horizon.
_FLAT_ERRORS = 4e-5 * np.array([1, MORPH_RANGE / 2])[:, None, None, None]
# A fan's triangles sag below the planet's curve by bend · (the node's diagonal)² / 16. That counts 16 times,
# because vertices do not morph onto the curve. It still adds few triangles.
_SAG_ERRORS = np.array([1, MORPH_RANGE / 4], np.float32)[:, None, None, None]
_HALF_WIDTHS = np.array([0.5, 1.5], np.float32)[:, None, None, None]  # In nodes.
_BLOCKS_AT_ONCE = 256  # Their arrays then stay in the processor's cache.
_HALF = BLOCK_NODES // 2


class NodeBounds(Protocol):
    """What is needed of an `ErrorPyramid`."""

    def lookup(self, level: int, rows: np.ndarray, columns: np.ndarray) -> np.ndarray: ...


class NodeBlocks(NamedTuple):
    """Blocks of nodes, in the order of their keys: the finest level first.

    Attributes:
        values: (6, N, rows, columns) as in `ErrorPyramid.lookup`. A node off the terrain has an error of 0.
        quarters: (2, N, 4) the middle z and the half height of each quarter's surroundings.
    """

    keys: np.ndarray
    values: np.ndarray
    quarters: np.ndarray

    def take(self, chosen: np.ndarray) -> "NodeBlocks":
        """Some of them."""
        return NodeBlocks(
            self.keys[chosen], self.values.take(chosen, axis=1), self.quarters.take(chosen, axis=1)
        )


def block_keys(levels: np.ndarray, places: np.ndarray) -> np.ndarray:
    """For blocks at these (2, ...) columns and rows."""
    return pack_keys(levels - FINEST_LEVEL, places)


def block_places(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The inverse of `block_keys`."""
    depths, places = unpack_keys(keys)
    return depths + FINEST_LEVEL, places


class Quadtree:
    """It keeps the blocks that the last view needed, since the next needs nearly the same.

    Attributes:
        floor_z: The foot of the walls, if there are any.
        holes: Which nodes may hold a hole.
    """

    def __init__(
        self, terrain: Terrain, floor_z: float | None, bounds: NodeBounds | None, holes: HoleTable
    ) -> None:
        """`bounds` are those of displaced ground."""
        self.terrain, self.floor_z, self.bounds = terrain, floor_z, bounds or terrain.error_pyramid
        self.holes = holes
        self.top = len(terrain.error_pyramid.levels)
        self.last_post = np.array(terrain.shape[::-1])[:, None] - 1
        self._cell_m = np.array(terrain.cell_size)[:, None]
        self._blocks = self._read(block_keys(np.array([self.top]), np.zeros((2, 1), int)))

    def splits(self, view: View, tolerance_px: float) -> tuple[NodeBlocks, np.ndarray]:
        """The blocks around the ground in view, and how far each of their nodes has split."""
        # Test the last view's blocks, then read and test any others that those call for, until none is new.
        blocks, parts, splits = self._blocks, [], []
        keys, wanted = np.zeros(0, int), self._blocks.keys[-1:]
        while True:
            for start in range(0, len(blocks.keys), _BLOCKS_AT_ONCE):
                some = slice(start, start + _BLOCKS_AT_ONCE)
                split, children = self._test(
                    view, tolerance_px, blocks.keys[some], blocks.values[:, some], blocks.quarters[:, some]
                )
                splits.append(split)
                wanted = np.append(wanted, children)
            parts.append(blocks)
            keys = np.append(keys, blocks.keys)
            if not len(missing := np.setdiff1d(wanted, keys, assume_unique=True)):
                break
            blocks = self._read(np.sort(missing))
        order = np.argsort(keys)
        chosen = order[np.searchsorted(keys, np.sort(wanted), sorter=order)]
        if len(parts) > 1:
            _, values, quarters = zip(*parts, strict=True)
            blocks = NodeBlocks(keys, np.concatenate(values, axis=1), np.concatenate(quarters, axis=1))
        self._blocks = blocks.take(chosen)
        found = np.concatenate(splits).take(chosen, axis=0)
        found[-1, 0, 0] = FULLY_SPLIT  # The root.
        return self._blocks, found

    def boxes(
        self, view: View, levels: np.ndarray, middles: np.ndarray, reach: float | np.ndarray, z: np.ndarray
    ) -> np.ndarray:
        """(6, N) for (2, N) middles and a half width, which are counted in nodes of these levels.

        `z` holds the middle z, and the half height.
        """
        cells, boxes = np.ldexp(2.0, levels), np.empty((6, middles.shape[1]), np.float32)
        boxes[:2] = (middles * cells - self.last_post / 2) * self._cell_m * [[1], [-1]] - view.eye[:2, None]
        boxes[2], boxes[3:5], boxes[5] = z[0] - view.eye[2], reach * cells * self._cell_m, z[1]
        return boxes

    def sees(self, view: View, boxes: np.ndarray) -> np.ndarray:
        """Whether each box of ground, or any wall that hangs from it, may reach into the picture."""
        if self.floor_z is None:
            return view.sees(boxes)
        reach_m = np.abs(boxes[:2] + view.eye[:2, None]) + 1.001 * boxes[3:5]
        on_border = (2 * reach_m >= self.last_post * self._cell_m).any(axis=0)
        drop_m = np.maximum(boxes[2] + view.eye[2] - boxes[5] - self.floor_z, 0) * on_border
        return view.sees(boxes + np.outer([0, 0, -0.5, 0, 0, 0.5], drop_m))

    def _test(
        self, view: View, tolerance_px: float, keys: np.ndarray, values: np.ndarray, quarters: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The splits of some blocks' nodes, and the keys of the finer blocks that must be tested too."""
        levels, places = block_places(keys)
        # The error on screen over the tolerance, for each node and for its surroundings.
        errors = self._errors_over_depth(view, levels, places, values)
        own, around = errors * np.float32(view.pixels_per_m / tolerance_px)
        # Linear in distance, which is just quick enough to keep the morphing error within the tolerance.
        excess = 1 - 1 / np.maximum(np.maximum(own, around), 1)
        splits = excess * np.float32(FULLY_SPLIT * MORPH_RANGE / (MORPH_RANGE - 1))

        # No child can split before its parent's surroundings have finished morphing.
        has_morphed = around > MORPH_RANGE / 1.001
        # Whether any has in each quarter of a block. The four flags of a quarter's row are read as one word.
        is_deeper = has_morphed.view(np.uint32).reshape(-1, 2, _HALF, 2).any(axis=2).reshape(-1, 4)
        owners, numbers = np.nonzero(is_deeper & (levels > FINEST_LEVEL)[:, None])
        children, levels = 2 * places[:, owners] + CHILDREN[:, numbers], levels[owners]
        z = quarters[:, owners, numbers]
        boxes = self.boxes(view, levels, _HALF * (children + 0.5), _HALF / 2 + 1, z)
        finer_keys = block_keys(levels - 1, children)[self.sees(view, boxes)]
        return np.minimum(splits + 0.5, FULLY_SPLIT).astype(np.uint8), finer_keys

    def _errors_over_depth(
        self, view: View, levels: np.ndarray, places: np.ndarray, values: np.ndarray
    ) -> np.ndarray:
        """(2, N, rows, columns) the errors of nodes and of their surroundings, over their least depths."""
        sides_m = (np.ldexp(2.0, levels) * self._cell_m)[..., None]
        width_m, depth_m = sides_m[..., None].astype(np.float32)
        errors_m = values[ERRORS]
        if view.bend:
            errors_m = errors_m + (_SAG_ERRORS * (view.bend * (width_m**2 + depth_m**2))) * (errors_m[0] > 0)
        if view.orthographic:
            return errors_m
        middles = BLOCK_NODES * places[..., None] + np.arange(0.5, BLOCK_NODES)
        east_and_south_m = middles * sides_m - (self.last_post * self._cell_m / 2)[..., None]
        x, y = (east_and_south_m * [[[1]], [[-1]]] - view.eye[:2, None, None]).astype(np.float32)
        z = values[MIDDLES] - np.float32(view.eye[2])
        boxes = x[:, None], y[..., None], z, _HALF_WIDTHS * width_m, _HALF_WIDTHS * depth_m, values[HALVES]
        return errors_m / np.maximum(view.least_depth(boxes), np.float32(_CLOSEST * view.near_m))

    def _read(self, keys: np.ndarray) -> NodeBlocks:
        levels, places = block_places(keys)
        values = np.empty((6, len(keys), BLOCK_NODES, BLOCK_NODES), np.float32)
        for level in range(levels[0], levels[-1] + 1):
            own = slice(*np.searchsorted(levels, [level, level + 1]))
            if own.start == own.stop:
                continue
            nodes = BLOCK_NODES * places[:, own, None] + np.arange(BLOCK_NODES)
            counts = node_count(self.last_post + 1, level)[..., None]
            column, row = np.minimum(nodes, counts - 1)
            row, column = np.broadcast_arrays(row[..., None], column[:, None])
            values[:, own] = self.bounds.lookup(level, row.ravel(), column.ravel()).reshape(6, *row.shape)
            has_column, has_row = nodes < counts
            errors_m = values[ERRORS, own]
            np.maximum(errors_m, _FLAT_ERRORS * (2.0 ** (level + 1) * self._cell_m.min()), out=errors_m)
            errors_m *= has_row[..., None] & has_column[:, None]
        middles, halves = values[[AROUND_MIDDLE_Z, AROUND_HALF_Z]].reshape(2, -1, 2, _HALF, 2, _HALF)
        low, high = (middles - halves).min(axis=2).min(axis=-1), (middles + halves).max(axis=2).max(axis=-1)
        return NodeBlocks(keys, values, np.array([high + low, high - low]).reshape(2, -1, 4) / 2)
