"""Choose the file for a page or the module, and write it."""

from collections.abc import Iterable
from pathlib import Path

from hexterra.files.atomic import StrPath
from hexterra.files.outputs import check_outputs, output_folder, write_outputs
from hexterra.files.paths import as_path
from hexterra.files.signature import signed


def output_file(path: StrPath, name: str, suffixes: tuple[str, ...]) -> Path:
    """`path` if it has one of the suffixes, or else `name` in that folder.

    A folder may hold someone's own site, so there only a file that is as hexterra wrote it is replaced.
    """
    if (target := as_path(path)).suffix.lower() in suffixes:
        check_outputs([target])
    else:
        target = output_folder(path, suffixes) / name
        check_outputs([], derived=[target])
    return target


def write_text(path: Path, text: str, inputs: Iterable[Path] = ()) -> None:
    """Write UTF-8, replacing none of the `inputs`."""
    write_outputs({path: signed(text.encode(errors="replace"), path.suffix.lower())}, inputs)
