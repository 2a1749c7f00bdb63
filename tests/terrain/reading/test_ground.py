"""True proportions with north up, whatever the map."""

import numpy as np
import pytest
from affine import Affine
from elevation_files import UTM, heights_of, map_of, north_up, read, world_of, write
from rasterio.warp import transform as reproject

from hexterra.errors import InputError
from hexterra.terrain.reading import open_raster

FLAT = np.zeros((5, 5), "float32")
PEAK = np.float32([[0, 0, 0, 0, 9], [0, 0, 0, 0, 0], [0, 0, 0, 0, 0]])
MOON = "+proj=longlat +R=1737400"


@pytest.mark.parametrize(
    ("crs", "transform", "cell_m"),
    [
        ("EPSG:4326", north_up(10, 60, 1 / 3600), (15.5, 30.9)),
        ("EPSG:3857", north_up(0, 8_399_738, 100), (50, 50)),
        (MOON, north_up(10, 0.025, 0.01), (303.2, 303.2)),
        ('LOCAL_CS["site",UNIT["foot",0.3048]]', north_up(0, 0, 10), (3.048, 3.048)),
        (None, north_up(0, 50, 2, 3), (2, 3)),
    ],
)
def test_cells_are_in_ground_metres(tmp_path, crs, transform, cell_m):
    assert open_raster(write(tmp_path / "a.tif", FLAT, transform, crs)).cell_size == pytest.approx(
        cell_m, rel=0.005
    )


def test_the_users_cell_size_and_crs_beat_the_files(tmp_path):
    path = write(tmp_path / "a.tif", PEAK, north_up(10, 60, 0.01), UTM)
    raster = open_raster(path, cell_size=(2, 3), crs="EPSG:4326")
    assert raster.cell_size == (2, 3)
    assert raster.georeference.locate(10.045, 59.995) == pytest.approx((4, 3))


@pytest.mark.parametrize("flips", [(1, -1), (-1, 1), (-1, -1)])
def test_a_mirrored_grid_has_its_peak_in_the_north_east(tmp_path, flips):
    across, down = flips
    mirror = Affine(across, 0, 5 * (across < 0), 0, down, 3 * (down < 0))
    mirrored = open_raster(write(tmp_path / "a.tif", PEAK[::down, ::across], north_up() @ mirror, UTM))
    plain = open_raster(write(tmp_path / "b.tif", PEAK, north_up(), UTM))
    np.testing.assert_array_equal(heights_of(mirrored, strip=2), PEAK)
    assert mirrored.georeference == plain.georeference


def test_xyz_lines_from_south_to_north(tmp_path):
    lines = [f"{10 * c} {10 * r} {PEAK[2 - r, c]}" for r in range(3) for c in range(5)]
    (tmp_path / "a.xyz").write_text("\n".join(lines) + "\n")
    np.testing.assert_array_equal(heights_of(open_raster(tmp_path / "a.xyz"), strip=2), PEAK)


def test_area_point_and_centre_origin_agree_on_the_peak(tmp_path):
    rows = "\n".join(" ".join(map(str, row)) for row in PEAK)
    (tmp_path / "c.asc").write_text(
        f"ncols 5\nnrows 3\nxllcenter 500005\nyllcenter 4999975\ncellsize 10\n{rows}\n"
    )
    write(tmp_path / "a.tif", PEAK, north_up(), UTM)
    write(tmp_path / "b.tif", PEAK, north_up(), UTM, tags={"AREA_OR_POINT": "Point"})
    (lon,), (lat,) = reproject(UTM, "EPSG:4326", [500_045], [4_999_995])
    for name in ("a.tif", "b.tif", "c.asc"):
        raster = open_raster(tmp_path / name, crs=UTM)
        peak = [at.flat[heights_of(raster).argmax()] for at in world_of(raster)]
        assert raster.georeference.locate(lon, lat) == pytest.approx(peak, abs=0.01)


def test_an_hgt_tile_is_named_for_its_south_west_post(tmp_path):
    posts = np.zeros((1201, 1201), ">i2")
    posts[-1, 0] = -258
    posts.tofile(tmp_path / "S01W002.hgt")
    raster = open_raster(tmp_path / "S01W002.hgt")
    assert heights_of(raster)[-1, 0] == -258
    assert raster.georeference.lon_lat(*(at[-1, 0] for at in world_of(raster))) == pytest.approx((-2, -1))


@pytest.mark.parametrize(
    ("cell", "rise", "in_degrees"),
    [(1 / 1200, 0, True), (0.05, 30, True), (0.05, 0.01, False), (1, 30, False)],
)
def test_no_crs_means_degrees_only_where_metres_are_absurd(tmp_path, cell, rise, in_degrees):
    ramp = np.float32(np.tile(np.arange(5) * rise, (5, 1)))
    raster = open_raster(write(tmp_path / "a.tif", ramp, north_up(5, 40, cell)))
    assert raster.cell_size[1] == pytest.approx(cell * (111_000 if in_degrees else 1), rel=0.01)


