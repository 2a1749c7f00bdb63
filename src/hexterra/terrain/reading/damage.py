"""Quick checks for the damage that GDAL would read as zeros, or find only after much time or memory."""

from pathlib import Path
from typing import Any

import numpy as np

from hexterra.errors import InputError

_LARGE_BLOCK_BYTES = 2**27
_BEST_COMPRESSION = 200


def check_whole(file: Any, name: str) -> None:
    """Refuse a rasterio dataset whose header promises more than its file holds."""
    if not file.files or not (path := Path(file.files[0])).is_file():
        return
    size = path.stat().st_size
    post_bytes = 4 if file.dtypes[0].startswith("complex") else np.dtype(file.dtypes[0]).itemsize
    block_rows, block_columns = file.block_shapes[0]
    needed = 0
    if file.driver == "GTiff":
        last = f"{(file.width - 1) // block_columns}_{(file.height - 1) // block_rows}"
        needed = sum(
            int(file.get_tag_item(f"BLOCK_{item}_{last}", "TIFF", 1) or 0) for item in ("OFFSET", "SIZE")
        )
    elif _is_uncompressed(file, path):
        needed = file.width * file.height * file.count * post_bytes
    if (block_bytes := block_rows * block_columns * post_bytes) > _LARGE_BLOCK_BYTES:
        needed = max(needed, block_bytes // _BEST_COMPRESSION)
    if size < needed:
        raise InputError(
            f"{name} is damaged or cut short: its {file.height:,} × {file.width:,} posts need at least "
            f"{needed:,} bytes, and it has {size:,}. Fetch or export it again."
        )


def _is_uncompressed(file: Any, path: Path) -> bool:
    if file.driver == "netCDF":
        with path.open("rb") as stream:
            return stream.read(3) == b"CDF"  # The classic format; version 4 is HDF5, which checks itself.
    return file.driver in ("ENVI", "EHdr", "BT", "Terragen") and path.suffix != ".gz"
