"""The generated landscape as a heightmap file."""

import math

from hexterra.errors import OutputError
from hexterra.export.engines.rasters import ExrWriter, RawWriter, to_16_bits
from hexterra.files.atomic import StrPath, atomic_write
from hexterra.files.geotiff import TIFF_SUFFIXES
from hexterra.files.outputs import check_outputs
from hexterra.files.paths import as_path
from hexterra.files.png import PngWriter
from hexterra.terrain.generation.landscape import landscape_heights, save_landscape


def write_landscape(path: StrPath, seed: int, posts: int) -> dict[str, tuple[float, ...]]:
    """Write the heights with row 0 north. Returns the reading options that the file cannot record."""
    suffix = as_path(path).suffix.lower()
    if suffix in TIFF_SUFFIXES:
        save_landscape(path, seed, posts)
        return {}
    if suffix not in (".png", ".r16", ".exr"):
        raise OutputError(f"Cannot save heights as {path}; end its name with .tif, .png, .r16 or .exr.")
    check_outputs([path])
    heights_m, cell_m = landscape_heights(seed, posts)
    with atomic_write(path) as temporary, temporary.open("wb") as file:
        if suffix == ".exr":
            ExrWriter(file, (posts, posts)).write(heights_m)
            return {"cell_size": (cell_m,)}
        height_range = math.floor(heights_m.min()), math.floor(heights_m.max()) + 1  # Easy to type.
        writer = PngWriter(file, posts) if suffix == ".png" else RawWriter(file, posts)
        writer.write(to_16_bits(heights_m, height_range))
        return {"cell_size": (cell_m,), "height_range": height_range}
