"""A scene's scatters as a feature."""

from typing import Annotated

import numpy as np

from hexterra.gpu.blocks import Array, Block, Define, Float
from hexterra.gpu.llvmpipe import profile, release_scenes
from hexterra.gpu.textures import target
from hexterra.rendering.feature import Feature, FrameState
from hexterra.rendering.gbuffer import Kind
from hexterra.rendering.materials.scatter_rules import FIRST_TO_GO, crowding, last_pixel_m
from hexterra.rendering.post.antialiasing import SilhouetteBlock
from hexterra.rendering.scatter.drawing import KindDrawer
from hexterra.rendering.scatter.occlusion import DrawnDepths, picture_shares
from hexterra.rendering.scatter.placement import ANGLE, NUMBER_BITS, SCALE, Objects, Placer
from hexterra.rendering.scatter.scene_scatters import SceneScatters
from hexterra.rendering.scatter.shadows import CASCADES, Cascades, cascade_side, longest_shadow_m
from hexterra.rendering.scatter.tiles import NO_SHADOW, objects_in
from hexterra.rendering.terrain.tiles import TileAtlas
from hexterra.scene.scene import Scene

_SHRINKING = 0.12  # The share of its reach over which an object shrinks away.
_OCCLUDER_SHARE = 0.006  # An object whose outline takes this much of the picture is drawn first.
_LEAST_OVERDRAW = 4  # Unless those cover the picture this many times, they hide too little to be worth it.


class ScatterLabelsBlock(Block):
    SCATTER_NUMBER_BITS: Define = NUMBER_BITS
    scatter_labels: Annotated[Float, Array(64, indexed=True)]  # By the high bits of an object's number.


