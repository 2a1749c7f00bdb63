"""Real files, against the values that their manifest records."""

import json

import numpy as np
import pytest
from elevation_files import heights_of, read, world_of

from hexterra.errors import InputError
from hexterra.terrain.reading import open_raster

US_FOOT_M = 1200 / 3937


@pytest.fixture(scope="module")
def measured(data):
    return {
        entry["file"]: entry.get("measured")
        for entry in json.loads((data / "manifest.json").read_bytes())["files"]
    }


@pytest.mark.parametrize(
    ("name", "unit_m"),
    [
        ("dems/everest.tif", 1),
        ("dems/Everest_COP30.tif", 1),
        ("dems/N27E086.hgt", 1),
        ("dems/N42E001.hgt.zip", 1),
        ("dems/greenriver.tif", 1),
        ("dems/fairbanks_tile_0.tif", 1),
        ("dems/TerrainWithChannel.ChannelOnly.tif", US_FOOT_M),
        ("dems/warp_52_dem.tif", 1),
        ("dems/craterlake-elev-16bit-30m.tif", 1),
        ("formats/hugo_site.asc", 1),
        ("formats/SRTMGL3_40.09_-105.56_40.209999999999994_-105.44.asc", 1),
        ("formats/crater_0513.bt", 1),
        ("formats/RealisticTerrain.ter", 1),
        ("formats/data.xyz", 1),
        ("formats/dem_moon.tif", 1),
        ("formats/Landscape_heightmap.exr", 1),
        ("formats/fuji_terrain_rgb.png", 1),
        ("formats/terrarium.png", 1),
    ],
)
def test_files_that_keep_their_posts(data, measured, name, unit_m):
    raster, expected = open_raster(data / name), measured[name]
    heights = heights_of(raster)

    assert list(raster.shape) == expected["shape"][:2]
    extremes = np.multiply(expected.get("min_max_scaled", (expected["min"], expected["max"])), unit_m)
    assert (np.nanmin(heights), np.nanmax(heights)) == pytest.approx(extremes, abs=2e-3)
    assert np.isnan(heights).mean() == pytest.approx(expected.get("void_fraction", 0), abs=1e-5)
    assert raster.cell_size == pytest.approx(expected.get("ground_pixel_m", raster.cell_size), rel=1e-3)
    if "highest_lon_lat" in expected:
        x, y = (at.flat[np.nanargmax(heights)] for at in world_of(raster))
        assert raster.georeference.lon_lat(x, y) == pytest.approx(expected["highest_lon_lat"], abs=1e-4)
        assert raster.georeference.lon_lat(0, 0) == pytest.approx(expected["centre_lon_lat"], abs=1e-4)


@pytest.mark.parametrize("name", ["dems/Iceland.nc", "formats/HI_topo_02.nc", "formats/sfincs_dep.tif"])
def test_files_that_are_warped(data, measured, name):
    raster, expected = open_raster(data / name), measured[name]
    heights = heights_of(raster)

    relief = expected["max"] - expected["min"]
    extremes = (expected["min"], expected["max"])
    # A summit lies between the new posts, which in Hawaii are 9 km apart.
    assert (np.nanmin(heights), np.nanmax(heights)) == pytest.approx(extremes, abs=0.02 * relief)
    area_m2 = np.isfinite(heights).sum() * np.prod(raster.cell_size)
    assert area_m2 == pytest.approx(
        np.prod(expected["ground_extent_m"]) * (1 - expected["void_fraction"]), rel=0.02
    )
    summit = raster.georeference.locate(*expected["highest_lon_lat"])
    x, y = world_of(raster)
    near = (np.abs(x - summit[0]) < raster.cell_size[0]) & (np.abs(y - summit[1]) < raster.cell_size[1])
    assert np.nanmax(heights[near]) > expected["max"] - 0.1 * relief


@pytest.mark.parametrize(
    ("name", "white", "tolerance"),
    [
        ("alps-montblanc.png", 65535, 0),
        ("terrain.raw", 65535, 0),
        ("everest_2048_2048_8bit.png", 255, 1),
        ("everest_rgba_grey.png", 255, 1),
        ("everest_heightmap.jpg", 255, 2),
    ],
)
def test_heightmaps_keep_their_levels(data, measured, name, white, tolerance):
    levels, expected = read(data / "formats" / name, height_range=(0, white)), measured[f"formats/{name}"]

    assert list(levels.shape) == expected["shape"][:2]
    assert (levels.min(), levels.max()) == pytest.approx((expected["min"], expected["max"]), abs=tolerance)
    if "argmax_row_col" in expected:
        assert levels[tuple(expected["argmax_row_col"])] == levels.max()


def test_photographs_are_refused(data):
    pictures = [
        path for path in (data / "textures").rglob("*.*") if "olor" in path.name or "diff" in path.name
    ]
    assert pictures
    for path in [data / "dems/LE71400412000304SGS00_RGB.tif", *pictures]:
        with pytest.raises(InputError, match="photograph"):
            open_raster(path)
