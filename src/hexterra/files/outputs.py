"""Decide which files a command may replace."""

import os
import re
from collections.abc import Iterable, Mapping
from itertools import count
from pathlib import Path
from typing import NoReturn

from hexterra.errors import OutputError
from hexterra.files.atomic import StrPath, sidecars, write_files
from hexterra.files.paths import as_path
from hexterra.files.signature import is_signed, signed


def check_outputs(
    outputs: Iterable[StrPath], inputs: Iterable[StrPath] = (), derived: Iterable[Path] = ()
) -> None:
    """Refuse outputs that cannot be written, or that would replace an input or each other.

    `derived` are outputs whose names the user did not give. They replace only files that hexterra wrote.
    """
    derived = list(derived)
    taken = {_identity(path): "an input" for path in inputs}
    for output in (*outputs, *derived):
        for path in (output, *sidecars(output)):
            if use := taken.get(identity := _identity(path)):
                raise OutputError(f"Cannot write over {path}: it is also {use}. Choose another name.")
            taken[identity] = "another output"
        _check_writable(output)
    for path in derived:
        if os.path.lexists(path) and not is_signed(path):
            refuse_to_replace(path)


def refuse_to_replace(path: Path) -> NoReturn:
    """Raise the error for a file that is in an output's way."""
    raise OutputError(
        f"{path} is not from hexterra, or has been edited, and the output would replace it. "
        "Move it away, or choose another name or folder."
    )


def is_among(path: Path, files: Iterable[StrPath]) -> bool:
    """Whether `path` is one of `files`, under any of its names."""
    return _identity(path) in map(_identity, files)


def write_outputs(
    named: Mapping[Path, bytes],
    inputs: Iterable[StrPath] = (),
    derived: Mapping[Path, bytes] | None = None,
    outdated: Iterable[Path] = (),
) -> None:
    """Write files together, if `check_outputs` allows them all.

    `outdated` are derived files of an earlier run. They are deleted unless they are inputs, or were edited.
    """
    derived, inputs = derived or {}, list(inputs)
    check_outputs(named, inputs, derived)
    write_files(
        [*named.items(), *((path, signed(content, path.suffix)) for path, content in derived.items())],
        remove=[path for path in outdated if is_signed(path) and not is_among(path, inputs)],
    )


def output_folder(path: StrPath, files: tuple[str, ...] = ()) -> Path:
    """`path` as a folder to write in. A new one with a suffix is refused, since a file was probably meant.

    `files` are the suffixes that the caller takes in place of a folder.
    """
    folder = as_path(path)
    _check_writable(folder / "file")
    if re.search(r"[^./\\]\.[A-Za-z]\w*$", os.fspath(path)) and not folder.is_dir():
        other = f"a {files[0]} file, or " if files else ""
        raise OutputError(f"Cannot write {path} as a file. Give {other}a folder's name, ending in /.")
    return folder


def free_path(stem: Path, suffix: str) -> Path:
    """The first of stem.suffix, stem-2.suffix and so on that does not exist."""
    names = (stem.name if number == 1 else f"{stem.name}-{number}" for number in count(1))
    return next(path for name in names if not os.path.lexists(path := stem.with_name(name + suffix)))


def _check_writable(output: StrPath) -> None:
    path = Path(os.path.realpath(as_path(output)))
    if os.path.lexists(path):
        if not path.is_file():
            raise OutputError(f"Cannot write {output}: it is a folder or a device. Give a file's name.")
        if not os.access(path, os.W_OK):
            raise OutputError(f"Cannot write {output}: it is read-only. Choose another name.")
    folder = next(filter(os.path.lexists, path.parents))
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise OutputError(
            f"Cannot write {output}: {folder} is not a folder that you may write in. Choose another path."
        )


def _identity(path: StrPath) -> object:
    """Equal for all names of one file, through links and on disks that ignore case."""
    path = as_path(path)
    try:
        status = path.stat()
    except OSError:
        return os.path.normcase(os.path.realpath(path))
    # Some network drives give every file the number 0.
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path).casefold()
