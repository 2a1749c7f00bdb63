import io

import numpy as np
import pytest
from PIL import Image

from hexterra.files.png import PngWriter, png_bytes


@pytest.mark.parametrize("shape", [(1, 1), (1, 1, 3), (7, 1, 3), (33, 50), (5, 9, 4), (200, 301, 3)])
def test_pillow_reads_back_the_pixels(shape):
    pixels = np.random.default_rng(0).integers(0, 256, shape, np.uint8)[::-1]
    Image.open(io.BytesIO(png_bytes(pixels))).verify()  # The chunks' checksums.
    np.testing.assert_array_equal(Image.open(io.BytesIO(png_bytes(pixels))), pixels)


def test_16_bits_are_written_in_strips():
    levels = np.random.default_rng(0).integers(0, 2**16, (300, 257), np.uint16)
    writer = PngWriter(file := io.BytesIO(), len(levels))
    for strip in np.split(levels, [1, 2, 290]):
        writer.write(strip)
    np.testing.assert_array_equal(Image.open(file), levels)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_rows_that_repeat_take_almost_no_room_and_are_read_back(dtype):
    rows = np.random.default_rng(0).integers(0, np.iinfo(dtype).max, (3, 40_000), dtype)
    levels = rows.repeat(20, axis=0)
    writer = PngWriter(file := io.BytesIO(), len(levels))
    for strip in np.split(levels, [30]):
        writer.write(strip)
    np.testing.assert_array_equal(Image.open(file), levels)
    assert len(file.getvalue()) < 5 * rows[0].nbytes
