"""Tables of points."""

import gzip

import numpy as np
import pytest
from affine import Affine
from elevation_files import UTM, heights_of, hills, map_of, north_up, read, write

from hexterra.errors import InputError
from hexterra.terrain.reading import open_raster

HEIGHTS = np.float32(np.round(900 + 300 * hills(9, 12), 1))
X, Y = map_of(HEIGHTS.shape, north_up(dx=30, dy=20))


def table(path, heading, row, x=X, y=Y, z=HEIGHTS, order=None, encoding="utf-8"):
    points = np.column_stack([x.ravel(), y.ravel(), z.ravel()])[slice(None) if order is None else order]
    form = row if callable(row) else row.format
    lines = [form(i=index, x=x, y=y, z=z) for index, (x, y, z) in enumerate(points)]
    path.write_text(heading + "\n".join(lines) + "\n", encoding)
    return path


def european(row):
    return lambda **point: row.format(**point).translate(str.maketrans(",.", ".,"))


@pytest.mark.parametrize(
    ("heading", "row"),
    [
        ("", "{x} {y} {z}"),
        ("", "  {x:12.2f}\t{y:12.2f}   {z:8.1f} "),
        ("", "{i},{x},{y},{z}"),
        ("", "{x} {y} {z} 255 0 0"),
        ("", european("{x} {y} {z:.1f}")),
        ("# x, y, z\n", "{x}, {y}, {z}"),
        ("id,x,y,elevation\n", "{i},{x},{y},{z}\n"),
        ('"","Northing","Easting","Height"\n', '"{i}","{y}","{x}","{z}"'),
        ('"x" "y" "band"\n', '"{i}" {x} {y} {z}'),
        ("ErrorPyramid 7 of 2024\n\nZ;Y;X;Remark\nm;m;m;\n", "{z};{y};{x};checked"),
        ("sep=;\nRechtswert;Hochwert;Höhe\n", european("{x:,.2f};{y:,.2f};{z:,.1f}")),
        ("x;y;z\n", european("{x:.0f};{y:.0f};{z:.3f}")),
        ("POINT_X,POINT_Y,grid_code,OBJECTID,\n", '"{x:,.0f}","{y:,.0f}",{z},{i},'),
        ("Ground,,\n\n", "{x},{y},{z}"),
        ("Sheet 7 12\nx y z\n", "{x} {y} {z}"),
        ("x;y;z\n", "{x:.0f};{y:.0f};{z:.3f}"),
        ("a|b|c\n", "{x:e}|{y:.8e}|{z}"),
        ("x,y,elevation_error,elevation\n", "{x},{y},0.5,{z}"),
    ],
)
def test_any_layout_in_any_order(tmp_path, heading, row):
    order = np.random.default_rng(len(heading)).permutation(HEIGHTS.size)
    raster = open_raster(table(tmp_path / "a.csv", heading, row, order=order))
    np.testing.assert_array_equal(heights_of(raster), HEIGHTS)
    assert (raster.cell_size, raster.map_frame.centre) == ((30, 20), (X.mean(), Y.mean()))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["a.txt", "a.xyz"])
def test_any_encoding(tmp_path, name, encoding):
    path = table(tmp_path / name, "y\tx\tHöhe\n", "{y}\t{x}\t{z}", encoding=encoding)
    np.testing.assert_array_equal(read(path), HEIGHTS)


def test_other_names_archives_and_folders(tmp_path):
    path = table(tmp_path / "a.dat", "", "{x} {y} {z}")
    (tmp_path / "a.xyz.gz").write_bytes(gzip.compress(path.read_bytes()))
    (tiles := tmp_path / "tiles").mkdir()
    for name, part in (("n.csv", np.s_[:4]), ("s.csv", np.s_[4:])):
        table(tiles / name, "x,y,z\n", "{x},{y},{z}", X[part], Y[part], HEIGHTS[part])
    for source in (path, tmp_path / "a.xyz.gz", tiles):
        np.testing.assert_array_equal(read(source), HEIGHTS)


@pytest.mark.parametrize("missing", ["", "NaN", "-nan", "NA", "#N/A", "NULL", "-9999", None])
@pytest.mark.parametrize("separator", [",", " "])
def test_a_missing_height_or_point_is_a_hole(tmp_path, separator, missing):
    holes = np.arange(HEIGHTS.size).reshape(HEIGHTS.shape) % 17 == 0
    holes[:, 5] = True

    def row(i, x, y, z):
        if holes.flat[i] and missing is None:
            return ""
        return separator.join([str(x), str(y), missing if holes.flat[i] else str(z)])

    np.testing.assert_array_equal(read(table(tmp_path / "a.csv", "", row)), np.where(holes, np.nan, HEIGHTS))


@pytest.mark.parametrize("west", [8, 179.9985])
@pytest.mark.parametrize(
    ("heading", "row", "options"),
    [("lat,lon,h\n", "{y:.5f},{x:.5f},{z}", {}), ("", "{y:.6f},{x:.6f},{z}", {"columns": (2, 1, 3)})],
)
def test_rounded_degrees_with_the_latitude_first(tmp_path, heading, row, options, west):
    lon, lat = map_of(HEIGHTS.shape, north_up(west, 46, 1 / 3600))
    raster = open_raster(
        table(tmp_path / "a.csv", heading, row, (lon + 180) % 360 - 180 if heading else lon, lat), **options
    )
    np.testing.assert_array_equal(heights_of(raster), HEIGHTS)
    assert raster.georeference.locate(lon.mean(), lat.mean()) == pytest.approx((0, 0), abs=0.5)


