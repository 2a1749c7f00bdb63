"""Hand a full-screen shader its uniforms as flat varyings.

llvmpipe 22 loads each uniform number afresh for every eight pixels, behind a bounds check, which
was a third of the cost of shading. It reads a flat varying for next to nothing.
"""

import re
from collections.abc import Mapping

PREFIX = "relayed_"
"""Starts the name of the vertex stage's uniform that feeds a varying."""

_ROOM = 120  # Of llvmpipe's 128 numbers; the linker's packing may waste a few.
_DECLARATION = re.compile(r"^uniform (?!sampler)(\w+) (\w+)(\[\w+\])?;(?!.*// Indexed)", re.MULTILINE)


def relay_uniforms(vertex: str, fragment: str, sizes: Mapping[str, int]) -> tuple[str, str]:
    """Both stages' text with as many uniforms relayed as fit, given how many numbers each one in use holds.

    One that is declared with a comment starting "Indexed" is left alone: pixels pick their own element.
    """
    declared = {found[2]: found for found in _DECLARATION.finditer(fragment) if found[2] in sizes}
    room, declarations, copies = _ROOM, "", ""
    for name in sorted(declared, key=lambda name: sizes[name]):
        room -= sizes[name]
        if room < 0:
            break
        whole, kind, length = declared[name][0], declared[name][1], declared[name][3] or ""
        fragment = fragment.replace(whole, f"flat in {kind} {name}{length};")
        declarations += f"uniform {kind} {PREFIX}{name}{length}; flat out {kind} {name}{length}; "
        copies += f" {name} = {PREFIX}{name};"
    return vertex.replace("void main() {", f"{declarations}void main() {{{copies}"), fragment
