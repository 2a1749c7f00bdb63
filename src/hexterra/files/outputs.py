"""Check where results will go, before the work of making them."""

import os
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from hexterra.errors import OutputError
from hexterra.files.atomic import StrPath
from hexterra.files.paths import as_path


def check_outputs(outputs: Iterable[StrPath | None], inputs: Iterable[StrPath] = ()) -> None:
    """Refuse outputs that cannot be written, or that would replace an input or each other."""
    taken = {_identity(path): "an input" for path in inputs}
    for output in filter(None, outputs):
        if use := taken.get(_identity(output)):
            raise OutputError(f"Cannot write {output}: it is also {use}. Choose another name.")
        taken[_identity(output)] = "another output"
        path = os.path.realpath(as_path(output))
        if os.path.isdir(path):  # noqa: PTH112 (unlike Path's, these never raise)
            raise OutputError(f"Cannot write {output}: it is a folder. Give a file's name.")
        folder = next(parent for parent in Path(path).parents if os.path.lexists(parent))
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise OutputError(
                f"Cannot write {output}: {folder} is not a folder that you may write in. Choose another path."
            )


def free_path(stem: Path, suffix: str) -> Path:
    """The first of stem.suffix, stem-2.suffix and so on that does not exist."""
    paths = (stem.with_name(stem.name + f"-{number}" * (number > 1) + suffix) for number in count(1))
    return next(path for path in paths if not os.path.lexists(path))


def _identity(path: StrPath) -> object:
    """Equal for all names of one file, through links and on disks that ignore case."""
    path = as_path(path)
    try:
        status = path.stat()
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino
