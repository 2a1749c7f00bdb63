"""From stored numbers to metres: voids, scale and offset, and the unit."""

import math

import numpy as np

from hexterra.terrain.reading.grid import Grid, extremes
from hexterra.terrain.reading.job import Job
from hexterra.terrain.reading.units import METRES_PER_UNIT, metres_per

_SENTINELS = np.array(
    [-9999999, -999999, -99999, -32768, -32767, -9999.9, -9999, -999.9, -999, 32767, 65535, 99999], np.float32
)
_NEVER_A_HEIGHT = 1e9  # Catches the ends of int32, uint32 and float32, and netCDF's fill value.


def as_float32(values: np.ndarray) -> np.ndarray:
    """A new float32 array, with NaN where `values` is masked."""
    with np.errstate(over="ignore", invalid="ignore"):
        floats = np.array(values, np.float32)
    if getattr(values, "mask", None) is not None:
        floats[np.ma.getmaskarray(values)] = np.nan
    return floats


def without_voids(grid: Grid, job: Job, declared: float | None = None) -> Grid:
    """The grid with NaN for the file's no-data value, the user's, and any sentinel that nobody declared."""
    given = job.options.nodata
    if given is not None and math.isnan(given):
        declared = None
    marks = as_float32(np.array([mark for mark in (declared, given) if mark is not None]))
    # In a picture every level is ground.
    is_picture = grid.white is not None and (grid.transform is None or job.options.height_range is not None)

    def open_voids(values: np.ndarray) -> np.ndarray:
        for mark in marks:
            values[values == mark] = np.nan
        low, high = extremes(values)
        if max(-low, high) > _NEVER_A_HEIGHT:
            job.note("Values beyond a thousand million were taken as no data.")
            values[np.abs(values) > _NEVER_A_HEIGHT] = np.nan
        if not is_picture:
            _open_sentinels(values, _SENTINELS[(low <= _SENTINELS) & (high >= _SENTINELS)], job)
        return values

    return grid.map(open_voids)


def _open_sentinels(values: np.ndarray, candidates: np.ndarray, job: Job) -> None:
    marked = {float(mark): where for mark in candidates if (where := values == mark).any()}
    for where in marked.values():
        values[where] = np.nan
    for mark, where in marked.items():
        # The sea floor does pass through −999 and −9999, but never without other depths near them.
        if (np.abs(values - np.float32(mark)) < max(500, abs(mark) / 10)).any():
            values[where] = mark
        else:
            job.note(f"The value {mark:.7g} was taken as no data, though nothing declares it so.")


def in_metres(grid: Grid, job: Job, unit: str | None, scale: float = 1.0, offset: float = 0.0) -> Grid:
    """Heights of (value × `scale` + `offset`) in `unit`, unless the user names another unit."""
    metres = job.options.z_unit or metres_per(unit or "")
    if metres is None and unit:
        job.note(f"The values' unit is {unit!r}, which is no length; they were taken as metres (--z-unit).")
    if metres is None and (scale, offset) == (1, 0):
        return grid
    metres = metres or 1.0
    return grid.rescaled(scale * metres, offset * metres)


def unit_of_map(grid: Grid, job: Job) -> Grid:
    """Heights with no stated unit, taken to be in feet if the map is, as surveys in feet have them."""
    from rasterio.crs import CRS

    if not grid.crs or job.options.z_unit or job.options.height_range:
        return grid
    metres = CRS.from_wkt(grid.crs).units_factor[1]
    if not math.isclose(metres, METRES_PER_UNIT["ft"], rel_tol=1e-3):
        return grid
    job.note("The heights have no unit and the map is in feet, so they were taken as feet (--z-unit).")
    return grid.rescaled(metres)
