"""A scene that changes with time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from hexterra.cameras.paths.shots import Shot
from hexterra.errors import InputError
from hexterra.export.batch.job import Job
from hexterra.loading.sources import as_scene
from hexterra.scene.color_scale import ColorOptions, ColorScale, distinct_scales
from hexterra.scene.scene import Scene

_SAMPLES = 5  # The scenes, from the first to the last, that decide the colour ranges.


class ChangingScene:
    """A user's function from seconds to a `Scene`, with the keywords that apply to each of those."""

    def __init__(self, function: Callable[[float], Scene], options: dict[str, Any]) -> None:
        self._function, self._options = function, options
        self.first = self._at(0.0)

    def _at(self, seconds: float) -> Scene:
        if not isinstance(scene := self._function(seconds), Scene):
            raise InputError(f"The function gave a {type(scene).__name__} at {seconds:g} s; return a Scene.")
        return as_scene(scene, **self._options)

    def results(self, job: Job, shots: Sequence[Shot], fps: float) -> Iterator[Any]:
        """Draw each shot of the scene at its time. `job` holds the first scene, as the flight arranged it."""
        frames = np.unique(np.linspace(0, len(shots) - 1, _SAMPLES).round())
        samples = [self.first, *(self._at(number / fps) for number in frames[1:].tolist())]
        heights = [each.height_scale for each in samples if each.height_scale]
        scales = _shared_scales(samples, heights[0] if heights else None)
        arranged: dict[str, Any] = {"block": job.scene.block, "curvature": job.scene.curvature}
        if heights:
            arranged["color_range"] = min(each.low for each in heights), max(each.high for each in heights)
        del samples
        # An overlay that does not change stays the same object, so the renderer keeps what it made of it.
        fixed: Any = lru_cache(len(scales) + 1)(ColorOptions.with_scale)

        with job.renderer() as renderer:
            for number, shot in enumerate(shots):
                scene = self._at(number / fps) if number else self.first
                overlays = [
                    fixed(each, scales[place]) if place in scales else each
                    for each, place in zip(scene.overlays, _places(scene), strict=True)
                ]
                own_sun = replace(shot, sun=scene.sun) if shot.sun == job.scene.sun else shot
                yield replace(job, scene=replace(scene, overlays=overlays, **arranged)).result(
                    renderer, own_sun
                )


def _places(scene: Scene) -> list[tuple[Any, ...]]:
    """What tells an overlay from the others through time: its number, its class and its column."""
    return [(number, type(each), getattr(each, "column", None)) for number, each in enumerate(scene.overlays)]


def _shared_scales(scenes: Sequence[Scene], heights: ColorScale | None) -> dict[tuple[Any, ...], ColorScale]:
    """Default colours are settled here too, so that they do not change as other overlays come and go."""
    by_place: dict[tuple[Any, ...], list[Any]] = {}
    for scene in scenes:
        for overlay, place in zip(scene.overlays, _places(scene), strict=True):
            if isinstance(overlay, ColorOptions) and overlay.color_scale(scene.terrain):
                by_place.setdefault(place, []).append((overlay, scene.terrain))
    own = {place: (placed[0][0], ColorOptions.shared_scale(placed)) for place, placed in by_place.items()}
    drawn = distinct_scales(list(own.values()), heights)
    return {place: replace(drawn[scale], is_default=False) for place, (_, scale) in own.items()}
