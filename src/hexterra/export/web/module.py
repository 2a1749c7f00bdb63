"""The ES module that hex-tiles a three.js material."""

import re
from pathlib import Path

from hexterra.export.web.shader_inputs import TEMPLATES, web_glsl
from hexterra.export.web.writing import output_file, write_text
from hexterra.files.atomic import StrPath

MODULE_NAME = "hex-tiling.js"


def template(name: str) -> str:
    """The text of a file in templates/."""
    return (TEMPLATES / name).read_text(encoding="utf-8")


def module_source() -> str:
    """The module, with the renderer's GLSL in the places that name a file."""

    def literal(found: re.Match[str]) -> str:
        return "`\n" + re.sub(r"[`\\$]", r"\\\g<0>", web_glsl(found[1], {})) + "\n`"

    return re.sub(r"`/\* ([\w./]+) \*/`", literal, template(MODULE_NAME))


def three_module(path: StrPath) -> Path:
    """Write the module to a .js or .mjs file, or as hex-tiling.js in a folder, and return its path."""
    target = output_file(path, MODULE_NAME, (".js", ".mjs"))
    write_text(target, module_source())
    return target
