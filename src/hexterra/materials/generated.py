"""Maps that are generated, or read from the cache, only when something first reads their texels."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib import import_module

import numpy as np

from hexterra.files.cache import cached_arrays
from hexterra.files.memory import map_in_threads
from hexterra.materials.maps import frozen
from hexterra.materials.procedural import CACHE_FORMAT


@dataclass(frozen=True, slots=True)
class GeneratedMaps:
    """A recipe for a material's maps, with all that a distant view needs to know of them.

    Attributes:
        generator: "rock" stands for the function `procedural.rock.rock`, which returns a `Surface`.
        albedo: The mean luminance that the colour is scaled to.
        means: What `packing.means` gives for the maps. A test holds the two together, and prints these.
        has_roughness: Whether there is a roughness map, besides those of colour, normal and height.
    """

    generator: str
    albedo: float
    means: tuple[float, float, float, float, float, float]
    has_roughness: bool = False

    def load(self) -> dict[str, np.ndarray]:
        """The read-only maps by kind. Equal recipes share them."""
        return _load(self.generator, self.albedo)


def load_together(recipes: Iterable[GeneratedMaps]) -> None:
    """Load several at once."""
    map_in_threads(GeneratedMaps.load, dict.fromkeys(recipes))


@cache
def _load(generator: str, albedo: float) -> dict[str, np.ndarray]:
    def generate() -> dict[str, np.ndarray]:
        make_surface = getattr(import_module(f"hexterra.materials.procedural.{generator}"), generator)
        return make_surface(np.random.default_rng(1)).maps(albedo)

    maps = cached_arrays(f"materials/{generator}-{albedo:g}-{CACHE_FORMAT:08}", generate)
    return {kind: frozen(texels) for kind, texels in maps.items()}
