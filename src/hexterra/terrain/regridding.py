"""Values at a terrain's posts, put back on its source's grid."""

from typing import cast

import numpy as np
from affine import Affine

from hexterra.terrain.georeference import MapFrame
from hexterra.terrain.raster import SourceGrid
from hexterra.terrain.reading.grid import Grid
from hexterra.terrain.reading.resample import Lattice, blocks, sample
from hexterra.terrain.regions import dilated
from hexterra.terrain.terrain import Terrain

# Resampling moves a hole's edge by up to a post, and a cell with a corner in the hole is not drawn.
_REACH = np.mgrid[-3:4, -3:4].reshape(2, -1)


class Regridding:
    """Between a terrain's posts and those of a source that was resampled or flipped to make it.

    Pixels are (N, 2) columns and rows, in which the first post is at (0.5, 0.5).
    """

    def __init__(self, terrain: Terrain) -> None:
        source, place = cast(SourceGrid, terrain.source_grid), cast(MapFrame, terrain.map_frame)
        (dx, dy), (rows, columns) = np.multiply(terrain.cell_size, place.units_per_m), terrain.shape
        transform = Affine(dx, 0, place.centre[0] - dx * columns / 2, 0, -dy, place.centre[1] + dy * rows / 2)
        crs = terrain.georeference.crs if terrain.georeference else None
        self._terrain, self.is_resampled = terrain, source.is_resampled
        self._own = Lattice(terrain.shape, transform, crs)
        self._source = Lattice(source.shape, Affine(*source.transform), crs and source.crs)

    def source_pixels(self, pixels: np.ndarray) -> np.ndarray:
        """Those of the terrain's pixels."""
        return self._own.places_in(self._source, *pixels.T[::-1] - 0.5)[::-1].T + 0.5

    def terrain_pixels(self, pixels: np.ndarray) -> np.ndarray:
        """Those of the source's pixels."""
        return self._source.places_in(self._own, *pixels.T[::-1] - 0.5)[::-1].T + 0.5

    def heights(self) -> np.ndarray:
        """The true elevations at the source's posts: its own, and any that were filled."""
        if not self.is_resampled:
            return self._flipped(self._terrain.heights)
        heights = self._terrain.source_heights()
        if self._terrain.fills_voids and (is_void := np.isnan(heights)).any():
            filled = self._terrain.heights
            heights[is_void] = self.warped([(filled, True)], np.isnan(filled), ~is_void)[0][is_void]
        return heights

    def slopes(
        self, rows: slice, per_column: np.ndarray, per_row: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The rises for a metre east and north, from those for a column and a row of the source."""
        around = slice(rows.start - 1, rows.stop + 1), slice(-1, self._source.shape[1] + 1)
        at = self._source.window_in(self._own, *around)
        at_m = at * np.reshape([-self._terrain.cell_size[1], self._terrain.cell_size[0]], (2, 1, 1))
        north_by_row, east_by_row = (at_m[:, 2:, 1:-1] - at_m[:, :-2, 1:-1]) / 2
        north_by_column, east_by_column = (at_m[:, 1:-1, 2:] - at_m[:, 1:-1, :-2]) / 2
        area = east_by_column * north_by_row - east_by_row * north_by_column
        area[area == 0] = np.nan  # At a pole.
        return (
            (per_column * north_by_row - per_row * north_by_column) / area,
            (per_row * east_by_column - per_column * east_by_row) / area,
        )

    def warped(
        self,
        arrays: list[tuple[np.ndarray, bool]],
        is_unknown: np.ndarray,
        voids: np.ndarray,
        *,
        is_covered: bool = False,
        is_blended: bool = False,
    ) -> list[np.ndarray]:
        """Arrays of the terrain's shape on the source's grid, a block at a time.

        Args:
            arrays: Each with whether to interpolate it. Otherwise it takes the nearest post's value.
            is_unknown: The terrain's posts that have no value. Others nearby stand in for them.
            voids: The source's posts that are to have none. They take what the unknown posts hold.
            is_covered: Whether something may stand over the voids, as a sea does. Where it does, it is kept.
            is_blended: Whether the posts beside the unknown ones are mixed with them, by anti-aliasing.
        """
        if not self.is_resampled:
            return [self._flipped(values) for values, _ in arrays]
        results = [np.empty(self._source.shape + values.shape[2:], values.dtype) for values, _ in arrays]
        unknown = np.array(np.unravel_index(is_unknown.argmax(), is_unknown.shape))[:, None]
        # 0 for a post that is known, 1 for one that is blended, and 2 for one that is unknown.
        ranks = is_unknown.astype(np.uint8) + (dilated(is_unknown) if is_blended else is_unknown)
        for block in blocks(self._source.shape):
            at = np.nan_to_num(self._source.window_in(self._own, *block), nan=-1)
            nearest = np.rint(at).astype(np.intp).clip(0, np.reshape(is_unknown.shape, (2, 1, 1)) - 1)
            is_void = voids[block] & (is_unknown[*nearest] if is_covered else is_unknown[*unknown])
            is_lost = (ranks[*nearest] > 0) & ~is_void
            nearest[:, is_lost] = _stand_ins(at[:, is_lost], ranks)
            nearest[:, is_void], at[:, is_void] = unknown, -1
            for (values, is_smooth), result in zip(arrays, results, strict=True):
                result[block] = values[*nearest]
                if is_smooth:
                    _interpolate(result[block], values, ranks, at)
        return results

    def _flipped(self, values: np.ndarray) -> np.ndarray:
        down, across = -int(np.sign(self._source.transform.e)), int(np.sign(self._source.transform.a))
        return np.ascontiguousarray(values[::down, ::across])


def _stand_ins(at: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """For (2, N) rows and columns, the nearest post of the lowest rank within reach."""
    around = np.rint(at).astype(np.intp)[..., None] + _REACH[:, None]
    around = around.clip(0, np.reshape(ranks.shape, (2, 1, 1)) - 1)
    costs = np.hypot(*(around - at[..., None])) + 1e3 * ranks[*around]
    return around[:, np.arange(len(costs)), costs.argmin(axis=1)]


def _interpolate(result: np.ndarray, values: np.ndarray, ranks: np.ndarray, at: np.ndarray) -> None:
    """Replace the result's values with the cubic's, where the nearest post is known."""
    for plane, channel in zip(
        *(np.moveaxis(np.atleast_3d(each), 2, 0) for each in (result, values)), strict=True
    ):

        def read(rows: slice, columns: slice, channel: np.ndarray = channel) -> np.ndarray:
            return np.where(ranks[rows, columns], np.float32("nan"), channel[rows, columns])

        smooth = sample(Grid(shape=ranks.shape, read=read), *at)
        is_known = np.isfinite(smooth)
        plane[is_known] = smooth[is_known] + 0.5 * (values.dtype.kind == "u")
