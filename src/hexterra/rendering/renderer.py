"""Draws scenes."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from types import TracebackType
from typing import Any, Self

import numpy as np

from hexterra.cameras.overview import overview_camera
from hexterra.cameras.views import DEFAULT_SIZE, check_size
from hexterra.errors import InputError, check_choice, check_flags, check_integer
from hexterra.gpu.device import device, run
from hexterra.rendering.annotation import is_annotated
from hexterra.rendering.frame import Frame
from hexterra.rendering.pipeline import Arrays, draw_maps, draw_picture
from hexterra.rendering.post.lens import lens_parts
from hexterra.rendering.resources import QUERY_RESOURCES, Resources
from hexterra.rendering.settings import BAND_MODES, SHOW_MODES, Cache, Settings, Show
from hexterra.rendering.view import View
from hexterra.scene.camera import Camera
from hexterra.scene.lod import TWO_PIXELS, Lod
from hexterra.scene.scene import Scene
from hexterra.terrain.grids import spans

_PART_SAMPLES = 4096  # A picture with more samples along a side is drawn in parts.
_MAP_SAMPLES = 4096 * 2160  # So is a map with more in all, since each part of it needs only its own tiles.
_STEP_SAMPLES = 640
_MARGIN = 8  # Pixels by which parts overlap, for filters that look at neighbours.

_Draw = Callable[[Scene, View, Settings, Resources], tuple[Arrays, int]]


def check_quality(lod: Lod, supersample: int) -> tuple[Lod, int]:
    """Return these two if a `Renderer` can take them."""
    if not isinstance(lod, Lod):
        raise InputError(f"lod is {lod!r}; give an ErrorLod or a DistanceLod.")
    return lod, check_integer("supersample", supersample, 1, 4)


class Renderer:
    """Draws pictures of one size, and keeps the last scene on the GPU. Any thread may use it.

    Args:
        size: Width and height in pixels.
        lod: The rule that decides where triangles go.
        supersample: Samples along each side of a pixel, from 1 to 4.
        cache: Without a GPU, keep the lit ground from one frame to the next. "unlit" keeps only its material,
            which is quicker if the sun moves in every frame. False is quicker for unrelated views, and
            has finer clouds and reflections.
    """

    _is_video = False

    def __init__(
        self,
        size: tuple[int, int] = DEFAULT_SIZE,
        lod: Lod = TWO_PIXELS,
        supersample: int = 1,
        *,
        cache: Cache = True,
    ) -> None:
        self.configure(size, lod, supersample)
        if not (isinstance(cache, str) and cache == "unlit"):
            check_flags(cache=cache)
        self.cache = cache
        self.device = device().name
        self._resources: Resources | None = Resources()

    def configure(self, size: tuple[int, int], lod: Lod, supersample: int) -> None:
        """Change these for the frames to come. The scene stays on the GPU."""
        self.size, (self.lod, self.supersample) = check_size(size), check_quality(lod, supersample)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self.close()

    def close(self) -> None:
        """Free what the renderer holds on the GPU."""
        run(partial(setattr, self, "_resources", None))
        run(QUERY_RESOURCES.clear)

    def render(
        self,
        scene: Scene,
        camera: Camera | None = None,
        *,
        show: str = "shaded",
        outputs: Iterable[str] = (),
        transparent: bool = False,
        lod_camera: Camera | None = None,
        legend: bool = False,
    ) -> Frame:
        """Draw one frame.

        Args:
            camera: With none, the whole terrain is framed.
            show: `shaded`, or one of its inputs: albedo, layers, normals, hex, wireframe, lod, shadow,
                hillshade or occlusion.
            outputs: Which of `normal`, `layer`, `instance` and `linear` the frame should hold.
            transparent: Leave the sky out, and give the frame an `alpha`.
            lod_camera: Draw the ground's patches that this camera would choose, to inspect them.
            legend: Explain a figure, with colour bars, notes, a north arrow and a scale bar.
        """
        if not isinstance(scene, Scene):
            raise InputError(f"The scene is a {type(scene).__name__}; give a Scene, such as Scene(terrain).")
        if camera is None:
            scene, camera = scene.flat_by_default(), overview_camera(scene, self.size[0] / self.size[1])
        if not isinstance(camera, Camera):
            raise InputError(f"The camera is {camera!r}; give a Camera, or None to frame the terrain.")
        inputs = scene.files
        is_band = isinstance(show, str) and show in BAND_MODES and View.of(camera, self.size).is_map
        if is_band:
            scene = _without_markings(scene)
        names = outputs if np.iterable(outputs) and not isinstance(outputs, str) else [outputs]
        wanted = tuple(
            check_choice("An output", name, ("normal", "layer", "instance", "linear")) for name in names
        )
        if not isinstance(lod_camera, Camera | None):
            raise InputError(f"lod_camera is {lod_camera!r}; give a Camera, or None.")
        check_flags(transparent=transparent, legend=legend)
        settings = self._settings(scene, show, lod_camera, outputs=wanted, transparent=transparent)
        arrays, triangles = self._draw(draw_picture, scene, camera, settings)
        place = scene.terrain.georeference
        arrays["draw_linear"] = partial(_linear_light, scene, camera, self.size, settings)
        arrays |= {"camera": camera, "georeference": place, "inputs": inputs, "scene": scene}
        return self._annotated(Frame(triangles=triangles, is_band=is_band, **arrays), show, legend)

    def render_maps(self, scene: Scene, camera: Camera, shows: tuple[Show, ...]) -> dict[Show, np.ndarray]:
        """Several of the ground's inputs to shading from one geometry pass, as uint8 RGBA; 0 for the sky."""
        maps, _ = self._draw(
            draw_maps, scene, camera, Settings(self.lod, transparent=True, shows=shows, objects=False)
        )
        return {show: maps[show.name] for show in shows}

    def paint(
        self, color: np.ndarray, scene: Scene, camera: Camera, show: str, lod_camera: Camera | None
    ) -> Iterator[None]:
        """Fill `color` with a frame's colours, a small part at each step, so that it can be given up."""
        settings = self._settings(scene, show, lod_camera)
        depth = np.empty(color.shape[:2], np.float32)
        for place, arrays, _ in self._parts(draw_picture, scene, camera, settings, _STEP_SAMPLES):
            color[place], depth[place] = arrays["color"], arrays["depth"]
            yield
        color[:] = self._annotated(Frame(color, depth, 0, camera=camera, scene=scene), show, False).color

    def _annotated(self, frame: Frame, show: str, legend: bool) -> Frame:
        assert frame.scene and self._resources
        if not is_annotated(frame.scene, show, legend):
            return frame
        from hexterra.rendering.annotation.annotate import annotate

        fade = self._is_video or bool(self.cache)  # Labels must not flicker from one frame to the next.
        return run(partial(annotate, frame, self._resources, with_legend=legend, fade=fade))

    def _settings(
        self,
        scene: Scene,
        show: str,
        lod_camera: Camera | None,
        outputs: tuple[str, ...] = (),
        transparent: bool = False,
    ) -> Settings:
        shows = (Show[check_choice("show", show, SHOW_MODES).upper()],)
        lod_view = None if lod_camera is None else View.of(lod_camera, self.size, scene)
        data, linear = tuple(name for name in outputs if name != "linear"), "linear" in outputs
        line_scale = max(max(self.size) / DEFAULT_SIZE[0], 1)
        return Settings(
            self.lod, self.supersample, data, transparent, shows, lod_view, self.cache, linear, line_scale
        )

    def _draw_view(self, draw: _Draw, scene: Scene, view: View, settings: Settings) -> tuple[Arrays, int]:
        if self._resources is None:
            raise InputError("This renderer is closed; make a new one.")
        return run(partial(draw, scene, view, settings, self._resources))

    def _draw(self, draw: _Draw, scene: Scene, camera: Camera, settings: Settings) -> tuple[Arrays, int]:
        view = View.of(camera, self.size, scene)
        is_large_map = view.is_map and math.prod(self.size) * settings.supersample**2 > _MAP_SAMPLES
        if max(self.size) * settings.supersample <= _PART_SAMPLES and not (camera.lens_model or is_large_map):
            return self._draw_view(draw, scene, view, settings)
        whole: Arrays = {}
        triangles = 0
        for place, arrays, drawn in self._parts(draw, scene, camera, settings, _PART_SAMPLES // 2):
            triangles += drawn
            for name, values in arrays.items():
                if name not in whole:
                    whole[name] = np.empty((*self.size[::-1], *values.shape[2:]), values.dtype)
                whole[name][place] = values
        return whole, triangles

    def _parts(
        self, draw: _Draw, scene: Scene, camera: Camera, settings: Settings, side_samples: int
    ) -> Iterator[tuple[tuple[slice, slice], Arrays, int]]:
        """Each part's rows and columns, its arrays and its triangles."""
        view, settings = View.of(camera, self.size, scene), replace(settings, cache=False, is_last=False)
        if view.lens:
            # Resampling needs more samples than pixels, and they stand in for some of the supersampling.
            density, inner = (
                (1.5, 1) if settings.supersample == 1 else (2, math.ceil(settings.supersample / 2))
            )
            settings = replace(settings, line_scale=settings.line_scale * density)
            for lens_part, pinhole in lens_parts(view, density, side_samples // inner):
                arrays, drawn = self._draw_view(draw, scene, pinhole, replace(settings, supersample=inner))
                yield lens_part.place, lens_part.resample(arrays), drawn
            return
        counts = [math.ceil(side / (side_samples // settings.supersample)) for side in view.size]
        width, height = (math.ceil(side / count) for side, count in zip(view.size, counts, strict=True))
        for top, bottom in spans(view.size[1], height):
            for left, right in spans(view.size[0], width):
                part = view.crop((left - _MARGIN, top - _MARGIN), (width + 2 * _MARGIN, height + 2 * _MARGIN))
                arrays, drawn = self._draw_view(draw, scene, part, settings)
                inside = np.s_[_MARGIN : _MARGIN + bottom - top, _MARGIN : _MARGIN + right - left]
                yield np.s_[top:bottom, left:right], {name: arrays[name][inside] for name in arrays}, drawn


class VideoRenderer(Renderer):
    """For the frames of a video, even if its scene changes too much for a cache."""

    _is_video = True


class StillRenderer(Renderer):
    """For one picture, which no frame follows and no other view must agree with."""

    def _settings(self, *arguments: Any, **options: Any) -> Settings:
        settings = super()._settings(*arguments, **options)
        return replace(settings, is_last=True, upright_crowns=self.supersample > 1)


def _without_markings(scene: Scene) -> Scene:
    """The scene for a band that goes into a GIS, where a line or a crag would be read as a value."""
    if scene.overlays or scene.track:
        scene = replace(scene, overlays=(), track=None, water=scene.water if scene.water_surface else False)
    return replace(scene, detail=0) if scene.detail is None else scene


def _linear_light(scene: Scene, camera: Camera, size: tuple[int, int], settings: Settings) -> np.ndarray:
    """Draw a frame again, for its linear light."""
    with Renderer(size) as renderer:
        settings = replace(settings, outputs=(), cache=False, linear=True)
        return renderer._draw(draw_picture, scene, camera, settings)[0]["linear"]
