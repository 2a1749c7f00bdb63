"""Paint the lines and points of vectors, and the track, over the finished picture.

They are drawn as geometry, so they are as wide on screen at every distance and on every slope.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import chain, islice

import numpy as np

from hexterra.files.spooled_list import SpooledList
from hexterra.gpu.blocks import Block, Define, Float, glsl_enum
from hexterra.gpu.drawing import draw_strips
from hexterra.gpu.fences import flush
from hexterra.gpu.llvmpipe import drain
from hexterra.gpu.textures import Target, Texture, blank_texture, clear, copy, depth_buffer, target
from hexterra.rendering.feature import Feature
from hexterra.rendering.gbuffer import Kind
from hexterra.rendering.post.tone_mapping import PictureBlock
from hexterra.rendering.resources import Resources
from hexterra.rendering.surface_key import STEP_CELLS, SurfaceKey
from hexterra.rendering.view import View
from hexterra.scene.colormaps import rgba
from hexterra.scene.scene import Scene
from hexterra.scene.vector import Vector
from hexterra.terrain.overlay.draping import DrapedLines
from hexterra.terrain.overlay.features import LINES, POINTS, POLYGONS
from hexterra.terrain.overlay.lines import clipped_lines

_SEGMENT = np.dtype([("segment_start", "f4", 4), ("segment_end", "f4", 4), ("segment_color", "f4", 4)])
_STILL_ERROR_PX, _FLIGHT_ERROR_PX = 0.3, 0.8  # How far a line may move as its points are thinned out.
_BATCH_SEGMENTS = 50_000  # About how many may wait to be rasterised.


@glsl_enum
class Rim(IntEnum):
    """What sets a stroke off from the ground."""

    NONE = 0
    DARK = 1
    WHITE = 2  # With a dark one outside it.


class LineBlock(Block):
    LINE_AMONG_TREES: Define
    line_bias_m: Float  # The most that the ground may stand above a straight segment.
    line_through_trees_m: Float  # How far behind a scattered object a line still shows.


@dataclass(frozen=True, slots=True)
class Strokes:
    """Lines in one style. A point is a line of no length.

    Attributes:
        colors: (lines, 4) sRGB and opacity, from 0 to 1.
        radius: Half the width, in pixels of a small picture.
        end_m: How far along them to draw.
    """

    draped: DrapedLines
    colors: np.ndarray
    radius: float
    rim: Rim = Rim.NONE
    end_m: float = np.inf


class GroundLines(Feature):
    @staticmethod
    def is_in(scene: Scene) -> bool:
        return scene.track is not None or any(isinstance(each, Vector) for each in scene.overlays)

    _batches: Iterator[np.ndarray] | None = None

    def shade(self) -> None:
        """In a flight, find the first segments now, while the driver is busy with shading."""
        if self.frame.settings.is_flight and self.frame.settings.supersample == 1:
            flush()
            batches = self._segment_batches()
            self._batches = chain(list(islice(batches, 1)), batches)

    def draw_overlay(self, picture: Texture) -> Texture:
        frame, scene, painted = self.frame, self.frame.scene, picture
        lines = LineBlock(
            LINE_AMONG_TREES=Kind.SCATTER in frame.gbuffer.kinds,
            line_bias_m=STEP_CELLS * max(scene.terrain.cell_size),
            line_through_trees_m=4 * scene.tallest_scatter_m,
        )
        blocks = frame.blocks.plus(lines, PictureBlock(picture=picture))
        for segments in self._batches or self._segment_batches():
            if painted is picture:
                painted, canvas, depth_test = frame.resources.get(_canvas, frame.view.size)
                clear(depth_test)
                copy(picture, painted)
            drain()
            draw_strips(canvas, ("post/line.vert", "post/line.frag"), blocks, segments, depth_test="<=")
            flush()
        return painted

    def _segment_batches(self) -> Iterator[np.ndarray]:
        frame, parts = self.frame, []
        error_px = _FLIGHT_ERROR_PX if frame.settings.is_flight else _STILL_ERROR_PX
        for strokes in scene_strokes(frame.scene, frame.resources):
            parts.append(_segments(strokes, frame.view, frame.settings.line_scale, error_px))
            if sum(map(len, parts)) >= _BATCH_SEGMENTS:
                yield np.concatenate(parts)
                parts = []
        if any(map(len, parts)):
            yield np.concatenate(parts)


def scene_strokes(scene: Scene, resources: Resources) -> Iterator[Strokes]:
    """From the lowest up."""
    surface = SurfaceKey.of(scene)
    for vector in scene.overlays:
        if isinstance(vector, Vector) and vector.width > 0:
            yield from resources.get(_spooled_strokes, vector, surface)
    if (track := scene.track) is None or track.width == 0:
        return
    color = np.array([[*track.color, 255]]) / 255
    if draped := resources.get(_draped_track, SurfaceKey.of(scene, *map(id, track.lines))):
        colors = np.broadcast_to(color, (draped.lines.max(initial=0) + 1, 4))
        end_m = np.inf if track.walked == 1 else track.walked * draped.along_m.max(initial=0)
        yield Strokes(draped, colors, track.width / 2, Rim.DARK, end_m)
    if track.marker is not None:
        marker = surface.drape(np.array([track.marker] * 2), np.zeros(2, int))
        yield Strokes(marker, color, 1.5 * track.width + 2, Rim.WHITE)


def _draped_track(surface: SurfaceKey) -> DrapedLines | None:
    lines = clipped_lines(surface.scene.track.lines, surface.scene.terrain)
    numbers = np.repeat(np.arange(len(lines)), list(map(len, lines)))
    return surface.drape(np.concatenate(lines), numbers, surface.scene.track.length_m) if lines else None


def _spooled_strokes(vector: Vector, surface: SurfaceKey) -> SpooledList[Strokes]:
    return SpooledList(_vector_strokes(vector, surface))


def _vector_strokes(vector: Vector, surface: SurfaceKey) -> Iterator[Strokes]:
    """A column colours lines and points. Outlines keep the one colour, since it colours their fill."""
    terrain = surface.scene.terrain
    features, half_m = vector.on(terrain), np.divide(terrain.size, 2)
    by_feature = vector.feature_colors(terrain, vector.color)
    for dimension in (POLYGONS, LINES, POINTS):
        style = (1.3 * vector.width + 2, Rim.WHITE) if dimension == POINTS else (vector.width / 2, Rim.NONE)
        for parts, owners in features.part_batches(dimension):
            colors = (
                np.tile(rgba(vector.color), (len(parts), 1)) if dimension == POLYGONS else by_feature[owners]
            )
            shown, colors = parts[colors[:, 3] > 0], colors[colors[:, 3] > 0] / 255
            if dimension != POLYGONS or not (vector.fill or vector.column):
                colors[:, 3] *= vector.opacity
            places, lines, numbers = _line_places(shown, dimension, half_m)
            if len(places):
                yield Strokes(surface.drape(places, lines, features.length_m), colors[numbers], *style)


def _line_places(
    parts: np.ndarray, dimension: int, half_m: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The places of points, lines or outlines on the terrain, the line of each, and each line's part."""
    import shapely

    if dimension == POINTS:
        numbers = np.arange(len(parts))
        return shapely.get_coordinates(parts).repeat(2, axis=0), numbers.repeat(2), numbers
    lines = shapely.boundary(parts) if dimension == POLYGONS else parts
    is_cut = (np.abs(shapely.bounds(lines)) > np.tile(half_m, 2)).any(axis=1)
    lines[is_cut] = shapely.clip_by_rect(lines[is_cut], *-half_m, *half_m)
    lines, owners = shapely.get_parts(lines, return_index=True)
    return *shapely.get_coordinates(lines, return_index=True), owners


