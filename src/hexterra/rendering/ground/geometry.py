"""The ground's triangles for one frame, and those of the block's walls."""

import math
from itertools import product

import numpy as np

from hexterra.gpu.blocks import Block, Blocks, Define, Float, Vec2
from hexterra.gpu.drawing import CULL, FAN, draw_copies, draw_patches
from hexterra.gpu.llvmpipe import profile
from hexterra.rendering.displacement.amplitudes import Displacement, displacement_blocks, stone_blocks
from hexterra.rendering.displacement.bounds import DisplacedBounds
from hexterra.rendering.displacement.height_pages import FILTER_SPACINGS, HeightPageBlock, HeightPages
from hexterra.rendering.displacement.points import GroundSampler
from hexterra.rendering.feature import FrameState
from hexterra.rendering.materials.material import material_key, textured_footprint_m
from hexterra.rendering.terrain.holes import HoleTable
from hexterra.rendering.terrain.patches import choose_patches
from hexterra.rendering.terrain.quadtree import Quadtree
from hexterra.rendering.terrain.tiles import TILE_SHIFT, TileAtlas
from hexterra.scene.lod import ErrorLod


class PatchBlock(Block):
    BY_DISTANCE: Define
    WITHIN_CELLS: Define  # Whether the patches are finer than the posts.
    DISPLACED: Define  # Whether they are drawn from height pages.
    WALLS: Define  # Whether they hang down from the terrain's edges.
    NEAR_HOLES: Define
    WIREFRAME: Define
    MAP: Define  # Whether depth comes from the posts, and not from the triangles.
    SOME_NEAR: Define
    near_ground_m: Float  # The depth beyond which no material's texture can be made out.
    patch_posts: Vec2  # Under the distance rule, a patch's size in posts of its level.


