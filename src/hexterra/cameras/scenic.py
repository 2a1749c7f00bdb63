"""Find a good view of the main peak, by scoring coarse ray casts from about a thousand places."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from hexterra.scene.camera import Camera
from hexterra.scene.clouds import cloud_layer
from hexterra.scene.planet import bent
from hexterra.scene.scene import Scene
from hexterra.terrain.analysis.lookups import nearest_posts, summit
from hexterra.terrain.terrain import Terrain

_HEADINGS = np.radians(np.arange(0, 360, 15))
_EYE_DROPS = np.array([-0.15, 0.05, 0.2, 0.4, 0.6])  # Below the peak, as fractions of the relief.
_PEAK_AT = 0.46  # Above the picture's middle, in shares of half its height.
_SUN_ASIDE = np.radians(100)  # From the heading: side light, and a little from behind the camera.
_THREADS = 2  # NumPy works on large arrays without Python's lock, so rings are scored side by side.


@dataclass(frozen=True, slots=True)
class _Lens:
    """The tangents of half the field of view."""

    across: float
    up: float


def scenic_camera(scene: Scene, aspect: float, fov: float | None = None) -> Camera:
    """A camera over the terrain that sees its main peak against the sky, lit from the side."""
    terrain = scene.terrain
    if fov is None:
        fov = float(np.clip(2 * np.degrees(np.arctan(0.46 / np.sqrt(aspect))), 8, 60))
    up = np.tan(np.radians(fov) / 2)
    lens, span_m = _Lens(up * aspect, up), max(terrain.size)
    low, high = np.multiply(scene.land_range, terrain.exaggeration)
    relief_m = max(high - low, 0.002 * span_m)
    farthest_m = min(0.75 * span_m, max(12 * relief_m, 400 * max(terrain.cell_size)))
    nearest_m = min(max(2 * relief_m, 60 * max(terrain.cell_size)), farthest_m / 4)
    if scene.sea_z > -np.inf:  # An island may be only a few cells wide.
        nearest_m = min(nearest_m, max(2 * relief_m, 20 * max(terrain.cell_size)))
    # From nearer than this the mountain overflows the picture, and its few cells look soft.
    comfortable_m = min(200 * max(terrain.cell_size), 3 * relief_m)

    rings = []
    for peak, bonus in _peaks(terrain):
        for distance_m in np.geomspace(nearest_m, farthest_m, 5):
            eyes = _eyes(terrain, peak, distance_m, min(relief_m, 0.4 * distance_m))
            water_z = np.maximum(scene.water_at(eyes[:, :1, 0], eyes[:, :1, 1]), scene.sea_z)
            eyes[..., 2] = np.maximum(eyes[..., 2], water_z + 0.025 * distance_m)
            rings.append((peak, eyes, bonus - 1.2 * max(np.log(comfortable_m / distance_m), 0)))
    with ThreadPoolExecutor(_THREADS) as threads:
        views = list(threads.map(lambda ring: _best_view(scene, lens, *ring), rings))
    _, eye, peak = max(views, key=lambda view: view[0])

    peak = bent(peak, scene.bend, eye)
    over_trees_m = min(2 * scene.tallest_scatter_m, 0.2 * np.hypot(*(peak - eye)[:2]))
    eye[2] = np.fmax(eye[2], terrain.height_at(*eye[:2]) + over_trees_m)
    eye = _cleared(terrain, eye, peak, scene.bend)
    if scene.clouds:  # From above, they would hide the peak.
        eye[2] = min(eye[2], (cloud_layer(scene).base_z + high) / 2 + over_trees_m)
    distance_m = np.hypot(*(peak - eye)[:2])
    pitch = np.arctan2(peak[2] - eye[2], distance_m) - np.arctan(_PEAK_AT * up)
    return Camera(tuple(eye), (peak[0], peak[1], eye[2] + distance_m * np.tan(max(pitch, -1.5))), fov)


def _peaks(terrain: Terrain) -> list[tuple[np.ndarray, float]]:
    """The summit and, in case the border cuts that, the highest ground inland; each with a bonus."""
    highest, inland = summit(terrain), summit(terrain, within=0.6)
    if (inland == highest).all():
        return [(highest, 0.5)]
    return [(highest, 0.5), (inland, 0.0)]


def _eyes(terrain: Terrain, peak: np.ndarray, distance_m: float, relief_m: float) -> np.ndarray:
    """(headings, drops, 3) places round the peak, all above the ground."""
    x, y = peak[0] - distance_m * np.sin(_HEADINGS), peak[1] - distance_m * np.cos(_HEADINGS)
    ground_z, _ = nearest_posts(terrain, x, y, 0)
    z = np.maximum(peak[2] - relief_m * _EYE_DROPS, ground_z[:, None] + 0.025 * distance_m)
    return np.stack(np.broadcast_arrays(x[:, None], y[:, None], z), axis=-1)


def _best_view(
    scene: Scene, lens: _Lens, peak: np.ndarray, eyes: np.ndarray, bonus: float
) -> tuple[float, np.ndarray, np.ndarray]:
    """The best score among a ring of eyes, with its eye and the peak."""
    scores = _scores(scene, lens, peak, eyes, detail=1)
    if scene.terrain.pyramid.missing:  # Coarse rays miss small holes, so score the best again with more.
        eyes = eyes.reshape(-1, 1, 3)[np.argsort(scores, axis=None)[-4:]]
        scores = _scores(scene, lens, peak, eyes, detail=4)
    return scores.max() + bonus, eyes.reshape(-1, 3)[scores.argmax()], peak


def _scores(scene: Scene, lens: _Lens, peak: np.ndarray, eyes: np.ndarray, *, detail: int) -> np.ndarray:
    """How good each eye's picture is. Arrays run over (headings, drops, columns, depths)."""
    terrain = scene.terrain
    east_m, north_m, _ = (peak - eyes[:, 0]).T
    headings, distance_m = np.arctan2(east_m, north_m), float(np.hypot(east_m[0], north_m[0]))
    columns = np.linspace(-1, 1, 28 * detail + 1)  # Across the picture. The middle one holds the peak.
    # Depths in shares of the peak's.
    reach = np.hypot(*terrain.size) / distance_m
    depths = np.concatenate([np.linspace(0.03, 1, 48 * detail), np.geomspace(1.03, max(reach, 2), 40)])
    sin, cos = (part(headings)[:, None, None, None] for part in (np.sin, np.cos))
    aside, ahead_m = lens.across * columns[:, None], depths * distance_m
    x = eyes[:, :1, 0, None, None] + (sin + aside * cos) * ahead_m
    y = eyes[:, :1, 1, None, None] + (cos - aside * sin) * ahead_m
    z, known = nearest_posts(terrain, x, y, distance_m / 150 / detail)
    is_sea = z <= scene.sea_z
    z = np.maximum(z, scene.sea_z)
    has_ground = (known | is_sea) & (np.abs(x) <= terrain.size[0] / 2) & (np.abs(y) <= terrain.size[1] / 2)

    # Heights in the picture, from -1 at the bottom to 1 at the top.
    eye_z = eyes[..., 2, None, None]
    horizon = _PEAK_AT - ((peak[2] - eye_z) / distance_m - scene.bend * distance_m) / lens.up
    has_more = np.logical_or.accumulate(has_ground[..., ::-1], axis=-1)[..., ::-1]
    # These arrays are large, so each step works in place.
    heights = np.where(has_more, z - scene.bend * ahead_m**2, -np.inf) - eye_z
    heights /= ahead_m * lens.up
    heights += horizon
    skylines = np.maximum.accumulate(heights.clip(-1, 1, out=heights), axis=-1, out=heights)
    skyline = skylines[..., -1]
    covers = skylines + 1  # How much of its column's height of 2 each sample fills.
    np.subtract(skylines[..., 1:], skylines[..., :-1], out=covers[..., 1:])
    shows = covers > 0

    def share(weights: np.ndarray) -> np.ndarray:
        """The mean over the picture of a weight that is the same for every drop. The sky counts as 0."""
        return np.einsum("hdcs,hcs->hd", covers, weights[:, 0].astype(float)) / (2 * len(columns))

    is_last = has_more & ~np.roll(has_more, -1, axis=-1)
    edge_shows = (shows & is_last).any(axis=-1)
    gap = np.maximum(horizon[..., 0] - skyline, 0)  # Sky below the horizon shows where the terrain ends.
    ridges = (shows[..., :-1] & ~shows[..., 1:] & (depths[1:] > 0.3)).sum(axis=-1)
    middle = len(columns) // 2
    rises = np.clip(np.diff(z, axis=-1, prepend=z[..., :1]) / np.diff(ahead_m, prepend=0), 0, 0.7)
    ground_scores = (
        -3 * np.maximum(1 - depths / 0.45, 0)  # Near ground is blurred, and blocks the view.
        + 2 * np.clip(depths - 1, 0, 0.3) / 0.3  # Ranges behind the peak give the picture depth.
        + 2 * rises
        + 1.0 * _sunlit(scene, x, y, z, distance_m)
    )
    sun_aside = np.arccos(np.cos(np.radians(scene.sun.azimuth) - headings))[:, None]
    return (
        -12 * np.sqrt(share(~has_ground))  # Even a small hole spoils the picture.
        - 3 * ~has_ground[..., middle, 0]
        - 8 * np.maximum(share(is_sea) - 0.25, 0)  # A shore adds to a picture, and open sea does not.
        - 0.8 * edge_shows.mean(axis=-1)
        - 4 * gap.mean(axis=-1)
        - 2 * gap.max(axis=-1)
        - 12 * np.maximum(skyline[..., middle] - _PEAK_AT, 0)  # The peak is hidden, or has ground behind it.
        + 5 * np.minimum(_PEAK_AT - skyline.mean(axis=-1), 0.3)  # It stands above the rest.
        + share(ground_scores)
        + 1.5 * np.minimum(ridges.mean(axis=-1), 4) / 4
        - 3 * np.maximum(skyline - _PEAK_AT + 0.1 * np.abs(columns), 0).max(axis=-1)  # Other high peaks.
        - 1.5 * (sun_aside - _SUN_ASIDE) ** 2
    )


def _sunlit(scene: Scene, x: np.ndarray, y: np.ndarray, z: np.ndarray, distance_m: float) -> np.ndarray:
    """Roughly, whether the sun reaches each point."""
    east, north, up = scene.sun.direction
    lit = np.ones(z.shape, bool)
    for along_m in distance_m * np.array([0.02, 0.07, 0.2]):
        toward_sun, _ = nearest_posts(
            scene.terrain, x + east * along_m, y + north * along_m, distance_m / 150
        )
        lit &= toward_sun <= z + up * along_m
    return lit


def _cleared(terrain: Terrain, eye: np.ndarray, peak: np.ndarray, bend: float) -> np.ndarray:
    """The eye, raised if the true surface comes too close under it or hides the peak's upper slopes."""
    along = np.linspace(0, 0.9, 400)
    x, y, _ = (eye + along[:, None] * (peak - eye)).T
    distance_m = np.hypot(*(peak - eye)[:2])
    clear_z = terrain.height_at(x, y) - bend * (along * distance_m) ** 2 + 0.01 * distance_m * (1 - along)
    least_z = np.fmax.reduce((clear_z - along * peak[2]) / (1 - along), initial=eye[2])
    return np.array([eye[0], eye[1], least_z])
