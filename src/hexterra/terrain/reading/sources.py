"""Which files a source means: one, several, or the tiles in a folder or a zip."""

import os
import re
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePath

from hexterra.errors import InputError
from hexterra.files.atomic import StrPath
from hexterra.files.paths import utf8_path

_GRID_SUFFIXES = {
    *(".tif", ".tiff", ".hgt", ".asc", ".img", ".nc", ".grd", ".bt", ".ter", ".dem", ".xyz", ".bil", ".flt"),
    *(".dt0", ".dt1", ".dt2", ".sdat", ".zip"),
}
_PICTURE_SUFFIXES = {".png", ".webp", ".exr", ".raw", ".r16", ".r32", ".jpg", ".jpeg"}
# The masks and quality layers that ASTER, ALOS and Copernicus tiles come with.
_COMPANION = re.compile(r"_(num|msk|stk|wbm|edm|flm|hem|ql\w*|hillshade)$", re.IGNORECASE)
_MAX_ENTRIES = 100_000


@dataclass(frozen=True, slots=True)
class Tile:
    """A file, or a member of a zip file."""

    path: Path
    member: str | None = None

    def __str__(self) -> str:
        return f"{self.path}/{self.member}" if self.member else str(self.path)

    @property
    def gdal_path(self) -> str:
        """What GDAL calls it. Absolute, so that no file's name is taken for a URL or a driver's prefix."""
        path = self.path.absolute()
        if self.member:
            return f"/vsizip/{{{path}}}/{self.member}"
        return f"/vsigzip/{path}" if path.suffix.lower() == ".gz" else str(path)


def source_paths(source: StrPath | Iterable[StrPath]) -> list[Path]:
    """The paths that the user gave."""
    items = (
        [source]
        if isinstance(source, str | os.PathLike) or not isinstance(source, Iterable)
        else list(source)
    )
    if not items or not all(isinstance(item, str | os.PathLike) and str(item) for item in items):
        raise InputError("The source must be the path of an elevation file or a folder, or a list of paths.")
    for item in items:
        if re.match(r"\w\w+:/", str(item)):
            raise InputError(f"{item} is a URL. Download the file, and give its path.")
    return [utf8_path(item) for item in items]


def find_tiles(path: Path) -> list[Tile]:
    """The elevation files at `path`."""
    try:
        if path.is_dir():
            tiles = [tile for name in _elevation_names(_listing(path)) for tile in find_tiles(path / name)]
        elif not path.exists():
            raise InputError(f"{path} does not exist. Check the path.")
        elif not path.is_file() or path.stat().st_size == 0:
            raise InputError(f"{path} is empty. Fetch or export it again.")
        elif path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as archive:
                tiles = [Tile(path, name) for name in _elevation_names(archive.namelist())]
        else:
            path.open("rb").close()
            tiles = [Tile(path)]
    except zipfile.BadZipFile as error:
        raise InputError(f"{path} is damaged or cut short ({error}). Fetch it again.") from error
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror}. Check the path and its permissions."
        ) from error
    if not tiles:
        raise InputError(f"{path} holds no elevation file. Give a GeoTIFF, an HGT tile or a heightmap.")
    return tiles


def sidecars(path: Path, *others: str) -> list[Path]:
    """Where a picture's world file may lie, and its files with the `others` suffixes, in either case."""
    end = path.suffix.lower()
    world_files = (f"{end[:2]}{end[-1:]}w", f"{end}w", ".wld") if end else ()
    return [path.with_suffix(case) for suffix in (*world_files, *others) for case in (suffix, suffix.upper())]


def _listing(folder: Path) -> list[str]:
    """The files in the folder or, if none is elevation, the first level below it that has some."""
    level = [folder]
    for _ in range(3):  # Web map tiles lie in zoom/column/row.png.
        entries = [entry for parent in level for entry in parent.iterdir() if not entry.name.startswith(".")]
        if len(entries) > _MAX_ENTRIES:
            raise InputError(f"{folder} holds more than {_MAX_ENTRIES:,} files. Give the tiles' own folder.")
        names = [entry.relative_to(folder).as_posix() for entry in entries if entry.is_file()]
        if _elevation_names(names):
            return names
        level = [entry for entry in entries if entry.is_dir()]
    return []


def _elevation_names(names: list[str]) -> list[str]:
    """The grids among some names or, if there are none, the pictures. Beside grids, those are previews."""
    paths = {name: PurePath(name.lower().removesuffix(".gz")) for name in sorted(names)}
    paths = {n: p for n, p in paths.items() if not p.name.startswith(".") and not _COMPANION.search(p.stem)}
    # A tile that was unpacked beside its zip counts once.
    unpacked = {
        path.name.partition(".")[0] for path in paths.values() if path.suffix in _GRID_SUFFIXES - {".zip"}
    }
    paths = {n: p for n, p in paths.items() if p.suffix != ".zip" or p.name.partition(".")[0] not in unpacked}
    grids = [name for name, path in paths.items() if path.suffix in _GRID_SUFFIXES or path.name == "hdr.adf"]
    return grids or [name for name, path in paths.items() if path.suffix in _PICTURE_SUFFIXES]
