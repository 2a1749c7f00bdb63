"""Write the viewer's scene as a scene file, by changing only what differs in the file that it came from."""

import math
import os
from dataclasses import asdict, fields, is_dataclass
from itertools import count
from pathlib import Path
from typing import Any

import tomlkit

from hexterra.errors import OutputError
from hexterra.files.atomic import write_files
from hexterra.files.outputs import check_outputs
from hexterra.loading.scene_file import open_scene, resolve_path
from hexterra.loading.sources import is_scene_file
from hexterra.loading.tables import FORMAT
from hexterra.materials.builtin import BUILTIN_NAMES
from hexterra.materials.material import Material
from hexterra.meshes.io.names import ICOSAHEDRON, names_model
from hexterra.scene.camera import Camera
from hexterra.scene.keyframe import Keyframe
from hexterra.scene.layer import Layer
from hexterra.scene.overlays import Drape
from hexterra.scene.scene import Scene
from hexterra.scene.track import Track
from hexterra.terrain.terrain import TERRAIN_OPTIONS
from hexterra.viewer.origin import Origin

_NAME_KEYS = ("style", "colormap", "encoding", "band", "z_unit", "byte_order", "normal_convention")
_LENS = {field.name: field.default for field in fields(Camera)}


def write_scene(path: Path, origin: Origin, scene: Scene, addition: Camera | Keyframe) -> None:
    """Write `scene`, which is `origin`'s with the viewer's edits, and one more camera or keyframe."""
    if not is_scene_file(path):
        raise OutputError(f"Cannot save a scene as {path}; end its name with .toml.")
    if any(map(names_model, origin.paths)):
        raise OutputError("A model's studio cannot be saved; put the model in a scene file's [[models]].")
    is_built = origin.options.keys() & {"layers", "models", "cameras", "keyframes"}
    if is_built or _beyond_the_viewer(scene) != _beyond_the_viewer(origin.scene):
        raise OutputError(
            "The terrain, materials, overlays, models or cameras were changed in Python, which a saved file "
            "would lose. Make that change in the scene file instead."
        )
    check_outputs([path])
    folder = path.resolve().parent
    folder.mkdir(parents=True, exist_ok=True)  # Paths that start with .. lead through it.
    document = _document(origin, folder)
    unedited = open_scene(path.resolve(), {}, text=tomlkit.dumps(document))
    _write_settings(document, unedited, scene, folder)
    _write_layers(document, unedited, scene)
    if isinstance(addition, Keyframe):
        table = _camera_table(addition.camera) | {"sun": _inline(addition.sun)}
        if not unedited.keyframes:
            document.add(tomlkit.nl())
        document.setdefault("keyframes", tomlkit.aot()).append(table)
    elif (table := _camera_table(addition)) not in map(_camera_table, unedited.cameras.values()):
        name = next(name for number in count(1) if (name := f"view-{number}") not in unedited.cameras)
        document.setdefault("cameras", tomlkit.table(is_super_table=True))[name] = table
    text = tomlkit.dumps(document)
    open_scene(path.resolve(), {}, text=text)  # A file that does not open must not replace one that does.
    write_files([(path, text.encode())])


def _beyond_the_viewer(scene: Scene) -> list[Any]:
    """The parts of a scene that only its origin can name. Objects count by their identity."""
    layers = [(id(x.material.color), x.material.tile_size, x.noise, x.tint, x.mask) for x in scene.layers]
    models = [(x.shape, x.position, x.scale, x.rotation, x.smooth) for x in scene.models]
    return [scene.terrain, scene.drape, scene.track, layers, models, scene.cameras, scene.keyframes]


def _document(origin: Origin, folder: Path) -> Any:
    """The origin as a scene file in `folder`."""
    document: Any
    if file := origin.scene_file:
        document = tomlkit.parse(file.read_text("utf-8-sig"))
        if file.parent.resolve() != folder:
            _move_paths(document, "", file.parent, folder, set(document.get("materials", ())))
    else:
        document = tomlkit.parse(f"format = {FORMAT}\n")
        if sources := [_plain(path, folder) for path in origin.paths]:
            document["terrain"] = {"source": sources if len(sources) > 1 else sources[0]}
    for name, value in origin.options.items():
        if name in TERRAIN_OPTIONS:  # Changes to the scene are written with the viewer's own.
            document.setdefault("terrain", {})[name] = _plain(value, folder)
    return document


