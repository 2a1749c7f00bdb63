"""What a GDAL virtual raster (VRT) names, found without GDAL, which would open those files at once."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from xml.etree import ElementTree

from hexterra.errors import InputError
from hexterra.terrain.reading.raster_file import RasterFile

# The elements, attributes and keys whose value GDAL opens.
_OPENED = re.compile(
    r"source(filename|dataset)|dempath|rpc_dem|grids|[xy]_dataset|overview_file|\w+_filename_\d+"
)
_REMOTE = re.compile(r"(?i)(?!vrt:)\w\w+://|/vsi(?!zip/|gzip/)\w+[/?]")
# Ways to name a part of a file. The group is the file.
_PARTS = (
    r'(?:NETCDF|HDF5|GPKG|BAG):"([^"]+)"(?::.*)?',
    r"(?:NETCDF|HDF5|GPKG|BAG):((?:\w:)?[^:]+)(?::.*)?",
    r"GTIFF_DIR:\d+:(.+)",
    r"vrt://([^?]+)(?:\?.*)?",
    r"/vsigzip/(.+)",
)
_ARCHIVE = re.compile(r"(?i)/vsizip/\{?(.+?\.zip)\}?[/\\](.+)")


@dataclass(frozen=True, slots=True)
class Reference:
    """Something that a VRT makes GDAL open.

    Attributes:
        text: As the file spells it.
        file: None if it is not on this machine.
        raw_bytes: How many of its bytes are read as they are, with no regard to its format; otherwise 0.
        window: The column, row, width and height that it fills, if that is stated.
        source_window: The same, for the part of the file that is used.
    """

    text: str
    file: RasterFile | None
    raw_bytes: int = 0
    window: tuple[float, ...] | None = None
    source_window: tuple[float, ...] | None = None


def references(file: RasterFile) -> list[Reference]:
    """Everything that the VRT names."""
    text = file.read().decode("utf-8-sig", "replace").lstrip()
    try:
        if "<!DOCTYPE" in text:  # GDAL and Python would expand its entities differently.
            raise ElementTree.ParseError("it has a DOCTYPE")
        return list(_references(root := ElementTree.fromstring(text), root, file))
    except (ElementTree.ParseError, ValueError, KeyError, RecursionError) as error:
        raise InputError(f"{file} is damaged or cut short ({error}). Fetch or export it again.") from error


def _references(
    element: ElementTree.Element, root: ElementTree.Element, file: RasterFile
) -> Iterator[Reference]:
    """GDAL ignores the case of names, and takes an attribute or a child element alike."""
    values = _values(element)
    for name, text, settings in values:
        key = (settings.get("key") or settings.get("name") or name).lower()
        if key == "root_path":
            raise InputError(f"{file} moves its sources with ROOT_PATH. Name them by their paths instead.")
        if text and _OPENED.fullmatch(key):
            is_raw = any(value.lower() == "vrtrawrasterband" for _, value, _ in values)
            flag = settings.get("relativetovrt", "1" if is_raw else "0")
            if flag not in ("0", "1"):
                raise ValueError(f"relativeToVRT is {flag!r}")
            found = {name: settings for name, _, settings in values}
            yield Reference(
                text,
                locate(text, file, flag == "1"),
                _raw_bytes(element, root) if is_raw else 0,
                (0, 0, 0, 0) if element.tag.lower() == "overview" else _window(found.get("dstrect")),
                _window(found.get("srcrect")),
            )
        elif key.endswith(("srs", "projection")) and _REMOTE.match(text):
            yield Reference(text, None)
    for child in element:
        yield from _references(child, root, file)


def _values(element: ElementTree.Element) -> list[tuple[str, str, dict[str, str]]]:
    """The name, text and own attributes of each attribute and child."""
    return [(name.lower(), text, {}) for name, text in element.attrib.items()] + [
        (
            child.tag.rpartition("}")[2].lower(),
            (child.text or "").strip(),
            {name.lower(): text for name, text in child.attrib.items()},
        )
        for child in element
    ]


def _raw_bytes(band: ElementTree.Element, root: ElementTree.Element) -> int:
    """Where a raw band's last value ends. Its lines may run backwards."""
    values = {name: text for name, text, _ in _values(root) + _values(band)}
    rows, columns = int(values["rasterysize"]), int(values["rasterxsize"])
    size = int(re.sub(r"\D", "", values.get("datatype", "")) or 8) // 8
    pixel = int(values.get("pixeloffset", size))
    line = int(values.get("lineoffset", pixel * columns))
    return max(
        int(values.get("imageoffset", 0)) + max(line * (rows - 1), 0) + max(pixel * (columns - 1), 0) + size,
        1,
    )


def _window(rectangle: dict[str, str] | None) -> tuple[float, ...] | None:
    return tuple(float(rectangle[key]) for key in ("xoff", "yoff", "xsize", "ysize")) if rectangle else None


def locate(name: str, parent: RasterFile | None = None, is_relative: bool = False) -> RasterFile | None:
    """The local file behind a name that GDAL would open. None for a URL, a service or a database."""
    if _REMOTE.match(name):
        return None
    for pattern in _PARTS:
        if part := re.fullmatch(pattern, name, re.IGNORECASE):
            return locate(part[1], parent, is_relative)
    if zipped := _ARCHIVE.fullmatch(name):
        outer = locate(zipped[1], parent, is_relative)
        return outer and RasterFile(outer.path, zipped[2])
    if parent and is_relative:
        # GDAL looks beside the target of a link.
        is_link = parent.member is None and parent.path.is_symlink()
        file = (RasterFile(parent.path.resolve()) if is_link else parent).beside(name)
    else:
        file = RasterFile(Path(name))
    share = PureWindowsPath(name).drive
    if len(share) > 2 and not str(parent).startswith(share):  # \\server\share
        return None
    # GDAL takes a name that is no file for a driver's connection string, or for XML.
    is_connection = name.startswith("/vsi") or re.search("[:?<=]", name[len(share) :])
    return None if is_connection and not file.exists() else file
