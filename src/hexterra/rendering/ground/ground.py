"""The ground as a feature: tessellate its patches, then shade it and the block's walls."""

from dataclasses import replace

import numpy as np

from hexterra.gpu.fences import flush
from hexterra.gpu.llvmpipe import profile
from hexterra.rendering.displacement.height_pages import DisplacedGroundBlock, HeightPages
from hexterra.rendering.feature import Feature, FrameState
from hexterra.rendering.gbuffer import Kind, OutputBlock
from hexterra.rendering.ground.geometry import GroundGeometry
from hexterra.rendering.materials.canopy import range_block, range_scale
from hexterra.rendering.materials.hex_tiling import TEXTURED, UNTEXTURED, material_maps
from hexterra.rendering.materials.material import material_blocks, textured_footprint_m
from hexterra.rendering.page_cache.page_cache import PagedGround, uses_pages
from hexterra.rendering.settings import Show
from hexterra.rendering.terrain.grid import grid_block, grid_view_block
from hexterra.rendering.terrain.tile_selection import TileSelection
from hexterra.rendering.terrain.tiles import MAX_TILES, TileAtlas

_DIRECT = "terrain/ground.frag"
_SPARE_TILES = 200  # Left free of shading's tiles, for patches that need finer ones.
_SHADING_TILES, _SAMPLES_PER_TILE = 900, 4096  # Only a large picture may take more than these tiles.


class Ground(Feature):
    """The terrain's surface. Every scene has one, and the other features read its blocks."""

    def __init__(self, frame: FrameState) -> None:
        super().__init__(frame)
        scene, view = frame.scene, frame.view
        self._geometry = GroundGeometry(frame)
        self._tiles, posts_per_px, frame.nearest_ground_m = self._shading_tiles()
        self._atlas = frame.resources.get(TileAtlas, scene.terrain)
        self._near_m = self._textured_depth_m()
        self._is_near = frame.nearest_ground_m < self._near_m
        self._uses_pages = uses_pages(frame)
        frame.gbuffer.kinds.add(Kind.FAR_GROUND)
        if self._is_near and not self._uses_pages:
            frame.gbuffer.kinds.add(Kind.NEAR_GROUND)
        if frame.scene.block:
            frame.gbuffer.kinds.add(Kind.WALL)
        frame.gbuffer.needs_surface |= self._geometry.is_displaced or frame.settings.wireframe
        if self._geometry.is_displaced:
            frame.blocks.add(DisplacedGroundBlock(DISPLACED_GROUND=True, DISPLACED_SHADOWS=scene.shadows))
        frame.blocks.add(
            frame.resources.get(grid_block, scene.terrain, scene.block, scene.floor_z),
            grid_view_block(scene.terrain, view, posts_per_px),
        )

    def draw_geometry(self) -> None:
        self._atlas.list_tiles(self._tiles, self.frame.blocks)
        self._geometry.draw(
            self._atlas, self._near_m if Kind.NEAR_GROUND in self.frame.gbuffer.kinds else None
        )

    def prepare_lighting(self) -> None:
        frame, atlas = self.frame, bool(profile().MIP_ATLAS)
        if frame.settings.is_last:
            frame.resources.discard(HeightPages)
        line_scale = frame.settings.line_scale * frame.settings.supersample
        self._material = material_blocks(frame.scene, frame.resources, atlas=atlas, line_scale=line_scale)
        if frame.scene.drawn_scatter and frame.settings.shows_objects:
            scale, upright = range_scale(frame.view), frame.settings.upright_crowns
            self._material.append(frame.resources.get(range_block, scale, upright, frame.view.orthographic))
        frame.blocks.add(*self._material)
        if self._is_near:
            materials = tuple(layer.material for layer in frame.scene.layers)
            frame.blocks.add(maps := material_maps(materials, frame.resources, atlas=atlas))
            _ = maps.detail_maps.texture  # Uploading takes memory, so it comes before the shadow maps do.
        if self._uses_pages:
            self._pages = PagedGround(frame, self._atlas)

    def shade(self) -> None:
        gbuffer, blocks = self.frame.gbuffer, self.frame.blocks
        if self._uses_pages:
            self._shade_from_pages()
        else:
            gbuffer.shade(Kind.FAR_GROUND, _DIRECT, blocks.plus(UNTEXTURED))
            if self._is_near:
                flush()  # The driver can shade that while the near ground's maps are first packed.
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
        self._atlas.add_block(frame.blocks)
        frame.gbuffer.shade(
            Kind.FAR_GROUND, _DIRECT, frame.blocks.plus(maps, colour_only), self._pages.direct_blocks
        )

    def _shading_tiles(self) -> tuple[np.ndarray, float, float]:
        """The tiles that give each pixel a post, or as many posts as fit; that many; and the least depth."""
        (width, height), own = self.frame.view.size, self._geometry.patches.table_tiles
        most = min(
            max(_SHADING_TILES, width * height // _SAMPLES_PER_TILE), MAX_TILES - _SPARE_TILES - len(own)
        )
        selection, posts_per_px = self.frame.resources.get(TileSelection, self._geometry.tree), 1.0
        while True:
            tiles, nearest_m = selection.tiles(self.frame.view, posts_per_px)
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
