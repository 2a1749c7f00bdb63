"""The north arrow and the scale bar."""

from functools import lru_cache

import numpy as np
from PIL import Image

from hexterra.rendering.annotation.canvas import INK, PAPER, Canvas, Lettering
from hexterra.rendering.annotation.legends import number_text
from hexterra.rendering.view import View
from hexterra.terrain.crs import ellipsoid
from hexterra.terrain.georeference import true_north
from hexterra.terrain.terrain import Terrain

_SCALE_TOLERANCE = 0.02  # How far a map's scale may vary across it, for a bar to be true.
_LONGEST_BAR = 13.0  # In units of the text's size.
_LEAST_TILT = 0.6  # Seen from lower down, the arrow is foreshortened no further.


def north_arrow(view: View, terrain: Terrain, lettering: Lettering) -> Image.Image:
    """It points to true north at the terrain's centre, as that lies on level ground in the picture."""
    north = true_north(terrain.georeference) if terrain.georeference else (0, 1)
    right, _, forward = view.view_from_world
    level = np.array([right[:2], np.cross(right, (0, 0, 1))[:2]])
    level /= np.maximum(np.linalg.norm(level, axis=1, keepdims=True), 1e-9)
    x, y = level @ north * (1, max(abs(forward[2]), _LEAST_TILT))
    return _arrow(round(float(np.degrees(np.arctan2(x, -y))) * 2) / 2, lettering)


def scale_bar(view: View, terrain: Terrain, lettering: Lettering) -> Image.Image | None:
    """None unless the picture is a map whose scale is the same everywhere and in every direction."""
    if not view.is_map:
        return None
    spans = np.linspace(0, view.size, 3).T
    corners = view.unproject(np.stack(np.meshgrid(*spans), axis=-1).reshape(-1, 2), 0.0)[:, :2]
    places = corners.clip(np.divide(terrain.size, -2), np.divide(terrain.size, 2))
    pixel_m = np.array(
        [_ground_m(terrain, places, step) for step in view.view_from_world[:2, :2] / view.focal[:, None]]
    )
    if not np.ptp(pixel_m) <= 2 * _SCALE_TOLERANCE * pixel_m.mean():
        return None
    return _bar(float(pixel_m[0, 4] * lettering.unit_px), lettering)


def _ground_m(terrain: Terrain, places: np.ndarray, step: np.ndarray) -> np.ndarray:
    """The length on the planet of a step in world x and y, from each of (N, 2) places."""
    place = terrain.georeference
    if place is None or (shape := ellipsoid(place.crs)) is None:
        return np.full(len(places), np.hypot(*step))
    import pyproj

    (lon, lat), (next_lon, next_lat) = (place.lon_lat(*each.T) for each in (places, places + step))
    return np.asarray(pyproj.Geod(a=shape[0], f=shape[1]).inv(lon, lat, next_lon, next_lat)[2])


@lru_cache(4)
def _arrow(degrees: float, lettering: Lettering) -> Image.Image:
    canvas, (cos, sin) = Canvas(lettering, 4, 4), (np.cos(np.radians(degrees)), np.sin(np.radians(degrees)))

    def turned(aside: float, ahead: float) -> tuple[float, float]:
        return 2 + aside * cos + ahead * sin, 2 + aside * sin - ahead * cos

    for side, color in ((-1, INK), (1, PAPER)):
        canvas.polygon([turned(0, 0.55), turned(0.55 * side, -1.55), turned(0, -1.1)], color)
    x, y = turned(0, 1.2)
    canvas.text((x, y + 0.35), "N", "ms", bold=True)
    return canvas.finished()


@lru_cache(4)
def _bar(unit_m: float, lettering: Lettering) -> Image.Image:
    power = 10 ** np.floor(np.log10(_LONGEST_BAR * unit_m))
    digit = next(digit for digit in (5, 2, 1) if digit * power <= _LONGEST_BAR * unit_m)
    length, pieces = digit * power / unit_m, 5 if digit != 2 else 4
    amount, unit = (digit * power / 1000, "km") if power >= 1000 else (digit * power, "m")
    half = lettering.width(number := number_text(amount), 0.9) / 2
    canvas = Canvas(lettering, 1.7 + length + half + lettering.width(f" {unit}", 0.9), 2.7)
    canvas.box((1, 1.7), (length, 0.4), np.array([(INK, PAPER)[piece % 2][:3] for piece in range(pieces)]))
    canvas.text((1, 1.3), "0", "ms", 0.9)
    canvas.text((1 + length - half, 1.3), f"{number} {unit}", "ls", 0.9)
    return canvas.finished()
