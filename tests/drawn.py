"""Measure the ground that was drawn against the ground that was asked for."""

from unittest.mock import patch

import numpy as np

import hexterra as ht
from hexterra.rendering.terrain import patches

GREY = ht.Material(np.full((4, 4, 3), 128, np.uint8), tile_size=1e-4, tiling=None)


def bare(terrain, **settings):
    """A scene that is quick to shade, on the measured surface."""
    return ht.Scene(terrain, [ht.Layer(GREY)], **{"detail": 0} | settings)


def draw(scene, camera, size=(160, 120), lod=None, show="albedo", **options):
    with ht.Renderer(size, lod or ht.ErrorLod()) as renderer:
        return renderer.render(scene, camera, show=show, **options)


def pixel_m(camera, size, depth_m):
    if camera.ortho_height:
        return np.full_like(depth_m, camera.ortho_height / size[1], float)
    return depth_m * 2 * np.tan(np.radians(camera.fov) / 2) / size[1]


def points_at(camera, size, depth_m):
    """(H, W, 3) world points at these depths behind each pixel's centre."""
    depth_m = np.broadcast_to(depth_m, size[::-1]).astype(float)
    right, down = np.meshgrid(*(np.arange(side) + 0.5 - side / 2 for side in size))
    step_m = pixel_m(camera, size, depth_m)
    return (
        camera.eye + np.dstack([right * step_m / camera.pixel_aspect, down * step_m, depth_m]) @ camera.axes
    )


def seen_points(frame):
    """(N, 3) world points of the pixels that are not sky, and the metres that each pixel spans."""
    size, solid = frame.depth.shape[::-1], np.isfinite(frame.depth)
    points = points_at(frame.camera, size, np.where(solid, frame.depth, 0))
    return points[solid], pixel_m(frame.camera, size, frame.depth[solid])


def in_picture(camera, size, points):
    """Which world points lie in the picture, and the metres that a pixel spans at each."""
    right, down, depth_m = camera.axes @ (points - camera.eye).T
    step_m = pixel_m(camera, size, depth_m)
    return (depth_m > 0) & (2 * abs(right) < size[0] * step_m) & (2 * abs(down) < size[1] * step_m), step_m


def _distance_m(terrain, surface, points, reach_m, samples):
    """At most how far each point is from a surface, found by a search that narrows from `reach_m`."""
    x, y, z = points.T[..., None]
    above = z - surface.height_at(x, y)
    best, centre, each = abs(above[:, 0]), np.stack([x, y]), np.arange(len(points))
    square = np.mgrid[-1 : 1 : samples * 1j, -1 : 1 : samples * 1j].reshape(2, 1, -1)
    for narrowing in range(3):
        places = centre + square * np.minimum(best, reach_m)[:, None] / (samples / 2) ** narrowing
        if not narrowing:  # The search could step over a spike.
            posts = terrain.place_of(*np.round(terrain.post_at(*places)))
            places = np.concatenate([places, posts], axis=2)
        aside, gap = np.hypot(places[0] - x, places[1] - y), z - surface.height_at(*places)
        # Where the gap changes sign, the surface passes the point's own height on the way there.
        found = np.fmin(np.where(gap * above < 0, aside, np.hypot(aside, gap)), np.inf)
        nearest = found.argmin(axis=1)
        best, centre = np.minimum(best, found[each, nearest]), places[:, each, nearest, None]
    return best


def error_px(terrain, points, step_m, surface=None, least_px=0.5):
    """The greatest distance, in pixels, from any of the points to a `Mesh`, or else to the true surface.

    Points in holes do not count. Any distance under `least_px` is given as that, which saves time.
    """
    assert len(points), "Nothing was drawn."
    surface, worst = surface or terrain, least_px
    bounds = np.nan_to_num(abs(points[:, 2] - surface.height_at(*points.T[:2])) / step_m)

    def tighten(chosen, samples):
        found_m = _distance_m(terrain, surface, points[chosen], 2 * worst * step_m[chosen], samples)
        bounds[chosen] = np.minimum(bounds[chosen], found_m / step_m[chosen])

    order = np.argsort(-bounds)
    while len(order := order[bounds[order] > worst]):
        batch, order = order[:256], order[256:]
        tighten(batch, 5)
        for point in batch[np.argsort(-bounds[batch])]:
            if bounds[point] > worst:
                tighten([point], 31)
                worst = max(worst, bounds[point])
    return float(worst)


def map_camera(terrain, per_cell=1):
    """A camera straight above and a size, such that pixels' centres fall on posts and between them."""
    (dx, dy), size = terrain.cell_size, tuple((posts - 1) * per_cell + 1 for posts in terrain.shape[::-1])
    top_m = terrain.height_range[1] + np.ptp(terrain.height_range) + 1
    lens = {"ortho_height": size[1] * dy / per_cell, "pixel_aspect": dy / dx}
    return ht.Camera((0, 0, top_m), (0, 0, top_m - 1), **lens), size


class Mesh:
    """The triangles chosen for one camera, hidden ones too, sampled from straight above."""

    def __init__(self, scene, camera, size, lod, per_cell=4):
        name = "patches_by_error" if isinstance(lod, ht.ErrorLod) else "patches_by_distance"
        choose, chosen = getattr(patches, name), []

        def first_choice(*arguments, **options):
            chosen.append(chosen[0] if chosen else choose(*arguments, **options))
            return chosen[0]

        self._terrain, self._per_cell = scene.terrain, per_cell
        above, map_size = map_camera(scene.terrain, per_cell)
        with patch.object(patches, name, first_choice):
            self.frame = draw(scene, camera, size, lod)
            depth = draw(scene, above, map_size, lod, lod_camera=camera).depth.astype(float)
        self._z = np.where(np.isfinite(depth), above.eye[2] - depth, np.nan)
        places = scene.terrain.place_of(*np.indices(depth.shape)[::-1] / per_cell)
        self.points = np.dstack([*places, self._z])[np.isfinite(depth)]

    def height_at(self, x, y):
        place = np.array(self._terrain.post_at(x, y)) * self._per_cell
        last = np.reshape(self._z.shape[::-1], (2,) + (1,) * np.ndim(x)) - 1
        place = np.clip(place, 0, last - 1e-9)
        (column, row), (u, v), z = place.astype(int), place % 1, self._z
        north, south = (z[r, column] * (1 - u) + z[r, column + 1] * u for r in (row, row + 1))
        return north * (1 - v) + south * v

    def error_px(self, points, surface=None, least_px=0.5):
        """The module's `error_px`, for points in view where the map is about as fine as a pixel."""
        inside, step_m = in_picture(self.frame.camera, self.frame.depth.shape[::-1], points)
        inside &= step_m > max(self._terrain.cell_size) / self._per_cell / 2
        return error_px(self._terrain, points[inside], step_m[inside], surface, least_px)

    def errors_px(self, least_px):
        """The greatest distance to the true surface, and the greatest from it."""
        true = self.points.copy()
        true[:, 2] = self._terrain.height_at(*true.T[:2])
        return self.error_px(self.points, None, least_px), self.error_px(true, self, least_px)
