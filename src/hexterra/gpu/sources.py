"""GLSL text: a file with its includes in place."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from hexterra.gpu.blocks import BLOCK_TYPES, ENUM_TYPES, Block

SHADERS = Path(__file__).parents[1] / "shaders"
_INCLUDE = re.compile(r'#include ["<]([\w./]+)[">]')


class Source(NamedTuple):
    """A file with every include in place, once.

    Attributes:
        names: The files, blocks and enums in it, in the order that `#line` numbers them.
    """

    text: str
    names: tuple[str, ...]

    @property
    def block_types(self) -> list[type[Block]]:
        """The blocks that it includes."""
        return [BLOCK_TYPES[name] for name in self.names if name in BLOCK_TYPES]

    def variant(self, defines: Mapping[str, int]) -> str:
        """The text after its blocks' defines: those given, or else their defaults."""
        return (
            "".join(
                f"#define {name} {int(defines.get(name, default))}\n"
                for block in self.block_types
                for name, default in block.default_defines.items()
            )
            + self.text
        )


@cache
def load_source(name: str, folders: tuple[Path, ...] = (SHADERS,)) -> Source:
    """Each file comes from the first of `folders` that has it."""
    names: list[str] = []
    return Source(_expand(name, folders, names), tuple(names))


def _expand(name: str, folders: tuple[Path, ...], names: list[str]) -> str:
    number = len(names)
    names.append(name)
    lines = [f"#line 1 {number}"]
    for line_number, line in enumerate(_read(name, folders).splitlines(), 1):
        include = _INCLUDE.match(line)
        if include is None:
            lines.append(line)
            continue
        if include[1] not in names:
            lines.append(_expand(include[1], folders, names))
        lines.append(f"#line {line_number + 1} {number}")
    return "\n".join(lines) + "\n"


def _read(name: str, folders: tuple[Path, ...]) -> str:
    if name in BLOCK_TYPES:
        return "\n".join(f"uniform {field.declaration}" for field in BLOCK_TYPES[name].uniforms.values())
    if name in ENUM_TYPES:
        return "\n".join(f"#define {name.upper()}_{item.name} {item.value}" for item in ENUM_TYPES[name])
    folder = next((folder for folder in folders if (folder / name).is_file()), folders[-1])
    return (folder / name).read_text(encoding="utf-8")