class ScatteredObjects(Feature):
    """The ones that are near enough to draw. The ground's material holds the rest, as a canopy."""

    @staticmethod
    def is_in(scene: Scene) -> bool:
        return bool(scene.drawn_scatter)

    def __init__(self, frame: FrameState) -> None:
        super().__init__(frame)
        self._atlas = frame.resources.get(TileAtlas, frame.scene.terrain)
        self._scatters, view = SceneScatters(frame.scene, frame.resources, self._atlas), frame.view
        # In an orthographic view, a reach above 1 is drawn everywhere.
        self._reaches_m = {
            each: last_pixel_m(each.scatter) * view.pixels_per_m / crowding(view) for each in self._scatters
        }
        self._in_reach = [
            each
            for each, reach_m in self._reaches_m.items()
            if frame.settings.shows_objects and reach_m > self._least_distance_m
        ]
        frame.gbuffer.needs_surface |= bool(self._in_reach)
        self._shown: dict[Placer, Objects] = {}

    def draw_geometry(self) -> None:
        """The objects are found only now, while the driver is busy with the ground."""
        frame = self.frame
        found = {each: self._objects(each) for each in self._in_reach}
        self._shown = {each: objects for each, objects in found.items() if len(objects.places)}
        self._casters = self._find_casters()
        self._atlas.add_block(frame.blocks)
        if self._shown:
            frame.gbuffer.kinds.add(Kind.SCATTER)
        if any(each.scatter.traits.is_foliage for each in self._shown):
            frame.blocks.add(SilhouetteBlock(AMONG_PLANTS=True))
        if profile().CULL_HIDDEN and not frame.view.orthographic:
            self._draw_unless_hidden()
        else:
            self._draw(self._shown)

    def _draw_unless_hidden(self) -> None:
        """Among trees, draw the large objects first, and then only those that are still in sight."""
        view, shown = self.frame.view, self._shown
        areas = {each: picture_shares(shown[each], each.scatter.traits, view) for each in shown}
        is_large = {each: areas[each] > _OCCLUDER_SHARE for each in shown}
        if sum(areas[each][is_large[each]].sum() for each in shown) < _LEAST_OVERDRAW:
            self._draw(shown)
            return
        self._draw({each: shown[each].take(np.flatnonzero(is_large[each])) for each in shown})
        boxes = {each: shown[each].boxes(each.scatter.traits) for each in shown}
        # An impostor is tested at one depth, and its pixels store their own, up to half its size nearer.
        margin_m = max(each.scatter.size_m for each in shown) / 2
        drawn = DrawnDepths(view, self.frame.gbuffer.read_depth(), margin_m)
        is_left = {each: ~(is_large[each] | drawn.hides(boxes[each])) for each in shown}
        self._draw({each: shown[each].take(np.flatnonzero(is_left[each])) for each in shown})

    def _draw(self, chosen: dict[Placer, Objects]) -> None:
        frame, numbers = self.frame, bool(self.frame.settings.outputs)
        for placer, objects in chosen.items():
            if len(objects.places):
                self._scatters.drawer(placer.scatter).draw(
                    frame.gbuffer.object_geometry(numbers=numbers),
                    frame.view,
                    objects,
                    frame.blocks,
                    reach_m=self._reaches_m[placer],
                    numbers=numbers,
                    counter=frame.triangles,
                )

    def prepare_lighting(self) -> None:
        self._draw_shadows()
        frame = self.frame
        if self._shown and frame.settings.is_last:
            release_scenes(target(frame.gbuffer.picture))
            frame.resources.discard(KindDrawer)

    def _draw_shadows(self) -> None:
        frame, scene, view = self.frame, self.frame.scene, self.frame.view
        if not self._casters:
            return
        cascades = frame.resources.get(Cascades, 1 if view.orthographic else CASCADES, cascade_side(view))
        if view.orthographic:
            frame.blocks.add(cascades.around_objects(self._scatters, self._casters, view, scene.sun))
        else:
            reaches_m = {
                each: reach_m for each, reach_m in self._reaches_m.items() if each.scatter.traits.casts_shadow
            }
            frame.blocks.add(cascades.around_view(self._scatters, reaches_m, view, scene.sun))
        self._atlas.add_block(frame.blocks)

    def _find_casters(self) -> dict[Placer, Objects]:
        """Objects whose shadows may show. For a perspective view, any one that is in the picture will do."""
        sun = self.frame.scene.sun
        if not (self.frame.scene.casts_shadows and self.frame.settings.reads_shadows):
            return {}
        casting = [each for each in self._in_reach if each.scatter.traits.casts_shadow]
        shown = {each: self._shown[each] for each in casting if each in self._shown}
        if shown and not self.frame.view.orthographic:
            return shown
        found = {each: self._objects(each, longest_shadow_m(each.scatter, sun)) for each in casting}
        return {each: objects for each, objects in found.items() if len(objects.places)}

    def shade(self) -> None:
        if self._shown:
            frame, labels = self.frame, [0, *(each.scatter.traits.label for each in self._scatters)]
            blocks = frame.blocks.plus(
                ScatterLabelsBlock(scatter_labels=np.resize(labels, 64)),
                frame.gbuffer.object_block(numbers=bool(frame.settings.outputs)),
            )
            frame.gbuffer.shade(Kind.SCATTER, "scatter/shade.frag", blocks)

    @property
    def _least_distance_m(self) -> float:
        return 1 if self.frame.view.orthographic else self.frame.nearest_ground_m

    def _objects(self, placer: Placer, shadow_m: np.ndarray = NO_SHADOW) -> Objects:
        """Those in view. Toward the end of its reach, one after another shrinks away."""
        view, reach_m, traits = self.frame.view, self._reaches_m[placer], placer.scatter.traits
        objects = self._scatters.objects_near(
            placer, view, view.eye, np.inf if view.orthographic else reach_m, shadow_m
        )
        scales = objects.records[:, SCALE]
        distances_m = 1 if view.orthographic else objects.distances_m()
        turns = objects.records[:, ANGLE] * 7.7
        random = turns - np.floor(turns)  # From 0 to 1, and fixed for each object. `% 1` is far slower.
        own_reaches_m = np.minimum(
            reach_m * (FIRST_TO_GO + (1 - FIRST_TO_GO) * random),
            scales * (traits.size_m * view.pixels_per_m / traits.least_px),
        )
        left = (1 - distances_m / own_reaches_m) / _SHRINKING
        kept = np.flatnonzero(left > 0.25)
        objects = objects.take(kept)
        objects.records[:, SCALE] *= np.minimum(left[kept], 1)
        return objects_in(objects, traits, view, shadow_m)
