"""Encode pictures and depth maps."""

import io
import zlib
from typing import Any

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from hexterra.errors import OutputError, import_extra
from hexterra.files.atomic import StrPath
from hexterra.files.geotiff import TIFF_SUFFIXES, MapGrid, geotiff_bytes
from hexterra.files.paths import as_path
from hexterra.files.png import png_bytes

DEPTH_DESCRIPTION = "Depth in metres along the view axis"
"""It marks a TIFF of depths that has no place on a map."""

_JPEG: dict[str, Any] = {"quality": 92, "subsampling": 0}
# PNG's usual compression takes four times as long, for under a tenth less size.
_PNG: dict[str, Any] = {"compress_level": 1, "compress_type": zlib.Z_RLE}
_OPTIONS = {".png": _PNG, ".jpg": _JPEG, ".jpeg": _JPEG, ".webp": {"quality": 90}}
_OPTIONS |= {".tif": {}, ".tiff": {}}
_LONGEST_WEBP_SIDE = 16383
_GDAL_NODATA_TAG = 42113
_DEPTH_SUFFIXES = (*TIFF_SUFFIXES, ".npy", ".png")


def check_picture_path(
    path: StrPath, size: tuple[int, int], *, transparent: bool, linear: bool = False
) -> None:
    """Refuse a path whose format cannot hold a picture of this (width, height). `linear` allows .exr."""
    suffix, known = as_path(path).suffix.lower(), [*_OPTIONS, *[".exr"] * linear]
    if suffix not in known:
        raise OutputError(f"Cannot save a picture as {path}; end its name with {', '.join(known)}.")
    if suffix == ".exr":
        import_extra("OpenEXR", "exr", f"Writing {path}")
    if transparent and _OPTIONS.get(suffix) is _JPEG:
        raise OutputError(f"Cannot save {path}: JPEG has no transparency. Use .png, .webp or .tif.")
    if suffix == ".webp" and max(size) > _LONGEST_WEBP_SIDE:
        raise OutputError(f"Cannot save {path}: WebP holds {_LONGEST_WEBP_SIDE} pixels a side. Use .png.")


def picture_bytes(
    pixels: np.ndarray,
    suffix: str,
    grid: MapGrid | None = None,
    has_data: np.ndarray | None = None,
    **options: Any,
) -> bytes:
    """The content of a file with this suffix, for grey, RGB or RGBA.

    A `grid` makes a TIFF a GeoTIFF. If that has no alpha, `has_data` is its mask.
    """
    suffix = suffix.lower()
    if grid is not None and suffix in TIFF_SUFFIXES:
        if pixels.shape[2] == 4:
            return geotiff_bytes(pixels, grid, photometric="rgb", alpha="non-premultiplied")
        return geotiff_bytes(pixels, grid, has_data=has_data, photometric="rgb")
    if suffix == ".png" and not options:
        return png_bytes(pixels)
    file = io.BytesIO()
    file.name = f"picture{suffix}"  # Given a name, Pillow loads only that format's plugin.
    Image.fromarray(pixels).save(file, **_OPTIONS[suffix] | options)
    return file.getvalue()


def exr_bytes(light: np.ndarray) -> bytes:
    """The content of an OpenEXR file of half floats, for RGB or premultiplied RGBA."""
    exr = import_extra("OpenEXR", "exr", "Writing an .exr file")
    halves = np.minimum(light, np.finfo(np.float16).max).astype(np.float16)
    header = {"compression": exr.ZIP_COMPRESSION, "type": exr.scanlineimage}
    exr.File(header, {"RGBA"[: light.shape[2]]: halves}).write(file := io.BytesIO())
    return file.getvalue()


def band_bytes(band: np.ndarray, suffix: str, grid: MapGrid | None) -> bytes:
    """The content of a TIFF or a PNG of (H, W) bytes, in which 0 is marked as no data."""
    if suffix.lower() not in TIFF_SUFFIXES:
        return picture_bytes(band, suffix, transparency=0)
    if grid is None:
        return picture_bytes(band, suffix, tiffinfo={_GDAL_NODATA_TAG: "0"})
    return geotiff_bytes(band, grid, nodata=0, num_threads="all_cpus")


def array_bytes(values: np.ndarray) -> bytes:
    """The content of a .npy file."""
    np.save(file := io.BytesIO(), values)
    return file.getvalue()


def check_depth_path(path: StrPath) -> None:
    """Refuse a path whose format cannot hold a depth map."""
    if as_path(path).suffix.lower() not in _DEPTH_SUFFIXES:
        raise OutputError(f"Cannot save depth as {path}; end its name with {', '.join(_DEPTH_SUFFIXES)}.")


def depth_bytes(depth_m: np.ndarray, suffix: str, grid: MapGrid | None = None) -> bytes:
    """Encode (H, W) float32 metres, with inf for the sky. A PNG holds 0 there, and records its scale."""
    if suffix.lower() == ".npy":
        return array_bytes(depth_m)
    if suffix.lower() in TIFF_SUFFIXES:
        if grid is None:
            return picture_bytes(depth_m, suffix, description=DEPTH_DESCRIPTION)
        return geotiff_bytes(depth_m, grid, nodata=np.inf)
    seen = np.isfinite(depth_m)
    metres_per_unit = max(float(depth_m.max(where=seen, initial=0)) / 65535, 1e-6)
    units = np.where(seen, np.clip(np.rint(depth_m / metres_per_unit), 1, 65535), 0)
    text = PngInfo()
    text.add_text("metres_per_unit", repr(metres_per_unit))
    return picture_bytes(units.astype(np.uint16), suffix, pnginfo=text)
