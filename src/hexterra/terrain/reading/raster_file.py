"""A raster file on disk, in a zip, or gzipped."""

import gzip
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path, PurePath
from typing import Any

from hexterra.errors import InputError

GEOJSON_SUFFIXES = ".geojson", ".json", ".geojsonl", ".geojsons"
VECTOR_SUFFIXES = (".gpkg", ".shp", ".fgb", *GEOJSON_SUFFIXES, ".kml", ".gpx")
HOLDS_VECTORS = "holds no raster. Give points, lines and polygons with --vector, or as a Vector."

_HEAD_BYTES = 1024  # GDAL identifies a format from as many.


@dataclass(frozen=True)
class RasterFile:
    """A file, or a member of a zip file."""

    path: Path
    member: str | None = None

    def __str__(self) -> str:
        return f"{self.path}/{self.member}" if self.member else str(self.path)

    @cached_property
    def name(self) -> str:
        """The last part of its path."""
        return PurePath(self.member).name if self.member else self.path.name

    @cached_property
    def suffix(self) -> str:
        """In lower case, and before any .gz."""
        return PurePath(self.name.lower().removesuffix(".gz")).suffix

    @property
    def world_file_suffixes(self) -> tuple[str, ...]:
        """For a .png they are .pgw, .pngw and .wld."""
        return f"{self.suffix[:2]}{self.suffix[-1:]}w", f"{self.suffix}w", ".wld"

    @property
    def is_gzipped(self) -> bool:
        return self.name.lower().endswith(".gz")

    @property
    def is_archived(self) -> bool:
        return self.member is not None or self.is_gzipped

    @property
    def is_netcdf(self) -> bool:
        """Version 4 is an HDF5 file, as are some other formats."""
        head = self.head()
        is_hdf5 = head.startswith(b"\x89HDF") and self.suffix not in (".h5", ".he5", ".hdf5", ".bag")
        return is_hdf5 or head[:4] in (b"CDF\1", b"CDF\2", b"CDF\5")

    @property
    def gdal_name(self) -> str:
        """An absolute name, so that GDAL takes no part of it for a URL or a driver's prefix."""
        name = f"/vsizip/{{{self.path.absolute()}}}/{self.member}" if self.member else self.path.absolute()
        return f"/vsigzip/{name}" if self.is_gzipped else str(name)

    def beside(self, name: str) -> "RasterFile":
        """The file with a name that is relative to this one's folder."""
        if self.member is None or PurePath(name).is_absolute():
            return RasterFile(self.path.parent / name)
        return RasterFile(self.path, posixpath.normpath(posixpath.join(posixpath.dirname(self.member), name)))

    def exists(self) -> bool:
        with reading_errors(self):
            return self.path.is_file() and (not self.member or self.member in archive(self.path).NameToInfo)

    def size(self) -> int:
        """Its bytes, after any unzipping but not gunzipping."""
        with reading_errors(self):
            return (
                archive(self.path).getinfo(self.member).file_size if self.member else self.path.stat().st_size
            )

    @contextmanager
    def open(self) -> Iterator[Any]:
        """Yield its unpacked bytes as a stream."""
        with (
            reading_errors(self),
            archive(self.path).open(self.member) if self.member else self.path.open("rb") as stream,
        ):
            yield gzip.open(stream) if self.is_gzipped else stream  # noqa: SIM115

    def read(self, size: int = -1) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def head(self) -> bytes:
        """The first bytes, which tell its format."""
        return self.read(_HEAD_BYTES)


@contextmanager
def reading_errors(name: object) -> Iterator[None]:
    """Turn a failure to read or unpack into an `InputError`."""
    try:
        yield
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError(f"{name} is damaged or cut short ({error}). Fetch it again.") from error
    except (OSError, RuntimeError) as error:  # The second is for a zip's password or unknown compression.
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {name}: {reason}. Check the path and its permissions.") from error


def archive(path: Path) -> zipfile.ZipFile:
    """The zip file. It stays open until `close_archives`, so that its index is parsed once for all tiles."""
    return _open_archive(path.absolute(), path.stat().st_ctime_ns)


@lru_cache(4)
def _open_archive(path: Path, _version: int) -> zipfile.ZipFile:
    return zipfile.ZipFile(path)


close_archives = _open_archive.cache_clear
