"""The files that a scene came from, and whether they have changed."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from hexterra.errors import HexterraError
from hexterra.files.paths import as_path
from hexterra.loading.scene_file import named_paths
from hexterra.loading.sources import as_scene, is_scene_file
from hexterra.scene.scene import Scene

_FILES_IN_A_FOLDER = 500  # A texture set has a dozen. Beyond this, a folder's files are not watched.


class Origin:
    """Opens a scene, again and again.

    Args:
        paths: An elevation file or tiles, a scene file or a model. None at all is the built-in landscape.
        options: Those of `as_scene`.
        opener: Opens the scene, if there is more to that than `as_scene`.
        others: More files that it reads.
    """

    def __init__(
        self,
        paths: Sequence[Path],
        options: dict[str, Any],
        opener: Callable[[], Scene] | None = None,
        others: Iterable[Path] = (),
    ) -> None:
        self.paths, self.options = [as_path(path) for path in paths], options
        self._opener = opener or partial(as_scene, self.paths or None, **options)
        self._others = list(others)
        self._watched = [*self.paths, *self._others]
        self.scene = self.open()

    @property
    def scene_file(self) -> Path | None:
        """The scene file, if the source is one."""
        return self.paths[0] if len(self.paths) == 1 and is_scene_file(self.paths[0]) else None

    def open(self) -> Scene:
        """Read the files. Whether that succeeds or not, they count as unchanged from now."""
        with suppress(HexterraError):  # Opening will say what is wrong; the old files stay watched.
            named = named_paths(self.scene_file) if self.scene_file else []
            self._watched = [*self.paths, *named, *self._others]
        self._opened = self._seen = _stamps(self._watched)
        self._is_broken = True
        self.scene, self._is_broken = self._opener(), False
        self._watched += self.scene.files
        self._opened = self._seen = _stamps(self.scene.files) | self._opened
        return self.scene

    def is_stale(self) -> bool:
        """Whether `scene` is no longer what the files say."""
        return self._is_broken or _stamps(self._watched) != self._opened

    def has_settled(self) -> bool:
        """Whether a file has changed, and then stayed the same since the last call: it is fully written."""
        seen, self._seen = self._seen, _stamps(self._watched)
        return self._opened != self._seen == seen


def _stamps(paths: Iterable[Path]) -> dict[Path, tuple[int, int]]:
    stamps = {}
    for path in paths:
        with suppress(OSError, ValueError):  # Not every text in a scene file is a path.
            for file in islice(path.rglob("*"), _FILES_IN_A_FOLDER) if path.is_dir() else [path]:
                status = file.stat()
                stamps[file] = status.st_mtime_ns, status.st_size
    return stamps
