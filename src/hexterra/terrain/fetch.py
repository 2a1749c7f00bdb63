"""Cut a GeoTIFF from Copernicus GLO-30, downloading only the blocks that it needs.

GLO-30 withholds a few tiles, around Armenia and Azerbaijan. Those come from GLO-90.

Each tile's header, and then its wanted blocks, go to their own offsets in an otherwise empty local
file. From there the tiles are read and joined like any others.
"""

import itertools
import math
import os
import re
import tempfile
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import rasterio
from affine import Affine

from hexterra.errors import InputError, check_number, check_numbers
from hexterra.files.atomic import StrPath, atomic_write
from hexterra.files.geotiff import check_geotiff_name
from hexterra.files.progress import progress
from hexterra.files.sparse import lengthen
from hexterra.terrain.crs import reproject_points
from hexterra.terrain.download import DownloadError, Piece, download_range
from hexterra.terrain.grids import spans
from hexterra.terrain.reading.crop import MARGIN_POSTS, Bounds, cropped, window_within
from hexterra.terrain.reading.gdal_access import gdal_guard, open_with_gdal
from hexterra.terrain.reading.grid import Grid, length
from hexterra.terrain.reading.heights import height_grid
from hexterra.terrain.reading.job import ReadJob
from hexterra.terrain.reading.mosaic import shifted_by_turns
from hexterra.terrain.reading.opening import open_dataset
from hexterra.terrain.reading.options import ReadOptions
from hexterra.terrain.reading.raster_file import RasterFile

BASE_URL = "https://copernicus-dem-30m.s3.amazonaws.com"
_CREDIT = (
    "produced using Copernicus WorldDEM-{0} © DLR e.V. 2010-2014 and © Airbus Defence and Space GmbH "
    "2014-2018 provided under COPERNICUS by the European Union and ESA; all rights reserved. "
    "The organisations in charge of the Copernicus programme by law or by delegation do not incur any "
    "liability for any use of the Copernicus WorldDEM-{0}."
)
MAX_TILES, MAX_SIDE_DEG = 150, 36

_SPACINGS_M = (30, 90)
_HEADER_BYTES = 2**16
_CONNECTIONS = 6
_BLOCK_POSTS = 256

Corner = tuple[int, int]
"""A tile's south-west longitude and latitude. The longitude runs on past 180."""


@dataclass(frozen=True, slots=True)
class Fetched:
    """What `fetch` wrote.

    Attributes:
        coarse: The tiles that came from GLO-90, because GLO-30 lacks them.
        missing: The tiles that neither has.
        missing_is_sea: True if those are at 0 m in the output; False if they are holes.
        credit: The notice that the data's licence requires.
    """

    shape: tuple[int, int]
    downloaded_bytes: int
    coarse: tuple[str, ...]
    missing: tuple[str, ...]
    missing_is_sea: bool
    credit: str


@dataclass(frozen=True, slots=True)
class _Header:
    """The first bytes of a tile that the server has."""

    url: str
    spacing_m: int
    piece: Piece


def bounds_around(lon: float, lat: float, km: float) -> Bounds:
    """West, south, east and north of a square that is `km` across."""
    lon, lat = check_number("lon", lon, -180, 360), check_number("lat", lat, -90, 90)
    half_m = 500 * check_number("km", km, 0.1, 1000)
    local = f"+proj=aeqd +lon_0={lon} +lat_0={lat} +datum=WGS84"
    _, (south, north) = reproject_points(local, "EPSG:4326", 0, [-half_m, half_m])
    (east,), _ = reproject_points(local, "EPSG:4326", [half_m], 0)
    if abs(lat) + half_m / 111_600 >= 90:
        raise InputError(f"{km:g} km around latitude {lat:g} reaches the pole; give --bounds instead.")
    half_deg = float(east - lon) % 360
    return lon - half_deg, float(south), lon + half_deg, float(north)


