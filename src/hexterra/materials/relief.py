"""Two tileable maps of the landforms that are too small for a heightmap: one of level ground, one of faces.

Each holds the slope across and up, the height and a tone. 128 is the mean of all four, and height
and tone span four deviations either way.
"""

import zlib
from pathlib import Path

import numpy as np

from hexterra.files.cache import cached_arrays
from hexterra.materials.maps import quantize, slopes
from hexterra.materials.noise import blur, fractal_noise, smoothstep, warp

RELIEF_SIDE = 1024
SLOPE_SPAN = 5.0
"""The slope that the range from 0 to 1 stands for."""


def relief_maps() -> tuple[np.ndarray, np.ndarray]:
    """The (side, side, 4) uint8 maps of level ground and of faces."""

    def make() -> dict[str, np.ndarray]:
        return {"level": _level(np.random.default_rng(3)), "face": _face(np.random.default_rng(4))}

    checksum = zlib.crc32(Path(__file__).read_bytes() + Path(__file__).with_name("noise.py").read_bytes())
    maps = cached_arrays(f"materials/relief-{checksum:08x}", make)
    return maps["level"], maps["face"]


def _creased(rng: np.random.Generator, longest: float, stretch: float, gain: float) -> np.ndarray:
    """Octaves of folded noise: sharp crests between rounded hollows, with finer ones riding on the crests."""
    height, crests = np.zeros((RELIEF_SIDE, RELIEF_SIDE), np.float32), 1.0
    for octave in range(int(np.log2(longest / 2.5))):
        wavelength = longest / 2**octave
        folded = np.abs(fractal_noise(rng, RELIEF_SIDE, wavelength, wavelength / 2, stretch=stretch))
        height += (0.8 - folded) * gain**octave * crests
        crests = 0.55 + 0.7 * np.exp(-folded)
    return height / height.std()


def _level(rng: np.random.Generator) -> np.ndarray:
    """Hummocks and moraines, with smooth flats between."""
    rough = smoothstep(-1.2, 1.0, fractal_noise(rng, RELIEF_SIDE, 300, 40))
    drift = [5 * fractal_noise(rng, RELIEF_SIDE, 120, 12, hurst=0.9) for _ in range(2)]
    broad = fractal_noise(rng, RELIEF_SIDE, 300, 30, hurst=0.8)
    height = 1.1 * broad - warp(_creased(rng, 96, 1.0, 0.6), *drift) * (0.25 + 0.75 * rough)
    patches = warp(fractal_noise(rng, RELIEF_SIDE, 400, 2, hurst=0.3), *drift)
    return _packed(height, patches, 0.26)


def _face(rng: np.random.Generator) -> np.ndarray:
    """Ribs and couloirs down the fall line, crossed by the ledges of gently folded strata."""
    sideways = 4 * fractal_noise(rng, RELIEF_SIDE, 160, 8, hurst=0.9)
    ribs = warp(_creased(rng, 110, 0.4, 0.6), sideways, 0 * sideways)
    folds = 7 * fractal_noise(rng, RELIEF_SIDE, 400, 10, hurst=1.1) + 2.5 * ribs
    beds, hues = (
        warp(fractal_noise(rng, RELIEF_SIDE, 70, 3, hurst=hurst, stretch=9), 0 * folds, folds)
        for hurst in (0.7, 0.25)
    )
    bedded = smoothstep(-1.0, 1.2, fractal_noise(rng, RELIEF_SIDE, 300, 40))
    height = ribs + 0.42 * beds * bedded + 0.22 * _creased(rng, 24, 1.0, 0.65)
    patches = fractal_noise(rng, RELIEF_SIDE, 400, 2, hurst=0.3, stretch=0.6)
    return _packed(height, 0.75 * patches + 0.8 * hues * bedded, 0.55)


def _packed(height: np.ndarray, patches: np.ndarray, rms_slope: float) -> np.ndarray:
    """Crevices are darker than edges, on top of the `patches` of colour."""
    rise = np.array(slopes(height))
    rise *= rms_slope / rise.std()
    edges = height - blur(height, 4)
    tone = patches / patches.std() + 0.6 * edges / edges.std()
    standard = [(part - part.mean()) / (8 * part.std()) for part in (height, tone)]
    return quantize(np.dstack([*rise / SLOPE_SPAN, *standard]) + 128 / 255)
