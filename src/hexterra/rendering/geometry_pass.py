"""Tessellate the terrain, and record each pixel's depth and kind."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from hexterra.gpu.device import device
from hexterra.gpu.programs import program
from hexterra.rendering.patches import Patches
from hexterra.rendering.targets import Targets
from hexterra.rendering.tile_atlas import MAX_TILES, TILE_CELLS, TileAtlas
from hexterra.terrain.pyramid import PATCH_CELLS

# On llvmpipe a call's cost grows with the square of the triangles that it makes.
_SOFTWARE_BATCH_TRIANGLES = 1024


def draw_terrain(
    targets: Targets,
    atlas: TileAtlas,
    paged_tiles: np.ndarray,
    patches: Patches,
    uniforms: dict[str, Any],
    *,
    walls: bool,
    wireframe: bool,
    is_map: bool,
) -> int:
    """Load the tiles and draw the patches. Returns how many triangles the tessellator made."""
    by_distance, triangles = patches.tiles is None, 0
    stages = [
        "patch.vert",
        "patch.tesc",
        "patch_by_distance.tese" if by_distance else "patch_by_error.tese",
        *["wireframe.geom"] * wireframe,
        "patch.frag",
    ]
    switches = {
        "PATCH_CELLS": PATCH_CELLS,
        "BY_DISTANCE": by_distance,
        "WIREFRAME": wireframe,
        "MAP": is_map,
        "HOLES": bool(atlas.terrain.pyramid.missing),
    }
    for chosen, records in _loaded(atlas, paged_tiles, patches):
        expected = patches.triangles[chosen]
        if walls:
            owners, sides = np.nonzero(patches.outer_sides[chosen])
            records, expected = (
                np.append(records, records[owners]),
                np.append(expected, expected[owners] // 4),
            )
            records["patch_place"][len(chosen) :, 3] = sides
        within_cells = records["patch_place"][:, 0] < 0
        for part, is_within in ((within_cells, True), (~within_cells, False)):
            if part.any():
                triangles += program(*stages, WITHIN_CELLS=is_within, **switches).draw_patches(
                    targets.geometry,
                    uniforms | atlas.uniforms | patches.uniforms,
                    records[part],
                    batches(expected[part]),
                )
    return triangles


def _loaded(
    atlas: TileAtlas, paged_tiles: np.ndarray, patches: Patches
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the numbers and records of patches whose tiles are loaded: all of them, if the budget allows."""
    if patches.tiles is None or not len(patches.records):
        atlas.load(paged_tiles, paged_tiles[:0])
        yield np.arange(len(patches.records)), patches.records
        return
    keys = patches.tiles @ [1 << 40, 1 << 20, 1]
    _, firsts, tile_numbers = np.unique(keys, return_index=True, return_inverse=True)
    room = MAX_TILES - len(paged_tiles)
    for start in range(0, len(firsts), room):
        tiles = patches.tiles[firsts[start : start + room]]
        offsets = atlas.load(paged_tiles, tiles) - tiles[:, :0:-1] * TILE_CELLS
        chosen = np.flatnonzero(tile_numbers // room == start // room)
        records = patches.records[chosen]
        records["patch_tile"] = offsets[tile_numbers[chosen] - start]
        yield chosen, records


def batches(triangles: np.ndarray) -> list[tuple[int, int]]:
    """The (start, stop) runs in which to draw patches that make these numbers of triangles."""
    if not device().is_software:
        return [(0, len(triangles))]
    starts = np.unique((np.cumsum(triangles) - 1) // _SOFTWARE_BATCH_TRIANGLES, return_index=True)[1]
    return list(pairwise([*starts.tolist(), len(triangles)]))
