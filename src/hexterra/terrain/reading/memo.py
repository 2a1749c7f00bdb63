"""Remember what opening a source found, so that one whose pyramid is cached need not be opened again."""

import hashlib
import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path

from hexterra.files.cache import cache_folder, keep, mark_used
from hexterra.files.code import code_checksum
from hexterra.terrain.georeference import Georeference
from hexterra.terrain.raster import Raster
from hexterra.terrain.reading.job import Job
from hexterra.terrain.reading.raster_file import RasterFile


def remembered(
    tiles: list[RasterFile], files: tuple[Path, ...], job: Job, read: Callable[[], Raster]
) -> Raster:
    """The raster that `read` gives, with a fingerprint. If it is known, `read` waits for the first rows."""
    names = [tile.gdal_name for tile in tiles]
    code = code_checksum("terrain/reading/*.py", "terrain/georeference.py", "interpolation.py")
    key = _digest(names, job.options, _stamps(map(str, files)), code)
    path = cache_folder() / "sources" / f"{key}.json"
    with suppress(OSError, ValueError, KeyError, TypeError):
        known = json.loads(path.read_bytes())
        if known["fingerprint"] == key:
            mark_used(path)
            return _recalled(known, job, cache(read))
    raster = read()
    raster = replace(raster, fingerprint=key)
    known = {name: getattr(raster, name) for name in ("shape", "cell_size", "fingerprint", "notes")}
    known |= {"place": raster.georeference and asdict(raster.georeference)}
    keep(path, lambda partial: partial.write_text(json.dumps(known)))
    return raster


def _recalled(known: dict, job: Job, read: Callable[[], Raster]) -> Raster:
    place = known["place"]
    return Raster(
        shape=tuple(known["shape"]),
        cell_size=tuple(known["cell_size"]),
        read_rows=lambda start, stop: read().read_rows(start, stop),
        georeference=place
        and Georeference(
            crs=place["crs"],
            centre=tuple(place["centre"]),
            units_per_m=tuple(place["units_per_m"]),
            latitude=place["latitude"],
        ),
        fingerprint=known["fingerprint"],
        name=job.name,
        notes=tuple(known["notes"]),
    )


def _stamps(paths: Iterable[str]) -> list[tuple[str, int, int, int]]:
    stamps = []
    for path in paths:
        with suppress(OSError):
            status = Path(path).stat()
            # The change time too, since copying and unpacking can keep the modification time.
            stamps.append((path, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return stamps


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]
