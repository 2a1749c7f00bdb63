"""Heights that are already in Python."""

from contextlib import suppress
from dataclasses import fields

import numpy as np
import pytest
import rasterio
from elevation_files import UTM, hills, write_utm
from rasterio.vrt import WarpedVRT

import hexterra as ht
from hexterra.errors import InputError
from hexterra.scene.overlays import Drape
from hexterra.terrain.reading.options import ReadOptions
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


def test_a_dataset_of_variables_asks_for_one():
    dataset = pytest.importorskip("xarray").Dataset({"elevation": (("y", "x"), HEIGHTS)})
    for call in (Terrain, ht.Mask, Drape):
        with pytest.raises(InputError, match=r"one of its variables \(elevation\)"):
            call(dataset)


def test_no_wrong_type_raises_anything_but_our_error(tmp_path):
    xarray = pytest.importorskip("xarray")
    path = write_utm(tmp_path / "a.tif", HEIGHTS)
    terrain, mask = Terrain.open(path), np.ones((4, 4))
    calls = [Terrain, Terrain.open, lambda v: ht.Mask(v).on(terrain), lambda v: Drape(v).on(terrain)]
    calls += [lambda v: Drape(mask, bands=v).on(terrain), ht.Mask(mask).on]
    calls += [lambda v, key=key: ht.Mask(mask, **{key: v}).on(terrain) for key in ("band", "classes")]
    for key in ("exaggeration", "fill_voids", *(field.name for field in fields(ReadOptions))):
        calls += [
            lambda v, key=key: Terrain(HEIGHTS, **{key: v}),
            lambda v, key=key: Terrain.open(path, **{key: v}),
        ]
    for method in (
        terrain.height_at,
        terrain.locate,
        terrain.post_at,
        terrain.place_of,
        terrain.georeference.lon_lat,
    ):
        calls += [lambda v, method=method: method(v, 0), lambda v, method=method: method([1, 2, 3], v)]
    values = [
        None,
        True,
        -1,
        1.5,
        1j,
        np.nan,
        "",
        "a\0b",
        b"ab",
        [],
        [None],
        ["a", "b"],
        [1, 2],
        [[1], [2, 3]],
    ]
    values += [
        {},
        {"a": 1},
        {1, 2},
        object(),
        len,
        Terrain,
        rasterio.DatasetReader,
        np.array(1),
        np.zeros((0, 0)),
    ]
    values += [
        np.zeros((2,) * 4),
        np.eye(3, dtype=complex),
        np.eye(3).astype(object),
        xarray.Dataset(),
        terrain,
    ]
    values += [
        xarray.DataArray(each) for each in (1, [1, 2], [["a"]], np.zeros((0, 3)), np.zeros((0, 3, 3)), [[1]])
    ]
    for call in calls:
        for value in values:
            with suppress(InputError):
                call(value)
    for call in calls[:4]:
        with pytest.raises(InputError):
            call(object())
