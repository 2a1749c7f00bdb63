"""What a raster holds, in words."""

import math
from functools import partial

import numpy as np

from hexterra.files.cache import cached_arrays
from hexterra.terrain.climate.climate import find_climate
from hexterra.terrain.climate.snow import could_carry_snow, sample_step
from hexterra.terrain.climate.zones import ZONES
from hexterra.terrain.crs import crs_name
from hexterra.terrain.georeference import true_north
from hexterra.terrain.raster import HeightRaster
from hexterra.terrain.reading.grid import extremes, slices
from hexterra.terrain.terrain import Terrain
from hexterra.terrain.water.surveys import is_surveyed_bed

_STRIP_ROWS = 256
_NOTED_TURN = 5  # Degrees. Grid north is nearer than this to true north in a UTM zone.
_MOST_SAMPLES = 2048  # Along a side. They must show the section of a river's channel.


def summarise(raster: HeightRaster) -> list[tuple[str, str]]:
    """Labelled lines about the raster. Its files are read only if they have changed, and are not prepared."""
    (rows, columns), (dx, dy) = raster.shape, raster.cell_size
    step = sample_step(raster.shape, _MOST_SAMPLES)
    scan = partial(_scan, raster, step)
    found = cached_arrays(f"sources/scan-{step}-{raster.fingerprint}", scan) if raster.fingerprint else scan()
    low, high, summit, voids = (found[name].item() for name in ("low", "high", "summit", "voids"))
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
        if abs(turn := math.degrees(math.atan2(*true_north(place)))) > _NOTED_TURN:
            lines.append(("True north", f"{abs(turn):.0f}° {'right' if turn > 0 else 'left'} of up"))
    if low <= high:
        cover = _cover(raster, found["samples"], step, (low, high))
        lines.append(("Cover", f"{cover}. It is scenery, not data: --style plain invents nothing."))
    return lines + [("Note", note) for note in raster.notes]


def _scan(raster: HeightRaster, step: int) -> dict[str, np.ndarray]:
    """The extremes, the number of the highest post, the count of voids, and every `step`-th post."""
    low, high, summit, voids, samples = math.inf, -math.inf, 0, 0, []
    for span in slices(raster.shape[0], _STRIP_ROWS):
        strip = raster.read_rows(span.start, span.stop)
        samples.append(strip[-span.start % step :: step, ::step].copy())
        voids += int(np.count_nonzero(np.isnan(strip)))
        lowest, highest = extremes(strip)
        low = min(low, lowest)  # NaN, from a strip of voids, loses both comparisons.
        if highest > high:
            high, summit = highest, span.start * raster.shape[1] + int(np.argmax(strip == highest))
    found = {"low": low, "high": high, "summit": summit, "voids": voids, "samples": np.concatenate(samples)}
    return {name: np.asarray(value) for name, value in found.items()}


def _cover(raster: HeightRaster, samples_m: np.ndarray, step: int, range_m: tuple[float, float]) -> str:
    """The style that a scene gets by default, and why. `samples_m` are every `step`-th post."""
    place = raster.georeference
    if place is None:
        every = sample_step(raster.shape) // step
        style = "alpine" if could_carry_snow(samples_m[::every, ::every], range_m) else "temperate"
        return f"{style}, by the relief, as there are no coordinates"
    if not place.on_earth:
        return "regolith, as it is not on Earth"
    (rows, columns), (dx, dy) = raster.shape, raster.cell_size
    climate = find_climate(place, ((columns - 1) * dx, (rows - 1) * dy))
    if climate.zones != ["ice"] and _is_bed(raster, samples_m, step):
        return "bare sediment, as it has the form of a surveyed lake or river bed"
    shares = [f"{zone} {climate.land_shares[ZONES.index(zone)]:.0%}" for zone in climate.zones]
    text = f"{', '.join(shares if len(shares) > 1 else climate.zones)}, by the climate"
    snow_line_m = climate.lines_m[..., -1].mean()
    return (
        f"{text}, with snow above about {round(snow_line_m, -2):.0f} m"
        if 0 < snow_line_m < range_m[1]
        else text
    )


def _is_bed(raster: HeightRaster, samples_m: np.ndarray, step: int) -> bool:
    if min(samples_m.shape) < 2 or not 0 < np.isnan(samples_m).mean() < 1:
        return False
    thinned = HeightRaster(
        shape=samples_m.shape,
        cell_size=(step * raster.cell_size[0], step * raster.cell_size[1]),
        read_rows=lambda start, stop: samples_m[start:stop],
    )
    return is_surveyed_bed(Terrain(thinned))


def _metres(value: float) -> str:
    return f"{value:.{1 if abs(value) >= 10 else 3}f}".rstrip("0").removesuffix(".")


def _degrees(lon: float | np.ndarray, lat: float | np.ndarray) -> str:
    return f"lon {lon:.5f}, lat {lat:.5f}"
