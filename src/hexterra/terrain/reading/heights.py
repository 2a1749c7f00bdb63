"""From a dataset's stored values to heights in metres: the band, voids, scale, unit and direction."""

import math

import numpy as np

from hexterra.errors import InputError
from hexterra.terrain.crs import map_unit_m, split_crs
from hexterra.terrain.reading.color import decode_color
from hexterra.terrain.reading.dataset import Band, SourceDataset
from hexterra.terrain.reading.grid import Grid, as_float32, extremes
from hexterra.terrain.reading.job import ReadJob
from hexterra.terrain.reading.names import METRES_PER_UNIT, height_names, metres_per, names_depth, unit_in
from hexterra.terrain.reading.options import PACKED_ENCODINGS

_SENTINELS = np.array(
    [-9999999, -999999, -99999, -32768, -32767, -9999.9, -9999, -999.9, -999, 9999, 32767, 65535, 99999],
    np.float32,
)
_NEVER_A_HEIGHT = 1e9  # Catches the ends of int32, uint32 and float32, and netCDF's fill value.


def height_grid(dataset: SourceDataset, job: ReadJob) -> Grid:
    """The heights in a dataset. A picture's levels are left for `scale_heightmap`."""
    options, indices = job.options, _height_bands(dataset, job)
    band = dataset.bands[indices[0]]
    declared = () if options.nodata is not None and math.isnan(options.nodata) else band.nodata
    grid = _stored_grid(dataset, indices, declared)
    if dataset.palette is not None or len(indices) == 3:
        grid = decode_color(grid, job, dataset.name)
    elif options.encoding in PACKED_ENCODINGS or options.is_packed:
        raise InputError(
            f"{dataset.name} has one band, so its heights are not packed in colour. Leave out --encoding, "
            "--rgb-base and --rgb-step."
        )
    grid = _in_metres(_without_voids(grid, job), band, dataset, job)
    if not options.flip:
        return grid
    if grid.transform is not None:
        raise InputError(f"The coordinates of {dataset.name} say which way is north. Leave out --flip.")
    return grid.flipped(job, rows=True)


def _height_bands(dataset: SourceDataset, job: ReadJob) -> list[int]:
    """The band that holds the heights, or the three that hold a picture."""
    wanted, bands = job.options.band, dataset.bands
    if wanted is not None and not dataset.is_chosen:
        return [dataset.band_index(wanted)]
    count = len(bands) - (dataset.alpha is not None)
    colors = [band.color for band in bands]
    if {"red", "green", "blue"} <= set(colors):
        return [colors.index(color) for color in ("red", "green", "blue")]
    if count <= 1:
        return [0]
    names = list(dict.fromkeys(band.name for band in bands))
    likely = height_names(names) or [index for index, name in enumerate(names) if name == "Band1"]
    if len(names) > 1 and len(likely) == 1:
        job.note(f"Of {dataset.band_names}, {names[likely[0]]} was taken as the heights (--band).")
        return [dataset.band_index(names[likely[0]])]
    if dataset.has_variables:
        raise InputError(f"{dataset.name} holds {dataset.band_names}; name the heights with --band.")
    if count >= 3 and dataset.white:
        return [0, 1, 2]
    job.note(f"The first of {count} bands was taken as the heights (--band).")
    return [0]


def _stored_grid(dataset: SourceDataset, indices: list[int], nodata: tuple[float, ...]) -> Grid:
    """Floats, with NaN where the file says that it has no data. Colours have a leading axis of three."""
    alpha = [] if dataset.alpha is None or dataset.alpha in indices else [dataset.alpha]
    marks = as_float32(np.array(nodata))
    palette = None
    if dataset.palette is not None:
        palette = np.where(dataset.palette[:, 3] > 0, dataset.palette.T[:3], np.float32("nan"))

    def read(rows: slice, columns: slice) -> np.ndarray:
        values = as_float32(dataset.read(indices + alpha, rows, columns))
        if alpha:
            values = np.where(values[-1] > 0, values[:-1], np.float32("nan"))
        for mark in marks[~np.isnan(marks)]:
            np.copyto(values, np.nan, where=(values == mark).all(axis=0))
        if palette is not None:
            return np.where(np.isnan(values), values, palette[:, np.nan_to_num(values[0]).astype(int)])
        return values if len(indices) == 3 else values[0]

    return Grid(
        shape=dataset.shape,
        read=read,
        transform=dataset.transform,
        crs=dataset.crs,
        white=dataset.white if palette is None else 255,
        lossy=dataset.lossy,
        sequential=dataset.sequential,
    )


