"""The built-in materials, generated once and cached."""

from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

from hexterra.errors import check_choice
from hexterra.files.cache import cached_arrays
from hexterra.materials.material import Material, Tiling
from hexterra.materials.procedural import CACHE_FORMAT

# Mean albedo, relief and rotation. The generator of "rock" is `procedural.rock.rock`, and so on.
_RECIPES = {
    "grass": (0.10, 0.55, 1.0),
    "rock": (0.17, 1.0, 1.0),
    "scree": (0.17, 0.9, 1.0),
    "snow": (0.82, 0.36, 0.1),
    "soil": (0.12, 0.0, 1.0),
    "sand": (0.35, 0.0, 0.04),
}
BUILTIN_NAMES = tuple(_RECIPES)


def builtin_material(name: str) -> Material:
    """The one instance of a built-in material in this process."""
    return _load(check_choice("Built-in material", name, BUILTIN_NAMES))


@cache
def _load(name: str) -> Material:
    mean_albedo, relief, rotation = _RECIPES[name]

    def generate() -> dict[str, np.ndarray]:
        make_surface = getattr(import_module(f"hexterra.materials.procedural.{name}"), name)
        return make_surface(np.random.default_rng(1)).maps(mean_albedo)

    maps: dict[str, Any] = cached_arrays(f"materials/{name}-{CACHE_FORMAT:08}", generate)
    return Material(**maps, tiling=Tiling(rotation), relief=relief, name=name)
