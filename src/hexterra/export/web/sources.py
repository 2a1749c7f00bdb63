"""The text that pages and the module are made from: templates/, and the renderer's shaders."""

import re
from importlib.resources import files

from hexterra.gpu.sources import expand

_TEMPLATES = files("hexterra.export.web") / "templates"


def template(name: str) -> str:
    """The text of a file in templates/."""
    return (_TEMPLATES / name).read_text(encoding="utf-8")


def glsl(name: str, included: list[str]) -> str:
    """A file of templates/ or of shaders/, with each include that is not yet among `included`."""
    if name in included:
        return ""
    if not (_TEMPLATES / name).is_file():
        # Line directives would renumber three.js's own lines.
        return re.sub(r"(?m)^#line .*\n?", "", expand(name, included))
    included.append(name)
    return re.sub(r'#include "(.+)"', lambda found: glsl(found[1], included), template(name))
