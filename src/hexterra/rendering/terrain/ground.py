"""The ground as a feature: tessellate its patches, then shade it and the block's walls."""

from collections.abc import Iterator

import numpy as np

from hexterra.gpu.blocks import Block, Define, Float, Vec2
from hexterra.gpu.drawing import draw_patches
from hexterra.gpu.llvmpipe import profile
from hexterra.rendering.feature import Feature, FrameState
from hexterra.rendering.gbuffer import Kind
from hexterra.rendering.materials.hex_tiling import TEXTURED, UNTEXTURED
from hexterra.rendering.materials.material import material_blocks, textured_footprint_m
from hexterra.rendering.settings import Show
from hexterra.rendering.terrain.grid import grid_block, grid_view_block
from hexterra.rendering.terrain.level_of_detail import Quadtree
from hexterra.rendering.terrain.patches import choose_patches
from hexterra.rendering.terrain.tiles import MAX_TILES, TileAtlas

_SPARE_TILES = 200  # Left free of shading's tiles, for patches that need finer ones.
_SHADING_TILES, _SAMPLES_PER_TILE = 900, 4096  # Only a large picture may take more than these tiles.


class PatchBlock(Block):
    BY_DISTANCE: Define
    WITHIN_CELLS: Define  # Whether the patches are finer than the posts.
    WIREFRAME: Define
    MAP: Define  # Whether depth comes from the posts, and not from the triangles.
    near_ground_m: Float  # The depth beyond which no material's texture can be made out.
    patch_posts: Vec2  # Under the distance rule, a patch's size in posts of its level.


class Ground(Feature):
    """The terrain's surface. Every scene has one, and the other features read its blocks."""

    def __init__(self, frame: FrameState) -> None:
        super().__init__(frame)
        scene, view, settings = frame.scene, frame.view, frame.settings
        floor_z = scene.floor_z if scene.block else None
        lod_view = settings.lod_view or view.unmagnified or view
        self._patches = frame.resources.get(choose_patches, scene.terrain, lod_view, settings.lod, floor_z)
        self._tiles, posts_per_px, frame.nearest_ground_m = self._shading_tiles(
            Quadtree(scene.terrain, view, floor_z)
        )
        self._near_m = self._textured_depth_m()
        self._is_near = frame.nearest_ground_m < self._near_m
        frame.blocks.add(
            frame.resources.get(grid_block, scene.terrain, scene.block, scene.floor_z),
            grid_view_block(scene.terrain, view, posts_per_px),
        )

    def draw_geometry(self) -> None:
        frame, patches = self.frame, self._patches
        by_distance = patches.tiles is None
        stages = [
            "patch.vert",
            "patch.tesc",
            "patch_by_distance.tese" if by_distance else "patch_by_error.tese",
        ]
        if frame.settings.wireframe:
            stages.append("wireframe.geom")
        files = tuple(f"terrain/{name}" for name in (*stages, "patch.frag"))
        for records, triangles in self._loaded_patches():
            is_within_cells = records["patch_place"][:, 0] < 0
            for within_cells in np.unique(is_within_cells)[::-1]:
                block = PatchBlock(
                    BY_DISTANCE=by_distance,
                    WITHIN_CELLS=within_cells,
                    WIREFRAME=frame.settings.wireframe,
                    MAP=frame.view.is_map and frame.settings.lod_view is None,
                    near_ground_m=self._near_m if self._is_near else 0,
                    patch_posts=patches.patch_posts,
                )
                part = is_within_cells == within_cells
                with frame.triangles.counting():
                    draw_patches(
                        frame.gbuffer.geometry,
                        files,
                        frame.blocks.plus(block),
                        records[part],
                        triangles[part],
                    )
        frame.kinds.add(Kind.FAR_GROUND)
        if self._is_near:
            frame.kinds.add(Kind.NEAR_GROUND)
        if frame.scene.block:
            frame.kinds.add(Kind.WALL)

    def prepare_lighting(self) -> None:
        frame, atlas = self.frame, bool(profile().MIP_ATLAS)
        frame.blocks.add(*material_blocks(frame.scene, frame.resources, textured=self._is_near, atlas=atlas))

    def shade(self) -> None:
        gbuffer, blocks = self.frame.gbuffer, self.frame.blocks
        gbuffer.shade(Kind.FAR_GROUND, "terrain/ground.frag", blocks.plus(UNTEXTURED))
        if self._is_near:
            gbuffer.shade(Kind.NEAR_GROUND, "terrain/ground.frag", blocks.plus(TEXTURED))
        if self.frame.scene.block:
            gbuffer.shade(Kind.WALL, "terrain/wall.frag", blocks)

    def _shading_tiles(self, tree: Quadtree) -> tuple[np.ndarray, float, float]:
        """The tiles that give each pixel a post, or as many posts as fit; that many; and the least depth."""
        (width, height), own = self.frame.view.size, self._patches.table_tiles
        most = min(
            max(_SHADING_TILES, width * height // _SAMPLES_PER_TILE), MAX_TILES - _SPARE_TILES - len(own)
        )
        posts_per_px = 1.0
        while True:
            tiles, nearest_m = tree.tiles(posts_per_px)
            if len(tiles) <= most:
                return np.concatenate([tiles, own]), posts_per_px, nearest_m
            posts_per_px *= 0.7

    def _textured_depth_m(self) -> float:
        """The depth within which some layer's texture can be made out."""
        scene, view, settings = self.frame.scene, self.frame.view, self.frame.settings
        if settings.shows_any(Show.HEX):
            return 1e30
        if (
            scene.colormap
            and not settings.outputs
            and not settings.shows_any(Show.LAYERS, Show.FIRST_WEIGHTS)
        ):
            return 0.0
        depth_m = float(textured_footprint_m(scene) / view.pixel_m(1.0))
        if view.orthographic:
            return 1e30 if depth_m > 1 else 0.0
        return depth_m

    def _loaded_patches(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield patches whose tiles are loaded, and their triangles: all at once, if the budget allows."""
        frame, patches = self.frame, self._patches
        atlas = frame.resources.get(TileAtlas, frame.scene.terrain)
        if patches.tiles is None or not len(patches.records):
            atlas.load(self._tiles, self._tiles[:0], frame.blocks)
            yield patches.records, patches.triangles
            return
        keys = patches.tiles @ [1 << 40, 1 << 20, 1]
        _, firsts, tile_numbers = np.unique(keys, return_index=True, return_inverse=True)
        room = MAX_TILES - len(self._tiles)
        for start in range(0, len(firsts), room):
            tiles = patches.tiles[firsts[start : start + room]]
            offsets = atlas.load(self._tiles, tiles, frame.blocks)
            chosen = np.flatnonzero(tile_numbers // room == start // room)
            records = patches.records[chosen]
            records["patch_tile"] = offsets[tile_numbers[chosen] - start]
            yield records, patches.triangles[chosen]
