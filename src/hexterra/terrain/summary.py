"""What a raster holds, in words."""

import math

import numpy as np

from hexterra.terrain.crs import crs_name
from hexterra.terrain.raster import HeightRaster
from hexterra.terrain.reading.grid import extremes, slices

_STRIP_ROWS = 256


def summarise(raster: HeightRaster) -> list[tuple[str, str]]:
    """Labelled lines about the raster. It is read once, and nothing is prepared for rendering."""
    (rows, columns), (dx, dy) = raster.shape, raster.cell_size
    low, high, summit, voids = math.inf, -math.inf, 0, 0
    for span in slices(rows, _STRIP_ROWS):
        strip = raster.read_rows(span.start, span.stop)
        voids += int(np.count_nonzero(np.isnan(strip)))
        lowest, highest = extremes(strip)
        low = min(low, lowest)  # NaN, from a strip of voids, loses both comparisons.
        if highest > high:
            high, summit = highest, span.start * columns + int(np.argmax(strip == highest))
    x, y = (summit % columns - (columns - 1) / 2) * dx, ((rows - 1) / 2 - summit // columns) * dy
    lines = [
        ("Source", raster.name),
        ("Posts", f"{columns} × {rows}"),
        ("Cell", f"{dx:.4g} × {dy:.4g} m"),
        ("Size", f"{_metres((columns - 1) * dx)} × {_metres((rows - 1) * dy)} m"),
        ("Heights", f"{_metres(low)} to {_metres(high)} m" if low <= high else "none"),
        (
            "No data",
            f"{voids:,} of {rows * columns:,} posts, {100 * voids / (rows * columns):.3g}%"
            if voids
            else "none",
        ),
    ]
    place = raster.georeference
    if low <= high:
        degrees = f" ({_degrees(*place.lon_lat(x, y))})" if place else ""
        lines.append(("Highest", f"x {_metres(x)}, y {_metres(y)}{degrees}"))
    if place:
        lines += [("Centre", _degrees(*place.lon_lat(0, 0))), ("CRS", crs_name(place.crs))]
    return lines + [("Note", note) for note in raster.notes]


def _metres(value: float) -> str:
    return f"{value:.{1 if abs(value) >= 10 else 3}f}".rstrip("0").removesuffix(".")


def _degrees(lon: float | np.ndarray, lat: float | np.ndarray) -> str:
    return f"lon {lon:.5f}, lat {lat:.5f}"
