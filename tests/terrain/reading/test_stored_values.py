"""Voids, number types, scale and offset, units and bands."""

import struct

import numpy as np
import pytest
import rasterio
import rasterio.shutil
from elevation_files import UTM, heights_of, hills, map_of, north_up, read, write, write_utm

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


def in_every_form(folder, values, transform, crs):
    """Terrains of the same values, from each kind of source that can name a CRS."""
    xarray, pyproj = pytest.importorskip("xarray"), pytest.importorskip("pyproj")
    tiff, wkt = write(folder / "a.tif", values, transform, crs), pyproj.CRS(crs).to_wkt()
    for name, driver in {
        "b.vrt": "VRT",
        "c.nc": "netCDF",
        "d.asc": "AAIGrid",
        "e.xyz": "XYZ",
        "f.png": "PNG",
    }.items():
        rasterio.shutil.copy(tiff, folder / name, driver=driver)
    for name in ("d", "e"):
        (folder / f"{name}.prj").write_text(pyproj.CRS(crs).to_wkt("WKT1_ESRI"))
    for path in folder.glob("[de].*.aux.xml"):
        path.unlink()
    x, y = map_of(values.shape, transform)
    coordinates = {"y": y[:, 0], "x": x[0], "spatial_ref": xarray.DataArray(0, attrs={"crs_wkt": wkt})}
    with rasterio.open(folder / "b.vrt") as dataset:
        yield Terrain(dataset)
    yield Terrain(xarray.DataArray(values, coordinates, ("y", "x")))
    yield Terrain.open(write(folder / "g.tif", values, transform), crs=crs)
    yield from (Terrain.open(folder / name) for name in ("a.tif", "b.vrt", "c.nc", "d.asc", "e.xyz", "f.png"))


@pytest.mark.parametrize(
    ("crs", "metres"),
    [
        ("EPSG:26913+6360", 1200 / 3937),
        ("EPSG:6529+5703", 1),
        ("EPSG:32632+5715", -1),
        ("EPSG:26913+6358", -1200 / 3937),
    ],
    ids=["feet", "metres on a map in feet", "depth", "depth in feet"],
)
def test_the_vertical_crs_gives_unit_and_direction_in_every_format(tmp_path, crs, metres):
    values = np.uint16(500 + 300 * hills(6, 8))
    for terrain in in_every_form(tmp_path, values, north_up(), crs):
        np.testing.assert_allclose(terrain.heights, values * float(metres), rtol=1e-6, err_msg=terrain.name)


def test_the_users_unit_and_crs_leave_depths_as_depths(tmp_path):
    path = write(tmp_path / "a.tif", np.full((2, 2), 100, "int16"), north_up(), "EPSG:32632+5715")
    options = [{"z_unit": "dm"}, {"z_unit": -1}, {"crs": UTM}, {"crs": "EPSG:8228"}]
    assert [read(path, **each)[0, 0] for each in options] == pytest.approx([-10, -100, -100, 30.48])


@pytest.mark.parametrize(
    ("name", "attributes", "metres"),
    [
        ("z", {"positive": "Down", "units": "ft"}, -0.3048),
        ("z", {"standard_name": "sea_floor_depth_below_geoid"}, -1),
        ("depth", {}, -1),
        ("depth", {"positive": "up", "units": "km"}, 1000),
    ],
)
def test_cf_names_give_unit_and_direction(tmp_path, name, attributes, metres):
    xarray = pytest.importorskip("xarray")
    values = np.float32(10 + 300 * hills(6, 8))
    array = xarray.DataArray(values, dims=("y", "x"), name=name, attrs=attributes)
    array.to_netcdf(tmp_path / "a.nc")
    tiff = write_utm(tmp_path / "a.tif", values, tags=attributes, attributes={"descriptions": (name,)})
    for terrain in (Terrain(array, 10), Terrain.open(tmp_path / "a.nc", cell_size=10), Terrain.open(tiff)):
        np.testing.assert_allclose(terrain.heights, values * metres, rtol=1e-6)


def test_depths_that_are_already_negative_stay_so(tmp_path):
    values = np.float32(-10 - 300 * hills(6, 8))
    np.testing.assert_array_equal(
        read(write_utm(tmp_path / "a.tif", values, attributes={"descriptions": ("depth",)})), values
    )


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


@pytest.mark.parametrize(("name", "metres"), [("elevation_ft", 30.48), ("dem_50cm", 100), ("DEM 1 km", 100)])
def test_a_name_may_give_the_unit_but_a_resolution_does_not(tmp_path, name, metres):
    path = write_utm(tmp_path / "a.tif", np.full((2, 2), 100, "int16"), attributes={"descriptions": (name,)})
    np.testing.assert_allclose(read(path), metres)


def test_an_arc_info_projection_file_gives_the_crs_and_the_unit(tmp_path):
    path = write(tmp_path / "a.asc", np.full((2, 2), 100, "int16"), north_up(), driver="AAIGrid")
    (tmp_path / "a.prj").write_text("Projection UTM\nZone 33\nDatum WGS84\nZunits FEET\nUnits METERS\n")
    raster = open_raster(path)
    np.testing.assert_allclose(heights_of(raster), 30.48)
    assert raster.georeference.lon_lat(0, 0) == pytest.approx((15, 45.153), abs=1e-3)