class GroundGeometry:
    """Making it chooses the patches.

    Attributes:
        tree: The terrain's quadtree.
        is_displaced: Whether any patch is fine enough to show displacement.
    """

    def __init__(self, frame: FrameState) -> None:
        self._frame, scene, settings, resources = frame, frame.scene, frame.settings, frame.resources
        floor_z = scene.floor_z if scene.block else None
        lod_view = settings.lod_view or frame.view.unmagnified or frame.view
        self._displacement = Displacement.of(scene) if isinstance(settings.lod, ErrorLod) else None
        bounds = None
        if self._displacement:
            sampler = GroundSampler.of(scene, resources, resources.get(TileAtlas, scene.terrain))
            bounds = resources.get(DisplacedBounds, self._displacement, sampler)
        holes = resources.get(HoleTable, scene.terrain, _closes_voids(frame), scene.sea_z > -np.inf)
        self.tree = resources.get(Quadtree, scene.terrain, floor_z, bounds, holes)
        self.patches = resources.get(choose_patches, self.tree, lod_view, settings.lod)
        # The groups start with the finest, so these are the first.
        groups = self.patches.groups
        self._displaced = 0 if groups is None or not bounds else np.count_nonzero(groups[:, 0] < 0)
        self.is_displaced = bool(self._displaced)

    def draw(self, atlas: TileAtlas, near_m: float | None) -> None:
        """Ground nearer than `near_m`, if that is given, is of its own kind."""
        frame, patches, self._near_m = self._frame, self.patches, near_m
        if patches.groups is None:
            self._draw(patches.records, patches.triangles, frame.blocks)
            return
        if self._displacement and self._displaced:
            self._draw_displaced(patches.groups[: self._displaced], atlas, self._displacement)
        levels, columns, rows = patches.groups[self._displaced :].T
        shifts = TILE_SHIFT - np.minimum(levels, 0)
        tiles = np.column_stack([np.maximum(levels, 0), rows >> shifts, columns >> shifts])
        for chosen, offsets in atlas.load_in_turns(tiles, frame.blocks):
            self._draw_groups(self._displaced + chosen, offsets, frame.blocks)

    def _draw_displaced(self, groups: np.ndarray, atlas: TileAtlas, displacement: Displacement) -> None:
        frame, scene, pages = self._frame, self._frame.scene, self._frame.resources.get(HeightPages)
        material = displacement_blocks(scene, displacement, frame.resources)
        content = material_key(scene, material)
        finest_plain = math.ceil(
            math.log2(textured_footprint_m(scene) / FILTER_SPACINGS / max(scene.terrain.cell_size))
        )
        if displacement.widest_m.min() < textured_footprint_m(scene):
            finest_plain = 1
        blocks = frame.blocks.plus(*material)
        if groups[0, 0] < finest_plain:
            blocks.add(*stone_blocks(displacement, frame.resources))
        for chosen, slots in pages.load_in_turns(groups, atlas, blocks, content, scene.sun, finest_plain):
            atlas.add_block(frame.blocks)
            self._draw_groups(chosen, slots, frame.blocks.plus(pages.block))

    def _draw_groups(self, groups: np.ndarray, sources: np.ndarray, blocks: Blocks) -> None:
        """`sources` are the `patch_tile` of each of these groups, which are in order."""
        owners, numbers = self.patches.owners, np.full(groups[-1] + 2, -1)
        numbers[groups] = np.arange(len(groups))
        numbers = numbers.take(owners, mode="clip")
        chosen = np.flatnonzero(numbers >= 0)
        records = self.patches.records.take(chosen)
        records["patch_tile"] = sources.take(numbers[chosen], axis=0)
        self._draw(records, self.patches.triangles[chosen], blocks)

    def _near_holes(self, records: np.ndarray) -> np.ndarray:
        if self.patches.groups is None:
            return np.full(len(records), bool(self.tree.terrain.pyramid.missing))
        return self.tree.holes.near(records["patch_place"])

    def _draw(self, records: np.ndarray, triangles: np.ndarray, blocks: Blocks) -> None:
        frame, by_distance = self._frame, self.patches.groups is None
        evaluation = "patch_by_distance.tese" if by_distance else "patch_by_error.tese"
        stages = ["patch.vert", "patch.tesc", evaluation]
        if frame.settings.wireframe:
            stages.append("wireframe.geom")
        files = tuple(f"terrain/{name}" for name in (*stages, "patch.frag"))
        levels, sides = records["patch_place"][:, 0], records["patch_place"][:, 3]
        is_wall, is_within_cells, is_near_hole = sides >= 0, levels < 0, self._near_holes(records)
        for walls, within_cells, holes in product((False, True), (True, False), (False, True)):
            part = np.flatnonzero(
                (is_wall == walls) & (is_within_cells == within_cells) & (is_near_hole == holes)
            )
            if not len(part):
                continue
            variant = blocks.plus(
                self.tree.holes.block,
                PatchBlock(
                    BY_DISTANCE=by_distance,
                    WITHIN_CELLS=within_cells,
                    DISPLACED=HeightPageBlock in blocks.by_type,
                    WALLS=walls,
                    NEAR_HOLES=holes,
                    WIREFRAME=frame.settings.wireframe,
                    MAP=frame.view.is_map and frame.settings.lod_view is None,
                    SOME_NEAR=self._near_m is not None,
                    near_ground_m=self._near_m or 0,
                    patch_posts=self.patches.patch_posts,
                ),
            )
            with frame.triangles.counting():
                if profile().FANS_AS_MESH and not (by_distance or walls):
                    fan_files = "terrain/node_fan.vert", *files[3:]  # In place of the tessellation stages.
                    draw_copies(frame.gbuffer.geometry, fan_files, variant, records.take(part), FAN, CULL)
                else:
                    draw_patches(frame.gbuffer.geometry, files, variant, records.take(part), triangles[part])


def _closes_voids(frame: FrameState) -> bool:
    """From within a natural landscape, a void would be a window through a mountain."""
    scene = frame.scene
    is_landscape = scene.cover and scene.drawn_detail and not (scene.block or frame.view.orthographic)
    # A lake that the user gives may be stored as a void.
    return bool(is_landscape) and isinstance(scene.water, bool | None)
