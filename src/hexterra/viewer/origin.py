"""The files that a scene came from, and whether they have changed."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from hexterra.errors import HexterraError
from hexterra.files.atomic import StrPath
from hexterra.files.paths import as_path
from hexterra.loading.scene_file import is_scene_file
from hexterra.loading.sources import as_scene
from hexterra.loading.tables import Decoder, read_toml
from hexterra.options import take
from hexterra.scene.scene import Scene

_FILES_IN_A_FOLDER = 500  # A texture set has a dozen. Beyond this, a folder's files are not watched.


class Origin:
    """Opens a scene, and opens it again when its files change.

    Args:
        paths: An elevation file or tiles, a scene file or a model. None at all is the built-in landscape.
        options: Those of `as_scene`.
    """

    def __init__(self, paths: Sequence[StrPath], options: dict[str, Any]) -> None:
        # A notebook may change its working folder. A built-in model's name is no file.
        self.paths = [path.absolute() if path.exists() else path for path in map(as_path, paths)]
        self.options = options
        self._named: list[Path] = []
        self._read: tuple[Path, ...] = ()
        self.scene = self.open()

    @property
    def permissions(self) -> dict[str, Any]:
        """The options that a scene file cannot grant itself."""
        return take(dict(self.options), ["allow_network"])

    @property
    def scene_file(self) -> Path | None:
        """The scene file, if the source is one."""
        return self.paths[0] if len(self.paths) == 1 and is_scene_file(self.paths[0]) else None

    def open(self) -> Scene:
        """Read the files. Whether that succeeds or not, they count as unchanged from now."""
        if file := self.scene_file:
            with suppress(HexterraError):  # Opening will say what is wrong; the old files stay watched.
                self._named = list(Decoder(read_toml(file), file.parent).paths.values())
        self._opened = self._seen = self._stamps()
        self._is_broken = True
        self.scene, self._is_broken = as_scene(self.paths or None, **self.options), False
        self._read = self.scene.files
        # Files that were known keep their earlier stamps, so that a change during the read is noticed.
        self._opened = self._seen = {
            path: self._opened.get(path, now) for path, now in self._stamps().items()
        }
        return self.scene

    def is_stale(self) -> bool:
        """Whether `scene` is no longer what the files say."""
        return self._is_broken or self._stamps() != self._opened

    def has_settled(self) -> bool:
        """Whether a file has changed, and then stayed the same since the last call: it is fully written."""
        seen, self._seen = self._seen, self._stamps()
        return self._opened != self._seen == seen

    def _stamps(self) -> dict[Path, tuple[int, int]]:
        stamps = {}
        for path in [*self.paths, *self._named, *self._read]:
            with suppress(OSError):
                for file in islice(path.rglob("*"), _FILES_IN_A_FOLDER) if path.is_dir() else [path]:
                    status = file.stat()
                    stamps[file] = status.st_mtime_ns, status.st_size
        return stamps
