"""Keep what opening a source found, so that one whose pyramid is cached need not be opened again."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from typing import Any

from hexterra.files.cache import cache_folder, keep, mark_used
from hexterra.terrain.georeference import Georeference, MapFrame
from hexterra.terrain.raster import HeightRaster, SourceGrid

FORMAT = 4
"""Raise this when the same files and options would give other heights, another place or other notes."""


def cached_raster(
    name: str, files: tuple[Path, ...], settings: object, read: Callable[[], HeightRaster]
) -> HeightRaster:
    """The raster that `read` makes of these files. If it is known, `read` waits until rows are asked for."""
    key = hashlib.sha256(ascii((FORMAT, settings, list(map(_stamp, files)))).encode()).hexdigest()[:32]
    path, read = cache_folder() / "sources" / f"{key}.json", cache(read)
    with suppress(OSError, ValueError, KeyError, TypeError):
        known = json.loads(path.read_bytes(), object_hook=_with_tuples)
        frame, source_grid = known.pop("map_frame"), known.pop("source_grid")
        raster = HeightRaster(
            **known,
            read_rows=lambda start, stop: read().read_rows(start, stop),
            map_frame=frame and (Georeference if "crs" in frame else MapFrame)(**frame),
            source_grid=source_grid and SourceGrid(**source_grid),
            read_source=lambda: read().read_source(),
            fingerprint=key,
            name=name,
        )
        mark_used(path)
        return raster
    raster = read()
    known = {
        name: getattr(raster, name) for name in ("shape", "cell_size", "notes", "map_frame", "source_grid")
    }
    keep(path, lambda partial: partial.write_text(json.dumps(known, default=asdict)))
    return replace(raster, fingerprint=key)


def _with_tuples(entry: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in entry.items()}


def _stamp(path: Path) -> tuple[object, ...]:
    with suppress(OSError):
        status = path.stat()
        # The change time too, since copying and unpacking can keep the modification time.
        return str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return ()
