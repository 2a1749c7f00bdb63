"""Names on leader lines.

Labels are placed in order of rank, each in the first of a few positions that is free. In a flight each keeps
to one position, and "free" and "in sight" are matters of degree that change smoothly with the camera. So
labels fade and never flicker, though no frame knows of the one before.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np
from PIL import Image

from hexterra.rendering.annotation.canvas import INK, PAPER, Canvas, Lettering, paste
from hexterra.rendering.sight import IN_SIGHT, share_in_sight
from hexterra.rendering.surface_key import SurfaceKey
from hexterra.rendering.view import View
from hexterra.scene.surface import surface_z
from hexterra.scene.vector import Vector

# In units of the text's size.
_LEADERS, _MAP_LEADERS = (1.8, 3.4, 5.0, 6.6), (0.9, 2.4, -0.9)  # Upward from the feature.
_HEIGHT, _PADDING, _HALO, _DOT, _WIDEST = 1.45, 0.3, 0.13, 0.25, 18.0
_FADE = 0.8  # The gap over which a label gives way.
_MOST_TRIED, _MOST_TRIED_IN_FLIGHT = 1000, 200  # Of the labels in sight. A picture has room for fewer.
_DOT_CLEARANCE = 0.75  # Text that is nearer to another feature may be taken for its name.


@dataclass(frozen=True, slots=True, eq=False)
class Anchors:
    """Texts in order of rank, and their (N, 3) world points."""

    texts: list[str]
    points: np.ndarray


@dataclass(frozen=True, slots=True)
class PlacedLabel:
    """Its anchor is in pixels, and its leader in units upward. `side` is -1, 0 or 1 for where its text is."""

    text: str
    anchor: tuple[float, float]
    leader: float
    side: int
    opacity: float
    box: tuple[float, ...]


def label_anchors(vectors: tuple[Vector, ...], surface: SurfaceKey) -> Anchors:
    """Later overlays rank first. Within one, rank goes by area, then length, then elevation."""
    terrain, texts, points = surface.scene.terrain, [], [np.empty((0, 3))]
    half_m = np.divide(terrain.size, 2)
    for vector in reversed(vectors):
        if not (named := vector.label_texts(terrain)):
            continue
        batches = vector.on(terrain).batches(np.array(list(named), int))
        x, y, lengths_m, areas_m2 = np.hstack(list(map(_middles_and_sizes, batches)))
        places = np.column_stack([x, y]).clip(-half_m, half_m)
        z = surface_z(surface.scene, places)
        order = np.lexsort((-z, -lengths_m, -areas_m2))
        texts += np.array(list(named.values()), object)[order].tolist()
        points.append(np.column_stack([places, z])[order])
    return Anchors(texts, np.concatenate(points))


def _middles_and_sizes(shapes: np.ndarray) -> np.ndarray:
    """(4, N): the x and y of each one's label, its length and its area."""
    import shapely

    is_line = np.isin(shapely.get_type_id(shapes), (1, 5))
    middles = shapely.point_on_surface(shapes)
    middles[is_line] = shapely.line_interpolate_point(shapes[is_line], 0.5, normalized=True)
    return np.array(
        [shapely.get_x(middles), shapely.get_y(middles), shapely.length(shapes), shapely.area(shapes)]
    )


