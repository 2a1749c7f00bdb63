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
_SECANT_STEPS = 5
_POINTS_AT_ONCE = 16384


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
    pixel_m = view.pixel_m(drawn_m)

    def gaps_m(depth_m: np.ndarray) -> np.ndarray:
        points = view.unproject(pixels, depth_m)
        return points[:, 2] - surface_z(scene, points, stones=True)

    before_m, depth_m = drawn_m, drawn_m + 0.1 * pixel_m
    first_gap_m = before_gap_m = gaps_m(before_m)
    for _ in range(_SECANT_STEPS):
        gap_m = gaps_m(depth_m)
        change_m = np.where(gap_m == before_gap_m, np.inf, gap_m - before_gap_m)
        before_m, before_gap_m, depth_m = depth_m, gap_m, depth_m - gap_m * (depth_m - before_m) / change_m
    is_ground = (np.abs(first_gap_m) < _ERROR_PX * pixel_m) & (np.abs(depth_m - drawn_m) < 100 * pixel_m)
    is_ground &= np.abs(gaps_m(depth_m)) <= np.abs(first_gap_m)
    points = view.unproject(pixels, np.where(is_ground, depth_m, drawn_m))
    points[_is_on_side(scene, points, pixel_m)] = np.nan
    return points


def _is_on_side(scene: Scene, points: np.ndarray, pixel_m: np.ndarray) -> np.ndarray:
    """Whether each lies on the edge of the terrain or of a hole, and below the ground there."""
    around = points[:, None, :2] + 0.1 * pixel_m[:, None, None] * _CORNERS
    found = np.isnan(scene.terrain.height_at(*around.T)).any(axis=0)
    rim_z = np.fmax.reduce(surface_z(scene, around[found], stones=True), axis=1)
    found[found] = (points[:, 2] + pixel_m)[found] < rim_z
    return found
