"""Two tileable maps of the landforms that are too small for a heightmap: one of level ground, one of faces.

The channels are the slope along x, the slope along y, the height and the brightness. The mean of each is
128, and height and brightness span four standard deviations either way.
"""

from collections.abc import Sequence
from functools import reduce
from itertools import product

import numpy as np

from hexterra.files.cache import cached_arrays
from hexterra.files.memory import worker_threads
from hexterra.interpolation import smoothstep
from hexterra.materials.maps import quantize, slopes
from hexterra.materials.procedural import CACHE_FORMAT
from hexterra.materials.procedural.noise import blur, fractal_noise, warp

RELIEF_SIDE = 1024
_STRIP_ROWS = 96  # Few enough that a strip's arrays stay in the processor's cache.
_SLABS = (128, 256), (256, 256), (128, 512), (256, 128), (64, 256), (128, 128), (128, 256)
_BLOCKS = (32, 64), (64, 32), (32, 32), (64, 64), (64, 128), (64, 32), (32, 64)
_JOINTS = 0.2, 1.0, 1.9, 2.6, 3.4, 4.2, 5.0, 5.8  # The ways that a block's sides face, in radians.
SLOPE_SPAN = 5.0
"""The slope that the range from 0 to 1 stands for."""


def relief_maps() -> tuple[np.ndarray, np.ndarray]:
    """The (side, side, 4) uint8 maps of level ground and of faces."""

    def make() -> dict[str, np.ndarray]:
        with worker_threads(1) as thread:
            face = thread.submit(_face, np.random.default_rng(4))
            return {"level": _level(np.random.default_rng(3)), "face": face.result()}

    maps = cached_arrays(f"materials/relief-{CACHE_FORMAT:08}", make)
    return maps["level"], maps["face"]


