"""A terrain: a smooth surface through a grid of posts."""

from collections.abc import Iterable
from functools import cached_property, partial
from typing import Any, Unpack, cast

import numpy as np
from numpy.typing import ArrayLike

from hexterra.errors import InputError
from hexterra.files.atomic import StrPath
from hexterra.files.spooled_list import SpooledList
from hexterra.options import options_of, take, with_options
from hexterra.terrain.georeference import Coordinates, check_coordinates
from hexterra.terrain.keywords import ArrayKeywords, TerrainKeywords
from hexterra.terrain.pyramid.error_pyramid import ErrorPyramid, build_error_pyramid
from hexterra.terrain.pyramid.heights import Pyramid, build_pyramid
from hexterra.terrain.pyramid.statistics import Statistics, measure_statistics
from hexterra.terrain.pyramid.storage import ERROR_PYRAMID, PYRAMID, Storage
from hexterra.terrain.pyramid.surface import interpolate
from hexterra.terrain.raster import HeightRaster
from hexterra.terrain.reading import array_raster, open_raster
from hexterra.terrain.reading.options import BuildOptions
from hexterra.terrain.reading.sources import source_paths

_POINTS_AT_ONCE = 8192


class Terrain:
    """Heights on a grid, centred on x = y = 0, with x east and y north in metres.

    Args:
        heights: Metres, (rows, columns), with row 0 north and NaN for no data. It is copied.
            A masked array, an open rasterio dataset or an xarray DataArray serves too.
        cell_size: Metres between posts, or (dx, dy).
        options: Those of `open`, such as `exaggeration`, `nodata` and `bounds`.

    Attributes:
        files: Every local file that the heights were read from, at any depth.
        georeference: Where it lies on its planet, if its coordinate system is known.
        map_frame: The same, or else where it lies in coordinates that name no system.
        source_grid: The shape, transform and CRS of the source's own posts, if it has coordinates.
    """

    @with_options
    def __init__(
        self,
        heights: ArrayLike | HeightRaster,
        cell_size: float | tuple[float, float] | None = None,
        **options: Unpack[ArrayKeywords],
    ) -> None:
        reading: dict[str, Any] = dict(options)
        build = BuildOptions(**take(reading, options_of(BuildOptions)))
        raster = heights if isinstance(heights, HeightRaster) else array_raster(heights, cell_size, **reading)
        if min(raster.shape) < 2:
            rows, columns = raster.shape
            raise InputError(f"{raster.name} has {columns} × {rows} posts; a terrain needs 2 × 2 or more.")
        self.exaggeration = build.exaggeration
        self.shape = raster.shape
        self.cell_size = raster.cell_size
        self.map_frame, self.georeference = raster.map_frame, raster.georeference
        self.source_grid, self.fills_voids = raster.source_grid, build.fill_voids
        # A file can be read again. Any other source may change, so it is copied.
        is_resampled = raster.source_grid is not None and raster.source_grid.is_resampled
        self._source_copy = SpooledList(
            [raster.read_source()] if is_resampled and not raster.fingerprint else []
        )
        self.allow_network = bool(options.get("allow_network"))
        self.name = raster.name
        self.notes = raster.notes
        self.files = raster.files
        key = None if raster.fingerprint is None else (raster.fingerprint, build.fill_voids)
        self.storage = storage = Storage(self.name, self.shape[0] * self.shape[1], key)
        self.pyramid = storage.get(
            Pyramid, PYRAMID, lambda store: build_pyramid(raster, store, fill_voids=build.fill_voids)
        )
        self._reopening: dict[str, Any] | None = None
        if storage.is_large:
            _ = self.error_pyramid  # Build it now, so that the first frame is not slow.
            if key and not storage.is_kept:
                self.notes += (
                    f"It takes up to {storage.kept_bytes / 1e9:.1f} GB, more than the cache keeps, so it is "
                    "prepared anew each time (HEXTERRA_CACHE_GB).",
                )

    @classmethod
    @with_options
    def open(cls, source: StrPath | Iterable[StrPath], **options: Unpack[TerrainKeywords]) -> "Terrain":
        """Read an elevation file, a folder or zip of tiles, or a list of those.

        Each option beats what the file says; `notes` tells what had to be assumed.
        """
        paths = source_paths(source)
        reading: dict[str, Any] = dict(options)
        building = take(reading, options_of(BuildOptions))
        terrain = cls(open_raster(paths, **reading), **building)
        terrain.allow_network = bool(options.get("allow_network"))
        terrain._reopening = {"source": [path.absolute() for path in paths], **options}
        return terrain

    def __getstate__(self) -> dict[str, Any]:
        """A terrain that is in the cache is pickled without its heights, and finds or rereads them."""
        state = {name: value for name, value in vars(self).items() if name != "error_pyramid"}
        if self._reopening and self.storage.find(Pyramid, PYRAMID):
            state["checksum"] = state.pop("pyramid").checksum
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        checksum = state.pop("checksum", None)
        vars(self).update(state)
        if checksum is None:
            return
        if found := self.storage.find(Pyramid, PYRAMID):
            self.pyramid = found
            return
        again = Terrain.open(**state["_reopening"])
        if (again.pyramid.checksum, again.shape, again.cell_size) != (checksum, self.shape, self.cell_size):
            raise InputError(f"{self.name} has changed since this terrain was pickled; open it again.")
        self.storage, self.pyramid = again.storage, again.pyramid

    def __repr__(self) -> str:
        (rows, columns), (width, depth), (low, high) = self.shape, self.size, self.height_range
        return (
            f"<Terrain: {columns} × {rows} posts, {width:.0f} × {depth:.0f} m, z {low:.0f} to {high:.0f} m>"
        )

    @property
    def size(self) -> tuple[float, float]:
        """Width and depth in metres, from the first post to the last."""
        return (self.shape[1] - 1) * self.cell_size[0], (self.shape[0] - 1) * self.cell_size[1]

    @property
    def height_range(self) -> tuple[float, float]:
        """World z of the lowest and the highest post."""
        low, high = self.pyramid.height_range
        return low * self.exaggeration, high * self.exaggeration

    @property
    def heights(self) -> np.ndarray:
        """The posts' true elevations, read-only, with NaN in holes. All of them are read into memory."""
        heights = self.pyramid.known(0, (0, self.shape[0]), (0, self.shape[1])).view()
        heights.flags.writeable = False
        return heights

    def source_heights(self) -> np.ndarray:
        """A new array of the true elevations on a `source_grid` that was resampled, with NaN for no data."""
        if self._source_copy:
            return np.array(self._source_copy[0])
        reading = dict(self._reopening or {})
        take(reading, options_of(BuildOptions))
        raster = open_raster(**reading)
        if (raster.fingerprint, self.fills_voids) != self.storage.key:
            raise InputError(f"{self.name} has changed since this terrain was read; open it again.")
        return cast(np.ndarray, raster.read_source())

    @cached_property
    def statistics(self) -> Statistics:
        """How high and how steep the ground is, on the whole."""
        return measure_statistics(self.pyramid, self.cell_size)

    @cached_property
    def error_pyramid(self) -> ErrorPyramid:
        """The bounds and errors that choose the level of detail."""
        build = partial(build_error_pyramid, self.pyramid, self.cell_size, self.exaggeration)
        return self.storage.get(ErrorPyramid, ERROR_PYRAMID, build, self.exaggeration)

    def post_at(self, x: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """The fractional column and row of world x and y."""
        x, y = check_coordinates("x and y", x, y, paired=False)
        rows, columns = self.shape
        return x / self.cell_size[0] + (columns - 1) / 2, (rows - 1) / 2 - y / self.cell_size[1]

    def place_of(self, column: ArrayLike, row: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """World x and y of a fractional column and row."""
        column, row = check_coordinates("column and row", column, row, paired=False)
        x = (column - (self.shape[1] - 1) / 2) * self.cell_size[0]
        return x, ((self.shape[0] - 1) / 2 - row) * self.cell_size[1]

    def height_at(self, x: ArrayLike, y: ArrayLike) -> Any:
        """World z of the surface, for scalars or arrays. NaN in holes and outside."""
        column, row = np.broadcast_arrays(*self.post_at(*check_coordinates("x and y", x, y)))
        places = np.stack([row.ravel(), column.ravel()])
        z = np.empty(places.shape[1])
        for start in range(0, len(z), _POINTS_AT_ONCE):
            z[start : start + _POINTS_AT_ONCE] = self._elevations(places[:, start : start + _POINTS_AT_ONCE])
        z = z.reshape(row.shape) * self.exaggeration
        return z if z.ndim else float(z)

    def locate(self, lon: ArrayLike, lat: ArrayLike) -> Coordinates:
        """World x and y of a longitude and latitude in degrees."""
        if self.georeference is None:
            raise InputError(f"{self.name} has no coordinate system; give places as x and y in metres.")
        return self.georeference.locate(lon, lat)

    def _elevations(self, places: np.ndarray) -> np.ndarray:
        """True elevations at (2, N) fractional rows and columns."""
        last = np.array(self.shape)[:, None] - 1
        places = np.clip(np.nan_to_num(places, nan=-1), -1, last + 1)
        # A point within rounding of a cell's edge belongs to the cells on both sides of it.
        nearest = np.round(places)
        places = np.where(np.abs(places - nearest) < 1e-7, nearest, places)
        cells = np.floor(places).astype(int)
        z = self._in_cells(places, cells)
        for back in np.array([[0, 1], [1, 0], [1, 1]])[..., None]:
            again = np.isnan(z) & (places - cells + back <= 1).all(axis=0)
            if again.any():
                z[again] = self._in_cells(places[:, again], cells[:, again] - back)
        return z

    def _in_cells(self, places: np.ndarray, cells: np.ndarray) -> np.ndarray:
        steps = np.arange(-1, 3)[:, None]
        rows, columns = (cells[0] + steps)[:, None], (cells[1] + steps)[None]
        at = np.clip(rows, 0, self.shape[0] - 1), np.clip(columns, 0, self.shape[1] - 1)
        unknown = (rows != at[0]) | (columns != at[1])
        if self.pyramid.missing:
            unknown |= self.pyramid.missing[0][at]
        windows = np.where(unknown, np.nan, self.pyramid.heights[0][at].astype(np.float64))
        return interpolate(windows, places[1] - cells[1], places[0] - cells[0])


def check_terrain(value: Any) -> Terrain:
    """Return `value` if it is a `Terrain`."""
    if not isinstance(value, Terrain):
        raise InputError(
            f"The terrain is a {type(value).__name__}; give a Terrain, such as Terrain.open(path)."
        )
    return value
