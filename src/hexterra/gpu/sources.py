"""GLSL text: a stage's file with its includes and switches."""

import re
from collections.abc import Mapping
from importlib.resources import files

_INCLUDE = re.compile(r'#include "([\w.]+)"')


def expand(name: str, included: list[str]) -> str:
    """The file with each include in place, once. `included` gains the files, as `#line` numbers them."""
    included.append(name)
    number = len(included) - 1
    lines = [f"#line 1 {number}"]
    text = (files("hexterra") / "shaders" / name).read_text(encoding="utf-8")
    for line_number, line in enumerate(text.splitlines(), 1):
        found = _INCLUDE.match(line)
        if found is None:
            lines.append(line)
            continue
        if found[1] not in included:
            lines.append(expand(found[1], included))
        lines.append(f"#line {line_number + 1} {number}")
    return "\n".join(lines)


def stage_source(name: str, defines: Mapping[str, int]) -> tuple[str, list[str]]:
    """A stage's whole text, and its files by number."""
    included: list[str] = []
    switches = "".join(f"#define {key} {int(value)}\n" for key, value in defines.items())
    return f"#version 410 core\n{switches}{expand(name, included)}\n", included