def place_labels(
    anchors: Anchors, view: View, depth: np.ndarray, lettering: Lettering, taken: np.ndarray, *, fade: bool
) -> list[PlacedLabel]:
    """No two overlap, and none reaches into the (N, 4) `taken` boxes: left, top, right and bottom."""
    unit, (width, height) = lettering.unit_px, view.size
    pixels, in_sight = share_in_sight(view, depth, anchors.points)
    in_sight = np.clip((in_sight - 0.2) / 0.7, 0, 1) if fade else (in_sight > IN_SIGHT) * 1.0
    positions = np.array(list(product(_MAP_LEADERS if view.is_map else _LEADERS, (0, 1, -1))))
    positions = positions[:1] if fade else positions
    outside = [(-1e9, -1e9, 0, 1e9), (-1e9, -1e9, 1e9, 0), (width, -1e9, 1e9, 1e9), (-1e9, height, 1e9, 1e9)]
    obstacles = np.vstack([outside, taken]) / unit
    presences, placed = np.ones(len(obstacles)), []
    tried = np.flatnonzero(in_sight)[: _MOST_TRIED_IN_FLIGHT if fade else _MOST_TRIED]
    dots = np.tile(pixels[tried] / unit, 2)
    for number in tried:
        text = shortened(anchors.texts[number], lettering)
        boxes = _boxes(_text_width(text, lettering), positions) + np.tile(pixels[number] / unit, 2)
        gaps = _gaps(boxes, obstacles)
        free = (1 - presences * (1 - (np.clip(gaps / _FADE, 0, 1) if fade else gaps > 0))).min(axis=1)
        if not free.any():
            continue
        best = 0
        if not fade:  # Of the free positions, the first that keeps clear of other features is best.
            clearances = _gaps(boxes[:, :1], dots[tried != number]).min(axis=1, initial=_DOT_CLEARANCE)
            best = int(np.argmax(np.where(free, clearances, -np.inf)))
        # The first half of a label's strength makes others give way, and only the second half shows. So two
        # labels that overlap are never both seen.
        strength = min(free[best], in_sight[number])
        obstacles = np.vstack([obstacles, boxes[best]])
        presences = np.append(presences, [min(2 * strength, 1)] * 2)
        if strength > 0.5:
            (leader, side), anchor, box = positions[best], tuple(pixels[number]), tuple(boxes[best, 0] * unit)
            placed.append(PlacedLabel(text, anchor, leader, int(side), 2 * strength - 1, box))
    return placed


def draw_label(color: np.ndarray, alpha: np.ndarray | None, label: PlacedLabel, lettering: Lettering) -> None:
    """It lands between pixels if it must, so that it glides in a flight."""
    look = label.text, label.leader, label.side, lettering
    corner = np.add(label.anchor, _sprite(*look)[1] * lettering.unit_px)
    sprite = _reduced_sprite(look, *np.rint(-corner % 1 * lettering.fineness).astype(int).tolist())
    if label.opacity < 1:
        sprite = Image.fromarray((np.asarray(sprite) * np.array([1, 1, 1, label.opacity])).astype(np.uint8))
    paste(color, alpha, sprite, *np.ceil(corner).astype(int).tolist())


@lru_cache(1024)
def _reduced_sprite(look: tuple[str, float, int, Lettering], left: int, top: int) -> Image.Image:
    fine = _sprite(*look)[0]
    return fine.reduce(look[3].fineness, (left, top, fine.width, fine.height))


def _gaps(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """(positions, others): from the nearest of each position's boxes. An overlap is negative."""
    apart = np.maximum(others[:, :2] - boxes[..., None, 2:], boxes[..., None, :2] - others[:, 2:])
    return apart.max(axis=3).min(axis=1)


def _boxes(width: float, positions: np.ndarray) -> np.ndarray:
    """(positions, 2, 4): the text's box and the leader's, from the anchor."""
    leader, side = positions.T
    left = (side - 1) * width / 2 - side * _PADDING
    top = -leader - _HEIGHT * (leader > 0)
    ends = np.sort([-leader, -np.sign(leader) * _DOT], axis=0)
    halo = np.full_like(left, _HALO)
    return np.transpose(
        [[left, top, left + width, top + _HEIGHT], [-halo, ends[0], halo, ends[1]]], (2, 0, 1)
    )


@lru_cache(1024)
def shortened(text: str, lettering: Lettering) -> str:
    """As much of the text as a label has room for."""
    lines = lettering.wrapped(text[:200], _WIDEST)
    return lines[0] + "…" * (len(lines) > 1)


@lru_cache(1024)
def _text_width(text: str, lettering: Lettering) -> float:
    return lettering.width(text, bold=True) + 2 * _PADDING


@lru_cache(128)
def _sprite(text: str, leader: float, side: int, lettering: Lettering) -> tuple[Image.Image, np.ndarray]:
    """A label at a canvas's fineness, and its corner from the anchor in units."""
    boxes = _boxes(_text_width(text, lettering), np.array([[leader, side]]))[0]
    corner = boxes[:, :2].min(axis=0) - 0.3
    canvas = Canvas(lettering, *(boxes[:, 2:].max(axis=0) + 0.3 - corner), plate=False)
    (left, top, _, _), (_, first, _, last) = boxes - np.tile(corner, 2)
    for width, color in ((0.15, (*PAPER[:3], 170)), (0.065, INK)):
        canvas.line([(-corner[0], first), (-corner[0], last)], width, color)
    canvas.text((left + _PADDING, top + 1.07), text, bold=True, halo=_HALO)
    return canvas.image, corner
