"""Tables of points that lie on a lattice, in any order: XYZ, CSV and the like."""

import re

import numpy as np

from hexterra.errors import InputError
from hexterra.terrain.crs import wgs84
from hexterra.terrain.reading.dataset import Band, SourceDataset
from hexterra.terrain.reading.formats.lattice import Fit, rotated_lattice, upright_lattice
from hexterra.terrain.reading.formats.table_layout import Table
from hexterra.terrain.reading.ground import FINEST_SURVEY_M
from hexterra.terrain.reading.job import ReadJob
from hexterra.terrain.reading.names import axis_pairs, height_names, metres_per, unit_in, words
from hexterra.terrain.reading.raster_file import RasterFile

GRIDDING_ADVICE = "Make a raster of them first, with gdal_grid or PDAL's writers.gdal."
_IDENTIFIER = re.compile(r"|(\w+ )?(f|o|object|point|cell)?id|index|unnamed|no|nr|n|i|j|row|col(umn)?|point")
_MOST_POSTS_PER_POINT = 200

Choice = tuple[int, int, int, bool]
"""The columns of x, y and height, and whether x and y are named as degrees."""


def open_table(file: RasterFile, job: ReadJob) -> SourceDataset:
    """The grid of the table's points. A post that has no point, or no height, is a hole."""
    table = Table(file)
    choices = _choices(table, file, job)
    points = {choice: _points(table, choice) for choice in choices}
    for lattice in (upright_lattice, rotated_lattice):
        fits = {choice: fit for choice, (x, y, _) in points.items() if len(x) > 2 and (fit := lattice(x, y))}
        if fits:
            break
    else:
        raise InputError(
            f"{file} holds scattered points, and not a regular grid. {GRIDDING_ADVICE} If other columns hold "
            "a grid, name them with --columns X,Y,Z."
        )
    if len(fits) > 1 and not axis_pairs(table.headings):
        raise InputError(f"Several columns of {file} may be the coordinates; name them with --columns X,Y,Z.")
    choice, fit = next(iter(fits.items()))
    x, y, z, in_degrees = choice
    if not (job.options.columns or axis_pairs(table.headings)) and _has_latitude_first(points[choice], fit):
        job.note("Its first coordinate was taken as latitude, and its second as longitude (--columns).")
        points[choice] = points[choice][[1, 0, 2]]
        fit = lattice(*points[choice][:2]) or fit
    if len(table.numeric) > 3 and not table.headings[z] and not job.options.columns:
        job.note(f"Columns {x + 1}, {y + 1} and {z + 1} were taken as x, y and height (--columns).")
    heights = _gridded(fit, points[choice], file)
    read = job.store(heights.shape, [heights])
    unit_m = metres_per(unit_in(table.headings[x]) or "")
    return SourceDataset(
        name=str(file),
        shape=heights.shape,
        read=lambda _, rows, columns: read(rows, columns)[None],
        bands=(Band(name=table.headings[z], unit=unit_in(table.headings[z])),),
        transform=fit[0],
        crs=wgs84() if in_degrees and np.abs(points[choice][1]).max() <= 90 else None,
        coordinate_unit_m=unit_m,
        is_chosen=True,
        is_measured=True,
    )


def _choices(table: Table, file: RasterFile, job: ReadJob) -> list[Choice]:
    """The columns that may hold the points, the likeliest first."""
    headings, options = table.headings, job.options

    def index_of(column: int | str) -> int:
        names = [heading.lower() for heading in headings]
        if isinstance(column, int) and column <= len(names):
            return column - 1
        if str(column).lower() not in names:
            raise InputError(
                f"{file} has no column {column!r}; give a heading, or a number from 1 to {len(names)}."
            )
        return names.index(str(column).lower())

    if options.columns:
        x, y, z = map(index_of, options.columns)
        return [(x, y, z, (0, 1, True) in axis_pairs([headings[x], headings[y]]))]
    named = [pair for pair in axis_pairs(headings) if {pair[0], pair[1]} <= set(table.numeric)]
    axes = {index for pair in named for index in pair[:2]}
    heights = [index for index in height_names(headings) if index not in axes]
    if options.band is not None:
        heights = [index_of(options.band)]
    rest = [i for i in table.numeric if not any(headings) or not _IDENTIFIER.fullmatch(words(headings[i]))]
    if named:
        heights = heights or [index for index in rest if index not in axes]
        if len(heights) != 1:
            raise InputError(
                f"{file} has the columns {', '.join(headings)}, and {'several' if heights else 'none'} "
                "of them may be the heights. Name three with --columns X,Y,Z."
            )
        return [(x, y, heights[0], in_degrees) for x, y, in_degrees in named]
    if len(heights) == 1:
        rest = [index for index in rest if index != heights[0]] + heights
    if len(rest) == 2 and len(headings) > rest[1] + 1:  # The first rows may all lack their heights.
        rest.append(rest[1] + 1)
    if not 3 <= len(rest) <= 12:
        raise InputError(
            f"{file} has {len(rest)} columns of numbers. Give a table of x, y and height, one point to a row."
        )
    return [
        (x, y, heights[0] if len(heights) == 1 else z, False)
        for x, y, z in zip(rest, rest[1:], rest[2:], strict=False)
    ]


def _has_latitude_first(points: np.ndarray, fit: Fit) -> bool:
    """Whether the cells are too small for metres, and only the first column can be a latitude."""
    first, second = np.abs(points[:2]).max(axis=1)
    return first <= 90 < second <= 360 and abs(fit[0].determinant) ** 0.5 < FINEST_SURVEY_M


def _points(table: Table, choice: Choice) -> np.ndarray:
    points = table.read(list(choice[:3]))
    points = points[:, np.isfinite(points[:2]).all(axis=0)]
    if choice[3] and points.size and np.ptp(points[0] % 360) < np.ptp(points[0]) / 2:
        points[0] %= 360  # They cross the antimeridian.
    return points


def _gridded(fit: Fit, points: np.ndarray, file: RasterFile) -> np.ndarray:
    _, rows, columns = fit
    shape = int(rows.max()) + 1, int(columns.max()) + 1
    if shape[0] * shape[1] > _MOST_POSTS_PER_POINT * len(rows) + 10**6:
        far = np.hypot(rows - np.median(rows), columns - np.median(columns)).argmax()
        raise InputError(
            f"The point at {_place(points, far)} in {file} lies far from the rest. Correct or remove it."
        )
    heights = np.full(shape, np.nan, np.float32)
    z = points[2].clip(-1e38, 1e38).astype(np.float32)
    known = ~np.isnan(z)
    heights[rows[known], columns[known]] = z[known]
    if (repeated := np.flatnonzero(known & (heights[rows, columns] != z))).size:
        raise InputError(
            f"{file} has more than one height at {_place(points, repeated[0])}. Keep one for each point."
        )
    return heights


def _place(points: np.ndarray, index: int) -> str:
    return f"x {points[0, index]:.10g}, y {points[1, index]:.10g}"
