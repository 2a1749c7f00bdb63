"""The ground as a feature: tessellate its patches, then shade it and the block's walls."""

from dataclasses import replace
from itertools import product

import numpy as np

from hexterra.gpu.blocks import Block, Define, Float, Vec2
from hexterra.gpu.drawing import draw_fans, draw_patches
from hexterra.gpu.llvmpipe import profile
from hexterra.rendering.feature import Feature, FrameState
from hexterra.rendering.gbuffer import Kind, OutputBlock
from hexterra.rendering.materials.hex_tiling import TEXTURED, UNTEXTURED, material_maps
from hexterra.rendering.materials.material import material_blocks, textured_footprint_m
from hexterra.rendering.page_cache.page_cache import PagedGround, uses_pages
from hexterra.rendering.settings import Show
from hexterra.rendering.terrain.grid import grid_block, grid_view_block
from hexterra.rendering.terrain.level_of_detail import Quadtree
from hexterra.rendering.terrain.patches import choose_patches
from hexterra.rendering.terrain.tiles import MAX_TILES, TileAtlas

_DIRECT = "terrain/ground.frag"
_SPARE_TILES = 200  # Left free of shading's tiles, for patches that need finer ones.
_SHADING_TILES, _SAMPLES_PER_TILE = 900, 4096  # Only a large picture may take more than these tiles.


class PatchBlock(Block):
    BY_DISTANCE: Define
    WITHIN_CELLS: Define  # Whether the patches are finer than the posts.
    WALLS: Define  # Whether they hang down from the terrain's edges.
    WIREFRAME: Define
    MAP: Define  # Whether depth comes from the posts, and not from the triangles.
    SOME_NEAR: Define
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
        self._atlas = frame.resources.get(TileAtlas, scene.terrain)
        self._near_m = self._textured_depth_m()
        self._is_near = frame.nearest_ground_m < self._near_m
        self._uses_pages = uses_pages(frame)
        frame.gbuffer.kinds.add(Kind.FAR_GROUND)
        if self._is_near and not self._uses_pages:
            frame.gbuffer.kinds.add(Kind.NEAR_GROUND)
        if frame.scene.block:
            frame.gbuffer.kinds.add(Kind.WALL)
        frame.blocks.add(
            frame.resources.get(grid_block, scene.terrain, scene.block, scene.floor_z),
            grid_view_block(scene.terrain, view, posts_per_px),
        )

    def draw_geometry(self) -> None:
        frame, patches = self.frame, self._patches
        self._atlas.list_tiles(self._tiles, frame.blocks)
        if patches.tiles is None:
            self._draw_patches(patches.records, patches.triangles)
        else:
            for chosen, offsets in self._atlas.load_in_turns(patches.tiles, frame.blocks):
                records = patches.records[chosen]
                records["patch_tile"] = offsets
                self._draw_patches(records, patches.triangles[chosen])

    def prepare_lighting(self) -> None:
        frame, atlas = self.frame, bool(profile().MIP_ATLAS)
        line_scale = frame.settings.line_scale * frame.settings.supersample
        self._material = material_blocks(frame.scene, frame.resources, atlas=atlas, line_scale=line_scale)
        frame.blocks.add(*self._material)
        if self._is_near:
            materials = tuple(layer.material for layer in frame.scene.layers)
            frame.blocks.add(material_maps(materials, frame.resources, atlas=atlas))
        if self._uses_pages:
            self._pages = PagedGround(frame, self._atlas)

    def shade(self) -> None:
        gbuffer, blocks = self.frame.gbuffer, self.frame.blocks
        if self._uses_pages:
            self._shade_from_pages()
        else:
            gbuffer.shade(Kind.FAR_GROUND, _DIRECT, blocks.plus(UNTEXTURED))
            if self._is_near:
                gbuffer.shade(Kind.NEAR_GROUND, _DIRECT, blocks.plus(TEXTURED))
        if self.frame.scene.block:
            gbuffer.shade(Kind.WALL, "terrain/wall.frag", blocks)

    def _shade_from_pages(self) -> None:
        """Pages hold neither labels nor the steepest faces, so those are shaded directly."""
        frame, output = self.frame, self.frame.blocks[OutputBlock]
        maps, colour_only = TEXTURED if self._is_near else UNTEXTURED, replace(output, WITH_DATA=False)
        if output.WITH_DATA:
            frame.gbuffer.shade(
                Kind.FAR_GROUND, _DIRECT, frame.blocks.plus(maps, replace(output, SHOW=Show.NOTHING))
            )
        self._pages.shade(frame.blocks.plus(colour_only), self._material)
        self._atlas.list_tiles(
            self._tiles, frame.blocks
        )  # Loading the pages' tiles may have moved the atlas.
        frame.gbuffer.shade(
            Kind.FAR_GROUND, _DIRECT, frame.blocks.plus(maps, colour_only), self._pages.direct_blocks
        )

    def _draw_patches(self, records: np.ndarray, triangles: np.ndarray) -> None:
        frame, by_distance = self.frame, self._patches.tiles is None
        stages = [
            "patch.vert",
            "patch.tesc",
            "patch_by_distance.tese" if by_distance else "patch_by_error.tese",
        ]
        if frame.settings.wireframe:
            stages.append("wireframe.geom")
        files = tuple(f"terrain/{name}" for name in (*stages, "patch.frag"))
        levels, sides = records["patch_place"][:, 0], records["patch_place"][:, 3]
        for walls, within_cells in product((False, True), (True, False)):
            part = np.flatnonzero(((sides >= 0) == walls) & ((levels < 0) == within_cells))
            if not len(part):
                continue
            block = PatchBlock(
                BY_DISTANCE=by_distance,
                WITHIN_CELLS=within_cells,
                WALLS=walls,
                WIREFRAME=frame.settings.wireframe,
                MAP=frame.view.is_map and frame.settings.lod_view is None,
                SOME_NEAR=self._is_near and not self._uses_pages,
                near_ground_m=self._near_m,
                patch_posts=self._patches.patch_posts,
            )
            with frame.triangles.counting():
                if profile().FANS_AS_MESH and not (by_distance or walls):
                    draw_fans(
                        frame.gbuffer.geometry,
                        ("terrain/node_fan.vert", *files[3:]),
                        frame.blocks.plus(block),
                        records.take(part),
                    )
                else:
                    draw_patches(
                        frame.gbuffer.geometry,
                        files,
                        frame.blocks.plus(block),
                        records[part],
                        triangles[part],
                    )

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
