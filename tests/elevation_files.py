"""Write small elevation files, and read rasters back."""

import warnings

import numpy as np
import rasterio
from affine import Affine

from hexterra.terrain.reading import open_raster

UTM = "EPSG:32633"


def north_up(west=500_000, north=5_000_000, dx=10, dy=None):
    return Affine(dx, 0, west, 0, -(dy or dx), north)


def write(path, values, transform=None, crs=None, driver="GTiff", *, attributes=(), tags=None, **options):
    """Write (rows, columns) or (bands, rows, columns); `attributes` are set on the open dataset."""
    bands = np.asarray(values).reshape(-1, *np.shape(values)[-2:])
    count, height, width = bands.shape
    with (
        warnings.catch_warnings(action="ignore"),
        rasterio.open(
            path, "w", driver, width, height, count, crs, transform, bands.dtype, **options
        ) as file,
    ):
        file.update_tags(**tags or {})
        for name, value in dict(attributes).items():
            setattr(file, name, value)
        file.write(bands)
    return path


def write_utm(path, values, **options):
    return write(path, values, north_up(), UTM, **options)


def heights_of(raster, strip=256):
    rows = raster.shape[0]
    strips = [raster.read_rows(start, min(start + strip, rows)) for start in range(0, rows, strip)]
    heights = np.vstack(strips)
    assert (heights.shape, heights.dtype) == (raster.shape, np.float32)
    return heights


def read(source, **options):
    return heights_of(open_raster(source, **options))


def world_of(raster):
    """World x and y of every post."""
    (rows, columns), (dx, dy) = raster.shape, raster.cell_size
    return np.meshgrid((np.arange(columns) - (columns - 1) / 2) * dx, ((rows - 1) / 2 - np.arange(rows)) * dy)


def map_of(shape, transform):
    """Map x and y of every post."""
    return transform @ tuple(np.meshgrid(np.arange(shape[1]) + 0.5, np.arange(shape[0]) + 0.5))


def hills(rows=40, columns=50):
    """Smooth ground from 0 to 1, with no symmetry."""
    r, c = np.mgrid[:rows, :columns]
    values = np.sin(r / 7 + 1) * np.cos(c / 9) + 0.5 * np.sin((r + 2 * c) / 13) + r / rows
    return (values - values.min()) / np.ptp(values)


def write_vrt(path, *sources, shape=(40, 50), crs=UTM, band=""):
    """A VRT of sources of one shape, side by side. None leaves a gap."""
    rows, columns = shape
    size = f'yOff="0" xSize="{columns}" ySize="{rows}"'
    band += "".join(
        f'<SimpleSource><SourceFilename relativeToVRT="1">{source}</SourceFilename><SourceBand>1</SourceBand>'
        f'<SrcRect xOff="0" {size}/><DstRect xOff="{index * columns}" {size}/></SimpleSource>'
        for index, source in enumerate(sources)
        if source
    )
    path.write_text(
        f'<VRTDataset rasterXSize="{columns * len(sources)}" rasterYSize="{rows}"><SRS>{crs}</SRS>'
        "<GeoTransform>500000, 10, 0, 5000000, 0, -10</GeoTransform>"
        f'<VRTRasterBand dataType="Float32" band="1">{band}</VRTRasterBand></VRTDataset>'
    )
    return path
