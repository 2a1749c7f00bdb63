"""Operations on one map: an image that wraps round at its edges, with row 0 at the top."""

import math

import numpy as np
from PIL import Image

MAX_SIDE = 32768  # Texels.
NORMAL_CONVENTIONS = ("opengl", "directx")  # Green up, and green down.

# A height map carries no scale, so black to white is taken as this fraction of the image's width.
HEIGHT_SPAN = 0.02


def quantize(values: np.ndarray) -> np.ndarray:
    """Floats from 0 to 1 as uint8."""
    return (np.clip(values, 0.0, 1.0) * 255.0 + 0.5).astype(np.uint8)


def frozen(texels: np.ndarray) -> np.ndarray:
    """An immutable uint8 array, backed by `bytes`, so that materials can share it without a copy."""
    if isinstance(texels.base, bytes) and texels.flags.c_contiguous:
        return texels
    return np.ndarray(texels.shape, np.uint8, texels.tobytes())


def resize(texels: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Bring a map to (rows, columns), filtering across its edges so that it still tiles."""
    rows, columns = texels.shape[:2]
    if (rows, columns) == shape:
        return texels
    pad = math.ceil(2 * max(1.0, rows / shape[0], columns / shape[1]))  # The bicubic filter's radius.
    padded = np.pad(texels, [(pad, pad), (pad, pad), (0, 0)][: texels.ndim], mode="wrap")
    box = (pad, pad, pad + columns, pad + rows)
    return np.asarray(Image.fromarray(padded).resize(shape[::-1], Image.Resampling.BICUBIC, box))


def shrunk(texels: np.ndarray, longest: int) -> np.ndarray:
    """A map in the same proportions, with at most `longest` texels a side."""
    rows, columns = texels.shape[:2]
    share = min(longest / max(rows, columns), 1)
    return resize(texels, (max(round(rows * share), 1), max(round(columns * share), 1)))


def slopes(height: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rise per texel to the right and up the image, by central differences."""
    right = np.roll(height, -1, axis=1) - np.roll(height, 1, axis=1)
    up = np.roll(height, 1, axis=0) - np.roll(height, -1, axis=0)
    return right / 2, up / 2


def normals_from_height(height: np.ndarray, span: float = HEIGHT_SPAN) -> np.ndarray:
    """A uint8 normal map, green up, of heights whose unit (255 in uint8) is `span` of the image's width."""
    rows, columns = height.shape
    scale = np.float32(span * columns / (255 if height.dtype == np.uint8 else 1))
    normals = np.empty((rows, columns, 3), np.uint8)
    for top in range(0, rows, 64):  # In strips, to bound the memory of the float arrays.
        band = height[np.arange(top - 1, min(top + 64, rows) + 1) % rows] * scale
        right, up = (slope[1:-1] for slope in slopes(band))
        half_z = 0.5 / np.sqrt(1.0 + right * right + up * up)
        normals[top : top + 64] = quantize(0.5 + np.dstack([-right * half_z, -up * half_z, half_z]))
    return normals


def flip_green(normal: np.ndarray) -> np.ndarray:
    """A normal map in the other convention."""
    flipped = normal.copy()
    flipped[..., 1] ^= 255
    return flipped


def is_green_down(normal: np.ndarray) -> bool:
    """Whether a normal map is clearly DirectX.

    A height field's gradient has no curl. So if green is up, the change of red up the image correlates with
    the change of green across it; if green is down, the correlation is negative.
    """
    top, left = (max(0, side // 2 - 512) for side in normal.shape[:2])
    middle = normal[top : top + 1024, left : left + 1024].astype(np.float32)
    red_up, green_right = slopes(middle[..., 0])[1], slopes(middle[..., 1])[0]
    return bool((red_up * green_right).sum() < -0.1 * np.sqrt((red_up**2).sum() * (green_right**2).sum()))
