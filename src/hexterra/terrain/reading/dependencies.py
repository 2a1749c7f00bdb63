"""Every file that reading a raster opens, at any depth.

This one list serves the cache key, the guard against overwriting an input, and the check of what a received
file may read. It is made without GDAL wherever it can be, so that a cached terrain opens quickly.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePath

from hexterra.errors import InputError
from hexterra.terrain.reading.hdf5 import check_self_contained, is_hdf5
from hexterra.terrain.reading.raster_file import (
    HOLDS_VECTORS,
    VECTOR_SUFFIXES,
    RasterFile,
    archive,
    close_archives,
)
from hexterra.terrain.reading.vrt import locate, references

SIDECAR_SUFFIXES = (
    *(".prj", ".tab", ".hdr", ".stx", ".clr", ".sgrd", ".rdc", ".ref", ".gri", ".rsc"),
    *(".xml", ".aux.xml", ".aux", ".ovr", ".msk", ".rrd", ".ige"),
)
LABEL_SUFFIXES = (".lbl", ".img", ".cub", ".xml", ".ers")
"""Of the formats, besides VRT, whose header names the file that holds the values."""

_RAW_SUFFIXES = (
    *(".raw", ".bin", ".dat", ".img", ".bil", ".bip", ".bsq", ".flt", ".dem", ".hgt", ".wgs84", ".rdr"),
    *(".r8", ".r16", ".r32", ".f32"),
)
# What GDAL looks for at the start of a file that points to other files, or to a web service.
_LABEL = re.compile(rb"PDS_VERSION_ID|ODL_VERSION_ID|IsisCube|\^QUBE|Product_Observational|DatasetHeader ")
_POINTER = re.compile(
    rb'<(\w+:)?(VRT[A-Z]|GDAL[_T]|WCS_|WM[ST]_|MRF_|TileMap|Services|Capabilities|kml|Dimap)|\A\s*\{\s*"'
)


class Dependencies:
    """Follows rasters to the files that they read, and refuses those that reach further than they should.

    Attributes:
        uses_network: Whether any of them names a URL.
    """

    def __init__(self, *, allow_network: bool) -> None:
        self.uses_network = False
        self._allow_network = allow_network
        self._files: dict[Path, None] = {}
        self._seen: set[tuple[str, str | None]] = set()
        self._folders: dict[RasterFile, dict[str, list[str]]] = {}

    @property
    def files(self) -> tuple[Path, ...]:
        """Absolute paths, with the first raster's first. A zip stands for its members."""
        return tuple(self._files)

    def follow(self, rasters: Iterable[RasterFile]) -> "Dependencies":
        """Add these rasters, and all that they read."""
        try:
            for raster in rasters:
                self._follow(raster)
        except RecursionError:
            raise InputError(f"The sources of {raster} are nested too deeply. Export a GeoTIFF.") from None
        finally:
            close_archives()
        return self

    def _follow(self, file: RasterFile) -> None:
        identity = os.path.abspath(file.path), file.member  # noqa: PTH100
        if identity in self._seen or not file.exists():  # A missing source fails only if it is read.
            return
        self._seen.add(identity)
        self._add(file)
        if file.suffix in VECTOR_SUFFIXES and file.suffix != ".gpkg":  # A GeoPackage may hold a raster.
            raise InputError(f"{file} {HOLDS_VECTORS}")
        head = file.head()
        if is_hdf5(file, head):
            check_self_contained(file)
        head = head.partition(b"\0")[0]
        if file.suffix == ".vrt" and b"<VRTDataset" in head:
            self._follow_references(file)
        elif _POINTER.search(head) or (_LABEL.search(head) and file.suffix not in LABEL_SUFFIXES):
            raise InputError(
                f"{file} is not what its name says: it points to other files or to a web service. If you "
                "trust it and it is a VRT, end its name in .vrt; otherwise export a GeoTIFF."
            )
        elif _LABEL.search(head):
            from hexterra.terrain.reading.gdal_access import gdal_guard, open_with_gdal

            with gdal_guard(str(file)), open_with_gdal(file.gdal_name, file.suffix) as label:
                parts = list(filter(None, map(locate, label.files)))
            for part in parts:
                _check_in_pack(part, file)
                self._follow(part)
        for sidecar in sidecars(file, self._folders):
            self._add(sidecar)
            if sidecar.suffix in (".ovr", ".msk"):  # GDAL opens these as any format.
                self._follow(sidecar)

    def _follow_references(self, file: RasterFile) -> None:
        for reference in references(file):
            if reference.file is None and not self._allow_network:
                raise InputError(
                    f"{file} reads {reference.text[:200]!r}, which is not a plain file on this machine. "
                    "If you trust it, give --allow-network (allow_network=True)."
                )
            if reference.file is None:
                self.uses_network = True
            elif reference.raw_bytes:
                _check_in_pack(reference.file, file)
                if reference.file.suffix not in _RAW_SUFFIXES:
                    raise InputError(
                        f"{file} reads the bytes of {reference.file} as a raster, though its name does not "
                        "say that it is raw data. If it is, end its name in .raw."
                    )
                self._add(reference.file)
            else:
                if reference.file.suffix in _RAW_SUFFIXES and _is_disguised(reference.file.path):
                    _check_in_pack(reference.file, file)
                self._follow(reference.file)

    def _add(self, file: RasterFile) -> None:
        self._files[file.path.resolve() if ".." in file.path.parts else file.path.absolute()] = None


def sidecars(file: RasterFile, folders: dict) -> list[RasterFile]:
    """The files beside a raster that describe it, in any letter case. `folders` keeps listings for reuse."""
    name = file.name.lower()
    stems = dict.fromkeys([name, PurePath(name.removesuffix(".gz")).stem])
    suffixes = *file.world_file_suffixes, *SIDECAR_SUFFIXES
    wanted = [stem + suffix for stem in stems for suffix in suffixes]
    if (names := folders.get(folder := file.beside("-"))) is None:
        names = folders[folder] = _names_beside(file)
    if file.suffix == ".adf":  # An Esri grid is a folder of these.
        wanted += [other for other in names if other.endswith(".adf")]
    return [file.beside(found) for other in wanted if other != name for found in names.get(other, ())]


def _names_beside(file: RasterFile) -> dict[str, list[str]]:
    names = []
    with suppress(OSError):  # The folder may not be listed.
        if file.member:
            members = map(PurePath, archive(file.path).namelist())
            names = [member.name for member in members if member.parent == PurePath(file.member).parent]
        else:
            names = [entry.name for entry in os.scandir(file.path.parent) if entry.is_file()]
    by_lower_case = defaultdict(list)
    for name in names:
        by_lower_case[name.lower()].append(name)
    return by_lower_case


def _is_disguised(path: Path) -> bool:
    """Whether it is a link to a file of another type."""
    return path.is_symlink() and path.resolve().suffix.lower() != path.suffix.lower()


def _check_in_pack(part: RasterFile, parent: RasterFile) -> None:
    """Any private file can be read as raw bytes, so those must lie in their parent's folder or below."""
    folder, real = parent.path.resolve().parent, part.path.resolve()
    is_inside = real.is_relative_to(folder) and not any(
        name.startswith(".") for name in real.relative_to(folder).parts
    )
    if not is_inside or _is_disguised(part.path):
        raise InputError(
            f"{parent} reads the raw bytes of {real}, which is hidden, behind a link or outside its folder. "
            "If that file belongs with it, copy the file beside it and name the copy."
        )