def _segments(strokes: Strokes, view: View, scale: float, error_px: float) -> np.ndarray:
    """`_SEGMENT` records, with as few points as keep the lines in place. Their ends are from the eye."""
    draped, radius = strokes.draped, strokes.radius * scale
    is_kept = draped.needed(None if view.orthographic else view.eye, error_px * float(view.pixel_m(1.0)))
    last = np.searchsorted(draped.along_m, strokes.end_m)
    if is_cut := last < len(is_kept):
        is_kept[max(last - 1, 0) : last + 1], is_kept[last + 1 :] = True, False
    starts, ends = draped.segments(is_kept)
    first, second = (draped.points.take(each, axis=1) - view.eye[:, None] for each in (starts, ends))
    if is_cut and last in ends[-1:]:
        # The last point moves back along its segment, to the very place reached.
        share = np.interp(strokes.end_m, draped.along_m[last - 1 : last + 1], (0, 1))
        second[:, -1] += (1 - share) * (first[:, -1] - second[:, -1])

    margins_m = (radius + 2) * view.pixel_m(np.linalg.norm(first, axis=0))
    is_seen = view.sees(np.vstack([(first + second) / 2, np.abs(second - first) / 2 + margins_m]))
    records = np.empty((is_seen.sum(), 12), np.float32)
    records[:, 0:3], records[:, 3] = first.T[is_seen], radius
    records[:, 4:7], records[:, 7] = second.T[is_seen], strokes.rim
    records[:, 8:] = strokes.colors[draped.lines[starts[is_seen]]]
    return records.view(_SEGMENT)[:, 0]


def _canvas(size: tuple[int, int]) -> tuple[Texture, Target, Target]:
    """A picture, a target that draws into it, and that target's depth test alone."""
    texture, depth = blank_texture(size, 4, "uint8"), depth_buffer(size)
    return texture, target(texture, depth=depth), target(depth=depth)
