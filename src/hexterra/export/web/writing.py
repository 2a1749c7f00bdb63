"""Where a page or the module goes, and its writing."""

from contextlib import suppress
from pathlib import Path

from hexterra.errors import OutputError
from hexterra.files.atomic import StrPath, atomic_write
from hexterra.files.outputs import check_outputs
from hexterra.files.paths import as_path

_SIGNATURE = b"hexterra web"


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
