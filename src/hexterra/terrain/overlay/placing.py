"""Bring the part of a raster that covers a terrain into the terrain's frame."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from affine import Affine
from PIL import Image

from hexterra.errors import InputError
from hexterra.terrain.georeference import is_geographic, lon_lat_crs, near_longitude, reproject_points
from hexterra.terrain.reading.dependencies import WORLD_FILE_SUFFIXES, sidecars
from hexterra.terrain.reading.raster_file import RasterFile
from hexterra.terrain.terrain import Terrain

_STEPS = np.linspace(0, 1, 33)
_CACHE_BYTES = 2**27


@dataclass(frozen=True, slots=True)
class Pixels:
    """A raster's stored values.

    Attributes:
        values: (bands, rows, columns).
        labels: Each band's meaning, such as "red" or "alpha", where that is known.
        nodata: The value that marks a pixel with none.
        valid: (rows, columns) from 0 to 255, if the file has a mask apart from its bands.
        palette: (entries, 4) RGBA bytes, if the values are indices.
        is_survey: Whether it has coordinates and a format for measurements, so that its white is unknown.
    """

    name: str
    values: np.ndarray
    labels: list[str]
    nodata: float | None = None
    valid: np.ndarray | None = None
    palette: np.ndarray | None = None
    is_survey: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class Overlay:
    """(rows, columns, channels) bytes with row 0 north, and their edges in world metres: W, S, E and N."""

    texels: np.ndarray = field(repr=False)
    bounds: tuple[float, float, float, float]

    @property
    def texel_m(self) -> np.ndarray:
        """A texel's width and depth."""
        return np.subtract(self.bounds[2:], self.bounds[:2]) / self.texels.shape[1::-1]


Decode = Callable[[Pixels], np.ndarray]
"""Makes (channels, rows, columns) bytes that can be averaged, with 0 for nothing."""


def place(
    source: Path | np.ndarray, terrain: Terrain, decode: Decode, max_side: int, *, indices: bool = False
) -> Overlay:
    """Lay a file or a (rows, columns, bands) array on a terrain. `indices` are never averaged undecoded."""
    if isinstance(source, np.ndarray):
        labels = ["grey"] if source.shape[2] < 3 else ["red", "green", "blue"]
        pixels = Pixels("The array", source.transpose(2, 0, 1), [*labels, "alpha"][: source.shape[2]])
        return _stretched(decode(pixels), terrain, max_side)

    import rasterio

    from hexterra.terrain.reading.damage import check_whole
    from hexterra.terrain.reading.gdal import gdal_guard

    name = str(source)
    if not source.is_file():
        raise InputError(f"{name} is not a file. Check the path.")
    with gdal_guard(name, _CACHE_BYTES, _unreadable), rasterio.open(source.absolute()) as file:
        if not file.count or file.dtypes[0].startswith("complex"):
            raise InputError(f"{name} holds no plain picture. Export the one that you want as a GeoTIFF.")
        check_whole(file, name)
        if file.transform.is_identity:
            _check_unplaced(file, source)
            whole = ((0, file.height), (0, file.width))
            bands = decode(_read(file, name, whole, max_side, indices))
            return _stretched(_upright(bands, file.tags().get("EXIF_Orientation")), terrain, max_side)
        crs, crs_from_pixel, window = _overlap(file, name, terrain)
        bands = decode(_read(file, name, window, max_side, indices))
        (top, bottom), (left, right) = window
        shrunk = Affine.scale((right - left) / bands.shape[2], (bottom - top) / bands.shape[1])
        overlay = _warped(
            bands, crs, crs_from_pixel @ Affine.translation(left, top) @ shrunk, terrain, max_side
        )
        if overlay is None:
            raise _no_overlap(file, name, terrain)
        return overlay


def _unreadable(name: str, reason: str) -> str:
    return f"Cannot use {name} ({reason}). Give a whole GeoTIFF, PNG or JPEG of the same planet."


def _check_unplaced(file: Any, path: Path) -> None:
    """Refuse to stretch a picture that was meant to have a place. GDAL passes over a bad world file."""
    if file.gcps[0] or file.rpcs:
        raise InputError(f"{path} is placed by control points. Warp it to a map grid with gdalwarp.")
    if world_file := next(
        (file for file in sidecars(RasterFile(path)) if file.suffix in WORLD_FILE_SUFFIXES), None
    ):
        raise InputError(
            f"{world_file} does not place {path.name}. Save it as six plain numbers, one to a line, "
            "with no byte-order mark."
        )


def _read(file: Any, name: str, window: Any, max_side: int, indices: bool) -> Pixels:
    from rasterio.enums import MaskFlags, Resampling

    labels = [
        text.lower() if text and text.lower() in ("red", "green", "blue") else meaning.name
        for text, meaning in zip(file.descriptions, file.colorinterp, strict=True)
    ]
    palette = None
    if labels[0] == "palette":
        palette, colors = np.zeros((2**16, 4), np.uint8), file.colormap(1)
        palette[list(colors)] = list(colors.values())
    reading = {
        "window": window,
        "out_shape": tuple(min(stop - start, max_side) for start, stop in window),
        "resampling": Resampling.nearest if indices or palette is not None else Resampling.average,
    }
    values = file.read(**reading | {"out_shape": (file.count, *reading["out_shape"])})
    valid = file.read_masks(1, **reading) if file.mask_flag_enums[0] == [MaskFlags.per_dataset] else None
    is_survey = not file.transform.is_identity and file.driver != "PNG"
    return Pixels(name, values, labels, file.nodata, valid, palette, is_survey)


