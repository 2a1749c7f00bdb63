"""Refuse an HDF5 file, such as netCDF 4, that takes its values from other files.

HDF5 can link to another file, join others into a virtual dataset, or read any file as raw bytes. Neither
netCDF4 nor GDAL tells of that, and HDF5 looks for those files in several folders.
"""

import io
from typing import Any

from hexterra.errors import InputError
from hexterra.terrain.reading.raster_file import RasterFile

_SIGNATURE = b"\x89HDF\r\n\x1a\n"
_SUFFIXES = (".h5", ".hdf5", ".he5", ".bag", ".nc", ".nc4", ".cdf")


def is_hdf5(file: RasterFile, head: bytes) -> bool:
    """A user block may come before the signature. Its size is a power of two, from 512 bytes."""
    if _SIGNATURE in (head[:8], head[512:520]):
        return True
    if head.startswith(b"CDF") or not (file.suffix in _SUFFIXES or head.startswith(b"<HDF_UserBlock>")):
        return False
    with file.open() as stream:
        offset = 1024
        while stream.seek(offset) == offset and (found := stream.read(len(_SIGNATURE))):
            if found == _SIGNATURE:
                return True
            offset *= 2
    return False


def check_self_contained(file: RasterFile) -> None:
    """Raise an `InputError` that names the first other file that it reads."""
    import h5py

    def linked_file(_: str, link: Any) -> str | None:
        return link.filename if isinstance(link, h5py.ExternalLink) else None

    def source_file(_: str, item: Any) -> str | None:
        if not isinstance(item, h5py.Dataset):
            return None
        names = [name for name, *_ in item.external or ()]
        if item.is_virtual:
            names += [source.file_name for source in item.virtual_sources() if source.file_name != "."]
        return names[0] if names else None

    # A stream takes no lock on the file. A compressed one cannot seek quickly, so it is unpacked first.
    with file.open() as stream:
        try:
            with h5py.File(io.BytesIO(stream.read()) if file.is_archived else stream, "r") as root:
                other = root.visititems_links(linked_file) or root.visititems(source_file)
        except (OSError, KeyError, RuntimeError, ValueError) as error:
            if "truncated file" in str(error):  # No reader opens it, and a crop of a VRT may not need it.
                return
            raise InputError(f"{file} is damaged or cut short ({error}). Fetch it again.") from error
    if other is not None:
        raise InputError(
            f"{file} takes values from another file, {other[:200]!r}. If you trust it, export a GeoTIFF."
        )
