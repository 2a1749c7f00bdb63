"""Bring the part of a raster that covers a terrain into the terrain's frame."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from hexterra.errors import InputError
from hexterra.terrain.crs import (
    ellipsoid,
    is_geographic,
    near_longitude,
    reproject_points,
    same_crs,
)
from hexterra.terrain.overlay.lines import extents_text, likely_systems
from hexterra.terrain.overlay.window import Window
from hexterra.terrain.reading.dataset import SourceDataset
from hexterra.terrain.reading.dependencies import Dependencies
from hexterra.terrain.reading.formats.arrays import backing_files, is_rasterio_dataset
from hexterra.terrain.reading.grid import length
from hexterra.terrain.reading.job import ReadJob
from hexterra.terrain.reading.options import ReadOptions
from hexterra.terrain.reading.raster_file import RasterFile
from hexterra.terrain.terrain import Terrain

if TYPE_CHECKING:
    from affine import Affine

_STEPS = np.linspace(0, 1, 33)


@dataclass(frozen=True, slots=True, eq=False)
class Overlay:
    """(rows, columns, channels) with row 0 north, and their edges in world metres: W, S, E and N."""

    texels: np.ndarray = field(repr=False)
    bounds: tuple[float, float, float, float]

    @property
    def texel_m(self) -> np.ndarray:
        """A texel's width and depth."""
        return np.subtract(self.bounds[2:], self.bounds[:2]) / self.texels.shape[1::-1]


Decode = Callable[[Window], np.ndarray]
"""Makes (channels, rows, columns) that can be interpolated: bytes with 0 for nothing, or floats with NaN."""


def place(
    source: Any,
    terrain: Terrain,
    decode: Decode,
    max_side: int,
    *,
    band: int | str | None = None,
    crs: str | None = None,
    resampling: Callable[[SourceDataset], str] = lambda dataset: "cubic",
) -> Overlay:
    """Lay a path, an open dataset, a DataArray or a (rows, columns, bands) array on a terrain.

    It is reduced to `max_side` pixels a side at most. `band` chooses among the rasters of a container, and
    `crs` beats the source's own. `resampling` names GDAL's filter for a change of CRS.
    """
    from hexterra.terrain.reading.opening import open_dataset  # A scene with no overlay needs no reader.

    name, files = source.name if is_rasterio_dataset(source) else "The array", backing_files(source)
    if isinstance(source, Path):
        if not source.is_file():
            raise InputError(f"{source} is not a file. Check the path.")
        name, source = str(source), RasterFile(source)
        files = [source]
    Dependencies(allow_network=terrain.allow_network).follow(files)
    with closing(ReadJob(name, ReadOptions(band=band, crs=crs, allow_network=terrain.allow_network))) as job:
        dataset = open_dataset(source, job)
        if 0 in dataset.shape:
            raise InputError(f"{name} has no pixels. Give a raster of the terrain's place.")

        def decoded(rows: slice, columns: slice) -> np.ndarray:
            return decode(
                Window(dataset, rows, columns, (min(length(rows), max_side), min(length(columns), max_side)))
            )

        if dataset.transform is None:
            return _stretched(decoded(*(slice(0, count) for count in dataset.shape)), dataset, terrain)
        crs, rows, columns = _overlap(dataset, terrain)
        bands = decoded(rows, columns)
    from affine import Affine

    reduction = Affine.scale(length(columns) / bands.shape[2], length(rows) / bands.shape[1])
    transform = dataset.transform @ Affine.translation(columns.start, rows.start) @ reduction
    overlay = _warped(bands, crs, transform, terrain, max_side, resampling(dataset))
    if overlay is None:
        raise _no_overlap(dataset, terrain)
    return overlay


def _stretched(bands: np.ndarray, dataset: SourceDataset, terrain: Terrain) -> Overlay:
    """From the first post to the last; or, if there is a pixel for each post, centred on those."""
    shape = dataset.shape
    # Turn a photograph or a scan as a viewer shows it.
    if dataset.orientation in ("5", "6", "7", "8"):
        bands, shape = bands.transpose(0, 2, 1), shape[::-1]
    down = -1 if dataset.orientation in ("3", "4", "7", "8") else 1
    right = -1 if dataset.orientation in ("2", "3", "6", "7") else 1
    width_m, depth_m = np.add(terrain.size, terrain.cell_size if shape == terrain.shape else 0)
    return Overlay(
        np.dstack(list(bands[:, ::down, ::right])), (-width_m / 2, -depth_m / 2, width_m / 2, depth_m / 2)
    )


def _map_from_world(terrain: Terrain) -> tuple[str | None, "Affine"]:
    """The terrain's CRS, if it has one, and the transform into its map's coordinates."""
    from affine import Affine

    frame = terrain.map_frame
    assert frame is not None
    crs = terrain.georeference.crs if terrain.georeference else None
    return crs, Affine.translation(*frame.centre) @ Affine.scale(*frame.units_per_m)