def fetch(bounds: Bounds, path: StrPath, *, base_url: str | None = None) -> Fetched:
    """Write the heights within west, south, east and north as a GeoTIFF in degrees.

    Args:
        bounds: Degrees. An east that is less than the west crosses the antimeridian.
        base_url: Where the tiles' folders are. By default `HEXTERRA_COPERNICUS_URL`, or else `BASE_URL`.
            GLO-90's are at the same URL, with any copernicus-dem-30m in it changed to copernicus-dem-90m.
    """
    bounds = _checked(bounds)
    base_url = (base_url or os.environ.get("HEXTERRA_COPERNICUS_URL") or BASE_URL).rstrip("/")
    if not re.fullmatch(r"https?://[!-~]+", base_url):
        raise InputError(f"The base URL is {base_url!r}; give one that starts with https:// or http://.")
    check_geotiff_name(path)
    corners = _corners(bounds)
    job = ReadJob("the download", ReadOptions(bounds=bounds))
    with atomic_write(path) as partial, tempfile.TemporaryDirectory() as folder, closing(job):
        partial.touch()  # Learn of a folder that cannot be written before the download, not after.
        with _connections() as pool:
            replies = pool.map(lambda corner: _find_tile(base_url, corner), corners)
            headers = {corner: header for corner, header in zip(corners, replies, strict=True) if header}
            tiles, downloaded = _download(headers, bounds, Path(folder), job, pool)
        if not tiles:
            raise DownloadError(
                f"The server has no tile there, such as {_tile_url(base_url, corners[0], 30)}. The open "
                "sea has none; check the order and signs of the longitude and latitude, and the base URL."
            )
        missing = [corner for corner in corners if corner not in tiles]
        is_sea = not any(_borders_land(corner, list(tiles.values())) for corner in missing)
        finest = min(tiles.values(), key=lambda tile: tile.affine.a)
        blanks = [_blank(corner, finest, 0.0 if is_sea else np.nan) for corner in missing]
        spacings_m = {corner: headers[corner].spacing_m for corner in tiles}
        is_mixed = len(set(spacings_m.values())) > 1
        rims = [_extended(tiles[corner]) for corner in tiles if is_mixed and spacings_m[corner] == 90]
        grid = cropped([*tiles.values(), *blanks, *rims], bounds, job)
        credit = " ".join(map(_CREDIT.format, sorted(set(spacings_m.values()))))
        _write(grid, partial, credit)
    coarse = tuple(tile_name(corner) for corner in tiles if spacings_m[corner] == 90)
    return Fetched(grid.shape, downloaded, coarse, tuple(map(tile_name, missing)), is_sea, credit)


def tile_name(corner: Corner, spacing_m: int = 30) -> str:
    """The name of the one-degree tile with this south-west corner."""
    lon, lat = (corner[0] + 180) % 360 - 180, corner[1]
    place = f"{'S' if lat < 0 else 'N'}{abs(lat):02}_00_{'W' if lon < 0 else 'E'}{abs(lon):03}_00"
    return f"Copernicus_DSM_COG_{spacing_m // 3}_{place}_DEM"  # The spacing is in tenths of an arc-second.


def _tile_url(base_url: str, corner: Corner, spacing_m: int) -> str:
    name = tile_name(corner, spacing_m)
    return f"{base_url.replace('copernicus-dem-30m', f'copernicus-dem-{spacing_m}m')}/{name}/{name}.tif"


def _find_tile(base_url: str, corner: Corner) -> _Header | None:
    for spacing_m in _SPACINGS_M:
        url = _tile_url(base_url, corner, spacing_m)
        if piece := download_range(url, 0, _HEADER_BYTES):
            return _Header(url, spacing_m, piece)
    return None


def _checked(bounds: Bounds) -> Bounds:
    """The bounds with the west from −180 to 180, and the east beyond it."""
    west, south, east, north = check_numbers("bounds", bounds, 4)
    if not (-90 <= south < north <= 90 and west != east and max(abs(west), abs(east)) <= 540):
        raise InputError(f"bounds is {bounds!r}; give west, south, east, north in degrees.")
    turn = 360 * math.floor(west / 360 + 0.5)
    return west - turn, south, east - turn + (360 if east < west else 0), north


def _corners(bounds: Bounds) -> list[Corner]:
    west, south, east, north = bounds
    lons, lats = range(math.floor(west), math.ceil(east)), range(math.floor(south), math.ceil(north))
    if not 0 < len(lons) * len(lats) <= MAX_TILES or max(len(lons), len(lats)) > MAX_SIDE_DEG:
        raise InputError(
            f"The area covers {len(lons)} × {len(lats)} one-degree tiles, and the limit is {MAX_TILES} in "
            f"all and {MAX_SIDE_DEG} a side. Choose a smaller one, with its west before its east."
        )
    return list(itertools.product(lons, lats))


