"""A scene from whatever a user has: a file, an array, a terrain, or nothing."""

import inspect
import os
from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from hexterra.errors import InputError, check_keywords
from hexterra.files.atomic import StrPath
from hexterra.loading.presets.studio import MODEL_OPTIONS, model_scene
from hexterra.loading.scene_file import open_scene
from hexterra.loading.terrain import RasterCheck, generated_terrain, open_terrain
from hexterra.meshes.io.names import names_model
from hexterra.scene.scene import Scene
from hexterra.scene.styles import style_layers
from hexterra.scene.sun import Sun
from hexterra.scene.track import Track
from hexterra.terrain.terrain import TERRAIN_OPTIONS, Terrain

SCENE_OPTIONS = (
    "style",
    "time",
    *(field.name for field in fields(Scene) if field.name not in ("terrain", "origin")),
)


def check_options(options: dict[str, Any], caller: Callable[..., Any]) -> None:
    """Refuse what `as_scene` would not take. It may be a misspelling of one of `caller`'s own arguments."""
    own = [name for name in inspect.signature(caller).parameters if name != "options"]
    check_keywords(options, [*own, *SCENE_OPTIONS, *TERRAIN_OPTIONS, *MODEL_OPTIONS])


def as_scene(source: Any = None, check: RasterCheck | None = None, /, **options: Any) -> Scene:
    """The scene of a path or paths, an array of heights, a `Terrain` or a `Scene`. None is the built-in one.

    `options` are those of `Terrain.open`, for heights that are still to be read, or of `model_scene`; and
    changes to the scene: any attribute of `Scene`, a `style` for its layers, or a `time` for its sun.
    `check` may refuse an elevation file by its header, before the heights are read.
    """
    changes = {name: options.pop(name) for name in SCENE_OPTIONS if name in options}
    style, time = changes.pop("style", None), changes.pop("time", None)
    if style is not None and "layers" in changes:
        raise InputError("style and layers both choose the ground's cover; give only one.")
    if time is not None and "sun" in changes:
        raise InputError("sun and time both place the sun; give only one.")
    scene = _opened(source, options, check)
    if style is not None:
        changes["layers"] = style_layers(scene.terrain, style)
    if time is not None:
        changes["sun"] = Sun.over(scene.terrain, time)
    if scene.track and isinstance(track := changes.get("track"), str | os.PathLike):
        changes["track"] = Track.open(track, scene.terrain, color=scene.track.color, width=scene.track.width)
    scene = replace(scene, **changes) if changes else scene
    if style is not None and scene.colormap is not None:
        raise InputError("style and colormap both choose the ground's colours; give only one.")
    if "sun" in changes:  # It lights the whole flight.
        scene = replace(scene, keyframes=[replace(key, sun=None) for key in scene.keyframes])
    return scene


def _opened(source: Any, options: dict[str, Any], check: RasterCheck | None) -> Scene:
    paths = _listed(source)
    if len(paths) == 1 and _is_model(paths[0]):
        _refuse({name: None for name in options if name not in MODEL_OPTIONS}, "the source is a model")
        return model_scene(paths[0], **options)[0]
    if any(name in MODEL_OPTIONS for name in options):
        raise InputError("Leave out the options for a model, such as its texture: the source is not one.")
    if isinstance(source, Scene | Terrain):
        _refuse(options, "the terrain is already read")
        return source if isinstance(source, Scene) else Scene(source)
    if source is None:
        return Scene(generated_terrain({}, options))
    if not all(isinstance(path, str | os.PathLike) for path in paths):
        return Scene(Terrain(source, **options))
    if len(paths) == 1 and is_scene_file(paths[0]):
        return open_scene(paths[0], options, check)
    return Scene(open_terrain(paths, options, check))


def refuse_models(source: Any) -> None:
    """For outputs that hold only ground, and would get nothing but the floor under a model."""
    for model in filter(_is_model, _listed(source)):
        raise InputError(
            f"{model} is a model, not a terrain; give an elevation file. `hexterra smooth` converts models."
        )


def _listed(source: Any) -> Sequence[Any]:
    return source if isinstance(source, list | tuple) else [source]


def _is_model(source: Any) -> bool:
    if isinstance(source, str | os.PathLike):
        return names_model(source)
    return type(source).__module__.startswith("trimesh.")  # Importing it would slow down every terrain.


def is_scene_file(path: StrPath) -> bool:
    return Path(path).suffix.lower() == ".toml"


def _refuse(options: dict[str, Any], reason: str) -> None:
    if options:
        raise InputError(f"Leave out {' and '.join(options)}: {reason}.")
