"""Lay out all that is written on a picture."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import product
from typing import cast

import numpy as np
from PIL import Image

from hexterra.cameras.overview import outline
from hexterra.rendering.annotation.canvas import INK, PALE_INK, Canvas, Lettering, paste
from hexterra.rendering.annotation.labels import draw_label, label_anchors, place_labels
from hexterra.rendering.annotation.legends import legend, number_text
from hexterra.rendering.annotation.orientation import north_arrow, scale_bar
from hexterra.rendering.frame import Frame
from hexterra.rendering.resources import Resources
from hexterra.rendering.surface_key import SurfaceKey
from hexterra.rendering.view import View
from hexterra.scene.camera import Camera
from hexterra.scene.scene import Scene
from hexterra.scene.vector import Contours, Vector
from hexterra.terrain.overlay.features import POINTS

# In units of the text's size.
_MARGIN, _GAP, _INSET = 0.7, 0.3, 0.7
_TITLE_SIZE, _NOTE_SIZE = 1.4, 0.82

_THUMBNAIL_PX = 480  # A picture up to this size leaves out legends without a word.
_MOST_SINGLE_POINTS = 1000  # More are read as a cloud, in which no one point is missed.

_Paragraph = tuple[str | None, float]  # Its text and its size.
_Piece = tuple[Image.Image, int, int]  # A picture, and the pixel of its top left corner.


def annotate(frame: Frame, resources: Resources, *, with_legend: bool, fade: bool) -> Frame:
    """The frame with the scene's labels and texts. `with_legend` adds all that explains a figure."""
    scene, view = frame.staging()
    lettering = Lettering.for_picture(view.size, scene.font)
    pieces = _pieces(scene, view, lettering, with_legend)
    if not (vectors := tuple(each for each in scene.overlays if isinstance(each, Vector))):
        return _pasted(frame, pieces)
    anchors = resources.get(label_anchors, vectors, SurfaceKey.of(scene))

    def labelled(picture: Frame, avoided: Sequence[_Piece]) -> Frame:
        for label in place_labels(anchors, view, frame.depth, lettering, _boxes(avoided), fade=fade):
            draw_label(picture.color, picture.alpha, label, lettering)
        return picture

    if not (view.is_map and pieces):
        return _pasted(labelled(frame, pieces), pieces)
    shown = labelled(_pasted(frame, pieces), pieces)
    labelled(frame, ())  # A GeoTIFF is saved from this one, which has no legends to give way to.
    return replace(shown, warn_of_covered=partial(_warn_of_covered_points, scene, view, _boxes(pieces)))


def _warn_of_covered_points(scene: Scene, view: View, boxes: np.ndarray) -> None:
    """A map fills its picture, so unlike an overview it cannot move out from under the legends."""
    low, high = boxes.reshape(-1, 2, 1, 2).transpose(1, 0, 2, 3)
    for vector in (each for each in scene.overlays if isinstance(each, Vector)):
        if (features := vector.on(scene.terrain)).count > _MOST_SINGLE_POINTS:
            continue
        import shapely

        points, owners = features.parts(POINTS)
        is_drawn = vector.feature_colors(scene.terrain, vector.color)[owners, 3] > 0
        places = shapely.get_coordinates(points[is_drawn])
        places = places[(np.abs(places) <= np.divide(scene.terrain.size, 2)).all(axis=1)]
        pixels = view.project(np.pad(places, ((0, 0), (0, 1))))[0]
        if count := ((pixels > low) & (pixels < high)).all(axis=2).any(axis=0).sum():
            warnings.warn(
                f"The title or the legends cover {count} of the points of {features.name}. "
                "A wider size leaves room for them beside the map.",
                stacklevel=1,
            )


def with_corners(frame: Frame, scene: Scene, *, with_legend: bool) -> Frame:
    """A frame that has its labels already, with the rest of a scene's texts."""
    view = View.of(cast(Camera, frame.camera), (frame.depth.shape[1], frame.depth.shape[0]), scene)
    return _pasted(frame, _pieces(scene, view, Lettering.for_picture(view.size, scene.font), with_legend))


def _pieces(scene: Scene, view: View, lettering: Lettering, with_legend: bool) -> list[_Piece]:
    corners = _corners(scene, view, lettering, with_legend)
    pieces = _laid_out(corners, view.size, lettering.unit_px)
    is_expected = scene.title or scene.credit or max(view.size) > _THUMBNAIL_PX
    if is_expected and len(pieces) < sum(map(len, corners)):
        warnings.warn(
            "The picture is too small for all its text and legends; some are left out.", stacklevel=1
        )
    return pieces


def _pasted(frame: Frame, pieces: Sequence[_Piece]) -> Frame:
    if not pieces:
        return frame
    color, alpha = frame.color.copy(), None if frame.alpha is None else frame.alpha.copy()
    for piece in pieces:
        paste(color, alpha, *piece)
    return replace(frame, color=color, alpha=alpha, without_legend=frame)


