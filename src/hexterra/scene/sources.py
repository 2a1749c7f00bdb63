"""A scene from whatever a user has: a file, an array, a terrain, or nothing."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from hexterra.errors import InputError
from hexterra.files.atomic import StrPath
from hexterra.files.paths import as_path
from hexterra.meshes.names import names_model
from hexterra.scene.model_studio import MODEL_OPTIONS, model_scene
from hexterra.scene.scene import Scene
from hexterra.terrain.reading.sources import find_tiles
from hexterra.terrain.terrain import Terrain


def as_scene(source: Any = None, **options: Any) -> Scene:
    """The scene of a path or paths, an array of heights, a `Terrain` or a `Scene`. None is the built-in one.

    `options` are those of `Terrain.open`, for heights that are still to be read, or of `model_scene`.
    """
    paths = source if isinstance(source, list | tuple) else [source]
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
        return Scene.open(paths[0], **options)
    return Scene(Terrain.open(paths, **options))


def generated_terrain(landscape: dict[str, int], options: dict[str, Any]) -> Terrain:
    """`generate(**landscape)`, changed by the options of `Terrain`."""
    from hexterra.terrain.generation.landscape import generate

    terrain = generate(**landscape)
    own: dict[str, Any] = {"cell_size": terrain.cell_size}
    return Terrain(terrain.heights, **own | options) if options else terrain


def source_files(source: Sequence[Path] | None) -> list[Path]:
    """The files that `as_scene` would read, which no output should replace."""
    paths = [as_path(path) for path in source or ()]
    if len(paths) == 1 and is_scene_file(paths[0]):
        from hexterra.scene.file import named_paths

        paths += named_paths(paths[0])
    for folder in list(filter(os.path.isdir, paths)):
        with suppress(InputError):  # Reading it will say what is wrong.
            paths += [tile.path for tile in find_tiles(folder)]
    return paths


def _is_model(source: Any) -> bool:
    if isinstance(source, str | os.PathLike):
        return names_model(source)
    return type(source).__module__.startswith("trimesh.")  # Importing it would slow down every terrain.


def is_scene_file(path: StrPath) -> bool:
    return Path(path).suffix.lower() == ".toml"


def _refuse(options: dict[str, Any], reason: str) -> None:
    if options:
        raise InputError(f"Leave out {' and '.join(options)}: {reason}.")
