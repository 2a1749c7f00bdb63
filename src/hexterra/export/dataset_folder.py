"""A dataset's files, and the record that keeps views of other settings out of them."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from hexterra.errors import OutputError
from hexterra.files.atomic import StrPath, atomic_write, write_files
from hexterra.files.paths import as_path

_PARTS = {
    "file_path": "images/{:05d}.png",
    "depth_file_path": "depths/{:05d}.npy",
    "normal_file_path": "normals/{:05d}.npy",
    "layer_file_path": "layers/{:05d}.png",
}
_RECORD, _TRANSFORMS = "settings.json", "transforms.json"
_OUR_NAME = re.compile(r"(\d{5,}|\.partial-[0-9a-f]{12})\.(png|npy)")


def view_files(index: int) -> dict[str, str]:
    """A view's colour, depth, normals and labels within the folder, by their keys in transforms.json."""
    return {key: pattern.format(index) for key, pattern in _PARTS.items()}


class DatasetFolder:
    """Get one from `claim_folder`."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def begin(self, settings: dict[str, Any], views: list[str], *, overwrite: bool) -> list[int]:
        """Record the settings and each view's checksum. Returns the numbers of the views still to draw."""
        found = self._view_files()
        record = self._record()
        if record is None and (found or (self.path / _TRANSFORMS).exists() or (self.path / _RECORD).exists()):
            raise OutputError(
                f"{self.path} holds a dataset that has no record from hexterra. Choose another folder."
            )
        if record is not None and found:
            changed = [name for name, value in settings.items() if record["hexterra"].get(name) != value]
            if any(old != new for old, new in zip(record["views"], views, strict=False)):
                changed.append("cameras or suns")
            if overwrite:
                for file in [self.path / _TRANSFORMS, *found]:
                    file.unlink(missing_ok=True)
            elif changed:
                raise OutputError(
                    f"{self.path} holds views made with other settings ({', '.join(changed)}). "
                    "Choose another folder, or give --overwrite to delete them."
                )
            else:
                views = views + record["views"][len(views) :]
        self._write_json(_RECORD, {"hexterra": settings, "views": views})
        for file in found:
            if file.name.startswith("."):
                file.unlink(missing_ok=True)
        return [index for index in range(len(views)) if not all(map(self._has, view_files(index).values()))]

    def write_view(self, index: int, contents: Sequence[bytes]) -> None:
        """Write the files of `view_files`, in its order."""
        write_files(zip([self.path / name for name in view_files(index).values()], contents, strict=True))

    def finish(self, transforms: dict[str, Any]) -> None:
        """Write the cameras, which marks the dataset complete."""
        self._write_json(_TRANSFORMS, transforms)

    def _has(self, name: str) -> bool:
        """A power cut can leave a renamed file empty."""
        return (self.path / name).is_file() and (self.path / name).stat().st_size > 0

    def _view_files(self) -> list[Path]:
        folders = [(self.path / pattern).parent for pattern in _PARTS.values()]
        return [
            f
            for folder in folders
            if folder.is_dir()
            for f in folder.iterdir()
            if _OUR_NAME.fullmatch(f.name)
        ]

    def _record(self) -> dict[str, Any] | None:
        try:
            record = json.loads((self.path / _RECORD).read_bytes())
            return {"hexterra": dict(record["hexterra"]), "views": list(record["views"])}
        except (FileNotFoundError, KeyError, TypeError, ValueError):
            return None

    def _write_json(self, name: str, content: dict[str, Any]) -> None:
        with atomic_write(self.path / name) as partial:
            partial.write_text(json.dumps(content, indent=1), "utf-8")


@contextmanager
def claim_folder(path: StrPath) -> Iterator[DatasetFolder]:
    """Hold the sole right to write in a folder. It ends if the process dies."""
    from filelock import FileLock

    folder = as_path(path)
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
        yield DatasetFolder(folder)