def _without_voids(grid: Grid, job: ReadJob) -> Grid:
    """The grid with NaN for the user's no-data value, and for any sentinel that nobody declared."""
    given = job.options.nodata
    # In a picture every level is ground.
    is_picture = grid.white is not None and (grid.transform is None or job.options.height_range is not None)

    def open_voids(values: np.ndarray) -> np.ndarray:
        if given is not None:
            values[values == as_float32(np.array(given))] = np.nan
        low, high = extremes(values)
        if max(-low, high) > _NEVER_A_HEIGHT:
            job.note("Values beyond a thousand million were taken as no data.")
            values[np.abs(values) > _NEVER_A_HEIGHT] = np.nan
        if not is_picture:
            _open_sentinels(values, _SENTINELS[(low <= _SENTINELS) & (high >= _SENTINELS)], job)
        return values

    return grid.map(open_voids)


def _open_sentinels(values: np.ndarray, candidates: np.ndarray, job: ReadJob) -> None:
    marked = {float(mark): where for mark in candidates if (where := values == mark).any()}
    for where in marked.values():
        values[where] = np.nan
    for mark, where in marked.items():
        # The sea floor does pass through −999 and −9999, but never without other depths near them.
        if (np.abs(values - np.float32(mark)) < max(500, abs(mark) / 10)).any():
            values[where] = mark
        else:
            job.note(f"The value {mark:.7g} was taken as no data, though nothing declares it so.")


def _in_metres(grid: Grid, band: Band, dataset: SourceDataset, job: ReadJob) -> Grid:
    """Apply the band's scale and offset, then its unit and its direction."""
    unit_m = _unit_m(band, dataset, job)
    upward_m = math.copysign(unit_m or 1.0, -1 if _counts_down(grid, band, dataset, job) else 1)
    if unit_m is None and (band.scale, band.offset, upward_m) == (1, 0, 1):
        return grid  # It may yet be a picture.
    return grid.rescaled(band.scale * upward_m, band.offset * upward_m)


def _unit_m(band: Band, dataset: SourceDataset, job: ReadJob) -> float | None:
    """Metres in one unit of height: the user's, the band's, the vertical CRS's, or else the map's feet."""
    if job.options.z_unit:
        return job.options.z_unit
    unit = band.unit or (unit_in(band.name) if height_names([band.name]) else None)
    stated, of_crs = metres_per(unit or ""), abs(dataset.upward_m or 0)
    if stated and of_crs and not math.isclose(stated, of_crs, rel_tol=1e-3):
        if split_crs(job.options.crs)[1]:
            return of_crs
        job.note(f"The band's unit, {unit}, was preferred to the vertical CRS's (--z-unit).")
        return stated
    if stated and math.isclose(stated, map_unit_m(dataset.crs), rel_tol=1e-3):
        stated = map_unit_m(dataset.crs)  # On a map in US survey feet, "feet" are those.
    if of_crs or stated:
        return of_crs or stated
    if band.unit:
        job.note(
            f"The values' unit is {band.unit!r}, which is no length; they were taken as metres (--z-unit)."
        )
    elif not job.options.height_range and math.isclose(
        map_unit_m(dataset.crs), METRES_PER_UNIT["ft"], rel_tol=1e-3
    ):
        job.note("The heights have no unit and the map is in feet, so they were taken as feet (--z-unit).")
        return map_unit_m(dataset.crs)
    return None


def _counts_down(grid: Grid, band: Band, dataset: SourceDataset, job: ReadJob) -> bool:
    """Whether the values are depths."""
    if (job.options.z_unit or 1) < 0:
        return True
    if band.positive or dataset.upward_m:
        return band.positive == "down" if band.positive else (dataset.upward_m or 1) < 0
    if not names_depth(band.name) or job.options.z_unit:
        return False
    # Surveys name their values "depth" with either sign, but the sea floor is below the sea.
    values = np.concatenate([sample.ravel() for sample in grid.samples()]) * band.scale + band.offset
    if np.count_nonzero(values > 0) <= np.count_nonzero(values < 0):
        return False
    job.note(f"The values of {band.name!r} were taken as depths, which count down (--z-unit).")
    return True
