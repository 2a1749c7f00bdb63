"""Write a set of files together, or not at all.

New files are staged in a hidden folder beside their targets, and renamed into place once all are on the disk.
"""

import os
import platform
import re
import shutil
import tempfile
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from hexterra.errors import OutputError
from hexterra.files.paths import as_path

StrPath = str | os.PathLike[str]

# GDAL keeps a raster's overviews, mask, statistics and georeference beside it, under these added suffixes.
_SIDECARS = (".ovr", ".OVR", ".msk", ".MSK", ".msk.ovr", ".aux", ".aux.xml", ".ovr.aux.xml")
_STAGING_NAME = re.compile(r"\.partial-([0-9a-f]{8})-([0-9]{1,9})-\w+")
# A container may have its host's name, but it numbers its processes in a namespace of its own.
_PID_NAMESPACE = Path(os.path.realpath("/proc/self/ns/pid")).name
_MACHINE = f"{zlib.crc32((platform.node() + _PID_NAMESPACE).encode()):08x}"
_DAY_S = 86_400


class Transaction:
    """The changes that `transaction` will commit."""

    def __init__(self, cleanup: ExitStack) -> None:
        self.current: StrPath = "the output"  # For messages.
        self._cleanup = cleanup
        self._staging: dict[Path, Path] = {}
        self._changes: dict[Path, Path | None] = {}  # Each target's new file, or None to remove it.

    def write(self, path: StrPath, content: bytes) -> None:
        """Stage a file. Encode it in memory: Pillow, NumPy and GDAL can meet a full disk without raising."""
        self.temporary(path).write_bytes(content)

    def temporary(self, path: StrPath) -> Path:
        """A path with the same suffix, to be filled by a writer that reports every failure."""
        self.current, target = path, as_path(path).resolve()
        for sidecar in sidecars(path):  # They describe the old content.
            self.remove(sidecar)
        new = self._changes[target] = self._folder(target) / f"{len(self._changes)}{target.suffix}"
        return new

    def remove(self, path: Path) -> None:
        """Delete a file, unless the transaction also writes it."""
        self._changes.setdefault(path.parent.resolve() / path.name, None)

    def commit(self) -> None:
        """Make the changes, with the first one last. If any fails, the earlier files are put back."""
        for target, new in self._changes.items():
            if new is not None:
                self.current = target
                with new.open("r+b") as file:
                    os.fsync(file.fileno())  # Network and quota errors may show only now.
                with suppress(OSError):
                    shutil.copymode(target, new)
        with ExitStack() as undo:
            for number, (target, new) in enumerate(reversed(self._changes.items())):
                self.current = target
                if target.is_file():
                    backup = self._folder(target) / f"old-{number}"
                    try:
                        os.link(target, backup)
                    except OSError:  # The file system has no hard links.
                        target.rename(backup)
                    undo.callback(os.replace, backup, target)
                else:
                    undo.callback(target.unlink, missing_ok=True)
                if new is None:
                    target.unlink(missing_ok=True)
                else:
                    new.replace(target)
            undo.pop_all()

    def _folder(self, target: Path) -> Path:
        if target.parent not in self._staging:
            self._staging[target.parent] = self._cleanup.enter_context(_staging_folder(target.parent))
        return self._staging[target.parent]


@contextmanager
def transaction() -> Iterator[Transaction]:
    """Commit the staged files if the block succeeds. Otherwise every earlier file stays as it was."""
    with ExitStack() as cleanup:
        changes = Transaction(cleanup)
        try:
            yield changes
            changes.commit()
        except OSError as error:
            raise OutputError(
                f"Cannot write {changes.current}: {error.strerror or error}. "
                "Choose another path, or make room there."
            ) from error


@contextmanager
def atomic_write(path: StrPath) -> Iterator[Path]:
    """A transaction of one `temporary` file."""
    with transaction() as changes:
        yield changes.temporary(path)


def write_files(files: Iterable[tuple[StrPath, bytes]], remove: Iterable[Path] = ()) -> None:
    """Write each path's bytes, and delete the files in `remove`, in one transaction."""
    with transaction() as changes:
        for path, content in files:
            changes.write(path, content)
        for path in remove:
            changes.remove(path)


def sidecars(path: StrPath) -> list[Path]:
    """The files that GDAL has derived from the one at `path`. Replacing it deletes them."""
    names = [f"{as_path(path)}{suffix}" for suffix in _SIDECARS]
    return list(map(Path, filter(os.path.isfile, names)))


@contextmanager
def _staging_folder(parent: Path) -> Iterator[Path]:
    """A hidden folder, whose name tells which process on which machine is using it."""
    parent.mkdir(parents=True, exist_ok=True)
    _remove_abandoned(parent, second=int(time.monotonic()))
    folder = Path(tempfile.mkdtemp(prefix=f".partial-{_MACHINE}-{os.getpid()}-", dir=parent))
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@lru_cache(maxsize=16)  # Once a second at most, or saving many frames would list their folder for each.
def _remove_abandoned(parent: Path, second: int) -> None:
    """Delete the staging folders of processes that were killed."""
    for folder in parent.glob(".partial-*"):
        with suppress(OSError):
            if (found := _STAGING_NAME.fullmatch(folder.name)) and _is_abandoned(folder, *found.groups()):
                shutil.rmtree(folder)


def _is_abandoned(folder: Path, machine: str, process: str) -> bool:
    if machine != _MACHINE or os.name != "posix":  # The process cannot be looked up.
        return time.time() - max(path.stat().st_mtime for path in (folder, *folder.iterdir())) > _DAY_S
    try:
        os.kill(int(process), 0)  # Signal 0 only tests whether the process exists.
    except ProcessLookupError:
        return True
    return False
