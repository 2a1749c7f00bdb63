"""A small map of ripples and noise, as shaders/materials/noise.glsl reads it."""

import numpy as np

from hexterra.gpu.blocks import Block, Define, MapSampler
from hexterra.materials.packing import linear_levels
from hexterra.rendering.materials.mipmaps import MapLayout

_SIDE = 256
_ATLAS_SIZE = MapLayout.of([(_SIDE, _SIDE)], atlas=True).atlas_size


class NoiseBlock(Block):
    NOISE_SIDE: Define = _SIDE
    NOISE_ATLAS_WIDTH: Define = _ATLAS_SIZE[0]
    NOISE_ATLAS_HEIGHT: Define = _ATLAS_SIZE[1]
    noise_map: MapSampler


def noise_block(atlas: bool) -> NoiseBlock:
    """The map is the same for every scene."""
    layout = MapLayout.of([(_SIDE, _SIDE)], atlas=atlas)
    return NoiseBlock(noise_map=layout.texture(lambda: [linear_levels(_texels())]))


def _texels() -> np.ndarray:
    """The ripples' slope east and north, and two noises, to four standard deviations either way."""
    north, east = np.fft.fftfreq(_SIDE, 1 / _SIDE)[:, None], np.fft.rfftfreq(_SIDE, 1 / _SIDE)
    frequency = np.hypot(east, north) + 1e-9
    white = np.fft.rfft2(np.random.default_rng(5).normal(size=(3, _SIDE, _SIDE)))
    # The ripples and the first noise share their phases, so the slope also shades the edges of stands.
    # Wind drives crests of a like size along one bearing.
    downwind = 0.25 + ((0.5 * east + 0.87 * north) / frequency) ** 2
    heights = white[1] * downwind * frequency**-2.1 * np.exp(-((6 / frequency) ** 2) - (frequency / 55) ** 2)
    slopes = np.fft.irfft2([1j * east * heights, -1j * north * heights])
    noises = np.fft.irfft2(
        white[1:] * frequency**-1.5 * np.exp(-((5 / frequency) ** 2) - (frequency / 70) ** 2)
    )
    fields = np.concatenate([slopes / slopes.std(), noises / noises.std()])
    return np.clip(np.rint(128 + 32 * fields), 0, 255).astype(np.uint8).transpose(1, 2, 0)
