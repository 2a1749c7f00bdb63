"""The patches to draw for a view: the nodes of the quadtree that have not split, but whose parents have."""

from dataclasses import dataclass

import numpy as np

from hexterra.rendering.terrain.occlusion_culling import hidden_boxes
from hexterra.rendering.terrain.quadtree import (
    BLOCK_NODES,
    BLOCK_SHIFT,
    CHILDREN,
    FULLY_SPLIT,
    Quadtree,
    block_keys,
    block_places,
)
from hexterra.rendering.view import View
from hexterra.terrain.pyramid.error_pyramid import HALF_Z, MIDDLE_Z

_LEAST_TO_CULL = 600  # Fewer nodes are drawn in less time than it takes to find the hidden ones.

# A node's number counts along the rows of its block. These tables turn it into those of other nodes.
_NODES, _PADDED = BLOCK_NODES**2, BLOCK_NODES + 2
_ROW, _COLUMN = np.divmod(np.arange(_NODES), BLOCK_NODES)
_AROUND = np.mgrid[-1:2, -1:2].reshape(2, 1, 9)[::-1]
# For each node of a block: the finer block that holds its children, and where they lie in that.
_QUARTER = 2 * (2 * _ROW // BLOCK_NODES) + 2 * _COLUMN // BLOCK_NODES
_CHILD_COLUMNS = (2 * _COLUMN[:, None] + CHILDREN[0]) % BLOCK_NODES
_CHILD_NODES = (2 * _ROW[:, None] + CHILDREN[1]) % BLOCK_NODES * BLOCK_NODES + _CHILD_COLUMNS
# For each node of a block that is padded by one all round: which of nine blocks holds it, and where.
_SIDE, _WITHIN = np.divmod(np.arange(-1, BLOCK_NODES + 1), BLOCK_NODES)
_PAD_BLOCK = (3 * _SIDE[:, None] + _SIDE + 4).ravel()
_PAD_NODE = (BLOCK_NODES * _WITHIN[:, None] + _WITHIN).ravel()
# For each child of each node, in a padded block: that node, and those across the child's corner and edges.
_STEPS = [
    [0, (2 * down - 1) * _PADDED + 2 * right - 1, right - 1, (down - 1) * _PADDED, right, down * _PADDED]
    for right, down in CHILDREN.T
]
_SHARERS = (((_ROW + 1) * _PADDED + _COLUMN + 1)[:, None, None] + _STEPS).reshape(-1, 6).astype(np.int32)


@dataclass(frozen=True, slots=True)
class Leaves:
    """The patches to draw, in groups. A group is the children of one block, so it lies in one tile.

    Attributes:
        groups: (G, 3) the level of each group's vertices, and the column and the row of its first.
        owners: Each patch's group.
        firsts: (2, N) the column and the row of its first vertex, in that level's posts.
        morphs: (N, 6) how far it has moved from the coarser level's surface to its own, from 0 to 1: within
            it, at the corner that it shares with its parent, and on its west, north, east and south edges. An
            edge of 0 lies beside a patch that is a level coarser.
    """

    groups: np.ndarray
    owners: np.ndarray
    firsts: np.ndarray
    morphs: np.ndarray


def find_leaves(tree: Quadtree, view: View, tolerance_px: float, *, cull_hidden: bool) -> Leaves:
    """The coarsest patches in view that keep within the tolerance."""
    blocks, splits = tree.splits(view, tolerance_px)
    levels, places = block_places(blocks.keys)
    nodes = np.flatnonzero(splits)
    owners, within = nodes >> (2 * BLOCK_SHIFT), nodes & (_NODES - 1)
    splits = np.append(splits, np.zeros(_NODES, np.uint8))  # A block that is not found has no splits.

    # Keep the split nodes that have a whole child. A node's four flags are read as one word.
    finer = _find(blocks.keys, block_keys(levels[:, None] - 1, 2 * places[..., None] + CHILDREN[:, None]))
    child_blocks = finer.take(4 * owners + _QUARTER.take(within))
    is_leaf = splits.take(_NODES * child_blocks[:, None] + _CHILD_NODES.take(within, axis=0)) == 0
    kept = np.flatnonzero(is_leaf.view(np.uint32))
    nodes, owners, within, is_leaf = nodes[kept], owners[kept], within[kept], is_leaf.take(kept, axis=0)

    # Cull them.
    node_places = BLOCK_NODES * places.take(owners, axis=1) + [_COLUMN.take(within), _ROW.take(within)]
    z = np.array([blocks.values[MIDDLE_Z].take(nodes), blocks.values[HALF_Z].take(nodes)])
    boxes = tree.boxes(view, levels[owners], node_places + 0.5, 0.5, z)
    shown = np.flatnonzero(tree.sees(view, boxes))
    if cull_hidden and len(shown) >= _LEAST_TO_CULL and _may_hide(tree, view):
        is_holed = tree.holes.near(np.column_stack([levels[owners], *2 * node_places]).take(shown, axis=0))
        if not is_holed.all():
            shown = shown[~hidden_boxes(np.array(view.bent_boxes(boxes.take(shown, axis=1))), is_holed)]

    # List their whole children that lie on the terrain.
    leaves = np.flatnonzero(is_leaf.take(shown, axis=0))
    parents, numbers = shown[leaves >> 2], leaves & 3
    firsts = 4 * node_places.take(parents, axis=1) + 2 * CHILDREN.take(numbers, axis=1)
    cell_counts = np.ceil(np.ldexp(tree.last_post, 1 - levels)).astype(int)  # At the leaves' level.
    on_terrain = np.flatnonzero((firsts < cell_counts.take(owners[parents], axis=1)).all(axis=0))
    parents, numbers, firsts = parents[on_terrain], numbers[on_terrain], firsts.take(on_terrain, axis=1)
    owners = owners[parents]

    # A corner or an edge that patches share morphs by the least split among their parents.
    sharers = _SHARERS.take(4 * within[parents] + numbers, axis=0)
    padded = _padded_splits(blocks.keys, levels, places, splits, cell_counts)
    morphs = padded.take((_PADDED**2 * owners).astype(np.int32)[:, None] + sharers)
    morphs = np.minimum(morphs, morphs[:, :1].repeat(6, axis=1)) / np.float32(FULLY_SPLIT)

    used = np.zeros(len(levels), bool)
    used[owners] = True
    groups = np.column_stack([levels - 1, *4 * BLOCK_NODES * places])[used]
    return Leaves(groups, (np.cumsum(used) - 1)[owners], firsts, morphs)


def _padded_splits(
    keys: np.ndarray, levels: np.ndarray, places: np.ndarray, splits: np.ndarray, cell_counts: np.ndarray
) -> np.ndarray:
    """Each block's splits, with its neighbours' all round. A node off the terrain holds no other back."""
    around = _find(keys, block_keys(levels[:, None], places[..., None] + _AROUND))
    padded = splits.take(_NODES * around.take(_PAD_BLOCK, axis=1) + _PAD_NODE)
    steps = BLOCK_NODES * places[..., None] + np.arange(-1, BLOCK_NODES + 1)
    off_column, off_row = (steps < 0) | (4 * steps >= cell_counts[..., None])
    padded[(off_row[..., None] | off_column[:, None]).reshape(len(keys), -1)] = FULLY_SPLIT
    return padded


def _find(keys: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Where each wanted key lies among the sorted ones, or one past the last."""
    found = np.searchsorted(keys, wanted)
    return np.where(keys.take(found, mode="clip") == wanted, found, len(keys))


def _may_hide(tree: Quadtree, view: View) -> bool:
    """Whether occlusion culling is safe and worth its time.

    A ray that gets under the ground, through a side, may come out beyond a ridge. From high above,
    too little is hidden.
    """
    low, high = tree.terrain.height_range
    is_opaque = not view.orthographic and view.clearance_m > 0
    return is_opaque and view.eye[2] < high + 0.25 * (high - low)
