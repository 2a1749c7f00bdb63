"""Damaged files, absurd headers and senseless options."""

import struct
import tracemalloc
import zipfile
import zlib

import numpy as np
import pytest
import rasterio
import rasterio.shutil
from elevation_files import UTM, hills, north_up, read, write, write_utm, write_vrt

from hexterra.errors import InputError
from hexterra.terrain.reading import open_raster
from hexterra.terrain.terrain import Terrain

NOISE = np.random.default_rng(0).integers(0, 255, (200, 200))


def assert_refused(path, message=""):
    with pytest.raises(InputError, match=message) as refusal:
        read(path)
    assert path.name in str(refusal.value)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("kept", [0.001, 0.5, 0.9])
@pytest.mark.parametrize(
    ("name", "driver", "dtype", "options"),
    [
        ("a.tif", "GTiff", "float32", {}),
        ("a.tif", "COG", "int16", {"blocksize": 128}),
        ("a.png", "PNG", "uint8", {}),
        ("a.png", "PNG", "uint16", {}),
        ("a.jpg", "JPEG", "uint8", {}),
        ("a.asc", "AAIGrid", "int16", {}),
        ("a.nc", "netCDF", "int16", {}),
        ("a.dat", "ENVI", "int16", {}),
        ("a.bil", "EHdr", "int16", {}),
        ("a.bt", "BT", "int16", {}),
    ],
)
def test_a_file_that_was_cut_short(tmp_path, name, driver, dtype, options, kept):
    path = tmp_path / name
    rasterio.shutil.copy(
        write_utm(tmp_path / "whole.tif", NOISE.astype(dtype)), path, driver=driver, **options
    )
    assert read(path).shape == NOISE.shape
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    assert_refused(path, "damaged")


def test_a_zip_and_an_exr_that_were_cut_short(tmp_path):
    openexr = pytest.importorskip("OpenEXR")
    openexr.File({}, {"Y": np.float32(NOISE)}).write(str(tmp_path / "a.exr"))
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(write_utm(tmp_path / "a.tif", np.int16(NOISE)), "a.tif")
    for path in (tmp_path / "a.exr", tmp_path / "a.zip"):
        path.write_bytes(path.read_bytes()[:-5000])
        assert_refused(path, "damaged")


def test_a_spoilt_block(tmp_path):
    path = write_utm(tmp_path / "a.tif", np.int16(NOISE), compress="deflate")
    data = bytearray(path.read_bytes())
    with rasterio.open(path) as file:
        start = int(file.get_tag_item("BLOCK_OFFSET_0_4", "TIFF", 1))
    data[start : start + 100] = bytes(100)
    path.write_bytes(data)
    assert_refused(path, "damaged")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tif", b"", "is empty"),
        ("a.tif", b"<html>Please log in</html>", "no raster format"),
        ("everest.hgt", bytes(5000), "N27E086"),
        (
            "a.asc",
            b"ncols 2000000\nnrows 2000000\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2 3\n",
            "limit|damaged",
        ),
        ("a.asc", b"ncols 60000\nnrows 60000\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2 3\n", "damaged"),
        ("a.asc", b"ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 0\n1 2\n3 4\n", "no size"),
        ("a.asc", b"ncols 1\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\n1\n", "2 × 2"),
    ],
)
def test_what_is_not_elevation(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    assert_refused(tmp_path / name, message)


ASCII_GRID = (
    "ncols 3\nnrows 2\nxllcorner 100\nyllcorner 500\ncellsize 2.5\nNODATA_value -9999\n1.5 2 3\n4 -9999 6e1\n"
)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (" 2 ", " two ", "'two'"),
        (" 2 ", " ", "it has 5"),
        ("ncols 3", "ncols 2", "it has 6"),
    ],
)
def test_an_ascii_grid_with_a_word_or_the_wrong_count(tmp_path, old, new, message):
    (tmp_path / "a.asc").write_text(ASCII_GRID.replace(old, new))
    assert_refused(tmp_path / "a.asc", message)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        (".", ","),
        (" ", "\t"),
        ("3\n4", "3 4"),
        ("\n", "\r"),
        ("ncols", "\ufeffNCOLS"),
        ("-9999", "NaN"),
        *[("4 -9999", f"4 {word}") for word in ("-nan", "nan(ind)", "-1.#IND", "1.#QNAN", "NA", "*", "null")],
    ],
)
def test_an_ascii_grid_as_people_save_it_is_not_refused(tmp_path, old, new):
    (tmp_path / "a.asc").write_bytes(ASCII_GRID.replace(old, new).encode())
    np.testing.assert_array_equal(read(tmp_path / "a.asc"), [[1.5, 2, 3], [4, np.nan, 60]])


