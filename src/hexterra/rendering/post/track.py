"""Paint a scene's track over the finished picture, as wide on screen at every distance."""

from dataclasses import dataclass, field

import numpy as np

from hexterra.cameras.paths.clearance import surface_z
from hexterra.gpu.blocks import Block, Float, Vec3
from hexterra.gpu.drawing import draw_strips
from hexterra.gpu.textures import Target, Texture, blank_texture, copy, depth_buffer, target
from hexterra.rendering.feature import Feature
from hexterra.rendering.post.tone_mapping import PictureBlock
from hexterra.rendering.view import View
from hexterra.scene.lod import tolerance_px
from hexterra.scene.planet import bent
from hexterra.scene.scene import Scene
from hexterra.terrain.overlay.lines import clipped_lines, distances_along, points_along

_SEGMENT = np.dtype([("segment_start", "f4", 4), ("segment_end", "f4", 4)])
_MOST_POINTS = 400_000  # Added to the track's own, to follow the ground between them.
_SEGMENT_PX = 3.0
_GUARD_PX = 200  # Segments are cut this far outside the picture.
_BIAS_CELLS = 0.25  # The most that the ground may stand above a straight segment.


class TrackBlock(Block):
    track_color: Vec3
    track_half_width: Float


@dataclass(frozen=True)
class _Route:
    """Equal for scenes that have the same lines on the same ground, wherever the marker is."""

    key: tuple[object, ...]
    scene: Scene = field(compare=False)


class TrackOverlay(Feature):
    @staticmethod
    def is_in(scene: Scene) -> bool:
        return scene.track is not None and scene.track.width > 0

    def draw_overlay(self, picture: Texture) -> Texture:
        frame, scene, track = self.frame, self.frame.scene, self.frame.scene.track
        route = _Route((scene.terrain, scene.water_surface, *map(id, track.lines)), scene)
        pairs = _pairs(frame.resources.get(_ground_points, route), frame.view)
        radii = np.full(len(pairs), track.width / 2)
        if track.marker is not None:
            marker = np.append(track.marker, surface_z(scene, np.array(track.marker)))
            pairs, radii = (
                np.append(pairs, [[marker, marker]], axis=0),
                np.append(radii, 1.5 * track.width + 2),
            )
        bias_m = _BIAS_CELLS * max(scene.terrain.cell_size)
        pairs_m = bent(pairs - frame.view.eye, frame.view.bend)
        segments = _on_screen(pairs_m, radii, frame.view, tolerance_px(frame.settings.lod), bias_m)
        if not len(segments):
            return picture

        painted, canvas = frame.resources.get(_canvas, frame.view.size)
        canvas.clear()
        copy(picture, painted)
        style = TrackBlock(track_color=np.divide(track.color, 255), track_half_width=track.width / 2)
        blocks = frame.blocks.plus(style, PictureBlock(picture=picture))
        draw_strips(canvas, ("post/track.vert", "post/track.frag"), blocks, segments, depth_test="<")
        return painted


def _canvas(size: tuple[int, int]) -> tuple[Texture, Target]:
    texture = blank_texture(size, 4, "uint8")
    return texture, target(texture, depth=depth_buffer(size))


def _ground_points(route: _Route) -> np.ndarray:
    """(N, 3) world points on the ground, four to a cell or more. z is NaN in holes and between lines."""
    scene = route.scene
    lines = clipped_lines(scene.track.lines, scene.terrain)
    marks = [distances_along(line) for line in lines]
    step_m = max(min(scene.terrain.cell_size) / 4, sum(along[-1] for along in marks) / _MOST_POINTS)
    parts = [np.empty((0, 2))]
    for line, along in zip(lines, marks, strict=True):
        parts += [
            points_along(line, along, np.union1d(along, np.arange(0, along[-1], step_m))),
            np.full((1, 2), np.nan),
        ]
    places = np.concatenate(parts)
    return np.column_stack([places, surface_z(scene, places)])


def _pairs(points: np.ndarray, view: View) -> np.ndarray:
    """(N, 2, 3) the ends of segments. Far off, only every 2ⁿ-th point is kept, so segments do not crawl."""
    steps_m = np.linalg.norm(np.diff(points, axis=0, prepend=np.nan), axis=1)
    wanted_m = _SEGMENT_PX * view.pixel_m(np.linalg.norm(points - view.eye, axis=1))
    along_m = np.nancumsum(steps_m)
    stride_m = 2 ** np.floor(np.log2(np.fmax(wanted_m, 1e-6)))
    is_kept = ~(along_m % stride_m >= steps_m) | np.isnan(np.roll(steps_m, -1))
    kept = points[is_kept]
    return np.stack([kept[:-1], kept[1:]], axis=1)


def _on_screen(
    pairs_m: np.ndarray, radii: np.ndarray, view: View, error_px: float, bias_m: float
) -> np.ndarray:
    """The `_SEGMENT` records of those (N, 2, 3) ends, given from the eye, that are in the picture."""
    # The drawn ground deviates from the true, so the line floats as far above it, and is drawn nearer.
    pixel_m = view.pixel_m(np.abs(pairs_m @ view.view_from_world[2]))
    ends = (pairs_m + (0.75 * error_px * pixel_m)[..., None] * (0, 0, 1)) @ view.view_from_world.T
    w = np.ones_like(ends[..., 2:]) if view.orthographic else ends[..., 2:]
    scaled_px = ends[..., :2] * view.focal + view.centre * w
    sides = [
        scaled_px + _GUARD_PX * w,
        (np.array(view.size) + _GUARD_PX) * w - scaled_px,
        ends[..., 2:] - view.near_m,
    ]
    first, second = np.concatenate(sides, axis=2).transpose(1, 0, 2)
    crossing = first / np.where(first == second, 1e-30, first - second)
    shares = np.column_stack(
        [np.where(first < 0, crossing, 0).max(1), np.where(second < 0, crossing, 1).min(1)]
    )
    seen = (np.maximum(first, second) >= 0).all(axis=1) & (shares[:, 0] <= shares[:, 1])
    ends = ends[seen, :1] + shares[seen, :, None] * np.diff(ends[seen], axis=1)

    depth_m = ends[..., 2]
    nearer_m = depth_m - 4 * (error_px + 1) * view.pixel_m(depth_m) - bias_m
    records = np.empty((len(ends), 2, 4), np.float32)
    records[..., :2] = ends[..., :2] * view.focal / (1 if view.orthographic else ends[..., 2:]) + view.centre
    records[..., 2] = -nearer_m if view.orthographic else 1 / np.maximum(nearer_m, depth_m / 2)
    records[..., 3] = radii[seen, None]
    return records.reshape(-1, 8).view(_SEGMENT)[:, 0]
