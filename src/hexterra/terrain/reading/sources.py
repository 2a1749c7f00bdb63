"""Which files a source means: one, several, or the tiles in a folder or a zip."""

import os
import re
import warnings
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any

from hexterra.errors import InputError
from hexterra.files.paths import utf8_path
from hexterra.terrain.reading.dependencies import sidecars
from hexterra.terrain.reading.raster_file import RasterFile, archive, reading_errors

_GRID_SUFFIXES = {
    *(".tif", ".tiff", ".hgt", ".asc", ".img", ".nc", ".grd", ".bt", ".ter", ".dem", ".xyz", ".bil", ".flt"),
    *(".dt0", ".dt1", ".dt2", ".sdat", ".zip"),
}
_PICTURE_SUFFIXES = {".png", ".webp", ".exr", ".raw", ".r8", ".r16", ".r32", ".f32", ".jpg", ".jpeg"}
TABLE_SUFFIXES = {".csv", ".tsv", ".txt"}
# The masks and quality layers that ASTER, ALOS and Copernicus tiles come with.
_COMPANION = re.compile(r"(_(dem|dsm|dtm|abs))*(_(num|msk|stk|wbm|edm|flm|hem|ql|hillshade))+$")
_MAX_ENTRIES = 100_000
_MOST_NAMED = 50


@dataclass(slots=True)
class Tiles:
    """The files that a source means.

    Attributes:
        found: Those of `files` that were found in a folder or a zip, and not named by the user.
        passed_over: The names of the other files there.
    """

    files: list[RasterFile] = field(default_factory=list)
    found: set[RasterFile] = field(default_factory=set)
    passed_over: list[str] = field(default_factory=list)

    @property
    def notes(self) -> tuple[str, ...]:
        """A sentence that names what was passed over, if anything was."""
        names, more = ", ".join(self.passed_over[:_MOST_NAMED]), len(self.passed_over) - _MOST_NAMED
        names += f" and {more:,} more" if more > 0 else ""
        return (f"These were passed over, as no tiles of the terrain: {names}.",) if names else ()


def source_paths(source: Any) -> list[Path]:
    """The paths that the user gave."""
    is_list = isinstance(source, Iterable) and not isinstance(source, str) and not hasattr(source, "dims")
    items = list(source) if is_list and getattr(source, "ndim", 1) == 1 else [source]
    if not items or not all(isinstance(item, str | os.PathLike) and str(item) for item in items):
        raise InputError(
            f"The source is a {type(source).__name__}; give the path of an elevation file or a folder, or a "
            "list of paths. Terrain(heights) takes an array."
        )
    for item in items:
        if re.match(r"\w\w+:/", str(item)):
            raise InputError(f"{item} is a URL. Download the file, and give its path.")
    return [utf8_path(item) for item in items]


def gather_tiles(paths: list[Path]) -> Tiles:
    """The elevation files at these paths."""
    tiles = Tiles()
    for path in paths:
        files = _files_at(path, tiles.passed_over)
        if not files:
            raise InputError(f"{path} holds no elevation file. Give a GeoTIFF, an HGT tile or a heightmap.")
        tiles.files += files
        tiles.found |= set(files) - {RasterFile(path)}
    tiles.files = list(dict.fromkeys(tiles.files))
    return tiles


def _files_at(path: Path, passed_over: list[str]) -> list[RasterFile]:
    with reading_errors(path):
        if path.is_dir():
            entries, unsearched = _listing(path)
        elif not path.exists():
            raise InputError(f"{path} does not exist. Check the path.")
        elif not path.is_file() or path.stat().st_size == 0:
            raise InputError(f"{path} is empty. Fetch or export it again.")
        elif path.suffix.lower() == ".zip":
            members = [RasterFile(path, name) for name in archive(path).namelist() if not name.endswith("/")]
            entries, unsearched = [member for member in members if not member.name.startswith(".")], []
        else:
            return [RasterFile(path)]
    chosen = _chosen(entries)
    folders: dict = {}
    read = {*chosen, *(sidecar for file in chosen for sidecar in sidecars(file, folders))}
    passed_over += sorted(file.name for file in entries if file not in read)
    passed_over += [f"{folder.name}/" for folder in unsearched]
    return [
        tile for file in chosen for tile in ([file] if file.member else _files_at(file.path, passed_over))
    ]


def _listing(folder: Path) -> tuple[list[RasterFile], list[Path]]:
    """The files down to the first level that has tiles, and the folders below that level."""
    files: list[RasterFile] = []
    level = [folder]
    for _ in range(3):  # Web map tiles lie in zoom/column/row.png.
        entries = [entry for parent in level for entry in parent.iterdir() if not entry.name.startswith(".")]
        if len(entries) > _MAX_ENTRIES:
            raise InputError(f"{folder} holds more than {_MAX_ENTRIES:,} files. Give the tiles' own folder.")
        files += [RasterFile(entry) for entry in entries if entry.is_file()]
        level = sorted(entry for entry in entries if entry.is_dir())
        # Colour pictures may be renders of the tiles further down.
        if not level or any(_kind(file, {}) != "colour" for file in _chosen(files)[:1]):
            break
    return files, level


