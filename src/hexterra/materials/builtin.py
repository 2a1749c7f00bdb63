"""The built-in materials, generated once and cached."""

import zlib
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from hexterra.errors import check_choice
from hexterra.files.cache import cached_arrays
from hexterra.materials.material import Material
from hexterra.materials.procedural import grass, rock, sand, snow, soil

# Generator, seed, mean albedo and relief.
_RECIPES = {
    "grass": (grass.grass, 1, 0.10, 0.35),
    "rock": (rock.rock, 1, 0.17, 1.0),
    "snow": (snow.snow, 1, 0.82, 0.15),
    "soil": (soil.soil, 1, 0.12, 0.0),
    "sand": (sand.sand, 1, 0.35, 0.0),
}
BUILTIN_NAMES = tuple(_RECIPES)


def builtin_material(name: str) -> Material:
    """The one instance of a built-in material in this process."""
    return _load(check_choice("Built-in material", name, BUILTIN_NAMES))


@cache
def _load(name: str) -> Material:
    generate, seed, mean_albedo, relief = _RECIPES[name]
    maps: dict[str, Any] = cached_arrays(
        f"materials/{name}-{_source_checksum():08x}",
        lambda: generate(np.random.default_rng(seed)).maps(mean_albedo),
    )
    return Material(**maps, relief=relief, name=name)


@cache
def _source_checksum() -> int:
    """Changes with the code that makes the maps, so the cache is never stale."""
    here = Path(__file__).parent
    sources = [here / f"{module}.py" for module in ("builtin", "color", "maps", "noise")]
    return zlib.crc32(b"".join(path.read_bytes() for path in sources + sorted(here.glob("procedural/*.py"))))