def _move_paths(node: Any, parent_key: str, old: Path, new: Path, materials: set[str]) -> None:
    """Make each text that names a file from the `old` folder name it from the `new` one."""
    for place, value in list(node.items() if isinstance(node, dict) else enumerate(node)):
        key = place if isinstance(place, str) else parent_key
        if isinstance(value, dict | list):
            _move_paths(value, key, old, new, materials)
        elif isinstance(value, str) and key not in _NAME_KEYS:
            names = {"material": {*materials, *BUILTIN_NAMES}, "mesh": {ICOSAHEDRON}}.get(key, set())
            if key == "source" and parent_key != "terrain":
                names = set(BUILTIN_NAMES)
            is_relative = not resolve_path(Path(), value).is_absolute()
            if value not in names and is_relative and os.path.lexists(resolve_path(old, value)):
                node[place] = _plain(resolve_path(old, value), new)


def _write_settings(document: Any, unedited: Scene, scene: Scene, folder: Path) -> None:
    if scene.sun != unedited.sun:
        document.setdefault("sun", {}).pop("time", None)
        document["sun"].update(_plain(scene.sun))
    if (track := _plain(scene.track, folder)) not in (None, _plain(unedited.track, folder)):
        document.setdefault("track", {})["source"] = track
    written_apart = ("terrain", "layers", "sun", "models", "track", "cameras", "keyframes", "origin")
    for name in (field.name for field in fields(Scene) if field.name not in written_apart):
        was, value = (_plain(getattr(each, name), folder) for each in (unedited, scene))
        if value is None:
            document.pop(name, None)
        elif value != was:
            document[name] = value


def _write_layers(document: Any, unedited: Scene, scene: Scene) -> None:
    tables = [_layer_table(layer) for layer in scene.layers]
    was = [_layer_table(layer) for layer in unedited.layers]
    tilings, old_tilings = ([layer.material.tiling for layer in each.layers] for each in (scene, unedited))
    if (tables, tilings) == (was, old_tilings):
        return
    limitless = [[table | {"height": 0, "slope": 0} for table in each] for each in (tables, was)]
    if not document.get("layers") or limitless[0] != limitless[1]:
        _spell_out_style(document, scene)
        return
    for index, written in enumerate(document["layers"]):
        for key in ("height", "slope"):
            if tables[index][key] != was[index][key]:
                written[key] = tables[index][key]
        if tilings[index] != old_tilings[index]:
            materials, name = document.setdefault("materials", tomlkit.table(True)), written["material"]
            materials.setdefault(name, {"source": name})
            materials[name]["tiling"] = _tiling_value(scene.layers[index].material)


def _spell_out_style(document: Any, scene: Scene) -> None:
    """Write out layers that a style made, whose materials are all built-in ones."""
    document.pop("style", None)
    document.pop("layers", None)
    layers = tomlkit.aot()
    for layer in scene.layers:
        material, usual = layer.material, Material.builtin(layer.material.name)
        table = _without(_layer_table(layer), _layer_table(Layer(usual)))
        name = material.name
        own = _without(_material_table(material), _material_table(usual))
        if own or name in document.get("materials", ()):
            materials = document.setdefault("materials", tomlkit.table(True))
            name = next(name for number in count(1) if (name := f"{material.name}-{number}") not in materials)
            materials[name] = {"source": material.name} | own
        layers.append({"material": name} | table)
    document["layers"] = layers


def _layer_table(layer: Layer) -> dict[str, Any]:
    table = {"material": layer.material.name, "noise": _plain(layer.noise), "tint": _plain(layer.tint)}
    for key, (low, high) in (("height", layer.height), ("slope", layer.slope)):
        table[key] = _plain([-math.inf if low is None else low, math.inf if high is None else high])
    return table


def _material_table(material: Material) -> dict[str, Any]:
    return {"tile_size": material.tile_size, "relief": material.relief, "tiling": _tiling_value(material)}


def _tiling_value(material: Material) -> Any:
    return False if material.tiling is None else _inline(material.tiling)


def _camera_table(camera: Camera) -> dict[str, Any]:
    return _without(_plain(camera), {name: _plain(value) for name, value in _LENS.items()})


def _without(table: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in table.items() if value != defaults[key]}


def _inline(value: Any) -> Any:
    table = tomlkit.inline_table()
    table.update(_plain(value))
    return table


def _plain(value: Any, folder: Path | None = None) -> Any:
    """A value as TOML holds it, with paths from `folder`."""
    if isinstance(value, Drape | Track):
        return _plain(value.source, folder)
    if isinstance(value, Path):
        path = value.parent.resolve() / value.name
        is_near = folder is not None and path.parts[:2] == folder.parts[:2]  # More than the root is shared.
        return (Path(os.path.relpath(path, folder)) if is_near else path).as_posix()
    if is_dataclass(value) and not isinstance(value, type):
        return {key: _plain(item, folder) for key, item in asdict(value).items() if item is not None}
    if isinstance(value, list | tuple):
        return [_plain(item, folder) for item in value]
    return float(f"{value:.10g}") if isinstance(value, float) else value
