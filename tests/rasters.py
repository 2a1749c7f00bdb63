"""Small georeferenced pictures, and a terrain to lay them on."""

import warnings

import numpy as np
import rasterio
from affine import Affine
from rasterio.warp import transform

import hexterra as ht

UTM = "EPSG:32632"
WEST, NORTH, CELL_M, POSTS = 600_000, 5_100_000, 30, 41
GRID = Affine(CELL_M, 0, WEST, 0, -CELL_M, NORTH)
SUMMIT = 13, 27  # Row and column.


def write_raster(path, bands, grid=GRID, crs=UTM, *, palette=None, meanings=None, **profile):
    bands = bands[None] if bands.ndim == 2 else bands
    shape = dict(zip(("count", "height", "width"), bands.shape, strict=True))
    with (
        warnings.catch_warnings(action="ignore"),
        rasterio.open(path, "w", dtype=bands.dtype, crs=crs, transform=grid, **shape, **profile) as file,
    ):
        if meanings:
            file.colorinterp = [rasterio.enums.ColorInterp[name] for name in meanings]
        if palette:
            file.write_colormap(1, palette)
        file.write(bands)
    return path


def hill(folder):
    rows, columns = np.indices((POSTS, POSTS))
    heights = 900 + 200 * np.exp(-((rows - SUMMIT[0]) ** 2 + (columns - SUMMIT[1]) ** 2) / 60)
    return ht.Terrain.open(write_raster(folder / "hill.tif", heights.astype(np.float32)))


def summit_in(crs):
    east, north = GRID @ (SUMMIT[1] + 0.5, SUMMIT[0] + 0.5)
    return np.ravel(transform(UTM, crs, [east], [north]))


def flat_color(color):
    return ht.Material(np.full((4, 4, 3), color, np.uint8), tiling=None)


def from_above(scene, side=160, show="albedo", **options):
    """A map from the first post to the last."""
    return ht.render(scene, view="top", size=(side, side), show=show, supersample=1, **options)
