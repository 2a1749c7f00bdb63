"""A scene's lines, labels and legends as plain data. templates/figure.js draws them."""

from dataclasses import replace
from typing import Any

import numpy as np

from hexterra.export.web.packing import packed_bytes
from hexterra.rendering.annotation.annotate import notes
from hexterra.rendering.annotation.canvas import Lettering
from hexterra.rendering.annotation.labels import label_anchors, shortened
from hexterra.rendering.annotation.legends import bar_colors, bar_ticks
from hexterra.rendering.post.lines import Rim, Strokes, scene_strokes
from hexterra.rendering.resources import Resources
from hexterra.rendering.surface_key import SurfaceKey
from hexterra.scene.color_scale import ColorScale
from hexterra.scene.scene import Scene
from hexterra.scene.vector import Vector

_MOST_POINTS = 200_000  # Of all the lines, besides their ends.
_ERROR_CELLS = 0.04
_MOST_LABELS = 150
_LETTERING = Lettering(13)


def figure_data(scene: Scene) -> dict[str, Any]:
    """Users' text stays plain text, which the page never reads as HTML."""
    vectors = tuple(each for each in scene.overlays if isinstance(each, Vector))
    labels = []
    if vectors:
        anchors = label_anchors(vectors, SurfaceKey.of(scene))
        lettering = replace(_LETTERING, font=scene.font)
        numbers = np.flatnonzero(np.isfinite(anchors.points[:, 2]))[:_MOST_LABELS]
        labels = [
            {"text": shortened(anchors.texts[each], lettering), "point": anchors.points[each].tolist()}
            for each in numbers
        ]
    strokes = list(scene_strokes(scene, Resources()))
    errors_m = np.concatenate([[], *(each.draped.errors_m for each in strokes)])
    errors_m = np.sort(errors_m[np.isfinite(errors_m)])
    error_m = max([_ERROR_CELLS * min(scene.terrain.cell_size), *errors_m[-_MOST_POINTS - 1 : -_MOST_POINTS]])
    remarks = " · ".join(notes(scene)) if scene.overlays or scene.colormap else None
    return {
        "strokes": [_strokes(each, error_m) for each in strokes],
        "labels": labels,
        "legends": [_legend(scale) for scale in scene.color_scales],
        "notes": list(filter(None, [scene.caption, remarks, scene.credit])),
    }


def _strokes(strokes: Strokes, error_m: float) -> dict[str, Any]:
    """Each segment's two ends as x and y, and its colour. The page lays them on its own mesh."""
    draped = strokes.draped
    is_walked = draped.along_m <= strokes.end_m
    is_kept = (draped.errors_m > error_m) | ~np.roll(is_walked, -1)
    starts, ends = draped.segments(is_kept & is_walked)
    radius = strokes.radius
    # Each pass has a radius and a colour; null stands for the segments' own.
    passes: list[Any] = [[radius + 1, [0, 0, 0, 0.4]]] if strokes.rim != Rim.NONE else []
    passes += [[radius, [1, 1, 1, 1]], [0.7 * radius, None]] if strokes.rim == Rim.WHITE else [[radius, None]]
    places = np.vstack([draped.points[:2, starts], draped.points[:2, ends]]).T
    return {
        "places": packed_bytes(places.astype("<f4").tobytes()),
        "colors": packed_bytes(
            np.rint(255 * strokes.colors[draped.lines[starts]]).astype(np.uint8).tobytes()
        ),
        "passes": passes,
        "isTranslucent": bool((strokes.colors[draped.lines[starts], 3] < 1).any()),
    }


def _legend(scale: ColorScale) -> dict[str, Any]:
    colors = [
        f"#{bytes(color).hex()}" for color in (scale.colors if scale.classes else bar_colors(scale, 128))
    ]
    marks = {"names": scale.names} if scale.classes else {"ticks": bar_ticks(scale, _LETTERING)}
    return {"title": scale.label, "colors": colors, **marks}
