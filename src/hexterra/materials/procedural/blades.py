"""Thin curved strokes seen from above: grass blades, straw and twigs."""

import numpy as np
from PIL import Image

from hexterra.materials.procedural.noise import blur
from hexterra.materials.procedural.surface import SIZE, Surface

_FINE = 2 * SIZE  # Strokes are drawn at twice the size and averaged down.
_MAX_HEIGHT = 51.0  # Texels, held in 8 bits.


class Blades:
    """A depth buffer. Height is a sample's top byte and colour the rest, so max() is the depth test."""

    def __init__(self) -> None:
        self._samples = np.zeros(_FINE * _FINE, "<u4")

    def draw(
        self,
        rng: np.random.Generator,
        roots: np.ndarray,
        reach: np.ndarray,
        heights: tuple[np.ndarray, np.ndarray],
        albedo: np.ndarray,
        width: int = 1,
    ) -> None:
        """Draw arcs from `roots` to `roots + reach`, both x + iy, `width` half-texels wide.

        `heights` are those of the roots and the tips, and `albedo` is (N, 3).
        """
        # A gamma of 2 gives dark colours more of the 8 bits.
        color = (255 * np.sqrt(np.clip(albedo, 0, 1))).astype("<u4") @ np.array([1, 1 << 8, 1 << 16], "<u4")
        curl = reach * 1j * rng.normal(0, 0.25, len(roots))
        sideways = 0.4j * np.exp(1j * np.angle(reach))
        for batch in np.array_split(np.argsort(np.abs(reach)), 24):
            t = np.linspace(0, 1, int(2.2 * np.abs(reach[batch]).max(initial=1)) + 2, dtype=np.float32)
            root, span, bow, side = (
                v[batch, None].astype(np.complex64) for v in (roots, reach, curl, sideways)
            )
            low, high = (v[batch, None].astype(np.float32) * (255 / _MAX_HEIGHT) for v in heights)
            z = np.clip(low + (high - low) * (t * (2 - t)), 1, 255).astype("<u4")
            samples = z << 24 | color[batch, None]
            for strand in range(width):
                point = 2 * (
                    root + span * t + bow * (t * (1 - t)) + side * (strand * (1 - t**3)) + SIZE * (1 + 1j)
                )
                x, y = (part.astype(np.int32) & (_FINE - 1) for part in (point.real, point.imag))
                np.maximum.at(self._samples, (y * _FINE + x).ravel(), samples.ravel())

    def resolve(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each texel's coverage, and the mean height and albedo of the strokes that cover it."""
        drawn = Image.fromarray((self._samples > 0).reshape(_FINE, _FINE)).convert("L").reduce(2)
        cover = np.asarray(drawn, np.float32) / 255
        bands = Image.frombytes("CMYK", (_FINE, _FINE), self._samples.tobytes()).reduce(2).split()
        means = np.array([np.asarray(band) for band in bands], np.float32) / (255 * np.maximum(cover, 0.25))
        return cover, means[3] * _MAX_HEIGHT, means[:3] ** 2

    def lay_on(self, surface: Surface) -> None:
        """Add the strokes as plants. Light scatters in them, so their height is blurred."""
        cover, lift, albedo = self.resolve()
        lift *= cover
        ground, surface.height = surface.height, surface.height + lift
        surface.paint(cover, albedo)
        surface.darken_hollows(2.5, 0.9)
        surface.darken_hollows(12, 1.4)
        surface.height = ground + 0.1 * lift + 0.45 * blur(lift, 4.0)


def headings(rng: np.random.Generator, count: int) -> np.ndarray:
    """Unit steps x + iy in random directions."""
    return np.exp(2j * np.pi * rng.random(count))


def places(rng: np.random.Generator, count: int) -> np.ndarray:
    """Random points x + iy on the tile."""
    return SIZE * (rng.random(count) + 1j * rng.random(count))


def value_at(image: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The texels under points x + iy."""
    return image[points.imag.astype(int) % SIZE, points.real.astype(int) % SIZE]
