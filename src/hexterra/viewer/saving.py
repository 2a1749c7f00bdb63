"""Write the viewer's scene as a scene file, by changing only what differs in the file that it came from."""

import os
import tomllib
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from itertools import count
from operator import getitem
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import AoT

from hexterra.errors import OutputError
from hexterra.export.dataset.checksum import checksum
from hexterra.files.atomic import write_files
from hexterra.files.outputs import check_outputs
from hexterra.loading.encoding import MADE_IN_PYTHON, Encoder, MaterialTable, WholeTable
from hexterra.loading.scene_file import is_scene_file, open_scene
from hexterra.loading.tables import FORMAT, Decoder
from hexterra.materials.builtin import BUILTIN_NAMES
from hexterra.materials.material import Material
from hexterra.meshes.io.names import names_model
from hexterra.options import options_of
from hexterra.scene.camera import Camera
from hexterra.scene.keyframe import Keyframe
from hexterra.scene.scene import Scene
from hexterra.terrain.reading.options import TERRAIN_OPTIONS
from hexterra.viewer.edits import with_tiling
from hexterra.viewer.origin import Origin


def write_scene(path: Path, origin: Origin, scene: Scene, addition: Camera | Keyframe) -> None:
    """Write `scene`, which is `origin`'s with the viewer's edits, and one more camera or keyframe."""
    if not is_scene_file(path):
        raise OutputError(f"Cannot save a scene as {path}; end its name with .toml.")
    if any(map(names_model, origin.paths)):
        raise OutputError("A model's studio cannot be saved; put the model in a scene file's [[models]].")
    # The terrain and the cameras stay as the file gives them, though an edit of the curvature turns a camera.
    aimed = replace(scene, cameras=origin.scene.cameras, keyframes=origin.scene.keyframes)
    for name, as_read in (("terrain", origin.scene), ("cameras", aimed), ("keyframes", aimed)):
        if name in origin.options or getattr(scene, name) != getattr(as_read, name):
            raise OutputError(MADE_IN_PYTHON)
    check_outputs([path])
    folder = path.resolve().parent
    folder.mkdir(parents=True, exist_ok=True)  # Paths that start with .. lead through it.
    encoder = Encoder(folder)
    document = _document(origin, encoder)

    def reopened() -> Scene:
        return open_scene(path.resolve(), origin.permissions, text=_text(document))

    unedited = reopened()
    _update(document, document, encoder.scene(unedited), encoder.scene(scene))
    if isinstance(addition, Keyframe):
        if not unedited.keyframes:
            document.add(tomlkit.nl())
        table = encoder.camera(addition.camera) | _item(document, encoder.table(addition), inline=True)
        document.setdefault("keyframes", tomlkit.aot()).append(table)
    elif (table := encoder.camera(addition)) not in map(encoder.camera, unedited.cameras.values()):
        cameras = document.setdefault("cameras", tomlkit.table(is_super_table=True))
        cameras[_free_name("view", cameras)] = table
    if _content(reopened()) != _content(scene):
        raise OutputError(MADE_IN_PYTHON)
    write_files([(path, _text(document).encode())])


def _text(document: Any) -> str:
    """tomlkit misplaces new tables among dotted keys. Such a document is laid out anew, without comments."""
    text = tomlkit.dumps(document)
    with suppress(tomllib.TOMLDecodeError):
        if tomllib.loads(text) == document.unwrap():
            return text
    return tomlkit.dumps(document.unwrap())


def _content(scene: Scene) -> str:
    """A checksum of what is saved. Tilings are left out, since opening a texture set may find a period."""
    scene = with_tiling(scene, lambda _: None)
    return checksum(
        [getattr(scene, name) for name in options_of(Scene, "cameras", "keyframes")], scene.terrain
    )


def _document(origin: Origin, encoder: Encoder) -> Any:
    """The origin's source and reading options, as a scene file in the encoder's folder."""
    document: Any
    if file := origin.scene_file:
        document = tomlkit.parse(file.read_text("utf-8-sig").removesuffix("\n") + "\n")
        if file.parent.resolve() != encoder.folder:
            for (*parents, key), path in Decoder(document.unwrap(), Path()).paths.items():
                if not path.is_absolute() and os.path.lexists(file.parent / path):
                    reduce(getitem, parents, document)[key] = encoder.path(file.parent / path)
    else:
        document = tomlkit.parse(f"format = {FORMAT}\n")
        if sources := [encoder.path(path) for path in origin.paths]:
            document["terrain"] = {"source": sources if len(sources) > 1 else sources[0]}
    for name, option in TERRAIN_OPTIONS.items():
        if origin.options.get(name) is not None:
            document.setdefault("terrain", {})[name] = encoder.value(option, origin.options[name])
    return document


def _update(document: Any, table: Any, before: dict[str, Any], after: dict[str, Any]) -> None:
    """Change a table of the document, which gives `before`, so that it gives `after`."""
    if isinstance(after, WholeTable):
        before = dict.fromkeys(table)
    for key in before.keys() - after.keys():
        table.pop(key, None)
    for key, new in after.items():
        old: Any = before.get(key)
        written = table.get(key)
        if new == old:
            continue
        if isinstance(new, MaterialTable) and old and new["source"] == old["source"]:
            _update(document, _materials(document).setdefault(written, {"source": written}), old, new)
        elif all(isinstance(each, dict) for each in (written, old, new)):
            _update(document, written, old, new)
        elif all(map(_is_table_list, (written, old, new))) and len(written) == len(old) <= len(new):
            for tables in zip(written, old, new, strict=False):
                _update(document, *tables)
            for added in new[len(old) :]:
                written.append(_item(document, added, inline=not isinstance(written, AoT)))
        else:
            table[key] = _item(document, new, inline=table is not document)


def _item(document: Any, value: Any, *, inline: bool) -> Any:
    """A value that is new to the document. A material becomes its name there."""
    if isinstance(value, MaterialTable):
        return _add_material(document, value)
    if isinstance(value, dict):
        table = tomlkit.inline_table() if inline else tomlkit.table()
        table.update({key: _item(document, item, inline=True) for key, item in value.items()})
        return table
    if isinstance(value, list):
        return [_item(document, item, inline=inline or not _is_table_list(value)) for item in value]
    return value


def _add_material(document: Any, table: MaterialTable) -> str:
    """The name of a built-in material, which gets a table if it has been changed."""
    name = table["source"]
    if name not in BUILTIN_NAMES:
        raise OutputError(MADE_IN_PYTHON)
    usual = Encoder(Path()).table(Material.builtin(name))
    changes = {
        key: _item(document, value, inline=True) for key, value in table.items() if value != usual[key]
    }
    if changes or name in document.get("materials", ()):
        materials = _materials(document)
        name = _free_name(name, materials)
        materials[name] = {"source": table["source"]} | changes
    return name


def _materials(document: Any) -> Any:
    return document.setdefault("materials", tomlkit.table(is_super_table=True))


def _free_name(stem: str, taken: Any) -> str:
    return next(f"{stem}-{number}" for number in count(1) if f"{stem}-{number}" not in taken)


def _is_table_list(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)
