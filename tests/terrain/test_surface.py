import numpy as np
import pytest
from grounds import GROUNDS, hostile

import hexterra as ht
from hexterra.terrain.pyramid.cell_bounds import cell_bounds
from hexterra.terrain.pyramid.surface import interpolate


def _anywhere(terrain, count=2000):
    return (np.random.default_rng(0).uniform(-0.5, 0.5, (count, 2)) * terrain.size).T


def test_a_tilted_plane_stays_flat_up_to_its_edges_and_holes():
    rows, columns = np.indices((9, 14))
    heights = 2000 + 0.3 * (columns - 6.5) * 30 - 0.2 * (4 - rows) * 20
    heights[4, 5] = np.nan
    terrain = ht.Terrain(heights, (30, 20))
    x, y = _anywhere(terrain)
    z = terrain.height_at(x, y)
    in_hole = (abs(x + 45) < 30) & (abs(y) < 20)
    np.testing.assert_array_equal(np.isnan(z), in_hole)
    np.testing.assert_allclose(z[~in_hole], (2000 + 0.3 * x - 0.2 * y)[~in_hole], atol=1e-3, rtol=0)


@pytest.mark.parametrize("name", [name for name in GROUNDS if name != "holes"])
def test_the_surface_passes_through_the_posts(name):
    terrain = hostile(name, 2)
    z = terrain.height_at(*terrain.place_of(*np.indices(terrain.shape)[::-1]))
    np.testing.assert_allclose(z, terrain.heights * terrain.exaggeration, atol=1e-3)


def test_a_step_does_not_ring():
    terrain = ht.Terrain(np.tile([0, 0, 0, 1, 100, 100, 100.0], (4, 1)), 1)
    z = terrain.height_at(np.linspace(-3, 3, 601), 0.3)
    assert (z.min(), z.max()) == pytest.approx((0, 100), abs=1e-9)
    assert np.diff(z).min() > -1e-9


def test_a_parabola_is_exact_away_from_its_crest():
    terrain = ht.Terrain(np.tile(np.arange(2.0, 11) ** 2, (3, 1)), 1)
    x = np.linspace(-3, 3, 50)
    np.testing.assert_allclose(terrain.height_at(x, 0), (x + 6) ** 2)


def test_there_is_no_height_outside():
    terrain = ht.Terrain(np.ones((2, 3)), (10, 4))
    np.testing.assert_array_equal(
        terrain.height_at([10, 10.01, 0, np.nan], [2, 0, -2.01, 0]), [1, *[np.nan] * 3]
    )


def _beside_holes(windows, random):
    missing = random.random(windows.shape) < 0.3
    missing[1:3, 1:3] = False
    return np.where(missing, np.nan, windows)


@pytest.mark.parametrize(
    "shaped",
    [
        lambda windows, random: windows,
        lambda windows, random: windows**3,
        lambda windows, random: 1.0 * (windows > 0.3),
        lambda windows, random: abs(windows**3).cumsum(0),
        lambda windows, random: abs(windows**3).cumsum(0).cumsum(1),
        _beside_holes,
    ],
    ids=["noise", "spikes", "blocks", "terraces", "slopes", "beside holes"],
)
def test_cell_bounds_hold_the_sampled_surface(shaped):
    random, count, steps = np.random.default_rng(1), 1500, np.linspace(0, 1, 13)
    windows = shaped(random.normal(size=(4, 4, count)), random)
    z = np.array([[interpolate(windows, np.full(count, u), np.full(count, v)) for u in steps] for v in steps])
    bounds = cell_bounds(windows.transpose(0, 2, 1).reshape(4, -1))
    stray, bend, warp = (bound[0, ::4] for bound in (bounds.bow, bounds.bend, bounds.warp))

    shares = np.stack([1 - steps, steps])
    bilinear = np.einsum("rv,cu,rcn->vun", shares, shares, windows[1:3, 1:3])
    assert (abs(z - bilinear) <= stray + 1e-9).all()

    bends = abs(np.diff(z, 2, axis=0))[:, 1:-1] + abs(np.diff(z, 2, axis=1))[1:-1]
    warps = abs(z[2:, 2:] - z[2:, :-2] - z[:-2, 2:] + z[:-2, :-2]) / 4
    sampled = (bends / 8 + warps / 4).max(axis=(0, 1)) / steps[1] ** 2
    assert (sampled <= bend / 8 + warp / 4 + 1e-9).all()
    assert sampled.sum() > 0.4 * (bend / 8 + warp / 4).sum(), "A loose bound wastes triangles."
