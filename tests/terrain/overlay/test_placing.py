"""Drapes and masks from every kind of source, and their bands."""

import pickle

import numpy as np
import pytest
import rasterio
from affine import Affine
from PIL import Image
from rasters import GRID, POSTS, hill, summit_in, write_raster

import hexterra as ht
from hexterra.errors import InputError
from hexterra.scene import overlays
from hexterra.scene.overlays import Drape
from hexterra.terrain.overlay.placing import place

xarray = pytest.importorskip("xarray")
rioxarray = pytest.importorskip("rioxarray")

NOISE = np.random.default_rng(0).integers(1, 255, (3, 20, 30), np.uint8)
WEST = np.broadcast_to(np.arange(POSTS) < 20, (POSTS, POSTS))
RED, GREEN, BLUE, INFRARED = (
    np.where(WEST, west, east) for west, east in [(200, 30), (60, 60), (30, 200), (150, 15)]
)


@pytest.fixture
def terrain(tmp_path):
    return hill(tmp_path)


def assert_same(overlay, expected):
    np.testing.assert_allclose(overlay.texels, expected.texels, atol=1)
    assert overlay.bounds == pytest.approx(expected.bounds, abs=0.01)


@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
@pytest.mark.parametrize("crs", ["EPSG:32632", "EPSG:4326"])
def test_an_object_lies_where_its_file_does(terrain, tmp_path, crs, dtype):
    pixel = Affine.scale(20, -20) if crs == "EPSG:32632" else Affine.scale(2e-4, -2e-4)
    grid = Affine.translation(*summit_in(crs)) @ pixel @ Affine.translation(-20, -5)
    path = write_raster(tmp_path / "a.tif", (NOISE * (NOISE[0] > 30)).astype(dtype), grid, crs, nodata=0)
    array = rioxarray.open_rasterio(path)
    array.to_dataset(name="picture").to_netcdf(tmp_path / "a.nc")
    with rasterio.open(path) as dataset:
        masked = rioxarray.open_rasterio(path, masked=True)
        turned = array.transpose("x", "y", "band").isel(y=slice(None, None, -1))
        for source in (dataset, array, masked, turned, tmp_path / "a.nc"):
            assert_same(Drape(source).on(terrain), Drape(path).on(terrain))
            mask, expected = (ht.Mask(each, band=2, classes=range(100)) for each in (source, path))
            assert_same(mask.on(terrain), expected.on(terrain))


def test_a_scene_with_an_open_dataset_outlives_it_and_pickles(terrain, tmp_path):
    with rasterio.open(write_raster(tmp_path / "a.tif", NOISE)) as dataset:
        scene = ht.Scene(terrain, drape=dataset)
    assert_same(pickle.loads(pickle.dumps(scene.drape)).on(terrain), Drape(tmp_path / "a.tif").on(terrain))


@pytest.mark.parametrize("turn", [0, 30])
def test_a_world_file_places_a_drape_where_neither_file_names_a_crs(terrain, tmp_path, turn):
    path = write_raster(tmp_path / "bare.asc", terrain.heights, crs=None, driver="AAIGrid")
    grid = GRID @ Affine.translation(9, 4) @ Affine.rotation(turn)
    Image.fromarray(NOISE.transpose(1, 2, 0)).save(tmp_path / "a.png")
    (tmp_path / "a.pgw").write_text("\n".join(map(str, [grid.a, grid.d, grid.b, grid.e, *grid @ (0.5, 0.5)])))
    expected = Drape(write_raster(tmp_path / "a.tif", NOISE, grid)).on(terrain)
    for _ in ("read", "from the cache"):
        overlay = Drape(tmp_path / "a.png").on(ht.Terrain.open(path))
        np.testing.assert_allclose(overlay.texels, expected.texels, atol=2)
        assert overlay.bounds == pytest.approx(expected.bounds, abs=0.5)


def described(path, bands, dtype):
    write_raster(path, np.array(list(bands.values()), dtype))
    with rasterio.open(path, "r+") as file:
        file.descriptions = list(bands)
    return path


def assert_red_then_blue(overlay):
    west, east = overlay.texels[20, [5, -5]].tolist()
    assert west[0] > west[1] > west[2] and east[2] > east[1] > east[0]
    assert west[3] == east[3] == 255