def _facets(rng: "np.random.Generator", across: int, up: int) -> np.ndarray:
    """Overlapping pyramids on a jittered grid, each with its own faces: planes that meet in sharp creases."""
    steps = np.arange(RELIEF_SIDE, dtype=np.float32)
    rows, y = np.divmod(steps * up / RELIEF_SIDE, 1)
    columns, x = np.divmod(steps * across / RELIEF_SIDE, 1)
    rows, columns = rows.astype(int), columns.astype(int)
    apex = rng.random((3, up, across), np.float32)
    bearings = rng.random((up, across)) * 2 * np.pi + rng.normal(0, 0.3, (3, up, across))
    bearings += np.arange(3)[:, None, None] * 2 * np.pi / 3
    falls = np.array([np.cos(bearings), np.sin(bearings)]) * rng.uniform(0.7, 1.5, bearings.shape)
    pyramids = np.concatenate([apex, falls.reshape(6, up, across)], dtype=np.float32)

    # Texels are indexed by (row of cells, row within the cell, column), so a cell's values broadcast down it.
    within = np.arange(RELIEF_SIDE) - np.searchsorted(rows, rows)
    cell_y = np.zeros((up, within.max() + 1, 1), np.float32)
    cell_y[rows, within, 0] = y
    height = np.full((*cell_y.shape[:2], RELIEF_SIDE), -np.inf, np.float32)
    strip_cells = max(_STRIP_ROWS * up // RELIEF_SIDE, 1)
    for right in (-1, 0, 1):
        by_column = pyramids.take(columns + right, axis=2, mode="wrap")
        for top, down in product(range(0, up, strip_cells), (-1, 0, 1)):
            strip = slice(top, top + strip_cells)
            near = by_column.take(np.arange(up)[strip] + down, axis=1, mode="wrap")[:, :, None]
            np.maximum(height[strip], _pyramid(near, x - right, cell_y[strip] - down), out=height[strip])
    height = height[rows, within]
    return height - height.mean()


def _pyramid(values: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The height at x and y within its cell. `values` are the apex, then three faces' falls along x and y."""
    apex_x, apex_y, peak = values[:3]
    dx, dy = x - apex_x, y - apex_y
    drops = (fall_x * dx + fall_y * dy for fall_x, fall_y in zip(values[3:6], values[6:], strict=True))
    # Each pyramid must sink out of sight within the 3 × 3 cells that are searched, or it would end in a step.
    sink_x, sink_y = (
        0.35 * d * d + 12 * np.maximum(np.abs(p - 0.5) - 1.1, 0) ** 2 for d, p in ((dx, x), (dy, y))
    )
    return (0.35 * peak - sink_x) - sink_y - reduce(np.maximum, drops)


def _crags(
    rng: "np.random.Generator", counts: tuple[int, ...], stretch: float, roughness: float
) -> np.ndarray:
    """Facets of several sizes, `stretch` times taller than wide. With a `roughness` of 1 all are as steep."""
    height = sum(
        _facets(rng, count, round(count / stretch ** (1 - octave / len(counts)))) / count ** (2 - roughness)
        for octave, count in enumerate(counts)
    )
    return _standard(np.asarray(height))


def _standard(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / values.std()


def _level(rng: "np.random.Generator") -> np.ndarray:
    """Hummocks that rills have cut, with fields of boulders between smoother flats."""
    stony = fractal_noise(rng, RELIEF_SIDE, 200, 12)
    hummocks = fractal_noise(rng, RELIEF_SIDE, 260, 14, hurst=1.1)
    # A rill runs where a noise crosses zero, and dies out on stony ground.
    rills = np.exp(-3 * np.abs(fractal_noise(rng, RELIEF_SIDE, 150, 5, hurst=0.95))) * smoothstep(
        1, -1, stony
    )
    outcrops = _crags(rng, (23, 53), 1.0, 1.15) * smoothstep(-1.2, 1.2, stony)
    boulders, cover = np.zeros((2, RELIEF_SIDE, RELIEF_SIDE), np.float32)
    for count, rarity in ((21, 1.9), (47, 1.5), (105, 1.3)):
        # The tips of the pyramids that stand above a level, which is lower on stony ground.
        tips = np.clip(_standard(_facets(rng, count, count)) + 0.4 * np.minimum(stony, 1.3) - rarity, 0, 0.7)
        boulders, cover = np.maximum(boulders, tips * 21 / count), np.maximum(cover, np.minimum(4 * tips, 1))
    patches = fractal_noise(rng, RELIEF_SIDE, 300, 2, hurst=0.3)
    # Patches of ground have edges, and boulders are darker than the fines between them.
    patches = 0.5 * patches + 0.65 * np.tanh(5 * patches) + 1.0 * rills - 2.6 * blur(cover, 1.2)
    ground, details = hummocks + 0.3 * outcrops, 2.6 * boulders - 0.5 * rills
    return _packed(ground + details, ground + 0.3 * details, patches, 0.36)


def _face(rng: "np.random.Generator") -> np.ndarray:
    """Buttresses and couloirs down the fall line, which joints and ledges break into slabs and blocks."""
    ribs = 13 * _crags(rng, (9, 21, 50), 2.0, 0.72)
    slabs, slab_tone = _blocks(rng, _SLABS)
    blocks, block_tone = _blocks(rng, _BLOCKS)
    chips, chip_tone = _chips(blocks, block_tone)
    # Some slabs are sound, and others are shattered.
    broken = smoothstep(-1.6, 1.6, fractal_noise(rng, RELIEF_SIDE, 300, 40) + blur(slab_tone, 3))
    steps = slabs + (0.5 + 1.3 * broken) * blocks
    height = ribs + steps + (0.06 + 0.2 * broken) * chips
    height += 0.4 * fractal_noise(rng, RELIEF_SIDE, 30, hurst=0.5)

    # Light comes from above, so the rock is darkest under what stands out.
    hollows = sum(np.maximum(np.roll(blur(steps, r), r // 2, 0) - steps, 0) / r for r in (2, 7))
    streaks = fractal_noise(rng, RELIEF_SIDE, 300, 1.5, hurst=0.1, stretch=0.6)
    tone = 0.45 * streaks + 0.4 * slab_tone + (0.4 + 0.3 * broken) * block_tone + 0.35 * chip_tone
    tone -= 3.2 * np.tanh(hollows)
    del slabs, slab_tone, blocks, block_tone, chips, chip_tone, broken, hollows, streaks  # They take 36 MB.
    drift = [1.1 * fractal_noise(rng, RELIEF_SIDE, 120, 3, hurst=0.7) for _ in range(2)]
    return _packed(warp(height, *drift), ribs + 0.3 * blur(steps, 2), warp(tone, *drift), 0.62)


def _blocks(rng: "np.random.Generator", windows: Sequence[tuple[int, int]]) -> tuple[np.ndarray, np.ndarray]:
    """The height of blocks that cut through each other, and a random number for each block.

    Each (width, height) in `windows` tiles the map once, with a block in every window. A block is convex: a
    tilted top, and a steep side along each of the joints.
    """

    def draw(mean: float, deviation: float) -> np.ndarray:
        shape = RELIEF_SIDE // tall, 1, RELIEF_SIDE // wide, 1
        return mean + deviation * rng.standard_normal(shape, np.float32)

    floor = -0.05 * float(np.mean(windows))
    height = np.full((RELIEF_SIDE, RELIEF_SIDE), floor, np.float32)
    tone = np.zeros_like(height)
    for wide, tall in windows:
        # Texels are indexed by (row of windows, row within one, column of windows, column within one).
        x = np.arange(wide, dtype=np.float32) - wide / 2
        y = np.arange(tall, dtype=np.float32)[:, None, None] - tall / 2
        top = draw(0.05, 0.04) * (wide * tall) ** 0.5
        block = (top + draw(0, 0.38) * x) + draw(0.05, 0.2) * y
        for bearing in _JOINTS:
            angle, fall = draw(bearing, 0.2), np.exp(draw(0.45, 0.7))
            right, down = np.cos(angle), np.sin(angle)
            reach = (np.abs(right) * wide + np.abs(down) * tall) * draw(0.225, 0.045)
            np.minimum(block, (top + fall * (reach - right * x)) - fall * down * y, out=block)
        # It is under the floor by the window's edge.
        np.minimum(block, floor + 4 * np.minimum(wide / 2 - np.abs(x), tall / 2 - np.abs(y)), out=block)
        shift = rng.integers(RELIEF_SIDE, size=2)
        block, own_tone = (
            np.roll(np.broadcast_to(image, block.shape).reshape(height.shape), shift, (0, 1))
            for image in (block, draw(0, 1))
        )
        np.copyto(tone, own_tone, where=block > height)
        np.maximum(height, block, out=height)
    return height, tone


def _chips(blocks: np.ndarray, tone: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Both images, shrunk and sheared. Each block shifts them, so that they do not repeat."""
    steps, shift = np.arange(RELIEF_SIDE, dtype=np.int32), (997 * tone).astype(np.int32)
    rows, columns = 3 * steps[:, None] + steps + shift, 3 * steps + 7 * shift
    at = rows % RELIEF_SIDE * RELIEF_SIDE + columns % RELIEF_SIDE
    return blocks.take(at), tone.take(at)


def _packed(height: np.ndarray, form: np.ndarray, patches: np.ndarray, rms_slope: float) -> np.ndarray:
    """Encode a height field. The brightness is `patches`, darkened in crevices and lightened on edges.

    The slopes are those of `height`. The stored height, which displaces the ground, is that of `form`: it has
    lower steps, since triangles could not follow the full ones.
    """
    rise = np.array(slopes(height))
    rise *= rms_slope / rise.std()
    proud = _standard(height - blur(height, 4))
    tone = _standard(patches) + 0.8 * np.minimum(proud, 0.4 * proud)
    # A high-pass filter, so that the layer borders that this height perturbs are ragged and not rounded.
    ragged = form - 0.8 * blur(form, 14)
    return quantize(np.dstack([*rise / SLOPE_SPAN, _standard(ragged) / 8, _standard(tone) / 8]) + 128 / 255)