@pytest.mark.parametrize("crs", [UTM, None])
@pytest.mark.parametrize("seed", range(4))
def test_a_rotated_plane_is_the_same_plane_to_its_edges(tmp_path, crs, seed):
    random = np.random.default_rng(seed)
    shape = tuple(random.integers(20, 300, 2))
    transform = (
        north_up() @ Affine.rotation(random.uniform(0, 360)) @ Affine.scale(1, random.choice([-1.5, 1]))
    )
    east, north = map_of(shape, transform)
    plane = np.float32(0.3 * (east - 500_000) - 0.1 * (north - 5_000_000))
    raster = open_raster(write(tmp_path / "a.tif", plane, transform, crs))
    heights = heights_of(raster, strip=100)

    sloping = np.where((heights > plane.min()) & (heights < plane.max()), heights, np.nan)
    for axis, slope in ((1, 0.3), (0, 0.1)):
        slopes = np.diff(sloping, axis=axis) / raster.cell_size[0]
        assert np.nanmax(np.abs(slopes - slope)) < 0.001
    area = np.isfinite(heights).sum() * np.prod(raster.cell_size)
    assert area == pytest.approx(plane.size * abs(transform.determinant), rel=0.01)


def test_warping_keeps_a_hole_its_size_and_does_not_ring_at_a_cliff(tmp_path):
    values = np.full((80, 80), 100, "float32")
    values[:, 40:] = 1100
    values[10:30, 10:30] = np.nan
    heights = read(write(tmp_path / "a.tif", values, north_up() @ Affine.rotation(30), UTM))
    assert (np.nanmin(heights), np.nanmax(heights)) == (100, 1100)
    assert np.isfinite(heights).sum() == pytest.approx(80 * 80 - 400, rel=0.005)


@pytest.mark.parametrize(
    ("crs", "shape", "transform", "summit"),
    [
        ("EPSG:4326", (200, 400), north_up(-26, 70, 0.04), (-22, 68)),
        ("EPSG:4326", (200, 400), north_up(172, 70, 0.04), (-176, 64)),
        ("EPSG:4326", (100, 720), north_up(-180, 90, 0.5, 0.05), (179, 88.5)),
        ("EPSG:3857", (300, 300), north_up(0, 11_000_000, 5000), (4, 67.5)),
        ("+proj=sinu +R=6371007", (300, 300), north_up(8_000_000, 5_000_000, 2000), (100, 42)),
        (MOON, (200, 400), north_up(0, 70, 0.1), (15, 63)),
    ],
)
def test_a_round_hill_on_a_distorting_map_is_round_and_in_its_place(tmp_path, crs, shape, transform, summit):
    radius_m = 1_737_400 if crs == MOON else 6_385_000
    x, y = map_of(shape, transform)
    lon, lat = np.radians((x, y) if crs == MOON else reproject(crs, "EPSG:4326", x.ravel(), y.ravel()))
    lon0, lat0 = np.radians(summit)
    cosine = np.sin(lat) * np.sin(lat0) + np.cos(lat) * np.cos(lat0) * np.cos(lon - lon0)

    def hill(distance_m):
        return 1000 * np.exp(-((distance_m / 100_000) ** 2))

    values = np.float32(hill(radius_m * np.arccos(cosine.clip(max=1)))).reshape(shape)
    raster = open_raster(write(tmp_path / "a.tif", values, transform, crs))
    heights, (x, y), (x0, y0) = heights_of(raster), world_of(raster), raster.georeference.locate(*summit)
    assert np.nanmax(heights) > 980
    assert np.nanmax(np.abs(heights - hill(np.hypot(x - x0, y - y0)))) < 8
    assert raster.georeference.on_earth == (crs != MOON)


@pytest.mark.parametrize(("rows", "warped"), [(120, False), (140, True)])
def test_warping_starts_where_the_scale_strays_two_percent(tmp_path, rows, warped):
    # At 60°, cos(latitude) changes by 2% in 0.66°.
    path = write(tmp_path / "a.tif", np.zeros((rows, 9), "int16"), north_up(0, 60 + rows / 200, 0.01))
    assert bool(open_raster(path, crs="EPSG:4326").notes) == warped


def test_a_whole_planet_stays_a_rectangle(tmp_path):
    raster = open_raster(
        write(tmp_path / "a.tif", np.zeros((181, 360), "int16"), north_up(-180, 90.5, 1), "EPSG:4326")
    )
    assert raster.shape == (181, 360)
    assert "true only at its centre" in raster.notes[0]


def test_metres_labelled_as_degrees_are_refused(tmp_path):
    with pytest.raises(InputError, match="--crs"):
        open_raster(write(tmp_path / "a.tif", FLAT, north_up(), "EPSG:4326"))
