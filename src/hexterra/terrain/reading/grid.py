"""The value that each stage of reading takes and gives: a grid that is read by window, when asked."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from hexterra.terrain.grids import spans
from hexterra.terrain.reading.job import ReadJob

if TYPE_CHECKING:
    from affine import Affine

_STRIP_POSTS = 2**22
_SAMPLE_SIDE = 256


@dataclass(frozen=True, slots=True, kw_only=True)
class Grid:
    """Posts in the order that they are stored.

    Attributes:
        shape: Rows and columns.
        read: Gives a window, from slices of rows and columns inside the grid, as a new float32 array
            with NaN for no data. Until colour is decoded, the array may have a leading axis of channels.
        transform: Map coordinates from (column, row), where the first post is at (0.5, 0.5).
        crs: The map's coordinate system, as WKT.
        white: The value of white, if the values may be a picture's levels and not heights.
        lossy: Whether compression has disturbed the values.
        sequential: Whether reading one window can cost as much as reading all that comes before it.
    """

    shape: tuple[int, int]
    read: Callable[[slice, slice], np.ndarray]
    transform: "Affine | None" = None
    crs: str | None = None
    white: float | None = None
    lossy: bool = False
    sequential: bool = False

    @property
    def affine(self) -> "Affine":
        """`transform`, for the stages that only see grids with one."""
        assert self.transform is not None
        return self.transform

    def map(self, change: Callable[[np.ndarray], np.ndarray]) -> "Grid":
        """This grid with `change` applied to every window that is read."""
        return replace(self, read=lambda rows, columns: change(self.read(rows, columns)))

    def rescaled(self, gain: float, offset: float = 0.0) -> "Grid":
        """Heights of `gain` × value + `offset`."""

        def rescale(values: np.ndarray) -> np.ndarray:
            values *= np.float32(gain)
            values += np.float32(offset)
            return values

        return replace(self if (gain, offset) == (1, 0) else self.map(rescale), white=None)

    def window(self, rows: slice, columns: slice) -> "Grid":
        """A part of this grid, in the same place on the map."""
        return replace(
            self,
            shape=(length(rows), length(columns)),
            read=lambda r, c: self.read(shifted(r, rows.start), shifted(c, columns.start)),
            transform=self.transform and self.affine @ self.affine.translation(columns.start, rows.start),
        )

    def with_random_access(self, job: ReadJob) -> "Grid":
        """This grid, copied in one pass when it is first read, so that windows are cheap in any order."""
        copy = cache(lambda: job.store(self.shape, self.strips()))
        return replace(self, read=lambda rows, columns: copy()(rows, columns), sequential=False)

    def flipped(self, job: ReadJob, *, rows: bool = False, columns: bool = False) -> "Grid":
        """This grid with its rows or its columns in reverse order, in the same place on the map."""
        if not (rows or columns):
            return self
        stored = self.with_random_access(job) if self.sequential else self
        (height, width), down, across = self.shape, -1 if rows else 1, -1 if columns else 1

        def read(r: slice, c: slice) -> np.ndarray:
            r = slice(height - r.stop, height - r.start) if rows else r
            c = slice(width - c.stop, width - c.start) if columns else c
            return np.ascontiguousarray(stored.read(r, c)[::down, ::across])

        if self.transform is None:
            return replace(stored, read=read)
        flip = type(self.transform)(across, 0, width * columns, 0, down, height * rows)
        return replace(stored, read=read, transform=self.transform @ flip)

    def around(self, rows: slice, columns: slice, margin: int) -> tuple[np.ndarray, list[tuple[int, int]]]:
        """A window and its margin as far as the grid goes, and what `np.pad` must add for the rest."""
        wanted = [slice(span.start - margin, span.stop + margin) for span in (rows, columns)]
        inside = [overlap(span, slice(0, count)) for span, count in zip(wanted, self.shape, strict=True)]
        missing = [(i.start - w.start, w.stop - i.stop) for i, w in zip(inside, wanted, strict=True)]
        return self.read(*inside), missing

    def strips(self) -> Iterator[np.ndarray]:
        """The whole grid, a few megabytes at a time."""
        for rows in slices(self.shape[0], max(1, _STRIP_POSTS // self.shape[1])):
            yield self.read(rows, slice(0, self.shape[1]))

    def whole(self) -> np.ndarray:
        """All its posts, read a strip at a time."""
        posts, top = np.empty(self.shape, np.float32), 0
        for strip in self.strips():
            posts[top : (top := top + len(strip))] = strip
        return posts

    def samples(self, across: int = 4) -> list[np.ndarray]:
        """Up to `across`² windows, spread evenly: the whole grid if it is small."""
        rows, columns = (_spread(count, across) for count in self.shape)
        return [self.read(row_span, column_span) for row_span in rows for column_span in columns]


def as_float32(values: np.ndarray) -> np.ndarray:
    """A new float32 array, with NaN where `values` is masked."""
    with np.errstate(over="ignore", invalid="ignore"):
        floats = np.array(values, np.float32, order="C")
    if getattr(values, "mask", None) is not None:
        floats[np.ma.getmaskarray(values)] = np.nan
    return floats


def length(span: slice) -> int:
    """How many posts a slice holds."""
    return int(max(span.stop - span.start, 0))


def shifted(span: slice, by: int) -> slice:
    """The slice moved along by some posts."""
    return slice(span.start + by, span.stop + by)


def overlap(first: slice, second: slice) -> slice:
    """The posts in both slices."""
    return slice(max(first.start, second.start), min(first.stop, second.stop))


def slices(count: int, size: int) -> list[slice]:
    """`count` posts cut into slices of at most `size`."""
    return [slice(*span) for span in spans(count, size)]


def extremes(values: np.ndarray) -> tuple[float, float]:
    """The lowest and highest value that is not NaN; NaN if there is none."""
    return float(np.fmin.reduce(values, axis=None)), float(np.fmax.reduce(values, axis=None))


def _spread(count: int, across: int) -> list[slice]:
    if count <= across * _SAMPLE_SIDE:
        return [slice(0, count)]
    starts = ((np.arange(across) + 0.5) * count / across - _SAMPLE_SIDE / 2).astype(int).tolist()
    return [slice(start, start + _SAMPLE_SIDE) for start in starts]
