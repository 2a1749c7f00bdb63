"""Maps that go back into a GIS."""

import shutil
import subprocess

import numpy as np
import pytest
import rasterio
import xarray
from affine import Affine
from elevation_files import UTM, map_of, north_up, write
from grounds import rough
from PIL import Image
from pyproj import Geod, Transformer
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
    assert bands.mask[:, HOLE].all() and not bands.mask[:, is_drawn].any()


OTHER_GRIDS = {
    "rotated": (north_up(dx=30) @ Affine.rotation(27), UTM),
    "rotated with no crs": (north_up(dx=30) @ Affine.rotation(-50), None),
    "south up": (Affine(30, 0, 500_000, 0, 30, 5_000_000), UTM),
    "east to west": (Affine(-30, 0, 500_000, 0, -30, 5_000_000), UTM),
    "distorted, past 180°": (north_up(338, 72, 0.2, 0.08), "EPSG:4326"),
    "across 180°": (north_up(175, 72, 0.2, 0.08), "EPSG:4326"),
}
on_other_grids = pytest.mark.parametrize(("grid", "crs"), OTHER_GRIDS.values(), ids=list(OTHER_GRIDS))


@pytest.mark.parametrize("show", ["shaded", "hillshade", "shadow", "occlusion"])
@on_other_grids
def test_a_resampled_or_flipped_dem_gets_a_map_on_its_own_grid(show, grid, crs, tmp_path):
    dem = write(tmp_path / "dem.tif", HEIGHTS, grid, crs)
    frame = ht.render(dem, size="native", show=show, style="plain")
    bands, transform, own = saved(frame, tmp_path / "map.tif")
    assert (transform, own, bands.shape[1:]) == (grid, crs, HEIGHTS.shape)
    is_drawn = ~binary_dilation(HOLE, np.ones((3, 3)))
    assert bands.mask[:, HOLE].all() and not bands.mask[:, is_drawn].any()
    with rasterio.open(frame.save_depth(tmp_path / "depth.tif")) as file:
        assert (file.transform, file.crs) == (grid, crs)
        np.testing.assert_allclose(
            (frame.camera.eye[2] - file.read(1))[is_drawn], HEIGHTS[is_drawn], atol=0.05
        )


@pytest.mark.parametrize("outputs", [(), ("normal",)], ids=["computed", "drawn"])
@pytest.mark.parametrize("name", list(OTHER_GRIDS)[:4])
def test_hillshade_on_any_grid_is_lit_from_the_suns_bearing(name, outputs, tmp_path):
    grid, crs = OTHER_GRIDS[name]
    x, y = (each - each.mean() for each in map_of(HEIGHTS.shape, grid))
    dem = write(tmp_path / "dem.tif", np.float32(900 + 4e-4 * x * x + 0.3 * y), grid, crs)
    sun = ht.Sun(250, 40)
    frame = ht.render(dem, size="native", show="hillshade", sun=sun, outputs=outputs)
    normals = np.dstack([-8e-4 * x, np.full(x.shape, -0.3), np.ones(x.shape)])
    expected = 255 * normals @ sun.direction / np.linalg.norm(normals, axis=2)
    assert np.abs(frame.color[..., 0] - expected)[3:-3, 3:-3].max() < (2 if outputs else 0.7)


def test_hillshade_of_a_resampled_dem_is_from_its_own_posts(tmp_path):
    grid, crs = OTHER_GRIDS["distorted, past 180°"]
    dem = write(tmp_path / "dem.tif", HEIGHTS, grid, crs)
    frame = ht.render(dem, size="native", show="hillshade", sun=ht.Sun(0, 90), exaggeration=100)
    lon, lat = map_of(HEIGHTS.shape, grid)
    dx, dy = (
        Geod(ellps="WGS84").inv(lon - e, lat - n, lon + e, lat + n)[2] for e, n in ((0.1, 0), (0, 0.04))
    )
    rise = 100 / 8 * np.hypot(sobel(HEIGHTS, 1) / dx, sobel(HEIGHTS, 0) / dy)
    assert np.ptp(frame.color[AWAY]) > 50
    assert np.abs(frame.color[..., 0] - 255 / np.hypot(1, rise))[AWAY].max() < 0.6