def _chosen(files: list[RasterFile]) -> list[RasterFile]:
    """The tiles among some files: those of the likeliest kind. Beside grids, pictures are previews."""
    files = sorted(files, key=str)
    folders: dict = {}
    rasters = [file for file in files if _is_raster(file, folders)]
    kinds = {file: _kind(file, folders) for file in _without_companions(rasters)}
    kinds |= {
        file: "table" for file in files if file.suffix in TABLE_SUFFIXES and looks_like_table(file.head())
    }
    kinds |= {file: "points" for file in files if file.suffix in (".las", ".laz")}  # To say what they are.
    for wanted in ("grid", "table", "heightmap", "plain floats", "colour", "points"):
        if chosen := [file for file, kind in kinds.items() if kind == wanted]:
            return chosen
    return []


def _is_raster(file: RasterFile, folders: dict) -> bool:
    if file.suffix == ".dat":  # ENVI's, if it has a header.
        return any(sidecar.suffix == ".hdr" for sidecar in sidecars(file, folders))
    return file.suffix in _GRID_SUFFIXES | _PICTURE_SUFFIXES or file.name == "hdr.adf"


def _without_companions(files: list[RasterFile]) -> list[RasterFile]:
    """Leave out the quality layers of tiles that are there, and zips that are unpacked there."""
    unpacked = {_stem(file) for file in files if file.suffix in _GRID_SUFFIXES - {".zip"}}
    files = [file for file in files if file.suffix != ".zip" or not (file.member or _stem(file) in unpacked)]
    tiles = {re.sub("_(dem|dsm|dtm)$", "", _stem(file)) for file in files}
    return [
        file
        for file in files
        if not (companion := _COMPANION.search(_stem(file))) or _stem(file)[: companion.start()] not in tiles
    ]


def _kind(file: RasterFile, folders: dict) -> str:
    """Tell from a header whether it is a grid, a heightmap, in colour, or a view that hexterra drew."""
    from PIL import JpegImagePlugin, PngImagePlugin, TiffImagePlugin

    from hexterra.files.images import DEPTH_DESCRIPTION

    plain = "heightmap" if file.suffix in _PICTURE_SUFFIXES else "grid"
    readers: dict[str, Any] = {
        **dict.fromkeys((".tif", ".tiff"), TiffImagePlugin.TiffImageFile),
        **dict.fromkeys((".jpg", ".jpeg"), JpegImagePlugin.JpegImageFile),
        ".png": PngImagePlugin.PngImageFile,
    }
    if file.suffix not in readers or file.is_archived:
        return plain
    # Pillow knows fewer number types than GDAL, which will report any real damage.
    with (
        suppress(Exception),
        warnings.catch_warnings(action="ignore"),
        readers[file.suffix](file.path) as image,
    ):
        tags = getattr(image, "tag_v2", {})
        # Our depth maps have infinity as no data (tag 42113) and the float predictor (317) in a GeoTIFF, a
        # description (270) in another TIFF, and their scale in a PNG.
        is_map_depth = (tags.get(42113), tags.get(317)) == ("inf", 3)
        if is_map_depth or tags.get(270) == DEPTH_DESCRIPTION or "metres_per_unit" in image.info:
            return "depth"
        # Those of 0.1 have no description, nor SamplesPerPixel (277), which Pillow used to leave out.
        if image.mode == "F" and 277 not in tags and not sidecars(file, folders):
            return "plain floats"
        if image.mode in ("RGB", "RGBA"):
            return "colour"
    return plain


def looks_like_table(head: bytes) -> bool:
    """Whether text soon has lines of three numbers, or an ASCII grid's header, as a readme does not."""
    numbers = rb'(?m)^(?:[ \t,;"]*-?\d[\d.e+-]*(?![^\s,;"])){3}'
    return len(re.findall(numbers, head)) > 3 or head[:5].lower() == b"ncols"


def _stem(file: RasterFile) -> str:
    """The name without the suffixes of formats and archives: "a.1" for A.1.hgt.zip."""
    name = PurePath(file.name.lower())
    while name.suffix in (*_GRID_SUFFIXES, *_PICTURE_SUFFIXES, *TABLE_SUFFIXES, ".gz"):
        name = PurePath(name.stem)
    # NASA names the zip of N27E086.hgt N27E086.SRTMGL1.hgt.zip.
    return re.sub(r"\.srtm\w+$", "", name.name)
