"""A scene's scatters as a feature."""

from typing import Annotated

import numpy as np

from hexterra.gpu.blocks import Array, Block, Define, Float
from hexterra.rendering.feature import Feature, FrameState
from hexterra.rendering.gbuffer import Kind
from hexterra.rendering.materials.scatter_rules import FIRST_TO_GO, crowding, last_pixel_m
from hexterra.rendering.scatter.fields import Fields
from hexterra.rendering.scatter.placement import NUMBER_BITS, Objects, Placement
from hexterra.rendering.scatter.shadows import CASCADES, Cascades, cascade_side
from hexterra.rendering.terrain.tiles import TileAtlas
from hexterra.scene.scene import Scene

_SHRINKING = 0.12  # The share of its reach over which an object shrinks away.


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
        self._fields, view = Fields(frame.scene, frame.resources, self._atlas), frame.view
        # In an orthographic view, a reach above 1 is drawn everywhere.
        self._reaches_m = {
            each: last_pixel_m(each.scatter) * view.pixels_per_m / crowding(view) for each in self._fields
        }
        found = {
            each: self._objects(each)
            for each, reach_m in self._reaches_m.items()
            if frame.settings.shows_objects and reach_m > self._least_distance_m
        }
        self._shown = {each: objects for each, objects in found.items() if len(objects.places)}
        if self._shown:
            frame.gbuffer.kinds.add(Kind.SCATTER)

    def draw_geometry(self) -> None:
        frame, numbers = self.frame, bool(self.frame.settings.outputs)
        for placement, objects in self._shown.items():
            with frame.triangles.counting():
                target = frame.gbuffer.object_geometry(numbers=numbers)
                self._fields.drawer(placement.scatter).draw(
                    target,
                    frame.view,
                    objects,
                    frame.blocks,
                    reach_m=self._reaches_m[placement],
                    numbers=numbers,
                )

    def prepare_lighting(self) -> None:
        frame, scene, view = self.frame, self.frame.scene, self.frame.view
        casters = [each for each in self._shown if each.scatter.traits.casts_shadow]
        if not (casters and scene.shadows and scene.sun.elevation > 0 and frame.settings.reads_shadows):
            return
        cascades = frame.resources.get(Cascades, 1 if view.orthographic else CASCADES, cascade_side(view))
        if view.orthographic:
            places = np.concatenate([self._shown[each].places for each in casters])
            frame.blocks.add(cascades.around_places(self._fields, casters, places, view, scene.sun))
        else:
            reaches_m = {
                each: reach_m for each, reach_m in self._reaches_m.items() if each.scatter.traits.casts_shadow
            }
            frame.blocks.add(cascades.around_view(self._fields, reaches_m, view, scene.sun))
        self._atlas.add_block(frame.blocks)

    def shade(self) -> None:
        if self._shown:
            frame, labels = self.frame, [0, *(each.scatter.traits.label for each in self._fields)]
            block = ScatterLabelsBlock(scatter_labels=np.resize(labels, 64))
            frame.gbuffer.shade(
                Kind.SCATTER,
                "scatter/shade.frag",
                frame.blocks.plus(block, frame.gbuffer.object_block(numbers=bool(frame.settings.outputs))),
            )

    @property
    def _least_distance_m(self) -> float:
        return 1 if self.frame.view.orthographic else self.frame.nearest_ground_m

    def _objects(self, placement: Placement) -> Objects:
        """Those in view. Toward the end of its reach, one after another shrinks away."""
        view, reach_m, traits = self.frame.view, self._reaches_m[placement], placement.scatter.traits
        objects = self._fields.objects_in(placement, view, view.eye, np.inf if view.orthographic else reach_m)
        offsets, scales = objects.places - view.eye, objects.records[:, 3]
        distances_m = 1 if view.orthographic else np.sqrt(np.einsum("ij,ij->i", offsets, offsets))
        turns = objects.records[:, 4] * 7.7 % 1  # Its angle serves as a random number.
        own_reaches_m = np.minimum(
            reach_m * (FIRST_TO_GO + (1 - FIRST_TO_GO) * turns),
            scales * (traits.size_m * view.pixels_per_m / traits.least_px),
        )
        left = (1 - distances_m / own_reaches_m) / _SHRINKING
        scales *= np.minimum(left, 1)
        return objects.take(np.flatnonzero(left > 0.25))
