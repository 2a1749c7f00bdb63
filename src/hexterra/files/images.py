"""Write pictures."""

from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from hexterra.errors import OutputError
from hexterra.files.atomic import StrPath, atomic_write

_JPEG: dict[str, Any] = {"quality": 92, "subsampling": 0}
# PNG's usual level takes four times as long, for a tenth less size.
_OPTIONS = {".png": {"compress_level": 1}, ".jpg": _JPEG, ".jpeg": _JPEG, ".webp": {"quality": 90}}
_OPTIONS |= {".tif": {}, ".tiff": {}}
_LONGEST_SIDES = {".webp": 16383}


def check_picture_path(path: StrPath, size: tuple[int, int], *, transparent: bool) -> None:
    """Refuse a path whose format cannot hold a picture of this (width, height)."""
    suffix = Path(path).suffix.lower()
    if suffix not in _OPTIONS:
        raise OutputError(f"Cannot save a picture as {path}; end its name with {', '.join(_OPTIONS)}.")
    if transparent and _OPTIONS[suffix] is _JPEG:
        raise OutputError(f"Cannot save {path}: JPEG has no transparency. Use .png, .webp or .tif.")
    if max(size) > _LONGEST_SIDES.get(suffix, max(size)):
        raise OutputError(
            f"Cannot save {path}: the format holds {_LONGEST_SIDES[suffix]} pixels a side. Use .png."
        )


def write_picture(path: StrPath, pixels: np.ndarray) -> None:
    """Write (H, W, 3) or (H, W, 4) uint8 sRGB."""
    check_picture_path(path, (pixels.shape[1], pixels.shape[0]), transparent=pixels.shape[2] == 4)
    with atomic_write(path) as partial:
        Image.fromarray(pixels).save(partial, **_OPTIONS[Path(path).suffix.lower()])
