"""A folder of exported files, which are written together and replace only those of an earlier export.

A RAW file has no room for hexterra's mark. So terrain.json bears the mark, and lists the others' checksums.
"""

import json
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from hexterra.files.atomic import StrPath, Transaction, transaction
from hexterra.files.outputs import check_outputs, is_among, output_folder, refuse_to_replace
from hexterra.files.signature import signed

SUMMARY_NAME = "terrain.json"
_OWN_NAME = re.compile(r"(\w+/)?[\w-]+\.\w+")  # A list from elsewhere cannot name a file outside the folder.


class ExportFolder:
    """What `export_folder` will write.

    Attributes:
        summary: The entries of terrain.json.
        staged: Where each file is until all are ready, by its name in the folder.
    """

    def __init__(self, path: Path, inputs: list[Path], changes: Transaction, open_files: ExitStack) -> None:
        self.path = path
        self.summary: dict[str, Any] = {}
        self.staged: dict[str, Path] = {}
        self._inputs, self._changes, self._open_files = inputs, changes, open_files
        self._earlier = _listed_checksums(path / SUMMARY_NAME)

    def open(self, name: str) -> BinaryIO:
        """A new file, which the folder closes."""
        target = self.path / name
        check_outputs([target], self._inputs)
        if os.path.lexists(target) and not self._is_unedited(name):
            refuse_to_replace(target)
        self.staged[name] = self._changes.temporary(target)
        return self._open_files.enter_context(self.staged[name].open("wb"))

    def remove_outdated(self) -> None:
        """Delete the earlier export's other files, unless they are inputs or were edited."""
        for name in self._earlier.keys() - self.staged.keys():
            if self._is_unedited(name) and not is_among(self.path / name, self._inputs):
                self._changes.remove(self.path / name)

    def _is_unedited(self, name: str) -> bool:
        path = self.path / name
        return name in self._earlier and path.is_file() and _checksum(path) == self._earlier[name]


def check_folder(path: StrPath, inputs: Iterable[StrPath] = ()) -> Path:
    """`path`, if an export can go there as far as is known before it is made."""
    folder = output_folder(path)
    check_outputs([], inputs, derived=[folder / SUMMARY_NAME])
    return folder


@contextmanager
def export_folder(path: StrPath, inputs: Iterable[Path]) -> Iterator[ExportFolder]:
    """Commit the files and terrain.json if the block succeeds. Otherwise the earlier files are kept."""
    path = check_folder(path, inputs := list(inputs))
    with transaction() as changes:
        summary_file = changes.temporary(path / SUMMARY_NAME)  # Staged first, so that it is committed last.
        with ExitStack() as open_files:
            yield (folder := ExportFolder(path, inputs, changes, open_files))
        folder.remove_outdated()
        folder.summary["files"] = {name: _checksum(staged) for name, staged in folder.staged.items()}
        summary_file.write_bytes(signed(json.dumps(folder.summary, indent=2).encode(), ".json"))


def _listed_checksums(summary: Path) -> dict[str, str]:
    with suppress(OSError, ValueError, KeyError):
        files = json.loads(summary.read_bytes())["files"]
        return {name: checksum for name, checksum in files.items() if _OWN_NAME.fullmatch(name)}
    return {}


def _checksum(path: Path) -> str:
    checksum = 0
    with path.open("rb") as file:
        while piece := file.read(2**20):
            checksum = zlib.crc32(piece, checksum)
    return f"{path.stat().st_size} bytes, CRC {checksum:08x}"
