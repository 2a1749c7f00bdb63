"""The flags and keywords that each stand for an overlay, or for one of its options."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from hexterra.errors import InputError
from hexterra.options import Option, options_of, take
from hexterra.scene.overlays import Raster
from hexterra.scene.scene import Scene
from hexterra.scene.vector import Contours, Vector

_RASTER, _SCENE = options_of(Raster), options_of(Scene)
_DATA_OPTIONS = {
    "data_label": replace(_RASTER["label"], flag="--data-label TEXT"),
    "data_center": replace(_RASTER["center"], flag="--data-center VALUE"),
    "data_classes": Option(
        "The data's values are classes.", takes=bool, default=False, flag="--data-classes"
    ),
    "data_band": replace(_RASTER["band"], help="The data's band or variable.", flag="--data-band N|NAME"),
}
OVERLAY_SHORTCUTS = {
    "data": Option(
        "A raster of values to colour the ground by.", takes=Path | Any | None, flag="--data FILE"
    ),
    **_DATA_OPTIONS,
    "vector": Option(
        "Points, lines or polygons to draw. Give it once for each file.",
        takes=Path | Any | None,
        flag="--vector FILE...",
    ),
    "contours": replace(options_of(Contours)["interval"], help="Draw contours.", flag="--contours METRES"),
}


def check_overlay_shortcuts(options: dict[str, Any]) -> None:
    """Refuse one that would have no effect."""
    for name, option in _DATA_OPTIONS.items():
        value = option.checked(name, options.get(name, option.default))
        if value is not option.default and options.get("data") is None:
            raise InputError(f"{name} describes the data; give both.")


def with_overlay_shortcuts(options: dict[str, Any], present: Sequence[Any]) -> dict[str, Any]:
    """The options, with these shortcuts turned into more `overlays`. A colour map goes to the data."""
    options = dict(options)
    given, added = take(options, OVERLAY_SHORTCUTS), list[Any]()
    if given.get("data") is not None:
        own = {name.removeprefix("data_"): value for name, value in take(given, _DATA_OPTIONS).items()}
        own["vmin"], own["vmax"] = _SCENE["color_range"].checked(
            "color_range", options.pop("color_range", None)
        )
        own["classes"] = own.get("classes") or None
        added.append(Raster(given["data"], colormap=options.pop("colormap", None), **own))
    if given.get("contours") is not None:
        added.append(Contours(given["contours"]))
    if (vectors := given.get("vector")) is not None:
        for each in vectors if isinstance(vectors, list | tuple) else [vectors]:
            added.append(each if isinstance(each, Vector) else Vector(each))
    if added:
        options["overlays"] = [
            *_SCENE["overlays"].checked("overlays", options.get("overlays", present)),
            *added,
        ]
    return options
