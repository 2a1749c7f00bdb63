"""Draw one scatter's objects: as meshes if they are large on screen, and otherwise as impostors."""

from contextlib import nullcontext
from functools import cached_property, partial
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from hexterra.gpu.blocks import Block, Blocks, Define, Float
from hexterra.gpu.drawing import CULL, QUAD, TRIANGLE, TriangleCounter, draw_copies, draw_mesh
from hexterra.gpu.textures import Target
from hexterra.rendering.materials.scatter_rules import CANOPY_SHADE
from hexterra.rendering.scatter.impostors import ImpostorBlock, impostor_block
from hexterra.rendering.scatter.meshes import MeshPart, upload_variants
from hexterra.rendering.scatter.placement import FOOT, INSTANCE, SCALE, VARIANT, Objects
from hexterra.rendering.view import View
from hexterra.scenery.kinds import Traits
from hexterra.scenery.variants import VARIANTS

if TYPE_CHECKING:
    from hexterra.meshes.prepared import Shape

_MESH_STAGES = "scatter/mesh.vert", "scatter/mesh.frag"
_IMPOSTOR_STAGES = "scatter/impostor.vert", "scatter/impostor.frag"
_MESH_RANGE = 0.92, 1.0  # A mesh takes over between these sizes, in tiles of its impostor.
_TREE_M = 3  # Anything smaller hides too little for its order to matter.
_EXACT_SIZES = 0.7  # Nearer than this many times its size, a mesh's depth is worked out for each pixel.
_SIDE_ON_SINE = 0.35  # Seen from lower than this, a pointed object still has a pointed outline.


class ScatterPassBlock(Block):
    FOLIAGE: Define
    SHADOW_PASS: Define
    WITH_NUMBERS: Define
    CHANGING: Define  # Whether the objects are part mesh and part impostor.
    EXACT_DEPTH: Define  # Whether the depth test waits for the fragment stage.
    POINTED: Define = False  # Whether each impostor is one triangle.
    shadow_depth_per_m: Float
    canopy_share_per_m: Float
    canopy_shade: Float = CANOPY_SHADE


class KindDrawer:
    """The meshes and the impostor of one kind, each made when it is first drawn."""

    def __init__(self, source: "str | Shape", traits: Traits) -> None:
        self._source, self._traits = source, traits
        self._meshes: list[list[MeshPart]] = []

    def draw(
        self,
        target: Target,
        view: View,
        objects: Objects,
        blocks: Blocks,
        *,
        reach_m: float = np.inf,
        numbers: bool = False,
        shadow_depth_m: float = 0,
        counter: TriangleCounter | None = None,
    ) -> None:
        """The objects' eye is the view's. With a `shadow_depth_m`, the target is a shadow map that deep."""
        traits, records = self._traits, objects.records
        sizes_m = records[:, SCALE] * traits.size_m
        distances_m = objects.distances_m()
        w = 1 if view.orthographic else np.maximum(distances_m, 1e-6)
        # The share of each object's pixels that its mesh draws. Its impostor draws the rest.
        shares = np.interp(sizes_m * (view.pixels_per_m / max(traits.tile_px)) / w, _MESH_RANGE, (0, 1))
        if shadow_depth_m:
            shares = shares.round()
        records[:, VARIANT] += shares / 2
        pass_block = partial(
            ScatterPassBlock,
            FOLIAGE=traits.is_foliage,
            SHADOW_PASS=bool(shadow_depth_m),
            canopy_share_per_m=traits.has_canopy / reach_m,
            WITH_NUMBERS=numbers,
            shadow_depth_per_m=shadow_depth_m and 1 / shadow_depth_m,
        )
        # Drawn from the front, hidden pixels fail the depth test before they are shaded.
        order = np.argsort(records[:, FOOT] @ view.view_from_world[2].astype(np.float32))
        records, shares = records.take(order, axis=0), shares[order]
        is_exact = (distances_m < _EXACT_SIZES * sizes_m)[order] | view.orthographic
        # Seen from the side, a conifer fits one triangle, which llvmpipe draws in far less time than two.
        is_pointed = np.abs(records[:, FOOT][:, 2]) < _SIDE_ON_SINE * distances_m[order]
        is_pointed &= traits.is_pointed and not view.orthographic
        is_changing = (shares > 0) & (shares < 1)
        if (shares < 1).any():
            blocks = blocks.plus(self._impostor)  # Baking it draws triangles, which are not the frame's.
        with counter.counting() if counter else nullcontext():
            for exact, changing in product((True, False), (False, True)):
                if (is_chosen := (shares > 0) & (is_exact == exact) & (is_changing == changing)).any():
                    block = pass_block(EXACT_DEPTH=exact, CHANGING=changing)
                    self._draw_meshes(target, records[is_chosen], blocks.plus(block))
            for changing, pointed in ((True, False), (False, False), (False, True)):
                is_chosen = is_changing if changing else (shares == 0) & (is_pointed == pointed)
                if len(chosen := records.take(np.flatnonzero(is_chosen), axis=0)):
                    block = pass_block(EXACT_DEPTH=bool(shadow_depth_m), CHANGING=changing, POINTED=pointed)
                    draw_copies(
                        target, _IMPOSTOR_STAGES, blocks.plus(block), chosen, TRIANGLE if pointed else QUAD
                    )

    @cached_property
    def _impostor(self) -> ImpostorBlock:
        return impostor_block(self._traits, VARIANTS if isinstance(self._source, str) else 1, self._variants)

    def _variants(self) -> list[list[MeshPart]]:
        self._meshes = self._meshes or upload_variants(self._source)
        return self._meshes

    def _draw_meshes(self, target: Target, records: np.ndarray, blocks: Blocks) -> None:
        """`records` start with the nearest. Each draw has one variant, so trees go in ever larger groups."""
        groups = np.log2(np.arange(len(records)) + 1).astype(int) // 2 * (self._traits.size_m > _TREE_M)
        draws = groups * VARIANTS + records[:, VARIANT].astype(int)
        for draw in np.unique(draws):
            instances = records[draws == draw].view(INSTANCE)[:, 0]
            for part in self._variants()[draw % VARIANTS]:
                flags = CULL if part.is_closed else 0
                draw_mesh(target, _MESH_STAGES, blocks.plus(part.look), part.vertices, instances, flags=flags)
