import io

import numpy as np
import pytest
from PIL import Image

from hexterra.export.png import png_bytes


@pytest.mark.parametrize("shape", [(1, 1), (1, 1, 3), (7, 1, 3), (33, 50), (200, 301, 3)])
def test_pillow_reads_back_the_pixels(shape):
    pixels = np.random.default_rng(0).integers(0, 256, shape, np.uint8)[::-1]
    Image.open(io.BytesIO(png_bytes(pixels))).verify()  # The chunks' checksums.
    np.testing.assert_array_equal(Image.open(io.BytesIO(png_bytes(pixels))), pixels)