def clear_of_annotation(scene: Scene, camera: Camera, size: tuple[int, int], with_legend: bool) -> Camera:
    """An overview's camera, zoomed out and shifted just enough to keep the terrain out of the legends."""
    view, lettering = View.of(camera, size, scene), Lettering.for_picture(size, scene.font)
    pieces = _laid_out(_corners(scene, view, lettering, with_legend), size, lettering.unit_px)
    low, high = _boxes(pieces).reshape(-1, 2, 2, 1).transpose(1, 0, 2, 3)
    offsets = (view.project(outline(scene))[0] - view.centre).T
    shifts = sorted(product(np.linspace(-0.08, 0.08, 9), repeat=2), key=lambda shift: np.hypot(*shift))
    for zoom, shift in product(np.linspace(1, 0.76, 9), shifts):
        centre = (0.5 + np.array(shift)) * size
        if (centre + zoom * offsets.min(axis=1) < lettering.unit_px).any():
            continue
        if (centre + zoom * offsets.max(axis=1) > np.subtract(size, lettering.unit_px)).any():
            continue
        pixels = centre[:, None] + zoom * offsets
        if not ((pixels > low) & (pixels < high)).all(axis=1).any():
            fov = 2 * np.degrees(np.arctan(np.tan(np.radians(camera.fov) / 2) / zoom))
            return replace(camera, fov=fov, shift=shift) if pieces else camera
    return camera


def _boxes(pieces: Sequence[_Piece]) -> np.ndarray:
    """(N, 4): left, top, right and bottom."""
    return np.reshape([(x, y, x + each.width, y + each.height) for each, x, y in pieces], (-1, 4))


def notes(scene: Scene) -> list[str]:
    """What a reader must be told to read a figure rightly."""
    intervals = [each.interval_on(scene.terrain) for each in scene.overlays if isinstance(each, Contours)]
    texts = [f"Contours every {number_text(interval)} m, fewer where dense" for interval in intervals]
    if (factor := scene.terrain.exaggeration) != 1:
        texts.append(f"Vertical exaggeration {factor:.4g}×")
    return texts


def _corners(scene: Scene, view: View, lettering: Lettering, with_legend: bool) -> list[list[Image.Image]]:
    """For the top left, top right, bottom left and bottom right: what stands there, from the corner in."""
    is_figure = with_legend and bool(scene.overlays or scene.title or scene.colormap)
    width = view.size[0] / lettering.unit_px
    heading = _text_plate(((scene.title, _TITLE_SIZE), (scene.caption, 1)), lettering, width - 8, "ls")
    keys = [legend(scale, lettering) for scale in scene.color_scales] if with_legend else []
    remarks = " · ".join(notes(scene)) if is_figure else ""
    room = min(width - max((key.width / lettering.unit_px for key in keys), default=0) - 4, 30)
    footer = _text_plate(((remarks, _NOTE_SIZE), (scene.credit, _NOTE_SIZE)), lettering, room, "rs")

    is_oriented = with_legend and bool(scene.overlays or scene.title)
    arrow = bar = None
    is_all_round = view.lens is not None and view.lens.name == "panorama"
    if scene.north_arrow or (scene.north_arrow is None and is_oriented and not is_all_round):
        arrow = north_arrow(view, scene.terrain, lettering)
    if scene.scale_bar or (scene.scale_bar is None and is_oriented):
        bar = scale_bar(view, scene.terrain, lettering)
    if scene.scale_bar and bar is None:
        warnings.warn("The scale varies across this picture, so it has no scale bar.", stacklevel=1)
    return [list(filter(None, corner)) for corner in ([heading], [arrow], keys, [footer, bar])]


def _laid_out(corners: Sequence[Sequence[Image.Image]], size: tuple[int, int], unit: float) -> list[_Piece]:
    """Stack each corner's pictures. One that would cover another moves inward, or else is left out."""
    pieces: list[_Piece] = []
    margin, gap = round(_MARGIN * unit), round(_GAP * unit)
    for number, pictures in enumerate(corners):
        is_low, is_right = divmod(number, 2)
        across, down, widest = margin, margin, 0
        for picture in pictures:
            if down > margin and down + picture.height > 0.7 * size[1]:  # Start another column.
                across, down = across + widest + gap, margin
            x = size[0] - across - picture.width if is_right else across
            left, top, right, bottom = _boxes(pieces).T
            near, far = (size[1] - bottom, size[1] - top) if is_low else (top, bottom)
            is_in_line, start = (left < x + picture.width) & (x < right), down
            while (overlaps := is_in_line & (near < start + picture.height) & (start < far)).any():
                start = int(far[overlaps].max()) + gap
            if across + picture.width <= size[0] and start + picture.height <= 0.8 * size[1]:
                pieces.append((picture, x, size[1] - start - picture.height if is_low else start))
                down, widest = start + picture.height + gap, max(widest, picture.width)
    return pieces


@lru_cache(4)
def _text_plate(
    paragraphs: tuple[_Paragraph, ...], lettering: Lettering, room: float, anchor: str
) -> Image.Image | None:
    """Text that is wrapped to a width. Large text is bold, and small text is pale."""
    lines = [
        (line, size)
        for text, size in paragraphs
        for line in lettering.wrapped((text or "")[:2000], max(room, 8), size, bold=size > 1)
    ]
    if not lines:
        return None
    width = max(lettering.width(line, size, bold=size > 1) for line, size in lines)
    canvas, y = Canvas(lettering, width + 2 * _INSET, 0.7 + sum(1.3 * size for _, size in lines)), 0.35
    for line, size in lines:
        at = _INSET + width * (anchor == "rs"), y + size
        canvas.text(at, line, anchor, size, bold=size > 1, color=PALE_INK if size < 1 else INK)
        y += 1.3 * size
    return canvas.finished()
