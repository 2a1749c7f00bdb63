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

_BATCH_TILES, _BATCH_CANDIDATES = 256, 2**17


class ScatterListing:
    """Lists `scene.drawn_scatter[index]`.

    Attributes:
        places_to_try: How many would stand if all the ground suited them. Time grows with this.
    """

    def __init__(self, scene: Scene, index: int) -> None:
        self._scene = scene
        self._placer: Placer = run(lambda: list(SceneScatters.for_query(scene))[index])
        self._candidates = int(self._placer.candidates_across.prod())
        self.places_to_try = self._placer.scatter.per_m2 * float(np.prod(scene.terrain.size))

    @cached_property
    def estimated_count(self) -> float:
        """From one batch of candidates, chosen at random. It is exact if there are no more than that."""
        share = min(_BATCH_CANDIDATES / self._candidates, 1)
        return len(self._some(0, self._candidates, share).places) / share

    def batches(self, share: float) -> Iterator[Objects]:
        """A random share of the objects, which is the same on every run. Time grows with the share."""
        if share == 1:
            yield from self._all()
            return
        batches = list(spans(self._candidates, int(_BATCH_CANDIDATES / share)))
        with counted("Listing the objects", batches, len(batches)) as each:
            for start, stop in each:
                yield self._some(start, stop, share)

    def _some(self, start: int, stop: int, share: float) -> Objects:
        """Tries a share of the candidates in this range, which counts along the rows."""
        chosen = np.random.default_rng(start).choice(
            stop - start, round(share * (stop - start)), replace=False
        )
        cells = np.array(np.divmod(start + np.sort(chosen), self._placer.candidates_across[0])[::-1])
        return run(lambda: SceneScatters.for_query(self._scene).objects_at(self._placer, cells))

    def _all(self) -> Iterator[Objects]:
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
