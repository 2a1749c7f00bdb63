"""Several files as one terrain, archives, and bounds."""

import gzip
import zipfile

import numpy as np
import pytest
from affine import Affine
from elevation_files import UTM, heights_of, hills, map_of, north_up, read, world_of, write, write_utm
from rasterio.warp import transform as reproject

import hexterra as ht
from hexterra.errors import InputError
from hexterra.terrain.reading import files_read, mosaic, open_raster, resample

WHOLE = np.float32(1000 * hills(60, 80))


def write_part(path, rows, columns, transform=None, crs=UTM):
    placed = (transform or north_up()) @ Affine.translation(columns.start, rows.start)
    return write(path, WHOLE[rows, columns], placed, crs)


@pytest.mark.parametrize("seed", range(4))
def test_tiles_join_into_the_grid_that_they_were_cut_from(tmp_path, seed):
    random = np.random.default_rng(seed)
    row, column, shared = random.integers(1, 55), random.integers(1, 75), seed
    paths = [
        write_part(tmp_path / f"{rows.start}_{columns.start}.tif", rows, columns)
        for rows in (slice(0, row + shared), slice(row, 60))
        for columns in (slice(0, column + shared), slice(column, 80))
    ]
    (tmp_path / "readme.txt").write_text("Four tiles.")
    (tmp_path / "._0_0.tif").write_text("Left by macOS.")
    write_part(tmp_path / "0_0_num.tif", slice(0, row + shared), slice(0, column + shared))
    np.testing.assert_array_equal(heights_of(open_raster(tmp_path), strip=7), WHOLE)
    np.testing.assert_array_equal(read(list(random.permutation(paths))), WHOLE)


def test_a_name_alone_passes_no_tile_over_and_what_is_passed_over_is_named(tmp_path):
    write_part(tmp_path / "USGS_one_meter_x40y449_UT_Central_QL2_2018.tif", slice(0, 20), slice(0, 80))
    write_part(tmp_path / "north_hem.tif", slice(20, 40), slice(0, 80))
    write_part(tmp_path / "N45_DEM.tif", slice(40, 60), slice(0, 80))
    write(tmp_path / "N45_WBM.tif", np.zeros((20, 80), "uint8"), north_up(north=4_999_600), UTM)
    (tmp_path / "N45_DEM.tif.aux.xml").write_text("<PAMDataset/>")
    (tmp_path / "older").mkdir()
    (tmp_path / "readme.txt").write_text("Three tiles.")
    for _ in ("read", "from the cache"):
        raster = open_raster(tmp_path)
        assert raster.notes[-1].endswith(": N45_WBM.tif, readme.txt, older/.")
    np.testing.assert_array_equal(heights_of(raster), WHOLE)


def test_pictures_and_depth_maps_of_a_folder_are_not_its_tiles(tmp_path):
    tiles = [write_part(tmp_path / f"{top}.tif", slice(top, top + 30), slice(0, 80)) for top in (0, 30)]
    terrain = ht.Terrain.open(tmp_path)
    for view in ("top", "overview"):
        frame = ht.render(terrain, view=view, size=(32, 24), supersample=1, show="normals")
        for suffix in (".tif", ".png"):
            frame.save(tmp_path / f"{view}{suffix}")
            frame.save_depth(tmp_path / f"{view}-z{suffix}")
    assert files_read(tmp_path) == tuple(tiles)
    np.testing.assert_array_equal(read(tmp_path), WHOLE)
    assert "top-z.tif" in open_raster(tmp_path).notes[-1]


