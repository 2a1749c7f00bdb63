"""The textures of the built-in kinds, as linear colour with alpha. Row 0 is v = 0.

Each is scaled to a mean of `MEAN_ALBEDO` in every channel, and takes its colour from its kind.
"""

from collections.abc import Callable, Sequence

import numpy as np
from PIL import Image, ImageDraw

from hexterra.materials.color import linear_from_srgb
from hexterra.materials.maps import quantize
from hexterra.materials.material import Material
from hexterra.materials.procedural.noise import fractal_noise
from hexterra.scenery.parts import GOLDEN_ANGLE

MEAN_ALBEDO = 0.25


class _Canvas:
    """Places are complex numbers from 0 to 1 + 1j, and colours are linear multiples of the mean."""

    def __init__(self, side: int) -> None:
        self._image = Image.new("RGBA", (2 * side, 2 * side))
        self._draw = ImageDraw.Draw(self._image)

    def polygon(self, corners: Sequence[complex] | np.ndarray, color: np.ndarray) -> None:
        fill = (*np.minimum(64 * color, 255).astype(int).tolist(), 255)
        self._draw.polygon((np.asarray(corners) * self._image.width).view(float).tolist(), fill)

    def spike(self, root: complex, reach: complex, width: float, color: np.ndarray) -> None:
        """A needle or a stem, which narrows toward its tip."""
        side = 0.5j * width * reach / abs(reach)
        self.polygon([root - side, root + reach - 0.4 * side, root + reach + 0.4 * side, root + side], color)

    def texels(self) -> np.ndarray:
        values = np.asarray(self._image.reduce(2)) / 255
        return _normalised(values[..., :3], values[..., 3])


def _normalised(linear: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    """Clear texels take the mean colour, so that filtering leaves no dark fringe."""
    linear = np.where(alpha[..., None] > 0, linear / linear[alpha > 0.5].mean(axis=0), 1) * MEAN_ALBEDO
    return np.dstack([quantize(np.minimum(linear, 1)), quantize(alpha)])


def _green(rng: "np.random.Generator", brightness: float) -> np.ndarray:
    """Brighter growth is also yellower."""
    return (brightness * rng.lognormal(0, 0.12)) ** np.array([1.25, 1, 0.6])


_BUNCHES = 26
_TWIG = np.array([1.3, 0.55, 0.8])


def bough(rng: "np.random.Generator") -> np.ndarray:
    """A stem with side shoots, within the kite that scenery/conifer.py maps it on."""
    canvas = _Canvas(1024)

    def shoot(root: complex, reach: complex, brightness: float) -> None:
        canvas.spike(root, reach, 0.011, _green(rng, 0.45 * brightness))
        for number, share in enumerate(np.arange(0, 1, 0.0024 / abs(reach))):
            needle = 0.014 * reach / abs(reach) * np.exp(1j * (-1) ** number * rng.uniform(0.35, 1))
            color = _green(rng, brightness * (0.55 + share**2) * rng.uniform(0.7, 1.3))
            canvas.spike(root + share * reach, needle, 0.0024, color)

    canvas.spike(0.5, 0.85j, 0.014, _TWIG)
    for number, along in enumerate(np.linspace(0.07, 0.9, 32)):
        heading = np.exp(1j * (np.pi / 2 - (-1) ** number * rng.normal(1.0, 0.06)))
        # How far a shoot can go before it leaves the kite, by its near edge or by its far one.
        near_room = along / (1.1 * abs(heading.real) - heading.imag)
        far_room = (1 - along) / (0.9 * abs(heading.real) + heading.imag)
        reach = (
            heading
            * min(0.65 * near_room, far_room)
            * (1.0, 0.95, 0.62, 0.58, 0.85)[number % 5]
            * rng.uniform(0.85, 1)
        )
        root, brightness = complex(0.5, along), rng.lognormal(0, 0.33) * (0.6 + 0.6 * along)
        for fork, share in enumerate(np.arange(0.1 * rng.random(), 0.9, 0.021 / abs(reach))):
            direction = heading * np.exp(1j * (-1) ** fork * rng.uniform(0.35, 0.8))
            twig = direction * min(0.55 * (1.05 - share) * abs(reach), 0.085) * rng.uniform(0.6, 1.1)
            shoot(root + share * reach, twig, brightness * (0.4 + share) * rng.uniform(0.7, 1.3))
        shoot(root, reach, brightness)
    shoot(0.5 + 0.7j, 0.27j, 1.2)
    return canvas.texels()


def leaves(rng: "np.random.Generator") -> np.ndarray:
    """Twigs that spread from the middle, with leaves in bunches along them."""
    canvas, outline = _Canvas(512), np.array([0, 0.25 + 0.27j, 0.62 + 0.26j, 1, 0.62 - 0.26j, 0.25 - 0.27j])
    # The outer bunches come first, so that the inner ones lie over their twigs.
    for number in reversed(range(_BUNCHES)):
        direction = np.exp(1j * (GOLDEN_ANGLE * number + rng.normal(0, 0.12)))
        room = 0.4 / max(abs(direction.real), abs(direction.imag), 0.82)
        reach = room * np.sqrt((number + 0.5) / _BUNCHES) * direction * rng.uniform(0.88, 1)
        bunch, brightness = 0.5 + 0.5j + reach, rng.lognormal(0, 0.42)
        canvas.spike(bunch, -0.5 * reach * np.exp(0.3j * rng.normal()), 0.005, 0.6 * _TWIG)
        for depth in np.linspace(0.35, 1.4, 34):
            root = bunch + complex(*rng.uniform(-0.062, 0.062, 2))
            leaf = rng.uniform(0.042, 0.062) * np.exp(1j * (np.angle(reach) + rng.normal(0, 1.1)))
            shape = outline.real + 1j * outline.imag * rng.uniform(0.6, 1.15)
            canvas.polygon(root + leaf * shape, _green(rng, depth * brightness))
    return canvas.texels()


def bark(rng: "np.random.Generator") -> np.ndarray:
    """Ridges that run up the trunk, with dark furrows between."""
    ridges = np.abs(fractal_noise(rng, 512, 36, 2, hurst=0.7, stretch=6)).T
    mottle, moss = fractal_noise(rng, 512, 180, hurst=0.05), fractal_noise(rng, 512, 320, 12)
    shade = (0.25 + np.minimum(2.2 * ridges, 1)) * np.exp(0.2 * mottle)
    return _normalised(shade[..., None] * np.exp(moss[..., None] * (0.02, 0.08, 0.04)), np.ones_like(shade))


def rock(_: "np.random.Generator") -> np.ndarray:
    """The ground's own rock."""
    srgb = np.asarray(Image.fromarray(Material.builtin("rock").color).reduce(2))[::-1]
    linear = linear_from_srgb(srgb / 255)
    return _normalised(linear, np.ones(linear.shape[:2]))


def rock_normals() -> np.ndarray:
    """Its normal map."""
    normal = Material.builtin("rock").normal
    assert normal is not None
    return np.asarray(Image.fromarray(normal).reduce(2).convert("RGBA"))[::-1]


TEXTURES: dict[str, Callable[["np.random.Generator"], np.ndarray]] = {
    "bough": bough,
    "leaves": leaves,
    "bark": bark,
    "grey_bark": bark,
    "rock": rock,
}
