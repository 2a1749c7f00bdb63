"""Reads a scene file's TOML, and matches its keys and values against the options' declarations."""

import difflib
import math
import re
import reprlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from hexterra.errors import InputError, check_choice
from hexterra.files.paths import as_path
from hexterra.loading.spec import SHORTCUTS
from hexterra.materials.builtin import BUILTIN_NAMES
from hexterra.materials.material import MAP_CHANNELS, Material, Tiling
from hexterra.options import REQUIRED, Form, Option, Options, options_of
from hexterra.scene.camera import Camera
from hexterra.scene.keyframe import Keyframe
from hexterra.scene.placement import Placement
from hexterra.scene.scene import Scene
from hexterra.scene.sun import Sun
from hexterra.scene.track import Track
from hexterra.terrain.reading.options import TERRAIN_OPTIONS
from hexterra.terrain.terrain import Terrain

FORMAT = 1
_BACKSLASH_ADVICE = "In double quotes a backslash starts an escape; write paths with /, or in single quotes."
_MAX_BYTES = 16_000_000

KeyPath = tuple[str | int, ...]
"""The keys and list indices that lead from the top of the file to a value."""

_CAMERA_KEYS = options_of(Camera) | options_of(Placement)
# A table's keys are the options of its class, except for these classes.
_KEYS: dict[type, Options] = {
    Scene: {
        "format": Option(takes=int),
        "terrain": Option(takes=Terrain),
        "materials": Option(takes=Mapping[str, Material]),  # Before the keys that name them.
        **options_of(Scene),
        **{name: option for name, option in SHORTCUTS.items() if name != "time"},
    },
    Terrain: {
        "source": Option(takes=Path | Sequence[Path]),
        "seed": Option(takes=int),
        "posts": Option(takes=int),
        **TERRAIN_OPTIONS,
    },
    Material: {
        "source": Option(takes=Literal[BUILTIN_NAMES] | Path),
        **options_of(Material.open),
        "tiling": Option(takes=bool | Tiling),
    },
    Sun: options_of(Sun) | {"time": SHORTCUTS["time"]},
    Camera: _CAMERA_KEYS,
    Keyframe: _CAMERA_KEYS | options_of(Keyframe),
    Track: options_of(Track) | {"source": replace(options_of(Track)["source"], default=REQUIRED)},
}


def keys_of(kind: type) -> Options:
    """The keys of the table that describes a class. It has none if no table does."""
    return _KEYS.get(kind) or options_of(kind)


def table_classes(option: Option) -> dict[str, type]:
    """The classes that a table may stand for here. Among several, its `type` key gives one of these names."""
    return {form.type.__name__.lower(): form.type for form in option.forms if keys_of(form.type)}


def read_toml(path: Path, text: str | None = None) -> dict[str, Any]:
    """The content of a scene file, or of the `text` that it is to hold. Errors leave out the file's name."""
    data = _parse(_read(path) if text is None else text)
    if "format" not in data:
        raise InputError(f"It does not say its format; make `format = {FORMAT}` its first line.")
    if data["format"] != FORMAT:
        raise InputError(
            f"Its format is {data['format']!r}, and this hexterra reads `format = {FORMAT}`. "
            "Correct the line, or update hexterra."
        )
    return data


