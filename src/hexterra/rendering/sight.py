"""Between the ground and the pixels of a finished picture: what is in sight, and what a pixel shows."""

import numpy as np

from hexterra.rendering.view import View
from hexterra.scene.scene import Scene
from hexterra.scene.surface import surface_z
from hexterra.terrain.grids import spans

IN_SIGHT = 0.7
"""The share at which a point counts as seen."""

_ERROR_PX = 6  # Allows for the drawn ground's deviation from the true one, across a pixel.
_POST_PX = np.array([3, 8])  # The width and the height of the post that stands on a point.
_POST_PIXELS = np.indices(_POST_PX + 1).reshape(2, -1).T  # Those that it may touch.
_CORNERS = np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)])
_SECANT_STEPS, _CLOSE_PX = 5, 1e-4
_POINTS_AT_ONCE, _PICKS_AT_ONCE = 16384, 65536


def share_in_sight(view: View, depth: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pixels of (N, 3) world points, and how much of a short post on each is seen, from 0 to 1.

    The post makes the share fall smoothly as a point sinks behind a ridge. It is 0 outside the picture.
    """
    pixels, depth_m = view.project(points)
    shares = np.zeros(len(points))
    inside = np.flatnonzero(((pixels >= 0) & (pixels <= view.size)).all(axis=1))
    if view.is_map:  # From above, no ground is hidden.
        shares[inside] = 1
        return pixels, shares
    nearer_m = depth_m[inside] - _ERROR_PX * view.pixel_m(depth_m[inside])
    for part in (slice(*span) for span in spans(len(inside), _POINTS_AT_ONCE)):
        # Each pixel counts as far as the post covers it, so the share does not jump as the post moves.
        corner = pixels[inside[part], None] - (_POST_PX[0] / 2, _POST_PX[1] - 0.5)
        at = np.floor(corner).astype(int) + _POST_PIXELS
        covered = (np.minimum(at + 1, corner + _POST_PX) - np.maximum(at, corner)).prod(axis=2)
        column, row = np.moveaxis(at.clip(0, np.subtract(view.size, 1)), 2, 0)
        shares[inside[part]] = np.average(depth[row, column] >= nearer_m[part, None], axis=1, weights=covered)
    return pixels, shares


def depth_at(depth: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """That of (N, 2) pixels. NaN for the sky, and outside the picture."""
    size = np.array(depth.shape[::-1])
    is_inside = np.asarray(((pixels >= 0) & (pixels <= size)).all(axis=1))
    at = np.minimum(np.where(is_inside[:, None], pixels, 0).astype(int), size - 1)
    drawn_m = depth[at[:, 1], at[:, 0]].astype(float)
    return np.where(is_inside & np.isfinite(drawn_m), drawn_m, np.nan)


def points_seen(view: View, drawn_m: np.ndarray, scene: Scene, pixels: np.ndarray) -> np.ndarray:
    """The (N, 3) world points at (N, 2) pixels that have these depths. NaN for a block's sides.

    A point of the ground is moved along its ray, from the triangles that were drawn onto the true surface.
    """
    points, solid = np.full((len(pixels), 3), np.nan), np.flatnonzero(~np.isnan(drawn_m))
    for start, stop in spans(len(solid), _PICKS_AT_ONCE):
        some = solid[start:stop]
        points[some] = _solid_points(view, drawn_m[some], scene, pixels[some])
    return points


def _solid_points(view: View, drawn_m: np.ndarray, scene: Scene, pixels: np.ndarray) -> np.ndarray:
    pixel_m = view.pixel_m(drawn_m)

    def gaps_m(some: np.ndarray, depth_m: np.ndarray) -> np.ndarray:
        points = view.unproject(pixels[some], depth_m)
        return points[:, 2] - surface_z(scene, points, stones=True)

    first_gap_m = gaps_m(np.arange(len(pixels)), drawn_m)
    depth_m, gap_m, step_m = drawn_m.copy(), first_gap_m.copy(), 0.1 * pixel_m
    moving = np.flatnonzero(np.abs(first_gap_m) < _ERROR_PX * pixel_m)
    for _ in range(_SECANT_STEPS + 1):
        depth_m[moving] += step_m[moving]
        found_m = gaps_m(moving, depth_m[moving])
        step_m[moving] *= found_m / np.where(found_m == gap_m[moving], np.inf, gap_m[moving] - found_m)
        gap_m[moving] = found_m
        moving = moving[np.abs(found_m) > _CLOSE_PX * pixel_m[moving]]
    is_ground = (np.abs(gap_m) <= np.abs(first_gap_m)) & (np.abs(depth_m - drawn_m) < 100 * pixel_m)
    points = view.unproject(pixels, np.where(is_ground, depth_m, drawn_m))
    points[_is_on_side(scene, points, pixel_m)] = np.nan
    return points


def _is_on_side(scene: Scene, points: np.ndarray, pixel_m: np.ndarray) -> np.ndarray:
    """Whether each lies on the edge of the terrain or of a hole, and below the ground there."""
    around, terrain = points[:, None, :2] + 0.1 * pixel_m[:, None, None] * _CORNERS, scene.terrain
    if terrain.pyramid.missing:
        found = np.isnan(terrain.height_at(*around.T)).any(axis=0)
    else:
        found = (np.abs(around) > np.divide(terrain.size, 2)).any(axis=(1, 2))
    rim_z = np.fmax.reduce(surface_z(scene, around[found], stones=True), axis=1)
    found[found] = (points[:, 2] + pixel_m)[found] < rim_z
    return found
