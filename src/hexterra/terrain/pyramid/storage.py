"""Choose where a terrain's grids live, and build each part of them once."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from hexterra.errors import OutputError
from hexterra.files.cache import cache_folder, cache_limit, claim, make_room, mark_used
from hexterra.files.file_grid import SharedFile
from hexterra.files.grid_store import GridStore, Value, load
from hexterra.files.memory import memory_bytes

_SMALL_BYTES = 2**28  # Grids that cannot be kept for next time stay in memory up to this size.
_SPARE_DISK_BYTES = 2**27


@dataclass(frozen=True, slots=True)
class StoredPart:
    """Something built from a terrain's posts.

    Attributes:
        name: With a format number, which goes up whenever the code would build it differently.
        kept_bytes: The most that it takes for each post.
        working_bytes: The most that it, its scratch grids and the parts that must follow it take.
    """

    name: str
    kept_bytes: float
    working_bytes: float


PYRAMID = StoredPart("heights-2", 6.7, 16.5)
ERROR_PYRAMID = StoredPart("errors-5", 4.6, 10.8)
CURVATURE = StoredPart("curvature-1", 0, 0)


@dataclass(frozen=True, slots=True)
class Storage:
    """The home of one terrain's parts: the cache, or else a temporary file or memory.

    Attributes:
        key: What decides the heights. None if they are not from files, and so cannot be known again.
    """

    name: str
    posts: int
    key: tuple[object, ...] | None

    @property
    def is_large(self) -> bool:
        """Whether it is better on disk, even if it cannot be kept."""
        return self.posts * PYRAMID.working_bytes > _SMALL_BYTES

    @property
    def kept_bytes(self) -> float:
        """The most that it takes in the cache."""
        return self.posts * (PYRAMID.kept_bytes + ERROR_PYRAMID.kept_bytes)

    @property
    def is_kept(self) -> bool:
        """Whether it belongs in the cache."""
        return self.key is not None and self.kept_bytes <= cache_limit()

    def find(self, kind: type[Value], part: StoredPart, *settings: object) -> Value | None:
        """The part, if the cache has it."""
        if self.key is None:
            return None
        mark_used(path := self._path(part, settings))
        return load(kind, path)

    def get(
        self, kind: type[Value], part: StoredPart, build: Callable[[GridStore], Value], *settings: object
    ) -> Value:
        """The part, from the cache or from `build`. `settings` are what else the result depends on."""
        if (found := self.find(kind, part, *settings)) is not None:
            return found
        needed, reason = self.posts * part.working_bytes, "its disk has too little room"
        try:
            if self.is_kept:
                if (kept := self._keep(kind, part, build, self._path(part, settings))) is not None:
                    return kept
            elif self.is_large:
                cache_folder().mkdir(parents=True, exist_ok=True)
                if make_room(0, needed + _SPARE_DISK_BYTES):
                    return build(GridStore.temporary(cache_folder()))
        except OSError as error:
            reason = f"it cannot be written ({error.strerror or error})"
        if needed > max(memory_bytes() / 2, _SMALL_BYTES):
            raise OutputError(
                f"Preparing {self.name} takes {needed / 1e9:.1f} GB, which is too much for memory and for "
                f"the cache {cache_folder()}: {reason}. Make room, set HEXTERRA_CACHE, or choose a part "
                "with --bounds."
            )
        return build(GridStore())

    def _path(self, part: StoredPart, settings: tuple[object, ...]) -> Path:
        digest = hashlib.sha256(ascii((self.key, settings, PYRAMID.name, part.name)).encode())
        return cache_folder() / "terrains" / f"{digest.hexdigest()[:32]}.grids"

    def _keep(
        self, kind: type[Value], part: StoredPart, build: Callable[[GridStore], Value], path: Path
    ) -> Value | None:
        """Build into the cache, or wait for another process to. None if the disk is too full."""
        path.parent.mkdir(parents=True, exist_ok=True)
        with claim(path, waiting_for=Path(self.name).name):
            if (found := load(kind, path)) is not None:
                return found
            partial = path.with_suffix(".building")
            partial.unlink(missing_ok=True)
            disk_bytes = self.posts * part.working_bytes + _SPARE_DISK_BYTES
            if not make_room(self.posts * part.kept_bytes, disk_bytes):
                return None
            file = SharedFile.open(partial, "x+b")
            try:
                store = GridStore(file, path.parent)
                store.save(build(store))
                file.close()
                partial.replace(path)
            finally:
                file.close()
                partial.unlink(missing_ok=True)
            found = load(kind, path)
        make_room(0)
        return found
