"""The options of a scene's source, gathered from where they are declared, and those that stand for others."""

from datetime import datetime
from typing import Any

import numpy as np

from hexterra.errors import InputError
from hexterra.loading.overlays import OVERLAY_SHORTCUTS, check_overlay_shortcuts
from hexterra.options import Option, options_of
from hexterra.scene.cover import Style
from hexterra.scene.model import Model
from hexterra.scene.overlays import DRAPE_BANDS, Drape
from hexterra.scene.scene import Scene
from hexterra.scene.styles import style_layers
from hexterra.scene.sun import Sun, check_time
from hexterra.terrain.terrain import Terrain

SHORTCUTS = {
    "style": Option("Ready-made layers.", takes=Style | None, flag="--style NAME"),
    "time": Option(
        "Set the sun by the clock: 2025-06-21T18:30+02:00.",
        takes=datetime | str | None,
        check=check_time,
        flag="--time TIME",
    ),
    "drape_bands": DRAPE_BANDS,
}
SCENE_OPTIONS = options_of(Scene) | SHORTCUTS | OVERLAY_SHORTCUTS
# Those that reach an engine.
EXPORTED_OPTIONS = {
    name: SCENE_OPTIONS[name] for name in ("layers", "style", "water", "detail", "scatter", "scenery_seed")
}
MODEL_OPTIONS = options_of(Model, "mesh") | {
    "subdivisions": Option(
        "Of the built-in model, icosahedron: 0 to 8.", 0, 8, takes=int | None, flag="--subdivisions N"
    )
}


def check_shortcuts(options: dict[str, Any]) -> None:
    """Refuse a shortcut that is wrong, or that contradicts another option. This needs no terrain."""
    given = [
        name for name, option in SHORTCUTS.items() if option.checked(name, options.get(name)) is not None
    ]
    if "style" in given and "layers" in options:
        raise InputError("style and layers both choose the ground's cover; give only one.")
    if "time" in given and "sun" in options:
        raise InputError("sun and time both place the sun; give only one.")
    if "drape_bands" in given and options.get("drape") is None:
        raise InputError("drape_bands chooses the bands of a drape; give both.")
    check_overlay_shortcuts(options)


def scene_attributes(terrain: Terrain, options: dict[str, Any]) -> dict[str, Any]:
    """The options, with each shortcut turned into the attribute of `Scene` that it stands for."""
    attributes = dict(options)
    if style := attributes.pop("style", None):
        attributes["layers"] = style_layers(terrain, style)
    if time := attributes.pop("time", None):
        attributes["sun"] = Sun.over(terrain, time)
    if bands := attributes.pop("drape_bands", None):
        attributes["drape"] = Drape(Drape.of(attributes["drape"]).source, bands=bands)
    return attributes


def drape_hides_colormap(scene: Scene) -> bool:
    """Whether a colour map lies under a drape that covers all the ground, or is a grey raster of data."""
    if scene.colormap is None or scene.drape is None:
        return False
    opaque = _sampled_drape(scene, scene.drape)[0]
    is_grey = (opaque == opaque[:, :1]).all() and len(np.unique(opaque)) > 1
    return is_grey or is_wholly_draped(scene)


def is_wholly_draped(scene: Scene) -> bool:
    """Whether a drape covers all the ground."""
    return scene.drape is not None and _sampled_drape(scene, scene.drape)[1] > 0.99


def _sampled_drape(scene: Scene, drape: Drape) -> tuple[np.ndarray, float]:
    """Some of its opaque colours, and the share of the terrain that it covers."""
    overlay, half_m = drape.on(scene.terrain), np.divide(scene.terrain.size, 2)
    step = max(max(overlay.texels.shape) // 256, 1)
    texels = overlay.texels[::step, ::step].reshape(-1, 4)
    opaque = texels[texels[:, 3] == 255, :3]
    overlap_m = np.minimum(overlay.bounds[2:], half_m) - np.maximum(overlay.bounds[:2], -half_m)
    return opaque, len(opaque) / len(texels) * np.prod(overlap_m / scene.terrain.size)