def test_a_rotated_lattice_is_its_geotiff(tmp_path):
    transform = north_up() @ Affine.rotation(25)
    path = table(tmp_path / "a.xyz", "", "{x:.4f} {y:.4f} {z}", *map_of(HEIGHTS.shape, transform))
    found, expected = read(path, crs=UTM), read(write(tmp_path / "a.tif", HEIGHTS, transform, UTM))
    assert np.isfinite(found).sum() == pytest.approx(HEIGHTS.size, abs=4)
    assert np.nanmean(found) == pytest.approx(np.nanmean(expected), abs=3)
    assert np.nanmean(np.diff(found, axis=0)) == pytest.approx(np.nanmean(np.diff(expected, axis=0)), rel=0.1)
    assert np.nanmean(np.diff(found, axis=1)) == pytest.approx(np.nanmean(np.diff(expected, axis=1)), rel=0.1)


def test_headings_give_units_and_depths(tmp_path):
    raster = open_raster(table(tmp_path / "a.txt", "x (ft) y (ft) depth (ft)\n", "{x} {y} {z}"))
    np.testing.assert_allclose(heights_of(raster), -0.3048 * HEIGHTS, rtol=1e-6)
    assert raster.cell_size == pytest.approx((30 * 0.3048, 20 * 0.3048))


@pytest.mark.parametrize(
    ("heading", "row", "message"),
    [
        ("x,y,a,b\n", "{x},{y},{z},{z}", "--columns"),
        ("id,x,y\n", "{i},{x},{y}", "none of them"),
        ("", lambda i, x, y, z: f"{i // 12} {i % 12} {x} {y} {z}", "--columns"),
        ("x,y,z\n", "{x},{y},about {z}", "Line 2 .* 'about"),
        ("x,y,z\n", "{x},{y},{z:,.1f}", "more values"),
        ("x,y,z\n", "{x},{y},{z}\n{x},{y},{i}", "more than one height"),
        ("x;y;z\n", lambda i, x, y, z: f"{i // 12};{i % 12};1,{i:03}", "decimals or thousands"),
        ("x;y;z\n", lambda i, x, y, z: f"{i // 12};{i % 12};1.{i:03}", "decimals or thousands"),
        ("x,y,z\n0,0,0\n", "{x},{y},{z}", "scattered|far from"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_named(tmp_path, heading, row, message):
    with pytest.raises(InputError, match=message):
        open_raster(table(tmp_path / "a.csv", heading, row))


@pytest.mark.parametrize("decimals", [0, 1, 3])
@pytest.mark.parametrize("count", [4, 50, 2000])
def test_scattered_points_are_called_so(tmp_path, count, decimals):
    np.savetxt(tmp_path / "a.xyz", np.random.default_rng(0).uniform(0, 300, (count, 3)), f"%.{decimals}f")
    with pytest.raises(InputError, match="scattered points"):
        open_raster(tmp_path / "a.xyz")


def test_a_point_cloud_is_called_so(tmp_path):
    (tmp_path / "a.laz").write_bytes(b"LASF" + bytes(400))
    for source in (tmp_path / "a.laz", tmp_path):
        with pytest.raises(InputError, match="LAS point cloud"):
            open_raster(source)


@pytest.mark.parametrize(("separator", "mark"), [(";", "."), ("\t", ",")])
@pytest.mark.parametrize("rows", [4, 400])
def test_thousands_that_only_the_heights_group_are_not_decimals(tmp_path, separator, mark, rows):
    heights = np.full((rows, 2), 990.0)
    heights[-1] = 1005, 1010
    x, y = map_of(heights.shape, north_up())

    def row(i, x, y, z):
        return separator.join([f"{x:.0f}", f"{y:.0f}", f"{z:,.0f}".replace(",", mark)])

    with pytest.raises(InputError, match="decimals or thousands"):
        read(table(tmp_path / "a.csv", separator.join("xyz") + "\n", row, x, y, heights))


@pytest.mark.parametrize(
    ("heading", "unit_m"),
    [
        ("latitude,longitude,z\ndegrees_north,degrees_east,ft\n", 0.3048),
        ("lat,lon,ElevFt\n", 0.3048),
        ("lat,lon,height (fathoms)\n", 1.8288),
        ("", 1),
    ],
)
def test_latitude_may_come_first_and_units_are_found(tmp_path, heading, unit_m):
    lon, lat = map_of(HEIGHTS.shape, Affine(0.001, 0, -110, 0, -0.001, 45))
    raster = open_raster(table(tmp_path / "a.csv", heading, "{y:.4f},{x:.4f},{z}", lon, lat))
    np.testing.assert_allclose(heights_of(raster), unit_m * HEIGHTS, rtol=1e-6)
    assert raster.cell_size == pytest.approx((78.8, 111.1), abs=0.1)


def test_degrees_with_three_decimals_are_not_thousands(tmp_path):
    lon, lat = np.meshgrid(7 + np.arange(12) / 1000, 46 - np.arange(9) / 1000)
    file = table(tmp_path / "a.csv", "lon;lat;z\n", "{x:.3f};{y:.3f};{z:.0f}", lon, lat)
    np.testing.assert_allclose(read(file), HEIGHTS, atol=0.5)