def test_a_grass_ascii_grid(tmp_path):
    (tmp_path / "a.txt").write_text(
        "north: 40\nsouth: 0\neast: 30\nwest: 0\nrows: 2\ncols: 3\n1 2 3\n4 * 6\n"
    )
    np.testing.assert_array_equal(read(tmp_path / "a.txt"), [[1, 2, 3], [4, np.nan, 6]])
    assert open_raster(tmp_path / "a.txt").cell_size == (10, 20)


@pytest.mark.parametrize("lacking_bytes", [8, 600])
@pytest.mark.parametrize("side", [12, 700])
@pytest.mark.parametrize("form", ["NC", "NC2", "NC4"])
def test_a_netcdf_file_that_lacks_only_its_end(tmp_path, form, side, lacking_bytes):
    path = tmp_path / "a.nc"
    heights = np.float32(500 + hills(side, side))
    rasterio.shutil.copy(write_utm(tmp_path / "a.tif", heights), path, driver="netCDF", format=form)
    np.testing.assert_array_equal(read(path), heights)
    path.write_bytes(path.read_bytes()[:-lacking_bytes])
    assert_refused(path, "cut short")


@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.parametrize(
    ("name", "driver"),
    [("b.tif", "GTiff"), ("b.nc", "netCDF"), ("b.dat", "ENVI"), ("b.asc", "AAIGrid"), ("b.png", "PNG")],
)
@pytest.mark.parametrize("kept", [None, 0, 0.97])
def test_a_vrt_whose_source_fails_is_refused_every_time(tmp_path, name, driver, kept, nested):
    whole = write_utm(tmp_path / "a.tif", np.uint16(NOISE + 500))
    rasterio.shutil.copy(whole, source := tmp_path / name, driver=driver)
    inner = write_vrt(tmp_path / "inner.vrt", name, shape=NOISE.shape).name if nested else name
    path = write_vrt(tmp_path / "both.vrt", "a.tif", inner, shape=NOISE.shape)
    np.testing.assert_array_equal(read(path), np.tile(NOISE + 500, 2))
    content = source.read_bytes()
    source.unlink() if kept is None else source.write_bytes(content[: int(kept * len(content))])
    for _ in range(2):
        with pytest.raises(InputError):
            Terrain.open(path)
    np.testing.assert_array_equal(read(path, bounds=(500_000, 0, 501_000, 1e7)), NOISE[:, :100] + 500)


def test_a_vrt_does_not_turn_a_missing_height_into_zero(tmp_path):
    write_utm(tmp_path / "a.tif", np.full((2, 3), 5, "float32"))
    write_vrt(tmp_path / "gap.vrt", "a.tif", None, shape=(2, 3))
    heights = read(write_vrt(tmp_path / "outer.vrt", "gap.vrt", None, "gap.vrt", shape=(2, 6)))
    np.testing.assert_array_equal(heights[0], np.repeat([5, np.nan, np.nan, np.nan, 5, np.nan], 3))
    (tmp_path / "b.asc").write_text(ASCII_GRID.replace("4 -9999", "4 -nan"))
    with pytest.raises(InputError, match="missing heights"):
        read(write_vrt(tmp_path / "text.vrt", "b.asc", shape=(2, 3)))


@pytest.mark.parametrize("name", ["höhe (1).tif", "a#b&c!d%20.tif", "NO SUFFIX"])
def test_an_odd_name_is_only_a_name(tmp_path, name):
    write_utm(tmp_path / "a.tif", np.int16(NOISE)).rename(tmp_path / name)
    np.testing.assert_array_equal(read(tmp_path / name), NOISE)


