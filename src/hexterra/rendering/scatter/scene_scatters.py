"""A scene's scatters on its ground: where their objects stand, and how to draw them."""

from collections.abc import Iterator
from functools import cached_property, partial

import numpy as np

from hexterra.rendering.displacement.amplitudes import Displacement, stone_blocks
from hexterra.rendering.displacement.points import GroundSampler
from hexterra.rendering.resources import QUERY_RESOURCES, Resources
from hexterra.rendering.scatter.drawing import KindDrawer
from hexterra.rendering.scatter.placement import GROUND_SHADER, NO_OBJECTS, Objects, Placer
from hexterra.rendering.scatter.tiles import NO_SHADOW, tiles_in
from hexterra.rendering.terrain.tiles import QUERY_TILES, TileAtlas
from hexterra.rendering.view import View
from hexterra.scene.scatter import Scatter
from hexterra.scene.scene import Scene

_SMALL_M = 2  # The materials' height maps are too low to matter under an object taller than this.


class SceneScatters:
    """Lasts for one frame or one query. Whatever is costly is kept in the `resources`."""

    def __init__(self, scene: Scene, resources: Resources, atlas: TileAtlas) -> None:
        self._scene, self._resources, self._atlas = scene, resources, atlas
        self._displacement = Displacement.of(scene)
        salts = [(each.traits.label, each.seed) for each in scene.drawn_scatter]
        twins = [salts[:number].count(salt) for number, salt in enumerate(salts)]
        self._placers = [
            resources.get(Placer, scene.terrain, each, number, twins[number], scene.scenery_seed)
            for number, each in enumerate(scene.drawn_scatter)
        ]

    @classmethod
    def for_query(cls, scene: Scene) -> "SceneScatters":
        """For use outside any frame, on the context's thread."""
        QUERY_RESOURCES.next_frame()
        return cls(scene, QUERY_RESOURCES, QUERY_RESOURCES.get(TileAtlas, scene.terrain, QUERY_TILES))

    def __iter__(self) -> Iterator[Placer]:
        return iter(self._placers)

    def drawer(self, scatter: Scatter) -> KindDrawer:
        """Scatters of one kind share it."""
        return self._resources.get(KindDrawer, scatter.shape or str(scatter.kind), scatter.traits)

    def objects_near(
        self, placer: Placer, view: View, centre: np.ndarray, reach_m: float, shadow_m: np.ndarray = NO_SHADOW
    ) -> Objects:
        """Those of the tiles that `tiles_in` finds. Their eye is the view's."""
        displacement_m = self._displacement.limits_m[1] if self._displacement else 0
        tiles = tiles_in(placer, view, centre, reach_m, displacement_m, shadow_m)
        if not tiles.size:
            return NO_OBJECTS
        objects = self.objects(placer, tiles)
        objects.set_eye(view.eye)
        return objects

    def objects(self, placer: Placer, tiles: np.ndarray) -> Objects:
        """Those of (2, N) columns and rows of tiles."""
        return placer.objects(tiles, self.content, partial(self._sample, placer))

    def objects_at(self, placer: Placer, cells: np.ndarray) -> Objects:
        """Those of (2, N) columns and rows of candidates."""
        return placer.objects_at(cells, partial(self._sample, placer))

    @property
    def content(self) -> tuple[object, ...]:
        """Changes whenever the ground that the objects stand on does."""
        return self._ground.content

    @cached_property
    def _ground(self) -> GroundSampler:
        return GroundSampler.of(self._scene, self._resources, self._atlas)

    def _sample(self, placer: Placer, fragment: str, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        is_small = placer.scatter.traits.top_m * placer.scatter.scale[0] < _SMALL_M
        stones = []
        if self._displacement and is_small and fragment == GROUND_SHADER:
            stones = stone_blocks(self._displacement, self._resources)
        return self._ground.sample(fragment, x, y, placer.rules, *stones)
