"""A scene from whatever a user has: a file, an array, a terrain, or nothing."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from numpy.typing import ArrayLike

from hexterra.errors import InputError
from hexterra.files.atomic import StrPath
from hexterra.loading.overlays import with_overlay_shortcuts
from hexterra.loading.presets.studio import model_scene
from hexterra.loading.scene_file import is_scene_file, open_scene
from hexterra.loading.spec import (
    MODEL_OPTIONS,
    SCENE_OPTIONS,
    check_shortcuts,
    drape_hides_colormap,
    scene_attributes,
)
from hexterra.loading.terrain import RasterCheck, load_terrain
from hexterra.meshes.io.names import names_model
from hexterra.options import take
from hexterra.scene.model import MeshSource
from hexterra.scene.scene import Scene
from hexterra.scene.track import Track
from hexterra.terrain.terrain import Terrain

SceneSource: TypeAlias = StrPath | Sequence[StrPath] | ArrayLike | Terrain | Scene | MeshSource | None
"""An elevation file or tiles, a scene file, a model, heights, or a ready value. None is the built-in one."""


def as_scene(source: SceneSource = None, check: RasterCheck | None = None, /, **options: Any) -> Scene:
    """The scene of a source, with `options` from `SourceKeywords`.

    `check` may refuse an elevation file by its header, before the heights are read.
    """
    changes = take(options, SCENE_OPTIONS)
    check_shortcuts(changes)
    scene = _opened(source, options, check)
    changes = with_overlay_shortcuts(changes, scene.overlays)
    attributes = scene_attributes(scene.terrain, changes)
    if scene.track and isinstance(track := changes.get("track"), str | os.PathLike):
        attributes["track"] = Track.open(
            track, scene.terrain, color=scene.track.color, width=scene.track.width
        )
    scene = replace(scene, **attributes) if attributes else scene
    if "sun" in attributes:  # It lights the whole flight.
        scene = replace(scene, keyframes=[replace(key, sun=None) for key in scene.keyframes])

    if "color_range" in changes and scene.color_range != (None, None) and scene.colormap is None:
        raise InputError("color_range gives the ends of a colour map; give a colormap or data too.")
    if changes.get("style") and scene.colormap is not None:
        raise InputError("style and colormap both choose the ground's colours; give only one.")
    is_from_file = scene.origin and not changes.keys() & {"drape", "colormap"}  # A file has had its note.
    if not is_from_file and drape_hides_colormap(scene):
        raise InputError(
            "The colormap colours the ground by its height, and the drape would hide it. A drape's own "
            "values are not colour-mapped. Give only one of the two."
        )
    return scene


def _opened(source: Any, options: dict[str, Any], check: RasterCheck | None) -> Scene:
    paths, for_model = _listed(source), take(options, MODEL_OPTIONS)
    if len(paths) == 1 and _is_model(paths[0]):
        _refuse(options, "the source is a model")
        return model_scene(paths[0], **for_model)[0]
    if for_model:
        raise InputError("Leave out the options for a model, such as its texture: the source is not one.")
    if isinstance(source, Scene | Terrain):
        _refuse(options, "the terrain is already read")
        return source if isinstance(source, Scene) else Scene(source)
    if (files := named_files(source)) is None:
        return Scene(Terrain(source, **options))
    if len(files) == 1 and is_scene_file(files[0]):
        return open_scene(files[0], options, check)
    return Scene(load_terrain(None if source is None else files, options, check))


def named_files(source: Any) -> Sequence[StrPath] | None:
    """The paths that a source consists of, which are none for the built-in one. None if it is an object."""
    if source is None:
        return []
    paths = _listed(source)
    return paths if paths and all(isinstance(path, str | os.PathLike) for path in paths) else None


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


def _refuse(options: dict[str, Any], reason: str) -> None:
    if options:
        raise InputError(f"Leave out {' and '.join(options)}: {reason}.")
