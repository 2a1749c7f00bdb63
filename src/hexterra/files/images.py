"""Write pictures and depth maps."""

import io
import zlib
from typing import Any

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from hexterra.errors import OutputError
from hexterra.files.atomic import StrPath, atomic_write
from hexterra.files.geotiff import TIFF_SUFFIXES, MapGrid, write_geotiff
from hexterra.files.paths import as_path

_JPEG: dict[str, Any] = {"quality": 92, "subsampling": 0}
# PNG's usual compression takes four times as long, for under a tenth less size.
_PNG: dict[str, Any] = {"compress_level": 1, "compress_type": zlib.Z_RLE}
_OPTIONS = {".png": _PNG, ".jpg": _JPEG, ".jpeg": _JPEG, ".webp": {"quality": 90}}
_OPTIONS |= {".tif": {}, ".tiff": {}}
_LONGEST_SIDES = {".webp": 16383}
_DEPTH_SUFFIXES = (*TIFF_SUFFIXES, ".npy", ".png")


def check_picture_path(path: StrPath, size: tuple[int, int], *, transparent: bool) -> None:
    """Refuse a path whose format cannot hold a picture of this (width, height)."""
    suffix = as_path(path).suffix.lower()
    if suffix not in _OPTIONS:
        raise OutputError(f"Cannot save a picture as {path}; end its name with {', '.join(_OPTIONS)}.")
    if transparent and _OPTIONS[suffix] is _JPEG:
        raise OutputError(f"Cannot save {path}: JPEG has no transparency. Use .png, .webp or .tif.")
    if max(size) > _LONGEST_SIDES.get(suffix, max(size)):
        raise OutputError(
            f"Cannot save {path}: the format holds {_LONGEST_SIDES[suffix]} pixels a side. Use .png."
        )


def write_picture(path: StrPath, pixels: np.ndarray, grid: MapGrid | None = None) -> None:
    """Write (H, W, 3) or (H, W, 4) uint8 sRGB. With a `grid`, a TIFF is a GeoTIFF."""
    check_picture_path(path, (pixels.shape[1], pixels.shape[0]), transparent=pixels.shape[2] == 4)
    suffix = as_path(path).suffix.lower()
    if grid is not None and suffix in TIFF_SUFFIXES:
        alpha = {"alpha": "non-premultiplied"} if pixels.shape[2] == 4 else {}
        write_geotiff(path, pixels, grid, photometric="rgb", **alpha)
        return
    with atomic_write(path) as partial:
        Image.fromarray(pixels).save(partial, **_OPTIONS[suffix])


def picture_bytes(pixels: np.ndarray, suffix: str) -> bytes:
    """The content of a file with this suffix, for uint8 pixels: grey, RGB or RGBA."""
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, Image.registered_extensions()[suffix], **_OPTIONS[suffix])
    return file.getvalue()


def check_depth_path(path: StrPath) -> None:
    """Refuse a path whose format cannot hold a depth map."""
    if as_path(path).suffix.lower() not in _DEPTH_SUFFIXES:
        raise OutputError(f"Cannot save depth as {path}; end its name with {', '.join(_DEPTH_SUFFIXES)}.")


def write_depth(path: StrPath, depth_m: np.ndarray, grid: MapGrid | None = None) -> None:
    """Write (H, W) float32 metres, with inf for the sky. A PNG holds 0 there, and records its scale."""
    check_depth_path(path)
    suffix = as_path(path).suffix.lower()
    if grid is not None and suffix in TIFF_SUFFIXES:
        write_geotiff(path, depth_m, grid, nodata=np.inf)
        return
    with atomic_write(path) as partial, partial.open("wb") as file:
        if suffix == ".npy":
            np.save(file, depth_m)
        elif suffix == ".png":
            seen = np.isfinite(depth_m)
            metres_per_unit = max(float(depth_m.max(where=seen, initial=0)) / 65535, 1e-6)
            units = np.where(seen, np.clip(np.rint(depth_m / metres_per_unit), 1, 65535), 0)
            text = PngInfo()
            text.add_text("metres_per_unit", repr(metres_per_unit))
            Image.fromarray(units.astype(np.uint16)).save(file, "png", pnginfo=text, **_OPTIONS[".png"])
        else:
            Image.fromarray(depth_m).save(file, "tiff")
