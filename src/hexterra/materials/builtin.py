"""The built-in materials."""

from functools import cache

import numpy as np

from hexterra.errors import check_choice
from hexterra.materials.color import srgb_from_linear
from hexterra.materials.maps import quantize
from hexterra.materials.material import Material
from hexterra.materials.noise import fractal_noise

_LOOKS = {
    "grass": ((0.09, 0.11, 0.035), 0.35),
    "rock": ((0.19, 0.17, 0.145), 1.0),
    "snow": ((0.80, 0.82, 0.85), 0.15),
}


@cache
def builtin_material(name: str) -> Material:
    albedo, relief = _LOOKS[check_choice("Built-in material", name, _LOOKS)]
    noise = fractal_noise(np.random.default_rng(1), 1024, 300)
    color = quantize(srgb_from_linear((1 + 0.2 * relief * noise)[..., None] * albedo))
    return Material(color, height=quantize(0.5 + 0.05 * noise), relief=relief, name=name)
