"""Write the keywords.pyi files, from which editors and type checkers learn the options' names and types.

Run this after changing an option: python scripts/write_stubs.py
"""

import subprocess
import sys
from pathlib import Path
from types import ModuleType, NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, is_typeddict

from hexterra.loading import keywords as source_keywords
from hexterra.terrain import keywords as terrain_keywords

MODULES = (terrain_keywords, source_keywords)
_HEADER = "# Written by scripts/write_stubs.py from the options' declarations. Do not edit."


def stub_path(module: ModuleType) -> Path:
    """Where a module's stub lies."""
    return Path(str(module.__file__)).with_suffix(".pyi")


def stub(module: ModuleType) -> str:
    """The module's TypedDicts as source code. Keys that several share are written once, in a base class."""
    imports = {"from typing import TypedDict"}
    earlier = [each for other in MODULES[: MODULES.index(module)] for each in _typed_dicts(other).items()]
    known = {name: set(keys) for name, keys in earlier}
    imports |= {f"from {MODULES[0].__name__} import {name}" for name in known}
    classes = _typed_dicts(module)
    largest = max(classes.values(), key=len)
    similar = [keys for keys in classes.values() if len(keys) >= len(largest) - 1]
    shared = {key: kind for key, kind in largest.items() if all(key in keys for keys in similar)}
    if shared not in classes.values():
        classes["_Shared"] = shared

    lines = []
    for name, keys in sorted(classes.items(), key=lambda item: len(item[1])):
        own, bases = set(keys), []
        for base in sorted(known, key=lambda base: -len(known[base])):
            if known[base] <= own:
                own -= known[base]
                bases.append(base)
        lines.append(f"class {name}({', '.join(bases) or 'TypedDict'}, total=False):")
        lines += [f"    {key}: {_type_text(kind, imports)}" for key, kind in keys.items() if key in own]
        known[name] = set(keys)
    text = "\n".join([_HEADER, "", *sorted(imports), *lines])
    for command in (["check", "--fix-only"], ["format"]):
        ruff = [sys.executable, "-m", "ruff", *command, "--quiet", "--stdin-filename", str(stub_path(module))]
        text = subprocess.run(ruff, input=text, capture_output=True, text=True, check=True).stdout
    return text


def _typed_dicts(module: ModuleType) -> dict[str, dict[str, Any]]:
    return {name: each.__annotations__ for name, each in vars(module).items() if is_typeddict(each)}


def _type_text(kind: Any, imports: set[str]) -> str:
    """A type as source code. The imports that it needs are added to `imports`."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        return " | ".join(_type_text(each, imports) for each in arguments)
    if origin is Literal:
        imports.add("from typing import Literal")
        return f"Literal[{', '.join(map(repr, arguments))}]"
    if origin is not None:
        return f"{_type_text(origin, imports)}[{', '.join(_type_text(each, imports) for each in arguments)}]"
    if kind is Path:
        imports.add("from os import PathLike")
        return "str | PathLike[str]"
    if kind.__module__ != "builtins":
        imports.add(f"from {kind.__module__} import {kind.__name__}")
    return "None" if kind is NoneType else kind.__name__


if __name__ == "__main__":
    for each in MODULES:
        stub_path(each).write_text(stub(each), "utf-8")