@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
@pytest.mark.parametrize(
    "bands",
    [
        {"B02": BLUE, "B03": GREEN, "B04": RED, "B08": INFRARED},
        {"B2": BLUE, "B3": GREEN, "B4": RED},
        dict(
            zip(
                [f"SR_B{n}" for n in range(1, 8)], [GREEN, BLUE, GREEN, RED, GREEN, GREEN, GREEN], strict=True
            )
        ),
        dict(
            zip([f"B{n}" for n in (1, 2, 3, 4, 5, 7)], [BLUE, GREEN, RED, GREEN, GREEN, GREEN], strict=True)
        ),
        {"Red edge": GREEN, "Blue band": BLUE, "Green band": GREEN, "Red band": RED},
        {"near infrared": INFRARED, "R": RED, "G": GREEN, "B": BLUE},
    ],
    ids=lambda bands: " ".join(bands),
)
def test_bands_are_chosen_by_their_names(terrain, tmp_path, bands, dtype):
    path = described(tmp_path / "a.tif", bands, dtype)
    array = rioxarray.open_rasterio(path)
    for source in (path, array, array.drop_attrs(deep=False).assign_coords(band=list(bands))):
        assert_red_then_blue(Drape(source).on(terrain))


def test_unnamed_bands_of_a_sensor_must_be_chosen(terrain, tmp_path):
    path = write_raster(tmp_path / "a.tif", np.uint16([BLUE, GREEN, RED, INFRARED]))
    with pytest.raises(InputError, match="--drape-bands"):
        Drape(path).on(terrain)
    assert_red_then_blue(Drape(path, bands=(3, 2, 1)).on(terrain))


@pytest.mark.parametrize("max_side", [100, 30])
@pytest.mark.parametrize(
    "infrared", [INFRARED, np.where(WEST, 255, 15), np.where(WEST, 150 + np.eye(POSTS), 0)]
)
def test_infrared_that_is_marked_as_alpha_hides_nothing(terrain, tmp_path, monkeypatch, infrared, max_side):
    monkeypatch.setattr(overlays, "MAX_DRAPE_SIDE", max_side)
    path = write_raster(tmp_path / "a.tif", np.uint8([RED, GREEN, BLUE, infrared]))
    for source in (path, rioxarray.open_rasterio(path)):
        assert_red_then_blue(Drape(source).on(terrain))
    assert Drape(path, bands=(1, 2, 3, 4)).on(terrain).texels[20, -5, 3] == infrared[20, -5]


@pytest.mark.parametrize("alpha", [255 * WEST, 128 * WEST, np.tile(np.linspace(0, 255, POSTS), (POSTS, 1))])
def test_real_alpha_stays_alpha(terrain, tmp_path, alpha):
    colors = np.random.default_rng(0).integers(0, 255, (3, POSTS, POSTS))
    path = write_raster(tmp_path / "a.tif", np.uint8([*colors, alpha]))
    np.testing.assert_array_equal(Drape(path).on(terrain).texels[..., 3], np.uint8(alpha))


@pytest.mark.parametrize("turn", [0, 30])
def test_floats_are_reduced_and_placed_without_their_holes(terrain, tmp_path, monkeypatch, turn):
    monkeypatch.setattr("hexterra.terrain.overlay.window._STRIP_PIXELS", 3000)
    grid = GRID @ Affine.rotation(turn) @ Affine.scale(0.1)
    east, _ = grid @ np.meshgrid(np.arange(400) + 0.5, np.arange(400) + 0.5)
    values = np.float32(east - terrain.georeference.centre[0])
    values[::7, ::5] = -9999

    def floats(window):
        stored, known = window.read([0])
        return np.where(known, stored, np.nan)

    overlay = place(write_raster(tmp_path / "a.tif", values, grid, nodata=-9999), terrain, floats, 90)
    x = overlay.bounds[0] + (np.arange(overlay.texels.shape[1]) + 0.5) * overlay.texel_m[0]
    errors = np.abs(overlay.texels[..., 0] - x)
    assert np.isfinite(errors).mean() > 0.5
    assert np.nanpercentile(errors, 95) < 2
