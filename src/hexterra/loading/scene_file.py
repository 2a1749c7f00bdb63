"""Build a scene from its file."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any, Unpack

from hexterra.errors import InputError, UnusedOptionError
from hexterra.files.atomic import StrPath
from hexterra.files.paths import as_path
from hexterra.loading.materials import load_material
from hexterra.loading.spec import check_shortcuts, drape_hides_colormap, is_wholly_draped, scene_attributes
from hexterra.loading.tables import Decoder, read_toml
from hexterra.loading.terrain import RasterCheck, load_terrain
from hexterra.materials.material import Material, Tiling
from hexterra.options import options_of, take, with_options
from hexterra.scene.camera import Camera
from hexterra.scene.keyframe import Keyframe
from hexterra.scene.placement import Placement
from hexterra.scene.scene import Scene
from hexterra.scene.sun import Sun, check_time
from hexterra.scene.track import Track
from hexterra.terrain.keywords import TerrainKeywords
from hexterra.terrain.terrain import Terrain

__all__ = ["Scene", "is_scene_file", "open_scene"]  # The public `Scene` comes from here, with its `open`.


def is_scene_file(path: StrPath) -> bool:
    """Whether the name is that of a scene file."""
    return Path(path).suffix.lower() == ".toml"


def open_scene(
    path: StrPath, options: dict[str, Any], check: RasterCheck | None = None, *, text: str | None = None
) -> Scene:
    """The scene in a file, or in the `text` that it is to hold. `options` beat its terrain table."""
    file = as_path(path)
    with _within(str(path)):
        # Mistakes show in order of cost: keys first, then all that needs no terrain, then the rest.
        data = read_toml(file, text)
        Decoder(data, file.parent)
        decoded = Decoder(data, file.parent, _make)
        scene = _scene(decoded.scene, options, check)
    if drape_hides_colormap(scene):
        warnings.warn(
            f"{path}: colormap is unused where the drape lies; it colours only heights.", stacklevel=2
        )
        if is_wholly_draped(scene):  # Its colour bar would explain nothing in the picture.
            scene = replace(scene, colormap=None)
    maps = [each for material in decoded.materials.values() for each in material.files]
    named = [each.absolute() for each in decoded.paths.values() if each.is_file()]
    return replace(scene, origin=list(dict.fromkeys([file.absolute(), *scene.files, *maps, *named])))


@with_options
def _open(path: StrPath, **options: Unpack[TerrainKeywords]) -> Scene:
    """Read a scene file. The options beat what it says of its terrain."""
    return open_scene(path, dict(options))


Scene.open = staticmethod(_open)  # type: ignore[method-assign]


@contextmanager
def _within(where: str) -> Iterator[None]:
    """Say where in the file an error arose."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


def _make(kind: type, values: dict[str, Any], where: str) -> Any:
    """A table's value. One that needs the terrain, or its material, stays a dict for now."""
    if kind in (Scene, Terrain, Track, Tiling):
        return values
    with _within(where):
        if kind in (Camera, Keyframe):
            placement = Placement(**take(values, options_of(Placement)))
            return values | {"placement": placement}
        if kind is Sun and "time" in values:
            if len(values) > 1:
                raise InputError("A time and angles both place the sun; keep only one.")
            return check_time(values["time"])
        try:
            return load_material(**values) if kind is Material else kind(**values)
        except UnusedOptionError as error:
            warnings.warn(f"{where}.{error.option} is unused. {error}", stacklevel=2)
            del values[error.option]
    return _make(kind, values, where)


def _scene(values: dict[str, Any], options: dict[str, Any], check: RasterCheck | None) -> Scene:
    later = take(values, ["format", "materials", "terrain", "cameras", "keyframes"])
    if values.get("layers") == []:
        del values["layers"]
    if isinstance(values.get("sun"), datetime):
        values["time"] = values.pop("sun")
    check_shortcuts(values)
    with _within("terrain"):
        terrain = _terrain(later.get("terrain", {}), options, check)
    if isinstance(track := values.get("track"), dict):
        with _within("track"):
            values["track"] = Track.open(track.pop("source"), terrain, **track)
    scene = Scene(terrain, **scene_attributes(terrain, values))

    cameras, keyframes = {}, []
    for name, table in later.get("cameras", {}).items():
        with _within(f"cameras.{name}"):
            cameras[name] = Camera.placed(on=scene, **table)
    for index, table in enumerate(later.get("keyframes", [])):
        with _within(f"keyframes[{index}]"):
            own = take(table, options_of(Keyframe))
            if isinstance(own.get("sun"), datetime):
                own["sun"] = Sun.over(terrain, own["sun"])
            keyframes.append(Keyframe(Camera.placed(on=scene, **table), **own))
    return replace(scene, cameras=cameras, keyframes=keyframes)


def _terrain(table: dict[str, Any], options: dict[str, Any], check: RasterCheck | None) -> Terrain:
    if table.get("allow_network") and "allow_network" not in options:
        raise InputError(
            "It asks for the network. If you trust it, give --allow-network (allow_network=True)."
        )
    source, landscape = table.pop("source", None), take(table, ["seed", "posts"])
    return load_terrain([source] if isinstance(source, Path) else source, table | options, check, **landscape)
