"""Heights that are already in Python."""

import numpy as np
import pytest
import rasterio
from elevation_files import UTM, hills, write_utm
from rasterio.vrt import WarpedVRT

from hexterra.errors import InputError
from hexterra.terrain.terrain import Terrain

HEIGHTS = np.float32(1000 * hills(6, 8))


def test_an_array_is_neither_changed_nor_shared():
    heights = HEIGHTS.copy()
    heights[0, 0] = -9999
    terrain = Terrain(heights, cell_size=(2, 3))
    assert heights[0, 0] == -9999
    heights[1, 1] = 5
    assert (terrain.size, terrain.heights[1, 1]) == ((14, 15), HEIGHTS[1, 1])
    assert np.isnan(terrain.heights[0, 0])


@pytest.mark.parametrize("heights", [np.uint8([[0, 255], [3, 4]]), [[0, 0.5], [1, 0.25]], HEIGHTS[None]])
def test_an_array_holds_metres_whatever_its_type(heights):
    terrain = Terrain(heights)
    np.testing.assert_array_equal(terrain.heights, np.squeeze(heights))
    assert "no cell size" in terrain.notes[0]


def test_a_masked_array():
    masked = np.ma.masked_greater(HEIGHTS.astype("int16"), 800)
    np.testing.assert_array_equal(Terrain(masked, 30).heights, masked.astype(float).filled(np.nan))


def test_an_open_dataset_stays_open(tmp_path):
    with rasterio.open(write_utm(tmp_path / "a.tif", HEIGHTS)) as file:
        terrain = Terrain(file)
        with WarpedVRT(file, crs=UTM) as warped:
            np.testing.assert_allclose(Terrain(warped).heights, HEIGHTS)
        assert not file.closed
    np.testing.assert_array_equal(terrain.heights, HEIGHTS)
    assert terrain.georeference == Terrain.open(file.name).georeference
    with pytest.raises(InputError, match="closed"):
        Terrain(file)


def test_a_data_array_is_placed_by_its_coordinates():
    xarray = pytest.importorskip("xarray")
    coordinates = {"lon": 10 + np.arange(8) / 3600, "lat": 60 + np.arange(6) / 3600}
    array = xarray.DataArray(HEIGHTS[::-1].T, coordinates, ("lon", "lat"), attrs={"units": "ft"})
    terrain = Terrain(array.expand_dims("time"))
    np.testing.assert_allclose(terrain.heights, HEIGHTS * 0.3048, rtol=1e-6)
    assert terrain.cell_size == pytest.approx((15.5, 30.9), rel=0.005)
    with pytest.raises(InputError, match="unevenly"):
        Terrain(array.isel(lon=[0, 1, 5]))


def test_a_data_array_with_a_grid_mapping_and_a_fill_value(tmp_path):
    xarray = pytest.importorskip("xarray")
    mapping = xarray.DataArray(
        0, attrs={"crs_wkt": rasterio.CRS.from_string(UTM).to_wkt(version="WKT2_2019")}
    )
    coordinates = {
        "y": 4_999_995 - 10 * np.arange(6),
        "x": 500_005 + 10 * np.arange(8),
        "spatial_ref": mapping,
    }
    terrain = Terrain(xarray.DataArray(HEIGHTS, coordinates, ("y", "x"), attrs={"_FillValue": 1000}))
    assert terrain.locate(15, 45) == pytest.approx(
        Terrain.open(write_utm(tmp_path / "a.tif", HEIGHTS)).locate(15, 45)
    )
    assert np.isnan(terrain.heights).sum() == 1


def test_a_rotated_data_array():
    xarray = pytest.importorskip("xarray")
    # Its rows run east and its columns south.
    attributes = {"crs_wkt": rasterio.CRS.from_string(UTM).wkt, "GeoTransform": "500000 0 10 5000000 -10 0"}
    array = xarray.DataArray(HEIGHTS, {"spatial_ref": xarray.DataArray(0, attrs=attributes)}, ("y", "x"))
    np.testing.assert_allclose(Terrain(array).heights, HEIGHTS.T, atol=0.5)


@pytest.mark.parametrize(
    ("heights", "message"),
    [
        (np.zeros(5), "2-D"),
        (np.zeros((4, 4, 3)), "2-D"),
        (np.zeros((1, 1)), "2 × 2"),
        (np.zeros((0, 4)), "2 × 2"),
        ([[1, 2], [3]], "rectangular"),
        ([["a", "b"]] * 2, "numbers"),
        ("everest.tif", "Terrain.open"),
    ],
)
def test_what_is_no_grid_is_refused(heights, message):
    with pytest.raises(InputError, match=message):
        Terrain(heights, 30)
