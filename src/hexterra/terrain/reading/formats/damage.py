"""A check for the damage that GDAL would read as zeros, or find only after much time or memory."""

from typing import Any

import numpy as np

from hexterra.errors import InputError
from hexterra.terrain.reading.raster_file import RasterFile

_LARGE_BLOCK_BYTES = 2**27
_BEST_COMPRESSION = 200


def check_whole(dataset: Any, file: RasterFile) -> None:
    """Refuse a rasterio dataset whose header promises more than its file holds."""
    if not dataset.count or dataset.driver == "VRT" or file.is_gzipped:
        return
    size = file.size()
    post_bytes = 4 if dataset.dtypes[0].startswith("complex") else np.dtype(dataset.dtypes[0]).itemsize
    block_rows, block_columns = dataset.block_shapes[0]
    needed = 0
    if dataset.driver == "GTiff":
        last = f"{(dataset.width - 1) // block_columns}_{(dataset.height - 1) // block_rows}"
        needed = sum(
            int(dataset.get_tag_item(f"BLOCK_{item}_{last}", "TIFF", 1) or 0) for item in ("OFFSET", "SIZE")
        )
    elif dataset.driver in ("ENVI", "EHdr", "BT", "Terragen"):
        header_bytes = int(dataset.tags(ns="ENVI").get("header_offset", 0))
        needed = header_bytes + dataset.width * dataset.height * dataset.count * post_bytes
    if (block_bytes := block_rows * block_columns * post_bytes) > _LARGE_BLOCK_BYTES:
        needed = max(needed, block_bytes // _BEST_COMPRESSION)
    if size < needed:
        raise InputError(
            f"{file} is damaged or cut short: its {dataset.height:,} × {dataset.width:,} posts need at least "
            f"{needed:,} bytes, and it has {size:,}. Fetch or export it again."
        )
