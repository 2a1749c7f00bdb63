"""The ES module that hex-tiles a three.js material."""

import re
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

from hexterra.errors import OutputError
from hexterra.files.atomic import StrPath, atomic_write
from hexterra.files.outputs import check_outputs
from hexterra.files.paths import as_path
from hexterra.gpu.sources import expand

MODULE_NAME = "hex-tiling.js"
_SIGNATURE = b"hexterra web"
_TEMPLATES = files("hexterra.export.web") / "templates"


def template(name: str) -> str:
    """The text of a file in templates/."""
    return (_TEMPLATES / name).read_text(encoding="utf-8")


def glsl(name: str, included: list[str]) -> str:
    """A file of templates/ or of shaders/, with each include that is not yet among `included`."""
    if name in included:
        return ""
    if not (_TEMPLATES / name).is_file():
        return re.sub(
            r"(?m)^#line .*\n?", "", expand(name, included)
        )  # They would renumber three.js's lines.
    included.append(name)
    return re.sub(r'#include "(.+)"', lambda found: glsl(found[1], included), template(name))


def module_source() -> str:
    """The module, with the renderer's GLSL in the places that name a file."""

    def literal(found: re.Match[str]) -> str:
        return "`\n" + re.sub(r"[`\\$]", r"\\\g<0>", glsl(found[1], [])) + "\n`"

    return re.sub(r"`/\* ([\w.]+) \*/`", literal, template(MODULE_NAME))


def three_module(path: StrPath) -> Path:
    """Write the module to a .js or .mjs file, or as hex-tiling.js in a folder, and return its path."""
    target = output_file(path, MODULE_NAME, (".js", ".mjs"))
    write_text(target, module_source())
    return target


def output_file(path: StrPath, name: str, suffixes: tuple[str, ...]) -> Path:
    """`path` if it has one of the suffixes, or else `name` in that folder.

    A folder may hold someone's own site, so there only a file that hexterra wrote is replaced.
    """
    given = as_path(path)
    target = given if given.suffix.lower() in suffixes else given / name
    check_outputs([target])
    with suppress(OSError):
        if target != given and _SIGNATURE not in target.read_bytes()[:500]:
            raise OutputError(
                f"{target} is not from hexterra. Choose another folder, or name the file to replace it."
            )
    return target


def write_text(path: Path, text: str) -> None:
    """Write whole or not at all."""
    with atomic_write(path) as partial:
        partial.write_text(text, encoding="utf-8", errors="replace", newline="\n")
