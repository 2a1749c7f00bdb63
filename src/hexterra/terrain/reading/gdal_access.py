"""The one way that GDAL opens and reads a file: with chosen drivers, no network, and errors of one line."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import rasterio
from rasterio._err import CPLE_BaseError
from rasterio.errors import RasterioError

from hexterra.errors import HexterraError, InputError
from hexterra.terrain.reading.raster_file import HOLDS_VECTORS

LEAST_CACHE_BYTES = 2**25

# These read only the file itself and its sidecars, so they are tried whatever the file is called.
_PLAIN_DRIVERS = """
    GTiff PNG JPEG WEBP BMP GIF JP2OpenJPEG PNM TGA SGI HFA NITF GPKG MBTiles GRIB BAG S102 HDF5 HDF5Image
    SRTMHGT DTED USGSDEM JDEM ACE2 BT Terragen Leveller HF2 SIGDEM GSAG GSBG GS7BG NWT_GRD ZMap GXF BYN GTX
    ISG RMF BLX BSB LAN LCP PCRaster VICAR AIG ENVI EHdr GenBin SAGA RST RRASTER ISCE ROI_PAC
""".split()  # noqa: SIM905
POINTER_DRIVERS = {
    ".vrt": ["VRT"],
    ".ers": ["ERS"],
    **{suffix: ["PDS", "PDS4", "ISIS2", "ISIS3"] for suffix in (".lbl", ".img", ".cub", ".xml")},
}
"""These name other files, so each is tried only on its own suffixes."""

_SETTINGS = {
    "GDAL_NUM_THREADS": "ALL_CPUS",
    "VRT_NUM_THREADS": "1",  # Other threads would not see these settings.
    "GDAL_VRT_ENABLE_PYTHON": "NO",
    "GDAL_ERROR_ON_LIBJPEG_WARNING": True,  # Otherwise a JPEG that was cut short ends in grey.
    "GDAL_PNG_WHOLE_IMAGE_OPTIM": False,  # That path does not notice a PNG that was cut short.
    "CPL_VSIL_GZIP_WRITE_PROPERTIES": False,  # Never write beside the user's file.
}
# `Dependencies` refuses a file that names a URL. These also stop any request that it did not foresee: no name
# may be fetched, and curl rejects the proxy's scheme before it opens a socket.
OFFLINE = {
    "CPL_VSIL_CURL_ALLOWED_FILENAME": "none",
    "GDAL_HTTP_PROXY": "offline://127.0.0.1",
    "GDAL_HTTPS_PROXY": "offline://127.0.0.1",
}
if hasattr(os, "register_at_fork"):  # GDAL's threads do not survive a fork; a child would wait for ever.
    os.register_at_fork(after_in_child=lambda: _SETTINGS.update(GDAL_NUM_THREADS="1"))


class UnknownFormatError(InputError):
    """No driver recognises the file."""


@contextmanager
def gdal_guard(
    name: str, *, allow_network: bool = False, cache_bytes: int = LEAST_CACHE_BYTES
) -> Iterator[None]:
    """Run GDAL with our settings and a bounded cache, and raise its failures as `InputError`."""
    settings = _SETTINGS if allow_network else _SETTINGS | OFFLINE
    try:
        with rasterio.Env(GDAL_CACHEMAX=cache_bytes, **settings), warnings.catch_warnings(action="ignore"):
            yield
    except HexterraError:
        raise
    except (RasterioError, CPLE_BaseError, ValueError) as error:
        cause: BaseException = error
        while cause.__cause__:
            cause = cause.__cause__
        reason = " ".join(str(cause).split()).rstrip(".")
        if "not recognized as" not in reason:
            raise InputError(
                f"{name} is damaged or cut short ({reason}). Fetch or export it again."
            ) from error
        if name.lower().endswith(".hgt"):
            advice = "is cut short or renamed. HGT tiles have 1201² or 3601² posts, and names like N27E086."
        elif name.lower().endswith(".gpkg"):
            advice = HOLDS_VECTORS
        else:
            advice = (
                "is damaged, or in no raster format that can be read. Give a GeoTIFF, a PNG or a JPEG; for "
                "heights with no header, give their --shape."
            )
        raise UnknownFormatError(f"{name} {advice}") from error


def open_with_gdal(gdal_name: str, suffix: str, drivers: list[str] | None = None) -> Any:
    """A rasterio dataset, from the drivers that suit the suffix. Call it within `gdal_guard`."""
    drivers = drivers or [*POINTER_DRIVERS.get(suffix, ()), *_PLAIN_DRIVERS]
    file = rasterio.DatasetReader(gdal_name, driver=drivers)
    if any(key.upper() == "OVERVIEW_FILE" for key in file.tags(ns="OVERVIEWS")):
        file.close()
        raise InputError(f"{gdal_name} keeps its overviews in a file of its own choosing. Export it again.")
    return file
