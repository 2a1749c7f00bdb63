"""A small map of ripples and noise, as shaders/ripples.glsl reads it."""

from functools import cache
from typing import Any

import numpy as np

from hexterra.materials.packing import linear_levels
from hexterra.rendering.map_atlas import build_atlas, lay_out

_SIDE = 256


@cache
def ripple_uniforms() -> dict[str, Any]:
    """It holds the ripples' slope east and north, and two noises, to four deviations either way."""
    north, east = np.fft.fftfreq(_SIDE, 1 / _SIDE)[:, None], np.fft.rfftfreq(_SIDE, 1 / _SIDE)
    waves = np.hypot(east, north) + 1e-9
    white = np.fft.rfft2(np.random.default_rng(5).normal(size=(3, _SIDE, _SIDE)))
    # Wind drives crests of a like size along one bearing.
    downwind = 0.25 + ((0.5 * east + 0.87 * north) / waves) ** 2
    heights = white[0] * downwind * waves**-2.1 * np.exp(-((6 / waves) ** 2) - (waves / 55) ** 2)
    noises = white[1:] * waves**-1.5 * np.exp(-((5 / waves) ** 2) - (waves / 70) ** 2)
    slopes = np.fft.irfft2([1j * east * heights, -1j * north * heights])
    fields = np.concatenate([slopes / slopes.std(), (values := np.fft.irfft2(noises)) / values.std()])
    texels = np.clip(np.rint(128 + 32 * fields), 0, 255).astype(np.uint8).transpose(1, 2, 0)
    slots, size = lay_out([(_SIDE, _SIDE)])
    return {
        "ripple_atlas": build_atlas(size, slots, [linear_levels(np.ascontiguousarray(texels))]),
        "ripple_texel": 1 / np.array(size),
    }
