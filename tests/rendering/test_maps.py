"""Maps that go back into a GIS."""

import shutil
import subprocess

import numpy as np
import pytest
import rasterio
from elevation_files import north_up, write
from grounds import rough
from PIL import Image
from rasters import write_raster
from scipy.ndimage import binary_dilation, sobel

import hexterra as ht

HEIGHTS = np.float32(100 + rough((37, 45), np.random.default_rng(0), 400))
HEIGHTS[20:23, 9:12] = np.nan
HOLE = np.isnan(HEIGHTS)
AWAY = np.pad(~binary_dilation(HOLE, np.ones((3, 3)))[1:-1, 1:-1], 1)


def saved(frame, path):
    with rasterio.open(frame.save(path)) as file:
        return file.read(masked=True), file.transform, file.crs


@pytest.mark.parametrize("show", ["shaded", "hillshade", "shadow", "occlusion"])
@pytest.mark.parametrize(
    ("grid", "crs"), [(north_up(7, 61, 0.001), "EPSG:4326"), (north_up(5e3, 9e3, 30), None)]
)
def test_a_native_map_lies_on_the_dems_grid(show, grid, crs, tmp_path):
    write(tmp_path / "dem.tif", HEIGHTS, grid, crs)
    frame = ht.render(tmp_path / "dem.tif", view="top", size="native", show=show, style="plain")
    bands, transform, own = saved(frame, tmp_path / "map.tif")
    assert transform.almost_equals(grid, 1e-9) and own == crs
    assert bands.shape == (3 if show == "shaded" else 1, *HEIGHTS.shape)
    is_drawn = ~binary_dilation(HOLE, np.ones((3, 3)))
    np.testing.assert_allclose((frame.camera.eye[2] - frame.depth)[is_drawn], HEIGHTS[is_drawn], atol=0.01)
    assert show == "shaded" or (bands.mask[0, HOLE].all() and not bands.mask[0, is_drawn].any())


@pytest.mark.parametrize("outputs", [(), ("normal",)], ids=["computed", "drawn"])
def test_hillshade_is_the_cosine_to_horns_normal_whatever_the_style(outputs):
    sun = ht.Sun(200, 30)
    options = {"cell_size": (20, 30), "exaggeration": 1.5, "style": "alpine", "outputs": outputs}
    frame = ht.render(HEIGHTS, size="native", show="hillshade", sun=sun, **options)
    normals = np.dstack(
        [-1.5 * sobel(HEIGHTS, 1) / 160, 1.5 * sobel(HEIGHTS, 0) / 240, np.ones(HEIGHTS.shape)]
    )
    cosines = (normals @ sun.direction / np.linalg.norm(normals, axis=2)).clip(0)
    assert np.abs(frame.color[..., 0] - 255 * cosines)[AWAY].max() < (2 if outputs else 0.51)


@pytest.mark.skipif(not shutil.which("gdaldem"), reason="gdaldem is not on PATH")
def test_hillshade_agrees_with_gdaldem(tmp_path):
    dem = write_raster(tmp_path / "dem.tif", HEIGHTS, nodata=np.nan)
    subprocess.run(["gdaldem", "hillshade", "-q", dem, tmp_path / "gdal.tif"], check=True)
    ours = saved(ht.render(dem, size="native", show="hillshade"), tmp_path / "ours.tif")[0]
    with rasterio.open(tmp_path / "gdal.tif") as file:
        assert np.abs(ours[0].astype(int) - file.read(1))[AWAY].max() <= 1


def test_a_walls_shadow_is_as_long_as_it_is_high_at_45_degrees(tmp_path):
    heights = np.zeros((9, 40))
    heights[:, 30:] = 105
    frame = ht.render(heights, cell_size=10, size="native", show="shadow", sun=ht.Sun(90, 45))
    with Image.open(frame.save(tmp_path / "shadow.png")) as picture:
        assert (picture.mode, picture.info["transparency"]) == ("L", 0)
        assert np.asarray(picture)[4, :29].tolist() == [255] * 19 + [pytest.approx(200, abs=60)] + [1] * 9


def test_occlusion_holds_no_invented_relief():
    options = {"cell_size": 30, "view": "top", "size": (64, 64), "show": "occlusion", "style": "alpine"}
    assert (ht.render(np.tile(np.arange(20.0) * 40, (20, 1)), **options).color == 255).all()
    valley = ht.render(np.tile(np.abs(np.arange(-10.0, 11)) * 20, (21, 1)), **options).color[32, :, 0]
    assert valley[32] < 200 < valley[2]