@pytest.mark.parametrize("show", ["albedo", "hillshade"])
@pytest.mark.parametrize("name", [name for name, (_, crs) in OTHER_GRIDS.items() if crs])
def test_project_and_pick_count_the_dems_own_rows_and_columns(name, show, tmp_path):
    grid, crs = OTHER_GRIDS[name]
    frame = ht.render(
        write(tmp_path / "dem.tif", HEIGHTS, grid, crs), size="native", show=show, style="plain"
    )
    columns, rows = np.array([4, 30, 39.5]), np.array([5, 12, 30])
    lon, lat = Transformer.from_crs(crs, 4326, always_xy=True).transform(*grid @ (columns + 0.5, rows + 0.5))
    np.testing.assert_allclose(frame.project(lon, lat), [columns, rows, [True] * 3], atol=1e-4)
    np.testing.assert_allclose(frame.pick(columns, rows)[:2], [(lon + 180) % 360 - 180, lat], atol=1e-7)
    assert np.isnan(frame.pick(10, 21)).all()


def test_a_warped_map_with_scenery_is_true_up_to_its_rim(tmp_path):
    frame = ht.render(write(tmp_path / "dem.tif", HEIGHTS, *OTHER_GRIDS["rotated"]), size="native")
    np.testing.assert_allclose((frame.camera.eye[2] - frame.depth)[~HOLE], HEIGHTS[~HOLE], atol=0.01)
    rows, columns = np.nonzero(~HOLE)
    np.testing.assert_allclose(frame.project(*frame.pick(columns, rows)[:2])[:2], [columns, rows], atol=1e-3)


def test_a_top_view_keeps_coordinates_that_name_no_system(tmp_path):
    dem = write(tmp_path / "dem.tif", HEIGHTS, north_up(5e3, 9e3, 30), None)
    _, transform, crs = saved(ht.render(dem, view="top", size=(90, 74), style="plain"), tmp_path / "map.tif")
    assert crs is None
    assert transform @ (45, 37) == pytest.approx((5e3 + 15 * 45, 9e3 - 15 * 37))


@pytest.mark.parametrize("size", ["native", (45, 37)])
@pytest.mark.parametrize("show", ["hillshade", "occlusion"])
def test_a_band_never_replaces_a_file_that_it_left_out(show, size, tmp_path):
    dem, data = (write(tmp_path / name, HEIGHTS) for name in ("dem.tif", "data.tif"))
    for options in ({"overlays": [ht.Raster(data)]}, {"drape": data}):
        with pytest.raises(ht.HexterraError, match="write over"):
            ht.render(dem, view="top", size=size, show=show, **options).save(data)


def test_an_oblique_hillshade_keeps_its_lines():
    line = ht.Vector({"type": "LineString", "coordinates": [(-500, -300), (500, 300)]}, color="red", width=5)
    camera = ht.Camera((0, -2000, 3000), (0, 0, 300), ortho_height=1200)
    color = ht.render(ht.Terrain(HEIGHTS, 30), camera, overlays=[line], show="hillshade", size=(90, 74)).color
    assert (color[..., 0] > color[..., 1].astype(int) + 100).sum() > 100