class Decoder:
    """Walks a scene file's content, refusing unknown keys and wrong types, and resolving paths.

    Args:
        make: Turns a table's class, decoded values and name into its value. With none, nothing is read.

    Attributes:
        scene: What was made of the top of the file.
        paths: Each path that the file names, by where it stands.
        materials: By name, or by path for those that have no table.
    """

    def __init__(
        self,
        data: dict[str, Any],
        folder: Path,
        make: Callable[[type, dict[str, Any], str], Any] | None = None,
    ) -> None:
        self._folder, self._make = folder, make
        self.paths: dict[KeyPath, Path] = {}
        self.materials: dict[Any, Any] = {}
        self.scene = self._table(Scene, data, ())

    def _table(self, kind: type, table: dict[str, Any], at: KeyPath) -> Any:
        keys = keys_of(kind)
        for key in table:
            if key not in keys:
                raise InputError(f"Unknown key {_name((*at, key))}. {_hint(key, list(keys))}")
        values = {}
        for key, option in keys.items():
            if key in table:
                values[key] = self._value(option, table[key], (*at, key))
            elif option.default is REQUIRED:
                raise InputError(f"{_name(at)} has no {key}; add that key.")
        if kind is not Material:
            return self._make and self._make(kind, values, _name(at))
        for key in values.keys() & MAP_CHANNELS if "source" in table else ():
            values["source"] = self._path(table["source"], (*at, "source"))  # No built-in one takes maps.
            if not values[key].is_file():  # Then it names a file within the set.
                values[key] = table[key]
        self.materials[at[-1]] = self._make and self._make(kind, values, _name(at))
        return self.materials[at[-1]]

    def _value(self, option: Option, value: Any, at: KeyPath) -> Any:
        first, classes = option.forms[0], table_classes(option)
        if first.type is Material and at[0] != "materials":
            return self._named_material(value, at)
        if isinstance(value, dict) and classes:
            table, name = dict(value), next(iter(classes))
            if len(classes) > 1:
                name = check_choice(_name((*at, "type")), table.pop("type", None), classes)
            return self._table(classes[name], table, at)
        form = option.form_of(value)
        if form is None:
            raise InputError(_wrong_type(option, value, at))
        if form.type is Path:
            return self._path(value, at)
        if form.type is Sequence:
            return [self._value(form.item, item, (*at, index)) for index, item in enumerate(value)]
        if form.type is Mapping:
            if not all(isinstance(item, dict) for item in value.values()):
                raise InputError(f"Each of the {_name(at)} needs a name; head it with [{_name(at)}.NAME].")
            return {name: self._value(form.item, item, (*at, name)) for name, item in value.items()}
        if form.type is tuple and form.item.is_optional and len(value) == 2:
            low, high = value  # TOML has no None, so an infinite limit stands for an open side.
            return None if low == -math.inf else low, None if high == math.inf else high
        return value

    def _path(self, text: str, at: KeyPath) -> Path:
        if any(escaped in text for escaped in "\0\b\t\n\f\r"):
            raise InputError(f"{_name(at)} is {text!r}, which holds a control character. {_BACKSLASH_ADVICE}")
        self.paths[at] = self._folder / as_path(text.replace("\\", "/"))
        return self.paths[at]

    def _named_material(self, name: Any, at: KeyPath) -> Any:
        """One of the file's materials, a built-in one, or the set at a path."""
        if isinstance(name, str) and name in self.materials:
            return self.materials[name]
        source = self._value(_KEYS[Material]["source"], name, at)
        if self._make and source not in self.materials:
            if isinstance(source, Path) and name.isidentifier() and not source.exists():
                names = [known for known in self.materials if isinstance(known, str)]
                check_choice(_name(at), name, dict.fromkeys([*names, *BUILTIN_NAMES]))
            self.materials[source] = self._make(Material, {"source": source}, _name(at[:-1]))
        return self.materials.get(source)


def _read(path: Path) -> str:
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise InputError(
                f"It is over {_MAX_BYTES // 10**6} MB, too large for a scene file; check the path."
            )
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read it: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError:
        raise InputError("It is not UTF-8 text; save it as UTF-8.") from None


def _parse(text: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        found = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(found[1]) - 1] if found else text.rstrip().rpartition("\n")[2]
        advice = _BACKSLASH_ADVICE if "\\" in line else f"Correct `{line.strip()[:80]}`."
        raise InputError(f"It is not valid TOML: {error}. {advice}") from None


def _name(at: KeyPath) -> str:
    """Such as layers[1].mask."""
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in at).removeprefix(".")


def _hint(key: str, keys: list[str]) -> str:
    if key in _KEYS[Scene]:
        return "It belongs at the top of the file, above the first [table]."
    nearest = difflib.get_close_matches(key.lower(), keys, n=1)
    return f"Did you mean {nearest[0]}?" if nearest else f"The keys there are {', '.join(keys)}."


def _wrong_type(option: Option, value: Any, at: KeyPath) -> str:
    def in_toml(form: Form) -> str:
        if keys_of(form.type) or form.type is Mapping:
            return "a table"
        return (
            "a list" if form.type is Sequence else str(form).replace("True", "true").replace("False", "false")
        )

    name = _name(at)
    if isinstance(value, dict) and any(
        form.type is Sequence and table_classes(form.item) for form in option.forms
    ):
        return f"{name} is a list of tables; head each with [[{name}]], in double brackets."
    if len(option.forms) == 1 and option.forms[0].type is Literal:
        option.checked(name, value)  # Its error suggests the nearest choice.
    return f"{name} is {reprlib.repr(value)}; give {' or '.join(map(in_toml, option.forms))}."