@pytest.mark.parametrize("lattices", [5, 1000])
def test_work_on_tiles_that_share_no_lattice_follows_their_posts(tmp_path, monkeypatch, lattices):
    compared, resampled = [], []
    is_aligned, sample = mosaic._is_aligned, resample.sample
    monkeypatch.setattr(mosaic, "_is_aligned", lambda *pair: compared.append(1) or is_aligned(*pair))
    monkeypatch.setattr(resample, "sample", lambda grid, r, c: resampled.append(r.size) or sample(grid, r, c))
    shifts = np.random.default_rng(0).uniform(0, 10, (lattices, 2))
    for index in range(144):
        east, north = shifts[index % lattices] + (160 * (index % 12), -160 * (index // 12))
        transform = north_up(500_000 + east, 5_000_000 + north)
        x, y = map_of((20, 20), transform)
        write(tmp_path / f"{index}.tif", np.float32(0.3 * (x - 499_000) + 0.1 * (y - 5e6)), transform, UTM)
    raster = open_raster(tmp_path)
    heights, frame = heights_of(raster), raster.georeference
    x, y = (
        centre + at * units
        for centre, at, units in zip(frame.centre, world_of(raster), frame.units_per_m, strict=True)
    )
    assert np.abs(heights - 0.3 * (x - 499_000) - 0.1 * (y - 5e6))[2:-2, 2:-2].max() < 2
    assert len(compared) < 4 * 144
    assert sum(resampled) < 4 * 144 * 20**2


def test_a_missing_tile_is_a_hole_and_one_tile_fills_anothers_voids(tmp_path):
    first = WHOLE[:30].copy()
    first[20:, :10] = -9999
    write_utm(tmp_path / "a.tif", first)
    write_part(tmp_path / "b.tif", slice(20, 60), slice(0, 40))
    expected = WHOLE.copy()
    expected[30:, 40:] = np.nan
    np.testing.assert_array_equal(read(tmp_path), expected)


def test_tiles_of_different_spacing_leave_no_seam(tmp_path):
    for name, shape, transform in (
        ("fine", (20, 36), north_up(10, 50, 1 / 3600)),
        ("coarse", (20, 24), north_up(10, 50 + 20 / 3600, 1 / 2400, 1 / 3600)),
    ):
        lon, lat = map_of(shape, transform)
        write(
            tmp_path / f"{name}.tif", np.float32(3600 * (lon - 10 + 2 * (lat - 50))), transform, "EPSG:4326"
        )
    raster = open_raster(tmp_path)
    lon, lat = raster.georeference.lon_lat(*world_of(raster))
    assert raster.shape == (40, 36)
    np.testing.assert_allclose(heights_of(raster), 3600 * (lon - 10 + 2 * (lat - 50)), atol=0.26)


def test_tiles_in_two_utm_zones(tmp_path):
    for zone, west_of_border in ((32632, 900), (32633, 100)):
        (east,), (north,) = reproject("EPSG:4326", f"EPSG:{zone}", [12], [45])
        transform = north_up(east - west_of_border, north, 20)
        lon, _ = reproject(f"EPSG:{zone}", "EPSG:4326", *np.reshape(map_of((50, 50), transform), (2, -1)))
        write(
            tmp_path / f"{zone}.tif",
            np.float32(1e4 * np.subtract(lon, 12)).reshape(50, 50),
            transform,
            f"EPSG:{zone}",
        )
    raster = open_raster(tmp_path)
    heights, (lon, _) = heights_of(raster), raster.georeference.lon_lat(*world_of(raster))
    assert np.nanmax(np.abs(heights - 1e4 * (lon - 12))[:, 3:-5]) < 0.01
    assert np.isfinite(heights[25, :85]).all()


def test_tiles_meet_across_the_antimeridian(tmp_path):
    write(tmp_path / "e.tif", WHOLE[:, :40], north_up(179.6, -16, 0.01), "EPSG:4326")
    write(tmp_path / "w.tif", WHOLE[:, 40:], north_up(-180, -16, 0.01), "EPSG:4326")
    np.testing.assert_array_equal(read(tmp_path), WHOLE)
    np.testing.assert_array_equal(read(tmp_path, bounds=(179.9, -17, -179.8, -16)), WHOLE[:, 30:60])


@pytest.mark.parametrize("side", [16, 17])
@pytest.mark.parametrize("y0_is_north", [True, False])
def test_game_tiles_are_placed_by_name(tmp_path, side, y0_is_north):
    levels = np.uint16(60 * WHOLE[: 16 + side, : 32 + side])
    for row in range(2):
        for x in range(3):
            name = f"map_x{x}_y{row if y0_is_north else 1 - row}.r16"
            levels[16 * row :, 16 * x :][:side, :side].tofile(tmp_path / name)
    np.testing.assert_array_equal(read(tmp_path, z_unit=1), levels)


def test_a_zip_of_tiles_and_a_gzipped_one(tmp_path):
    with zipfile.ZipFile(tmp_path / "tiles {1}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(write_part(tmp_path / "a.tif", slice(0, 30), slice(0, 80)), "tiles/a.tif")
        archive.write(write_part(tmp_path / "b.tif", slice(30, 60), slice(0, 80)), "tiles/b.TIF")
        archive.writestr("tiles/preview.jpg", "")
    (tmp_path / "N01E002.hgt.gz").write_bytes(gzip.compress(np.full((1201, 1201), 7, ">i2").tobytes(), 1))
    before = set(tmp_path.iterdir())
    np.testing.assert_array_equal(read(tmp_path / "tiles {1}.zip"), WHOLE)
    assert (read(tmp_path / "N01E002.hgt.gz") == 7).all()
    assert set(tmp_path.iterdir()) == before


@pytest.mark.parametrize(
    ("transform", "crs", "message"),
    [
        (north_up(), UTM, "cover the same ground"),
        (north_up(700_000), UTM, "far apart"),
        (north_up(0, 0, 0.01), "+proj=longlat +R=1737400", "not on one planet"),
        (None, None, "cannot be joined"),
    ],
)
def test_files_that_are_not_tiles_of_one_terrain(tmp_path, transform, crs, message):
    write_utm(tmp_path / "a.tif", WHOLE)
    write(tmp_path / "b.tif", WHOLE, transform, crs)
    with pytest.raises(InputError, match=message):
        open_raster(tmp_path)


def test_bounds_in_the_files_coordinates_or_in_degrees(tmp_path):
    path = write_utm(tmp_path / "a.tif", WHOLE)
    (west, east), (south, north) = xs, ys = (500_100, 500_300), (4_999_500, 4_999_800)
    lons, lats = reproject(UTM, "EPSG:4326", xs, ys)
    for bounds in ((west, south, east, north), (lons[0], lats[0], lons[1], lats[1])):
        raster = open_raster(path, bounds=bounds)
        np.testing.assert_array_equal(heights_of(raster), WHOLE[20:50, 10:30])
        assert raster.georeference.centre == (500_200, 4_999_650)


def test_bounds_across_the_edge_of_a_global_grid(tmp_path):
    lon, _ = map_of((180, 360), north_up(0, 90, 1))
    path = write(tmp_path / "a.tif", np.float32(lon), north_up(0, 90, 1), "EPSG:4326")
    np.testing.assert_array_equal(read(path, bounds=(-2, -1, 2, 1)), [[358.5, 359.5, 0.5, 1.5]] * 2)


def test_bounds_of_a_picture_are_world_metres(tmp_path):
    path = write(tmp_path / "a.tif", WHOLE)
    np.testing.assert_array_equal(read(path, cell_size=2, bounds=(0, 0, 20, 1000)), WHOLE[:30, 40:50])


def test_bounds_that_miss_name_the_files_own(tmp_path):
    path = write(tmp_path / "a.tif", WHOLE, north_up(86, 28, 0.01), "EPSG:4326")
    with pytest.raises(InputError, match=r"covers 86,27\.4,86\.8,28\."):
        open_raster(path, bounds=(27.5, 86.1, 27.6, 86.2))


def test_envi_tiles_are_found_by_their_headers(tmp_path):
    for start in (0, 40):
        placed = north_up() @ Affine.translation(start, 0)
        write(tmp_path / f"{start}.dat", WHOLE[:, start : start + 40], placed, UTM, "ENVI")
    (tmp_path / "log.dat").write_text("Not a raster.")
    np.testing.assert_array_equal(read(tmp_path), WHOLE)