def test_classes_and_labels_are_not_blended_on_the_way_back(tmp_path):
    grid, crs = OTHER_GRIDS["rotated"]
    dem = write(tmp_path / "dem.tif", np.nan_to_num(HEIGHTS, nan=300), grid, crs)
    classes = np.uint8(np.indices(HEIGHTS.shape)[1] // 9 % 2 + 1)
    raster = ht.Raster(
        write(tmp_path / "cover.tif", classes, grid, crs), classes=True, colormap=["red", "blue"]
    )
    scene = ht.Scene(ht.Terrain.open(dem), overlays=[raster])
    frame = ht.render(scene, size="native", show="albedo", outputs=["layer"], legend=False)
    inner = frame.color[2:-2, 2:-2]
    assert np.unique(inner.reshape(-1, 3), axis=0).tolist() == [[0, 0, 255], [255, 0, 0]]
    off_borders = ~np.isin(np.arange(45) % 9, (0, 8))[2:-2]  # A border may move by a pixel.
    assert ((inner[..., 2] > 0) == (classes[2:-2, 2:-2] == 2))[:, off_borders].all()
    assert frame.layer.shape == HEIGHTS.shape and not frame.layer.any()


def test_the_title_is_written_after_the_map_is_flipped_and_is_not_in_the_geotiff(tmp_path):
    dem = write(tmp_path / "dem.tif", np.full((300, 400), np.float32(500)), *OTHER_GRIDS["south up"])
    with pytest.warns(UserWarning, match="no north arrow"):
        frame = ht.render(dem, size="native", style="plain", title="Title", north_arrow=True)
    rows, columns = np.nonzero((frame.color != frame.without_legend.color).any(axis=2))
    assert rows.max() < 60 and columns.max() < 150
    assert (saved(frame, tmp_path / "map.tif")[0] == frame.without_legend.color.transpose(2, 0, 1)).all()


def test_a_crop_keeps_the_dems_posts_and_its_longitudes(tmp_path):
    grid, crs = OTHER_GRIDS["distorted, past 180°"]
    dem = write(tmp_path / "dem.tif", HEIGHTS, grid, crs)
    frame = ht.render(dem, size="native", show="hillshade", bounds=(-19, 69.6, -14, 71.6))
    bands, transform, _ = saved(frame, tmp_path / "map.tif")
    assert bands.shape == (1, 25, 25) and transform.almost_equals(grid @ Affine.translation(15, 5), 1e-9)
    np.testing.assert_allclose(frame.camera.eye[2] - frame.depth, HEIGHTS[5:30, 15:40], atol=0.05)


def test_a_data_array_keeps_its_rows_and_netcdf_lies_as_gdal_shows_it(tmp_path):
    coordinates = {"lat": 66 + 0.1 * np.arange(37), "lon": 0.2 * np.arange(45)}
    array = xarray.DataArray(HEIGHTS.copy(), coordinates, name="z")
    array.lat.attrs["units"], array.lon.attrs["units"] = "degrees_north", "degrees_east"
    array.to_netcdf(path := tmp_path / "dem.nc")
    terrain = ht.Terrain(array)
    array[:] = 0
    for source, heights in ((terrain, HEIGHTS), (path, HEIGHTS[::-1])):
        frame = ht.render(source, size="native", show="hillshade")
        np.testing.assert_allclose((frame.camera.eye[2] - frame.depth)[:10], heights[:10], atol=0.05)
    with rasterio.open(path) as file:
        assert saved(frame, tmp_path / "map.tif")[1].almost_equals(file.transform, 1e-9)


def test_filled_voids_and_a_sea_over_them_are_in_the_map(tmp_path):
    dem = write(tmp_path / "dem.tif", HEIGHTS, *OTHER_GRIDS["rotated"])
    assert np.isfinite(ht.render(dem, size="native", show="hillshade", fill_voids=True).depth).all()
    assert ht.render(dem, size="native", water=2000, outputs=["layer"]).layer[21, 10] == 254


def test_a_dem_that_has_changed_is_not_mixed_with_the_old_one(tmp_path):
    terrain = ht.Terrain.open(write(tmp_path / "dem.tif", HEIGHTS, *OTHER_GRIDS["rotated"]))
    write(tmp_path / "dem.tif", HEIGHTS[1:], *OTHER_GRIDS["rotated"])
    with pytest.raises(ht.HexterraError, match="has changed"):
        ht.render(terrain, size="native", show="hillshade")


def test_uneven_coordinates_give_no_map_coordinates_and_say_so():
    array = xarray.DataArray(HEIGHTS, {"lat": 40 + np.arange(37) ** 2 / 1e3, "lon": 0.1 * np.arange(45)})
    with pytest.raises(ht.HexterraError, match="unevenly spaced; interpolate"):
        ht.render(array, size="native")
    assert "maps of it have no coordinates" in ht.Terrain(array, 30).notes[0]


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


@pytest.mark.parametrize("show", ["hillshade", "shadow", "occlusion"])
def test_a_band_holds_no_lines_trees_or_clouds(show):
    terrain, line = ht.Terrain(HEIGHTS, 5), {"type": "LineString", "coordinates": [(-90, -50), (90, 60)]}
    full = ht.Scene(
        terrain,
        overlays=[ht.Vector(line), ht.Contours(20)],
        track=ht.Track([(0, -80), (0, 80)]),
        scatter=[ht.Scatter("conifer")],
        clouds=0.8,
    )
    bare, marked = (ht.render(each, view="top", size=(90, 74), show=show).color for each in (terrain, full))
    np.testing.assert_array_equal(marked, bare)


def test_the_sky_does_not_bleed_into_the_edges_of_a_warped_map(tmp_path):
    dem = write(tmp_path / "dem.tif", np.where(HOLE, np.nan, np.float32(500)), *OTHER_GRIDS["rotated"])
    colors = ht.render(dem, size="native", colormap=["navy", "navy"], legend=False).color[~HOLE]
    assert np.abs(colors.astype(int) - (0, 0, 128)).max() <= 2


def test_occlusion_holds_no_invented_relief():
    options = {"cell_size": 30, "view": "top", "size": (64, 64), "show": "occlusion", "style": "alpine"}
    assert (ht.render(np.tile(np.arange(20.0) * 40, (20, 1)), **options).color == 255).all()
    valley = ht.render(np.tile(np.abs(np.arange(-10.0, 11)) * 20, (21, 1)), **options).color[32, :, 0]
    assert valley[32] < 200 < valley[2]