def _overlap(dataset: SourceDataset, terrain: Terrain) -> tuple[str | None, slice, slice]:
    """The dataset's CRS, and the rows and columns that may lie on the terrain."""
    planet, place = ellipsoid(dataset.crs), terrain.georeference
    if terrain.map_frame is None or (planet and place is None):
        raise InputError(
            f"{dataset.name} has coordinates, but {terrain.name} has no coordinate system to place it by: "
            f"{extents_text(_extent(dataset), dataset.crs, terrain)}. "
            "Give the terrain's crs; or, to stretch the raster over it, give a plain PNG or array."
        )
    if planet and place and abs(planet[0] / place.radius_m - 1) > 0.01:
        raise InputError(f"{dataset.name} is not on the planet of {terrain.name}. Correct its CRS.")
    own, map_from_world = _map_from_world(terrain)
    east, north = map_from_world @ np.meshgrid(*np.outer(terrain.size, _STEPS - 0.5))
    candidates = [dataset.crs] if planet else likely_systems(_extent(dataset), own)
    left, _, right, _ = _extent(dataset)
    for crs in candidates:
        x, y = reproject_points(own, crs, east, north)
        if is_geographic(crs):
            x = near_longitude(x, (left + right) / 2)
        places = np.reshape(~dataset.affine @ (x, y), (2, -1))[::-1]
        places = places[:, np.isfinite(places).all(axis=0)]
        if places.size and (places.max(axis=1) > 0).all() and (places.min(axis=1) < dataset.shape).all():
            margin = 3 + 0.002 * np.ptp(places, axis=1)  # For the filter, and for edges that bulge.
            ends = np.clip([places.min(axis=1) - margin, places.max(axis=1) + margin + 1], 0, dataset.shape)
            rows, columns = (slice(*span) for span in ends.T.astype(int).tolist())
            return crs, rows, columns
    raise _no_overlap(dataset, terrain)


def _extent(dataset: SourceDataset) -> tuple[float, ...]:
    x, y = dataset.affine @ np.meshgrid([0, dataset.shape[1]], [0, dataset.shape[0]])
    return x.min(), y.min(), x.max(), y.max()


def _no_overlap(dataset: SourceDataset, terrain: Terrain) -> InputError:
    extents = extents_text(_extent(dataset), dataset.crs, terrain)
    return InputError(
        f"{dataset.name} does not overlap {terrain.name}: {extents}. "
        "Give a raster of that place, or correct its CRS."
    )


def _warped(
    bands: np.ndarray, crs: str | None, transform: "Affine", terrain: Terrain, max_side: int, resampling: str
) -> Overlay | None:
    """The bands on a north-up grid of their own resolution. None if they miss the terrain."""
    own, map_from_world = _map_from_world(terrain)
    rows, columns = bands.shape[1:]
    east, north = reproject_points(crs, own, *transform @ np.meshgrid(_STEPS * columns, _STEPS * rows))
    if is_geographic(own):
        east = near_longitude(east, map_from_world.c)
    world = np.array(~map_from_world @ (east, north))
    low, high = np.nanmin(world, axis=(1, 2)), np.nanmax(world, axis=(1, 2))
    half_m = np.array(terrain.size) / 2
    if (low >= half_m).any() or (high <= -half_m).any():
        return None
    if same_crs(crs, own) and transform.b == transform.d == 0 and world[0, 0, 0] < world[0, 0, -1]:
        texels = np.dstack(list(bands[:, :: 1 if transform.e < 0 else -1]))
        return Overlay(texels, (low[0], low[1], high[0], high[1]))

    from affine import Affine
    from rasterio.warp import Resampling, reproject

    from hexterra.terrain.reading.gdal_access import gdal_guard

    # How far each world axis runs for a step along the rows and the columns.
    steps_m = [np.diff(world, axis=axis) * (len(_STEPS) - 1) / bands.shape[axis] for axis in (1, 2)]
    texel_m = np.hypot(*(np.nanmedian(np.abs(step), axis=(1, 2)) for step in steps_m))
    low, high = np.maximum(low, -half_m), np.minimum(high, half_m)
    # A coarse picture gets a finer grid, or its pixels would be moved as they are resampled.
    size = np.clip(np.ceil((high - low) / texel_m), 256, max_side).astype(int)
    step_m = (high - low) / size
    warped = np.zeros((len(bands), size[1], size[0]), bands.dtype)
    nodata = np.nan if bands.dtype.kind == "f" else None
    with gdal_guard("The raster"):
        reproject(
            bands,
            warped,
            src_crs=crs or "EPSG:3857",  # rasterio needs one. With the same on both sides, it has no effect.
            src_transform=transform,
            src_nodata=nodata,
            dst_crs=own or "EPSG:3857",
            dst_transform=map_from_world @ Affine(step_m[0], 0, low[0], 0, -step_m[1], high[1]),
            resampling=Resampling[resampling],
        )
    return Overlay(np.dstack(list(warped)), (low[0], low[1], high[0], high[1]))
