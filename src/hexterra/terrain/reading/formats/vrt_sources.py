"""Checks on a VRT's sources as they are read. GDAL gives 0 where there is none, or where one is damaged."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np

from hexterra.errors import InputError
from hexterra.terrain.reading.dataset import SourceDataset
from hexterra.terrain.reading.gdal_access import gdal_guard, open_with_gdal
from hexterra.terrain.reading.grid import length, overlap, shifted
from hexterra.terrain.reading.raster_file import RasterFile
from hexterra.terrain.reading.vrt import Reference, references

Coverage = Callable[[slice, slice], np.ndarray]
"""Gives, for a window, whether a source fills each pixel."""

_EVERYWHERE = (0, 0, 2**31, 2**31)


def with_checked_sources(
    vrt: SourceDataset, file: RasterFile, check: Callable[[RasterFile], object]
) -> SourceDataset:
    """The VRT, masked where it has no source. `check` sees each source before it is first read."""
    coverage = _coverage(file, cache(check), ())

    def read(bands: list[int], rows: slice, columns: slice) -> np.ndarray:
        return _masked(coverage(rows, columns), vrt.read(bands, rows, columns))

    def read_overview(bands: list[int], rows: slice, columns: slice, shape: tuple[int, int]) -> np.ndarray:
        assert vrt.read_overview is not None
        down, across = (
            ((np.arange(n) + 0.5) * length(span) / n).astype(int)
            for n, span in zip(shape, (rows, columns), strict=True)
        )
        covered = np.array([coverage(slice(row, row + 1), columns)[0, across] for row in rows.start + down])
        return _masked(covered, vrt.read_overview(bands, rows, columns, shape))

    return replace(vrt, read=read, read_overview=read_overview)


def _masked(covered: np.ndarray, values: np.ndarray) -> np.ndarray:
    return values if covered.all() else np.ma.masked_array(values, np.broadcast_to(~covered, values.shape))


def check_text_source(file: RasterFile, text: SourceDataset) -> None:
    """Refuse an ASCII grid or a table in which GDAL would read missing heights as 0."""
    with (
        gdal_guard(str(file)),
        open_with_gdal(file.gdal_name, "", ["AAIGrid", "GRASSASCIIGrid", "XYZ"]) as source,
    ):
        zeros = np.count_nonzero(source.read(1, masked=True).filled(1) == 0)
    if zeros > np.count_nonzero(text.read([0], slice(0, text.shape[0]), slice(0, text.shape[1])) == 0):
        raise InputError(f"Through a VRT, the missing heights of {file} would be 0. Give the file itself.")


def _check_reference(source: Reference, check: Callable[[RasterFile], object]) -> None:
    if source.file is None:
        return
    if not source.raw_bytes:
        check(source.file)
    elif not source.file.is_gzipped and source.file.size() < source.raw_bytes:
        raise InputError(
            f"{source.file} is cut short: its VRT needs {source.raw_bytes:,} bytes. Fetch it again."
        )


def _coverage(
    file: RasterFile, check: Callable[[RasterFile], object], parents: tuple[RasterFile, ...]
) -> Coverage:
    if file in parents:
        raise InputError(f"{file} is one of its own sources. Export it again.")
    sources = references(file)
    windows = np.array([source.window or _EVERYWHERE for source in sources]).reshape(-1, 2, 2)[..., ::-1]
    starts, stops = np.floor(windows[:, 0]).astype(int), np.ceil(windows.sum(axis=1)).astype(int)
    nested = cache(lambda inner: _coverage(inner, check, (*parents, file)))

    def coverage(rows: slice, columns: slice) -> np.ndarray:
        covered = np.full((length(rows), length(columns)), not sources)
        touched = ((starts < (rows.stop, columns.stop)) & (stops > (rows.start, columns.start))).all(axis=1)
        for index in np.flatnonzero(touched):
            source, (top, left), (bottom, right) = sources[index], starts[index], stops[index]
            r, c = overlap(rows, slice(top, bottom)), overlap(columns, slice(left, right))
            filled: np.ndarray | bool = True
            _check_reference(source, check)
            if source.file and source.file.suffix == ".vrt":
                part, inner = source.source_window, nested(source.file)
                if part and source.window and part[2:] == source.window[2:]:
                    filled = inner(shifted(r, int(part[1]) - top), shifted(c, int(part[0]) - left))
                else:  # It is resampled, so only check its sources.
                    for each in references(source.file):
                        _check_reference(each, check)
            covered[shifted(r, -rows.start), shifted(c, -columns.start)] |= filled
        return covered

    return coverage