def test_a_missing_file_and_an_empty_folder(tmp_path):
    assert_refused(tmp_path / "a.tif", "does not exist")
    assert_refused(tmp_path, "holds no elevation file")


@pytest.mark.parametrize("side", [60_000, 900_000])
@pytest.mark.parametrize("colour_type", [0, 2])
def test_a_png_header_that_lies(tmp_path, side, colour_type):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 16, colour_type, 0, 0, 0)
    chunks = (header, b"IDAT" + zlib.compress(bytes(1000)), b"IEND")
    (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks)))
    assert_refused(tmp_path / "a.png", "damaged")


@pytest.mark.parametrize("side", [60_000, 2_000_000_000])
@pytest.mark.parametrize("compression", [1, 8])
@pytest.mark.parametrize("strip_rows", [1, 2**31])
def test_a_tiff_header_that_lies(tmp_path, side, compression, strip_rows):
    data = zlib.compress(bytes(1000))
    tags = {256: side, 257: side, 258: 16, 259: compression, 262: 1, 273: 8, 278: strip_rows, 279: len(data)}
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    start = struct.pack("<2sHI", b"II", 42, 8 + len(data))
    (tmp_path / "a.tif").write_bytes(start + data + struct.pack("<H", len(tags)) + entries + bytes(4))
    assert_refused(tmp_path / "a.tif", "damaged")


def write_sparse(path, rows, columns):
    layout = {"tiled": True, "blockxsize": 512, "blockysize": 512, "sparse_ok": True, "nodata": -32768}
    with rasterio.open(path, "w", "GTiff", columns, rows, 1, UTM, north_up(dx=1), "int16", **layout) as file:
        file.write(np.int16(1000 * hills(64, 64)), 1, window=((0, 64), (0, 64)))
    return path


@pytest.mark.parametrize("shape", [(40_000, 40_000), (64, 40_000), (40_000, 64)])
def test_a_huge_raster_is_read_by_window(tmp_path, shape):
    path = write_sparse(tmp_path / "a.tif", *shape)
    tracemalloc.start()
    raster = open_raster(path)
    strip = raster.read_rows(0, 64)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert raster.shape == shape
    np.testing.assert_array_equal(strip[:, :64], np.int16(1000 * hills(64, 64)))
    assert peak_bytes < 30e6


def test_a_raster_past_the_limit_opens_only_with_bounds(tmp_path):
    path = write_sparse(tmp_path / "a.tif", 70_000, 70_000)
    assert_refused(path, "limit is 4,294,967,296")
    assert read(path, bounds=(500_000, 4_999_990, 500_020, 5_000_000)).shape == (10, 20)


@pytest.mark.parametrize(
    "options",
    [
        *[{"cell_size": size} for size in (0, -1, np.nan, (1, 2, 3), "30")],
        *[{"height_range": span} for span in ((5, 5), (9, 1), 100, (0, np.inf))],
        *[{"z_unit": "furlong"}, {"z_unit": 0}, {"z_unit": "ft", "height_range": (0, 1)}, {"nodata": "none"}],
        *[{"encoding": "rgb"}, {"encoding": "terrarium"}, {"byte_order": "mac"}, {"shape": (2.5, 2)}],
        *[{"bounds": (0, 5, 1, 4)}, {"bounds": (1, 2)}, {"crs": "UTM"}, {"crs": 4326}, {"band": 0}],
        *[{"flip": "no"}, {"rgb_base": 0}, {"rgb_step": 0}, {"columns": "xyz"}, {"allow_network": "false"}],
    ],
    ids=str,
)
def test_a_senseless_option_is_named(tmp_path, options):
    with pytest.raises(InputError, match=next(iter(options))):
        open_raster(write(tmp_path / "a.tif", np.int16(NOISE)), **options)


def test_raw_options_do_not_turn_a_geotiffs_bytes_into_heights(tmp_path):
    with pytest.raises(InputError):
        open_raster(write_utm(tmp_path / "a.tif", np.int16(NOISE)), byte_order="big")