def _download(
    headers: dict[Corner, _Header], bounds: Bounds, folder: Path, job: ReadJob, pool: ThreadPoolExecutor
) -> tuple[dict[Corner, Grid], int]:
    """The wanted part of each tile, and how many bytes that took."""
    tiles, blocks = {}, []
    for corner, header in headers.items():
        if not header.piece.data.startswith((b"II", b"MM")):
            raise DownloadError(f"{header.url} is not a GeoTIFF. Check the base URL.")
        local = folder / header.url.rpartition("/")[2]
        with local.open("wb") as file:
            file.write(header.piece.data)
            lengthen(file, header.piece.file_size)
        tile = height_grid(open_dataset(RasterFile(local), job), job)
        if tile.transform is None:
            raise DownloadError(f"{header.url} has no coordinates. Check the base URL.")
        tile = shifted_by_turns(tile, (corner[0] + 180) // 360)
        rows, columns = window_within(tile, bounds, MARGIN_POSTS)
        if length(rows) and length(columns):
            tiles[corner] = tile.window(rows, columns)
            blocks += [(header, local, *span) for span in _block_ranges(local, header.url, rows, columns)]
    job.close()  # GDAL may have buffered parts of the files that were still empty.

    def download_block(header: _Header, local: Path, start: int, size: int) -> int:
        _store(download_range(header.url, start, size), header, local, start)
        return size

    total = sum(size for *_, size in blocks)
    with progress(f"Downloading {total / 1e6:.1f} MB", total) as advance:
        for size in pool.map(lambda block: download_block(*block), blocks):
            advance(size)
    return tiles, total + sum(len(header.piece.data) for header in headers.values())


@contextmanager
def _connections() -> Iterator[ThreadPoolExecutor]:
    """Threads whose queue is dropped at the first failure."""
    pool = ThreadPoolExecutor(_CONNECTIONS)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def _block_ranges(local: Path, url: str, rows: slice, columns: slice) -> list[tuple[int, int]]:
    """Where each block that a window touches starts in the file, and its size."""
    with gdal_guard(url), open_with_gdal(str(local), "", ["GTiff"]) as file:
        height, width = file.block_shapes[0]
        ranges = [
            (
                file.get_tag_item(f"BLOCK_OFFSET_{x}_{y}", "TIFF", 1),
                file.get_tag_item(f"BLOCK_SIZE_{x}_{y}", "TIFF", 1),
            )
            for y in range(rows.start // height, math.ceil(rows.stop / height))
            for x in range(columns.start // width, math.ceil(columns.stop / width))
        ]
    if not all(start and size for start, size in ranges):
        raise DownloadError(f"{url} is not a cloud-optimised GeoTIFF with every block. Check the base URL.")
    return [(int(start), int(size)) for start, size in ranges]


def _store(piece: Piece | None, header: _Header, local: Path, start: int) -> None:
    if piece is None or (piece.file_size, piece.version) != (header.piece.file_size, header.piece.version):
        raise DownloadError(f"{header.url} changed or vanished during the download. Try again.")
    with local.open("r+b") as file:
        file.seek(start)
        file.write(piece.data)


def _borders_land(corner: Corner, tiles: list[Grid]) -> bool:
    """Whether the posts along a missing tile's border stand above the sea, which the tiles have at 0 m."""
    lon, lat = corner
    windows = [(tile, window_within(tile, (lon, lat, lon + 1, lat + 1), 1)) for tile in tiles]
    border = [tile.read(*window).ravel() for tile, window in windows if all(map(length, window))]
    return bool(border) and bool(np.mean(np.abs(np.concatenate(border)) > 1) > 0.05)


def _blank(corner: Corner, like: Grid, height_m: float) -> Grid:
    """A level tile. Like the real ones, it has posts on its north and west borders and not on the others."""
    dx, dy = like.affine.a, -like.affine.e
    return Grid(
        shape=(round(1 / dy), round(1 / dx)),
        read=lambda rows, columns: np.full((length(rows), length(columns)), height_m, np.float32),
        transform=Affine(dx, 0, corner[0] - dx / 2, 0, -dy, corner[1] + 1 + dy / 2),
        crs=like.crs,
    )


def _extended(tile: Grid) -> Grid:
    """The tile with one more post to the east and south, where a coarse one ends short of a fine one."""

    def read(rows: slice, columns: slice) -> np.ndarray:
        heights, missing = tile.around(rows, columns, 2)
        return np.pad(heights, missing, "reflect", reflect_type="odd")[2:-2, 2:-2]

    return replace(tile, shape=(tile.shape[0] + 1, tile.shape[1] + 1), read=read)


def _write(grid: Grid, path: Path, credit: str) -> None:
    """A strip at a time, since it may not fit in memory. GDAL can meet a full disk without raising."""
    height, width = grid.shape
    layout = {"tiled": True, "compress": "deflate", "predictor": 3, "bigtiff": "if_safer"}
    checksums = {}
    with rasterio.open(
        path, "w", "GTiff", width, height, 1, grid.crs, grid.transform, "float32", np.nan, **layout
    ) as file:
        file.units = ("m",)
        file.update_tags(TIFFTAG_COPYRIGHT=credit)
        for rows in spans(height, _BLOCK_POSTS):
            strip = np.ascontiguousarray(grid.read(slice(*rows), slice(0, width)))
            file.write(strip, 1, window=(rows, (0, width)))
            checksums[rows] = zlib.crc32(strip.data)
    with suppress(OSError), rasterio.open(path) as file:
        if checksums == {rows: zlib.crc32(file.read(1, window=(rows, (0, width)))) for rows in checksums}:
            return
    raise OSError("the disk did not take all of it")
