import numpy as np
import pytest

from hexterra import Material, Tiling
from hexterra.materials.maps import quantize
from hexterra.materials.period import find_period
from hexterra.materials.procedural.noise import fractal_noise


def wall(rng, across, up, bond=0.0, shape=(300, 420)):
    """Bricks of random tones; each course is set `bond` of a brick along from the last."""
    y = (np.arange(shape[0])[:, None] + 0.5) * up / shape[0]
    x = ((np.arange(shape[1]) + 0.5) * across / shape[1] + bond * np.floor(y)) % across
    tones = rng.uniform(0.25, 0.45, (up, across))[y.astype(int), x.astype(int)]
    return quantize(np.where((x % 1 < 0.1) | (y % 1 < 0.15), 0.8, tones) + rng.normal(0, 0.04, shape))


@pytest.mark.parametrize("seed", range(12))
def test_stacked_tiles(seed):
    rng = np.random.default_rng(seed)
    across, up = rng.integers(3, 20, 2)
    assert find_period(wall(rng, across, up)) == (across, up)


def test_a_running_bond_repeats_every_second_course():
    assert find_period(wall(np.random.default_rng(0), 5, 12, bond=0.5)) == (5, 6)


def test_planks_leave_their_length_free():
    rng = np.random.default_rng(0)
    gaps = np.arange(256)[:, None] % 32 < 3
    planks = quantize(0.6 - 0.4 * gaps + 0.05 * fractal_noise(rng, 256, 30, stretch=6))
    assert (find_period(planks), find_period(planks.T)) == ((0, 8), (8, 0))


@pytest.mark.parametrize("seed", range(12))
def test_noise_has_no_period(seed):
    rng = np.random.default_rng(seed)
    noise = fractal_noise(rng, 256, rng.uniform(10, 300), rng.uniform(2, 30), hurst=rng.uniform(0, 1.5))
    assert find_period(quantize(0.5 + 0.15 * noise)) is None


@pytest.mark.parametrize("shape", [(1, 1), (2, 9), (64, 64, 3)])
def test_a_flat_map_has_no_period(shape):
    assert find_period(np.full(shape, 77, np.uint8)) is None


def test_open_looks_only_when_rotation_is_off_and_no_period_is_given(tmp_path):
    height = wall(np.random.default_rng(0), 4, 9)
    Material(np.zeros_like(height), height=height).save(tmp_path)
    assert Material.open(tmp_path, tiling=Tiling(rotation=0)).tiling == Tiling(rotation=0, period=(4, 9))
    for tiling in (Tiling(), Tiling(rotation=0, period=(0, 0)), None):
        assert Material.open(tmp_path, tiling=tiling).tiling == tiling


@pytest.mark.parametrize(
    ("name", "period"),
    [
        ("Bricks085_1K-JPG", (9, 7)),  # English bond: 14 courses, alternately 18 headers and 9 stretchers.
        ("Rock030_1K-JPG", None),
        ("Grass004_1K-JPG", None),
        ("brown_mud_leaves_01_1k", None),
    ],
)
def test_scanned_sets(data, name, period):
    assert Material.open(data / "textures" / name, tiling=Tiling(rotation=0)).tiling.period == period
