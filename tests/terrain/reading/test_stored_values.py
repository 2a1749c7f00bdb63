"""Voids, number types, scale and offset, units and bands."""

import struct

import numpy as np
import pytest
import rasterio
import rasterio.shutil
from elevation_files import UTM, heights_of, hills, north_up, read, write, write_utm

from hexterra.errors import InputError
from hexterra.terrain.reading import open_raster
from hexterra.terrain.terrain import Terrain

STATE_PLANE_FEET = "EPSG:2965"


@pytest.mark.parametrize("declared", [False, True])
@pytest.mark.parametrize(
    ("mark", "dtype"),
    [
        *[(mark, "float32") for mark in (-9999, -32768, -3.4e38, np.nan, 1.70141e38, -np.inf, -99999)],
        *[(-32767, "int16"), (65535, "uint16"), (-(2**31), "int32"), (-1.7e308, "float64")],
    ],
)
def test_a_marked_post_is_a_hole(tmp_path, mark, dtype, declared):
    values = np.full((6, 7), 100, dtype)
    values[2:4, 3] = mark
    terrain = Terrain.open(write_utm(tmp_path / "a.tif", values, nodata=mark if declared else None))

    assert terrain.height_range == (100, 100)
    assert np.argwhere(np.isnan(terrain.heights)).tolist() == [[2, 3], [3, 3]]


def test_a_guessed_void_is_noted_and_a_declared_one_is_not(tmp_path):
    values = np.array([[1, 2], [3, -32767]], "int16")
    assert "-32767" in open_raster(write_utm(tmp_path / "a.tif", values)).notes[0]
    assert not open_raster(write_utm(tmp_path / "b.tif", values, nodata=-32767)).notes


def test_a_file_of_voids_is_refused(tmp_path):
    with pytest.raises(InputError, match="no data at any post"):
        Terrain.open(write_utm(tmp_path / "a.tif", np.full((4, 4), -9999, "float32")))


def test_sea_level_the_dead_sea_and_a_trench_stay_ground(tmp_path):
    depths = np.array([[0, -430, -999, -1100], [-9800, -9999, -10200, -10935]], "int16")
    np.testing.assert_array_equal(read(write_utm(tmp_path / "a.tif", depths)), depths)


def test_the_users_nodata_adds_to_the_files_and_nan_sets_it_aside(tmp_path):
    path = write_utm(tmp_path / "a.tif", np.array([[0, 7], [1, 2]], "int16"), nodata=0)
    np.testing.assert_array_equal(read(path, nodata=7), [[np.nan, np.nan], [1, 2]])
    np.testing.assert_array_equal(read(path, nodata=np.nan), [[0, 7], [1, 2]])


def test_a_mask_band_makes_holes(tmp_path):
    path = write_utm(tmp_path / "a.tif", np.ones((2, 2), "float32"))
    with rasterio.open(path, "r+") as file:
        file.write_mask(np.array([[True, False], [True, True]]))
    np.testing.assert_array_equal(read(path), [[1, np.nan], [1, 1]])


@pytest.mark.parametrize(
    ("dtype", "options"),
    [("int16", {}), ("uint16", {}), ("uint32", {}), ("float64", {}), ("float32", {"bigtiff": "yes"})],
)
def test_every_number_type_gives_the_same_hill(tmp_path, dtype, options):
    hill = np.round(3000 * hills())
    np.testing.assert_array_equal(read(write_utm(tmp_path / "a.tif", hill.astype(dtype), **options)), hill)


def test_scale_and_offset(tmp_path):
    attributes = {"scales": (0.1,), "offsets": (50,)}
    path = write_utm(tmp_path / "a.tif", np.full((2, 2), 1234, "int16"), attributes=attributes)
    np.testing.assert_allclose(read(path), 173.4)


@pytest.mark.parametrize(
    ("unit", "z_unit", "metres"),
    [
        *[("ft", None, 304.8), ("Feet", None, 304.8), ("US survey foot", None, 304.8006), ("km", None, 1e6)],
        *[("meters above sea level", None, 1000), ("mm", None, 1), ("ft", "m", 1000), ("m", 0.5, 500)],
    ],
)
def test_the_heights_unit_leaves_the_cells_alone(tmp_path, unit, z_unit, metres):
    path = write_utm(tmp_path / "a.tif", np.full((2, 2), 1000, "int16"), attributes={"units": (unit,)})
    raster = open_raster(path, z_unit=z_unit)
    np.testing.assert_allclose(heights_of(raster), metres, rtol=1e-6)
    assert raster.cell_size == pytest.approx((10, 10), rel=1e-3)


def test_feet_in_a_vertical_crs(tmp_path):
    path = write(tmp_path / "a.tif", np.full((2, 2), 1000, "int16"), north_up(), "EPSG:26918+6360")
    np.testing.assert_allclose(read(path), 304.8006)


@pytest.mark.parametrize(
    ("unit", "z_unit", "metres"), [("m", None, 1000), ("", "m", 1000), ("", None, 304.8006)]
)
def test_a_map_in_feet(tmp_path, unit, z_unit, metres):
    values, transform = np.full((2, 2), 1000, "int16"), north_up(404_000, 1_805_000)
    path = write(tmp_path / "a.tif", values, transform, STATE_PLANE_FEET, attributes={"units": (unit,)})
    raster = open_raster(path, z_unit=z_unit)
    assert raster.cell_size == pytest.approx((3.048, 3.048), rel=1e-3)
    np.testing.assert_allclose(heights_of(raster), metres)


def test_height_range_stretches_a_grid_from_lowest_to_highest(tmp_path):
    path = write_utm(tmp_path / "a.tif", np.array([[-5, 0], [5, 15]], "float32"))
    np.testing.assert_allclose(read(path, height_range=(100, 300)), [[100, 150], [200, 300]])


def test_a_band_by_number_or_name(tmp_path):
    bands = np.float32([np.full((2, 2), 5), np.full((2, 2), 8)])
    path = write_utm(tmp_path / "a.tif", bands, attributes={"descriptions": ("error", "ground")})
    assert [read(path, band=band)[0, 0] for band in (None, 2, "ground")] == [5, 8, 8]
    with pytest.raises(InputError, match="no band 3"):
        open_raster(path, band=3)


def test_a_netcdf_file_of_several_variables(tmp_path):
    bands = np.float32([np.full((3, 3), 5), np.full((3, 3), 8)])
    rasterio.shutil.copy(
        write(tmp_path / "a.tif", bands, north_up(), UTM), tmp_path / "a.nc", driver="netCDF"
    )
    assert "Band1 was taken" in open_raster(tmp_path / "a.nc").notes[0]
    assert read(tmp_path / "a.nc", band="Band2")[0, 0] == 8
    with pytest.raises(InputError, match="Band1, Band2"):
        open_raster(tmp_path / "a.nc", band="z")


def test_terragen_stores_the_southern_row_first(tmp_path):
    header = b"TERRAGENTERRAIN SIZE" + struct.pack("<hxx4s3f4s2h", 1, b"SCAL", 30, 30, 30, b"ALTW", 16384, 0)
    (tmp_path / "a.ter").write_bytes(header + struct.pack("<4h", 0, 4, 8, 12) + b"EOF ")
    np.testing.assert_allclose(read(tmp_path / "a.ter"), [[60, 90], [0, 30]])
