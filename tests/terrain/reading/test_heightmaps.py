"""Pictures, RAW and EXR: files with no scale."""

import re
import struct
import sys

import numpy as np
import pytest
from elevation_files import heights_of, hills, read, write, write_utm
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from hexterra.errors import HexterraError, InputError
from hexterra.terrain.reading import open_raster
from hexterra.terrain.terrain import Terrain

LEVELS_16 = np.uint16(np.round(65535 * hills(65, 65)))
LEVELS_8 = np.uint8(np.round(255 * hills(65, 65)))


def save(path, pixels, mode=None, **options):
    image = Image.fromarray(np.asarray(pixels))
    path.parent.mkdir(parents=True, exist_ok=True)
    (image.convert(mode) if mode else image).save(path, **options)
    return path


def packed(heights_m, encoding):
    number = np.round((heights_m + 10_000) * 10 if encoding == "terrain-rgb" else (heights_m + 32768) * 256)
    return np.uint8(np.dstack([number // 65536, number // 256 % 256, number % 256]))


def test_every_16_bit_level_survives(tmp_path):
    ramp = np.arange(65536, dtype="uint16").reshape(256, 256)
    np.testing.assert_array_equal(read(save(tmp_path / "a.png", ramp), height_range=(0, 65535)), ramp)


@pytest.mark.parametrize("widen", [lambda levels: levels, lambda levels: levels * np.uint16(257)])
@pytest.mark.parametrize("posts_per_level", [1, 3.3, 8])
def test_an_8_bit_ramp_is_straight_whatever_its_gamma(tmp_path, posts_per_level, widen):
    ramp = np.linspace(0, 1, round(255 * posts_per_level) + 1)
    gamma = PngInfo()
    gamma.add(b"gAMA", struct.pack(">I", 45455))
    path = save(tmp_path / "a.png", widen(np.uint8(np.round(255 * np.tile(ramp, (9, 1))))), pnginfo=gamma)
    heights = read(path, height_range=(100, 355))

    np.testing.assert_allclose(heights[4], 100 + 255 * ramp, atol=0.2)
    np.testing.assert_allclose(np.diff(heights[4]) * posts_per_level, 1, atol=0.25)
    np.testing.assert_allclose(heights[4, [0, -1]], (100, 355), atol=1e-3)


@pytest.mark.parametrize(("relief", "most_error"), [(255, 0.45), (60, 0.25), (15, 0.25)])
def test_8_bit_hills_get_their_slopes_back(tmp_path, relief, most_error):
    rows, columns = np.mgrid[:300, :300]
    true = relief * (
        0.5 + 0.3 * np.sin(rows / 37) * np.cos(columns / 45) + 0.2 * np.sin((rows + columns) / 61)
    )
    heights = read(save(tmp_path / "a.png", np.uint8(np.round(true))), height_range=(0, 255))
    before, after = (np.hypot(*np.gradient(found - true)).mean() for found in (np.round(true), heights))
    assert after < most_error * before


def test_smoothing_keeps_cliffs_and_holes_and_does_not_depend_on_the_strips(tmp_path):
    levels = np.uint8(100 * hills(150, 600))
    levels[:, 300:] += 100
    alpha = np.full_like(levels, 255)
    alpha[50:60, 50:60] = 0
    path = save(tmp_path / "a.png", np.dstack([levels, alpha]))
    heights = read(path, height_range=(0, 255))

    np.testing.assert_allclose(heights, np.where(alpha, levels, np.nan), atol=1)
    np.testing.assert_array_equal(heights_of(open_raster(path, height_range=(0, 255)), strip=7), heights)


@pytest.mark.parametrize(
    ("name", "mode"),
    [("a.png", "RGB"), ("a.png", "RGBA"), ("a.png", "P"), ("a.bmp", "L"), ("a.tif", "RGB"), ("a.jpg", "RGB")],
)
def test_grey_is_grey_however_it_is_saved(tmp_path, name, mode):
    levels = read(
        save(tmp_path / name, LEVELS_8, mode, **{"quality": 95} if name == "a.jpg" else {}),
        height_range=(0, 255),
    )
    np.testing.assert_allclose(levels, LEVELS_8, atol=4 if name == "a.jpg" else 1)


def test_heights_in_the_red_channel_alone(tmp_path):
    path = save(tmp_path / "a.png", np.dstack([LEVELS_8, 0 * LEVELS_8, 0 * LEVELS_8]))
    np.testing.assert_allclose(read(path, height_range=(0, 255)), LEVELS_8, atol=1)


@pytest.mark.parametrize("options", [{}, {"cell_size": 2}, {"height_range": (500, 3000)}])
@pytest.mark.parametrize("share_of_white", [1, 0.05])
def test_the_assumed_scale_has_mountain_slopes_and_the_notes_reproduce_it(tmp_path, options, share_of_white):
    path = save(tmp_path / "a.png", np.uint16(65535 * share_of_white * hills(300, 300)))
    raster = open_raster(path, **options)
    heights = heights_of(raster)

    assert np.hypot(*np.gradient(heights, raster.cell_size[0])).mean() == pytest.approx(0.5, rel=0.05)
    notes = " ".join(raster.notes)
    cell_m = options.get("cell_size") or float(re.search(r"be (\S+) m apart", notes)[1])
    height_range = options.get("height_range") or (0, float(re.search(r"white as (\S+) m", notes)[1]))
    again = open_raster(path, cell_size=cell_m, height_range=height_range)
    assert (again.cell_size, again.notes) == (raster.cell_size, ())
    np.testing.assert_array_equal(heights_of(again), heights)


def test_a_flat_picture_opens(tmp_path):
    assert np.ptp(read(save(tmp_path / "a.png", np.full((3, 3), 7, "uint8")))) == 0


def test_floats_are_levels_from_0_to_1_and_metres_otherwise(tmp_path):
    unit = np.float32(0.5 * hills())
    np.testing.assert_allclose(read(write(tmp_path / "a.tif", unit), height_range=(0, 100)), 100 * unit)
    np.testing.assert_array_equal(read(write(tmp_path / "b.tif", 900 * unit)), 900 * unit)


def test_z_unit_is_the_metres_in_a_level(tmp_path):
    np.testing.assert_allclose(
        read(save(tmp_path / "a.png", LEVELS_16), z_unit="dm"), LEVELS_16 / 10, rtol=1e-6
    )


@pytest.mark.parametrize(("colour", "encoding"), [((1, 134, 160), "terrain-rgb"), ((128, 0, 0), "terrarium")])
def test_sea_level_in_each_encoding(tmp_path, colour, encoding):
    path = save(tmp_path / "a.png", np.full((2, 2, 3), colour, "uint8"))
    assert (read(path) == 0).all()
    assert (read(path, encoding=encoding) == 0).all()


def test_colours_are_decoded_before_they_are_filtered(tmp_path):
    terrain = Terrain.open(
        save(tmp_path / "a.png", np.uint8([[(1, 134, 255), (1, 135, 0)]] * 2)), cell_size=2
    )
    between = terrain.height_at(np.linspace(-1, 1, 21), 0)
    assert (between.min(), between.max()) == pytest.approx((9.5, 9.6), abs=1e-5)


@pytest.mark.parametrize("encoding", ["terrain-rgb", "terrarium"])
@pytest.mark.parametrize(("low_m", "relief_m"), [(-400, 9000), (300, 2000), (3, 15), (10, 200)])
def test_each_encoding_is_recognised(tmp_path, encoding, low_m, relief_m):
    heights = low_m + relief_m * hills(64, 64)
    np.testing.assert_allclose(read(save(tmp_path / "a.png", packed(heights, encoding))), heights, atol=0.051)


def test_a_sea_floor_is_guessed_only_in_terrarium(tmp_path):
    heights = -9000 + 10_000 * hills(64, 64)
    np.testing.assert_allclose(
        read(save(tmp_path / "a.png", packed(heights, "terrarium"))), heights, atol=0.01
    )
    path = save(tmp_path / "b.png", packed(heights, "terrain-rgb"))
    np.testing.assert_allclose(read(path, encoding="terrain-rgb"), heights, atol=0.051)


@pytest.mark.parametrize(
    ("base", "step", "low_m", "high_m"),
    [
        (0, 0.01, 40, 600),
        (0, 0.01, 700, 1500),
        (0, 0.01, -20, 300),
        (0, 0.1, 0, 3000),
        (-1000, 0.01, 900, 4000),
    ],
)
@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_another_packing_is_read_with_its_base_and_step_and_never_without(
    tmp_path, name, base, step, low_m, high_m
):
    heights = low_m + (high_m - low_m) * hills(64, 64)
    number = np.round((heights - base) / step) % 2**24
    path = save(tmp_path / name, np.uint8(np.dstack([number // 65536, number // 256 % 256, number % 256])))
    np.testing.assert_allclose(read(path, rgb_base=base, rgb_step=step), heights, atol=0.51 * step + 1e-3)
    with pytest.raises(InputError, match=r"--rgb-base and .*--rgb-step"):
        open_raster(path)
    with pytest.raises(InputError, match="would run from"):
        open_raster(path, encoding="terrarium")


def test_flip_puts_row_0_in_the_south(tmp_path):
    LEVELS_16.tofile(tmp_path / "a.raw")
    for path in (tmp_path / "a.raw", save(tmp_path / "a.png", LEVELS_16)):
        np.testing.assert_array_equal(heights_of(open_raster(path, flip=True, z_unit=1), 7), LEVELS_16[::-1])
    with pytest.raises(InputError, match="--flip"):
        open_raster(write_utm(tmp_path / "a.tif", LEVELS_16), flip=True)


def test_web_tiles_are_placed_by_their_paths(tmp_path):
    heights = 1000 * hills(32, 64)
    for column, part in ((2048, heights[:, :32]), (2049, heights[:, 32:])):
        save(tmp_path / f"12/{column}/2047.png", packed(part, "terrarium"))
    raster = open_raster(tmp_path)
    np.testing.assert_allclose(heights_of(raster), heights, atol=0.01)
    assert raster.cell_size[0] == pytest.approx(40_075_017 / 4096 / 32)
    assert raster.georeference.lon_lat(0, 0) == pytest.approx((360 / 4096, 180 / 4096), rel=1e-4)


@pytest.mark.parametrize("tint", [(1.0, 0.8, 0.5), (0.0, 0.5, 1.0)])
def test_a_colour_picture_is_not_silently_grey(tmp_path, tint):
    # Their reds would pass for Terrarium and for Terrain-RGB.
    brightness = np.random.default_rng(1).uniform(100, 150, (32, 32, 1))
    path = save(tmp_path / "a.png", np.uint8(brightness * tint))
    with pytest.raises(InputError, match=r"a\.png is a colour picture, such as a photograph"):
        open_raster(path)
    levels = read(path, encoding="grey", height_range=(0, 255))
    np.testing.assert_allclose(levels, np.uint8(brightness * tint).mean(axis=2), atol=1.001)


@pytest.mark.parametrize(
    ("dtype", "order"), [("<u2", "little"), (">u2", "big"), ("<u2", None), (">u2", None)]
)
def test_raw_in_either_byte_order(tmp_path, dtype, order):
    LEVELS_16.astype(dtype).tofile(tmp_path / "a.raw")
    np.testing.assert_array_equal(read(tmp_path / "a.raw", byte_order=order, z_unit=1), LEVELS_16)


@pytest.mark.parametrize(
    ("name", "values", "options"),
    [
        ("a.r16", LEVELS_16[:20], {"shape": (20, 65)}),
        ("a.raw", LEVELS_8, {}),
        ("a.raw", LEVELS_8[:64, :64], {"encoding": "uint8"}),
        ("a.raw", np.uint8(255 * hills(512, 512)), {}),
        ("a.raw", np.uint8(60 + 10 * hills(64, 64)), {}),
        ("a.raw", np.float32(hills(512, 512)), {}),
        ("a.raw", np.float32(np.round(900 * hills(64, 64))), {}),
        ("a.raw", (900 * hills(64, 64) - 300).astype(">f4"), {}),
        ("a.r32", np.float32(900 * hills(30, 30)), {}),
        ("a.raw", (900 * hills(20, 30)).astype(">f4"), {"shape": (20, 30)}),
        ("a.raw", np.int16(900 * hills(30, 30) - 400), {}),
        ("a.bin", np.int16(-900 * hills(30, 30)), {"encoding": "int16"}),
    ],
)
def test_raw_of_other_shapes_and_types(tmp_path, name, values, options):
    values.tofile(tmp_path / name)
    np.testing.assert_array_equal(read(tmp_path / name, z_unit="m", **options), values)


@pytest.mark.parametrize("options", [{}, {"shape": (65, 65)}])
def test_raw_one_byte_short(tmp_path, options):
    (tmp_path / "a.raw").write_bytes(LEVELS_16.tobytes()[:-1])
    with pytest.raises(InputError, match=r"has 8,449 bytes.* 8,450"):
        open_raster(tmp_path / "a.raw", **options)


def test_raw_that_could_be_bytes_or_an_oblong_is_not_guessed(tmp_path):
    LEVELS_16[:32, :64].tofile(tmp_path / "a.raw")
    with pytest.raises(InputError, match="--shape"):
        open_raster(tmp_path / "a.raw")


@pytest.mark.parametrize(("channels", "dtype"), [("Y", "float32"), ("RGBA", "float32"), ("R", "float16")])
def test_exr(tmp_path, channels, dtype):
    openexr = pytest.importorskip("OpenEXR")
    heights = (300 * hills()).astype(dtype)
    openexr.File({}, dict.fromkeys(channels, heights)).write(str(tmp_path / "a.exr"))
    np.testing.assert_array_equal(read(tmp_path / "a.exr"), heights)


def test_exr_without_its_library_names_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "OpenEXR", None)
    (tmp_path / "a.exr").write_bytes(b"v/1\x01")
    with pytest.raises(HexterraError, match=r"\.\[exr\]"):
        open_raster(tmp_path / "a.exr")
