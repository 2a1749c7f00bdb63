"""Write a file whole or not at all."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from hexterra.errors import OutputError
from hexterra.files.paths import as_path

StrPath = str | os.PathLike[str]


@contextmanager
def atomic_write(path: StrPath) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, which replaces `path` if the block succeeds."""
    target = as_path(path).resolve()
    partial = target.with_name(f".partial-{secrets.token_hex(6)}{target.suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield partial
        if target.is_file():
            partial.chmod(target.stat().st_mode)
        partial.replace(target)
    except OSError as error:
        raise OutputError(
            f"Cannot write {path}: {error.strerror or error}. Choose another path, or make room there."
        ) from error
    finally:
        with suppress(OSError):
            partial.unlink()


def write_files(files: Iterable[tuple[StrPath, bytes]]) -> None:
    """Write each path's bytes. None is replaced until all are written, and the first goes last."""
    with ExitStack() as finishing:
        for path, content in files:
            finishing.enter_context(atomic_write(path)).write_bytes(content)
