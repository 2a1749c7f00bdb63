"""The ground that a generator models and paints, and its conversion to maps."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hexterra.materials.color import srgb_from_linear
from hexterra.materials.maps import normals_from_height, quantize
from hexterra.materials.procedural.noise import blur

SIZE = 1024


@dataclass
class Surface:
    """Float32 images that wrap round."""

    height: np.ndarray  # (SIZE, SIZE), texels.
    albedo: np.ndarray  # (3, SIZE, SIZE), linear.
    roughness: np.ndarray | None = None

    def paint(self, cover: np.ndarray, albedo: ArrayLike, shade: np.ndarray | float = 1.0) -> None:
        """Blend in a colour, scaled by `shade`, with the opacity `cover`."""
        for channel, value in zip(self.albedo, np.asarray(albedo, np.float32), strict=True):
            channel += cover * (value * shade - channel)

    def darken_hollows(self, radius: float, strength: float) -> None:
        """Bake ambient occlusion into the albedo, from each texel's depth below its surroundings."""
        depth = np.maximum(blur(self.height, radius) - self.height, 0.0)
        self.albedo /= 1 + depth * (strength / radius)

    def maps(self, mean_albedo: float) -> dict[str, np.ndarray]:
        """The uint8 maps of a material, with the colour scaled to a mean luminance."""
        luminance = float(self.albedo.mean(axis=(1, 2)) @ (0.2126, 0.7152, 0.0722))
        maps = {
            "color": np.dstack(
                [quantize(srgb_from_linear(c * (mean_albedo / luminance))) for c in self.albedo]
            ),
            "normal": normals_from_height(self.height, span=1 / SIZE),
            "height": quantize((self.height - self.height.min()) / (np.ptp(self.height) or 1)),
        }
        return maps if self.roughness is None else maps | {"roughness": quantize(self.roughness)}


def tinted(albedo: ArrayLike, shade: np.ndarray) -> np.ndarray:
    """One colour times an image, as (3, SIZE, SIZE)."""
    return np.asarray(albedo, np.float32)[:, None, None] * shade


def grain(rng: np.random.Generator) -> np.ndarray:
    """White noise of deviation 1."""
    return rng.standard_normal((SIZE, SIZE), np.float32)