def _upright(bands: np.ndarray, orientation: str | None) -> np.ndarray:
    """As a viewer shows a photograph or a scan with this EXIF orientation."""
    turned = bands.transpose(0, 2, 1) if orientation in ("5", "6", "7", "8") else bands
    down, right = (-1 if orientation in tuple(flipped) else 1 for flipped in ("3478", "2367"))
    return turned[:, ::down, ::right]


def _stretched(bands: np.ndarray, terrain: Terrain, max_side: int) -> Overlay:
    """From the first post to the last; or, if there is a pixel for each post, centred on those."""
    width_m, depth_m = np.add(terrain.size, np.multiply(terrain.cell_size, bands.shape[1:] == terrain.shape))
    size = min(bands.shape[2], max_side), min(bands.shape[1], max_side)
    texels = np.dstack(
        [np.asarray(Image.fromarray(band).resize(size, Image.Resampling.BOX)) for band in bands]
    )
    return Overlay(texels, (-width_m / 2, -depth_m / 2, width_m / 2, depth_m / 2))


def _crs_from_world(terrain: Terrain) -> tuple[str, Affine]:
    assert terrain.georeference is not None
    frame = terrain.georeference
    return frame.crs, Affine.translation(*frame.centre) @ Affine.scale(*frame.units_per_m)


def _overlap(file: Any, name: str, terrain: Terrain) -> tuple[str, Affine, Any]:
    """The file's CRS and transform, and the rows and columns that may lie on the terrain."""
    if terrain.georeference is None:
        raise InputError(
            f"{name} has coordinates, but {terrain.name} has no coordinate system to place it by. "
            "Give the terrain's crs; or, to stretch the picture over it, save that as a plain PNG."
        )
    own, crs_from_world = _crs_from_world(terrain)
    east, north = crs_from_world @ np.meshgrid(*np.outer(terrain.size, _STEPS - 0.5))
    # A world file names no CRS. It is the terrain's, or else degrees.
    for crs in [file.crs.wkt] if file.crs else [own, lon_lat_crs(own)]:
        x, y = reproject_points(own, crs, east, north)
        if is_geographic(crs) or crs == lon_lat_crs(own):
            x = near_longitude(x, (file.bounds.left + file.bounds.right) / 2)
        places = np.reshape(~file.transform @ (x, y), (2, -1))[::-1]
        places = places[:, np.isfinite(places).all(axis=0)]
        if places.size and (places.max(axis=1) > 0).all() and (places.min(axis=1) < file.shape).all():
            margin = 3 + 0.002 * np.ptp(places, axis=1)  # For the filter, and for edges that bulge.
            ends = np.clip([places.min(axis=1) - margin, places.max(axis=1) + margin + 1], 0, file.shape)
            return crs, file.transform, tuple(map(tuple, ends.T.astype(int).tolist()))
    raise _no_overlap(file, name, terrain)


def _no_overlap(file: Any, name: str, terrain: Terrain) -> InputError:
    assert terrain.georeference is not None
    lon, lat = terrain.georeference.lon_lat(0, 0)
    extent = ", ".join(f"{edge:.7g}" for edge in file.bounds)
    units = "in its own coordinates" if file.crs else "with no coordinate system of its own"
    return InputError(
        f"{name} does not overlap {terrain.name}: it spans {extent} {units}, and the terrain lies around "
        f"longitude {lon:.4f}, latitude {lat:.4f}. Give a raster of that place, or correct its CRS."
    )


def _warped(
    bands: np.ndarray, crs: str, crs_from_pixel: Affine, terrain: Terrain, max_side: int
) -> Overlay | None:
    """The bands on a north-up grid of their own resolution. None if they miss the terrain."""
    from rasterio.warp import Resampling, reproject

    own, crs_from_world = _crs_from_world(terrain)
    rows, columns = bands.shape[1:]
    east, north = reproject_points(crs, own, *crs_from_pixel @ np.meshgrid(_STEPS * columns, _STEPS * rows))
    if is_geographic(own):
        east = near_longitude(east, crs_from_world.c)
    world = np.array(~crs_from_world @ (east, north))
    low, high = np.nanmin(world, axis=(1, 2)), np.nanmax(world, axis=(1, 2))
    half_m = np.array(terrain.size) / 2
    if (low >= half_m).any() or (high <= -half_m).any():
        return None
    if crs == own and crs_from_pixel.b == crs_from_pixel.d == 0 and world[0, 0, 0] < world[0, 0, -1]:
        texels = np.dstack(list(bands[:, :: 1 if crs_from_pixel.e < 0 else -1]))
        return Overlay(texels, (low[0], low[1], high[0], high[1]))

    # How far each world axis runs for a step along the rows and the columns.
    steps_m = [np.diff(world, axis=axis) * (len(_STEPS) - 1) / bands.shape[axis] for axis in (1, 2)]
    texel_m = np.hypot(*(np.nanmedian(np.abs(step), axis=(1, 2)) for step in steps_m))
    low, high = np.maximum(low, -half_m), np.minimum(high, half_m)
    # A coarse picture gets a finer grid, or its pixels would be moved as they are resampled.
    size = np.clip(np.ceil((high - low) / texel_m), 256, max_side).astype(int)
    step_m = (high - low) / size
    warped = np.zeros((len(bands), size[1], size[0]), np.uint8)
    reproject(
        bands,
        warped,
        src_crs=crs,
        src_transform=crs_from_pixel,
        dst_crs=own,
        dst_transform=crs_from_world @ Affine(step_m[0], 0, low[0], 0, -step_m[1], high[1]),
        resampling=Resampling.cubic,
    )
    return Overlay(np.dstack(list(warped)), (low[0], low[1], high[0], high[1]))
