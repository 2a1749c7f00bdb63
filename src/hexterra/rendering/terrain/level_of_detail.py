"""The patches to draw for a view: the nodes of the quadtree that have not split, but whose parents have."""

from dataclasses import dataclass

import numpy as np

from hexterra.rendering.terrain.occlusion_culling import hidden_boxes
from hexterra.rendering.terrain.quadtree import (
    BLOCK_NODES,
    BLOCK_SHIFT,
    CHILDREN,
    Quadtree,
    block_keys,
    block_places,
)
from hexterra.rendering.view import View
from hexterra.terrain.pyramid.error_pyramid import HALF_Z, MIDDLE_Z

_NODES, _PADDED = BLOCK_NODES**2, BLOCK_NODES + 2
_ROW, _COLUMN = np.divmod(np.arange(_NODES), BLOCK_NODES)
_AROUND = np.mgrid[-1:2, -1:2].reshape(2, 1, 9)[::-1]
# For each node of a block: the finer block that holds its children, and where they lie in that.
_QUARTER = 2 * (2 * _ROW // BLOCK_NODES) + 2 * _COLUMN // BLOCK_NODES
_CHILD_NODES = (2 * _ROW[:, None] + CHILDREN[1]) % BLOCK_NODES * BLOCK_NODES + (
    2 * _COLUMN[:, None] + CHILDREN[0]
) % BLOCK_NODES
# For each node of a block with one more all round: which of nine blocks holds it, and where.
_SIDE, _WITHIN = np.divmod(np.arange(-1, BLOCK_NODES + 1), BLOCK_NODES)
_PAD_BLOCK, _PAD_NODE = (
    (3 * _SIDE[:, None] + _SIDE + 4).ravel(),
    (BLOCK_NODES * _WITHIN[:, None] + _WITHIN).ravel(),
)
# For each child of each node: the node itself, and the ones that share the child's corner and its four edges.
_SHARERS = np.array(
    [
        [0, (2 * down - 1) * _PADDED + 2 * right - 1, right - 1, (down - 1) * _PADDED, right, down * _PADDED]
        for right, down in CHILDREN.T
    ]
)
_SHARERS = (((_ROW + 1) * _PADDED + _COLUMN + 1)[:, None, None] + _SHARERS).reshape(-1, 6).astype(np.int32)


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
    (levels, places), count = block_places(blocks.keys), len(splits)
    nodes = np.flatnonzero(splits)
    owners, within = nodes >> 2 * BLOCK_SHIFT, nodes & _NODES - 1

    finer = _find(blocks.keys, block_keys(levels[:, None] - 1, 2 * places[..., None] + CHILDREN[:, None]))
    children = _NODES * finer.take(4 * owners + _QUARTER.take(within))[:, None] + _CHILD_NODES.take(
        within, axis=0
    )
    is_leaf = np.append(splits, np.zeros(_NODES, np.uint8)).take(children) == 0
    shown = np.flatnonzero(is_leaf.view(np.uint32))
    nodes, owners, within, is_leaf = nodes[shown], owners[shown], within[shown], is_leaf.take(shown, axis=0)

    node_places = BLOCK_NODES * places.take(owners, axis=1) + [_COLUMN.take(within), _ROW.take(within)]
    z = np.array([blocks.values[MIDDLE_Z].take(nodes), blocks.values[HALF_Z].take(nodes)])
    boxes = tree.boxes(view, levels[owners], node_places + 0.5, 0.5, z)
    shown = np.flatnonzero(tree.sees(view, boxes))
    if cull_hidden and _may_hide(tree, view):
        shown = shown[~hidden_boxes(np.array(view.bent_boxes(boxes.take(shown, axis=1))))]

    leaves = np.flatnonzero(is_leaf.take(shown, axis=0))
    parents, numbers = shown[leaves >> 2], leaves & 3
    firsts = 4 * node_places.take(parents, axis=1) + 2 * CHILDREN.take(numbers, axis=1)
    posts = np.ceil(np.ldexp(tree.last_post, 1 - levels)).astype(
        int
    )  # Cells along each side, at the leaves' level.
    on_terrain = np.flatnonzero((firsts < posts.take(owners[parents], axis=1)).all(axis=0))
    parents, numbers, firsts = parents[on_terrain], numbers[on_terrain], firsts.take(on_terrain, axis=1)

    # What patches share morphs by the least split among them. The terrain's edge has nothing to hold it back.
    around = _find(blocks.keys, block_keys(levels[:, None], places[..., None] + _AROUND))
    padded = np.append(splits, np.zeros(_NODES, np.uint8)).take(
        _NODES * around.take(_PAD_BLOCK, axis=1) + _PAD_NODE
    )
    steps = BLOCK_NODES * places[..., None] + np.arange(-1, BLOCK_NODES + 1)
    off_column, off_row = (steps < 0) | (4 * steps >= posts[..., None])
    padded[(off_row[..., None] | off_column[:, None]).reshape(count, -1)] = 255
    owners = owners[parents]
    morphs = padded.take(
        (_PADDED**2 * owners).astype(np.int32)[:, None] + _SHARERS.take(4 * within[parents] + numbers, axis=0)
    )
    morphs = np.minimum(morphs, morphs[:, :1].repeat(6, axis=1)) / np.float32(255)

    used = np.zeros(count, bool)
    used[owners] = True
    groups = np.column_stack([levels - 1, *4 * BLOCK_NODES * places])[used]
    return Leaves(groups, (np.cumsum(used) - 1)[owners], firsts, morphs)


def _find(keys: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Where each wanted key lies among the sorted ones, or one past the last."""
    found = np.searchsorted(keys, wanted)
    return np.where(keys.take(found, mode="clip") == wanted, found, len(keys))


def _may_hide(tree: Quadtree, view: View) -> bool:
    """From high above, too little is hidden to repay the search.

    And a ray that gets under the ground, through a hole or a side, may come out beyond a ridge.
    """
    low, high = tree.terrain.height_range
    is_opaque = not (view.orthographic or tree.terrain.pyramid.missing) and view.clearance_m > 0
    return is_opaque and view.eye[2] < high + 0.25 * (high - low)
