"""A dataset's files, and the record of its settings, which a later run must match to add to it."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from hexterra.errors import OutputError
from hexterra.files.atomic import StrPath, write_files
from hexterra.files.outputs import check_outputs, output_folder

_PARTS = {
    "file_path": "images/{:05d}.png",
    "depth_file_path": "depths/{:05d}.npy",
    "normal_file_path": "normals/{:05d}.npy",
    "layer_file_path": "layers/{:05d}.png",
    "instance_file_path": "instances/{:05d}.npy",
}
_RECORD, _TRANSFORMS = "settings.json", "transforms.json"
_OUR_NAME = re.compile(r"[0-9]{5,}\.(png|npy)")


class DatasetFolder:
    """Get one from `claim_folder`."""

    def __init__(self, path: Path, has_instances: bool) -> None:
        self.path = path
        self._parts = list(_PARTS)[: None if has_instances else -1]
        # These changes wait for the first view, so that a run that fails at once changes nothing.
        self._new_record: dict[Path, bytes] = {}
        self._overwritten: list[Path] = []

    def begin(
        self, settings: dict[str, Any], views: list[str], inputs: Iterable[Path], *, overwrite: bool
    ) -> list[int]:
        """Compare the settings and each view's checksum with the record. Returns the views still to draw."""
        found, record = self._existing_files(), self._record()
        transforms, record_path = self.path / _TRANSFORMS, self.path / _RECORD
        if record is None and (found or transforms.exists() or record_path.exists()):
            raise OutputError(
                f"{self.path} holds a dataset that has no record from hexterra. Choose another folder."
            )
        check_outputs([transforms, record_path, *(found if overwrite else ())], inputs)
        self._new_record = {record_path: _json({"hexterra": settings, "views": views})}
        if overwrite:
            self._overwritten = [transforms, *found]
            return list(range(len(views)))
        if record is not None and found:
            changed = [name for name, value in settings.items() if record["hexterra"].get(name) != value]
            if any(old != new for old, new in zip(record["views"], views, strict=False)):
                changed.append("cameras, suns or what is varied")
            if changed:
                raise OutputError(
                    f"{self.path} holds views made with other settings ({', '.join(changed)}). "
                    "Choose another folder, or give --overwrite to delete them."
                )
            drawn = 1 + max(int(file.stem) for file in found)
            if drawn > len(views):
                raise OutputError(
                    f"{self.path} holds {drawn} views, and {_TRANSFORMS} would list only {len(views)}. "
                    f"Ask for {drawn} or more, choose another folder, or give --overwrite to delete them."
                )
        return [index for index in range(len(views)) if not self._is_complete(index)]

    def write_view(self, index: int, contents: Sequence[bytes]) -> None:
        """Write its colour, depth, normals, labels and any instances."""
        self._write(zip(self._paths(index), contents, strict=True))

    def finish(self, transforms: dict[str, Any]) -> None:
        """Write the cameras with their files, which marks the dataset complete."""
        frames = [self._view_files(index) | frame for index, frame in enumerate(transforms["frames"])]
        self._write([(self.path / _TRANSFORMS, _json(transforms | {"frames": frames}))])

    def _write(self, files: Iterable[tuple[Path, bytes]]) -> None:
        write_files([*files, *self._new_record.items()], remove=self._overwritten)
        self._new_record, self._overwritten = {}, []

    def _view_files(self, index: int) -> dict[str, str]:
        return {key: _PARTS[key].format(index) for key in self._parts}

    def _paths(self, index: int) -> list[Path]:
        return [self.path / name for name in self._view_files(index).values()]

    def _is_complete(self, index: int) -> bool:
        return all(path.is_file() and path.stat().st_size > 0 for path in self._paths(index))

    def _existing_files(self) -> list[Path]:
        folders = [(self.path / pattern).parent for pattern in _PARTS.values()]
        files = (file for folder in folders for file in folder.glob("*"))
        return [file for file in files if _OUR_NAME.fullmatch(file.name)]

    def _record(self) -> dict[str, Any] | None:
        try:
            record = json.loads((self.path / _RECORD).read_bytes())
            return {"hexterra": dict(record["hexterra"]), "views": list(record["views"])}
        except (FileNotFoundError, KeyError, TypeError, ValueError):
            return None


def _json(content: dict[str, Any]) -> bytes:
    return json.dumps(content, indent=1).encode()


@contextmanager
def claim_folder(path: StrPath, *, has_instances: bool = False) -> Iterator[DatasetFolder]:
    """Lock a folder against other runs. The lock is released if the process dies."""
    from filelock import FileLock

    folder = output_folder(path)
    with ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(folder / ".lock", timeout=0))
        except TimeoutError:
            raise OutputError(
                f"Another run is writing {path}. Wait for it, or choose another folder."
            ) from None
        except OSError as error:
            raise OutputError(f"Cannot write in {path}: {error.strerror}. Choose another folder.") from error
        yield DatasetFolder(folder, has_instances)
