"""Put OBJ text in the one spelling that trimesh reads correctly."""

import re

_RELATIVE_INDEX = re.compile(r"^f .*-", re.MULTILINE)
_COUNTED = ("v", "vt", "vn")


def tidy_obj(text: str) -> str:
    """One statement a line, with single spaces, no comments, and indices counted from the start."""
    lines = []
    for line in re.sub(r"\\\r?\n(?=[ \t]*[-+.\d])", " ", text).splitlines():
        if line.lstrip().startswith(("mtllib", "usemtl")):  # Names may hold # and runs of spaces.
            lines.append(" ".join(line.strip().split(maxsplit=1)))
        elif words := line.partition("#")[0].split():
            lines.append(" ".join(words))
    text = "\n".join(lines)
    return _absolute_indices(lines) if _RELATIVE_INDEX.search(text) else text


def _absolute_indices(lines: list[str]) -> str:
    """A negative index counts back from its own line; trimesh would count from the end of the file."""
    seen = dict.fromkeys(_COUNTED, 0)
    for number, line in enumerate(lines):
        keyword, *corners = line.split()
        if keyword in seen:
            seen[keyword] += 1
        elif keyword == "f":
            lines[number] = "f " + " ".join(
                "/".join(
                    str(seen[kind] + 1 + int(index)) if index.startswith("-") else index
                    for kind, index in zip(_COUNTED, corner.split("/"), strict=False)
                )
                for corner in corners
            )
    return "\n".join(lines)
