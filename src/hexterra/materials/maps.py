"""Operations on one map: an image that wraps round at its edges, with row 0 at the top."""

import math

import numpy as np
from PIL import Image

MAX_SIDE = 16384  # Texels. The largest download of ambientCG and Poly Haven.

# A height map carries no scale, so black to white is taken as this share of the image's width.
HEIGHT_SPAN = 0.03


def quantize(values: np.ndarray) -> np.ndarray:
    """Floats from 0 to 1 as uint8."""
    return (np.clip(values, 0.0, 1.0) * 255.0 + 0.5).astype(np.uint8)


def resize(texels: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Enlarge a map to (rows, columns), filtering across its edges so that it still tiles."""
    rows, columns = texels.shape[:2]
    if (rows, columns) == shape:
        return texels
    pad = math.ceil(2 * max(1.0, rows / shape[0], columns / shape[1]))  # The cubic's reach.
    padded = np.pad(texels, [(pad, pad), (pad, pad), (0, 0)][: texels.ndim], mode="wrap")
    box = (pad, pad, pad + columns, pad + rows)
    return np.asarray(Image.fromarray(padded).resize(shape[::-1], Image.Resampling.BICUBIC, box))


def slopes(height: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rise per texel to the right and up the image, by central differences."""
    right = np.roll(height, -1, axis=1) - np.roll(height, 1, axis=1)
    up = np.roll(height, 1, axis=0) - np.roll(height, -1, axis=0)
    return right / 2, up / 2


def normals_from_height(height: np.ndarray, span: float = HEIGHT_SPAN) -> np.ndarray:
    """A uint8 normal map, green up, of float heights whose unit is `span` of the image's width."""
    right, up = slopes(height * np.float32(span * height.shape[1]))
    half_z = 0.5 / np.sqrt(1.0 + right * right + up * up)
    return np.dstack([quantize(0.5 + part) for part in (-right * half_z, -up * half_z, half_z)])
