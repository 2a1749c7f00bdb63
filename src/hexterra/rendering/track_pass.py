"""Paint a scene's track over the finished picture, as wide on screen at every distance."""

from collections.abc import Sequence

import numpy as np

from hexterra.gpu.programs import program
from hexterra.gpu.textures import Target, blank_texture, copy, depth_buffer, target
from hexterra.rendering.targets import Targets
from hexterra.rendering.view import View
from hexterra.scene.clearance import surface_z
from hexterra.scene.lod import Lod, tolerance_px
from hexterra.scene.scene import Scene
from hexterra.scene.track import clipped_lines, distances_along, points_along

_STRETCH = np.dtype([("stretch_start", "f4", 4), ("stretch_end", "f4", 4)])
_MOST_POINTS = 400_000  # Added to the track's own, to follow the ground between them.
_STRETCH_PX = 3.0
_GUARD_PX = 200  # Stretches are cut this far outside the picture.
_SLACK_CELLS = 0.25  # The most that the ground may stand above a straight stretch.


class TrackPass:
    """Keeps the last track's points on the ground, and a picture to paint on."""

    def __init__(self) -> None:
        self._sources: Sequence[object] = ()
        self._size = (0, 0)

    def draw(self, picture: Target, targets: Targets, scene: Scene, view: View, lod: Lod) -> Target:
        """The picture with the track on it."""
        track = scene.track
        if track is None or not track.width:
            return picture
        sources = (scene.terrain, *track.lines)
        if list(map(id, sources)) != list(map(id, self._sources)):
            self._points, self._sources = _laid(track.lines, scene), sources
        pairs = _pairs(self._points, view)
        radii = np.full(len(pairs), track.width / 2)
        if track.marker is not None:
            marker = np.append(track.marker, surface_z(scene, np.array(track.marker)))
            pairs, radii = (
                np.append(pairs, [[marker, marker]], axis=0),
                np.append(radii, 1.5 * track.width + 2),
            )
        error_px = tolerance_px(lod)
        stretches = _on_screen(
            pairs - view.eye, radii, view, error_px, _SLACK_CELLS * max(scene.terrain.cell_size)
        )
        if not len(stretches):
            return picture

        if self._size != view.size:
            self._size, texture = view.size, blank_texture(view.size, 4, "uint8")
            self._painted, self._tested = target(texture), target(texture, depth=depth_buffer(view.size))
        self._tested.clear()
        copy(picture, self._painted)
        uniforms = {
            "depths": targets.depths,
            "picture": picture.color_attachments[0],
            "picture_size": view.size,
            "track_color": np.divide(track.color, 255),
            "half_width": track.width / 2,
        }
        paint = program("track.vert", "track.frag", ORTHOGRAPHIC=view.orthographic)
        paint.draw_quads(self._tested, uniforms, stretches, solid=True)
        return self._painted


def _laid(lines: Sequence[np.ndarray], scene: Scene) -> np.ndarray:
    """(N, 3) world points on the ground, four to a cell or more. z is NaN in holes and between lines."""
    lines = clipped_lines(lines, scene.terrain)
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
    """(N, 2, 3) the ends of stretches. Far off, only every 2ⁿ-th point is kept, so stretches do not crawl."""
    steps_m = np.linalg.norm(np.diff(points, axis=0, prepend=np.nan), axis=1)
    wanted_m = _STRETCH_PX * view.pixel_m(np.linalg.norm(points - view.eye, axis=1))
    along_m = np.nancumsum(steps_m)
    stride_m = 2 ** np.floor(np.log2(np.fmax(wanted_m, 1e-6)))
    is_kept = ~(along_m % stride_m >= steps_m) | np.isnan(np.roll(steps_m, -1))
    kept = points[is_kept]
    return np.stack([kept[:-1], kept[1:]], axis=1)


def _on_screen(
    pairs_m: np.ndarray, radii: np.ndarray, view: View, error_px: float, slack_m: float
) -> np.ndarray:
    """The `_STRETCH` records of those (N, 2, 3) ends, given from the eye, that are in the picture."""
    # The drawn ground strays from the true, so the line floats as far above it, and is drawn nearer.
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
    nearer_m = depth_m - 4 * (error_px + 1) * view.pixel_m(depth_m) - slack_m
    records = np.empty((len(ends), 2, 4), np.float32)
    records[..., :2] = ends[..., :2] * view.focal / (1 if view.orthographic else ends[..., 2:]) + view.centre
    records[..., 2] = -nearer_m if view.orthographic else 1 / np.maximum(nearer_m, depth_m / 2)
    records[..., 3] = radii[seen, None]
    return records.reshape(-1, 8).view(_STRETCH)[:, 0]
