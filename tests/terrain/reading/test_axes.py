"""Axes are found by name and by their values, in netCDF files and DataArrays alike."""

import numpy as np
import pytest
import rasterio
import rasterio.shutil
from affine import Affine
from elevation_files import UTM, hills, north_up, write

from hexterra.errors import InputError
from hexterra.terrain.terrain import Terrain

xarray = pytest.importorskip("xarray")
pyproj = pytest.importorskip("pyproj")

HEIGHTS = np.float32(500 + 300 * hills(12, 12))  # Square, so that a transposed grid has the same shape.
X, Y = 500_015 + 30.0 * np.arange(12), 5_199_990 - 20.0 * np.arange(12)


def terrains(folder, array, **options):
    array.to_netcdf(folder / "a.nc", **options)
    with rasterio.open(folder / "a.nc") as dataset:
        return Terrain(array), Terrain.open(folder / "a.nc"), Terrain(dataset)


@pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
@pytest.mark.parametrize("seed", range(12))
def test_any_order_and_direction_gives_the_same_terrain(tmp_path, seed):
    random = np.random.default_rng(seed)
    east, north, attributes = [
        ("x", "y", ({}, {})),
        ("Easting", "Northing", ({}, {})),
        ("i", "j", ({"axis": "X"}, {"axis": "Y"})),
        (
            "b",
            "a",
            ({"standard_name": "projection_x_coordinate"}, {"standard_name": "projection_y_coordinate"}),
        ),
    ][seed % 4]
    coordinates = {east: (east, X, attributes[0]), north: (north, Y, attributes[1])}
    array = xarray.DataArray(HEIGHTS, coordinates, (north, east), "elevation").expand_dims("time")
    array = array.isel({dim: slice(None, None, random.choice([1, -1])) for dim in (east, north)})
    array = array.transpose(*random.permutation(array.dims).tolist())
    for terrain in terrains(tmp_path, array, format=["NETCDF4", "NETCDF3_CLASSIC"][seed % 3 == 0]):
        np.testing.assert_array_equal(terrain.heights, HEIGHTS)
        assert terrain.cell_size == (30, 20)
        assert terrain.map_frame.centre == (X.mean(), Y.mean())


@pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
@pytest.mark.parametrize("west", [8, 179.995])
@pytest.mark.parametrize("form", ["dimensions", "beside indices", "two-dimensional"])
def test_longitudes_and_latitudes_wherever_they_are_kept(tmp_path, form, west):
    lon, lat = (west + np.arange(12) / 1000 + 180) % 360 - 180, 46 - np.arange(12) / 1000
    coordinates, dims = {
        "dimensions": ({"lat": lat, "lon": lon}, ("lon", "lat")),
        "beside indices": ({"latitude": ("v", lat), "longitude": ("u", lon)}, ("u", "v")),
        "two-dimensional": (
            dict(zip(("lat", "lon"), [(("u", "v"), at) for at in np.meshgrid(lat, lon)], strict=True)),
            ("u", "v"),
        ),
    }[form]
    for terrain in terrains(tmp_path, xarray.DataArray(HEIGHTS.T, coordinates, dims, "z"))[:2]:
        np.testing.assert_array_equal(terrain.heights, HEIGHTS)
        assert terrain.height_at(*terrain.locate(lon[9], lat[2])) == pytest.approx(HEIGHTS[2, 9], abs=0.01)


@pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
def test_a_grid_mapping_of_parameters_kilometres_and_packed_values(tmp_path):
    mapping = {key: value for key, value in pyproj.CRS(UTM).to_cf().items() if key != "crs_wkt"}
    coordinates = {"y": ("y", Y / 1000, {"units": "km"}), "x": ("x", X / 1000, {"units": "km"})}
    holed = np.where(np.eye(12), np.nan, HEIGHTS)
    variables = {
        "error": (("y", "x"), HEIGHTS / 99),
        "z": (("y", "x"), holed, {"grid_mapping": "utm"}),
        "utm": ((), 0, mapping),
    }
    packing = {"dtype": "int16", "scale_factor": 0.1, "add_offset": 600, "_FillValue": -7777}
    xarray.Dataset(variables, coordinates).to_netcdf(tmp_path / "a.nc", encoding={"z": packing})
    plain = Terrain.open(write(tmp_path / "a.tif", HEIGHTS, north_up(500_000, 5_200_000, 30, 20), UTM))
    with xarray.open_dataset(tmp_path / "a.nc") as opened:
        for terrain in (Terrain.open(tmp_path / "a.nc"), Terrain(opened.z)):
            np.testing.assert_allclose(terrain.heights, holed, atol=0.051)
            assert terrain.locate(15, 47) == pytest.approx(plain.locate(15, 47), abs=0.01)


def test_a_curvilinear_grid_is_refused(tmp_path):
    rows, columns = np.indices((12, 12))
    coordinates = {"lon": (("j", "i"), 8 + columns / (10 + rows)), "lat": (("j", "i"), 46 + rows / 10)}
    xarray.DataArray(HEIGHTS, coordinates, ("j", "i"), "z").to_netcdf(tmp_path / "a.nc")
    with pytest.raises(InputError, match="interpolate"):
        Terrain.open(tmp_path / "a.nc")


@pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
@pytest.mark.parametrize("transform", [north_up(), north_up() @ Affine.rotation(20), None])
def test_what_rioxarray_opens_is_its_file(tmp_path, transform):
    rioxarray = pytest.importorskip("rioxarray")
    path = write(tmp_path / "a.tif", HEIGHTS, transform, transform and UTM)
    with rioxarray.open_rasterio(path) as array:
        terrain, expected = Terrain(array), Terrain.open(path)
    np.testing.assert_allclose(terrain.heights, expected.heights, atol=1e-3)
    assert terrain.cell_size == pytest.approx(expected.cell_size)


def test_metres_that_are_called_lon_and_lat_stay_metres():
    array = xarray.DataArray(HEIGHTS, {"lat": Y, "lon": X}, ("lat", "lon"), attrs={"crs": UTM})
    assert Terrain(array).cell_size == pytest.approx((30, 20), rel=1e-3)


@pytest.mark.parametrize("steps", [2, 3, 4])
def test_steps_in_time_are_not_colours_or_alpha(steps):
    array = xarray.DataArray([HEIGHTS, *[-HEIGHTS] * (steps - 1)], dims=("time", "y", "x"))
    for stack in (array, array.transpose("y", "x", "time")):
        np.testing.assert_array_equal(Terrain(stack, 30).heights, HEIGHTS)
        np.testing.assert_array_equal(Terrain(stack, 30, band=2).heights, -HEIGHTS)


@pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
def test_a_view_through_gdal_that_has_lost_the_axes_is_refused(tmp_path):
    xarray.DataArray(HEIGHTS, {"y": Y, "x": X}, ("y", "x"), "z").to_netcdf(tmp_path / "a.nc")
    rasterio.shutil.copy(tmp_path / "a.nc", tmp_path / "a.vrt", driver="VRT")
    with pytest.raises(InputError, match="dropped the coordinates"):
        Terrain.open(tmp_path / "a.vrt")
    with (
        pytest.importorskip("rioxarray").open_rasterio(tmp_path / "a.nc") as array,
        pytest.raises(InputError, match="dropped"),
    ):
        Terrain(array)
