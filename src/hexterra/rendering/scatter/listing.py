"""All the objects of one scatter, a batch at a time, outside any frame."""

from collections.abc import Iterator
from functools import cached_property, partial

import numpy as np

from hexterra.files.progress import counted
from hexterra.gpu.device import run
from hexterra.rendering.scatter.placement import Objects, Placer
from hexterra.rendering.scatter.scene_scatters import SceneScatters
from hexterra.rendering.scatter.tiles import tiles_in
from hexterra.rendering.view import View
from hexterra.scene.camera import Camera
from hexterra.scene.scene import Scene
from hexterra.terrain.grids import spans

_BATCH_TILES = 256


class ScatterListing:
    """Lists `scene.drawn_scatter[index]`.

    Attributes:
        places_to_try: How many would stand if all the ground suited them. Time grows with this.
    """

    def __init__(self, scene: Scene, index: int) -> None:
        self._scene = scene
        self._placer: Placer = run(lambda: list(SceneScatters.for_query(scene))[index])
        self._tiles_across = np.ceil(np.divide(scene.terrain.size, self._placer.tile_m)).astype(int)
        self.places_to_try = self._placer.scatter.per_m2 * float(np.prod(scene.terrain.size))

    @cached_property
    def estimated_count(self) -> float:
        """From one batch of tiles, chosen at random. It is exact if there are no more than that."""
        total = int(self._tiles_across.prod())
        sample = np.sort(np.random.default_rng(0).choice(total, min(total, _BATCH_TILES), replace=False))
        tiles = np.array(np.unravel_index(sample, self._tiles_across))
        return len(run(partial(self._objects, tiles)).places) * total / len(sample)

    def batches(self) -> Iterator[Objects]:
        """Every object once. Tiles outside the scatter's range of height are passed over."""
        terrain = self._scene.terrain
        low, high = terrain.height_range
        above = Camera((0, 0, 2 * high - low + 2000), (0, 0, low), ortho_height=1.1 * max(terrain.size))
        view = View.of(above, (1, 1))
        tiles = tiles_in(self._placer, view, view.eye, np.inf, 0)
        batches = list(spans(tiles.shape[1], _BATCH_TILES))
        with counted("Listing the objects", batches, len(batches)) as each:
            for start, stop in each:
                yield run(partial(self._objects, tiles[:, start:stop]))

    def _objects(self, tiles: np.ndarray) -> Objects:
        return SceneScatters.for_query(self._scene).objects(self._placer, tiles)
