import numpy as np
import pytest
from typer.testing import CliRunner

import hexterra as ht
from hexterra.cli.main import app
from hexterra.terrain.generation import landscape
from hexterra.terrain.generation.drainage import Drainage, fill_pits
from hexterra.terrain.generation.grids import gradient, resample


def sampled(terrain, posts):
    axis = np.linspace(-0.5, 0.5, posts) * terrain.size[0] * (1 - 1e-9)
    return terrain.height_at(*np.meshgrid(axis, -axis))


@pytest.fixture(scope="module", params=[7, 1, 2**64 - 1])
def heights(request):
    return sampled(ht.generate(request.param, posts=513), 513)


def test_relief_has_meadows_and_cliffs(heights):
    slope = np.degrees(np.arctan(gradient(heights, 30)))
    assert 2000 < np.ptp(heights) < 2500
    assert (slope < 8).mean() > 0.05
    assert (slope < 25).mean() > 0.3
    assert (slope > 40).mean() > 0.15


def test_one_peak_commands(heights):
    summit = np.array(np.unravel_index(heights.argmax(), heights.shape))
    distance_m = 30 * np.hypot(*(np.indices(heights.shape) - summit[:, None, None]))
    assert abs(summit - 256).max() < 190
    assert heights[distance_m > 3000].max() < heights.max() - 250


def test_land_drains(heights):
    """Noise of the same spectrum is full of closed hollows."""
    rng = np.random.default_rng(0)
    phases = np.angle(np.fft.rfft2(rng.normal(size=heights.shape)))
    noise = np.fft.irfft2(abs(np.fft.rfft2(heights)) * np.exp(1j * phases), heights.shape)
    land, noise = ((fill_pits(grid, 1, rng) - grid).mean() for grid in (heights, noise))
    assert land < 0.05 * noise


def test_slopes_do_not_favour_the_grid(heights):
    south, east = np.gradient(heights)
    aspect = np.arctan2(south, east)
    assert abs(np.cos(4 * aspect).mean()) < 0.08
    assert abs(np.cos(8 * aspect).mean()) < 0.03


def test_borders_are_as_rough_as_the_land_within(heights):
    for turn in range(4):
        curvature = abs(np.diff(np.rot90(heights, turn)[:12], n=2, axis=0)).mean(axis=1)
        assert curvature[0] == pytest.approx(curvature[1:].mean(), rel=0.35)


@pytest.mark.parametrize("posts", [2, 100, 600])
def test_every_size_shows_the_same_land(posts):
    terrain, default = ht.generate(posts=posts), ht.generate()
    assert terrain.size == pytest.approx((15360, 15360))
    assert np.std(sampled(terrain, posts) - sampled(default, posts)) < 20


def test_only_the_default_is_cached(tmp_path, monkeypatch):
    monkeypatch.setenv("HEXTERRA_CACHE", str(tmp_path))
    other = ht.generate(seed=8, posts=65)
    assert not list(tmp_path.rglob("landscape*"))
    first = ht.generate()
    monkeypatch.delattr(landscape, "_heights")
    assert np.array_equal(sampled(ht.generate(), 65), sampled(first, 65))
    assert np.std(sampled(other, 65) - sampled(first, 65)) > 100


def test_command_writes_the_same_terrain(tmp_path):
    path = tmp_path / "land.tif"
    CliRunner().invoke(
        app, ["generate", "-o", str(path), "--seed", "3", "--posts", "78"], catch_exceptions=False
    )
    reopened, made = ht.Terrain.open(path), ht.generate(3, 78)
    assert reopened.size == pytest.approx(made.size, rel=1e-12)
    np.testing.assert_allclose(sampled(reopened, 78), sampled(made, 78), atol=1e-3)


@pytest.mark.parametrize(
    "options", [{"seed": -1}, {"seed": "7"}, {"posts": 1}, {"posts": 4098}, {"posts": 9.5}]
)
def test_bad_values(options):
    with pytest.raises(ht.HexterraError, match=next(iter(options))):
        ht.generate(**options)


def test_pointer_jumping_matches_a_walk_downstream():
    rng = np.random.default_rng(0)
    heights = fill_pits(rng.random((20, 20)), 1, rng)
    drainage = Drainage.of(heights, rng)
    assert not drainage.ends[1:-1, 1:-1].any()
    area, steps = np.ones(400), np.zeros(400)
    for start in range(400):
        post = start
        while drainage.receiver[post] != post:
            post = drainage.receiver[post]
            area[post] += 1
            steps[start] += 1
    ones = np.ones((20, 20))
    assert np.array_equal(drainage.area(jumps=9).ravel(), area)
    assert np.array_equal(drainage.solve(ones, ones, 0 * ones, jumps=9).ravel(), steps)


def test_resampling_keeps_a_plane():
    rows, columns = np.indices((9, 9), np.float32)
    at = np.linspace(1, 7, 20)
    np.testing.assert_allclose(resample(3 * rows - columns, 20, margin=1), 3 * at[:, None] - at, atol=1e-5)
